"""What a change is made of."""

import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from seqthink_common.files.decoding import Bytes
from seqthink_common.receipts.observation import digest_of

Kind = Literal["file", "link", "folder", "special"]


@dataclass(frozen=True)
class Version:
    """What is at a path. Where nothing is, there is None."""

    kind: Kind
    digest: bytes = b""
    """Of a file's content or a link's target."""
    permissions: int | None = None
    """None when the change has nothing to do with them."""

    @classmethod
    def of_content(cls, data: Bytes) -> Self:
        return cls("file", digest_of(data))

    @classmethod
    def of_status(cls, status: os.stat_result, digest: bytes = b"") -> Self:
        kinds: dict[int, Kind] = {stat.S_IFREG: "file", stat.S_IFLNK: "link", stat.S_IFDIR: "folder"}
        kind = kinds.get(stat.S_IFMT(status.st_mode), "special")
        return cls(kind, digest, None if kind == "link" else stat.S_IMODE(status.st_mode))


def is_version(found: Version | None, wanted: Version | None) -> bool:
    if found is None or wanted is None:
        return found is wanted
    return (found.kind, found.digest) == (wanted.kind, wanted.digest) and wanted.permissions in (
        None,
        found.permissions,
    )


@dataclass(frozen=True)
class FileChange:
    path: Path
    before: Version | None
    after: Version | None
    stacked: bool = False
    """Whether `undo_edit(path)` can take it back by itself."""
    new_folders: int = 0
    """How many folders above the file were made for it."""
    in_place: bool = False
    """Whether writing over the file has begun, so that a crash could have torn it."""

    @property
    def is_folder(self) -> bool:
        return all(version is None or version.kind == "folder" for version in (self.before, self.after))

    @property
    def verb(self) -> str:
        return "created" if self.before is None else "deleted" if self.after is None else "changed"

    def reversed(self) -> "FileChange":
        return FileChange(self.path, self.after, self.before)


@dataclass(frozen=True)
class Change:
    id: str
    made: float
    subject: str
    """The tool or the command."""
    files: list[FileChange]
    temporary: str | None = None
    """The name under which new content is written first. Only an unfinished change has one."""
