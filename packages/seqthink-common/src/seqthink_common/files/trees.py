"""Lists the files of a project that are not ignored, and tells from their stamps which have changed.

Listing needs the `trees` extra. Hooks import this module, so it imports little.
"""

import os
import stat
import sys
import threading
import time
from collections.abc import Callable, Container, Iterator
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path

Stamp = tuple[int, int, int]
"""Size, modification time and change time. A file whose `trusted_stamp` is the same has not changed."""
Node = tuple[int, int, int, int]
"""A file's mode, followed by its stamp. It is a plain tuple, because a scan makes one for every file."""

CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".DS_Store")
INSTALLED = ("node_modules", ".venv", ".tox", ".nox", "site-packages")
ALWAYS_IGNORED = (".git", ".hg", ".svn", *INSTALLED, *CACHES)
"""Generated folders that people often leave out of their ignore files, or have no ignore file for."""

_RULE_FILES = (".gitignore", ".ignore")
_LISTING_KEPT_NS = 60_000_000_000
_ENTRIES_PER_LIFETIME = 5000
"""A larger listing is kept longer, since it takes longer to make."""
_CLOCK_TICK_NS = 20_000_000
_COARSE_CLOCK_TICK_NS = 2_000_000_000
# On Windows, `stat` gives the creation time as st_ctime. Since Python 3.12, `fstat` gives the change time instead.
_CHANGE_TIME = "st_birthtime_ns" if sys.platform == "win32" and sys.version_info >= (3, 12) else "st_ctime_ns"

stamp_of: Callable[[os.stat_result], Stamp] = attrgetter("st_size", "st_mtime_ns", _CHANGE_TIME)
node_of: Callable[[os.stat_result], Node] = attrgetter("st_mode", "st_size", "st_mtime_ns", _CHANGE_TIME)


def is_racy(stamp: Stamp, seen_ns: int | None = None) -> bool:
    """Whether the file was so fresh when seen that another write could have left the same stamp."""
    changed = max(stamp[1:])
    has_whole_seconds = changed % 1_000_000_000 == 0
    tick = _COARSE_CLOCK_TICK_NS if has_whole_seconds else _CLOCK_TICK_NS
    return (seen_ns or time.time_ns()) - changed < tick


def trusted_stamp(stamp: Stamp, seen_ns: int | None = None) -> Stamp | None:
    """The stamp to remember for a file that was read at `seen_ns`, or now.

    It is None for a file that is too fresh to trust. None equals no later stamp, so that file is read again.
    """
    return None if is_racy(stamp, seen_ns) else stamp


def stamp_at(path: str) -> Stamp | None:
    """The stamp of whatever a path leads to, or None when nothing is there."""
    try:
        return stamp_of(os.stat(path))
    except (OSError, ValueError):
        return None


def repository_of(folder: Path) -> Path | None:
    """The top folder of the git work tree that holds `folder`."""
    for candidate in (folder, *folder.parents):
        if os.path.exists(candidate / ".git"):
            return candidate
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


def is_listed(folder: Path, file: Path) -> bool:
    """Whether `scan_tree(folder)` would have this file, which is so when it exists and is not ignored."""
    relative = file.relative_to(folder).as_posix()
    on_the_way = {file, *file.parents}
    found = _entries(folder, repository_of(folder) is not None, lambda path: path not in on_the_way)
    return any(path == relative for path, _ in found)


