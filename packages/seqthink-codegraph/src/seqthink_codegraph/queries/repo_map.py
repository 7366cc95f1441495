"""The most central files and signatures that fit a budget."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seqthink_codegraph.graph import Graph
from seqthink_codegraph.languages import is_test
from seqthink_codegraph.model import Symbol
from seqthink_codegraph.names import Meaning
from seqthink_codegraph.queries.paths import Locator

_ROUNDS = 20
_FOLLOWS_AN_IMPORT = 0.75
_TO_IMPORTERS = 0.4
"""With a focus, what uses it matters too: an import is followed backwards with this weight."""
_TEST_WEIGHT = 0.1
_SHORTEST_ENTRY = 20
_KIND_WEIGHTS = {"variable": 0.5, "method": 0.5}


class RepoMap(NamedTuple):
    text: str
    file_count: int
    unmatched: list[str]
    """The parts of the focus that name nothing."""


def repo_map(graph: Graph, locator: Locator, focus: Sequence[str], budget: int) -> RepoMap:
    matches = {term: _matching(graph, locator, term) for term in focus}
    seeds: dict[str, float] = {}
    for files in filter(None, matches.values()):
        seeds |= {path: seeds.get(path, 0) + _weight(path) / len(files) for path in files}
    ranks = _page_rank(graph, seeds)
    order = sorted(ranks, key=lambda path: (path not in seeds, -ranks[path], path))[: budget // _SHORTEST_ENTRY]
    uses = _import_counts(graph, set(order))
    entries = [
        entry
        for path in order
        for entry in _entries(graph, path, ranks[path] * (4 if path in seeds else 1), uses, focus)
    ]

    chosen: dict[str, list[Symbol]] = {}
    for _, path, symbol in sorted(entries, key=lambda entry: -entry[0]):
        cost = len(
            ((path + "\n" if path not in chosen else "") + (_line(symbol) if symbol else "")).encode(errors="replace")
        )
        if cost <= budget:
            budget -= cost
            chosen.setdefault(path, []).extend([symbol] if symbol else [])
        elif budget < 10 * _SHORTEST_ENTRY and chosen:
            break
    blocks = (
        f"{path}\n" + "".join(map(_line, sorted(chosen[path], key=lambda one: one.line)))
        for path in order
        if path in chosen
    )
    return RepoMap("".join(blocks), len(chosen), [term for term, files in matches.items() if not files])


def _line(symbol: Symbol) -> str:
    return f"{'  ' * (1 + symbol.name.count('.'))}{symbol.line}: {symbol.signature}\n"


def _weight(path: str) -> float:
    return _TEST_WEIGHT if is_test(path) else 1


def _matching(graph: Graph, locator: Locator, term: str) -> list[str]:
    """The files that a term names: as a path, else by a symbol, else by words in their paths and symbols."""
    if files := [path for path in locator.matching(term) if path in graph.outlines]:
        return files
    names = {path: [symbol.name for symbol in outline.symbols] for path, outline in graph.outlines.items()}
    if files := [path for path in names if any(f".{name}".endswith(f".{term}") for name in names[path])]:
        return files
    words = term.casefold().replace(",", " ").split()
    texts = {path: (path.casefold(), " ".join(names[path]).casefold()) for path in names}
    scores = {
        path: sum(2 * (word in place) or word in symbols for word in words) for path, (place, symbols) in texts.items()
    }
    best = max(scores.values(), default=0)
    return [path for path, score in scores.items() if score == best > 0]


def _page_rank(graph: Graph, seeds: dict[str, float]) -> dict[str, float]:
    """Where a reader ends up who follows imports, and now and then starts again from a seed, or from anywhere."""
    starts = {path: seeds.get(path, 0) if seeds else _weight(path) for path in graph.outlines}
    shares: dict[str, list[tuple[str, float]]] = {}
    for path in starts:
        weights = [(target, 1.0) for target in graph.imports_of(path) if target in starts]
        weights += [(user, _TO_IMPORTERS * _weight(user)) for user in graph.importers.get(path, ()) if seeds]
        total = max(sum(weight for _, weight in weights), 1)
        shares[path] = [(target, _FOLLOWS_AN_IMPORT * weight / total) for target, weight in weights]
    ranks = starts
    for _ in range(_ROUNDS):
        ranks, before = dict(starts), ranks
        for path, rank in before.items():
            for target, share in shares[path]:
                ranks[target] += rank * share
    # Files that the focus never reaches still fill what room is left.
    return {path: rank + 1e-9 * (1 + len(graph.importers.get(path, ()))) for path, rank in ranks.items()}


def _import_counts(graph: Graph, files: set[str]) -> Counter[Meaning]:
    links = (link for path in graph.links for link in graph.links_to_files(path) if link.target in files)
    return Counter(
        one for link in links for binding in link.source.bindings for one in graph.names.imported(link, binding)
    )


def _entries(
    graph: Graph, path: str, rank: float, uses: Counter[Meaning], focus: Sequence[str]
) -> Iterator[tuple[float, str, Symbol | None]]:
    """A file and its public symbols, each with a score that falls the more of them stand before it."""
    outline = graph.outlines[path]
    exported = set(outline.exports.values())
    weights: dict[str, tuple[float, Symbol]] = {}
    for symbol in outline.symbols:
        container, _, own_name = symbol.name.rpartition(".")
        weight = _KIND_WEIGHTS.get(symbol.kind, 1)
        if symbol.name in focus or own_name in focus:
            weight = float("inf")
        elif container:
            is_public = symbol.kind == "method" and not (
                own_name.startswith(("_", "#")) or "private " in symbol.signature
            )
            weight *= min(weights[container][0], 2) / 2 if is_public and container in weights else 0
        else:
            weight *= (symbol.name in exported or not exported) + uses[Meaning(path, symbol.name)]
        if weight:
            weights.setdefault(symbol.name, (weight, symbol))
    # A method is shown only under its class.
    for name, (weight, _) in reversed(weights.items()):
        if (container := name.rpartition(".")[0]) in weights and weights[container][0] < weight:
            weights[container] = weight, weights[container][1]
    yield rank, path, None
    for place, (weight, symbol) in enumerate(sorted(weights.values(), key=lambda pair: -pair[0]), 1):
        yield (weight if weight == float("inf") else rank / place**1.25), path, symbol
