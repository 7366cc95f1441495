"""How a client starts a server: a command that works from any folder, with a bare PATH, and still will tomorrow."""

import json
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Self

from seqthink_common.errors import SettingError
from seqthink_common.program import Program
from seqthink_common.roots import real_path
from seqthink_common.settings import HTTP, Setting, Settings


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    variables: Mapping[str, str]
    """An empty value unsets."""

    def through_wsl(self, distribution_name: str) -> Self:
        """The same from Windows. Variables go in the command, since wsl.exe passes on none."""
        assignments = [f"{name}={value}" for name, value in self.variables.items() if value]
        prefix = ["wsl.exe", "--distribution", distribution_name, "--cd", "/", "--exec", "/usr/bin/env"]
        return type(self)([*prefix, *assignments, *self.command], {})


def plan_launch(executable: Sequence[str], settings: Settings, variables: Mapping[str, str]) -> Launch:
    """Carry over the flags that were given, with every path made absolute. Raises SettingError."""
    command, variables = list(executable), dict(variables)
    for setting, given in settings.flags.items():
        for name in filter(variables.get, setting.variables):
            setting.read((), {name: variables[name]})
            variables[name] = (setting.separator or "").join(_anchored(setting, setting.split(variables[name])))
        texts = _anchored(setting, [text for text in given if text.strip()])
        if setting is HTTP and (texts or any(map(variables.get, setting.variables))):
            raise SettingError("A client speaks stdio to a server that it starts. Leave out --http.")
        if setting.secret and texts:  # Any user of the machine can read a command line.
            variables[setting.variables[0]] = texts[-1]
        elif setting.metavar is None:
            command += [setting.flag] * bool(texts)
        else:
            for text in texts:
                command += [f"{setting.flag}={text}"] if text.startswith("-") else [setting.flag, text]
        if any(map(variables.get, setting.variables)):  # An earlier value under another name must not outrank this one.
            variables = dict.fromkeys(setting.variables, "") | variables
    return Launch(command, variables)


def _anchored(setting: Setting[Any], texts: Sequence[str]) -> list[str]:
    def is_path(text: str) -> bool:
        if (setting.metavar or "").endswith("|FILE"):  # A plain word is a name.
            return not re.fullmatch(r"[\w-]+", text)
        return isinstance(setting.parse(text), Path)

    return [str(real_path(text)) if is_path(text) else text for text in texts]


def current_executable(program: Program) -> list[str]:
    if script := shutil.which(program.command, path=sysconfig.get_path("scripts")):
        return [script]
    return [sys.executable, "-P", "-m", f"seqthink_{program.name}"]  # -P keeps the user's project off the import path.


def lasting_executable(program: Program) -> list[str]:
    """This installation; or, when it lies in a cache, as under uvx, a command that makes it again."""
    if not _is_in_a_cache(sys.prefix):
        return current_executable(program)
    source = source_of(distribution(program.command).read_text("direct_url.json"))
    # PATH comes first, because uv names itself by a resolved path, which its next upgrade may remove.
    uv = next((path for path in (shutil.which("uv"), os.environ.get("UV")) if path and not _is_in_a_cache(path)), None)
    if not (source and uv):
        raise SettingError(
            f"This copy of {program.command} lies in a cache ({sys.prefix}) and may be gone tomorrow. "
            "Install it from its folder or git URL with `uv tool install` or pip, and run this command from there."
        )
    return [os.path.abspath(uv), "tool", "run", "--from", f"{program.command} @ {source}", program.command]


def source_of(direct_url: str | None) -> str | None:
    """The folder or the commit that a distribution was installed from, by its `direct_url.json`."""
    origin = json.loads(direct_url or "{}")
    if "vcs_info" in origin:
        url = f"{origin['vcs_info']['vcs']}+{origin['url']}@{origin['vcs_info']['commit_id']}"
    elif "dir_info" in origin:
        url = origin["url"]
    else:
        return None
    return url + (f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else "")


def _is_in_a_cache(path: str) -> bool:
    # uv also tags every virtual environment, and those last.
    folders = Path(path).resolve().parents
    return any((folder / "CACHEDIR.TAG").exists() and not (folder / "pyvenv.cfg").exists() for folder in folders)
