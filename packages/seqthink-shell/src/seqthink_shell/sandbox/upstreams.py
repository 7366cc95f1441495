"""Sets the upstream of a branch when git could not write its config. Naming an upstream starts no program."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from seqthink_shell.sandbox.git_folders import read_small

_PUSH_SETS_UPSTREAM = re.compile(r"\bpush\b[^;&|\n]* (?:-[a-z]*u[a-z]*|--set-upstream)\b")
_LOG_TIME = r" (?P<time>\d+) [-+]\d+\t"
_CREATED_FROM = re.compile(rf"{_LOG_TIME}branch: Created from (?:refs/remotes/)?(?P<remote>[^/\s]+)/(?P<branch>\S+)$")
_PLAIN_NAME = re.compile(r"[\w./+@-]+")


class _Tracking(NamedTuple):
    branch: str
    remote: str
    remote_branch: str


def set_upstreams(config: Path, command: str, started: int) -> Iterator[str]:
    """Add to a repository's config what a command that began at the Unix time `started` meant to. Yields notes."""
    text = read_small(config)
    for branch, remote, remote_branch in _wanted(config.parent, command, started):
        is_missing = f'[remote "{remote}"]' in text and f'[branch "{branch}"]' not in text
        if not is_missing or not _PLAIN_NAME.fullmatch(branch + remote + remote_branch):
            continue
        section = f'[branch "{branch}"]\n\tremote = {remote}\n\tmerge = refs/heads/{remote_branch}\n'
        if not text.endswith("\n"):
            section = "\n" + section
        try:
            # In place, since a new file would lose the protection that running commands have on this one.
            with open(os.open(config, os.O_WRONLY | os.O_APPEND | getattr(os, "O_NOFOLLOW", 0)), "wb") as file:
                file.write(os.fsencode(section))
        except OSError:
            yield f"Warning: {branch} tracks nothing. Name {remote} {remote_branch} when you pull or push."
        else:
            text += section
            yield f"git could not write its config, so seqthink set {branch} to track {remote}/{remote_branch}."


def _wanted(git: Path, command: str, started: int) -> Iterator[_Tracking]:
    """git's logs show the branches that the command made from a remote's, and those that it pushed."""
    branch_logs = git / "logs/refs/heads"
    if "--no-track" not in command:
        for branch, lines in _logs_written_since(branch_logs, started):
            created = _CREATED_FROM.search(lines[0])
            if created and int(created["time"]) >= started:
                yield _Tracking(branch, created["remote"], created["branch"])
    if _PUSH_SETS_UPSTREAM.search(command):
        for name, lines in _logs_written_since(git / "logs/refs/remotes", started):
            remote, _, branch = name.partition("/")
            if lines[-1].endswith("update by push") and os.path.exists(branch_logs / branch):
                yield _Tracking(branch, remote, branch)


def _logs_written_since(folder: Path, started: int) -> Iterator[tuple[str, list[str]]]:
    """The name and the lines of each such log under a folder."""
    for place, _, names in os.walk(folder):
        for name in names:
            path = Path(place, name)
            try:
                is_fresh = os.stat(path).st_mtime >= started - 1  # The file system's clock can lag.
            except OSError:
                continue
            lines = read_small(path).splitlines() if is_fresh else []
            if lines:
                yield path.relative_to(folder).as_posix(), lines
