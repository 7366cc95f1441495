"""Finds Chrome, Edge or Chromium. None is ever downloaded."""

import os
import shutil
from collections.abc import Iterator

from seqthink_common.errors import SettingError

OFF = "off"
_COMMANDS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge", "chrome")
_MAC_APPLICATIONS = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = (
    r"Google\Chrome\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"Chromium\Application\chrome.exe",
)


class NoBrowser(SettingError):
    """The message says how to get one."""


def find_browser(chosen: str | None) -> str:
    """The path of the browser to use. `chosen` is the value of --browser. Raises NoBrowser."""
    if chosen == OFF:
        raise NoBrowser("The browser is turned off; the user can remove --browser off.")
    candidates = [os.path.expanduser(chosen)] if chosen else _usual()
    for candidate in candidates:
        program = shutil.which(candidate)
        if program:
            return program
    if chosen:
        raise NoBrowser(f"--browser names {chosen}, which is not a program; the user can correct it.")
    raise NoBrowser("No browser was found; the user can install Chrome, Edge or Chromium, or name one with --browser.")


def _usual() -> Iterator[str]:
    """The names and places that the browsers have on Linux, macOS and Windows."""
    yield from _COMMANDS
    for name in _MAC_APPLICATIONS:
        for folder in ("/Applications", os.path.expanduser("~/Applications")):
            yield f"{folder}/{name}.app/Contents/MacOS/{name}"
    for program in _WINDOWS_PROGRAMS:
        for variable in _WINDOWS_FOLDERS:
            if variable in os.environ:
                yield os.path.join(os.environ[variable], program)
