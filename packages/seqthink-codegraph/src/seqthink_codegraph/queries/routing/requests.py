"""The tests that spell a route's address or name."""

import time
from collections import Counter
from collections.abc import Collection, Iterable

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages.frameworks import all_dialects
from seqthink_codegraph.queries.routing.table import route_table, sources_of
from seqthink_codegraph.routes.addresses import RouteFinder, spelled_in, telling_words
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import Route


def tests_requesting(graph: Graph, routes: Collection[Route], deadline: float) -> dict[str, Counter[Route]]:
    """The test files that spell the address or the name of some of these routes, with how often they do."""
    words = telling_words(routes)
    reached = graph.derived(_Reached)
    requesting = {}
    for path in filter(graph.is_test, graph.outlines):
        if time.monotonic() > deadline:
            break  # The rest are still among `tests_using_http`.
        if path in reached.by_file or _holds_any(graph.text(path).lower(), words):
            counts = Counter({route: count for route, count in reached.by(path).items() if route in routes})
            if counts:
                requesting[path] = counts
    return requesting


def _holds_any(text: bytes, words: Iterable[bytes]) -> bool:
    return any(word in text for word in words)


class _Reached:
    """The routes that each test file spells, for the files that have been asked about."""

    def __init__(self, graph: Graph) -> None:
        self.by_file: dict[str, Counter[Route]] = {}
        self._finder = RouteFinder(route_table(graph))
        # Tests in one language may request routes in another.
        self._readers = [Interpreter(graph.derived(sources_of), dialect, []) for dialect in all_dialects()]

    def by(self, path: str) -> Counter[Route]:
        if path not in self.by_file:
            readers = [run for run in self._readers if path.endswith(run.dialect.suffixes)]
            self.by_file[path] = self._finder.reached_by(spelled_in(readers[0], path)) if readers else Counter()
        return self.by_file[path]
