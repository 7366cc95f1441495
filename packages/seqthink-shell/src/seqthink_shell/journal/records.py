"""What a change is made of."""

import os
import stat
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Literal, NamedTuple

from seqthink_common.history.contents import Data, digest_of
from seqthink_common.history.entries import Role
from seqthink_common.history.git import Head

Kind = Literal["file", "link", "folder", "special"]
_KINDS: dict[int, Kind] = {stat.S_IFREG: "file", stat.S_IFLNK: "link", stat.S_IFDIR: "folder"}


class Version(NamedTuple):
    """What is at a path. Where nothing is, there is None."""

    kind: Kind
    digest: bytes = b""
    """Of a file's content or a link's target."""
    permissions: int | None = None
    """None when the change has nothing to do with them."""

    @classmethod
    def of_content(cls, data: Data) -> "Version":
        return cls("file", digest_of(data))

    @classmethod
    def of_status(cls, status: os.stat_result, digest: bytes = b"") -> "Version":
        kind = _KINDS.get(stat.S_IFMT(status.st_mode), "special")
        return cls(kind, digest, None if kind == "link" else stat.S_IMODE(status.st_mode))


def is_version(found: Version | None, wanted: Version | None) -> bool:
    """Whether two versions are the same. Permissions count only where both have them."""
    if found is None or wanted is None:
        return found is wanted
    if (found.kind, found.digest) != (wanted.kind, wanted.digest):
        return False
    return None in (found.permissions, wanted.permissions) or found.permissions == wanted.permissions


class Claim(IntEnum):
    """How well it is known that a call changed a file, from the weakest up. The numbers are stored."""

    IDLE = 0
    """It changed while the command ran in the background or waited for approval, so the user may have saved it."""
    CUT_OFF = 1
    """It changed after the start of a call whose end was never seen, so the user may have saved it."""
    SHARED = 2
    """It changed while this command and another ran."""
    ALONE = 3
    """It changed while this command ran."""
    NAMED = 4
    """It changed while this command ran, and the command names it."""
    WRITTEN = 5
    """An edit or an undo wrote it."""


class FileChange(NamedTuple):
    path: Path
    before: Version | None
    after: Version | None
    stacked: bool = False
    """Whether `undo_edit(path)` can take it back by itself."""
    new_folders: int = 0
    """How many folders above the file were made for it."""
    in_place: bool = False
    """Whether writing over the file has begun, so that a crash could have torn it."""
    claim: Claim = Claim.WRITTEN
    role: Role = Role.PROJECT
    has_grown: bool = False
    """Whether a command created it or made it larger, so that it may hold what the command took from elsewhere."""

    @property
    def is_folder(self) -> bool:
        return all(version is None or version.kind == "folder" for version in (self.before, self.after))

    @property
    def verb(self) -> Literal["created", "deleted", "changed"]:
        if self.before is None:
            return "created"
        if self.after is None:
            return "deleted"
        return "changed"

    @property
    def may_be_the_users(self) -> bool:
        """Whether taking it back could lose the user's work. Bringing back a deleted file cannot."""
        return self.claim == Claim.IDLE or (self.claim == Claim.CUT_OFF and self.after is not None)

    def reversed(self) -> "FileChange":
        return FileChange(self.path, self.after, self.before, role=self.role)


class Uncovered(NamedTuple):
    """A file or folder that a command changed, and that undo cannot restore."""

    path: Path
    is_lost: bool
    """Whether content left it that a file which grew may now hold, as after `gzip big.csv`."""
    is_moved_in: bool = False
    """Whether it came from a place that undo does not cover. `path` is then where it is now."""


class Change(NamedTuple):
    """What one edit, command, undo or rewind did."""

    id: str
    made: float
    """When the call began."""
    subject: str
    """The tool or the command, with secrets masked."""
    project: Path | None
    """The root whose share of the journal it takes. None for a change that an earlier release recorded."""
    files: Sequence[FileChange] = ()
    uncovered: Sequence[Uncovered] = ()
    temporary: str | None = None
    """The name under which new content is written first. Only an unfinished change has one."""
    undoes: str | None = None
    rewinds_to: float | None = None
    """For a rewind, when the first change that it took back began."""
    by_user: bool = False
    """Whether it is an undo or a rewind from the terminal. Such a change belongs to no request."""
    chat: str | None = None
    """Known only for what a hook recorded."""
    request: int | None = None
    state: int | None = None
    """The state of the project's history just before a command."""
    head_before: Head | None = None
    head_after: Head | None = None


class Request(NamedTuple):
    """What the user asked for. The changes up to the end of the turn belong to it."""

    id: int
    made: float
    chat: str
    text: str


class PassingRun(NamedTuple):
    moment: float
    """The changes that began after this were not tested by it."""
    command: str
