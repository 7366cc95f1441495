"""Every file that may be affected by a change, with a shortest way from it to the change."""

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.impact import interfaces
from seqthink_codegraph.queries.impact.changes import Change
from seqthink_codegraph.queries.impact.strings import NamedFiles, namers_outside_code
from seqthink_codegraph.queries.impact.units import units_of


class Step(NamedTuple):
    depth: int
    """0 for a changed file."""
    towards: str | None
    """The next file on a shortest way to a changed one."""
    is_implied: bool
    """Whether no import spells out the step to that file."""


Steps = dict[str, Step]
"""The changed files and all that depend on them, nearest first."""


def dependents(graph: Graph, change: Change, deadline: float) -> Steps:
    """Follow imports and implied edges from a change. Calls through interfaces are followed until the deadline."""
    edges = _Edges(graph, change)
    steps = edges.spread()
    examined: set[str] = set()
    while time.monotonic() < deadline:
        unexamined = [path for path in steps if path not in examined]
        examined.update(unexamined)
        if not edges.add_interface_callers(unexamined, steps, deadline):
            break
        steps = edges.spread()
    return steps


def chain_from(path: str, steps: Steps) -> list[str]:
    """The files on a shortest way from an affected file to a changed one, both included."""
    chain = [path]
    while (towards := steps[chain[-1]].towards) is not None:
        chain.append(towards)
    return chain


class _Edges:
    """Says which files depend on one."""

    def __init__(self, graph: Graph, change: Change) -> None:
        self._graph = graph
        self._change = change
        self._namers = graph.derived(NamedFiles).namers
        self._interface_callers: dict[str, list[str]] = {}
        self._namers_outside_code: dict[str, list[str]] = {}
        if any(path not in graph.outlines for path in change.files):  # Such as a template that others include.
            self._namers_outside_code = namers_outside_code(graph)

    def spread(self) -> Steps:
        """Go breadth first. At each depth, the files that name an import come before those for which it is implied."""
        steps = {path: Step(0, None, is_implied=False) for path in self._change.files}
        frontier = list(steps)
        depth = 0
        while frontier:
            depth += 1
            found: Steps = {}
            for dependents_of, is_implied in ((self._importers, False), (self._implied_dependents, True)):
                for path in frontier:
                    for dependent in dependents_of(path):
                        if dependent not in steps and dependent not in found:
                            found[dependent] = Step(depth, path, is_implied)
            frontier = sorted(found, key=lambda path: (found[path].is_implied, path))
            for path in frontier:
                steps[path] = found[path]
        return steps

    def add_interface_callers(self, paths: list[str], steps: Steps, deadline: float) -> bool:
        """Add edges from the implementations in some files to the callers of their interfaces. True if any is new."""
        graph = self._graph
        implementing = [path for path in paths if interfaces.may_implement(graph, path, steps)]
        graph.load(implementing, deadline)
        has_added = False
        for path in implementing:
            if time.monotonic() > deadline:
                break
            if steps[path].depth == 0:
                changed = self._change.parts.get(path) or units_of(graph, path).definitions
                callers = interfaces.callers_of_changed(graph, changed, steps)
            else:
                callers = interfaces.callers_of_affected(graph, path, steps)
            self._interface_callers[path] = sorted(set(callers))
            has_added |= bool(self._interface_callers[path])
        return has_added

    def _importers(self, path: str) -> Iterable[str]:
        return self._graph.importers.get(path, ())

    def _implied_dependents(self, path: str) -> Iterator[str]:
        for file in self._graph.implying.get(path, ()):
            if file in self._graph.outlines:
                yield file
            yield from self._importers(file)
        yield from self._interface_callers.get(path, ())
        yield from self._namers.get(path, ())
        if path not in self._graph.outlines:
            yield from self._namers_outside_code.get(path, ())
