"""Finds the files that import one another at run time. A knot is a group of files that all reach one another."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph

Edges = Mapping[str, Sequence[str]]


class Cycle(NamedTuple):
    file_count: int
    """The size of the knot."""
    chain: list[str]
    """A shortest loop through the knot's first file, which stands at both ends."""


def runtime_cycles(graph: Graph) -> list[Cycle]:
    """One cycle for each knot, the largest knot first."""
    as_written = {}
    for path in graph.links:
        as_written[path] = [link.target for link in graph.links_to_files(path) if link.source.timing == "runtime"]
    suspects: set[str] = set()
    for knot in _knots(as_written):
        suspects.update(knot)

    # Telling whether an import takes only types is slow, so it is asked only inside the knots.
    edges = {}
    for path in suspects:
        links = [link for link in graph.links_to_files(path) if link.target in suspects]
        edges[path] = sorted({link.target for link in links if graph.names.timing(path, link) == "runtime"})
    cycles = [Cycle(len(knot), _shortest_loop(min(knot), edges)) for knot in _knots(edges)]
    return sorted(cycles, key=lambda cycle: (-cycle.file_count, cycle.chain))


def _knots(edges: Edges) -> Iterator[list[str]]:
    """The strongly connected components of more than one file, by Kosaraju's method."""
    reversed_edges: dict[str, list[str]] = {}
    for path, targets in edges.items():
        for target in targets:
            reversed_edges.setdefault(target, []).append(path)

    finished: list[str] = []
    seen: set[str] = set()
    for start in edges:
        finished += _post_order(start, edges, seen)

    seen = set()
    for start in reversed(finished):
        knot = list(_post_order(start, reversed_edges, seen))
        if len(knot) > 1:
            yield knot


def _post_order(start: str, edges: Edges, seen: set[str]) -> Iterator[str]:
    """The unseen files that `start` reaches, each after those that it reaches. They are added to `seen`.

    It has a stack of its own, because import chains can be deeper than Python's.
    """
    if start in seen:
        return
    seen.add(start)
    stack = [(start, iter(edges.get(start, ())))]
    while stack:
        path, targets = stack[-1]
        for target in targets:
            if target not in seen:
                seen.add(target)
                stack.append((target, iter(edges.get(target, ()))))
                break
        else:
            stack.pop()
            yield path


def _shortest_loop(start: str, edges: Edges) -> list[str]:
    """A shortest way from a file in a knot back to itself."""
    reached_from: dict[str, str] = {}
    queue = deque([start])
    while start not in reached_from:
        path = queue.popleft()
        for target in edges[path]:
            if target not in reached_from:
                reached_from[target] = path
                queue.append(target)
    backwards = [start, reached_from[start]]
    while backwards[-1] != start:
        backwards.append(reached_from[backwards[-1]])
    return backwards[::-1]
