"""A project's routes, found when a query first needs them."""

from collections.abc import Sequence
from typing import Any

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages.frameworks import frameworks_of
from seqthink_codegraph.queries.excerpts import excerpt
from seqthink_codegraph.routes.model import Gap, Handler, Route, RouteTable
from seqthink_codegraph.routes.sources import Sources
from seqthink_codegraph.symbols.model import Symbol

_MOST_ON_A_DEFINITION = 20
_MOST_GAPS = 5


def sources_of(graph: Graph) -> Sources:
    return Sources(graph.files, graph.outlines, graph.import_links, graph.text, graph.is_test)


def route_table(graph: Graph) -> RouteTable:
    return graph.derived(_find)


def _find(graph: Graph) -> RouteTable:
    sources = graph.derived(sources_of)
    frameworks = frameworks_of(sources)
    if not frameworks:
        return RouteTable()
    from seqthink_codegraph.routes.table import find_routes  # Most projects never need it.

    return find_routes(sources, frameworks)


def labels_of(graph: Graph, path: str, symbol: Symbol, *, as_view: bool = True) -> list[str]:
    """The routes that a definition serves, such as `GET /users`. With `as_view`, a class has those of its methods."""
    labels = []
    for route in routes_in(graph, path):
        if _is_defined_by(route.handler, path, symbol) or (as_view and _is_defined_by(route.view, path, symbol)):
            labels.append(route.label)
    return list(dict.fromkeys(labels))


def _is_defined_by(handler: Handler | None, path: str, symbol: Symbol) -> bool:
    if handler is None or handler.file != path or not symbol.line <= handler.line <= symbol.last_line:
        return False
    return handler.name.rpartition(".")[2] == symbol.name.rpartition(".")[2]


def described_routes(graph: Graph, path: str, symbol: Symbol) -> dict[str, Any]:
    """`routes`, for the description of a handler."""
    labels = labels_of(graph, path, symbol)
    described: dict[str, Any] = {"routes": labels[:_MOST_ON_A_DEFINITION]} if labels else {}
    if len(labels) > _MOST_ON_A_DEFINITION:
        described["routeCount"] = len(labels)
    return described


def add_route_gaps(reply: dict[str, Any], gaps: Sequence[Gap]) -> None:
    """Puts the first few places where routes may be missing or incomplete in a reply's `gaps`."""
    shown = [str(gap) for gap in gaps[:_MOST_GAPS]]
    if len(gaps) > _MOST_GAPS:
        shown.append(f"{len(gaps) - _MOST_GAPS:,} more, which export --format routes lists")
    if shown:
        reply["gaps"] = reply.get("gaps", {}) | {"routes": shown}


def stand_in_for(graph: Graph, handler: Handler) -> Symbol:
    """A symbol for a handler that has none, such as a function literal. Its line is its signature."""
    line = graph.text(handler.file).split(b"\n", handler.line)[handler.line - 1]
    return Symbol(handler.name, "function", handler.line, max(handler.line, handler.last_line), excerpt(line).strip())


def routes_in(graph: Graph, path: str) -> Sequence[Route]:
    """The routes whose handler or view is in a file."""
    return graph.derived(_by_file).get(path, ())


def _by_file(graph: Graph) -> dict[str, list[Route]]:
    by_file: dict[str, list[Route]] = {}
    for route in route_table(graph).routes:
        for path in {route.handler.file, (route.view or route.handler).file}:
            by_file.setdefault(path, []).append(route)
    return by_file
