"""Prints a folder's whole graph, for other programs and for drawing."""

import contextlib
import json
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from seqthink_codegraph.commands.drawings import as_dot, as_mermaid
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.projects import Projects
from seqthink_codegraph.index.workers import collect_garbage_rarely, new_workers
from seqthink_codegraph.queries.heading import heading
from seqthink_codegraph.queries.routing.table import route_table
from seqthink_codegraph.symbols.facts import Definition
from seqthink_common.errors import SettingError
from seqthink_common.files.roots import Roots, real_path
from seqthink_common.state.home import Home
from seqthink_common.text import compact_json

_EXPORTED_KINDS = {"function": "function", "method": "method", "class": "type", "type": "type", "enum": "type"}

_Line = tuple[str, int]


def export(command: str, given_folder: str, format_name: str, home: Home) -> None:
    """Print a folder's graph, and on stderr what it may lack. Raises SettingError."""
    folder = real_path(given_folder)
    if not folder.is_dir():
        raise SettingError(f"{given_folder} is not a folder.")
    collect_garbage_rarely()
    with opened_graph(folder, home) as graph:
        print(_FORMATS[format_name](graph))
        caveats = _caveats(graph, format_name)
    if caveats:
        print(f"{command}: the graph may be incomplete: {compact_json(caveats)}", file=sys.stderr)


@contextlib.contextmanager
def opened_graph(folder: Path, home: Home) -> Iterator[Graph]:
    """A folder's graph. The user named the folder themselves, so no root limits where its configs may lie."""
    roots = Roots((Path(folder.anchor),))
    with contextlib.closing(new_workers()) as workers, contextlib.closing(Projects(roots, home, workers)) as projects:
        yield projects.at(folder).refresh().result().graph


def _caveats(graph: Graph, format_name: str) -> dict[str, Any]:
    caveats = heading(graph)
    del caveats["root"]
    if format_name == "routes" and route_table(graph).gaps:
        caveats.setdefault("gaps", {})["routes"] = [str(gap) for gap in route_table(graph).gaps]
    return caveats


def _as_json(graph: Graph) -> str:
    return json.dumps({path: graph.imports_of(path) for path in graph.outlines}, indent=1)


def _as_routes(graph: Graph) -> str:
    rows = []
    for route in route_table(graph).routes:
        handler = route.handler
        request = {"method": route.method, "path": str(route.pattern)}
        rows.append(request | {"file": handler.file, "line": handler.line, "handler": handler.name})
    return json.dumps(rows, indent=1)


def _as_symbols(graph: Graph) -> str:
    """A compiler's view: the edges of the usual build, and every function, method and type with its uses."""
    kinds: dict[Definition, str] = {}
    for file in graph.facts_of(graph.outlines):
        for definition in file.definitions:
            kind = _exported_kind(graph, definition)
            if kind:
                kinds[definition] = kind
    references = []
    for definition, lines in _lines_using(graph, kinds).items():
        place = {"name": definition.name, "file": definition.file.path, "line": definition.line}
        references.append(place | {"kind": kinds[definition], "uses": sorted(lines)})

    edges = set()
    for path in graph.outlines:
        for link in graph.links_to_files(path):
            if link.source.timing != "conditional":
                edges.add((path, link.target))
    return json.dumps({"edges": sorted(edges), "references": references})


def _lines_using(graph: Graph, definitions: Collection[Definition]) -> dict[Definition, set[_Line]]:
    lines: dict[Definition, set[_Line]] = {definition: set() for definition in definitions}
    for binder in map(graph.binder, graph.linker.resolvers):
        names = binder.names_of(definitions)
        for file in binder.files:
            for use in binder.uses_named(file, names):
                targets = binder.targets(use)
                for target in targets:
                    if target in lines and (len(targets) == 1 or not _has_undecided_rival(target, targets)):
                        lines[target].add((file.path, use.line))
    return lines


def _has_undecided_rival(body: Definition, bodies: list[Definition]) -> bool:
    """Whether a macro that we do not know decides between this body of a function and another in its file."""
    in_file = [other for other in bodies if other.file is body.file]
    return len(in_file) > 1 and any("undecided" in other.flags for other in in_file)


def _exported_kind(graph: Graph, definition: Definition) -> str | None:
    """`function`, `method` or `type`. None for a definition that is left out."""
    if not (definition.name and definition.signature) or definition.kind in ("constructor", "macro"):
        return None
    if "wrapped" in definition.flags:  # A macro makes its real name, which we do not know.
        return None
    if "declaration" in definition.flags and not definition.is_member:
        return None
    # Only in a script is a variable that holds a function the usual way to define one.
    if definition.kind == "variable" and not graph.language_of(definition.file.path).quick_outline:
        return None
    symbol = definition.symbol
    if symbol is None:
        return None
    return _EXPORTED_KINDS.get(symbol.kind)


_FORMATS: dict[str, Callable[[Graph], str]] = {
    "json": _as_json,
    "mermaid": as_mermaid,
    "dot": as_dot,
    "symbols": _as_symbols,
    "routes": _as_routes,
}