class Listing:
    """The files, links and folders of a tree, which can be stamped again without listing them again.

    Reading folders and matching ignore rules is the slow part of a scan. It is needed again only when a folder has
    gained or lost an entry, or a rule has changed. Paths are relative, with forward slashes. A folder's ends in a
    slash, and the top folder's is empty.
    """

    def __init__(self, folder: Path) -> None:
        self._prefix = os.path.join(folder, "")
        self.nodes: dict[str, Node] = {}
        self.fresh: set[str] = set()
        """The paths whose stamps were too fresh to trust."""
        self.rules: dict[str, Stamp | None] = {}
        """The files that decide what is listed, by their full paths."""
        self.listed_ns = 0
        """When the listing was made, or 0 if it cannot be used again."""
        self.is_whole = True
        self._full_paths: list[str] = []
        """Made at the first `restamp`, after which no entry is added."""

    @classmethod
    def of(cls, folder: Path, limit: int | None = None) -> "Listing":
        """List what is not ignored. It stops one file past `limit`, and is then not whole."""
        listing = cls(folder)
        listing.listed_ns = time.time_ns()
        file_count = 0
        for path, status in _walk(folder):
            listing.add(path, status)
            file_count += stat.S_ISREG(status.st_mode)
            if limit is not None and file_count > limit:
                listing.is_whole = False
                listing.listed_ns = 0
                return listing
        for path in listing.nodes:
            if is_folder_path(path):
                listing._watch_rules_in(path)
        for rule_file in _outer_rule_files(folder):
            listing.watch(rule_file)
        return listing

    def add(self, path: str, status: os.stat_result) -> str:
        """Add an entry, and return its path as the listing spells it."""
        if path and stat.S_ISDIR(status.st_mode):
            path += "/"
        self.nodes[path] = node_of(status)
        if is_racy(stamp_of(status), self.listed_ns):
            self.fresh.add(path)
        return path

    def watch(self, rule_file: str) -> None:
        """Have the listing lapse when this file appears, changes or goes."""
        stamp = stamp_at(rule_file)
        self.rules[rule_file] = stamp
        if stamp and is_racy(stamp, self.listed_ns):
            self.listed_ns = 0

    def restamp(self, overlooked: Container[str], closed: Container[str] = ()) -> set[str] | None:
        """Stamp every entry again, and return the paths that may have changed. None means that it must be listed anew.

        New entries do not count if their name is `overlooked`, or their folder is `closed`. A listing also lapses with
        age, for the sake of file systems that do not stamp folders, and of rule files that we do not know.
        """
        now = time.time_ns()
        lifetime = _LISTING_KEPT_NS * max(1, len(self.nodes) // _ENTRIES_PER_LIFETIME)
        if not 0 <= now - self.listed_ns < lifetime:
            return None
        if any(stamp_at(path) != stamp for path, stamp in self.rules.items()):
            return None
        try:
            touched = self._touched_nodes()
            for path, node in touched.items():
                if stat.S_IFMT(node[0]) != stat.S_IFMT(self.nodes[path][0]):
                    return None
                if is_folder_path(path) and path not in closed and self._has_new_entry(path, overlooked):
                    return None
        except OSError:
            return None
        self.nodes.update(touched)
        self.fresh = {path for path, node in touched.items() if is_racy(node[1:], now)}
        return set(touched)

    def _touched_nodes(self) -> dict[str, Node]:
        """The present nodes of the entries that differ from the listing, or that were too fresh. Raises OSError."""
        if not self._full_paths:
            # With its slash, a folder that has become a link would be followed.
            self._full_paths = [self._prefix + path.rstrip("/") for path in self.nodes]
        present = list(map(node_of, map(os.lstat, self._full_paths)))
        if not self.fresh and present == list(self.nodes.values()):
            return {}
        touched = {}
        for (path, before), node in zip(self.nodes.items(), present, strict=True):
            if node != before or path in self.fresh:
                touched[path] = node
        return touched

    def _has_new_entry(self, folder: str, overlooked: Container[str]) -> bool:
        """A folder's stamp also changes when a save replaces one of its files, so its names decide."""
        for name in os.listdir(self._prefix + folder):
            path = folder + name
            if name not in overlooked and path not in self.nodes and f"{path}/" not in self.nodes:
                return True
        return False

    def _watch_rules_in(self, folder: str) -> None:
        for name in _RULE_FILES:
            rule_file = self._prefix + folder + name
            if os.access(rule_file, os.F_OK):
                self.watch(rule_file)


class TreeScanner:
    """`scan_tree` for a folder that is scanned again and again. Safe to share between threads."""

    def __init__(self, folder: Path, limit: int | None = None) -> None:
        """A scan stops one file past `limit`."""
        self._folder = folder
        self._limit = limit
        self._lock = threading.Lock()
        self._listing = Listing(folder)
        self._files: dict[str, Stamp] = {}

    def scan(self) -> dict[str, Stamp]:
        """The regular files. The result is never changed afterwards, and is the same object while no file changes."""
        with self._lock:
            touched = self._listing.restamp(ALWAYS_IGNORED)
            if touched is None:
                self._listing = Listing.of(self._folder, self._limit)
            if touched is None or touched:
                files = {path: node[1:] for path, node in self._listing.nodes.items() if stat.S_ISREG(node[0])}
                if files != self._files:
                    self._files = files
            return self._files


def is_folder_path(path: str) -> bool:
    """Whether a path of a `Listing` is a folder's."""
    return not path or path.endswith("/")


def _outer_rule_files(folder: Path) -> list[str]:
    """The ignore files above a folder and in the user's settings, whether or not they exist."""
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    rule_files = [os.path.join(settings, "git", "ignore"), os.path.expanduser("~/.gitconfig")]
    for place in (folder, *folder.parents):
        for name in (*_RULE_FILES, ".git/info/exclude"):
            rule_files.append(os.path.join(place, name))
    return rule_files


def _walk(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Each entry that is not ignored, with its relative path. The folder itself comes first."""
    # As in git, rules from above a repository do not reach into it: a home folder's `*` would hide everything.
    in_repository = repository_of(folder) is not None
    entries = _entries(folder, in_repository)
    first = list(islice(entries, 2))  # The folder itself, and one thing in it.
    if in_repository and len(first) < 2:  # Its repository ignores all of it, but it was asked for by name.
        return _entries(folder, in_repository=False)
    return chain(first, entries)


def _entries(
    folder: Path, in_repository: bool, is_skipped: Callable[[Path], bool] | None = None
) -> Iterator[tuple[str, os.stat_result]]:
    import rignore

    walk = rignore.walk(
        folder,
        require_git=in_repository,
        read_parents_ignores=in_repository,
        ignore_hidden=False,
        overrides=[f"!{name}" for name in ALWAYS_IGNORED],
        should_exclude_entry=is_skipped,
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
        except ValueError:  # rignore cannot spell a name that is not UTF-8, so such a file counts as ignored.
            continue
        yield path[start:].replace(os.sep, "/"), status
