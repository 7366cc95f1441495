"""Lists the files of a project that are not ignored. Needs the `trees` extra."""

import os
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterator
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path

Stamp = tuple[int, int, int]
"""Size, modification time and change time. A file whose stamp is the same has not changed, unless `is_racy`."""

# Generated folders that people often leave out of their ignore files, or have no ignore file for.
ALWAYS_IGNORED = (
    *(".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox", ".nox", ".DS_Store"),
    *(".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", "site-packages"),
)
_RULE_FILES = (".gitignore", ".ignore")
_LISTING_KEPT_NS = 60_000_000_000
_CLOCK_TICK_NS = 20_000_000
_COARSE_CLOCK_TICK_NS = 2_000_000_000
# On Windows, `stat` gives the creation time as st_ctime. Since Python 3.12, `fstat` gives the change time instead.
_CHANGE_TIME = "st_birthtime_ns" if sys.platform == "win32" and sys.version_info >= (3, 12) else "st_ctime_ns"

stamp_of: Callable[[os.stat_result], Stamp] = attrgetter("st_size", "st_mtime_ns", _CHANGE_TIME)


def is_racy(stamp: Stamp, seen_ns: int | None = None) -> bool:
    """Whether the file was so fresh when seen that another write could have left the same stamp."""
    changed = max(stamp[1:])
    tick = _CLOCK_TICK_NS if changed % 1_000_000_000 else _COARSE_CLOCK_TICK_NS
    return (seen_ns or time.time_ns()) - changed < tick


def repository_of(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), None)


def stamp_at(path: str) -> Stamp | None:
    """None when nothing is there."""
    try:
        return stamp_of(os.stat(path))
    except (OSError, ValueError):
        return None


def scan_tree(folder: Path, limit: int | None = None) -> dict[str, Stamp]:
    """Regular files by relative path with forward slashes. Links are not followed. Stops one file past `limit`."""
    files: dict[str, Stamp] = {}
    for path, status in _walk(folder):
        if stat.S_ISREG(status.st_mode):
            files[path] = stamp_of(status)
            if limit is not None and len(files) > limit:
                break
    return files


class TreeScanner:
    """`scan_tree` for a folder that is scanned again and again. Safe to share between threads.

    Every scan stamps every file, but the slow part, listing folders and matching ignore rules, is repeated only when a
    folder has gained an entry or a rule has changed. It is also repeated after a minute, for the sake of file systems
    that do not stamp folders and of a global ignore file in a place of its own.
    """

    def __init__(self, folder: Path, limit: int | None = None) -> None:
        """A scan stops one file past `limit`."""
        self._folder = folder
        self._limit = limit
        self._prefix = os.path.join(folder, "")
        self._lock = threading.Lock()
        self._listed_ns = 0
        self._files: dict[str, Stamp] = {}
        self._full_paths: list[bytes] = []
        self._links: dict[str, Stamp | None] = {}
        self._folders: dict[str, Stamp | None] = {}
        self._rules: dict[str, Stamp | None] = {}

    def scan(self) -> dict[str, Stamp]:
        """The result is never changed afterwards."""
        with self._lock:
            now = time.time_ns()
            try:
                is_current = 0 <= now - self._listed_ns < _LISTING_KEPT_NS and self._restamp(now)
            except OSError:
                is_current = False
            if not is_current:
                self._list(now)
            return self._files

    def links_and_folders(self) -> dict[str, Stamp | None]:
        """As of the last scan. A folder's path ends in a slash. None stands for a stamp too fresh to rely on."""
        with self._lock:
            return self._folders | self._links

    def _list(self, now: int) -> None:
        self._files, self._links, self._folders = {}, {}, {"": None}
        for path, status in _walk(self._folder):
            if stat.S_ISREG(status.st_mode):
                self._files[path] = stamp_of(status)
                if self._limit is not None and len(self._files) > self._limit:
                    self._listed_ns = 0
                    return
            elif stat.S_ISLNK(status.st_mode):
                self._links[path] = _settled(stamp_of(status), now)
            elif stat.S_ISDIR(status.st_mode):
                self._folders[path and path + "/"] = _settled(stamp_of(status), now)
        self._full_paths = [os.fsencode(self._prefix + path) for path in self._files]
        inside = (self._prefix + folder + name for folder in self._folders for name in _RULE_FILES)
        rules = [*(path for path in inside if os.access(path, os.F_OK)), *_outer_rule_files(self._folder)]
        self._rules = {path: stamp_at(path) for path in rules}
        is_settled = all(_settled(stamp, now) for stamp in self._rules.values() if stamp)
        self._listed_ns = now if is_settled else 0

    def _restamp(self, now: int) -> bool:
        """False, or OSError, when the last listing no longer holds."""
        if any(stamp_at(path) != stamp for path, stamp in self._rules.items()):
            return False
        for folder, before in self._folders.items():
            status = os.lstat(self._prefix + folder[:-1])
            if (stamp := stamp_of(status)) != before:
                if not (stat.S_ISDIR(status.st_mode) and self._knows_entries_of(folder)):
                    return False
                self._folders[folder] = _settled(stamp, now)
        for path in self._links:
            status = os.lstat(self._prefix + path)
            if not stat.S_ISLNK(status.st_mode):
                return False
            self._links[path] = _settled(stamp_of(status), now)
        stamps = list(map(stamp_of, map(os.lstat, self._full_paths)))
        if stamps != list(self._files.values()):
            pairs = zip(self._full_paths, stamps, self._files.values(), strict=True)
            if not all(stat.S_ISREG(os.lstat(path).st_mode) for path, stamp, before in pairs if stamp != before):
                return False
            self._files = dict(zip(self._files, stamps, strict=True))
        return True

    def _knows_entries_of(self, folder: str) -> bool:
        """True after a save that replaces a file, which changes its folder's stamp."""
        return all(
            name in ALWAYS_IGNORED
            or folder + name in self._files
            or folder + name in self._links
            or f"{folder}{name}/" in self._folders
            for name in os.listdir(self._prefix + folder)
        )


def _settled(stamp: Stamp, seen_ns: int) -> Stamp | None:
    return None if is_racy(stamp, seen_ns) else stamp


def _outer_rule_files(folder: Path) -> list[str]:
    names = (*_RULE_FILES, ".git/info/exclude")
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    above = [os.path.join(place, name) for place in (folder, *folder.parents) for name in names]
    return [*above, os.path.join(settings, "git", "ignore"), os.path.expanduser("~/.gitconfig")]


def _walk(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    # As in git, rules from above a repository do not reach into it: a home folder's `*` would hide everything.
    in_repository = repository_of(folder) is not None
    entries = _entries(folder, in_repository)
    first = list(islice(entries, 2))  # The folder itself, and one thing in it.
    if in_repository and len(first) < 2:  # Its repository ignores all of it, but it was asked for by name.
        return _entries(folder, in_repository=False)
    return chain(first, entries)


def _entries(folder: Path, in_repository: bool) -> Iterator[tuple[str, os.stat_result]]:
    import rignore

    walk = rignore.walk(
        folder,
        require_git=in_repository,
        read_parents_ignores=in_repository,
        ignore_hidden=False,
        overrides=[f"!{name}" for name in ALWAYS_IGNORED],
    )
    start = len(os.path.join(folder, ""))
    while True:
        try:
            path = str(next(walk))
            status = os.lstat(path)
        except StopIteration:
            return
        except OSError:  # Unreadable, or gone since it was listed.
            continue
        yield path[start:].replace(os.sep, "/"), status
