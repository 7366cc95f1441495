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
from seqthink_common.ranking.words import WORD, parts_of
from seqthink_common.text import one_line
from seqthink_web.documents.document import letters_of
from seqthink_web.sites.addresses.priority import is_history, is_index
from seqthink_web.sites.addresses.scope import Scope
from seqthink_web.sites.store.snippets import snippet
from seqthink_web.sites.store.words import query_words

_COLUMN_WEIGHTS = {"title": 2, "above": 1, "heading": 3, "body": 1, "parts": 0.5}
"""In the order of the columns of `section_words`."""

# What counts, beside 1 for a word of the query in the section itself.
_FOR_A_PART_OF_A_WORD = 0.3
_FOR_TWO_WORDS_TOGETHER = 0.6
_FOR_WORDS_ON_THE_SAME_PAGE = 0.6
_FOR_WORDS_OF_LINKS = 0.5

# What a score is multiplied by.
_WHEN_NAMED = 2
_WHEN_SECONDARY = 0.5
_FOR_EACH_BETTER_ON_ITS_PAGE = 0.6

_CANDIDATES = 300
_LONGEST_PAGE_TITLE = 80
_SITE_NAME = re.compile(r" [—–|·•-] [^—–|·•]*?$")
_SECTION_NUMBER = re.compile(r"^[\d.]+ ")

_Scores = dict[int, float]
"""By the id of a section or of a page."""


@dataclass(frozen=True)
class Result:
    page: int
    url: str
    title: str
    snippet: str


class _Candidate(NamedTuple):
    section: int
    page: int
    address: str
    fragment: str
    heading: str
    page_title: str


class _Term(NamedTuple):
    expression: str
    """In the query language of FTS5."""
    weight: float
    is_pair: bool = False


def search(connection: sqlite3.Connection, scope: Scope, query: str, count: int) -> list[Result]:
    """The best sections, best first. A page's further sections count for less, so that it does not fill the answer."""
    scores = _section_scores(connection, _terms(query))
    worth = {}
    for candidate in _candidates(connection, scores):
        worth[candidate] = scores[candidate.section] * _standing(candidate.address, scope)
        if _is_named(candidate.heading, query):
            worth[candidate] *= _WHEN_NAMED
    places_taken = set()
    taken_from_page: Counter[int] = Counter()
    final = {}
    for candidate in sorted(worth, key=worth.__getitem__, reverse=True):
        place = (candidate.page, candidate.fragment)
        if place not in places_taken:  # The pieces of a long section share one.
            final[candidate] = worth[candidate] * _FOR_EACH_BETTER_ON_ITS_PAGE ** taken_from_page[candidate.page]
            places_taken.add(place)
            taken_from_page[candidate.page] += 1
    best = heapq.nlargest(count, final, key=final.__getitem__)
    return [_result(connection, candidate, query) for candidate in best]


