"""What depends on some files."""

import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import language_of, names_only_language_of
from seqthink_codegraph.queries.changes import Change
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.queries.summary import abridged, heading
from seqthink_common.server.replies import without_empty

_REACH_SECONDS = 10
_MOST_COMPARED = 50
_NOT_JUDGED = (
    "There was no time to follow every symbol, so all tests count as likely, and are ranked by names and imports. "
    "Asking again takes up that work."
)


class _Step(NamedTuple):
    depth: int
    towards: str | None
    """The next file on a shortest way to a change."""
    is_implied: bool


def impact(graph: Graph, change: Change, depth: int | None, page: Page, deadline: float) -> dict[str, Any]:
    steps = _spread(graph, change.files)
    reached = [path for path, step in steps.items() if depth is None or step.depth <= depth]
    affected = [path for path in reached if steps[path].depth]
    tests = list(filter(graph.is_test, reached))
    is_judged = bool(tests or change.is_named) and graph.reach.build(min(deadline, time.monotonic() + _REACH_SECONDS))
    distances = graph.reach.distances(tests, change.units(graph)) if is_judged else dict.fromkeys(tests, 0)
    tests.sort(key=_test_order(graph, change, distances, steps))
    if change.is_named and is_judged:
        users = graph.reach.users(change.units(graph), steps)
        affected = [path for path in affected if path in users or _imports_any(graph, path, change.symbols)]

    def describe(path: str) -> dict[str, Any]:
        chain = [path]
        while (towards := steps[chain[-1]].towards) is not None:
            chain.append(towards)
        is_implied = any(steps[file].is_implied for file in chain)
        return without_empty(file=path, depth=steps[path].depth, chain=abridged(chain), implied=is_implied or None)

    head = heading(graph) | {"affectedCount": len(affected), "testCount": len(tests), "likelyTestCount": len(distances)}
    head |= without_empty(beyondDepth=len(steps) - len(reached) or None)
    if not change.files:
        head["note"] = "git shows no uncommitted changes in this project."
    elif tests and not is_judged:
        head["note"] = _NOT_JUDGED
    return page.fill(
        head,
        changed=Listing(change.files, after=len(tests)),
        symbols=Listing([] if change.is_named else change.symbols, after=len(tests)),
        tests=Listing(tests),
        affected=Listing(affected, describe, after=len(tests)),
        # Code may read these in ways that no import shows.
        notGraphed=Listing([path for path in change.files if not language_of(path) or names_only_language_of(path)]),
    )


def _test_order(
    graph: Graph, change: Change, distances: Mapping[str, int], steps: Mapping[str, _Step]
) -> Callable[[str], tuple[float, ...]]:
    """The nearest first. Among equals, those that are named after the changed files, or mention the change."""
    stems = {PurePosixPath(path).stem.strip("_").casefold() for path in change.files[:_MOST_COMPARED]}
    words = {word.encode() for name in change.symbols[:_MOST_COMPARED] for word in name.split(".")}

    def order(path: str) -> tuple[float, ...]:
        is_namesake = any(stem in path.casefold().rpartition("/")[2] for stem in stems)
        mentions = sum(map(graph.text(path).count, words))
        return distances.get(path, math.inf), bool(steps[path].depth), not is_namesake, -mentions, steps[path].depth

    return order


def _imports_any(graph: Graph, path: str, symbols: Collection[str]) -> bool:
    bindings = ((link, binding) for link in graph.import_links.get(path, ()) for binding in link.source.bindings)
    return any(meaning.name in symbols for pair in bindings for meaning in graph.names.imported(*pair))


def _spread(graph: Graph, changed: Sequence[str]) -> dict[str, _Step]:
    """Breadth first. At each depth, the files that name an import come before those for which it is implied."""
    steps = {path: _Step(0, None, False) for path in changed}
    frontier = list(steps)
    while frontier:
        depth = steps[frontier[0]].depth + 1
        found: dict[str, _Step] = {}
        for dependents, is_implied in ((_importers, False), (_implied_dependents, True)):
            for path in frontier:
                for dependent in dependents(graph, path):
                    if dependent not in steps and dependent not in found:
                        found[dependent] = _Step(depth, path, is_implied)
        frontier = sorted(found, key=lambda path: (found[path].is_implied, path))
        steps |= {path: found[path] for path in frontier}
    return steps


def _importers(graph: Graph, path: str) -> Iterable[str]:
    return graph.importers.get(path, ())


def _implied_dependents(graph: Graph, path: str) -> Iterator[str]:
    for file in graph.implying.get(path, ()):
        if file in graph.outlines:
            yield file
        yield from _importers(graph, file)
