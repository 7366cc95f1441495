"""A command for a server that works with a bare PATH, and still will tomorrow.

A copy that uvx made lies in uv's cache, which may be emptied at any time, so no entry may name it.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from seqthink_common.errors import SettingError
from seqthink_common.server.program import Program


def current_executable(program: Program) -> list[str]:
    """The words that start the copy that is running now."""
    script = shutil.which(program.command, path=sysconfig.get_path("scripts"))
    if script:
        return [script]
    return [sys.executable, "-P", "-m", f"seqthink_{program.name}"]  # -P keeps the user's project off the import path.


def lasting_executable(program: Program, *, may_install: bool) -> list[str]:
    """This copy, unless it is in a cache. Then a new one, or else a command that fetches one. Raises SettingError."""
    if not _is_in_a_cache(sys.prefix):
        return current_executable(program)
    source = source_of(distribution(program.command).read_text("direct_url.json"))
    uv = _lasting_uv()
    if not (source and uv):
        raise _cannot_last(program, "Install it from its folder or git URL with `uv tool install` or pip")
    requirement = f"{program.command} @ {source}"
    if not may_install:
        return [os.path.abspath(uv), "tool", "run", "--from", requirement, program.command]
    # Better than `uv tool run`, which needs the network, and the terminal's proxy settings, at each start.
    print(f"This copy lies in a cache, so `uv tool install` makes a lasting one of {program.command}.", flush=True)
    try:
        subprocess.run([uv, "tool", "install", "--quiet", requirement], check=True)
        tools = Path(subprocess.check_output([uv, "tool", "dir", "--color", "never"], encoding="utf-8").strip())
    except subprocess.CalledProcessError as error:
        raise _cannot_last(program, "Mend what uv reports above, or install it with pip") from error
    script = ("Scripts", f"{program.command}.exe") if sys.platform == "win32" else ("bin", program.command)
    return [os.path.abspath(tools.joinpath(program.command, *script))]


def source_of(direct_url: str | None) -> str | None:
    """The folder or the commit that a distribution was installed from, by its `direct_url.json`."""
    origin = json.loads(direct_url or "{}")
    if "vcs_info" in origin:
        url = f"{origin['vcs_info']['vcs']}+{origin['url']}@{origin['vcs_info']['commit_id']}"
    elif "dir_info" in origin:
        url = origin["url"]
    else:
        return None
    if origin.get("subdirectory"):
        url += f"#subdirectory={origin['subdirectory']}"
    return url


def _lasting_uv() -> str | None:
    # PATH comes first, because uv names itself by a resolved path, which its next upgrade may remove.
    for path in (shutil.which("uv"), os.environ.get("UV")):
        if path and not _is_in_a_cache(path):
            return path
    return None


def _is_in_a_cache(path: str) -> bool:
    for folder in Path(path).resolve().parents:
        # uv also tags every virtual environment, and those last.
        if (folder / "CACHEDIR.TAG").exists() and not (folder / "pyvenv.cfg").exists():
            return True
    return False


def _cannot_last(program: Program, advice: str) -> SettingError:
    return SettingError(
        f"This copy of {program.command} lies in a cache ({sys.prefix}) and may be gone tomorrow. "
        f"{advice}, and run this command again."
    )
