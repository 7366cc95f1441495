"""The tests that reach routes through HTTP."""

import re
import time
from collections import Counter
from collections.abc import Collection

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages.frameworks import all_dialects
from seqthink_codegraph.queries.routing.table import route_table, sources_of
from seqthink_codegraph.routes.addresses import RouteFinder, Spelled, spelled_in
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import Route

_USES_HTTP = re.compile(
    rb"""
    (?i:client)\.(?i:get|post|put|patch|delete|head|options|request|open|send|generic|exchange)
    | [Tt]est_?[Cc]lient | APIClient | supertest | chai-http | playwright | \bcy\.(?:visit|request)
    | Mock[Mm]vc | RestAssured | RestTemplate | WebApplicationFactory | HttpClient
    | httptest\. | http\.(?:NewRequest|Get\(|Post\() | \bfetch\( | \b(?:requests|httpx|axios)\.
    """,
    re.VERBOSE,
)
_A_PATH = re.compile(rb"""["'`}]/[\w{$%]""")


def tests_requesting(graph: Graph, routes: Collection[Route], deadline: float) -> dict[str, Counter[Route]]:
    """The test files that spell the address or the name of some of these routes, with how often they do."""
    finder = RouteFinder(route_table(graph), routes)
    telling_words = finder.telling_words()
    requesting = {}
    for path in filter(graph.is_test, graph.outlines):
        if time.monotonic() > deadline:
            break  # The rest are still among `tests_using_http`.
        if telling_words.search(graph.text(path)) and (counts := finder.reached_by(_spelled(graph, path))):
            requesting[path] = counts
    return requesting


def tests_using_http(graph: Graph) -> list[str]:
    """The test files that make requests, themselves or through a file that they import. Any may be redirected."""

    def makes_requests(path: str) -> bool:
        return path in graph.outlines and graph.per_file(_uses_http, path)

    found = []
    for path in filter(graph.is_test, graph.outlines):
        helpers = [helper for helper in graph.imports_of(path) if re.search("(?i)test|client|helper", helper)]
        if any(map(makes_requests, [path, *helpers])) or graph.per_file(_has_a_path, path):
            found.append(path)
    return found


def _uses_http(text: bytes) -> bool:
    return bool(_USES_HTTP.search(text))


def _has_a_path(text: bytes) -> bool:
    return bool(_A_PATH.search(text))


def _spelled(graph: Graph, path: str) -> Spelled:
    known = graph.derived(_spelled_by_file)
    if path not in known:
        readers = [run for run in graph.derived(_interpreters) if path.endswith(run.dialect.suffixes)]
        known[path] = spelled_in(readers[0], path) if readers else Spelled()
    return known[path]


def _spelled_by_file(graph: Graph) -> dict[str, Spelled]:
    return {}


def _interpreters(graph: Graph) -> list[Interpreter]:
    """One for every language, since tests in one may request routes in another. They know no frameworks."""
    return [Interpreter(graph.derived(sources_of), dialect, []) for dialect in all_dialects()]
