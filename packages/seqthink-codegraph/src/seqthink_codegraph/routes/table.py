"""Flattens a project's routers into one table of routes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from seqthink_codegraph.routes.code import Function
from seqthink_codegraph.routes.framework import Dialect, Framework
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import ANY_METHOD, ELSEWHERE, MOUNTED, Gap, Handler, Place, Route, RouteTable
from seqthink_codegraph.routes.patterns import COMPUTED, HOLE, Pattern, Piece
from seqthink_codegraph.routes.sources import Sources
from seqthink_codegraph.routes.values import Entry, Router

_COMPUTED_PATH = "the path is computed at run time"
_COMPUTED_PREFIX = "a part of the path is computed at run time"
_NOT_MOUNTED = "nothing was seen to mount this router, so its prefix is unknown"
_MOST_PASSES = 3
_MOST_CALLERS = 40
"""A helper's name that more files than this spell is too common to tell its callers by."""
_MOST_ROUTES = 50_000


@dataclass(frozen=True)
class _Way:
    """How a router is reached from the top of the application."""

    pieces: tuple[Piece, ...] = ()
    places: tuple[Place, ...] = ()
    namespaces: tuple[str, ...] = ()
    methods: Sequence[str] = ()
    routers: tuple[Router, ...] = ()
    origins: frozenset[Function | None] = frozenset()
    gaps: tuple[Gap, ...] = ()

    @property
    def has_path(self) -> bool:
        return all(gap.reason != _COMPUTED_PATH for gap in self.gaps)


class _Candidate(NamedTuple):
    route: Route
    way: _Way


def find_routes(sources: Sources, frameworks: Sequence[Framework]) -> RouteTable:
    table = RouteTable()
    for dialect in dict.fromkeys(framework.dialect for framework in frameworks):
        run = _acted_out(sources, dialect, [framework for framework in frameworks if framework.dialect is dialect])
        _add_routes(table, run)
    table.gaps = sorted(set(table.gaps))
    return table


def _add_routes(table: RouteTable, run: Interpreter) -> None:
    """Adds what one pass found to the table.

    A function that was entered with guessed arguments may leave a gap at a line. That gap is dropped if a real call
    of the function gave a route or a router at the same line.
    """
    candidates = _without_guesses(_candidates(run))
    served = {route.place for route, way in candidates if way.has_path and route.handler.name != ELSEWHERE}
    mounted = {entry.place for router in run.routers for entry in router.entries if isinstance(entry.target, Router)}
    table.gaps += [Gap(*place, reason) for place, reason in run.guessed_gaps.items() if place not in served | mounted]
    table.gaps += [Gap(*place, reason) for place, reason in run.gaps.items()]
    for route, way in candidates:
        if route.handler.name == MOUNTED:
            table.mounts.append(route)
            continue
        if way.has_path:
            (table.others if route.handler.name == ELSEWHERE else table.routes).append(route)
        if way.has_path or route.place not in served or way.origins == {None}:
            table.gaps += way.gaps


def _acted_out(sources: Sources, dialect: Dialect, frameworks: Sequence[Framework]) -> Interpreter:
    """A pass may show that some helpers build routes from their arguments. The next one takes in their callers."""
    helpers: set[str] = set()
    for _ in range(_MOST_PASSES):
        run = Interpreter(sources, dialect, frameworks, helpers)
        run.act_out()
        new = {name for name in run.helpers - helpers if 1 < _count_files_calling(run, name) <= _MOST_CALLERS}
        if not new:
            break
        helpers |= new
    return run


def _count_files_calling(run: Interpreter, name: str) -> int:
    """How many files spell a function's name, counting the one that defines it."""
    return len(run.files_matching(re.compile(rb"%b\b" % re.escape(name.encode())))) if name else 0


def _candidates(run: Interpreter) -> list[_Candidate]:
    """The routes below every router that is not mounted in another."""
    mounted = {entry.target for router in run.routers for entry in router.entries}
    mounting_unknown = {router.framework for router in run.routers if router.has_unknown_mounts}
    candidates: list[_Candidate] = []
    for router in run.routers:
        if router not in mounted:
            way = _Way()
            if not router.is_application:
                way = _Way(pieces=(HOLE,), gaps=(Gap(*router.place, _NOT_MOUNTED),))
            elif router.framework in mounting_unknown and not _mounts_unknown(router, set()):
                way = _Way(pieces=(HOLE,))  # It may be the one that is mounted there, and that is a gap already.
            for candidate in _below(run, router, way, router.prefix, router.name):
                if len(candidates) >= _MOST_ROUTES:
                    run.add_gap(router.place, "it has too many routes to list")
                    break
                candidates.append(candidate)
    return candidates


