"""Keeps the journal within its limits. They hold for each project by itself, so that none can push out another's."""

import os
import sqlite3
import time
from pathlib import Path

from seqthink_common.history import contents, entries
from seqthink_common.history.expiry import DAY_SECONDS
from seqthink_common.state.database import used_bytes
from seqthink_shell.journal.rows import range_under

KEPT_DAYS = entries.KEPT_DAYS
KEPT_BYTES = 2 * 1024**3
KEPT_CHANGES = 5000

_DROPPED_SHARE = 20
"""A project that takes too much space loses this part of its changes at a time, since measuring it is slow."""
_PROJECT_TABLES = ("requests", "passing_runs", "notices")
_CONTENTS_OF_CHANGES = """SELECT before_digest FROM file_changes WHERE change IN ({0})
                          UNION SELECT after_digest FROM file_changes WHERE change IN ({0})"""
_CHANGES_IN_FOLDER = """SELECT serial FROM change_sets WHERE project = ?1 OR project BETWEEN ?2 AND ?3
                        UNION SELECT change FROM file_changes WHERE path BETWEEN ?2 AND ?3
                        UNION SELECT change FROM uncovered WHERE path BETWEEN ?2 AND ?3"""


def prune(sql: sqlite3.Connection, newest: int) -> None:
    """Drop the oldest changes, after adding the one with this serial number. It stays, as do unfinished ones."""
    (project,) = sql.execute("SELECT project FROM change_sets WHERE serial = ?", (newest,)).fetchone()
    expired = time.time() - KEPT_DAYS * DAY_SECONDS
    drop = "DELETE FROM change_sets WHERE serial != :newest AND temporary IS NULL AND "
    values = {"newest": newest, "project": project, "expired": expired, "kept": KEPT_CHANGES}
    if sql.execute(drop + "recorded < :expired", values).rowcount:
        drop_old_turns(sql)
    last_too_many = "SELECT serial FROM change_sets WHERE project = :project ORDER BY serial DESC LIMIT 1 OFFSET :kept"
    sql.execute(drop + f"project = :project AND serial <= ({last_too_many})", values)
    drop_unused_content(sql)

    oldest = """SELECT serial FROM change_sets WHERE project = :project AND serial != :newest AND temporary IS NULL
                ORDER BY serial LIMIT 1 + (SELECT count(*) FROM change_sets WHERE project = :project) / :share"""
    while used_bytes(sql) > KEPT_BYTES and _bytes_of_project(sql, project) > KEPT_BYTES:
        if not sql.execute(drop + f"serial IN ({oldest})", values | {"share": _DROPPED_SHARE}).rowcount:
            break
        drop_unused_content(sql)


def drop_old_turns(sql: sqlite3.Connection) -> None:
    """Drop the expired requests, test runs and notices, and the calls whose end will never be reported now."""
    expired = time.time() - KEPT_DAYS * DAY_SECONDS
    for table in _PROJECT_TABLES:
        sql.execute(f"DELETE FROM {table} WHERE made < ?", (expired,))
    sql.execute("DELETE FROM recordings WHERE looked < ?", (expired,))


def drop_unused_content(sql: sqlite3.Connection) -> None:
    unused = """SELECT digest FROM released
                WHERE NOT EXISTS (SELECT 1 FROM file_changes WHERE before_digest = digest)
                AND NOT EXISTS (SELECT 1 FROM file_changes WHERE after_digest = digest)"""
    contents.drop(sql, [digest for (digest,) in sql.execute(unused).fetchall()])
    sql.execute("DELETE FROM released WHERE true")  # Without a condition, SQLite writes even to an empty table.


def measure(sql: sqlite3.Connection, folder: Path) -> tuple[int, int, int]:
    """How many changes and requests are stored about a folder, and the bytes of content that the changes hold."""
    place = os.fsencode(folder), *range_under(folder)
    (changes,) = sql.execute(f"SELECT count(*) FROM ({_CHANGES_IN_FOLDER})", place).fetchone()
    query = "SELECT count(*) FROM requests WHERE project = ?1 OR project BETWEEN ?2 AND ?3"
    (requests,) = sql.execute(query, place).fetchone()
    return changes, requests, contents.stored_bytes(sql, _CONTENTS_OF_CHANGES.format(_CHANGES_IN_FOLDER), *place)


def forget(sql: sqlite3.Connection, folder: Path) -> None:
    """Delete all that is stored about a folder."""
    place = os.fsencode(folder), *range_under(folder)
    sql.execute(f"DELETE FROM change_sets WHERE serial IN ({_CHANGES_IN_FOLDER})", place)
    for table in _PROJECT_TABLES:
        sql.execute(f"DELETE FROM {table} WHERE project = ?1 OR project BETWEEN ?2 AND ?3", place)
    sql.execute("DELETE FROM recordings WHERE root = ?1 OR root BETWEEN ?2 AND ?3", place)
    drop_unused_content(sql)


def _bytes_of_project(sql: sqlite3.Connection, project: bytes) -> int:
    changes = "SELECT serial FROM change_sets WHERE project = ?1"
    return contents.stored_bytes(sql, _CONTENTS_OF_CHANGES.format(changes), project)
