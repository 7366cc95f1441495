"""The files and symbols that a map's focus points at."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.project import Project
from seqthink_codegraph.index.words import Hit
from seqthink_codegraph.languages import is_test
from seqthink_codegraph.queries.paths import Locator
from seqthink_codegraph.queries.ranking import weight_of

_LONGEST_PATH = 1000
_FEW_SOURCES = 5
"""Tests are searched only when fewer source files than this match."""
_TEST_SHARE = 0.01
_BESIDE_TESTS = re.compile(r"(?:^|/)(?:tests|__tests__|testdata|js_tests|spec)/")


class Focus(NamedTuple):
    named: dict[str, float]
    """The files that it names by path or by a symbol, each with a weight."""
    hits: dict[str, Hit]
    """The files whose text fits the rest of it."""
    unmatched: list[str]


def read_focus(graph: Graph, project: Project, locator: Locator, terms: Sequence[str]) -> Focus:
    named: dict[str, float] = {}
    words = []
    for term in terms:
        files = _named_files(graph, locator, term)
        named |= {path: named.get(path, 0) + weight_of(path) / len(files) for path in files}
        words += [] if files else [term]
    if not words:
        return Focus(named, {}, [])
    tests = {path for path in graph.outlines if is_test(path) or _BESIDE_TESTS.search(path)}
    text = "\n".join(words)
    hits = project.source_words.search(graph, text, [path for path in graph.outlines if path not in tests])
    if len(hits) < _FEW_SOURCES:
        in_tests = project.test_words.search(graph, text, sorted(tests))
        hits |= {path: hit._replace(score=hit.score * _TEST_SHARE) for path, hit in in_tests.items()}
    return Focus(named, hits, [] if hits else words)


def _named_files(graph: Graph, locator: Locator, term: str) -> list[str]:
    if len(term) > _LONGEST_PATH or "\n" in term:
        return []
    if files := [path for path in locator.matching(term) if path in graph.outlines]:
        return files
    if term.isalpha() and term.islower():  # `QuerySet` is a symbol, whereas `csrf` may as well be a subject.
        return []
    outlines, ending = graph.outlines.items(), f".{term}"
    return [path for path, one in outlines if any(f".{symbol.name}".endswith(ending) for symbol in one.symbols)]
