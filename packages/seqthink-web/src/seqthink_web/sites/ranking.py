"""Ranks a site's sections for a query, and its pages by how likely they are to hold the answer."""

import heapq
import json
import math
import re
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote

from seqthink_common.ranking.bm25 import rarity
from seqthink_common.text import one_line
from seqthink_web.documents.document import letters_of
from seqthink_web.sites.priority import is_history, is_index
from seqthink_web.sites.scope import Scope
from seqthink_web.sites.snippets import snippet
from seqthink_web.sites.words import WORD, parts_of, query_words

_COLUMN_WEIGHTS = ", 2, 1, 3, 1, 0.5"
"""The page's title, the headings above, the section's heading, its text, and the parts of its names."""
_PART, _PAIR = 0.3, 0.6
"""Beside a word of the query: a part of one, and two that stand close together."""
_SAME_PAGE, _LINKS = 0.6, 0.5
_NAMED, _SECONDARY, _REPEATED = 2, 0.5, 0.6
_CANDIDATES = 300
_SITE_NAME = re.compile(r" [—–|·•-] [^—–|·•]*?$")

_Scores = dict[int, float]


@dataclass(frozen=True)
class Result:
    page: int
    url: str
    title: str
    snippet: str


def search(connection: sqlite3.Connection, scope: Scope, query: str, count: int) -> list[Result]:
    """Best first. A page's further sections count for less, so that one page does not fill the answer."""
    scores = _section_scores(connection, _terms(query))
    rows = connection.execute(
        """SELECT sections.id, page, address, fragment, heading, title FROM sections JOIN pages ON pages.id = page
        WHERE sections.id IN (SELECT value FROM json_each(?))""",
        (json.dumps(heapq.nlargest(_CANDIDATES, scores, key=scores.__getitem__)),),
    )
    found = [_Candidate(*row) for row in rows]
    worth = {one: scores[one.id] * _standing(one.address, scope) * _named(one.heading, query) for one in found}
    taken: Counter[int] = Counter()
    places: dict[tuple[int, str], tuple[float, _Candidate]] = {}
    for one in sorted(found, key=lambda one: -worth[one]):
        if (one.page, one.fragment) not in places:
            places[one.page, one.fragment] = worth[one] * _REPEATED ** taken[one.page], one
            taken[one.page] += 1
    best = sorted(places.values(), key=lambda pair: -pair[0])[:count]
    return [_result(connection, one, query) for _, one in best]


def likeliest_pages(connection: sqlite3.Connection, scope: Scope, query: str, count: int) -> list[int]:
    """By what links and listings say of them, so pages that are still unread take part."""
    terms = _terms(query)
    scores = _page_scores(connection, "label_words", terms)
    for page, score in _page_scores(connection, "listed_words", terms).items():
        scores[page] += score
    addresses = dict(connection.execute("SELECT id, address FROM pages WHERE state IN ('read', 'unread')"))
    pages = [page for page in scores if page in addresses]
    pages.sort(key=lambda page: -scores[page] * _standing(addresses[page], scope))
    with_text = [result.page for result in search(connection, scope, query, count // 4)]
    return list(dict.fromkeys([*with_text, *pages]))[:count]


class _Candidate(NamedTuple):
    id: int
    page: int
    address: str
    fragment: str
    heading: str
    title: str


def _terms(query: str) -> dict[str, float]:
    """FTS5 expressions with their weights. Each word is quoted, so that none is taken for an operator."""
    words = query_words(query)
    terms = {f'"{part.lower()}"': _PART for word in words for part in parts_of(word)}
    terms |= {f'NEAR("{first}" "{second}", 3)': _PAIR for first, second in pairwise(words)}
    return terms | {f'"{word.lower()}"': 1.0 for word in words}


def _section_scores(connection: sqlite3.Connection, terms: dict[str, float]) -> _Scores:
    """A section's own words, then those elsewhere on its page, and those of the links to that page."""
    page_of: dict[int, int] = dict(connection.execute("SELECT id, page FROM sections ORDER BY id"))
    sections: _Scores = defaultdict(float)
    pages: _Scores = defaultdict(float)
    for term, weight in terms.items():
        best: _Scores = defaultdict(float)
        for section, score in _matches(connection, "section_words", term, len(page_of), _COLUMN_WEIGHTS).items():
            sections[section] += weight * score
            best[page_of[section]] = max(best[page_of[section]], score)
        for page, score in best.items():
            pages[page] += weight * score
    labels = _page_scores(connection, "label_words", terms)
    for section, page in page_of.items():  # A page that only its links describe is given by its first section.
        if page in labels and page not in pages:
            sections[section] = pages[page] = 0
    return {
        section: score + _SAME_PAGE * pages[page_of[section]] + _LINKS * labels[page_of[section]]
        for section, score in sections.items()
    }


def _page_scores(connection: sqlite3.Connection, table: str, terms: dict[str, float]) -> _Scores:
    rows = connection.execute(f"SELECT count(*) FROM {table}_docsize").fetchone()[0]
    scores: _Scores = defaultdict(float)
    for term, weight in terms.items():
        for page, score in _matches(connection, table, term, rows).items():
            scores[page] += weight * score
    return scores


def _matches(connection: sqlite3.Connection, table: str, term: str, rows: int, weights: str = "") -> _Scores:
    """SQLite gives no weight to a word that half the rows have, as many do on a small site. Ours keeps some."""
    found = connection.execute(f"SELECT rowid, -bm25({table}{weights}) FROM {table}(?)", (term,)).fetchall()
    ours = rarity(rows, len(found))
    if term.startswith("NEAR"):
        return {row: ours for row, _ in found}
    theirs = max(math.log((rows - len(found) + 0.5) / (len(found) + 0.5)), 1e-6)
    return {row: score / theirs * ours for row, score in found}


def _standing(address: str, scope: Scope) -> float:
    path = address.removeprefix(scope.origin + scope.prefix[:-1])
    return _SECONDARY if is_history(path) or is_index(path) else 1


def _named(heading: str, query: str) -> float:
    """Whether the heading is the name that was asked for, with or without its module, parameters or number."""
    name = letters_of(query)
    head = re.sub(r"^[\d.]+ ", "", heading).partition("(")[0].partition(" — ")[0]
    words = WORD.findall(head)
    endings = (letters_of("".join(words[start:])) for start in range(len(words) if " " not in query else 1))
    return _NAMED if name in endings else 1


def _result(connection: sqlite3.Connection, one: _Candidate, query: str) -> Result:
    text = connection.execute("SELECT body FROM section_words WHERE rowid = ?", (one.id,)).fetchone()[0]
    page_title = _SITE_NAME.sub("", one.title)
    is_said = letters_of(one.heading) in letters_of(page_title)
    title = page_title if is_said else " › ".join(filter(None, (one_line(page_title, 80), one.heading)))
    url = one.address + (f"#{quote(one.fragment, safe=':/@!$&()*+,;=')}" if one.fragment else "")
    return Result(one.page, url, title or one.heading, snippet(text, query_words(query)))
