"""The tables of a history.

A row of `versions` is one version of one entry. It is part of the states from `first` up to but not including
`ended`. So a new state costs only the rows of the entries that changed.
"""

import os
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from seqthink_common.history import contents, entries
from seqthink_common.history.entries import Difference, Entry, Kind, Role, StateGone

IS_LARGE_GIT_FILE = f"role = {Role.GIT.value} AND size > {1024**2}"
MIGRATIONS = (
    f"""
CREATE TABLE tree (
    only INTEGER PRIMARY KEY CHECK (only = 1), folder BLOB NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,  -- Of the survey.
    too_large_until REAL NOT NULL DEFAULT 0, pruned REAL NOT NULL DEFAULT 0, pruned_bytes INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE survey (only INTEGER PRIMARY KEY CHECK (only = 1), data BLOB NOT NULL);
CREATE TABLE states (id INTEGER PRIMARY KEY, last_seen REAL NOT NULL);
CREATE TABLE events (key TEXT PRIMARY KEY, asker TEXT NOT NULL, state INTEGER NOT NULL, seen REAL NOT NULL);
CREATE TABLE versions (
    path BLOB NOT NULL, first INTEGER NOT NULL, ended INTEGER,
    kind TEXT NOT NULL, role INTEGER NOT NULL,
    size INTEGER NOT NULL, modified INTEGER NOT NULL, changed INTEGER NOT NULL,
    permissions INTEGER, digest BLOB,
    is_unread INTEGER NOT NULL,  -- Its content is within the limits, but is not kept yet.
    PRIMARY KEY (path, first)
) WITHOUT ROWID;
CREATE INDEX versions_by_first ON versions (first);
CREATE INDEX versions_by_end ON versions (ended) WHERE ended IS NOT NULL;
CREATE INDEX versions_by_digest ON versions (digest) WHERE digest IS NOT NULL;
CREATE INDEX unread_versions ON versions (role) WHERE is_unread AND ended IS NULL;
CREATE INDEX large_git_files ON versions (ended) WHERE {IS_LARGE_GIT_FILE};
{contents.SCHEMA}
""",
)
ENTRY_COLUMNS = "kind, role, size, modified, changed, permissions, digest"
# Looking a member up in a dictionary is ten times as quick as calling its enumeration.
_KINDS = {kind.value: kind for kind in Kind}
_ROLES = {role.value: role for role in Role}
_IN_STATE = "first <= :state AND (ended IS NULL OR ended > :state)"


def latest_state(sql: sqlite3.Connection) -> int:
    """The number of the latest state, or 0 when there is none."""
    return int(sql.execute("SELECT max(id) FROM states").fetchone()[0] or 0)


def require_state(sql: sqlite3.Connection, state: int) -> None:
    if sql.execute("SELECT 1 FROM states WHERE id = ?", (state,)).fetchone() is None:
        raise StateGone("What the files were at that time is no longer known.")


