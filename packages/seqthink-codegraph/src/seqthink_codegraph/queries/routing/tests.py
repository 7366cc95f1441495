"""The tests that make requests, whichever routes those reach."""

import re

from seqthink_codegraph.index.graph import Graph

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
