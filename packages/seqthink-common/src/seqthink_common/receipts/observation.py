"""What a tool says about its result, so that the result can be checked later."""

import hashlib
import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from seqthink_common.files.trees import Stamp, stamp_of
from seqthink_common.receipts.patches import ProposedPatch

LARGEST_HASHED_FILE = 8 * 1024 * 1024
"""A larger file is known by its stamp alone."""


def digest_of(data: bytes | bytearray) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def stream_digest(file: io.BufferedReader) -> bytes:
    """`digest_of` a file's content, in flat memory."""
    return hashlib.file_digest(file, "sha256").digest()[:16]


def file_digest(path: Path, size: int) -> bytes | None:
    """None when the file is too large or cannot be read."""
    try:
        return digest_of(path.read_bytes()) if size <= LARGEST_HASHED_FILE else None
    except OSError:
        return None


@dataclass(frozen=True)
class SeenFile:
    """One file that was read. The ledger keeps none of its text."""

    path: Path
    stamp: Stamp
    digest: bytes | None
    codec: str | None = None
    """How it was decoded; None when it was not shown as text."""
    span: tuple[int, int] | None = None
    """The offsets of the bytes that were shown, when that was not all of them."""

    @classmethod
    def of(
        cls,
        path: Path,
        status: os.stat_result,
        *,
        codec: str | None,
        whole: bytes | None = None,
        span: tuple[int, int] | None = None,
    ) -> Self:
        """Pass `whole` when all the file's bytes are at hand, to save reading them again."""
        digest = file_digest(path, status.st_size) if whole is None else digest_of(whole)
        return cls(path, stamp_of(status), digest, codec, span)


@dataclass(frozen=True)
class Matches:
    """What a query found in a tree. Its result holds while this does, whatever else changes."""

    files: Mapping[str, Sequence[str]]
    """Each file that it named, with the pieces of text that it saw there."""
    pattern: str | None = None
    """A regular expression for a line that would be a new match. None when the result was not complete."""
    globs: Sequence[str] = ()
    """A new match counts only in a file that fits all of these."""


@dataclass(frozen=True)
class SeenTree:
    """A result that holds only while the files around it stay as they are."""

    folder: Path
    """Where it ran. The repository around that is watched, else `root`."""
    root: Path
    files: Mapping[str, Stamp] | None = None
    """A fresh `scan_tree(folder)`, when the tool has one, to save a second walk. It must not change afterwards."""
    matches: Matches | None = None
    """With paths relative to `folder`. Without it, any change outdates the result."""


@dataclass(frozen=True)
class Observation:
    subject: str
    """What the tool ran on: a path, a command, an address or a query. Never a header or a key."""
    outcome: str
    """How it ended, in a few words: `exit code 0`, `HTTP 200`, `lines 1-40`."""
    rests_on: SeenFile | SeenTree | None = None
    """None for history that cannot go out of date, such as a page or a failed command."""
    patch: ProposedPatch | None = None
    """Kept whole, however little of it the reply shows. `Ledger.patch` reads it back."""
    is_command: bool = False
    """Whether `subject` is a command that has ended."""
    edited: Mapping[str, str | None] = field(default_factory=dict)
    """The real paths that an edit changed, each with the hex digest of its new content where that is known."""


@dataclass(frozen=True)
class Origin:
    """Whose work a receipt is."""

    project: str = ""
    chat: str | None = None
    earlier: tuple[str, float] | None = None
    """The id and time of something that a hook saw a while ago. The tree as it was then is not known."""
