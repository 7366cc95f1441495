"""Which of a site's pages are fetched, and in what order. Each function runs inside a transaction.

Pages are given by their ids, and times by the wall clock, which all processes share.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from seqthink_web.sites.parsing.records import Kind
from seqthink_web.sites.store.schema import State

MOST_BYTES = 150 * 1024 * 1024

_AMONG_PAGES = "id IN (SELECT value FROM json_each(:pages))"
_NO_ANSWER_YET = "The site has not answered yet."


@dataclass(frozen=True)
class Target:
    """A page or a listing to fetch, with what makes the request conditional."""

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
    is_at_limit: bool
    is_finished: bool
    """Whether every page that will be read has been read once."""


@dataclass(frozen=True)
class Gaps:
    """The pages that were asked for, and whose text the index lacks."""

    failed: dict[str, str]
    """Each address, with what went wrong."""
    scripted: list[str]
    """The addresses of those that have no text without their scripts."""


def progress(connection: sqlite3.Connection, most_pages: int) -> Progress:
    """How far the reading of the site has come. Listings count towards its size, and are no pages."""
    pages: Counter[State] = Counter()
    total_size = 0
    has_unread = False
    rows = connection.execute("SELECT state, kind, count(*), sum(size) FROM pages GROUP BY state, kind")
    for state, kind, count, size in rows:
        total_size += size
        has_unread = has_unread or state == State.UNREAD
        if kind == Kind.PAGE:
            pages[state] = count
    fetched = pages[State.READ] + pages[State.ABSENT] + pages[State.FAILED]
    is_at_limit = has_unread and (fetched >= most_pages or total_size >= MOST_BYTES)
    return Progress(
        read=pages[State.READ],
        unread=pages[State.UNREAD],
        forbidden=pages[State.FORBIDDEN],
        is_at_limit=is_at_limit,
        is_finished=is_at_limit or not has_unread,
    )


def gaps(connection: sqlite3.Connection) -> Gaps:
    """What a search cannot see, the likeliest to matter first."""
    failed = connection.execute(
        "SELECT address, problem FROM pages WHERE state = 'failed' AND kind = 'page' ORDER BY priority DESC, id"
    )
    scripted = connection.execute("SELECT address FROM pages WHERE needs_scripts ORDER BY priority DESC, id")
    return Gaps(dict(failed), [address for (address,) in scripted])


def not_refreshed(connection: sqlite3.Connection, pages: Iterable[int]) -> dict[int, str]:
    """Those of the read pages whose last check failed, or that a search is still waiting for, each with the reason."""
    rows = connection.execute(
        f"SELECT id, problem FROM pages WHERE {_AMONG_PAGES} AND state = 'read' AND (problem IS NOT NULL OR due > 1)",
        {"pages": json.dumps(list(pages))},
    )
    return {page: problem or _NO_ANSWER_YET for page, problem in rows}


def next_target(connection: sqlite3.Connection, busy: Collection[int], most_pages: int) -> Target | None:
    """Listings come first, then what a search waits for, then new pages by their priority, and last those to check."""
    row = connection.execute(
        f"""SELECT id, address, kind, depth, etag, modified FROM pages
        WHERE due > 0 AND (:has_room OR state != 'unread') AND NOT {_AMONG_PAGES}
        ORDER BY kind = 'page', due DESC, state != 'unread', priority + min(mentions, 20) / 20.0 DESC, id LIMIT 1""",
        {"has_room": not progress(connection, most_pages - len(busy)).is_at_limit, "pages": json.dumps(list(busy))},
    ).fetchone()
    if row is None:
        return None
    page, address, kind, depth, etag, modified = row
    return Target(page, address, Kind(kind), depth, etag, modified)


def hurry_unread(connection: sqlite3.Connection, pages: Iterable[int], now: float) -> None:
    """Have those of the pages that were never asked for fetched first, in this order."""
    dues = [(now - place / 1000, page) for place, page in enumerate(pages)]
    connection.executemany("UPDATE pages SET due = ? WHERE id = ? AND state = 'unread'", dues)


def hurry_stale(connection: sqlite3.Connection, pages: Iterable[int], now: float, checked_before: float) -> list[int]:
    """Have those of the read pages that were not checked lately fetched first. Returns them."""
    rows = connection.execute(
        f"UPDATE pages SET due = :now WHERE {_AMONG_PAGES} AND state = 'read' AND checked < :before RETURNING id",
        {"pages": json.dumps(list(pages)), "now": now, "before": checked_before},
    )
    return [page for (page,) in rows]


def awaited(connection: sqlite3.Connection, pages: Iterable[int]) -> bool:
    """Whether any of the pages is still to be fetched, or any listing that never has been."""
    row = connection.execute(
        f"SELECT 1 FROM pages WHERE due > 0 AND ({_AMONG_PAGES} OR (kind != 'page' AND state = 'unread'))",
        {"pages": json.dumps(list(pages))},
    ).fetchone()
    return row is not None


def expire(connection: sqlite3.Connection, checked_before: float) -> None:
    """Have every page that was not checked lately fetched again, in its turn."""
    connection.execute("UPDATE pages SET due = 1 WHERE due = 0 AND checked < ?", (checked_before,))


def expire_signs_of_change(connection: sqlite3.Connection, checked_before: float) -> None:
    """Like `expire`, for what failed and for the front pages and listings, which show a site published anew."""
    connection.execute(
        """UPDATE pages SET due = 1 WHERE due = 0 AND checked < ?
        AND (state = 'failed' OR (state = 'read' AND (depth = 0 OR kind != 'page')))""",
        (checked_before,),
    )


def note_unchanged(connection: sqlite3.Connection, page: int, now: float) -> None:
    """Record that the site still has the page as it was read."""
    connection.execute("UPDATE pages SET due = 0, checked = ?, problem = NULL WHERE id = ?", (now, page))


def note_failure(connection: sqlite3.Connection, page: int, now: float, problem: str) -> None:
    """Record why a page could not be had. One that has been read outlives a failure to read it again."""
    connection.execute(
        "UPDATE pages SET due = 0, checked = ?, problem = ?, state = iif(state = 'read', state, 'failed') WHERE id = ?",
        (now, problem, page),
    )
