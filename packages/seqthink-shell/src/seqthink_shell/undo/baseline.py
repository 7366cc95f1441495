"""What every file under a root was when it was last looked at, with its content in the journal.

A look reads only the files whose stamps have changed. The stamps are stored too, so a new server starts from them.
"""

import contextlib
import os
import sqlite3
import stat
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from seqthink_common.files.trees import Stamp, TreeScanner, is_racy, stamp_of
from seqthink_shell.files.access import READ_FLAGS, Access
from seqthink_shell.undo import contents
from seqthink_shell.undo.ignored import IgnoredEntries
from seqthink_shell.undo.journal import KEPT_DAYS, Journal
from seqthink_shell.undo.records import FileChange, Version

LARGEST_FILE = 100 * 1024**2
MOST_BYTES = 2 * 1024**3
MOST_FILES = 200_000
_READING_SECONDS = 15
_TRANSACTION_SECONDS = 0.5
_LARGE_TREE_RETRY_SECONDS = 600
_NOT_KEPT = Version("special")


@dataclass
class Differences:
    files: list[FileChange] = field(default_factory=list)
    not_kept: list[Path] = field(default_factory=list)
    """Files that changed, but that are past a limit or cannot be read."""
    ignored: list[Path] = field(default_factory=list)
    """Ignored files and folders that were deleted or moved."""


