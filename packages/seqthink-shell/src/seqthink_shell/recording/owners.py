"""Tells whether the server that began a recording is still alive.

Each server holds SQLite's lock on an empty file. That works on every system, and the lock dies with the process.
"""

import contextlib
import sqlite3
import threading
import time
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.state.home import Home
from seqthink_common.state.store_files import create_if_missing
from seqthink_common.text import new_id

_TIME_TO_LOCK_SECONDS = 60


class Owner:
    """This server, as others can see it."""

    def __init__(self, home: Home) -> None:
        self.id = new_id("server-")
        self._home = home
        self._path = _lock_file(home, self.id)
        self._connection: sqlite3.Connection | None = None
        self._threads = threading.Lock()

    def show_alive(self) -> None:
        """Take the lock, unless it is held and its file is still there. Raises StoreError."""
        with self._threads:
            if self._connection and self._path.exists():
                return
            self.close()
            try:
                _remove_dead_locks(self._home)
                create_if_missing(self._path)
                self._connection = _lock(self._path)
            except (OSError, sqlite3.Error) as error:
                raise StoreError(f"The folder {self._path.parent} cannot be used ({error}).") from error

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
            with contextlib.suppress(OSError):
                self._path.unlink()


def is_alive(home: Home, owner: str) -> bool:
    try:
        _lock(_lock_file(home, owner)).close()
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def _lock_file(home: Home, owner: str) -> Path:
    return home.data / "shell-servers" / owner


def _lock(path: Path) -> sqlite3.Connection:
    """Raises sqlite3.Error when the file is locked or missing."""
    address = path.absolute().as_uri() + "?mode=rw"
    connection = sqlite3.connect(address, uri=True, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _remove_dead_locks(home: Home) -> None:
    for path in _lock_file(home, "any").parent.glob("*"):
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < time.time() - _TIME_TO_LOCK_SECONDS and not is_alive(home, path.name):
                path.unlink()
