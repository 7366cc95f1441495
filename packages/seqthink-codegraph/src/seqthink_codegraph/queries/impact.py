"""What depends on some files."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import is_test, language_of
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.queries.summary import abridged, heading
from seqthink_common.server.replies import without_empty


class _Step(NamedTuple):
    depth: int
    towards: str | None
    """The next file on a shortest way to a change."""
    is_implied: bool


def impact(graph: Graph, changed: Sequence[str], depth: int | None, page: Page) -> dict[str, Any]:
    steps = _spread(graph, changed)
    reached = [path for path, step in steps.items() if depth is None or step.depth <= depth]
    affected = [path for path in reached if steps[path].depth]
    tests = [path for path in reached if is_test(path) and path in graph.outlines]

    def describe(path: str) -> dict[str, Any]:
        chain = [path]
        while (towards := steps[chain[-1]].towards) is not None:
            chain.append(towards)
        is_implied = any(steps[file].is_implied for file in chain)
        return without_empty(file=path, depth=steps[path].depth, chain=abridged(chain), implied=is_implied or None)

    head = heading(graph) | {"affectedCount": len(affected), "testCount": len(tests)}
    head |= without_empty(beyondDepth=len(steps) - len(reached) or None)
    if not changed:
        head["note"] = "git shows no uncommitted changes in this project."
    return page.fill(
        head,
        changed=Listing(changed),
        tests=Listing(tests),
        affected=Listing(affected, describe),
        # Code may read these in ways that no import shows.
        notGraphed=Listing([path for path in changed if not language_of(path)]),
    )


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
    for file in graph.linker.implying.get(path, ()):
        if file in graph.outlines:
            yield file
        yield from _importers(graph, file)
