"""Asks git what has changed, since the last commit or since a branch left its base."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from seqthink_common.errors import ToolError
from seqthink_common.files.trees import ALWAYS_IGNORED, repository_of
from seqthink_common.text import did_you_mean, one_line

LAST_COMMIT = "HEAD"
_SECONDS = 20
_WAY_OUT = "Name the changed files in files."
_SETTINGS = (
    "--no-optional-locks",
    *("-c", "core.fsmonitor=false"),  # A file-system monitor is a program that the repository's own config names.
    *("-c", "core.quotePath=false"),
)
_PLAIN_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--relative")
_ONLY_CHANGED_LINES = ("--unified=0", "--inter-hunk-context=0", "--no-prefix", "--diff-filter=M")
_STATUS_LETTERS = len("XY ")

_NEW_NAME = re.compile(rb"^\+\+\+ (?P<path>[^\t\n]+)", re.MULTILINE)
_HUNK_HEADER = rb"^@@ \S+ \+(?P<first>\d+)(?:,(?P<count>\d+))? @@.*\n"
_REMOVED_LINES = rb"(?P<removed>(?:-.*\n)*)"
_HUNK = re.compile(_HUNK_HEADER + _REMOVED_LINES, re.MULTILINE)


class Edit(NamedTuple):
    lines: range
    """The new lines, in the file as it is now. For a removal it is empty, and starts at the line after the gap."""
    removed: bytes
    """The old lines, each with the `-` that a diff puts before it."""


class _GitFailed(ToolError):
    """git ran, and refused."""


def fork_point(folder: Path, base: str) -> str:
    """The commit at which the checked-out work left a branch or commit. Raises ToolError."""
    _repository(folder)
    try:
        commit = _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{commit}}")
    except (_GitFailed, ValueError):  # A NUL in the name is a ValueError.
        names = os.fsdecode(_git(folder, "for-each-ref", "--format=%(refname:short)")).split()
        raise ToolError(f"git knows no branch or commit {one_line(base, 200)!r}.{did_you_mean(base, names)}") from None
    tip = commit.decode().strip()
    try:
        return _git(folder, "merge-base", tip, LAST_COMMIT).decode().strip()
    except _GitFailed:  # They share no history, as in a shallow clone, so every difference counts.
        return tip


def changed_files(folder: Path, since: str = LAST_COMMIT) -> list[str]:
    """The files that differ from a commit, untracked ones too. A rename gives both names. Raises ToolError."""
    repository = _repository(folder)
    paths = set()
    status = _git(folder, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--", ".")
    for entry in filter(None, status.split(b"\0")):
        path = repository / os.fsdecode(entry[_STATUS_LETTERS:])
        if path.is_relative_to(folder):
            paths.add(path.relative_to(folder).as_posix())
    if since != LAST_COMMIT:
        committed = _git(folder, *_PLAIN_DIFF, "--name-only", "-z", since, "--", ".")
        paths.update(os.fsdecode(name) for name in committed.split(b"\0") if name)
    return sorted(path for path in paths if set(path.split("/")).isdisjoint(ALWAYS_IGNORED))


def edits_by_file(folder: Path, since: str = LAST_COMMIT) -> dict[str, list[Edit]]:
    """The edits to the files that a commit has too. A changed file that is missing here has changed all over."""
    try:
        diff = _git(folder, *_PLAIN_DIFF, *_ONLY_CHANGED_LINES, since, "--", ".")
    except ToolError:  # There is no commit yet.
        return {}
    edits = {}
    for section in diff.split(b"\ndiff --git "):
        name = _NEW_NAME.search(section)
        if name:
            edits[os.fsdecode(name["path"])] = [_edit(hunk) for hunk in _HUNK.finditer(section)]
    return edits


def _edit(hunk: re.Match[bytes]) -> Edit:
    first = int(hunk["first"])
    count = int(hunk["count"] or 1)
    if count == 0:  # git then gives the line before the gap.
        first += 1
    return Edit(range(first, first + count), hunk["removed"])


def _repository(folder: Path) -> Path:
    repository = repository_of(folder)
    if repository is None:
        raise ToolError(f"{folder} is not in a git repository, so its changes are unknown. {_WAY_OUT}")
    return repository


def _git(folder: Path, *words: str) -> bytes:
    git = shutil.which("git")
    if git is None:
        raise ToolError(f"git is not installed, or is not on this server's PATH. {_WAY_OUT}")
    command = [git, "-C", str(folder), *_SETTINGS, *words]
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise ToolError(f"git {words[0]} did not finish within {_SECONDS} seconds. {_WAY_OUT}") from None
    if result.returncode:
        raise _GitFailed(f"git {words[0]} failed: {one_line(result.stderr.decode(errors='replace'), 500)} {_WAY_OUT}")
    return result.stdout
