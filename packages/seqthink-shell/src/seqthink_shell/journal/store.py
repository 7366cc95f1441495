"""What each change replaced. It is on the disk before a tool touches a file, and shared by every server and hook."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.history import contents
from seqthink_common.history.contents import Data
from seqthink_common.state.database import Database
from seqthink_common.state.home import Home
from seqthink_shell.journal import expiry, rows
from seqthink_shell.journal.milestones import Milestones, current_request
from seqthink_shell.journal.records import Change, FileChange
from seqthink_shell.journal.schema import MIGRATIONS

LARGEST_SHOWN = 1024**2
"""New content is kept only to show diffs, so only up to this size."""


class Journal:
    """Every method raises StoreError."""

    def __init__(self, home: Home, patience: float = 20) -> None:
        self.home = home
        self.patience = patience
        """How long to wait for another process's write."""
        self._path = home.data / "shell-journal.db"
        self.synced = Database(self._path, MIGRATIONS, durable=True, patience=patience, shrinks=True)
        self.database = Database(self._path, MIGRATIONS, durable=False, patience=patience, shrinks=True)
        """For what need not be synced. Should the note that a change has finished be lost, the files show it."""
        self.milestones = Milestones(self.database)
        # An empty store, for its write lock: it works on every system, and dies with the process that holds it.
        self._lock = Database(home.data / "shell-lock.db", [], durable=False)

    @property
    def exists(self) -> bool:
        return os.path.exists(self._path)

    def exclusively(self) -> contextlib.AbstractContextManager[object]:
        """A lock under which no other thread or server changes a file. What is unfinished then was interrupted."""
        return self._lock.write()

    def begin(self, change: Change, at_hand: Mapping[bytes, Data], read_old: Callable[[FileChange], Data]) -> None:
        """Record a change that is about to be written. `read_old` is asked for old content that is nowhere else."""
        with self.synced.write() as sql:
            if change.project and not change.by_user:
                change = change._replace(request=current_request(sql, change.project, None))
            serial = rows.insert_change(sql, change)
            for file in change.files:
                if file.before and file.before.digest and not contents.is_kept(sql, file.before.digest):
                    old = at_hand.get(file.before.digest)
                    contents.keep(sql, read_old(file) if old is None else old)
                new = at_hand.get(file.after.digest) if file.after else None
                if new is not None and len(new) <= LARGEST_SHOWN:
                    contents.keep(sql, new)
            rows.insert_files(sql, serial, change.files)

    def go_in_place(self, change_id: str, path: Path, data: Data) -> None:
        """Note that a file is about to be overwritten with `data`, so that a torn write can be recognised."""
        with self.synced.write() as sql:
            contents.keep(sql, data)
            query = "UPDATE file_changes SET in_place = 1 WHERE change = ? AND path = ?"
            sql.execute(query, (rows.serial_of(sql, change_id), os.fsencode(path)))

    def finish(self, change_id: str) -> None:
        """Note that all the files of a change are written."""
        with self.database.write() as sql:
            query = "UPDATE change_sets SET temporary = NULL, recorded = ? WHERE id = ? RETURNING serial, undoes"
            row = sql.execute(query, (time.time(), change_id)).fetchone()
            if row is None:
                raise StoreError(f"The store {self._path} was deleted or moved, so this change cannot be undone.")
            serial, undoes = row
            if undoes:
                sql.execute(
                    """UPDATE file_changes SET stacked = 0
                       WHERE change = ? AND path IN (SELECT path FROM file_changes WHERE change = ?)""",
                    (rows.serial_of(sql, undoes), serial),
                )
            else:  # An undo must not push out the change that would be undone next.
                expiry.prune(sql, serial)

    def abandon(self, change_id: str) -> None:
        """Forget a change whose files are as they were."""
        with self.synced.write() as sql:
            sql.execute("DELETE FROM change_sets WHERE id = ?", (change_id,))

    def content(self, digest: bytes) -> bytes:
        data = self.content_if_kept(digest)
        if data is None:
            raise StoreError(f"The store {self._path} no longer has the old content.")
        return data

    def content_if_kept(self, digest: bytes) -> bytes | None:
        with self.database.read() as sql:
            return contents.load(sql, digest)

    def find(self, change_id: str) -> Change | None:
        return next(self._changes("id = ?", change_id), None)

    def recent(self, folders: Sequence[Path] = ()) -> Iterator[Change]:
        """The finished changes that touched anything in these folders, or anywhere, the latest first."""
        is_inside = " OR ".join(["path BETWEEN ? AND ?"] * len(folders)) or "true"
        touched = f"""SELECT change FROM file_changes WHERE {is_inside}
                      UNION SELECT change FROM uncovered WHERE {is_inside}"""
        bounds: list[bytes] = []
        for folder in folders:
            bounds.extend(rows.range_under(folder))
        return self._changes(f"temporary IS NULL AND serial IN ({touched})", *bounds, *bounds)

    def unfinished(self) -> list[Change]:
        return list(self._changes("temporary IS NOT NULL"))

    def changes_to(self, path: Path) -> list[tuple[Change, FileChange]]:
        """What was done to one file, the latest first. Each change comes without its list of files."""
        query = """SELECT id, made, subject, coalesce(chat, (SELECT chat FROM requests WHERE id = request)),
                   file_changes.* FROM file_changes JOIN change_sets ON serial = change
                   WHERE path = ? ORDER BY change DESC"""
        found = []
        with self.database.read() as sql:
            for change_id, made, subject, chat, *file in sql.execute(query, (os.fsencode(path),)):
                found.append((Change(change_id, made, subject, project=None, chat=chat), rows.file_from(file)))
        return found

    def project_around(self, folder: Path) -> Path | None:
        """The nearest folder at or above this one that changes were recorded for."""
        if not self.exists:
            return None
        query = "SELECT 1 FROM change_sets WHERE project = ?1 UNION ALL SELECT 1 FROM recordings WHERE root = ?1"
        with self.database.read() as sql:
            for candidate in (folder, *folder.parents):
                if sql.execute(query, (os.fsencode(candidate),)).fetchone():
                    return candidate
        return None

    def close(self) -> None:
        for database in (self.database, self.synced, self._lock):
            database.close()

    def _changes(self, condition: str, *values: object) -> Iterator[Change]:
        """The latest first. Each is loaded when it is asked for."""
        if not self.exists:
            return
        with self.database.read() as sql:
            query = f"SELECT serial FROM change_sets WHERE {condition} ORDER BY made DESC, serial DESC"
            serials = sql.execute(query, values).fetchall()
        for (serial,) in serials:
            with self.database.read() as sql:
                change = rows.load_change(sql, serial)
            if change:
                yield change
