"""The reply of `get_impact`."""

import dataclasses
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import is_test, language_of, names_only_language_of
from seqthink_codegraph.queries.excerpts import abridged
from seqthink_codegraph.queries.heading import add_note, heading
from seqthink_codegraph.queries.impact.changes import Change, all_units
from seqthink_codegraph.queries.impact.dependents import Steps, chain_from, dependents
from seqthink_codegraph.queries.impact.reach import distances_to, users_of
from seqthink_codegraph.queries.impact.routes import affected_routes, requesting_tests
from seqthink_codegraph.queries.impact.steps import StepGraph
from seqthink_codegraph.queries.impact.tests import in_order, tests_naming
from seqthink_codegraph.queries.impact.units import Unit, path_of
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.queries.routing.table import route_table, routes_in
from seqthink_codegraph.queries.routing.tests import tests_using_http
from seqthink_codegraph.routes.model import Route

_REACH_SECONDS = 10
_INTERFACE_SECONDS = 10
_AFFECTED_IN_BRIEF = 10
_NOT_JUDGED = (
    "There was no time to follow every symbol, so all tests count as likely, and are ranked by names and imports. "
    "Asking again takes up that work."
)
_NO_LIKELY_TEST = (
    "No test is known to reach this change. That does not rule one out: a framework, a request or a subprocess can "
    "run code that no test names."
)


@dataclass
class Reached:
    """All that a change may affect."""

    graph: Graph
    change: Change
    steps: Steps
    files: list[str]
    """The changed files, and those that depend on them within the caller's depth. Nearest first."""
    deadline: float

    @cached_property
    def is_judged(self) -> bool:
        """Whether there was time to learn which unit leads to which. Asking starts that work."""
        return self.graph.derived(StepGraph).build(min(self.deadline, time.monotonic() + _REACH_SECONDS))

    @cached_property
    def changed_units(self) -> list[Unit]:
        """The change's own units. A file that is no code stands for the nearest source files that name it."""
        units = list(self.change.units(self.graph))
        for path, step in self.steps.items():
            if path in self.graph.outlines and step.is_implied and step.towards not in self.graph.outlines:
                units += all_units(self.graph, path)
        return units

    @cached_property
    def users(self) -> list[Unit]:
        """The changed units and those that lead to one, nearest first. It needs `is_judged`."""
        return users_of(self.graph, self.changed_units, self.steps)

    @cached_property
    def routes(self) -> dict[Route, bool]:
        """Those that run the change, nearest first, each with whether its own handler or path has changed."""
        if not route_table(self.graph).routes:
            return {}
        if self.is_judged:
            return affected_routes(self.graph, self.changed_units, self.users)
        every_unit: list[Unit] = []
        for path in self.files:
            if path in self.graph.outlines and routes_in(self.graph, path):
                every_unit += all_units(self.graph, path)
        return affected_routes(self.graph, self.changed_units, every_unit)


def impact(
    graph: Graph, change: Change, depth: int | None, page: Page, deadline: float, *, is_brief: bool = False
) -> dict[str, Any]:
    """The tests to run and the files affected, up to `depth` steps away. A brief reply stops at ten of those files."""
    steps = dependents(graph, change, min(deadline, time.monotonic() + _INTERFACE_SECONDS))
    files = [path for path, step in steps.items() if depth is None or step.depth <= depth]
    reached = Reached(graph, change, steps, files, deadline)
    likely, possible = _tests(reached)
    tests = likely + possible
    affected = _affected(reached)

    head = heading(graph)
    head |= {"affectedCount": len(affected), "testCount": len(tests), "likelyTestCount": len(likely)}
    if len(steps) > len(files):
        head["beyondDepth"] = len(steps) - len(files)
    note = _note(reached, likely)
    if note:
        add_note(head, note)

    not_graphed = [path for path in change.files if not language_of(path) or names_only_language_of(path)]
    listings: dict[str, Listing[Any]] = {
        "changed": Listing(change.files, after=len(tests)),
        "symbols": Listing([] if change.is_named else change.symbols, after=len(tests)),
        "tests": Listing(tests),
        "routes": Listing(list(dict.fromkeys(route.label for route in reached.routes)), after=len(tests)),
        "notGraphed": Listing(not_graphed),  # Code may read these in ways that no import shows.
    }
    # Few callers read far into the affected files, so all but the first wait for every other list.
    last_row = max(_AFFECTED_IN_BRIEF, *(listing.end for listing in listings.values()))
    listings["affected"] = Listing(affected, partial(_describe, steps), after=last_row, early=_AFFECTED_IN_BRIEF)
    if is_brief:
        page = dataclasses.replace(page, most_rows=last_row)
    return page.fill(head, **listings)


def _tests(reached: Reached) -> tuple[list[str], list[str]]:
    """The tests that are likely to run the change, and the others that may. Each list has the best first."""
    graph = reached.graph
    dependent = [path for path in reached.files if graph.is_test(path)]
    distances = dict.fromkeys(dependent, 0)
    if dependent and reached.is_judged:
        distances = distances_to(graph, reached.changed_units, dependent)
    ordered = in_order(graph, dependent, reached.change, distances, reached.steps)
    likely = ordered[: len(distances)]
    possible = ordered[len(distances) :]
    possible += [path for path in tests_naming(graph, reached.change, reached.files) if path not in reached.steps]
    if reached.routes:
        requesting = requesting_tests(graph, reached.routes, reached.deadline)
        changed = [path for path in likely if path in reached.change.files]
        likely = list(dict.fromkeys([*changed, *requesting.directly, *likely, *requesting.indirectly]))
    # Middleware, a template's filter or a signal's receiver runs for a request, though no handler names it.
    if route_table(graph).routes and not all(map(is_test, reached.files)):
        possible += tests_using_http(graph)
    return likely, [path for path in dict.fromkeys(possible) if path not in likely]


def _affected(reached: Reached) -> list[str]:
    """The files that depend on the change. If the caller named symbols, only those that use or import them."""
    affected = [path for path in reached.files if reached.steps[path].depth]
    if not reached.change.is_named or not reached.is_judged:
        return affected
    using = {path_of(unit) for unit in reached.users}
    symbols = set(reached.change.symbols)
    return [path for path in affected if path in using or _imports_any(reached.graph, path, symbols)]


def _imports_any(graph: Graph, path: str, symbols: Collection[str]) -> bool:
    for link in graph.import_links.get(path, ()):
        for binding in link.source.bindings:
            if any(meaning.name in symbols for meaning in graph.names.imported(link, binding)):
                return True
    return False


def _note(reached: Reached, likely: Sequence[str]) -> str | None:
    graph, change = reached.graph, reached.change
    if not change.files and change.base:
        return f"git shows no changes in this project since {change.base}."
    if not change.files:
        return "git shows no uncommitted changes in this project. For committed work, give base."
    if likely and not reached.is_judged:
        return _NOT_JUDGED
    if not likely and any(map(graph.is_test, graph.outlines)):
        return _NO_LIKELY_TEST
    return None


def _describe(steps: Steps, path: str) -> dict[str, Any]:
    chain = chain_from(path, steps)
    described = {"file": path, "depth": steps[path].depth, "chain": abridged(chain)}
    if any(steps[file].is_implied for file in chain):
        described["implied"] = True
    return described
