"""Finds the files that import one another at run time."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from seqthink_codegraph.index.graph import Graph

Edges = Mapping[str, Sequence[str]]


def runtime_cycles(graph: Graph) -> list[tuple[int, list[str]]]:
    """For each knot of files, largest first: how many it has, and a shortest cycle through its first."""
    links = {
        path: [one for one in graph.links_to_files(path) if one.source.timing == "runtime"] for path in graph.links
    }
    # Telling whether an import takes only types is slow, so it is asked only inside the knots.
    suspects = {path for knot in _knots({path: [one.target for one in links[path]] for path in links}) for path in knot}
    edges = {
        path: sorted(
            {one.target for one in links[path] if one.target in suspects and graph.names.timing(path, one) == "runtime"}
        )
        for path in suspects
    }
    cycles = [(len(knot), _shortest_cycle(min(knot), edges)) for knot in _knots(edges)]
    return sorted(cycles, key=lambda cycle: (-cycle[0], cycle[1]))


def _knots(edges: Edges) -> Iterator[list[str]]:
    """The strongly connected components of more than one file, by Kosaraju's method."""
    reverse: dict[str, list[str]] = {}
    for path, targets in edges.items():
        for target in targets:
            reverse.setdefault(target, []).append(path)
    seen: set[str] = set()
    finished = [path for start in edges for path in _post_order(start, edges, seen)]
    seen = set()
    for start in reversed(finished):
        if len(knot := list(_post_order(start, reverse, seen))) > 1:
            yield knot


def _post_order(start: str, edges: Edges, seen: set[str]) -> Iterator[str]:
    """With a stack of its own, because import chains can be deeper than Python's."""
    stack = [] if start in seen else [(start, iter(edges.get(start, ())))]
    seen.add(start)
    while stack:
        path, targets = stack[-1]
        if (target := next((target for target in targets if target not in seen), None)) is None:
            stack.pop()
            yield path
        else:
            seen.add(target)
            stack.append((target, iter(edges.get(target, ()))))


def _shortest_cycle(start: str, edges: Edges) -> list[str]:
    reached_from: dict[str, str] = {}
    queue = deque([start])
    while start not in reached_from:
        path = queue.popleft()
        for target in edges[path]:
            if target not in reached_from:
                reached_from[target] = path
                queue.append(target)
    cycle = [start, reached_from[start]]
    while cycle[-1] != start:
        cycle.append(reached_from[cycle[-1]])
    return cycle[::-1]
