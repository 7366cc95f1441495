"""Finds the files in the roots that decide which programs git and MCP clients run."""

import contextlib
import os
import stat
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.files.trees import ALWAYS_IGNORED, Stamp, is_racy, stamp_at
from seqthink_common.receipts.observation import digest_of
from seqthink_shell.files.protection import GIT_CONTROLS, PROJECT_CONFIGS

MOST_FOLDERS = 5000
MOST_CONTROLS = 300
"""Each is a mount, and mounts slow every command down."""
_LARGEST_COMPARED = 64 * 1024
_CONFIG_NAMES = {config.partition("/")[0] for config in PROJECT_CONFIGS}


@dataclass(frozen=True)
class Controls:
    paths: tuple[Path, ...]
    """Real paths. Those that could be made at the top of a root or in a git folder are listed too."""
    is_complete: bool


class ControlWatch:
    """No sandbox guards every control, so the ones that change while a command runs are at least reported."""

    def __init__(self, controls: Controls) -> None:
        self._paths = controls.paths
        self._versions = self._look()

    def changed(self) -> list[str]:
        """Those made or altered since the last time."""
        before, self._versions = self._versions, self._look()
        return [path for path, version in self._versions.items() if before.get(path) != version]

    def _look(self) -> dict[str, object]:
        files = []
        for path in self._paths:
            try:
                files += [os.path.join(path, name) for name in os.listdir(path) if not name.endswith(".sample")]
            except OSError:
                files.append(str(path))
        return {file: version for file in files if (version := _version(file))}


def _version(path: str) -> object:
    """By content where that is cheap, since git often writes its config again unchanged. None for no file."""
    with contextlib.suppress(OSError):
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_COMPARED:
            with open(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)), "rb") as file:
                return status.st_mode, digest_of(file.read(_LARGEST_COMPARED))
    return stamp_at(path)


class ControlFinder:
    """Searches the shallowest folders first. A folder whose stamp is unchanged is not listed again."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self._roots = roots
        self._lock = threading.Lock()
        self._listings: dict[str, tuple[Stamp | None, list[str], list[str]]] = {}

    def find(self) -> Controls:
        with self._lock:
            earlier, self._listings = self._listings, {}
            found = [root / config for root in self._roots for config in PROJECT_CONFIGS]
            pending = deque(map(str, self._roots))
            while pending and len(self._listings) < MOST_FOLDERS and len(found) < MOST_CONTROLS:
                folder = pending.popleft()
                stamp = stamp_at(folder)
                listing = earlier.get(folder)
                if not (stamp and listing and listing[0] == stamp):
                    listing = (None if stamp and is_racy(stamp) else stamp, *_list(folder))
                self._listings[folder] = listing
                pending += listing[1]
                found += (path for name in listing[2] for path in _controls(Path(folder), name))
        real = (Path(os.path.realpath(path)) for path in dict.fromkeys(found))
        inside = (path for path in real if any(root in path.parents for root in self._roots))
        return Controls(tuple(dict.fromkeys(inside)), is_complete=not pending)


def _list(folder: str) -> tuple[list[str], list[str]]:
    """The folders to search next, and the names that lead to controls."""
    below, leads = [], []
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name == ".git" or entry.name in _CONFIG_NAMES:
                leads.append(entry.name)
            if entry.name not in ALWAYS_IGNORED and entry.is_dir(follow_symlinks=False):
                below.append(entry.path)
    return below, leads


def _controls(folder: Path, name: str) -> Iterator[Path]:
    if name != ".git":
        yield from filter(os.path.exists, (folder / one for one in PROJECT_CONFIGS if one.partition("/")[0] == name))
    elif os.path.isdir(folder / name):
        yield from _git_controls(folder / name)
    else:  # It names the git folder of a submodule or a worktree.
        yield folder / name


def _git_controls(git: Path) -> Iterator[Path]:
    yield from (git / name for name in GIT_CONTROLS)
    for kind in ("modules", "worktrees"):
        for folder, below, files in os.walk(git / kind) if not os.path.islink(git / kind) else ():
            if "HEAD" in files:
                below.clear()
                yield from _git_controls(Path(folder))
