"""Which version of each file one client knows, so that it cannot overwrite changes that it has not seen."""

import math
import os
from pathlib import Path
from typing import Literal

from seqthink_common.files.trees import Stamp, stamp_of
from seqthink_common.receipts.observation import SeenFile
from seqthink_shell.undo.records import FileChange

_LONGEST_BOM = 4


class KnownVersions:
    def __init__(self) -> None:
        self._known: dict[Path, bytes | Stamp] = {}
        self._read_up_to: dict[Path, float] = {}
        """The byte before which the client has had all of a file. Infinite for the whole, whatever edits follow."""

    def note_read(self, seen: SeenFile) -> None:
        version = seen.digest or seen.stamp
        reached = self._read_up_to.get(seen.path, 0) if self._known.get(seen.path) == version else 0
        start, end = seen.span or (0, math.inf)
        if start <= max(reached, _LONGEST_BOM):
            reached = max(reached, end)
        self._known[seen.path], self._read_up_to[seen.path] = version, reached

    def note_written(self, path: Path, digest: bytes) -> None:
        self._known[path] = digest

    def note_replaced(self, change: FileChange) -> None:
        """A client that knew the old version knows the new one too, having asked for it."""
        if change.after is None:
            self.forget(change.path)
        elif change.before and self._known.get(change.path) == change.before.digest:
            self._known[change.path] = change.after.digest

    def note_authored(self, path: Path) -> None:
        """The client gave all of the content."""
        self._read_up_to[path] = math.inf

    def unread_part(self, path: Path, size: int) -> Literal["all", "some", "none"]:
        if path not in self._read_up_to:
            return "all"
        return "some" if self._read_up_to[path] < size else "none"

    def forget(self, path: Path) -> None:
        self._known.pop(path, None)
        self._read_up_to.pop(path, None)

    def is_stale(self, path: Path, digest: bytes, status: os.stat_result) -> bool:
        return path in self._known and self._known[path] not in (stamp_of(status), digest)
