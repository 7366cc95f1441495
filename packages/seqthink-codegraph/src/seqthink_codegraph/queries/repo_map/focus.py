"""The files and symbols that a map's focus points at."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.project import Project
from seqthink_codegraph.index.words import Hit
from seqthink_codegraph.languages import is_test
from seqthink_codegraph.queries.paths import Locator
from seqthink_codegraph.queries.repo_map.ranking import weight_of

_LONGEST_PATH = 1000
_FEW_SOURCES = 5
"""Tests are searched only when fewer source files than this match."""
_TEST_SHARE = 0.01
"""What a test's score is worth beside a source file's."""
_BESIDE_TESTS = re.compile(r"(?:^|/)(?:tests|__tests__|testdata|js_tests|spec)/")


class Focus(NamedTuple):
    terms: Sequence[str]
    named: dict[str, float]
    """The files that a term names by path or by a symbol, each with a weight."""
    hits: dict[str, Hit]
    """The files whose text fits the other terms."""
    unmatched: list[str]
    """Those other terms, if no file fits them."""


def read_focus(graph: Graph, project: Project, locator: Locator, terms: Sequence[str]) -> Focus:
    named: dict[str, float] = {}
    free_text = []
    for term in terms:
        files = _named_files(graph, locator, term)
        if not files:
            free_text.append(term)
        for path in files:
            named[path] = named.get(path, 0) + weight_of(path) / len(files)
    if not free_text:
        return Focus(terms, named, hits={}, unmatched=[])
    hits = _search(graph, project, "\n".join(free_text))
    if not hits:
        return Focus(terms, named, hits, unmatched=free_text)
    return Focus(terms, named, hits, unmatched=[])


def _named_files(graph: Graph, locator: Locator, term: str) -> list[str]:
    """The source files that a term is the path of, or else those that define it."""
    if len(term) > _LONGEST_PATH or "\n" in term:
        return []
    files = [path for path in locator.matching(term) if path in graph.outlines]
    if files:
        return files
    if term.isalpha() and term.islower():  # `QuerySet` is a symbol, whereas `csrf` may as well be a subject.
        return []
    ending = f".{term}"
    for path, outline in graph.outlines.items():
        if any(symbol.name == term or symbol.name.endswith(ending) for symbol in outline.symbols):
            files.append(path)
    return files


def _search(graph: Graph, project: Project, text: str) -> dict[str, Hit]:
    sources, tests = [], []
    for path in graph.outlines:
        if is_test(path) or _BESIDE_TESTS.search(path):
            tests.append(path)
        else:
            sources.append(path)
    hits = project.source_words.search(graph, text, sources)
    if len(hits) < _FEW_SOURCES:
        for path, hit in project.test_words.search(graph, text, tests).items():
            hits[path] = hit._replace(score=hit.score * _TEST_SHARE)
    return hits
