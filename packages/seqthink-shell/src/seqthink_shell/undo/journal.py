"""What each change replaced. It is on the disk before a tool touches a file, and shared by every shell server."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from seqthink_common.errors import StoreError
from seqthink_common.files.decoding import Bytes
from seqthink_common.state.database import Database
from seqthink_common.text import shorten, valid_unicode
from seqthink_shell.undo import contents
from seqthink_shell.undo.records import Change, FileChange, Version, is_version
from seqthink_shell.undo.schema import MIGRATIONS

KEPT_DAYS = 30
KEPT_BYTES = 4 * 1024**3
KEPT_CHANGES = 5000


class Journal:
    """Every method raises StoreError."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / "shell-journal.db"
        self._synced = Database(self._path, MIGRATIONS, durable=True)
        self.database = Database(self._path, MIGRATIONS, durable=False)
        """For what need not be synced. Should the note that a change has finished be lost, the files show it."""
        # An empty store, for its write lock: it works on every system, and dies with the process that holds it.
        self._lock = Database(folder / "shell-lock.db", [], durable=False)

    def exclusively(self) -> contextlib.AbstractContextManager[object]:
        """No other thread or server changes a file meanwhile, so what is unfinished now was interrupted."""
        return self._lock.write()

    def begin(self, change: Change, old_content: Callable[[FileChange], Bytes], undoes: str | None) -> None:
        """`old_content` is asked only for what is not kept yet."""
        with self._synced.write() as sql:
            serial = _insert_change(sql, change, undoes)
            for file in change.files:
                if file.before and file.before.digest and not contents.is_kept(sql, file.before.digest):
                    contents.keep(sql, old_content(file), file.before.digest)
            _insert_files(sql, serial, change.files)

    def go_in_place(self, change_id: str, path: Path, data: Bytes) -> None:
        with self._synced.write() as sql:
            contents.keep_for_now(sql, data)
            sql.execute(
                "UPDATE file_changes SET in_place = 1 WHERE change = ? AND path = ?",
                (_serial(sql, change_id), os.fsencode(path)),
            )

    def finish(self, change_id: str) -> None:
        with self.database.write() as sql:
            query = "UPDATE change_sets SET temporary = NULL WHERE id = ? RETURNING serial, undoes"
            row = sql.execute(query, (change_id,)).fetchone()
            if row is None:
                raise StoreError(f"The store {self._path} was deleted or moved, so this change cannot be undone.")
            serial, undoes = row
            if undoes:
                sql.execute(
                    """UPDATE file_changes SET stacked = 0
                       WHERE change = ? AND path IN (SELECT path FROM file_changes WHERE change = ?)""",
                    (_serial(sql, undoes), serial),
                )
            else:  # An undo must not push out the change that would be undone next.
                _prune(sql, serial)

    def abandon(self, change_id: str) -> None:
        with self._synced.write() as sql:
            sql.execute("DELETE FROM change_sets WHERE id = ?", (change_id,))

    def extend(self, change: Change) -> list[FileChange]:
        """Add what a command has done to its change. Returns the files that cannot be added, their past being lost."""
        with self._synced.write() as sql:
            serial = _serial(sql, change.id) or _insert_change(sql, change, None)
            earlier = {file.path: file.before for file in _files(sql, serial)}
            merged = [FileChange(one.path, earlier.get(one.path, one.before), one.after) for one in change.files]
            lost = [one for one in merged if one.before and not _can_restore(sql, one.before)]
            lost_paths = {one.path for one in lost}
            paths = [(serial, os.fsencode(one.path)) for one in merged if one.path in earlier]
            sql.executemany("DELETE FROM file_changes WHERE change = ? AND path = ?", paths)
            kept = [one for one in merged if one.path not in lost_paths and not is_version(one.after, one.before)]
            _insert_files(sql, serial, kept)
            _prune(sql, serial)
            return lost

    def content(self, digest: bytes) -> bytes:
        with self.database.read() as sql:
            data = contents.load(sql, digest)
        if data is None:
            raise StoreError(f"The store {self._path} no longer has the old content.")
        return data

    def find(self, change_id: str) -> Change | None:
        return next(self._changes("id = ?", change_id), None)

    def recent(self) -> Iterator[Change]:
        """The latest first."""
        return self._changes("temporary IS NULL")

    def unfinished(self) -> list[Change]:
        return list(self._changes("temporary IS NOT NULL"))

    def history(self, path: Path) -> list[tuple[str, FileChange]]:
        """The changes to one file, each with its id, the latest first."""
        with self.database.read() as sql:
            query = """SELECT id, file_changes.* FROM file_changes JOIN change_sets ON serial = change
                       WHERE path = ? ORDER BY change DESC"""
            return [(change_id, _file(row)) for change_id, *row in sql.execute(query, (os.fsencode(path),))]

    def close(self) -> None:
        for database in (self.database, self._synced, self._lock):
            database.close()

    def _changes(self, condition: str, *values: object) -> Iterator[Change]:
        if not os.path.exists(self._path):
            return
        with self.database.read() as sql:
            query = (
                f"SELECT serial, id, made, subject, temporary FROM change_sets WHERE {condition} ORDER BY serial DESC"
            )
            rows = sql.execute(query, values).fetchall()
        for serial, change_id, made, subject, temporary in rows:
            with self.database.read() as sql:
                files = _files(sql, serial)
            yield Change(change_id, made, subject, files, temporary)


