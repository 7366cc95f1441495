"""Asks git what has changed since the last commit."""

import os
import shutil
import subprocess
from pathlib import Path

from seqthink_common.errors import ToolError
from seqthink_common.files.trees import ALWAYS_IGNORED, repository_of
from seqthink_common.text import one_line

_SECONDS = 20
_WAY_OUT = "Name the changed files in files."


def uncommitted_changes(folder: Path) -> list[str]:
    """Staged, unstaged and untracked files, relative to `folder`. A rename gives both names. Raises ToolError."""
    if (repository := repository_of(folder)) is None:
        raise ToolError(f"{folder} is not in a git repository, so its changes are unknown. {_WAY_OUT}")
    if (git := shutil.which("git")) is None:
        raise ToolError(f"git is not installed, or is not on this server's PATH. {_WAY_OUT}")
    # A file-system monitor is a program that the repository's own config names.
    command = [git, "-C", str(folder), "--no-optional-locks", "-c", "core.fsmonitor=false", "status"]
    command += ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--", "."]
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise ToolError(f"git status did not finish within {_SECONDS} seconds. {_WAY_OUT}") from None
    if result.returncode:
        raise ToolError(f"git status failed: {one_line(result.stderr.decode(errors='replace'), 500)} {_WAY_OUT}")
    paths = (repository / os.fsdecode(entry[3:]) for entry in result.stdout.split(b"\0") if entry)
    inside = (path.relative_to(folder) for path in paths if path.is_relative_to(folder))
    return sorted({path.as_posix() for path in inside if set(path.parts).isdisjoint(ALWAYS_IGNORED)})
