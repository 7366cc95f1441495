"""Finds and watches controls: the files in the roots that decide which programs git and MCP clients run."""

import contextlib
import os
import stat
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from seqthink_common.files.trees import ALWAYS_IGNORED, Stamp, stamp_at, trusted_stamp
from seqthink_common.history.contents import digest_of
from seqthink_shell.files.protected_paths import GIT_CONTROLS, PROJECT_CONFIGS

MOST_FOLDERS = 5000
MOST_CONTROLS = 280
"""Each is a mount, and mounts slow every command down."""
_LARGEST_COMPARED = 64 * 1024
_LEADING_NAMES = {".git", *(config.partition("/")[0] for config in PROJECT_CONFIGS)}


@dataclass(frozen=True)
class Controls:
    paths: tuple[Path, ...]
    """Real paths. Those that could be made at the top of a root or in a git folder are listed too."""
    is_complete: bool
    """False when the search stopped at a limit."""


class ControlWatch:
    """No sandbox guards every control, so the ones that change while a command runs are at least reported."""

    def __init__(self, controls: Controls) -> None:
        self._paths = controls.paths
        self._versions = self._present_versions()

    def changed(self) -> list[str]:
        """The controls that were made or altered since the last call."""
        before, self._versions = self._versions, self._present_versions()
        return [path for path, version in self._versions.items() if before.get(path) != version]

    def _present_versions(self) -> dict[str, object]:
        versions = {}
        for path in self._paths:
            for file in _files_at(path):
                version = _version(file)
                if version is not None:
                    versions[file] = version
        return versions


def _files_at(path: Path) -> list[str]:
    """The files in a folder of hooks, without git's samples. For anything else, the path itself."""
    try:
        return [os.path.join(path, name) for name in os.listdir(path) if not name.endswith(".sample")]
    except NotADirectoryError:
        return [str(path)]
    except OSError:
        return []


def _version(path: str) -> object:
    """A small file's content, as git often rewrites its config unchanged, or a large one's stamp. None for no file."""
    with contextlib.suppress(OSError):
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_COMPARED:
            with open(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)), "rb") as file:
                return status.st_mode, digest_of(file.read(_LARGEST_COMPARED))
    return stamp_at(path)


class _Listing(NamedTuple):
    stamp: Stamp | None
    """None when the listing cannot be used again."""
    folders: list[str]
    """The paths to search next."""
    leads: list[str]
    """The names that may lead to controls, such as `.git` and `.vscode`."""


class ControlFinder:
    """Searches the shallowest folders first. A folder whose stamp is unchanged is not listed again."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self._roots = roots
        self._lock = threading.Lock()
        self._listings: dict[str, _Listing] = {}

    def find(self) -> Controls:
        with self._lock:
            earlier, self._listings = self._listings, {}
            found = [root / config for root in self._roots for config in PROJECT_CONFIGS]
            most_found = len(found) + MOST_CONTROLS
            pending = deque(map(str, self._roots))
            while pending and len(self._listings) < MOST_FOLDERS and len(found) < most_found:
                folder = pending.popleft()
                listing = _list(folder, earlier.get(folder))
                self._listings[folder] = listing
                pending += listing.folders
                for name in listing.leads:
                    found += _controls_under(Path(folder), name)
        real = dict.fromkeys(Path(os.path.realpath(path)) for path in dict.fromkeys(found))
        return Controls(tuple(filter(self._is_inside_a_root, real)), is_complete=not pending)

    def _is_inside_a_root(self, path: Path) -> bool:
        folder = path.parts[:-1]  # Comparing parts is far quicker than `is_relative_to`.
        return any(folder[: len(root.parts)] == root.parts for root in self._roots)


def _list(folder: str, earlier: _Listing | None) -> _Listing:
    stamp = stamp_at(folder)
    if stamp and earlier and earlier.stamp == stamp:
        return earlier
    listing = _Listing(trusted_stamp(stamp) if stamp else None, folders=[], leads=[])
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name in _LEADING_NAMES:
                listing.leads.append(entry.name)
            if entry.name not in ALWAYS_IGNORED and entry.is_dir(follow_symlinks=False):
                listing.folders.append(entry.path)
    return listing


def _controls_under(folder: Path, name: str) -> Iterator[Path]:
    """The controls that the entry `name` of a folder is, or holds."""
    if name != ".git":
        for config in PROJECT_CONFIGS:
            if config.partition("/")[0] == name and os.path.exists(folder / config):
                yield folder / config
    elif os.path.isdir(folder / name):
        yield from _git_controls(folder / name)
    else:  # It names the git folder of a submodule or a worktree.
        yield folder / name


def _git_controls(git: Path) -> Iterator[Path]:
    """The controls of a git folder, and of those that it keeps for its submodules and worktrees."""
    for name in GIT_CONTROLS:
        yield git / name
    for inner in (git / "modules", git / "worktrees"):
        if os.path.islink(inner):
            continue
        for folder, below, files in os.walk(inner):
            if "HEAD" in files:
                below.clear()
                yield from _git_controls(Path(folder))
