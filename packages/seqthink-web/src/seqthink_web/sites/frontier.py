"""Which of a site's pages are fetched, and in what order. Each function runs inside a transaction."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from seqthink_web.sites.records import Kind
from seqthink_web.sites.schema import State

MOST_BYTES = 150 * 1024 * 1024


@dataclass(frozen=True)
class Target:
    id: int
    address: str
    kind: Kind
    depth: int
    etag: str | None = None
    modified: str | None = None


@dataclass(frozen=True)
class Progress:
    read: int
    unread: int
    forbidden: int
    failed: int
    is_at_limit: bool
    is_finished: bool
    """Whether every page that will be read has been read once."""


def progress(connection: sqlite3.Connection, most_pages: int) -> Progress:
    pages = dict.fromkeys(State, 0)
    size, has_unread = 0, False
    for state, kind, count, total in connection.execute(
        "SELECT state, kind, count(*), sum(size) FROM pages GROUP BY 1, 2"
    ):
        pages[state] += count if kind == Kind.PAGE else 0
        size += total
        has_unread |= state == State.UNREAD
    fetched = pages[State.READ] + pages[State.ABSENT] + pages[State.FAILED]
    is_at_limit = has_unread and (fetched >= most_pages or size >= MOST_BYTES)
    read, unread, forbidden, failed = (pages[one] for one in (State.READ, State.UNREAD, State.FORBIDDEN, State.FAILED))
    return Progress(read, unread, forbidden, failed, is_at_limit, is_finished=is_at_limit or not has_unread)


def next_target(connection: sqlite3.Connection, busy: Collection[int], most_pages: int) -> Target | None:
    """What a search waits for, then listings, then new pages by their priority, and last those to check again."""
    has_room = not progress(connection, most_pages - len(busy)).is_at_limit
    row = connection.execute(
        """SELECT id, address, kind, depth, etag, modified FROM pages
        WHERE due > 0 AND (? OR state != 'unread') AND id NOT IN (SELECT value FROM json_each(?))
        ORDER BY kind = 'page', due DESC, state != 'unread', priority + min(mentions, 20) / 20.0 DESC, id LIMIT 1""",
        (has_room, json.dumps(list(busy))),
    ).fetchone()
    return row and Target(row[0], row[1], Kind(row[2]), *row[3:])


def hurry(connection: sqlite3.Connection, pages: Iterable[int], now: float, checked_before: float) -> None:
    """Puts these first, in this order, but for those that were fetched lately."""
    connection.executemany(
        "UPDATE pages SET due = ? WHERE id = ? AND checked < ?",
        [(now - place / 1000, page, checked_before) for place, page in enumerate(pages)],
    )


def awaited(connection: sqlite3.Connection, pages: Iterable[int]) -> bool:
    """Whether any of these is still to be fetched, or a listing that has never been."""
    query = """SELECT count(*) FROM pages
        WHERE due > 0 AND (id IN (SELECT value FROM json_each(?)) OR (kind != 'page' AND state = 'unread'))"""
    return bool(connection.execute(query, (json.dumps(list(pages)),)).fetchone()[0])


def expire(connection: sqlite3.Connection, checked_before: float) -> None:
    connection.execute("UPDATE pages SET due = 1 WHERE due = 0 AND checked < ?", (checked_before,))


def expire_signs_of_change(connection: sqlite3.Connection, checked_before: float) -> None:
    """The front pages and listings, which show when a site has been published anew; and what failed."""
    connection.execute(
        """UPDATE pages SET due = 1 WHERE due = 0 AND checked < ?
        AND (state = 'failed' OR (state = 'read' AND (depth = 0 OR kind != 'page')))""",
        (checked_before,),
    )


def settle(connection: sqlite3.Connection, page: int, now: float, state: State | None = None) -> None:
    """Notes a fetch that brought nothing new. A page that has been read outlives a failure to read it again."""
    connection.execute(
        """UPDATE pages SET due = 0, checked = :now,
        state = iif(:state IS NULL OR (:state = 'failed' AND state = 'read'), state, :state) WHERE id = :page""",
        {"now": now, "state": state, "page": page},
    )
