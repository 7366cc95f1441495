"""Full-text search over steps. The index catches up in batches, since one insert would double the cost of a thought."""

import re
import sqlite3
import unicodedata

from seqthink_common.ranking.words import STOP_WORDS, UNSPACED_LETTER

BATCH = 128
_MOST_TERMS = 32
_LONGEST_TERM = 100  # Matching a phrase takes time in proportion to its length.
_IN_SCOPE = "JOIN sessions ON sessions.id = session WHERE cleared IS NULL AND project = coalesce(?, project)"


def catch_up(sql: sqlite3.Connection) -> None:
    """Add the steps that are not in the index yet."""
    added = sql.execute(
        """INSERT INTO search_index (rowid, body)
           SELECT serial, body FROM searchable WHERE serial > (SELECT serial FROM search_progress)"""
    ).rowcount
    if added:
        sql.execute("UPDATE search_progress SET serial = (SELECT max(serial) FROM steps)")


def reset(sql: sqlite3.Connection) -> None:
    """Empty the index, which would otherwise keep the words of erased steps."""
    sql.execute("INSERT INTO search_index (search_index) VALUES ('delete-all')")
    sql.execute("UPDATE search_progress SET serial = 0")


def terms_of(query: str) -> list[str]:
    """The pieces of a query that are worth looking for. None of it is FTS5 syntax."""
    pieces = list(dict.fromkeys(piece[:_LONGEST_TERM] for piece in query.replace("\0", " ").split()))
    telling = [piece for piece in pieces if piece.lower().strip("?.,") not in STOP_WORDS]
    return (telling or pieces)[:_MOST_TERMS]


def search(sql: sqlite3.Connection, query: str, project: str | None, limit: int) -> list[tuple[int, int]]:
    """Session and step ids, best first: steps with all the terms, else with all as substrings, else with any."""
    catch_up(sql)
    terms = terms_of(query)
    if UNSPACED_LETTER.search(query):  # The tokenizer takes a whole run of such letters for one word.
        return _containing(sql, terms, "AND", project, limit) or _containing(sql, terms, "OR", project, limit)
    return (
        _matching(sql, terms, "AND", project, limit)
        or _containing(sql, terms, "AND", project, limit)
        or _matching(sql, terms, "OR", project, limit)
    )


def search_activity(sql: sqlite3.Connection, query: str, project: str | None, limit: int) -> list[tuple[int, int]]:
    """Session and activity ids: in each session, the first request, command, file or message with all the terms."""
    wanted = [_without_case(term) for term in terms_of(query)]
    found: dict[int, int] = {}
    candidates = f"""SELECT session, activity.id, text FROM activity {_IN_SCOPE} AND is_own AND NOT is_provisional
                     ORDER BY session DESC, activity.id"""
    for session, activity, text in sql.execute(candidates, (project,)):
        if len(found) == limit or not wanted:
            break
        if session in found:
            continue
        folded = _without_case(text)
        if all(term in folded for term in wanted):
            found[session] = activity
    return list(found.items())


def _matching(
    sql: sqlite3.Connection, terms: list[str], joiner: str, project: str | None, limit: int
) -> list[tuple[int, int]]:
    """Steps that have the terms as words, in any form. `joiner` is AND or OR."""
    phrases = ['"' + term.replace('"', '""') + '"' for term in terms if re.search(r"[^\W_]", term)]
    if not phrases:
        return []
    return sql.execute(
        f"""SELECT session, steps.id FROM search_index JOIN steps ON serial = search_index.rowid {_IN_SCOPE}
            AND search_index MATCH ? ORDER BY rank, serial DESC LIMIT ?""",
        (project, f" {joiner} ".join(phrases), limit),
    ).fetchall()


def _containing(
    sql: sqlite3.Connection, terms: list[str], joiner: str, project: str | None, limit: int
) -> list[tuple[int, int]]:
    """Steps that have the terms anywhere. They are compared here, because SQLite ignores case only in ASCII."""
    if not terms:
        return []
    wanted = [_without_case(term) for term in terms]
    is_enough = all if joiner == "AND" else any
    found = []
    query = f"SELECT session, searchable.id, body FROM searchable {_IN_SCOPE} ORDER BY serial DESC"
    for session, step, body in sql.execute(query, (project,)):
        text = _without_case(body)
        if is_enough(term in text for term in wanted):
            found.append((session, step))
            if len(found) == limit:
                break
    return found


def _without_case(text: str) -> str:
    # A Turkish capital İ folds to an i and a combining dot.
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
