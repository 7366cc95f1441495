"""SQLite stores that several processes share."""

import contextlib
import random
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from seqthink_common.errors import StoreBusy, StoreError
from seqthink_common.state.store_files import StoreFiles, create_if_missing

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_RETRY_SECONDS = (0.0005, 0.005)

Migration = str | Callable[[sqlite3.Connection], None]


class Database:
    """Opens on first use, so that a server starts whatever state its store is in. Safe to share between threads.

    `migrations[n]` is the SQL script or the function that takes version n to n + 1. A released one is never edited.
    With `durable`, a write has reached the disk when its block ends. A path of None keeps the store in memory.
    With `shrinks`, the file gives back the space of deleted rows at each commit.

    When the file is deleted, moved or replaced, the next transaction opens whatever is at the path, or a new store.
    `generation` then rises. Compare it inside a transaction to know when rows that you remember no longer apply.
    """

    def __init__(
        self,
        path: Path | None,
        migrations: Sequence[Migration],
        *,
        durable: bool,
        patience: float = 20,
        shrinks: bool = False,
    ) -> None:
        self.path = path
        self.generation = 0
        self._migrations = migrations
        self._durable = durable
        self._patience = patience
        self._shrinks = shrinks
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._files: StoreFiles | None = None

    @contextlib.contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """A consistent view. Raises StoreError."""
        with self._lock, self._explained():
            connection = self._connect()
            connection.execute("BEGIN")
            with _committed(connection):
                yield connection

    @contextlib.contextmanager
    def write(self, *, wait: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing, and alone among processes. Raises StoreError.

        With `wait=False` it raises StoreBusy before the block runs, unless the store is open and free at this moment.
        """
        deadline = time.monotonic() + (self._patience if wait else 0)
        while self._lock.acquire(blocking=wait):
            with contextlib.ExitStack() as held, self._explained():
                held.callback(self._lock.release)
                if not wait and not self._is_current():
                    break
                connection = self._connect()
                if self._try_to_begin_writing(connection):
                    with _committed(connection):
                        yield connection
                    if not self._is_current():
                        raise StoreError(f"The store {self.path} was deleted or moved during the write. Try again.")
                    return
            if time.monotonic() >= deadline:
                break
            time.sleep(random.uniform(*_RETRY_SECONDS))
        raise self._busy()

    def erase_free_space(self) -> None:
        """Rewrite the file so that deleted rows are gone from the disk too."""
        with self._lock, self._explained():
            connection = self._connect()
            connection.execute("VACUUM")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            if self._connection is None:
                return
            if not self._is_current():
                # The latest writes are in the log. SQLite would not copy them to a file that was moved.
                with contextlib.suppress(sqlite3.Error):
                    self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self._connection.close()
            self._connection = None
            if self._files:
                self._files.remove_orphaned_log()

    def _is_current(self) -> bool:
        return self._connection is not None and (self._files is None or self._files.are_in_place())

    def _try_to_begin_writing(self, connection: sqlite3.Connection) -> bool:
        """SQLite's own waiting asks less and less often, so a busy writer would starve the others."""
        connection.execute("PRAGMA busy_timeout = 0")
        try:
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if _primary_code(error) != sqlite3.SQLITE_BUSY:
                raise
        finally:
            connection.execute(f"PRAGMA busy_timeout = {round(self._patience * 1000)}")
        return connection.in_transaction

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if _primary_code(error) in _DAMAGED:
                self.close()  # So that the user can move or replace the file, also on Windows.
                raise self._damaged(str(error)) from error
            if _primary_code(error) == sqlite3.SQLITE_BUSY:
                raise self._busy() from error
            if isinstance(error, sqlite3.OperationalError):
                raise self._unusable(str(error)) from error
            raise

    def _busy(self) -> StoreBusy:
        return StoreBusy(
            f"The store {self.path} is locked by another process, so nothing was saved. "
            "Try again. If it stays locked, close the program that has it open, such as a database browser."
        )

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
        if self._connection and self._is_current():
            return self._connection
        self.close()
        if self.path:
            try:
                create_if_missing(self.path)
            except OSError as error:
                raise self._unusable(error.strerror or str(error)) from error
        connection = sqlite3.connect(
            self.path or ":memory:", timeout=self._patience, isolation_level=None, check_same_thread=False
        )
        try:
            self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        self._files = StoreFiles(self.path) if self.path else None
        self.generation += 1
        return connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        version = self._version(connection)  # Refuses a newer store before anything writes to it.
        if self._shrinks and version < len(self._migrations):
            connection.execute("PRAGMA auto_vacuum = FULL")
        self._enter_wal_mode(connection)
        connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'NORMAL'}")
        connection.execute(f"PRAGMA fullfsync = {int(self._durable)}")  # A plain fsync stops at the drive on macOS.
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA journal_size_limit = 8388608")
        if self.path is None:
            connection.execute("PRAGMA temp_store = MEMORY")
        # Reading the version again also opens the log, which must exist before its identity is noted.
        if self._version(connection) < len(self._migrations):
            connection.execute("BEGIN IMMEDIATE")
            for migration in self._migrations[self._version(connection) :]:
                if callable(migration):
                    migration(connection)
                else:
                    run_script(connection, migration)
            connection.execute(f"PRAGMA user_version = {len(self._migrations)}")
            connection.execute("COMMIT")
            if self._shrinks and version > 0:
                connection.execute("VACUUM")  # A file that already has tables starts to shrink only after this.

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
                if _primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)


@contextlib.contextmanager
def _committed(connection: sqlite3.Connection) -> Iterator[None]:
    try:
        yield
        connection.execute("COMMIT")
    except BaseException:
        connection.rollback()
        raise


def _primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def used_bytes(connection: sqlite3.Connection) -> int:
    """The size of a store, without the pages that deleted rows have left free."""
    query = """SELECT (page_count - freelist_count) * page_size
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    return int(connection.execute(query).fetchone()[0])


def run_script(connection: sqlite3.Connection, script: str) -> None:
    """One statement at a time, because `executescript` would commit the transaction around it."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            connection.execute(statement)
            statement = ""
    connection.execute(statement)