def likeliest_pages(connection: sqlite3.Connection, scope: Scope, query: str, count: int) -> list[int]:
    """The pages likeliest to answer a query. Unread ones take part, by what links and listings say of them."""
    terms = _terms(query)
    scores = _page_scores(connection, "label_words", terms)
    for page, score in _page_scores(connection, "listed_words", terms).items():
        scores[page] += score
    addresses = dict(connection.execute("SELECT id, address FROM pages WHERE state IN ('read', 'unread')"))
    described = [page for page in scores if page in addresses]
    described.sort(key=lambda page: scores[page] * _standing(addresses[page], scope), reverse=True)
    with_text = [result.page for result in search(connection, scope, query, count // 4)]
    return list(dict.fromkeys(with_text + described))[:count]


def _terms(query: str) -> list[_Term]:
    """What to look for. Each word is quoted, so that none is taken for an operator."""
    words = query_words(query)
    weights = {part.lower(): _FOR_A_PART_OF_A_WORD for word in words for part in parts_of(word)}
    weights |= {word.lower(): 1.0 for word in words}
    terms = [_Term(f'"{word}"', weight) for word, weight in weights.items()]
    for first, second in pairwise(words):
        terms.append(_Term(f'NEAR("{first}" "{second}", 3)', _FOR_TWO_WORDS_TOGETHER, is_pair=True))
    return terms


def _section_scores(connection: sqlite3.Connection, terms: list[_Term]) -> _Scores:
    """Score sections by their own words, by those elsewhere on their page, and by those of the links to that page."""
    page_of: dict[int, int] = dict(connection.execute("SELECT id, page FROM sections ORDER BY id"))
    by_own_words: _Scores = defaultdict(float)
    by_page: _Scores = defaultdict(float)
    for term in terms:
        best_on_page: _Scores = defaultdict(float)
        for section, score in _matches(connection, "section_words", term, len(page_of)).items():
            by_own_words[section] += score
            best_on_page[page_of[section]] = max(best_on_page[page_of[section]], score)
        for page, score in best_on_page.items():
            by_page[page] += score
    by_links = _page_scores(connection, "label_words", terms)
    for section, page in page_of.items():
        if page in by_links and page not in by_page:  # Only its links describe it, so its first section stands for it.
            by_own_words[section] = by_page[page] = 0
    scores = {}
    for section, score in by_own_words.items():
        page = page_of[section]
        scores[section] = score + _FOR_WORDS_ON_THE_SAME_PAGE * by_page[page] + _FOR_WORDS_OF_LINKS * by_links[page]
    return scores


def _page_scores(connection: sqlite3.Connection, table: str, terms: list[_Term]) -> _Scores:
    """Score pages by a table that has one row of words for each."""
    (row_count,) = connection.execute(f"SELECT count(*) FROM {table}_docsize").fetchone()
    scores: _Scores = defaultdict(float)
    for term in terms:
        for page, score in _matches(connection, table, term, row_count).items():
            scores[page] += score
    return scores


def _matches(connection: sqlite3.Connection, table: str, term: _Term, row_count: int) -> _Scores:
    """The rows that have a term, each with its weighted BM25 score.

    SQLite gives no weight to a word that half the rows have, as many do on a small site, so ours replaces its rarity.
    """
    arguments = [table]
    if table == "section_words":
        arguments += map(str, _COLUMN_WEIGHTS.values())
    query = f"SELECT rowid, -bm25({', '.join(arguments)}) FROM {table}(?)"
    scores: _Scores = dict(connection.execute(query, (term.expression,)))
    weight = term.weight * rarity(row_count, len(scores))
    if term.is_pair:
        return dict.fromkeys(scores, weight)
    sqlites_rarity = max(math.log((row_count - len(scores) + 0.5) / (len(scores) + 0.5)), 1e-6)
    return {row: weight * score / sqlites_rarity for row, score in scores.items()}


def _candidates(connection: sqlite3.Connection, scores: _Scores) -> list[_Candidate]:
    rows = connection.execute(
        """SELECT sections.id, page, address, fragment, heading, title FROM sections JOIN pages ON pages.id = page
        WHERE sections.id IN (SELECT value FROM json_each(?))""",
        (json.dumps(heapq.nlargest(_CANDIDATES, scores, key=scores.__getitem__)),),
    )
    return [_Candidate(*row) for row in rows]


def _standing(address: str, scope: Scope) -> float:
    path = scope.inner_path(address)
    return _WHEN_SECONDARY if is_history(path) or is_index(path) else 1


def _is_named(heading: str, query: str) -> bool:
    """Whether a heading is the name that was asked for, with or without its module, parameters or number.

    >>> _is_named("shutil.copytree(src, dst)", "copytree"), _is_named("9.4. String Functions", "string functions")
    (True, True)
    """
    name = _SECTION_NUMBER.sub("", heading).partition("(")[0].partition(" — ")[0]
    wanted = letters_of(query)
    if " " in query:
        return letters_of(name) == wanted
    words = WORD.findall(name)
    return any(letters_of("".join(words[start:])) == wanted for start in range(len(words)))


def _result(connection: sqlite3.Connection, found: _Candidate, query: str) -> Result:
    (text,) = connection.execute("SELECT body FROM section_words WHERE rowid = ?", (found.section,)).fetchone()
    url = found.address
    if found.fragment:
        url += "#" + quote(found.fragment, safe=":/@!$&()*+,;=")
    return Result(found.page, url, _title_of(found), snippet(text, query_words(query)))


def _title_of(found: _Candidate) -> str:
    """The page's title without the site's name, and then the section's heading if that says more."""
    page_title = _SITE_NAME.sub("", found.page_title)
    if not page_title:
        return found.heading
    if letters_of(found.heading) in letters_of(page_title):
        return page_title
    return f"{one_line(page_title, _LONGEST_PAGE_TITLE)} › {found.heading}"
