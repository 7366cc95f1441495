"""Finds the handlers that a caller means by a request, such as `POST /users/42`."""

import difflib
from typing import Any, NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages.frameworks import KNOWN_FRAMEWORKS
from seqthink_codegraph.queries.names.definitions import Found, own_name
from seqthink_codegraph.queries.routing.table import route_table, stand_in_for
from seqthink_codegraph.routes.matching import Fit, Match, Request, matches, path_of
from seqthink_codegraph.routes.model import ELSEWHERE, Gap, Handler, Route, RouteTable
from seqthink_common.server.replies import without_empty

_MOST_SUGGESTIONS = 5
_SIMILAR_ENOUGH = 0.5
_NOTES = {
    Fit.LOOSE: "No route fits exactly. This one differs in case, in a final slash, or in the type of a parameter.",
    Fit.AFTER_PREFIX: "It fits if the path starts with a prefix that is only known at run time.",
}


class Handlers(NamedTuple):
    routes: dict[Found, list[Route]]
    """Each handler with its routes that fit. The one that would serve the request comes first."""
    notes: list[str]
    suggestions: list[str]
    gaps: list[Gap]


def find_handlers(graph: Graph, request: Request, path: str | None) -> Handlers:
    """With `path`, only among the routes that this file serves or registers."""
    table = route_table(graph)
    every_route = [
        route for route in (*table.routes, *table.others) if path in (None, route.handler.file, route.place.file)
    ]
    fitting = matches(every_route, request)
    own = [match for match in fitting if match.route.handler.name != ELSEWHERE]
    routes: dict[Found, list[Route]] = {}
    for match in own:
        routes.setdefault(_definition_of(graph, match.route.handler), []).append(match.route)
    return Handlers(
        routes,
        notes=_notes(table, fitting, request),
        suggestions=[] if fitting else _similar(table, request),
        gaps=_gaps(table, fitting),
    )


def described(routes: list[Route]) -> dict[str, Any]:
    """What a handler's description gains when it was asked for by a request."""
    place = routes[0].place
    is_beside_handler = place.file == routes[0].handler.file and 0 <= routes[0].handler.line - place.line <= 1
    registered = None if is_beside_handler else f"{place.file}:{place.line}"
    view, handler = routes[0].view, routes[0].handler
    is_inherited = view is not None and handler.name.partition(".")[0] != view.name
    return without_empty(
        routes=list(dict.fromkeys(route.label for route in routes)),
        registered=registered,
        view=f"{view.name} at {view.file}:{view.line}" if view and is_inherited else None,
    )


def _definition_of(graph: Graph, handler: Handler) -> Found:
    name = own_name(handler.name)
    for symbol in reversed(graph.outlines[handler.file].symbols):
        if own_name(symbol.name) == name and symbol.line <= handler.line <= symbol.last_line:
            return Found(handler.file, symbol)
    for definition in graph.facts(handler.file).named.get(name, ()):  # An outline leaves out nested functions.
        if definition.symbol and definition.line == handler.line:
            return Found(handler.file, definition.symbol)
    return Found(handler.file, stand_in_for(graph, handler))


def _notes(table: RouteTable, fitting: list[Match], request: Request) -> list[str]:
    """What a caller must know about how well the first route fits."""
    if not (table.routes or table.others or table.mounts):
        return [f"No routes were found in this project. They are read for {KNOWN_FRAMEWORKS}."]
    if not fitting:
        return ["No route that was found fits this request.", *_mounts_above(table, request)]
    first = fitting[0].route
    notes = [_NOTES[fitting[0].fit]] if fitting[0].fit in _NOTES else []
    if first.handler.name == ELSEWHERE:
        where = f"{first.place.file}:{first.place.line}"
        notes.append(f"{first.label} is registered at {where}, with a handler that is not known to be in the project.")
    rivals = {match.route.handler for match in fitting if match.route.label == first.label}
    if len(rivals) > 1:
        notes.append("Several handlers have this route. Which one serves it depends on what is mounted at run time.")
    return notes


def _mounts_above(table: RouteTable, request: Request) -> list[str]:
    """A note for each dependency whose routes, which are not read, are mounted above the request's path."""
    notes = []
    for mount in table.mounts:
        ends = [end for end, character in enumerate(f"{request.path}/", 1) if character == "/"]
        if any(mount.pattern.loose.fullmatch(request.path[:end]) for end in ends):
            where = f"{mount.place.file}:{mount.place.line}"
            notes.append(f"A library may serve it: {where} mounts one's routes under {mount.label}.")
    return notes


def _similar(table: RouteTable, request: Request) -> list[str]:
    """The same path with other methods, or else the paths that are spelled most like it."""
    routes = [match.route for match in matches(table.routes, request._replace(method=""))]
    if not routes:
        by_path: dict[str, list[Route]] = {}
        for route in table.routes:
            by_path.setdefault(path_of(str(route.pattern)), []).append(route)
        for path in difflib.get_close_matches(request.path, by_path, _MOST_SUGGESTIONS, _SIMILAR_ENOUGH):
            routes += by_path[path]
    return list(dict.fromkeys(route.label for route in routes))[:_MOST_SUGGESTIONS]


def _gaps(table: RouteTable, fitting: list[Match]) -> list[Gap]:
    """With an exact fit, only those in the route's own path matter."""
    if fitting and fitting[0].fit == Fit.EXACT:
        return [gap for gap in table.gaps if (gap.file, gap.line) in fitting[0].route.way]
    return table.gaps
