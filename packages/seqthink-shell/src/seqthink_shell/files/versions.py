"""Which version of each file one client knows, so that it cannot overwrite changes that it has not seen."""

import os
from pathlib import Path

from seqthink_common.receipts.observation import SeenFile, digest_of
from seqthink_common.trees import Stamp, stamp_of


class KnownVersions:
    def __init__(self) -> None:
        self._known: dict[Path, bytes | Stamp] = {}

    def __contains__(self, path: Path) -> bool:
        return path in self._known

    def note_read(self, seen: SeenFile) -> None:
        self._known[seen.path] = seen.digest or seen.stamp

    def note_written(self, path: Path, data: bytes) -> None:
        self._known[path] = digest_of(data)

    def forget(self, path: Path) -> None:
        self._known.pop(path, None)

    def is_stale(self, path: Path, data: bytes, status: os.stat_result) -> bool:
        return path in self._known and self._known[path] not in (stamp_of(status), digest_of(data))
