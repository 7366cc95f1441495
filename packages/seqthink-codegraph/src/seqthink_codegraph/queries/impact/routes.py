"""The routes that a change affects, and the tests that request them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.impact.units import Unit, path_of, units_of
from seqthink_codegraph.queries.routing.table import route_table, routes_in
from seqthink_codegraph.routes.model import INLINE, Handler, Route
from seqthink_codegraph.symbols.facts import Definition


class Requesting(NamedTuple):
    """Test files, the best first."""

    directly: list[str]
    """Those that request a route whose own handler or path has changed."""
    indirectly: list[str]


def affected_routes(graph: Graph, changed: Sequence[Unit], users: Sequence[Unit]) -> dict[Route, bool]:
    """Nearest first, each with whether the change is to its own handler or path."""
    affected = dict.fromkeys(_served_by(graph, changed), True)
    changed_units = set(changed)
    changed_files = set(map(path_of, changed))
    for route in route_table(graph).routes:
        places = [place for place in route.way if place.file in changed_files]
        if any(units_of(graph, path).around_lines(line, line) in changed_units for path, line in places):
            affected.setdefault(route, True)
    names = {unit.name.encode() for unit in users if isinstance(unit, Definition)}
    for route in _served_by(graph, users):
        if _may_use(graph, route.handler, names):
            affected.setdefault(route, False)
    return affected


def _served_by(graph: Graph, units: Iterable[Unit]) -> Iterator[Route]:
    served_views: set[Unit | None] = set()
    for unit in units:
        if unit in served_views:
            continue  # A class counts as a user of its methods, and one of those was reached first.
        path = path_of(unit)
        routes = [route for route in routes_in(graph, path) if _unit_of(graph, route.handler, path) is unit]
        if not routes and isinstance(unit, Definition):  # A view's other methods, such as `get_queryset`, serve all.
            routes = [route for route in routes_in(graph, path) if _is_inside(unit, _unit_of(graph, route.view, path))]
        served_views.update(_unit_of(graph, route.view, path) for route in routes)
        yield from routes


def _may_use(graph: Graph, handler: Handler, names: set[bytes]) -> bool:
    """An inline handler shares its unit with its neighbours, so only its own text tells whether it is affected."""
    if handler.name != INLINE:
        return True
    lines = graph.text(handler.file).split(b"\n")[handler.line - 1 : handler.last_line]
    return not names.isdisjoint(re.findall(rb"[\w$]+", b"\n".join(lines)))


def _unit_of(graph: Graph, handler: Handler | None, path: str) -> Unit | None:
    """The unit that holds a handler, if that is in some file."""
    if handler is None or handler.file != path:
        return None
    return units_of(graph, path).around_lines(handler.line, handler.line)


def _is_inside(inner: Definition, outer: Unit | None) -> bool:
    return isinstance(outer, Definition) and outer.span[0] <= inner.start < outer.span[1]


def requesting_tests(graph: Graph, routes: Mapping[Route, bool], deadline: float) -> Requesting:
    """Those that spell the routes most often come first."""
    from seqthink_codegraph.queries.routing.requests import tests_requesting  # Most projects never need it.

    direct: Counter[str] = Counter()
    indirect: Counter[str] = Counter()
    for path, counts in tests_requesting(graph, routes, deadline).items():
        for route, count in counts.items():
            (direct if routes[route] else indirect)[path] += count
    return Requesting([path for path, _ in direct.most_common()], [path for path, _ in indirect.most_common()])
