"""Everything in a tree that its history watches: the project's files, what is ignored around them, and git's data."""

import contextlib
import marshal
import os
import stat
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from seqthink_common.files.trees import (
    ALWAYS_IGNORED,
    CACHES,
    Listing,
    Node,
    is_folder_path,
    node_of,
    repository_of,
)
from seqthink_common.history import entries, git
from seqthink_common.history.entries import Entry, Kind, Role

_MOST_IN_AN_IGNORED_FOLDER = 1000
_MOST_IN_ALL_IGNORED_FOLDERS = 10_000
_MOST_IN_A_GIT_FOLDER = 50_000
_MARSHAL_VERSION = 4


class Survey:
    """A `Listing` of a tree, with the ignored entries added. It is stored, so that a new process need only stamp it."""

    def __init__(self, folder: Path) -> None:
        """An empty survey."""
        self._folder = folder
        self._prefix = os.path.join(folder, "")
        self.listing = Listing(folder)
        self._roles: dict[str, int] = {}
        """Of the entries that are not the project's."""
        self._closed: set[str] = set()
        self._git_objects: dict[str, Node] = {}
        """These never change, so they are left out of the listing, and not stamped again."""

    @classmethod
    def of(cls, folder: Path, left_out: Sequence[str]) -> "Survey":
        """Survey a tree, but for the folders whose paths are `left_out`. See `listing.is_whole` for a large tree."""
        survey = cls(folder)
        survey.listing = Listing.of(folder, entries.MOST_FILES)
        if survey.listing.is_whole:
            survey._leave_out(left_out)
            survey._add_ignored()
            survey._leave_out(left_out)
        return survey

    @classmethod
    def from_bytes(cls, folder: Path, data: bytes) -> "Survey":
        survey = cls(folder)
        listing = survey.listing
        of_listing, of_survey = marshal.loads(data)
        listing.nodes, listing.fresh, listing.rules, listing.listed_ns = of_listing
        survey._roles, survey._closed, survey._git_objects = of_survey
        return survey

    def to_bytes(self) -> bytes:
        listing = self.listing
        of_listing = listing.nodes, listing.fresh, listing.rules, listing.listed_ns
        of_survey = self._roles, self._closed, self._git_objects
        return marshal.dumps((of_listing, of_survey), _MARSHAL_VERSION)

    def restamp(self) -> set[str] | None:
        """The paths that may have changed, or None when the tree must be surveyed anew."""
        return self.listing.restamp(CACHES, self._closed)

    def paths_unlike(self, earlier: "Survey") -> set[str]:
        """The paths that may have changed since an earlier survey."""
        paths = earlier.listing.fresh | (self._closed ^ earlier._closed)
        paths.update(path for path, _ in self.listing.nodes.items() ^ earlier.listing.nodes.items())
        paths.update(path for path, _ in self._git_objects.items() ^ earlier._git_objects.items())
        paths.update(path for path, _ in self._roles.items() ^ earlier._roles.items())
        return paths

    def entry(self, path: str) -> Entry | None:
        """What is at a path, as far as stamps tell. Pipes, sockets and devices count as nothing."""
        node = self.listing.nodes.get(path) or self._git_objects.get(path)
        if node is None:
            return None
        mode, stamp = node[0], node[1:]
        role = Role.PROJECT
        if path in self._git_objects:
            role = Role.GIT
        elif path in self._roles:
            role = Role(self._roles[path])
        if stat.S_ISREG(mode):
            return Entry(Kind.FILE, role, stamp, stat.S_IMODE(mode), None)
        if stat.S_ISLNK(mode):
            return Entry(Kind.LINK, role, stamp, None, None)
        if path in self._closed:
            return Entry(Kind.CLOSED_FOLDER, role, (len(self._names_in(path)), 0, 0), stat.S_IMODE(mode), None)
        if stat.S_ISDIR(mode):
            return Entry(Kind.FOLDER, role, (0, 0, 0), stat.S_IMODE(mode), None)
        return None

    def _leave_out(self, folders: Sequence[str]) -> None:
        if folders:
            prefixes = tuple(folders)
            nodes = self.listing.nodes
            self.listing.nodes = {path: node for path, node in nodes.items() if not path.startswith(prefixes)}

    def _add_ignored(self) -> None:
        """Add what the project's folders hold beside the listed entries."""
        ignored_folders = []
        repositories = {""} if repository_of(self._folder) else set()
        has_ignored = False
        for folder in [path for path in self.listing.nodes if is_folder_path(path)]:
            for name in self._names_in(folder):
                if folder + name in self.listing.nodes or f"{folder}{name}/" in self.listing.nodes:
                    continue
                path = self._add(folder + name, Role.IGNORED)
                if name == ".git":
                    repositories.add(folder)
                else:
                    has_ignored = True
                if path and is_folder_path(path):
                    ignored_folders.append(path)
        self._open_folders(ignored_folders)
        if has_ignored:
            for repository in repositories:
                self._add_tracked(repository)

    def _open_folders(self, ignored_folders: Sequence[str]) -> None:
        room = _MOST_IN_ALL_IGNORED_FOLDERS
        for folder in sorted(ignored_folders):
            if _name_of(folder) == ".git":
                self._open(folder, Role.GIT, _MOST_IN_A_GIT_FOLDER)
            else:
                room -= self._open(folder, Role.UNKEPT, min(room, _MOST_IN_AN_IGNORED_FOLDER))

    def _open(self, top: str, role: Role, room: int) -> int:
        """Add what an ignored folder holds, level by level, and return how much. Folders that do not fit are closed."""
        self._roles[top] = int(role)
        added = 0
        waiting = deque([top])
        while waiting:
            folder = waiting.popleft()
            if role == Role.UNKEPT and _name_of(folder) == ".git":  # People often ignore a nested repository.
                self._open(folder, Role.GIT, _MOST_IN_A_GIT_FOLDER)
                continue
            if _stays_closed(folder, role):
                self._closed.add(folder)
                continue
            names = self._names_in(folder)
            if added + len(names) > room:
                self._closed.add(folder)
                continue
            added += len(names)
            if role == Role.GIT and _holds_loose_objects(folder):
                self._add_loose_objects(folder, names)
                continue
            for name in sorted(names):
                path = self._add(folder + name, role)
                if path and is_folder_path(path):
                    waiting.append(path)
        return added

    def _add_loose_objects(self, folder: str, names: Sequence[str]) -> None:
        for name in names:
            with contextlib.suppress(OSError):
                self._git_objects[folder + name] = node_of(os.lstat(self._prefix + folder + name))

    def _add_tracked(self, repository: str) -> None:
        """What git tracks is the project's, whatever the ignore files say."""
        folder = self._folder / repository
        self.listing.watch(str(git.git_folder(repository_of(folder) or folder) / "index"))
        for tracked in git.tracked_paths(folder):
            path = repository + tracked
            is_listed = path in self.listing.nodes
            if (is_listed and path not in self._roles) or f"{path}/" in self.listing.nodes:
                continue
            if is_listed:
                del self._roles[path]
            elif self._lies_in_ignored_folder(path) and self._add(path, Role.PROJECT) is None:
                self.listing.watch(self._prefix + path)  # No folder's stamp may show that it has come back.

    def _lies_in_ignored_folder(self, path: str) -> bool:
        """Whether the nearest listed folder above a path is ignored, and no link leads from there to the path."""
        parent = os.path.dirname(path)
        nearest = parent
        while nearest and f"{nearest}/" not in self.listing.nodes:
            nearest = os.path.dirname(nearest)
        is_ignored = f"{nearest}/" in self._roles
        return is_ignored and Path(os.path.realpath(self._prefix + parent)) == self._folder / parent

    def _add(self, path: str, role: Role) -> str | None:
        """Add an entry, and return its path as the listing spells it. None when it is not there."""
        try:
            path = self.listing.add(path, os.lstat(self._prefix + path))
        except OSError:
            return None
        if role != Role.PROJECT:
            self._roles[path] = int(role)
        return path

    def _names_in(self, folder: str) -> list[str]:
        """The names in a folder, but for caches, whose loss is no loss."""
        try:
            return [name for name in os.listdir(self._prefix + folder) if name not in CACHES]
        except OSError:
            return []


def _name_of(folder: str) -> str:
    return folder[:-1].rpartition("/")[2]


def _stays_closed(folder: str, role: Role) -> bool:
    if role == Role.GIT:
        return folder.endswith(".git/lfs/")
    return _name_of(folder) in ALWAYS_IGNORED


def _holds_loose_objects(folder: str) -> bool:
    """As `.git/objects/4f/` does."""
    return folder[:-3].endswith("/objects/")
