"""Finds code by the words in it: BM25 over whole files and over single symbols, fused by rank."""

import re
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.symbols.model import Symbol

_CAMEL_CASE = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WORD = re.compile(r"\w+")
_COMPOUND = re.compile(r"\b\w+?(?:[A-Z][a-z]|_)\w+")
_MOST_TERMS = 300
_MOST_HITS = 1000
_FUSION = 4
"""The larger, the less a first place in one ranking counts against good places in both."""
_TABLE = "CREATE VIRTUAL TABLE {} USING fts5(path, name, body, content='', tokenize='porter unicode61')"


class Hit(NamedTuple):
    score: float
    symbols: list[Symbol]
    """The best first."""


class WordIndex:
    """Follows a project from graph to graph. A file that changes gets new rows, and its old ones are passed over."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sql: sqlite3.Connection | None = None
        self._rows: list[tuple[str, str, Symbol | None]] = []
        self._indexed: set[tuple[str, str]] = set()

    def search(self, graph: Graph, text: str, paths: list[str]) -> dict[str, Hit]:
        """Among `paths`."""
        terms = list(dict.fromkeys(_WORD.findall(_spelled_out(text).replace("_", " ").casefold())))[:_MOST_TERMS]
        if not terms:
            return {}
        scores: dict[str, float] = defaultdict(float)
        symbols: dict[str, list[Symbol]] = defaultdict(list)
        wanted = {(path, graph.outlines[path].key) for path in paths}
        with self._lock:
            sql = self._updated(graph, wanted)
            for table in ("files", "symbols"):
                query = f"SELECT rowid FROM {table} WHERE {table} MATCH ? ORDER BY bm25({table}, 2, 3, 1) LIMIT ?"
                found = sql.execute(query, (" OR ".join(f'"{term}"' for term in terms), _MOST_HITS))
                rows = [self._rows[number] for (number,) in found if self._rows[number][:2] in wanted]
                for place, path in enumerate(dict.fromkeys(row[0] for row in rows)):
                    scores[path] += 1 / (_FUSION + place)
                for path, _, symbol in rows:
                    symbols[path] += [symbol] if symbol else []
        return {path: Hit(score, symbols[path]) for path, score in scores.items()}

    def close(self) -> None:
        with self._lock:
            if self._sql:
                self._sql.close()

    def _updated(self, graph: Graph, wanted: set[tuple[str, str]]) -> sqlite3.Connection:
        if self._sql is None:
            self._sql = sqlite3.connect("", check_same_thread=False)  # A temporary file, once it outgrows its cache.
            for table in ("files", "symbols"):
                self._sql.execute(_TABLE.format(table))
        with self._sql as sql:
            for path, key in sorted(wanted - self._indexed):
                for symbol, body in _documents(graph, path):
                    row = len(self._rows), _spelled_out(path), _spelled_out(symbol.name if symbol else ""), body
                    table = "symbols" if symbol else "files"
                    sql.execute(f"INSERT INTO {table} (rowid, path, name, body) VALUES (?, ?, ?, ?)", row)
                    self._rows.append((path, key, symbol))
                self._indexed.add((path, key))
        return self._sql


def _documents(graph: Graph, path: str) -> Iterator[tuple[Symbol | None, str]]:
    """The whole file, and each symbol without those inside it."""
    outline = graph.outlines[path]
    text = "" if outline.skipped else graph.text(path).decode(errors="replace")
    lines = _COMPOUND.sub(lambda word: _spelled_out(word[0]), text).split("\n")
    yield None, "\n".join(lines)
    for symbol in reversed(outline.symbols):
        if symbol.kind != "variable" or "." not in symbol.name:
            own = slice(symbol.line - 1, symbol.last_line)
            yield symbol, "\n".join(lines[own])
            lines[own] = [""] * len(lines[own])


def _spelled_out(text: str) -> str:
    """Each identifier as its parts and as one word, so that `QuerySet`, `query_set` and `queryset` all meet."""

    def both(word: re.Match[str]) -> str:
        parts = _CAMEL_CASE.sub(" ", word[0]).replace("_", " ").split()
        return " ".join([*parts, "".join(parts)] if len(parts) > 1 else parts)

    return _WORD.sub(both, text.encode(errors="replace").decode())
