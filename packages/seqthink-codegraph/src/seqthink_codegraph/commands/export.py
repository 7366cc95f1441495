"""Prints a folder's whole graph, for other programs and for drawing."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.projects import Projects
from seqthink_codegraph.index.workers import new_workers
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.queries.heading import heading
from seqthink_codegraph.queries.routing.table import route_table
from seqthink_codegraph.symbols.facts import Definition
from seqthink_common.files.roots import Roots
from seqthink_common.state.home import Home

_EXPORTED_KINDS = {"function": "function", "method": "method", "class": "type", "type": "type", "enum": "type"}
_MERMAID_SYNTAX = re.compile(r"[^\w /.@+-]|__")


@contextlib.contextmanager
def opened_graph(folder: Path, home: Home) -> Iterator[Graph]:
    """The user named this folder themselves, so no root limits where its configs may lie."""
    roots = Roots((Path(folder.anchor),))
    with contextlib.closing(new_workers()) as workers, contextlib.closing(Projects(roots, home, workers)) as projects:
        yield projects.at(folder).refresh().result().graph


def as_json(graph: Graph) -> Iterator[str]:
    yield json.dumps({path: graph.imports_of(path) for path in graph.outlines}, indent=1)


def as_mermaid(graph: Graph) -> Iterator[str]:
    ids = {path: f"n{number}" for number, path in enumerate(sorted({*graph.outlines, *graph.importers}))}
    yield "flowchart LR"
    for path, node in ids.items():
        label = _MERMAID_SYNTAX.sub(lambda match: "".join(f"#{ord(character)};" for character in match[0]), path)
        yield f'  {node}["{label}"]'
    for path, target, at_run_time in _edges(graph):
        yield f"  {ids[path]} {'-->' if at_run_time else '-.->'} {ids[target]}"


def as_dot(graph: Graph) -> Iterator[str]:
    yield from ("digraph imports {", "  rankdir=LR;", "  node [shape=box];")
    yield from (f"  {_quoted(path)};" for path in graph.outlines)
    for path, target, at_run_time in _edges(graph):
        yield f"  {_quoted(path)} -> {_quoted(target)}{'' if at_run_time else ' [style=dashed]'};"
    yield "}"


def as_symbols(graph: Graph) -> Iterator[str]:
    """Every function, method and type, with the lines that are known to use it."""
    files = graph.facts_of(graph.outlines)
    uses: dict[Definition, dict[tuple[str, int], None]] = {
        one: {} for file in files for one in file.definitions if _exported_kind(one)
    }
    for binder in map(graph.binder, graph.linker.resolvers):
        names = binder.names_of(uses)
        for file in binder.files:
            for use in binder.uses_named(file, names):
                for target in filter(uses.__contains__, binder.targets(use)):
                    uses[target][file.path, use.line] = None
    references = [
        {"name": one.name, "file": one.file.path, "line": one.line, "kind": _exported_kind(one), "uses": sorted(lines)}
        for one, lines in uses.items()
    ]
    # The form is that of a compiler's view, which has one configuration.
    links = ((path, link) for path in graph.outlines for link in graph.links_to_files(path))
    edges = sorted({(path, link.target) for path, link in links if link.source.timing != "conditional"})
    yield json.dumps({"edges": edges, "references": references})


def as_routes(graph: Graph) -> Iterator[str]:
    rows = []
    for route in route_table(graph).routes:
        file, line, name, _ = route.handler
        rows.append({"method": route.method, "path": str(route.pattern), "file": file, "line": line, "handler": name})
    yield json.dumps(rows, indent=1)


def caveats_of(graph: Graph, format_name: str) -> dict[str, object]:
    """What an export may lack."""
    caveats = {key: value for key, value in heading(graph).items() if key != "root"}
    if format_name == "routes" and route_table(graph).gaps:
        caveats["gaps"] = caveats.get("gaps", {}) | {"routes": list(map(str, route_table(graph).gaps))}
    return caveats


def _exported_kind(definition: Definition) -> str | None:
    if not (definition.name and definition.signature):
        return None
    language = language_of(definition.file.path)
    # Only in a script is a variable that holds a function the usual way to define one.
    is_data = definition.kind == "variable" and not (language and language.quick_outline)
    is_prototype = "declaration" in definition.flags and not definition.is_member
    symbol = None if is_data or is_prototype or definition.kind in ("constructor", "macro") else definition.symbol
    return _EXPORTED_KINDS.get(symbol.kind) if symbol else None


FORMATS: dict[str, Callable[[Graph], Iterator[str]]] = {
    "json": as_json,
    "mermaid": as_mermaid,
    "dot": as_dot,
    "symbols": as_symbols,
    "routes": as_routes,
}


def _edges(graph: Graph) -> Iterator[tuple[str, str, bool]]:
    for path in graph.outlines:
        loaded = {link.target for link in graph.links_to_files(path) if graph.names.timing(path, link) == "runtime"}
        yield from ((path, target, target in loaded) for target in graph.imports_of(path))


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)
