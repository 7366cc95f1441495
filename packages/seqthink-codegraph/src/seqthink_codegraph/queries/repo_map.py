"""The most central files and signatures that fit a budget."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.project import Project
from seqthink_codegraph.queries.focus import read_focus
from seqthink_codegraph.queries.paths import Locator
from seqthink_codegraph.queries.ranking import Ranking, rank
from seqthink_codegraph.symbols.model import Meaning, Symbol

_SHORTEST_ENTRY = 20
_ROOM_TO_SKIP_IN = 200
"""With less than this left, the first entry that does not fit ends the map, lest it end in a run of bare names."""
_KIND_WEIGHTS = {"variable": 0.5, "method": 0.5}
_WITHOUT_A_HIT = 0.01
_BEST_HIT = 1e9
_NAMED_IN_FOCUS = float("inf")


class RepoMap(NamedTuple):
    text: str
    file_count: int
    unmatched: list[str]
    """The parts of the focus that name nothing."""


class _Entry(NamedTuple):
    score: float
    path: str
    symbols: list[Symbol]


def repo_map(graph: Graph, project: Project, locator: Locator, terms: Sequence[str], budget: int) -> RepoMap:
    named, hits, unmatched = read_focus(graph, project, locator, terms)
    # A file's text decides among the hits. Imports only rank what lies around the named files, and fill the rest.
    ranking = rank(graph, named or {path: hit.score for path, hit in hits.items()})
    if hits:
        scale = max(ranking.files.values()) / max(hit.score for hit in hits.values())
        for path in ranking.files.keys() - named.keys():
            ranking.files[path] = hits[path].score * scale if path in hits else ranking.files[path] * _WITHOUT_A_HIT
    order = sorted(ranking.files, key=lambda path: (path not in named, path not in hits, -ranking.files[path], path))
    entries = [
        entry
        for path in order[: budget // _SHORTEST_ENTRY]
        for entry in _entries(graph, path, ranking, terms, hits[path].symbols if path in hits else [])
    ]
    chosen: dict[str, list[Symbol]] = {}
    for _, path, symbols in sorted(entries, key=lambda entry: -entry.score):
        cost = len((f"{path}\n" * (path not in chosen) + _lines(symbols)).encode(errors="replace"))
        if cost <= budget:
            budget -= cost
            chosen.setdefault(path, []).extend(symbols)
        elif budget < _ROOM_TO_SKIP_IN and chosen:
            break
    text = "".join(f"{path}\n{_lines(chosen[path])}" for path in order if path in chosen)
    return RepoMap(text, len(chosen), unmatched)


def _lines(symbols: list[Symbol]) -> str:
    in_order = sorted(symbols, key=lambda symbol: symbol.line)
    return "".join(f"{'  ' * (1 + one.name.count('.'))}{one.line}: {one.signature}\n" for one in in_order)


def _entries(graph: Graph, path: str, ranking: Ranking, focus: Sequence[str], hits: list[Symbol]) -> Iterator[_Entry]:
    """A file and its public symbols, each with a score that falls the more of them stand before it."""
    weights = _symbol_weights(graph, path, ranking, focus, hits)
    yield _Entry(ranking.files[path] * (1 if weights else 0.2), path, [])
    for place, (weight, symbol) in enumerate(sorted(weights, key=lambda pair: -pair[0]), 1):
        yield _Entry(weight if weight == _NAMED_IN_FOCUS else ranking.files[path] / place**1.25, path, [symbol])


def _symbol_weights(
    graph: Graph, path: str, ranking: Ranking, focus: Sequence[str], hits: list[Symbol]
) -> list[tuple[float, Symbol]]:
    outline = graph.outlines[path]
    exported = set(outline.exports.values())
    defined = {symbol.name for symbol in outline.symbols}
    weights: dict[str, tuple[float, Symbol]] = {}
    for symbol in outline.symbols:
        container, _, own_name = symbol.name.rpartition(".")
        weight = _KIND_WEIGHTS.get(symbol.kind, 1)
        if symbol.name in focus or own_name in focus:
            weight = _NAMED_IN_FOCUS
        elif symbol in hits:
            weight = _BEST_HIT - hits.index(symbol)
        elif container:
            is_private = own_name.startswith(("_", "#")) or symbol.signature.startswith("private ")
            weight *= symbol.kind == "method" and not is_private and (container in weights or container not in defined)
        else:
            weight *= (symbol.name in exported or not exported) + ranking.import_counts[Meaning(path, symbol.name)]
        if weight:
            weights.setdefault(symbol.name, (weight, symbol))
    # A method is shown under its class, if the file has that.
    for name, (weight, _) in reversed(weights.items()):
        if (container := name.rpartition(".")[0]) in weights and weights[container][0] < weight:
            weights[container] = weight, weights[container][1]
    return list(weights.values())
