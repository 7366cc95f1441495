"""The reply of `get_repo_map`."""

from collections.abc import Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.project import Project
from seqthink_codegraph.queries.paths import Locator
from seqthink_codegraph.queries.repo_map.entries import Entry, entries_of
from seqthink_codegraph.queries.repo_map.focus import Focus, read_focus
from seqthink_codegraph.queries.repo_map.ranking import rank_all, rank_around
from seqthink_codegraph.queries.repo_map.routes import with_handlers, with_routes
from seqthink_codegraph.symbols.model import Symbol

_SHORTEST_ENTRY = 20
_ROOM_TO_SKIP_IN = 200
"""With less than this left, the first entry that does not fit ends the map, lest it end in a run of bare names."""
_WITHOUT_A_HIT = 0.01
"""What a named file's neighbour is worth when it does not fit the focus's words, as a share of its rank."""


class RepoMap(NamedTuple):
    text: str
    files: list[str]
    is_cut: bool
    """Whether a larger budget would show more files."""
    unmatched: list[str]
    """The parts of the focus that nothing fits."""


def repo_map(graph: Graph, project: Project, locator: Locator, terms: Sequence[str], budget: int) -> RepoMap:
    """The best files and signatures that fit in `budget` bytes. With `terms`, only those that match them."""
    focus = read_focus(graph, project, locator, with_handlers(graph, terms))
    ranks = _ranks(graph, focus)

    def place_of(path: str) -> tuple[bool, bool, float, int, str]:
        importer_count = len(graph.importers.get(path, ()))
        return path not in focus.named, path not in focus.hits, -ranks[path], -importer_count, path

    order = sorted(ranks, key=place_of)
    entries: list[Entry] = []
    for path in order[: budget // _SHORTEST_ENTRY]:
        entries += with_routes(graph, path, entries_of(graph, path, ranks[path], focus))
    chosen = _best_within(entries, budget)

    files = [path for path in order if path in chosen]
    lines = []
    for path in files:
        lines.append(f"{path}\n")
        lines += map(_line, sorted(chosen[path], key=lambda symbol: symbol.line))
    return RepoMap("".join(lines), files, len(files) < len(order), focus.unmatched)


def _ranks(graph: Graph, focus: Focus) -> dict[str, float]:
    """The files that may be shown, each with its rank. Imports rank the named files, and text ranks the hits."""
    if not focus.terms:
        return rank_all(graph)
    ranks: dict[str, float] = {}
    if focus.named:
        ranks = rank_around(graph, focus.named)
    if not focus.hits:
        return ranks
    # The best hit counts as much as the best named file.
    scale = max(ranks.values(), default=1) / max(hit.score for hit in focus.hits.values())
    for path in ranks.keys() - focus.named.keys():
        ranks[path] *= _WITHOUT_A_HIT
    for path in focus.hits.keys() - focus.named.keys():
        ranks[path] = focus.hits[path].score * scale
    return ranks


def _best_within(entries: list[Entry], budget: int) -> dict[str, list[Symbol]]:
    """The symbols of each file that has a place among the best entries."""
    chosen: dict[str, list[Symbol]] = {}
    for entry in sorted(entries, key=lambda entry: -entry.score):
        added = ""
        if entry.path not in chosen:
            added += f"{entry.path}\n"
        if entry.symbol:
            added += _line(entry.symbol)
        cost = len(added.encode(errors="replace"))
        if cost <= budget:
            budget -= cost
            symbols = chosen.setdefault(entry.path, [])
            if entry.symbol:
                symbols.append(entry.symbol)
        elif budget < _ROOM_TO_SKIP_IN and chosen:
            break
    return chosen


def _line(symbol: Symbol) -> str:
    indent = "  " * (1 + symbol.name.count("."))
    return f"{indent}{symbol.line}: {symbol.signature}\n"
