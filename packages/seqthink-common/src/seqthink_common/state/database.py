"""SQLite stores that several processes share."""

import contextlib
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.state.home import make_private_folder

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    """Opens on first use, so that a server starts whatever state its store is in. Safe to share between threads.

    `migrations[n]` is the SQL script that takes version n to n + 1. A released one is never edited.
    With `durable`, a write has reached the disk when its block ends. A path of None keeps the store in memory.
    """

    def __init__(self, path: Path | None, migrations: Sequence[str], *, durable: bool, patience: float = 20) -> None:
        self.path = path
        self._migrations = migrations
        self._durable = durable
        self._patience = patience
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    def read(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        """A consistent view. Raises StoreError."""
        return self._transaction("BEGIN")

    def write(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        """All or nothing, and alone among processes. Raises StoreError."""
        return self._transaction("BEGIN IMMEDIATE")

    def erase_free_space(self) -> None:
        """Rewrite the file so that deleted rows are gone from the disk too."""
        with self._lock, self._explained():
            connection = self._connect()
            connection.execute("VACUUM")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    @contextlib.contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            connection = self._connect()
            connection.execute(begin)
            try:
                yield connection
                connection.execute("COMMIT")
            except BaseException:
                connection.rollback()
                raise

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                raise self._damaged(str(error)) from error
            if isinstance(error, sqlite3.OperationalError):
                raise self._unusable(str(error)) from error
            raise

    def _damaged(self, cause: str) -> StoreError:
        return StoreError(
            f"The store {self.path} is damaged ({cause}) and was left as it is. "
            "Restore it from a backup, or move it aside to start a new one."
        )

    def _unusable(self, cause: str) -> StoreError:
        return StoreError(
            f"The store {self.path} cannot be used ({cause}), so nothing was saved. "
            "Check the disk's free space and the folder's permissions, or set SEQTHINK_HOME to another folder."
        )

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self._create_privately()
            connection = sqlite3.connect(
                self.path or ":memory:", timeout=self._patience, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare(connection)
            except BaseException:
                connection.close()
                raise
            self._connection = connection
        return self._connection

    def _create_privately(self) -> None:
        if self.path is None or os.path.exists(self.path):
            return
        try:
            make_private_folder(self.path.parent)
            with contextlib.suppress(FileExistsError):
                self.path.touch(0o600, exist_ok=False)
        except OSError as error:
            raise self._unusable(error.strerror or str(error)) from error

    def _prepare(self, connection: sqlite3.Connection) -> None:
        version = self._version(connection)  # Before anything that writes.
        self._enter_wal_mode(connection)
        connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'NORMAL'}")
        connection.execute(f"PRAGMA fullfsync = {int(self._durable)}")  # A plain fsync stops at the drive on macOS.
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA journal_size_limit = 8388608")
        if self.path is None:
            connection.execute("PRAGMA temp_store = MEMORY")
        if version < len(self._migrations):
            connection.execute("BEGIN IMMEDIATE")
            for script in self._migrations[self._version(connection) :]:
                for statement in _statements(script):
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(self._migrations)}")
            connection.execute("COMMIT")

    def _version(self, connection: sqlite3.Connection) -> int:
        version, tables = connection.execute(
            "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        ).fetchone()
        if version > len(self._migrations):
            raise StoreError(
                f"The store {self.path} was written by a newer release (format {version}; this one reads up to "
                f"{len(self._migrations)}) and was left as it is. Upgrade seqthink."
            )
        if version < 1 and tables:
            raise self._damaged("it holds tables that are not ours")
        return int(version)

    def _enter_wal_mode(self, connection: sqlite3.Connection) -> None:
        # SQLite does not wait for the lock here, and servers often start together.
        deadline = time.monotonic() + self._patience
        while True:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)


def _statements(script: str) -> Iterator[str]:
    """Split a script, because `executescript` would commit the transaction around it."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
