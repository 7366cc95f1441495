"""Finds code by the words in it: BM25 over whole files and over single symbols, fused by rank."""

import itertools
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.symbols.model import Symbol
from seqthink_common.ranking.words import WORD, parts_of, stem

_MOST_TERMS = 300
_MOST_HITS = 1000
_FUSION = 4
"""The larger, the less a first place in one ranking counts against good places in both."""
_TABLES = ("files", "symbols")
_CREATE = "CREATE VIRTUAL TABLE {table} USING fts5(path, name, body)"
_INSERT = "INSERT INTO {table} (rowid, path, name, body) VALUES (?, ?, ?, ?)"
_DELETE = "DELETE FROM {table} WHERE rowid = ?"
# A word counts twice in the path, and three times in the symbol's name.
_SEARCH = "SELECT rowid FROM {table} WHERE {table} MATCH ? ORDER BY bm25({table}, 2, 3, 1) LIMIT ?"


class Hit(NamedTuple):
    score: float
    symbols: list[Symbol]
    """The file's symbols that match, the best first."""


class _Row(NamedTuple):
    path: str
    symbol: Symbol | None
    """None for the whole file."""

    @property
    def table(self) -> str:
        return "symbols" if self.symbol else "files"


class _IndexedFile(NamedTuple):
    key: str
    """The key of its outline when it was read."""
    row_ids: list[int]


class WordIndex:
    """Follows some of a project's files from graph to graph. Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sql: sqlite3.Connection | None = None
        self._files: dict[str, _IndexedFile] = {}
        self._rows: dict[int, _Row] = {}
        self._row_ids = itertools.count()

    def search(self, graph: Graph, text: str, paths: list[str]) -> dict[str, Hit]:
        """Rank the files in `paths` for `text`. Each hit has its matching symbols."""
        terms = list(dict.fromkeys(_Terms().of(text).split()))[:_MOST_TERMS]
        if not terms:
            return {}
        query = " OR ".join(f'"{term}"' for term in terms)
        scores: dict[str, float] = defaultdict(float)
        symbols: dict[str, list[Symbol]] = defaultdict(list)
        with self._lock:
            sql = self._updated(graph, {path: graph.outlines[path].key for path in paths})
            for table in _TABLES:
                found = sql.execute(_SEARCH.format(table=table), (query, _MOST_HITS))
                rows = [self._rows[row_id] for (row_id,) in found]
                for place, path in enumerate(dict.fromkeys(row.path for row in rows)):
                    scores[path] += 1 / (_FUSION + place)
                for row in rows:
                    if row.symbol:
                        symbols[row.path].append(row.symbol)
        return {path: Hit(score, symbols[path]) for path, score in scores.items()}

    def close(self) -> None:
        with self._lock:
            if self._sql:
                self._sql.close()

    def _updated(self, graph: Graph, keys: Mapping[str, str]) -> sqlite3.Connection:
        """The database, holding the files in `keys` as they are now, and no others."""
        if self._sql is None:
            self._sql = sqlite3.connect("", check_same_thread=False)  # A temporary file, once it outgrows its cache.
            for table in _TABLES:
                self._sql.execute(_CREATE.format(table=table))
        with self._sql as sql:
            for path, indexed in list(self._files.items()):
                if keys.get(path) != indexed.key:
                    self._remove(sql, path)
            terms = _Terms()
            for path in sorted(keys.keys() - self._files.keys()):
                self._add(sql, graph, path, terms)
        return self._sql

    def _remove(self, sql: sqlite3.Connection, path: str) -> None:
        for row_id in self._files.pop(path).row_ids:
            sql.execute(_DELETE.format(table=self._rows.pop(row_id).table), (row_id,))

    def _add(self, sql: sqlite3.Connection, graph: Graph, path: str, terms: "_Terms") -> None:
        indexed = self._files[path] = _IndexedFile(graph.outlines[path].key, [])
        path_terms = terms.of(path)
        for symbol, body in _documents(graph, path, terms):
            row_id = next(self._row_ids)
            row = self._rows[row_id] = _Row(path, symbol)
            indexed.row_ids.append(row_id)
            name_terms = terms.of(symbol.name) if symbol else ""
            sql.execute(_INSERT.format(table=row.table), (row_id, path_terms, name_terms, body))


class _Terms(dict[str, str]):
    """Turns text into the terms that are indexed, and remembers those of each word.

    A name gives its parts and the whole, so that `QuerySet`, `query_set` and `queryset` all meet.

    >>> _Terms().of("QuerySet caching")
    'queri set queryset cach'
    """

    def of(self, text: str) -> str:
        return " ".join(map(self.__getitem__, WORD.findall(text)))

    def __missing__(self, word: str) -> str:
        parts = parts_of(word) or [word]
        if len(parts) > 1:
            parts.append(word.replace("_", ""))
        self[word] = " ".join(stem(part.casefold()) for part in parts)
        return self[word]


def _documents(graph: Graph, path: str, terms: _Terms) -> Iterator[tuple[Symbol | None, str]]:
    """The terms of each symbol without the symbols inside it, and then those of the whole file."""
    outline = graph.outlines[path]
    lines = []
    if not outline.skipped:
        lines = graph.text(path).decode(errors="replace").split("\n")
    bodies = []
    for symbol in reversed(outline.symbols):
        if symbol.kind == "variable" and "." in symbol.name:  # A field counts as part of its class.
            continue
        own_lines = slice(symbol.line - 1, symbol.last_line)
        bodies.append(terms.of("\n".join(lines[own_lines])))
        lines[own_lines] = [""] * len(lines[own_lines])
        yield symbol, bodies[-1]
    yield None, " ".join([*bodies, terms.of("\n".join(lines))])
