"""How central each file and symbol is."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import is_test
from seqthink_codegraph.symbols.model import Meaning

_ROUNDS = 12
_FOLLOWS_AN_IMPORT = 0.6
_TO_USERS = 0.5
"""With a focus, what uses it matters too: an import is followed backwards with this weight."""
_TEST_WEIGHT = 0.1


class Ranking(NamedTuple):
    files: dict[str, float]
    import_counts: Counter[Meaning]


def weight_of(path: str) -> float:
    return _TEST_WEIGHT if is_test(path) else 1


def rank(graph: Graph, seeds: Mapping[str, float]) -> Ranking:
    """PageRank: where a reader ends up who follows imports, and now and then starts again at a seed, or anywhere.

    An import leads to the file that defines the name, so files that only pass names on take none of the credit.
    """
    import_counts: Counter[Meaning] = Counter()
    neighbours: dict[str, dict[str, float]] = {path: {} for path in graph.outlines}
    for path in graph.outlines:
        for link in graph.links_to_files(path):
            meanings = [one for binding in link.source.bindings for one in sorted(graph.names.imported(link, binding))]
            import_counts.update(meanings)
            for target in filter(
                neighbours.__contains__, [one.file or link.target for one in meanings] or [link.target]
            ):
                neighbours[path][target] = 1
                if seeds:
                    neighbours[target].setdefault(path, _TO_USERS * weight_of(path))
    starts = {path: seeds.get(path, 0) if seeds else weight_of(path) for path in graph.outlines}
    ranks = _spread(starts, neighbours)
    # Files that the focus never reaches still fill what room is left.
    return Ranking(
        {path: ranks[path] + 1e-9 * (1 + len(graph.importers.get(path, ()))) for path in ranks}, import_counts
    )


def _spread(starts: dict[str, float], neighbours: dict[str, dict[str, float]]) -> dict[str, float]:
    # Counting one neighbour more keeps a file's only import from inheriting all of its rank.
    shares = {path: _FOLLOWS_AN_IMPORT / (1 + sum(weights.values())) for path, weights in neighbours.items()}
    ranks = starts
    for _ in range(_ROUNDS):
        ranks, before = dict(starts), ranks
        for path, weights in neighbours.items():
            share = before[path] * shares[path]
            for target, weight in weights.items():
                ranks[target] += share * weight
    return ranks
