"""The most central files and signatures that fit a budget."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.paths import Locator
from seqthink_codegraph.queries.ranking import Ranking, rank, weight_of
from seqthink_codegraph.symbols.model import Symbol
from seqthink_codegraph.symbols.names import Meaning

_SHORTEST_ENTRY = 20
_ROOM_TO_SKIP_IN = 200
"""With less than this left, the first entry that does not fit ends the map, lest it end in a run of bare names."""
_KIND_WEIGHTS = {"variable": 0.5, "method": 0.5}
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


def repo_map(graph: Graph, locator: Locator, focus: Sequence[str], budget: int) -> RepoMap:
    matches = {term: _matching(graph, locator, term) for term in focus}
    seeds: dict[str, float] = {}
    for files in matches.values():
        seeds |= {path: seeds.get(path, 0) + weight_of(path) / len(files) for path in files}
    ranking = rank(graph, seeds)
    order = sorted(ranking.files, key=lambda path: (path not in seeds, -ranking.files[path], path))
    entries = [one for path in order[: budget // _SHORTEST_ENTRY] for one in _entries(graph, path, ranking, focus)]

    chosen: dict[str, list[Symbol]] = {}
    for _, path, symbols in sorted(entries, key=lambda entry: -entry.score):
        cost = len((f"{path}\n" * (path not in chosen) + _lines(symbols)).encode(errors="replace"))
        if cost <= budget:
            budget -= cost
            chosen.setdefault(path, []).extend(symbols)
        elif budget < _ROOM_TO_SKIP_IN and chosen:
            break
    text = "".join(f"{path}\n{_lines(chosen[path])}" for path in order if path in chosen)
    return RepoMap(text, len(chosen), [term for term, files in matches.items() if not files])


def _lines(symbols: list[Symbol]) -> str:
    in_order = sorted(symbols, key=lambda symbol: symbol.line)
    return "".join(f"{'  ' * (1 + one.name.count('.'))}{one.line}: {one.signature}\n" for one in in_order)


def _matching(graph: Graph, locator: Locator, term: str) -> list[str]:
    """The files that a term names as a path; else those whose path and symbols fit its words best."""
    if files := [path for path in locator.matching(term) if path in graph.outlines]:
        return files
    words = term.replace(",", " ").split()
    scores = {}
    for path, outline in graph.outlines.items():
        names = "".join(f".{symbol.name} " for symbol in outline.symbols)
        scores[path] = sum(_fit(word, path, names) for word in words)
    best = max(scores.values(), default=0)
    return [path for path, score in scores.items() if score == best > 0]


def _fit(word: str, path: str, names: str) -> int:
    is_named = f".{word} " in names
    if is_named and not word.islower():  # `QuerySet` is a symbol, whereas `csrf` may as well be a subject.
        return 3
    return 2 if is_named or word.casefold() in path.casefold() else word.casefold() in names.casefold()


def _entries(graph: Graph, path: str, ranking: Ranking, focus: Sequence[str]) -> Iterator[_Entry]:
    """A file and its public symbols, each with a score that falls the more of them stand before it."""
    weights = _symbol_weights(graph, path, ranking, focus)
    yield _Entry(ranking.files[path] * (1 if weights else 0.2), path, [])
    for place, (weight, symbol) in enumerate(sorted(weights, key=lambda pair: -pair[0]), 1):
        yield _Entry(weight if weight == _NAMED_IN_FOCUS else ranking.files[path] / place**1.25, path, [symbol])


def _symbol_weights(graph: Graph, path: str, ranking: Ranking, focus: Sequence[str]) -> list[tuple[float, Symbol]]:
    outline = graph.outlines[path]
    exported = set(outline.exports.values())
    weights: dict[str, tuple[float, Symbol]] = {}
    for symbol in outline.symbols:
        container, _, own_name = symbol.name.rpartition(".")
        weight = _KIND_WEIGHTS.get(symbol.kind, 1)
        if symbol.name in focus or own_name in focus:
            weight = _NAMED_IN_FOCUS
        elif container:
            is_private = own_name.startswith(("_", "#")) or symbol.signature.startswith("private ")
            weight *= symbol.kind == "method" and not is_private and container in weights
        else:
            weight *= (symbol.name in exported or not exported) + ranking.import_counts[Meaning(path, symbol.name)]
        if weight:
            weights.setdefault(symbol.name, (weight, symbol))
    # A method is shown only under its class.
    for name, (weight, _) in reversed(weights.items()):
        if (container := name.rpartition(".")[0]) in weights and weights[container][0] < weight:
            weights[container] = weight, weights[container][1]
    return list(weights.values())
