"""Which tests to run for a change, and in what order."""

import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.impact.changes import Change
from seqthink_codegraph.queries.impact.dependents import Steps
from seqthink_codegraph.queries.impact.strings import NAME_IN_STRING

_MOST_COMPARED = 50
"""Only so many of the changed files and symbols are compared with each test's name and text."""


class _Place(NamedTuple):
    """Sorts a test. Each field decides only among the tests that are equal in those before it."""

    distance: float
    is_unchanged: bool
    is_named_otherwise: bool
    negative_mention_count: int
    import_depth: int


def in_order(
    graph: Graph, tests: Sequence[str], change: Change, distances: Mapping[str, int], steps: Steps
) -> list[str]:
    """The nearest tests first. Among equals, those that are named after the changed files, or mention the change."""
    stems = {PurePosixPath(path).stem.strip("_").casefold() for path in change.files[:_MOST_COMPARED]}
    words: set[bytes] = set()
    for name in change.symbols[:_MOST_COMPARED]:
        words.update(name.encode().split(b"."))

    def place_of(path: str) -> _Place:
        file_name = PurePosixPath(path).name.casefold()
        text = graph.text(path)
        return _Place(
            distance=distances.get(path, math.inf),
            is_unchanged=steps[path].depth > 0,
            is_named_otherwise=not any(stem in file_name for stem in stems),
            negative_mention_count=-sum(text.count(word) for word in words),
            import_depth=steps[path].depth,
        )

    return sorted(tests, key=place_of)


def tests_naming(graph: Graph, change: Change, reached: Collection[str]) -> list[str]:
    """The tests with a string that may start the changed code, as `call_command("send_alerts")` does.

    Such a string is the name of a changed function or class, or of an affected file that nothing imports.
    """
    names = {PurePosixPath(path).stem for path in reached if path not in graph.importers and not graph.is_test(path)}
    for path in change.files:
        if path in graph.outlines and path not in change.parts:
            symbols = graph.outlines[path].symbols
            names.update(symbol.name for symbol in symbols if symbol.kind in ("function", "class"))
    names.update(change.symbols)
    tests = filter(graph.is_test, graph.outlines)
    return [path for path in tests if not names.isdisjoint(graph.per_file(_names_in_strings, path))]


def _names_in_strings(text: bytes) -> set[str]:
    return {match["name"].decode() for match in NAME_IN_STRING.finditer(text)}
