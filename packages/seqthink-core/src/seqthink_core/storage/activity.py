"""One session's activity, and how far it has followed the files."""

import sqlite3
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from seqthink_common.secrets import mask
from seqthink_core.records import Activity, ActivityKind
from seqthink_core.storage.queries import Rows


class ActivityRows(Rows[Activity]):
    def append(self, activity: Activity) -> Activity:
        """Stores a copy under the next free id, and returns that."""
        return self.add(lambda new_id: replace(activity, id=new_id))

    def requests(self) -> list[Activity]:
        return list(self._where("kind = 'request' ORDER BY id"))

    def has_words(self, kind: ActivityKind, text: str, time: float, echo_seconds: float) -> bool:
        """Whether these words are stored already: from the same note, or just before, from another hook's."""
        if self._count("kind = ? AND time = ?", kind, time):
            return True
        latest = next(self._where("kind IN ('request', 'message') ORDER BY id DESC"), None)
        if latest is None:
            return False
        return (latest.kind, latest.text) == (kind, text) and abs(time - latest.time) < echo_seconds

    def keep_output(self, activity_id: int, output: str) -> None:
        compressed = zlib.compress(output.encode(errors="replace"))
        self._sql.execute("INSERT INTO outputs VALUES (?, ?, ?)", (self._session, activity_id, compressed))

    def outputs(self) -> dict[int, str]:
        rows = self._sql.execute("SELECT activity, text FROM outputs WHERE session = ?", (self._session,))
        return {activity_id: zlib.decompress(text).decode() for activity_id, text in rows}

    def _where(self, clause: str, *parameters: object) -> Iterator[Activity]:
        """Format 2 stored requests and commands with their secrets, so they are masked on the way out too."""
        for activity in super()._where(clause, *parameters):
            if activity.kind != "file":
                activity.text = mask(activity.text)
            yield activity


class Place(NamedTuple):
    """A point in the history of a tree, up to which a session has recorded the changes."""

    time: float
    state: int | None = None
    """None where only the time is known, as for a session of format 2."""
    is_too_large: bool = False


class FollowedTrees:
    """A session's place in each tree that it has worked in. The key is a worktree, or None for the project itself."""

    def __init__(self, sql: sqlite3.Connection, session: int) -> None:
        self._sql = sql
        self._session = session

    def all(self) -> dict[str | None, Place]:
        query = "SELECT worktree, time, state, is_too_large FROM followed WHERE session = ?"
        places = {}
        for worktree, time, state, is_too_large in self._sql.execute(query, (self._session,)):
            places[worktree or None] = Place(time, state, bool(is_too_large))
        return places

    def save(self, worktree: str | None, place: Place) -> None:
        self._sql.execute("REPLACE INTO followed VALUES (?, ?, ?, ?, ?)", (self._session, worktree or "", *place))