def record(sql: sqlite3.Connection, found: Mapping[str, Entry | None], untrusted: set[str]) -> int:
    """Store what is now at some paths, and return the present state. It is a new one if anything has changed.

    A path in `untrusted` had too fresh a stamp at the last look, so its content may differ though its stamp does not.
    """
    latest = latest_state(sql)
    # Numbers follow the clock, so that none is used again after a history is erased.
    state = max(time.time_ns() // 1000, latest + 1)
    ended: list[tuple[int, bytes]] = []
    begun: list[tuple[str, Entry, int, int | None]] = []
    for path, entry in found.items():
        known = entry_at(sql, latest, path) if latest else None
        if known and entry and known.stamp == entry.stamp and path not in untrusted:
            entry = entry._replace(digest=known.digest)
        if entry == known:
            continue
        if known:
            ended.append((state, os.fsencode(path)))
        if entry:
            begun.append((path, entry, state, None))
    if latest and not ended and not begun:
        state = latest
    sql.executemany("UPDATE versions SET ended = ? WHERE path = ? AND ended IS NULL", ended)
    insert(sql, begun)
    sql.execute("REPLACE INTO states VALUES (?, ?)", (state, time.time()))
    return state


def insert(sql: sqlite3.Connection, versions: Iterable[tuple[str, Entry, int, int | None]]) -> None:
    """Add versions, each given as its path, its entry, its first state and the state that ended it."""
    rows = []
    for path, entry, first, ended in versions:
        columns = entry.kind, entry.role, *entry.stamp, entry.permissions, entry.digest
        rows.append((os.fsencode(path), first, ended, *columns, can_be_kept(entry)))
    sql.executemany("INSERT OR IGNORE INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", sorted(rows))


def can_be_kept(entry: Entry) -> bool:
    """Whether an entry has content that a history keeps, given the time and the room."""
    if entry.is_folder or entry.role == Role.UNKEPT:
        return False
    if entry.role == Role.IGNORED:
        return entry.size <= entries.LARGEST_IGNORED_FILE
    return entry.size <= entries.LARGEST_FILE


def entry_at(sql: sqlite3.Connection, state: int, path: str) -> Entry | None:
    query = f"SELECT {ENTRY_COLUMNS} FROM versions WHERE path = :path AND {_IN_STATE} ORDER BY first DESC LIMIT 1"
    row = sql.execute(query, {"path": os.fsencode(path), "state": state}).fetchone()
    return entry_of(row) if row else None


def entries_at(sql: sqlite3.Connection, state: int, role: Role) -> dict[str, Entry]:
    query = f"SELECT path, {ENTRY_COLUMNS} FROM versions WHERE role = :role AND {_IN_STATE}"
    rows = sql.execute(query, {"role": role.value, "state": state})
    return {os.fsdecode(row[0]): entry_of(row[1:]) for row in rows}


def differences(sql: sqlite3.Connection, earlier: int, later: int) -> list[Difference]:
    """Every entry whose content or permissions differ between two states, in the order of their paths."""
    query = """SELECT path FROM versions WHERE first > ?1 AND first <= ?2
               UNION SELECT path FROM versions WHERE ended > ?1 AND ended <= ?2 ORDER BY path"""
    found = []
    for (encoded,) in sql.execute(query, sorted((earlier, later))).fetchall():
        path = os.fsdecode(encoded)
        before, after = entry_at(sql, earlier, path), entry_at(sql, later, path)
        if before and after:
            differs = not before.has_content_of(after) or _permissions_differ(before, after)
        elif before:
            differs = not _is_out_of_sight(sql, path, seen_in=earlier, missing_from=later)
        elif after:
            differs = not _is_out_of_sight(sql, path, seen_in=later, missing_from=earlier)
        else:
            differs = False
        if differs:
            found.append(Difference(path, before, after))
    return found


def entry_of(row: Sequence[Any]) -> Entry:
    """The entry in a row of `ENTRY_COLUMNS`."""
    kind, role, size, modified, changed, permissions, digest = row
    return Entry(_KINDS[kind], _ROLES[role], (size, modified, changed), permissions, digest)


def _permissions_differ(before: Entry, after: Entry) -> bool:
    return None not in (before.permissions, after.permissions) and before.permissions != after.permissions


def _is_out_of_sight(sql: sqlite3.Connection, path: str, *, seen_in: int, missing_from: int) -> bool:
    """Whether a path that a state lacks may have been there all the same, inside a folder that was closed.

    That happens when an ignore rule comes or goes, or an ignored folder grows too large to list.
    """
    folder = path.rstrip("/")
    while folder := folder.rpartition("/")[0]:
        above = entry_at(sql, missing_from, folder + "/")
        if above is None:
            continue
        if above.kind != Kind.CLOSED_FOLDER:
            return False
        # A file that git tracks in an ignored folder is listed even when that folder is closed.
        entry, its_folder = entry_at(sql, seen_in, path), entry_at(sql, seen_in, folder + "/")
        is_tracked = entry and its_folder and entry.role == Role.PROJECT and its_folder.role != Role.PROJECT
        return not is_tracked
    return False
