"""Scores the lines that one file could add to a map."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.repo_map.focus import Focus
from seqthink_codegraph.queries.repo_map.ranking import read_imports
from seqthink_codegraph.symbols.model import Meaning, Symbol

# A symbol's weight decides its place among the symbols of its file.
_NAMED_IN_FOCUS = math.inf
_BEST_HIT = 1e9
_METHOD = 0.5
_VARIABLE = 0.5
_LEFT_OUT = 0.0

_FALL_WITH_PLACE = 1.25
"""A file's nth symbol scores the file's rank divided by n to this power, so that no file fills the map alone."""
_WITHOUT_SYMBOLS = 0.2
"""What a file with nothing to show is worth, as a share of its rank."""


class Entry(NamedTuple):
    score: float
    path: str
    symbol: Symbol | None
    """None for the line with the file's path."""


class _Weighted(NamedTuple):
    weight: float
    symbol: Symbol


def entries_of(graph: Graph, path: str, rank: float, focus: Focus) -> Iterator[Entry]:
    """A file's path and the symbols worth showing, each with a score that compares across files."""
    weighted = _weighted_symbols(graph, path, focus)
    if weighted or path in focus.hits:
        yield Entry(rank, path, None)
    else:
        yield Entry(rank * _WITHOUT_SYMBOLS, path, None)
    weighted.sort(key=lambda item: -item.weight)
    for place, (weight, symbol) in enumerate(weighted, 1):
        if weight == _NAMED_IN_FOCUS:
            yield Entry(_NAMED_IN_FOCUS, path, symbol)
        else:
            yield Entry(rank / place**_FALL_WITH_PLACE, path, symbol)


def _weighted_symbols(graph: Graph, path: str, focus: Focus) -> list[_Weighted]:
    """Of a file that only fits the focus's words, the symbols that fit. Of any other, the public ones too."""
    symbols = graph.outlines[path].symbols
    weights: dict[str, float] = {}
    if path in focus.named or path not in focus.hits:
        weights = _public_weights(graph, path)
    by_name = {symbol.name: symbol for symbol in reversed(symbols)}  # Of several overloads, the first.
    if path in focus.hits:
        for place, symbol in reversed(list(enumerate(focus.hits[path].symbols))):
            weights[symbol.name] = _BEST_HIT - place
            by_name[symbol.name] = symbol
    for name in by_name:
        if name in focus.terms or name.rpartition(".")[2] in focus.terms:
            weights[name] = _NAMED_IN_FOCUS

    # A method is shown under its class, if the file has that. Inner symbols come first here.
    for name in by_name:
        container = name.rpartition(".")[0]
        if name in weights and container in by_name:
            weights[container] = max(weights.get(container, _LEFT_OUT), weights[name])
    in_order = dict.fromkeys(symbol.name for symbol in symbols)
    return [_Weighted(weights[name], by_name[name]) for name in in_order if name in weights]


def _public_weights(graph: Graph, path: str) -> dict[str, float]:
    """The symbols that other files can use. One weighs more, the more often it is imported."""
    outline = graph.outlines[path]
    import_counts = graph.derived(read_imports).counts
    exported = set(outline.exports.values())
    defined = {symbol.name for symbol in outline.symbols}
    weights: dict[str, float] = {}
    for symbol in outline.symbols:
        container = symbol.name.rpartition(".")[0]
        if container:
            is_in_shown_type = container in weights or container not in defined
            if is_in_shown_type and _is_public_method(symbol):
                weights.setdefault(symbol.name, _METHOD)
            continue
        weight: float = import_counts[Meaning(path, symbol.name)]
        if symbol.name in exported or not exported:
            weight += 1
        if symbol.kind == "variable":
            weight *= _VARIABLE
        if weight:
            weights.setdefault(symbol.name, weight)
    return weights


def _is_public_method(symbol: Symbol) -> bool:
    own_name = symbol.name.rpartition(".")[2]
    is_private = own_name.startswith(("_", "#")) or symbol.signature.startswith("private ")
    return symbol.kind == "method" and not is_private