def _mounts_unknown(router: Router, seen: set[Router]) -> bool:
    """Whether a router, or one below it, mounts something that could not be followed."""
    seen.add(router)
    children = (entry.target for entry in router.entries if isinstance(entry.target, Router))
    return router.has_unknown_mounts or any(child not in seen and _mounts_unknown(child, seen) for child in children)


def _below(run: Interpreter, router: Router, way: _Way, prefix: str, namespace: str) -> Iterator[_Candidate]:
    """The routes of a router and of those mounted in it. `prefix` and `namespace` are the ones that it gets here."""
    if router in way.routers:
        return
    way = _extended(run, way, router, Entry(prefix, router, router.place, router.methods))
    way = replace(way, routers=(*way.routers, router), namespaces=(*way.namespaces, namespace))
    for entry in router.entries:
        onward = _extended(run, way, router, entry)
        if isinstance(entry.target, Router):
            child = entry.target
            child_prefix = "" if entry.replaces_prefix else child.prefix
            yield from _below(run, child, onward, child_prefix, entry.name or child.name)
            continue
        own_path = entry.path or prefix
        if HOLE in own_path and not own_path.strip(f"/{HOLE}"):
            onward = replace(onward, gaps=(Gap(*entry.place, _COMPUTED_PATH),))
        framework = router.framework
        pattern = Pattern.of(onward.pieces, keeps_final_slash=framework.keeps_final_slash)
        name = _full_name(way.namespaces, entry.name)
        for method in onward.methods or [ANY_METHOD]:
            in_order = framework.first_match_wins
            route = Route(method, pattern, entry.target, entry.place, name, entry.view, in_order, onward.places)
            yield _Candidate(route, onward)


def _full_name(namespaces: Sequence[str], name: str) -> str:
    """A route's name after those of its routers. Empty if it has none, or if a part is computed.

    >>> _full_name(["", "shop"], "index")
    'shop:index'
    """
    if not name:
        return ""
    full_name = ":".join(part for part in (*namespaces, name) if part)
    return "" if HOLE in full_name else full_name


def _extended(run: Interpreter, way: _Way, router: Router, entry: Entry) -> _Way:
    """The way after one more path, prefix or restriction of methods."""
    syntax = entry.syntax or router.framework.syntax
    pieces = syntax(entry.path, run.converters)
    if pieces and router.framework.joins_with_slash:
        pieces.insert(0, "/")
    gaps = (*way.gaps, Gap(*entry.place, _COMPUTED_PREFIX)) if HOLE in entry.path else way.gaps
    return replace(
        way,
        pieces=(*way.pieces, *pieces),
        places=(*way.places, entry.place) if entry.path else way.places,
        methods=entry.methods or way.methods,
        origins=way.origins | {entry.origin},
        gaps=gaps,
    )


def _without_guesses(candidates: list[_Candidate]) -> list[_Candidate]:
    """Drops each route that the same line also gave with a better known path.

    A function that was entered on a guess may later be reached from its real caller, which knows the prefix.
    """
    rivals: dict[tuple[Place, Handler, str], list[_Candidate]] = {}
    for candidate in candidates:
        route = candidate.route
        same_line = rivals.setdefault((route.place, route.handler, route.method), [])
        if not any(_knows_as_much(rival, candidate) for rival in same_line):
            same_line[:] = [rival for rival in same_line if not _knows_as_much(candidate, rival)]
            same_line.append(candidate)
    kept = {candidate.route for same_line in rivals.values() for candidate in same_line}
    served = {route.place for route in kept if route.handler.name != ELSEWHERE}
    kept -= {route for route in kept if route.handler.name == ELSEWHERE and route.place in served}
    return [candidate for candidate in candidates if candidate.route in kept]


def _knows_as_much(better: _Candidate, other: _Candidate) -> bool:
    """Of two routes from one line: whether `other` is the same as `better`, but for unknown parts of its path."""
    if better.route.pattern == other.route.pattern:
        return True
    if better.way.origins == other.way.origins and len(better.way.gaps) == len(other.way.gaps):
        return False
    if COMPUTED in other.route.pattern.pieces and COMPUTED not in better.route.pattern.pieces:
        return True
    path, other_path = str(better.route.pattern), str(other.route.pattern)
    if path == other_path:
        return len(better.way.gaps) <= len(other.way.gaps)
    return path.rstrip("/").endswith(other_path.rstrip("/"))
