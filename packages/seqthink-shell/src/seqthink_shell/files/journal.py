"""What each change replaced. It is on the disk before the file is touched, and shared by every shell server."""

import contextlib
import os
import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.receipts.observation import digest_of
from seqthink_common.state.database import Database

KEPT_DAYS = 30
KEPT_BYTES = 256 * 1024 * 1024
KEPT_CHANGES = 5000
_SCHEMA = """
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB NOT NULL, made REAL NOT NULL,
    digest BLOB,  -- Of what the change wrote. NULL when it removed the file.
    new_folders INTEGER NOT NULL,  -- How many folders above the file were made for it.
    before BLOB  -- NULL when there was no file.
);
CREATE INDEX changes_by_path ON changes (path, id);
CREATE TABLE unfinished (
    change INTEGER PRIMARY KEY REFERENCES changes ON DELETE CASCADE,
    temporary TEXT NOT NULL, undoes INTEGER,
    in_place BLOB  -- The new content, once writing in place has begun.
);
"""


@dataclass(frozen=True)
class Change:
    id: int
    path: Path
    digest: bytes | None
    new_folders: int
    before: bytes | None


@dataclass(frozen=True)
class Unfinished:
    change: Change
    temporary: str
    in_place: bytes | None


def digest_or_none(data: bytes | None) -> bytes | None:
    return None if data is None else digest_of(data)


class Journal:
    """Every method raises StoreError."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / "shell-journal.db"
        self._database = Database(self._path, [_SCHEMA], durable=True)
        # That a change has finished need not be synced: should the note be lost, the file itself shows it.
        self._unsynced = Database(self._path, [_SCHEMA], durable=False)
        # An empty store, for its write lock: it works on every system, and dies with the process that holds it.
        self._lock = Database(folder / "shell-lock.db", [], durable=False)

    def exclusively(self) -> contextlib.AbstractContextManager[object]:
        """No other thread or server changes a file meanwhile, so what is unfinished now was interrupted."""
        return self._lock.write()

    def begin(
        self,
        path: Path,
        before: bytes | None,
        digest: bytes | None,
        *,
        temporary: str,
        new_folders: int = 0,
        undoes: int | None = None,
    ) -> int:
        with self._database.write() as sql:
            (change,) = sql.execute(
                "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
                (os.fsencode(path), time.time(), digest, new_folders, before),
            ).fetchone()
            sql.execute("INSERT INTO unfinished VALUES (?, ?, ?, NULL)", (change, temporary, undoes))
        return int(change)

    def go_in_place(self, change: int, data: bytes) -> None:
        with self._database.write() as sql:
            sql.execute("UPDATE unfinished SET in_place = ? WHERE change = ?", (data, change))

    def finish(self, change: int) -> None:
        """An undo and the change that it undoes cancel out."""
        with self._unsynced.write() as sql:
            (undoes,) = sql.execute("DELETE FROM unfinished WHERE change = ? RETURNING undoes", (change,)).fetchone()
            if undoes is None:
                _prune(sql, change)
            else:
                sql.execute("DELETE FROM changes WHERE id IN (?, ?)", (change, undoes))

    def abandon(self, change: int) -> None:
        with self._database.write() as sql:
            sql.execute("DELETE FROM changes WHERE id = ?", (change,))

    def latest(self, path: Path) -> Change | None:
        with self._database.read() as sql:
            query = "SELECT max(id) FROM changes WHERE path = ?"
            (change,) = sql.execute(query, (os.fsencode(path),)).fetchone()
            return change and _load(sql, change)

    def undoable(self, path: Path, digest: bytes | None) -> int:
        """How many changes lead back from the content with this digest, with nobody else's in between."""
        count = 0
        with self._database.read() as sql:
            query = "SELECT digest, before FROM changes WHERE path = ? ORDER BY id DESC"
            with contextlib.closing(sql.execute(query, (os.fsencode(path),))) as rows:
                for written, before in rows:
                    if digest is None or written != digest:
                        break
                    count, digest = count + 1, digest_or_none(before)
        return count

    def unfinished_paths(self) -> dict[int, str]:
        if not os.path.exists(self._path):
            return {}
        with self._database.read() as sql:
            rows = sql.execute("SELECT id, path FROM changes WHERE id IN (SELECT change FROM unfinished)")
            return {change: os.fsdecode(path) for change, path in rows}

    def unfinished(self, change: int) -> Unfinished:
        with self._database.read() as sql:
            row = sql.execute("SELECT temporary, in_place FROM unfinished WHERE change = ?", (change,)).fetchone()
            return Unfinished(_load(sql, change), *row)

    def close(self) -> None:
        for database in (self._unsynced, self._database, self._lock):
            database.close()


def _load(sql: sqlite3.Connection, change: int) -> Change:
    path, *rest = sql.execute(
        "SELECT path, digest, new_folders, before FROM changes WHERE id = ?", (change,)
    ).fetchone()
    return Change(change, Path(os.fsdecode(path)), *rest)


def _prune(sql: sqlite3.Connection, newest: int) -> None:
    """Drop the oldest changes, but never the newest, nor one that a torn file may still need."""
    torn = "SELECT change FROM unfinished WHERE in_place IS NOT NULL"
    oldest = f"SELECT id, made FROM changes WHERE id < ? AND id NOT IN ({torn}) ORDER BY id LIMIT 1"
    while row := sql.execute(oldest, (newest,)).fetchone():
        if row[0] > newest - KEPT_CHANGES and row[1] > time.time() - KEPT_DAYS * 86400 and _size(sql) <= KEPT_BYTES:
            return
        sql.execute("DELETE FROM changes WHERE id = ?", (row[0],))


def _size(sql: sqlite3.Connection) -> int:
    pages, free, size = (
        sql.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)
