"""What a history is made of, and its limits."""

from enum import IntEnum, StrEnum
from typing import Literal, NamedTuple

from seqthink_common.errors import StoreError
from seqthink_common.files.trees import Stamp

MOST_FILES = 200_000
"""A tree with more files that are not ignored has no history."""
LARGEST_FILE = 100 * 1024**2
LARGEST_IGNORED_FILE = 1024**2
LARGEST_PACK = 1024**3
"""Of a file with git's objects. Above `LARGEST_FILE`, it is held by a link: see `packs`."""
MOST_BYTES = 2 * 1024**3
"""Of the present files of one tree."""
MOST_OLD_BYTES = 256 * 1024**2
"""Of the earlier versions of one tree's files."""
KEPT_DAYS = 30


class TreeTooLarge(StoreError):
    """The tree has more than `MOST_FILES` files."""


class StateGone(StoreError):
    """The state has expired, or its history was erased."""


class Role(IntEnum):
    """What an entry is to the project. The numbers are stored."""

    PROJECT = 0
    """It is not ignored, or git tracks it all the same."""
    IGNORED = 1
    """An ignored file outside ignored folders, such as `.env`. Its content is for undo alone."""
    GIT = 2
    """Part of a `.git` folder. Its content is for bringing back a repository that was destroyed."""
    UNKEPT = 3
    """An ignored folder, or something in one. Only its stamp is known."""


class Kind(StrEnum):
    FILE = "file"
    LINK = "link"
    FOLDER = "folder"
    CLOSED_FOLDER = "closed folder"
    """A folder whose entries are not listed, such as `node_modules`. Its size is the number of names in it."""


class Keep(IntEnum):
    """Whose content a look stores."""

    NOTHING = 0
    """The latest edits are only hashed, so that a file that was touched or put back counts as unchanged."""
    PROJECT = 1
    """Enough to show diffs."""
    EVERYTHING = 2
    """Enough to undo: small ignored files and git's data too."""


class Entry(NamedTuple):
    """One version of a file, link or folder."""

    kind: Kind
    role: Role
    stamp: Stamp
    permissions: int | None
    digest: bytes | None
    """Of a file's content or a link's target. None when it was not read."""

    @property
    def size(self) -> int:
        return self.stamp[0]

    @property
    def modified_ns(self) -> int:
        return self.stamp[1]

    @property
    def touched_ns(self) -> int:
        """When it was last written, renamed or given another mode."""
        return max(self.stamp[1:])

    @property
    def is_folder(self) -> bool:
        return self.kind in (Kind.FOLDER, Kind.CLOSED_FOLDER)

    def has_content_of(self, other: "Entry") -> bool:
        """Digests decide where both are known, and stamps otherwise."""
        if self.kind != other.kind:
            return self.is_folder and other.is_folder
        if self.digest and other.digest:
            return self.digest == other.digest
        return self.stamp == other.stamp


class Difference(NamedTuple):
    """How one path differs between two states. None stands for nothing being there."""

    path: str
    """Relative, with forward slashes. A folder's ends in a slash."""
    before: Entry | None
    after: Entry | None

    @property
    def verb(self) -> Literal["created", "deleted", "changed"]:
        if self.before is None:
            return "created"
        if self.after is None:
            return "deleted"
        return "changed"

    @property
    def roles(self) -> set[Role]:
        return {entry.role for entry in (self.before, self.after) if entry}


class State(NamedTuple):
    """The result of a look at a tree."""

    id: int
    """The same for as long as nothing changes. It is the time when the state was first seen, in microseconds."""
    unread: int = 0
    """How many files there was no time to keep. Later looks go on with them."""


class SharedEvent(NamedTuple):
    """An event for which several programs' hooks run. The first to look at the tree does so for all."""

    key: str
    """The same in each hook, such as a digest of the client's payload."""
    asker: str
    """The program that is looking. If it brings the same key again, that is a new event."""
