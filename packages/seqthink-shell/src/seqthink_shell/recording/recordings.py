"""The calls that have begun, and whose end has not been seen."""

import json
import os
import sqlite3
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from seqthink_common.history.git import Head
from seqthink_shell.journal.rows import head_from, head_text, path_of


class Phase(StrEnum):
    AWAITED = "awaited"
    """The client is waiting for the call, so what changes is its work."""
    BACKGROUND = "background"
    """The command runs on while the chat and the user do other things."""
    ABANDONED = "abandoned"
    """It was recorded as cut off. Should its end be reported after all, it is recorded again, as awaited."""
    OUTLIVED = "outlived"
    """It was recorded as cut off when its turn ended. Should its end be reported, it ran in the background."""


class Look(NamedTuple):
    """One look at one root."""

    root: Path
    state: int
    unread: int
    """How many files there was no time to save."""
    began: float
    waited_until: float = 0
    """When the command really started, if it is known to have waited for the user's approval."""


class Recording(NamedTuple):
    """One call, in one root."""

    key: str
    root: Path
    change: str
    """The id that its change gets."""
    subject: str
    paths: tuple[Path, ...] | None = None
    """The files that an edit names. None for a command, which may change any."""
    owner: str | None = None
    """The server that runs it. None for a client's own call."""
    chat: str | None = None
    agent: str | None = None
    request: int | None = None
    head: Head | None = None
    phase: Phase = Phase.AWAITED
    started: float = 0
    state: int = 0
    """What has changed since this state of the history is not recorded yet."""
    looked: float = 0
    """When the look that gave `state` began."""

    @property
    def was_cut_off(self) -> bool:
        return self.phase in (Phase.ABANDONED, Phase.OUTLIVED)


def save(sql: sqlite3.Connection, recording: Recording) -> None:
    row = recording._asdict()
    row["root"] = os.fsencode(recording.root)
    row["paths"] = None if recording.paths is None else json.dumps(list(map(str, recording.paths)))
    row["head"] = head_text(recording.head)
    row["phase"] = recording.phase.value
    sql.execute(f"REPLACE INTO recordings ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)


def delete(sql: sqlite3.Connection, recording: Recording) -> None:
    sql.execute("DELETE FROM recordings WHERE key = ? AND root = ?", (recording.key, os.fsencode(recording.root)))


def select(sql: sqlite3.Connection, condition: str = "true", *values: object) -> list[Recording]:
    """The recordings that meet an SQL condition, the oldest first."""
    query = f"SELECT {', '.join(Recording._fields)} FROM recordings WHERE {condition} ORDER BY started"
    found = []
    for values_in_row in sql.execute(query, values):
        row = dict(zip(Recording._fields, values_in_row, strict=True))
        row["root"] = path_of(row["root"])
        row["paths"] = None if row["paths"] is None else tuple(map(Path, json.loads(row["paths"])))
        row["head"] = head_from(row["head"])
        row["phase"] = Phase(row["phase"])
        found.append(Recording(**row))
    return found
