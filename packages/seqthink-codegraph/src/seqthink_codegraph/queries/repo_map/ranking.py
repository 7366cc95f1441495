"""How central each file and symbol is."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import is_test
from seqthink_codegraph.symbols.model import Meaning

_ROUNDS = 12
_FOLLOWS_AN_IMPORT = 0.6
"""The chance that the reader follows an import, and does not start again."""
_TO_USERS = 0.5
"""With a focus, what uses it matters too: an import is followed backwards with this weight."""
_TEST_WEIGHT = 0.1

Neighbours = dict[str, dict[str, float]]
"""For each file: the files that a reader may go on to, each with a weight."""


class Imports(NamedTuple):
    """What the project's imports really take. Files that only pass names on get none of the credit."""

    targets: dict[str, list[str]]
    """For each source file, the source files that define what it imports."""
    counts: Counter[Meaning]
    """How often each symbol is imported."""


def read_imports(graph: Graph) -> Imports:
    imports = Imports({}, Counter())
    for path in graph.outlines:
        targets = []
        for link in graph.links_to_files(path):
            meanings: list[Meaning] = []
            for binding in link.source.bindings:
                meanings += sorted(graph.names.imported(link, binding))
            imports.counts.update(meanings)
            targets += [meaning.file or link.target for meaning in meanings] or [link.target]
        imports.targets[path] = [target for target in dict.fromkeys(targets) if target in graph.outlines]
    return imports


def weight_of(path: str) -> float:
    """How much a file counts as a place to start reading."""
    return _TEST_WEIGHT if is_test(path) else 1


def rank_all(graph: Graph) -> dict[str, float]:
    """Every source file's rank, for a reader who starts anywhere."""
    targets = graph.derived(read_imports).targets
    neighbours: Neighbours = {path: dict.fromkeys(targets[path], 1.0) for path in targets}
    return _page_rank({path: weight_of(path) for path in targets}, neighbours)


def rank_around(graph: Graph, seeds: Mapping[str, float]) -> dict[str, float]:
    """The ranks of the seeds, of what they use and of what uses them, for a reader who starts at a seed."""
    targets = graph.derived(read_imports).targets
    neighbours: Neighbours = {path: dict.fromkeys(targets[path], 1.0) for path in targets}
    for path in targets:
        for target in targets[path]:
            neighbours[target].setdefault(path, _TO_USERS * weight_of(path))
    ranks = _page_rank({path: seeds.get(path, 0) for path in targets}, neighbours)
    nearby = set(seeds)
    for seed in seeds:
        nearby.update(neighbours[seed])
    return {path: ranks[path] for path in nearby}


def _page_rank(starts: dict[str, float], neighbours: Neighbours) -> dict[str, float]:
    """PageRank: where a reader ends up who goes from neighbour to neighbour, and now and then starts again."""
    # Counting one neighbour more keeps a file's only import from inheriting all of its rank.
    shares = {path: _FOLLOWS_AN_IMPORT / (1 + sum(weights.values())) for path, weights in neighbours.items()}
    ranks = starts
    for _ in range(_ROUNDS):
        before = ranks
        ranks = dict(starts)
        for path, weights in neighbours.items():
            share = before[path] * shares[path]
            for target, weight in weights.items():
                ranks[target] += share * weight
    return ranks
