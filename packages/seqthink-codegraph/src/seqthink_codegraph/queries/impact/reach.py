"""Follows the steps between units: forwards from tests to a change, and backwards from a change to its users."""

import heapq
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import is_test
from seqthink_codegraph.queries.impact.steps import BY_NAME, Mentioned, Node, StepGraph
from seqthink_codegraph.queries.impact.units import Unit, path_of, units_of
from seqthink_codegraph.symbols.facts import TYPES, Definition, Facts

_Tests = int
"""A set of tests, with a bit for each, so that one search serves them all."""


def distances_to(graph: Graph, changed: Iterable[Unit], tests: Sequence[str]) -> dict[str, int]:
    """For each test file that can run a changed unit, how far that is. The step graph must be built."""
    steps = graph.derived(StepGraph)
    wanted = _with_mentions(changed)
    queue = _Queue()
    for number, path in enumerate(tests):
        for start in _starts(graph, path):
            queue.add(0, start, 1 << number)

    reached: dict[Node, _Tests] = defaultdict(int)
    distances: dict[str, int] = {}
    for distance, node, arriving in queue.nearest_first():
        new = arriving & ~reached[node]
        if not new:
            continue
        reached[node] |= new
        if node in wanted:
            for number, path in enumerate(tests):
                if new >> number & 1:
                    distances.setdefault(path, distance)
        for following, length in steps.lengths.get(node, {}).items():
            if new & ~reached[following]:
                queue.add(distance + length, following, new)
        for other, method in steps.conditions.get(node, ()):
            with_both = new & reached[other]
            if with_both & ~reached[method]:
                queue.add(distance + BY_NAME, method, with_both)
    return distances


def users_of(graph: Graph, changed: Iterable[Unit], within: Container[str]) -> list[Unit]:
    """The changed units, and those in some files that lead to one, nearest first. The step graph must be built."""
    steps = graph.derived(StepGraph)
    leading_to = graph.derived(_steps_backwards)
    starts = _with_mentions(changed)
    found = list(starts)
    seen = set(starts)
    for node in found:  # The list grows while it is read.
        before: list[Node] = []
        # Every definition leads to its file. That matters only if the file's own statements have changed.
        if not isinstance(node, Facts) or node in starts:
            before += [user for user in leading_to.get(node, ()) if not _is_outside(user, within)]
        for user in (*before, *steps.calls_of(node)):
            if user not in seen:
                seen.add(user)
                found.append(user)
    return [node for node in found if isinstance(node, Definition | Facts)]


class _Queue:
    """The tests that are on their way to each node, by the distance at which they will arrive."""

    def __init__(self) -> None:
        self._arrivals: dict[int, dict[Node, _Tests]] = {}
        self._distances: list[int] = []

    def add(self, distance: int, node: Node, tests: _Tests) -> None:
        if distance not in self._arrivals:
            self._arrivals[distance] = defaultdict(int)
            heapq.heappush(self._distances, distance)
        self._arrivals[distance][node] |= tests

    def nearest_first(self) -> Iterator[tuple[int, Node, _Tests]]:
        """Empty the queue, including what is added on the way."""
        while self._distances:
            distance = heapq.heappop(self._distances)
            for node, tests in self._arrivals.pop(distance).items():
                yield distance, node, tests


def _starts(graph: Graph, path: str) -> Iterator[Node]:
    """The units that run when a test file is run."""
    units = units_of(graph, path)
    yield units.file
    for implied in graph.linker.implied_by(path):
        if implied in graph.outlines:
            yield graph.facts(implied)
    is_all_tests = is_test(path)
    for definition in units.definitions:
        if not is_all_tests and "test" not in definition.flags:
            continue
        yield definition
        if definition.kind in TYPES:  # It may inherit its tests.
            for member in graph.binder_for(path).members.all_members(definition):
                if member.name.lower().startswith("test") or "test" in member.flags:
                    yield member


def _steps_backwards(graph: Graph) -> dict[Node, list[Node]]:
    leading_to: dict[Node, list[Node]] = defaultdict(list)
    for node, lengths in graph.derived(StepGraph).lengths.items():
        for following in lengths:
            leading_to[following].append(node)
    return leading_to


def _with_mentions(changed: Iterable[Unit]) -> dict[Node, None]:
    nodes: dict[Node, None] = {}
    for unit in changed:
        nodes[unit] = None
        nodes[Mentioned(unit)] = None
    return nodes


def _is_outside(node: Node, paths: Container[str]) -> bool:
    return isinstance(node, Definition | Facts) and path_of(node) not in paths
