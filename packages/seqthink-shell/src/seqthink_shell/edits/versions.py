"""Which version of each file one client knows, so that it cannot overwrite changes that it has not seen."""

import math
import os
from pathlib import Path
from typing import Literal

from seqthink_common.files.trees import Stamp, stamp_of
from seqthink_common.receipts.observation import SeenFile
from seqthink_shell.journal.records import FileChange

Unread = Literal["all", "some", "none"]
_LONGEST_BOM = 4


class KnownVersions:
    def __init__(self) -> None:
        self._known: dict[Path, bytes | Stamp] = {}
        """Each file's digest, or the stamp of one that is too large to hash."""
        self._read_up_to: dict[Path, float] = {}
        """The byte before which the client has had all of a file. Infinite for the whole, whatever edits follow."""

    def note_read(self, seen: SeenFile) -> None:
        version = seen.digest or seen.stamp
        reached: float = 0
        if self._known.get(seen.path) == version:
            reached = self._read_up_to.get(seen.path, 0)
        start, end = seen.span or (0, math.inf)
        leaves_no_gap = start <= max(reached, _LONGEST_BOM)
        if leaves_no_gap:
            reached = max(reached, end)
        self._known[seen.path] = version
        self._read_up_to[seen.path] = reached

    def note_written(self, path: Path, digest: bytes) -> None:
        self._known[path] = digest

    def note_replaced(self, change: FileChange) -> None:
        """After a patch or an undo, a client that knew the old version knows the new one, having asked for it."""
        if change.after is None:
            self._known.pop(change.path, None)
            self._read_up_to.pop(change.path, None)
        elif change.before and self._known.get(change.path) == change.before.digest:
            self._known[change.path] = change.after.digest

    def note_authored(self, path: Path) -> None:
        """The client gave all of the file's content, so it need not read it."""
        self._read_up_to[path] = math.inf

    def unread_part(self, path: Path, size: int) -> Unread:
        """How much of a file of `size` bytes the client has never had."""
        if path not in self._read_up_to:
            return "all"
        return "some" if self._read_up_to[path] < size else "none"

    def is_stale(self, path: Path, digest: bytes, status: os.stat_result) -> bool:
        """Whether the client knows a version of the file, and it is not the present one."""
        return path in self._known and self._known[path] not in (stamp_of(status), digest)