def _can_restore(sql: sqlite3.Connection, version: Version) -> bool:
    return version.kind == "folder" or contents.is_kept(sql, version.digest)


def _serial(sql: sqlite3.Connection, change_id: str) -> int | None:
    row = sql.execute("SELECT serial FROM change_sets WHERE id = ?", (change_id,)).fetchone()
    return int(row[0]) if row else None


def _insert_change(sql: sqlite3.Connection, change: Change, undoes: str | None) -> int:
    values = (change.id, change.made, valid_unicode(shorten(change.subject, 300)), change.temporary, undoes)
    query = "INSERT INTO change_sets (id, made, subject, temporary, undoes) VALUES (?, ?, ?, ?, ?) RETURNING serial"
    return int(sql.execute(query, values).fetchone()[0])


def _insert_files(sql: sqlite3.Connection, serial: int, files: Sequence[FileChange]) -> None:
    rows = [
        (serial, os.fsencode(one.path), *_columns(one.before), *_columns(one.after), one.stacked, one.new_folders)
        for one in files
    ]
    sql.executemany("INSERT INTO file_changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)", rows)
    sql.execute(
        """UPDATE change_sets SET size = (
               SELECT total(length(data)) FROM file_changes JOIN contents ON digest = before_digest WHERE change = ?1)
           WHERE serial = ?1""",
        (serial,),
    )


def _columns(version: Version | None) -> tuple[object, ...]:
    return (version.kind, version.digest, version.permissions) if version else (None, None, None)


def _files(sql: sqlite3.Connection, serial: int) -> list[FileChange]:
    return [_file(row) for row in sql.execute("SELECT * FROM file_changes WHERE change = ? ORDER BY path", (serial,))]


def _file(row: Sequence[Any]) -> FileChange:
    before, after = (Version(*side) if side[0] else None for side in (row[2:5], row[5:8]))
    return FileChange(Path(os.fsdecode(row[1])), before, after, bool(row[8]), row[9], bool(row[10]))


def _prune(sql: sqlite3.Connection, newest: int) -> None:
    """Drop the oldest changes, but never the newest, nor one that is unfinished."""
    (size,) = sql.execute("SELECT total(size) FROM change_sets").fetchone()
    oldest = "SELECT serial, made, size FROM change_sets WHERE serial < ? AND temporary IS NULL ORDER BY serial LIMIT 1"
    while row := sql.execute(oldest, (newest,)).fetchone():
        if row[0] > newest - KEPT_CHANGES and row[1] > time.time() - KEPT_DAYS * 86400 and size <= KEPT_BYTES:
            break
        sql.execute("DELETE FROM change_sets WHERE serial = ?", (row[0],))
        size -= row[2]
    contents.drop_unused(sql)
