"""A graph's imports in the languages of drawing programs. An edge that is not followed at run time is dashed."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph

_MERMAID_SYNTAX = re.compile(r"[^\w /.@+-]|__")


class _Edge(NamedTuple):
    source: str
    target: str
    is_at_run_time: bool


def as_mermaid(graph: Graph) -> str:
    paths = sorted({*graph.outlines, *graph.importers})
    ids = {path: f"n{number}" for number, path in enumerate(paths)}
    lines = ["flowchart LR"]
    for path in paths:
        lines.append(f'  {ids[path]}["{_MERMAID_SYNTAX.sub(_as_entities, path)}"]')
    for edge in _edges(graph):
        arrow = "-->" if edge.is_at_run_time else "-.->"
        lines.append(f"  {ids[edge.source]} {arrow} {ids[edge.target]}")
    return "\n".join(lines)


def as_dot(graph: Graph) -> str:
    lines = ["digraph imports {", "  rankdir=LR;", "  node [shape=box];"]
    for path in graph.outlines:
        lines.append(f"  {_quoted(path)};")
    for edge in _edges(graph):
        style = "" if edge.is_at_run_time else " [style=dashed]"
        lines.append(f"  {_quoted(edge.source)} -> {_quoted(edge.target)}{style};")
    lines.append("}")
    return "\n".join(lines)


def _edges(graph: Graph) -> Iterator[_Edge]:
    for path in graph.outlines:
        loaded = {link.target for link in graph.links_to_files(path) if graph.names.timing(path, link) == "runtime"}
        for target in graph.imports_of(path):
            yield _Edge(path, target, target in loaded)


def _as_entities(match: re.Match[str]) -> str:
    return "".join(f"#{ord(character)};" for character in match[0])


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)
