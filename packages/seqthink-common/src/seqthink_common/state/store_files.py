"""The files of one SQLite store.

An open connection goes on writing to files that were deleted or moved, and reports success. So we remember which
files it opened, and compare them with those that are at the path now.
"""

import contextlib
import os
from pathlib import Path

from seqthink_common.state.home import make_private_folder

_Identity = tuple[int, int] | None


class StoreFiles:
    """The database, write-ahead log and log index that are at a path at this moment."""

    def __init__(self, path: Path) -> None:
        self._database = str(path)
        self._log = os.path.realpath(path) + "-wal"
        self._log_index = os.path.realpath(path) + "-shm"
        self._seen = {name: _identity(name) for name in (self._database, self._log, self._log_index)}

    @property
    def exist(self) -> bool:
        return self._seen[self._database] is not None

    def are_in_place(self) -> bool:
        return self._is_in_place(self._database) and self._is_in_place(self._log)

    def remove_orphaned_log(self) -> None:
        """A log whose database has gone would be applied to the next database at this path, and damage it."""
        if self.exist and self._is_in_place(self._database):
            return
        for name in (self._log, self._log_index):
            if self._is_in_place(name):
                with contextlib.suppress(OSError):
                    os.unlink(name)

    def _is_in_place(self, name: str) -> bool:
        return _identity(name) == self._seen[name]


def create_if_missing(path: Path) -> None:
    """Make an empty store that only the user can read. Raises OSError."""
    files = StoreFiles(path)
    if files.exist:
        return
    files.remove_orphaned_log()
    make_private_folder(path.parent)
    with contextlib.suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)


def _identity(name: str) -> _Identity:
    try:
        status = os.stat(name)
    except OSError:
        return None
    return status.st_dev, status.st_ino
