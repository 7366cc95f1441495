"""Asks git what has changed since the last commit."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from seqthink_common.errors import ToolError
from seqthink_common.files.trees import ALWAYS_IGNORED, repository_of
from seqthink_common.text import one_line

_SECONDS = 20
_WAY_OUT = "Name the changed files in files."
_NEW_NAME = re.compile(rb"^\+\+\+ ([^\t\n]+)", re.MULTILINE)
_HUNK = re.compile(rb"^@@ \S+ \+(\d+)(?:,(\d+))? @@.*\n((?:-.*\n)*)", re.MULTILINE)


class Edit(NamedTuple):
    lines: range
    """In the file as it is now. For a removal, empty, and after the line before the gap."""
    removed: bytes


def uncommitted_changes(folder: Path) -> list[str]:
    """Staged, unstaged and untracked files, relative to `folder`. A rename gives both names. Raises ToolError."""
    if (repository := repository_of(folder)) is None:
        raise ToolError(f"{folder} is not in a git repository, so its changes are unknown. {_WAY_OUT}")
    listed = _git(folder, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--", ".")
    paths = (repository / os.fsdecode(entry[3:]) for entry in listed.split(b"\0") if entry)
    inside = (path.relative_to(folder) for path in paths if path.is_relative_to(folder))
    return sorted({path.as_posix() for path in inside if set(path.parts).isdisjoint(ALWAYS_IGNORED)})


def uncommitted_edits(folder: Path) -> dict[str, list[Edit]]:
    """For the files that the last commit has too. A file that is missing here counts as changed all over."""
    options = ["--unified=0", "--inter-hunk-context=0", "--relative", "--no-prefix", "--no-renames", "--no-color"]
    try:
        diff = _git(folder, "diff", "--no-ext-diff", "--no-textconv", "--diff-filter=M", *options, "HEAD", "--", ".")
    except ToolError:  # There is no commit yet.
        return {}
    edits = {}
    for section in diff.split(b"\ndiff --git "):
        if name := _NEW_NAME.search(section):
            edits[os.fsdecode(name[1])] = list(map(_edit, _HUNK.finditer(section)))
    return edits


def _edit(hunk: re.Match[bytes]) -> Edit:
    first, count = int(hunk[1]), int(hunk[2] or 1)
    return Edit(range(first + (not count), first + (count or 1)), hunk[3])


def _git(folder: Path, *words: str) -> bytes:
    if (git := shutil.which("git")) is None:
        raise ToolError(f"git is not installed, or is not on this server's PATH. {_WAY_OUT}")
    # A file-system monitor is a program that the repository's own config names.
    command = [
        git,
        "-C",
        str(folder),
        "--no-optional-locks",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.quotePath=false",
    ]
    try:
        result = subprocess.run([*command, *words], stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise ToolError(f"git {words[0]} did not finish within {_SECONDS} seconds. {_WAY_OUT}") from None
    if result.returncode:
        raise ToolError(f"git {words[0]} failed: {one_line(result.stderr.decode(errors='replace'), 500)} {_WAY_OUT}")
    return result.stdout
