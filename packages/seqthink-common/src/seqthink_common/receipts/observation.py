"""What a tool says about its result, so that the result can be checked later."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from seqthink_common.files.trees import Stamp, stamp_at, stamp_of
from seqthink_common.history.contents import digest_of
from seqthink_common.hooks.events import Ending
from seqthink_common.receipts.patches import ProposedPatch

LARGEST_HASHED_FILE = 8 * 1024 * 1024
"""A larger file is known by its stamp alone."""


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
    state: int | None = None
    """The state of `folder` in its history, when the tool has looked already. Then `folder` itself is watched."""
    matches: Matches | None = None
    """With paths relative to `folder`. Without it, any change outdates the result."""
    as_of: float | None = None
    """When the result came about, if the files may have changed since, as for a job that ended a while ago."""


@dataclass(frozen=True)
class Run:
    """How a command went."""

    exit_code: int | None = None
    ending: Ending = "finished"
    started: float | None = None
    ended: float | None = None
    """Where that is earlier than its receipt."""
    folder: str = ""
    """The absolute path at which it started, where that is known."""
    is_background: bool = False
    """Whether other work went on while it ran, so that a change in that time need not be its own."""
    continues_output: bool = False
    """Whether its text follows that of the earlier receipts of the same run, instead of repeating it."""


@dataclass(frozen=True)
class Observation:
    subject: str
    """What the tool ran on: a path, a command, an address or a query. Never a header or a key."""
    outcome: str
    """How it ended, in a few words for people: `exit code 0`, `HTTP 200`, `lines 1-40`."""
    rests_on: SeenFile | SeenTree | None = None
    """None for history that cannot go out of date, such as a page or a failed command."""
    patch: ProposedPatch | None = None
    """Kept whole, however little of it the reply shows. `Ledger.patch` reads it back."""
    run: Run | None = None
    """When `subject` is a command, and this is news of it."""
    edited: Mapping[str, str | None] = field(default_factory=dict)
    """The real paths that an edit changed, each with the hex digest of its new content where that is known."""
    is_page: bool = False
    """Whether the text is a web page as Markdown, so that a quotation may leave its markup out."""


@dataclass(frozen=True)
class Origin:
    """Whose work a receipt is. All but the first two fields are for what a hook saw a while ago."""

    project: str = ""
    chat: str | None = None
    agent: str | None = None
    call: str | None = None
    """The client's id for the tool call."""
    worktree: Path | None = None
    receipt_id: str | None = None
    time: float | None = None


def edited_files(paths: Iterable[Path]) -> dict[str, str | None]:
    """The `edited` of an observation, for files that have just been written or deleted."""
    edited: dict[str, str | None] = {}
    for path in paths:
        stamp = stamp_at(str(path))
        digest = file_digest(path, stamp[0]) if stamp else None
        edited[str(path)] = digest.hex() if digest else None
    return edited
