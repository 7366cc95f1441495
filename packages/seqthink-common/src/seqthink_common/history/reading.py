"""Reads the files of a tree into its history, for as long as a look has time."""

import os
import sqlite3
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from seqthink_common.files.trees import stamp_of
from seqthink_common.history import contents, entries, versions
from seqthink_common.history.entries import Entry, Keep, Kind, Role
from seqthink_common.state.database import Database

_READ_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_NOCTTY", "O_BINARY"))
_TRANSACTION_SECONDS = 0.25
_CACHE_KILOBYTES = 16 * 1024
"""Digests are in no order, so with SQLite's small default each page of an index is written again and again."""
_SMALL_FILE = 1024**2
_MOST_HASHED_FILES = 300
_MOST_HASHED_BYTES = 8 * 1024**2
_THIS_VERSION = "path = ? AND first = ?"


class _Unread(NamedTuple):
    """A version whose content is not kept yet. Its path and its `first` state identify its row."""

    path: bytes
    first: int
    entry: Entry

    @property
    def key(self) -> tuple[bytes, int]:
        return self.path, self.first


class Reader:
    """Never reads a file whose full path `is_hidden`, or one that is no longer the version that a look saw."""

    def __init__(self, folder: Path, database: Database, is_hidden: Callable[[str], bool] | None) -> None:
        self._prefix = os.path.join(folder, "")
        self._database = database
        self._is_hidden = is_hidden

    def hash_latest(self, sql: sqlite3.Connection, state: int) -> None:
        """Hash the latest edits among the project's files that are new in a state, without keeping them."""
        query = f"""SELECT path, first, {versions.ENTRY_COLUMNS} FROM versions INDEXED BY versions_by_first
                    WHERE first = ? AND role = ? AND is_unread AND digest IS NULL ORDER BY changed DESC LIMIT ?"""
        room = _MOST_HASHED_BYTES
        for file in _unread_files(sql, query, state, Role.PROJECT.value, _MOST_HASHED_FILES):
            if file.entry.size > room:
                continue
            room -= file.entry.size
            try:
                data = self._read(file)
            except OSError:
                continue
            if data is not None:
                sql.execute(
                    f"UPDATE versions SET digest = ? WHERE {_THIS_VERSION}", (contents.digest_of(data), *file.key)
                )

    def keep_unread(self, keep: Keep, deadline: float, is_urgent: Callable[[str], bool] | None) -> int:
        """Store the content that is not kept yet, until the deadline. Returns for how many files there was no time."""
        last_role = Role.GIT if keep == Keep.EVERYTHING else Role.PROJECT
        query = f"""SELECT path, first, {versions.ENTRY_COLUMNS} FROM versions INDEXED BY unread_versions
                    WHERE is_unread AND ended IS NULL AND role <= ?"""
        with self._database.read() as sql:
            files = _unread_files(sql, query, last_role.value)
            if not files:
                return 0
            room = entries.MOST_BYTES - _kept_bytes(sql)
        files.sort(key=_urgency)
        if is_urgent:
            files.sort(key=lambda file: not is_urgent(os.fsdecode(file.path)))
        waiting = deque(files)
        while waiting and time.monotonic() < deadline:
            pause = min(deadline, time.monotonic() + _TRANSACTION_SECONDS)  # Other processes need the store too.
            with self._database.write() as sql:
                sql.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
                while waiting and time.monotonic() < pause:
                    file = waiting.popleft()
                    if _fits(file.entry, room):
                        room -= file.entry.size
                        self._keep(sql, file)
        return sum(_fits(file.entry, room) for file in waiting)

    def _keep(self, sql: sqlite3.Connection, file: _Unread) -> None:
        if not sql.execute(f"SELECT 1 FROM versions WHERE {_THIS_VERSION} AND is_unread", file.key).fetchone():
            return  # Another process has read it meanwhile.
        try:
            data = self._read(file)
        except OSError:  # It is not tried again until it changes.
            sql.execute(f"UPDATE versions SET is_unread = 0 WHERE {_THIS_VERSION}", file.key)
            return
        if data is not None:
            digest = contents.keep(sql, data, compress=file.entry.role != Role.GIT)  # Git has compressed its own.
            sql.execute(f"UPDATE versions SET digest = ?, is_unread = 0 WHERE {_THIS_VERSION}", (digest, *file.key))

    def _read(self, file: _Unread) -> bytes | None:
        """A file's content or a link's target. None when it is no longer the version that was seen. Raises OSError."""
        name = self._prefix + os.fsdecode(file.path)
        if self._is_hidden and self._is_hidden(name):
            raise PermissionError(name)
        if file.entry.kind == Kind.LINK:
            return os.fsencode(os.readlink(name))
        with open(os.open(name, _READ_FLAGS), "rb", buffering=0) as opened:
            if stamp_of(os.fstat(opened.fileno())) != file.entry.stamp:
                return None
            data = opened.readall()
            return data if stamp_of(os.fstat(opened.fileno())) == file.entry.stamp else None


def _unread_files(sql: sqlite3.Connection, query: str, *parameters: object) -> list[_Unread]:
    return [_Unread(row[0], row[1], versions.entry_of(row[2:])) for row in sql.execute(query, parameters)]


def _fits(entry: Entry, room: int) -> bool:
    """Git's large files leave half of all the room to the project's own, since `packs` can hold them by a link."""
    if entry.role == Role.GIT and entry.size > _SMALL_FILE:
        return entry.size <= room - entries.MOST_BYTES // 2
    return entry.size <= room


def _kept_bytes(sql: sqlite3.Connection) -> int:
    query = "SELECT total(size) FROM versions WHERE ended IS NULL AND digest IS NOT NULL AND NOT is_unread"
    return int(sql.execute(query).fetchone()[0])


def _urgency(file: _Unread) -> tuple[bool, bool, int]:
    """Sorts small files before large ones, and recent ones first, since those are the least likely to be committed."""
    return file.entry.role == Role.GIT, file.entry.size > _SMALL_FILE, -file.entry.modified_ns
