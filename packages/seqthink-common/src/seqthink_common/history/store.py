"""The history of one tree."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from seqthink_common.files.trees import is_folder_path
from seqthink_common.history import contents, entries, expiry, places, versions
from seqthink_common.history.entries import Difference, Entry, Keep, Role, SharedEvent, State, StateGone, TreeTooLarge
from seqthink_common.history.packs import Packs
from seqthink_common.history.reading import Reader
from seqthink_common.history.survey import Survey
from seqthink_common.state.database import Database
from seqthink_common.state.home import Home

_EVENT_SECONDS = 15
"""How long the hooks of one event may be apart."""
_LARGE_TREE_RETRY_SECONDS = 600
_LEAST_READING_SHARE = 0.25


class History:
    """The states of one tree, shared by every process. Safe to share between threads. Every method raises StoreError.

    before = history.look()
    ...  # Something deletes a.py.
    history.changes(before.id, history.look().id)  # [Difference("a.py", Entry(...), None)]
    """

    def __init__(
        self,
        home: Home,
        folder: Path,
        *,
        patience: float = 20,
        is_hidden: Callable[[str], bool] | None = None,
        in_memory: bool = False,
    ) -> None:
        """`folder` is a real path. Files whose full path `is_hidden` are never read. Nothing is opened yet."""
        self.folder = folder
        self._home = home
        self._path = None if in_memory else places.store_of(home, folder)
        self._database = Database(self._path, versions.MIGRATIONS, durable=False, patience=patience, shrinks=True)
        self._reader = Reader(folder, self._database, is_hidden)
        self._packs = Packs(self._path, folder, is_hidden) if self._path else None
        self._survey = Survey(folder)
        self._survey_revision: int | None = None

    def look(
        self,
        keep: Keep = Keep.NOTHING,
        *,
        seconds: float = 2,
        event: SharedEvent | None = None,
        is_urgent: Callable[[str], bool] | None = None,
    ) -> State:
        """Record what the files are now. Raises TreeTooLarge.

        It stops reading content after about `seconds`, and reads first the files whose relative path `is_urgent`.
        """
        deadline = time.monotonic() + seconds
        try:
            with self._database.write() as sql:
                state = self._record_state(sql, keep, event)
        except BaseException:
            self._survey_revision = None  # The survey in memory may be ahead of the store.
            raise
        if state is None:
            raise TreeTooLarge(f"{self.folder} has over {entries.MOST_FILES:,} files that are not ignored.")
        if keep == Keep.NOTHING:
            return State(state)
        # However long a large tree took to list, its most urgent files are still read.
        deadline = max(deadline, time.monotonic() + seconds * _LEAST_READING_SHARE)
        unread = self._reader.keep_unread(keep, deadline, is_urgent)
        if keep == Keep.EVERYTHING and self._packs:
            with self._database.read() as sql:
                self._packs.hold(sql)
        return State(state, unread)

    def changes(self, earlier: int, later: int) -> list[Difference]:
        """The project's files and links whose content differs between two states. Raises StateGone.

        Those that were written last come first, and deleted ones come last. Ignored files are left out.
        """
        found = filter(_changes_project_content, self.all_changes(earlier, later))
        return sorted(found, key=_written_ns, reverse=True)

    def all_changes(self, earlier: int, later: int) -> list[Difference]:
        """As `changes`, but by path, and with folders, permissions, ignored entries and git's data."""
        with self._reading(earlier, later) as sql:
            return versions.differences(sql, earlier, later)

    def states_after(self, state: int) -> list[int]:
        """The later states, oldest first. Comparing each with the one before gives every version that was seen."""
        with self._reading() as sql:
            return [later for (later,) in sql.execute("SELECT id FROM states WHERE id > ? ORDER BY id", (state,))]

    def files(self, state: int, role: Role = Role.PROJECT) -> dict[str, Entry]:
        """The files and links in a state: the project's, or those with another role. Raises StateGone."""
        with self._reading(state) as sql:
            found = versions.entries_at(sql, state, role)
        return {path: entry for path, entry in found.items() if not entry.is_folder}

    def entry(self, state: int, path: str) -> Entry | None:
        """What was at a path in a state. Raises StateGone."""
        with self._reading(state) as sql:
            return versions.entry_at(sql, state, path)

    def content(self, state: int, path: str) -> bytes | None:
        """A file as it was in a state. None when it was not there, was ignored, or is not kept. Raises StateGone."""
        with self._reading(state) as sql:
            entry = versions.entry_at(sql, state, path)
            if entry is None or entry.digest is None or entry.role != Role.PROJECT:
                return None
            return contents.load(sql, entry.digest)

    def content_with(self, digest: bytes) -> bytes | None:
        """The content that has a digest. None when it is not kept, or only ignored files have had it."""
        with self._reading() as sql:
            query = "SELECT 1 FROM versions WHERE digest = ? AND role = ?"
            if sql.execute(query, (digest, Role.PROJECT.value)).fetchone() is None:
                return None
            return contents.load(sql, digest)

    def copy_contents(self, digests: Iterable[bytes], target: sqlite3.Connection) -> None:
        """Copy those of some contents that are kept into another store that has the tables of `contents`."""
        with self._database.read() as sql:
            for digest in digests:
                contents.copy(sql, target, digest)

    def rescue_pack(self, difference: Difference, target: sqlite3.Connection) -> Difference:
        """If a large file of git's was deleted but is still held, copy it into another store, and add its digest."""
        path, before, after = difference
        if self._packs is None or after or before is None or before.digest or before.role != Role.GIT:
            return difference
        return difference._replace(before=before._replace(digest=self._packs.keep(path, before.size, target)))

    def adopt(self, states: Mapping[int, float], old_versions: Iterable[tuple[str, Entry, int, int]]) -> None:
        """Take over states that were stored elsewhere, each with the time when it was seen.

        Their numbers are small, so they lie before all of ours. A version is its path, its entry, its first state and
        the state that ended it.
        """
        with self._database.write() as sql:
            self._name_tree(sql)
            versions.insert(sql, old_versions)
            sql.executemany("INSERT OR IGNORE INTO states VALUES (?, ?)", states.items())
            # The first look must start from a state that has no files.
            sql.execute("INSERT OR IGNORE INTO states VALUES (?, ?)", (max(states) + 1, time.time()))

    def close(self) -> None:
        self._database.close()

    @contextlib.contextmanager
    def _reading(self, *states: int) -> Iterator[sqlite3.Connection]:
        if self._path and not os.path.exists(self._path):
            raise StateGone("What the files were at that time is no longer known.")
        with self._database.read() as sql:
            for state in states:
                versions.require_state(sql, state)
            yield sql

    def _name_tree(self, sql: sqlite3.Connection) -> None:
        """Tell a new store which folder it is about."""
        sql.execute("INSERT OR IGNORE INTO tree (only, folder) VALUES (1, ?)", (os.fsencode(self.folder),))

    def _record_state(self, sql: sqlite3.Connection, keep: Keep, event: SharedEvent | None) -> int | None:
        """Give the present state its number, and let old ones expire. None when the tree is too large."""
        self._name_tree(sql)
        previous = versions.latest_state(sql)
        state = _state_at_event(sql, event) or self._scan(sql, event)
        if state is None:
            return None
        if state > previous and keep == Keep.NOTHING:
            self._reader.hash_latest(sql, state)
        if expiry.is_due(sql):
            expiry.prune(sql)
            if self._path:
                places.erase_unused(self._home)
        return state

    def _scan(self, sql: sqlite3.Connection, event: SharedEvent | None) -> int | None:
        """Compare the disk with the last survey, and return the present state. None when the tree is too large."""
        revision, too_large_until = sql.execute("SELECT revision, too_large_until FROM tree").fetchone()
        if time.time() < too_large_until:
            return None
        if revision != self._survey_revision:
            row = sql.execute("SELECT data FROM survey").fetchone()
            self._survey = Survey.from_bytes(self.folder, row[0]) if row else Survey(self.folder)
            self._survey_revision = revision

        untrusted = self._survey.listing.fresh
        touched = self._survey.restamp()
        is_new_survey = touched is None
        if touched is None:
            survey = Survey.of(self.folder, self._own_folders())
            if not survey.listing.is_whole:
                sql.execute("UPDATE tree SET too_large_until = ?", (time.time() + _LARGE_TREE_RETRY_SECONDS,))
                return None
            touched = survey.paths_unlike(self._survey)
            self._survey = survey
        if touched or is_new_survey:
            self._survey_revision = time.time_ns()
            sql.execute("REPLACE INTO survey VALUES (1, ?)", (self._survey.to_bytes(),))
            sql.execute("UPDATE tree SET revision = ?", (self._survey_revision,))

        state = versions.record(sql, {path: self._survey.entry(path) for path in touched if path}, untrusted)
        if event:
            sql.execute("REPLACE INTO events VALUES (?, ?, ?, ?)", (event.key, event.asker, state, time.time()))
        return state

    def _own_folders(self) -> list[str]:
        """Our state folders, where they lie inside the tree. They change all the time, and are no part of it."""
        inside = []
        for folder in (self._home.data, self._home.cache, self._home.config):
            real = Path(os.path.realpath(folder))
            if real.is_relative_to(self.folder):
                inside.append(real.relative_to(self.folder).as_posix() + "/")
        return inside


def _state_at_event(sql: sqlite3.Connection, event: SharedEvent | None) -> int | None:
    """The state that another program's hook has just recorded for this event. It is handed out only once."""
    if event is None:
        return None
    sql.execute("DELETE FROM events WHERE seen < ?", (time.time() - _EVENT_SECONDS,))
    row = sql.execute("DELETE FROM events WHERE key = ? AND asker != ? RETURNING state", event).fetchone()
    return int(row[0]) if row else None


def _changes_project_content(difference: Difference) -> bool:
    path, before, after = difference
    if difference.roles != {Role.PROJECT} or is_folder_path(path):
        return False
    return before is None or after is None or not before.has_content_of(after)


def _written_ns(difference: Difference) -> int:
    return difference.after.modified_ns if difference.after else -1