class Baseline:
    """Paths start at the root, and a folder's ends in a slash."""

    def __init__(self, root: Path, journal: Journal, access: Access) -> None:
        self.root = root
        self.files: Mapping[str, Stamp] | None = None
        """The latest `scan_tree`, or None when the root has too many files."""
        self._prefix = os.path.join(root, "")
        self._database = journal.database
        self._access = access
        self._scanner = TreeScanner(root, MOST_FILES)
        self._ignored = IgnoredEntries(root)
        self._generation = 0
        self._root_id = 0
        self._next_try = 0.0
        self._stamps: dict[str, Stamp | None] = {}
        self._others: dict[str, Stamp | None] = {}
        self._versions: dict[str, Version] = {}
        self._unsettled: set[str] = set()
        """To be read again whatever their stamps: they were too fresh to trust one, or there was no time for them."""
        self._room = MOST_BYTES

    def forget(self) -> None:
        self._generation = 0

    def advance(self) -> Differences:
        """Look at the files again. Raises StoreError."""
        files = self._scanner.scan() if time.monotonic() >= self._next_try else None
        if files is None or len(files) > MOST_FILES:
            if files is not None:
                self._next_try = time.monotonic() + _LARGE_TREE_RETRY_SECONDS
            self.files = None
            self.forget()
            return Differences()
        is_first, others = self._load_if_needed(), self._scanner.links_and_folders()
        if files is self.files and others == self._others and not self._unsettled and not is_first:
            return Differences()
        self.files, self._others = files, others
        stamps = {**others, **files}
        touched = {
            path for path, stamp in stamps.items() if not stamp or self._stamps.get(path) != stamp
        } | self._unsettled
        touched |= self._stamps.keys() - stamps.keys()
        old_stamps, old_versions = self._stamps, {path: self._versions.get(path) for path in touched}
        try:
            new_versions = self._read(sorted(touched, key=lambda path: (files.get(path, (0,))[0], path)), stamps)
        except BaseException:
            self.forget()
            raise
        self._stamps = stamps
        if is_first:
            touched = set()
        differences = self._compare(touched, old_versions, new_versions, old_stamps)
        differences.ignored += self._ignored.update(old_versions, stamps)
        return differences

    def _compare(
        self,
        paths: Iterable[str],
        old: Mapping[str, Version | None],
        new: Mapping[str, Version | None],
        old_stamps: Mapping[str, Stamp | None],
    ) -> Differences:
        differences = Differences()
        changes: dict[Path, FileChange] = {}
        for path in sorted(filter(None, paths)):
            before, after = old[path], new[path]
            is_known = _NOT_KEPT not in (before, after)
            if before == after and (is_known or old_stamps.get(path) == self._stamps.get(path)):
                continue
            real = self.root / path
            if self._access.is_hidden(real) or (before is None and self._ignored.held(path)):
                continue
            if not is_known:
                differences.not_kept.append(real)
            elif other := changes.get(real):  # A file has become a folder, or a folder a file.
                changes[real] = FileChange(real, before or other.before, after or other.after)
            else:
                changes[real] = FileChange(real, before, after)
        differences.files = list(changes.values())
        return differences

    def _load_if_needed(self) -> bool:
        """Whether the stored stamps were loaded, as for a new server or a new store."""
        with self._database.read():
            if self._generation == self._database.generation:
                return False
        with self._database.write() as sql:
            sql.execute("DELETE FROM roots WHERE used < ?", (time.time() - KEPT_DAYS * 86400,))
            query = "INSERT INTO roots VALUES (NULL, ?, ?) ON CONFLICT DO UPDATE SET used = excluded.used RETURNING id"
            (self._root_id,) = sql.execute(query, (os.fsencode(self.root), time.time())).fetchone()
            contents.drop_unused(sql)
            rows = sql.execute("SELECT * FROM root_files WHERE root = ?", (self._root_id,)).fetchall()
            self._generation = self._database.generation
        self._stamps = {os.fsdecode(row[1]): row[2:5] for row in rows}
        self._versions = {os.fsdecode(row[1]): Version("link" if row[6] is None else "file", *row[5:]) for row in rows}
        self._room = MOST_BYTES - sum(row[2] for row in rows)
        return True

    def _read(self, paths: list[str], listed: Mapping[str, Stamp | None]) -> dict[str, Version | None]:
        """The smallest come first, so that a limit leaves out as few as can be."""
        versions: dict[str, Version | None] = {}
        deadline = time.monotonic() + _READING_SECONDS
        self._unsettled = set()
        pending = iter(paths)
        while len(versions) < len(paths):
            with self._database.write() as sql:
                # Other servers need the store too.
                pause = time.monotonic() + _TRANSACTION_SECONDS
                sql.execute("UPDATE roots SET used = ? WHERE id = ?", (time.time(), self._root_id))
                for path in pending:
                    versions[path] = self._read_one(sql, path, path in listed, has_time=time.monotonic() < deadline)
                    if time.monotonic() > pause:
                        break
        return versions

    def _read_one(self, sql: sqlite3.Connection, path: str, is_listed: bool, *, has_time: bool) -> Version | None:
        """A path that is no longer listed may still be there, and only have become ignored."""
        key = (self._root_id, os.fsencode(path))
        if (old := self._versions.pop(path, None)) and old.digest:
            sql.execute("DELETE FROM root_files WHERE root = ? AND path = ?", key)
            self._room += (self._stamps.get(path) or (0,))[0]
        status = self._status(path, is_listed)
        if status is None:
            return None
        version = _NOT_KEPT
        if stat.S_ISDIR(status.st_mode):
            version = Version.of_status(status)
        elif has_time and status.st_size <= min(LARGEST_FILE, self._room):
            with contextlib.suppress(OSError):
                version = Version.of_status(status, contents.keep(sql, self._data(path, status)))
        if not is_listed:
            return version
        stamp = stamp_of(status)
        if not has_time or is_racy(stamp):
            self._unsettled.add(path)
        if version.digest:
            self._room -= status.st_size
            stored = (status.st_size, 0, 0) if path in self._unsettled else stamp
            sql.execute("DELETE FROM root_files WHERE root = ? AND path = ?", key)  # Another server's.
            sql.execute(
                "INSERT INTO root_files VALUES (?, ?, ?, ?, ?, ?, ?)",
                (*key, *stored, version.digest, version.permissions),
            )
        self._versions[path] = version
        return version

    def _status(self, path: str, is_listed: bool) -> os.stat_result | None:
        name = (self._prefix + path).rstrip("/") or "/"
        try:
            status = os.lstat(name)
        except OSError:
            return None
        is_behind_link = not is_listed and os.path.realpath(os.path.dirname(name)) != os.path.dirname(name)
        is_folder = path.endswith("/") or not path
        return None if is_behind_link or stat.S_ISDIR(status.st_mode) != is_folder else status

    def _data(self, path: str, status: os.stat_result) -> bytes:
        name = self._prefix + path
        if stat.S_ISLNK(status.st_mode):
            return os.fsencode(os.readlink(name))
        if not stat.S_ISREG(status.st_mode) or self._access.is_hidden(name):
            raise PermissionError(name)
        with open(os.open(name, READ_FLAGS), "rb", buffering=0) as file:
            return file.readall()
