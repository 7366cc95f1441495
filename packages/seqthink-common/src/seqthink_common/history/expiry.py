"""Keeps a history within its limits. States expire by age, and the content of earlier versions also by size."""

import sqlite3
import time

from seqthink_common.history import contents, entries, versions
from seqthink_common.state.database import used_bytes

DAY_SECONDS = 86400
_GROWTH_SHARE = 16
"""A history is pruned each day, and whenever it has grown by this part of the room for earlier versions."""
_FILLED_SHARE = 0.75
"""Pruning leaves the rest of that room free for what is added until the next time."""
_RUNNING_SECONDS = 3600
"""A command that is still running may need the versions that were replaced this recently."""


def is_due(sql: sqlite3.Connection) -> bool:
    pruned, pruned_bytes = sql.execute("SELECT pruned, pruned_bytes FROM tree").fetchone()
    has_grown = used_bytes(sql) > pruned_bytes + entries.MOST_OLD_BYTES // _GROWTH_SHARE
    return bool(has_grown or time.time() > pruned + DAY_SECONDS)


def prune(sql: sqlite3.Connection) -> None:
    _drop_old_states(sql)
    _drop_old_content(sql)
    sql.execute("UPDATE tree SET pruned = ?, pruned_bytes = ?", (time.time(), used_bytes(sql)))


def _drop_old_states(sql: sqlite3.Connection) -> None:
    sql.execute("DELETE FROM states WHERE last_seen < ?", (time.time() - entries.KEPT_DAYS * DAY_SECONDS,))
    sql.execute("DELETE FROM versions WHERE ended <= (SELECT min(id) FROM states)")
    unused = "SELECT content FROM content_chunks EXCEPT SELECT digest FROM versions"
    contents.drop(sql, [digest for (digest,) in sql.execute(unused)])


def _drop_old_content(sql: sqlite3.Connection) -> None:
    """Drop the content of the versions that ended first. Their digests stay, so states can still be compared."""
    room = entries.MOST_OLD_BYTES * _FILLED_SHARE
    if used_bytes(sql) <= room:
        return
    present_bytes = contents.stored_bytes(sql, "SELECT digest FROM versions WHERE ended IS NULL")
    spared_from = versions.latest_state(sql)
    if used_bytes(sql) < entries.MOST_BYTES:
        spared_from -= _RUNNING_SECONDS * 1_000_000
    oldest_first = """SELECT digest FROM versions WHERE digest IN (SELECT content FROM content_chunks)
                      GROUP BY digest HAVING count(ended) = count(*) AND max(ended) < ? ORDER BY max(ended)"""
    for (digest,) in sql.execute(oldest_first, (spared_from,)).fetchall():
        if used_bytes(sql) - present_bytes <= room:
            break
        contents.drop(sql, [digest])
