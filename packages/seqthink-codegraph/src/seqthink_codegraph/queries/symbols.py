"""Where a name is defined and used."""

import difflib
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from posixpath import splitext
from typing import Any

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import is_test
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.queries.references import Reference, References
from seqthink_codegraph.queries.summary import heading
from seqthink_codegraph.symbols.model import WHOLE_MODULE, Outline, Symbol
from seqthink_codegraph.symbols.names import Meaning
from seqthink_common.errors import ToolError
from seqthink_common.server.replies import without_empty

_DOTTED_NAME = re.compile(r"[\w$]+(?:\.#?[\w$]+)*")


def find_symbol(
    graph: Graph, name: str, path: str | None, find: Callable[[str, set[Meaning]], References] | None, page: Page
) -> dict[str, Any]:
    """`find` looks up references, when they are wanted."""
    name = name.strip().removesuffix("()") or name
    meanings = _definitions_of(graph, name, path)
    if not (meanings or _DOTTED_NAME.fullmatch(name)):
        raise ToolError(f"{name!r} is not a name such as parse or Parser.parse. search_code finds any text.")
    definitions = [(meaning.file, symbol) for meaning in meanings for symbol in graph.names.symbols(meaning)]
    head = heading(graph) | {"definitionCount": len(definitions)}
    listings: dict[str, Listing[Any]] = {"definitions": Listing(definitions, _describe_definition)}
    if not definitions:
        head["note"] = (
            f"No top-level symbol or member{' in that file' if path else ''} has this name. "
            "search_code also finds local and nested ones."
        )
        head |= without_empty(suggestions=_similar_names(graph, name))
    if find:
        found, unanalysed = find(name, set(meanings))
        head |= {"referenceCount": len(found), "resolvedCount": sum(bool(one.meanings) for one in found)}
        listings["references"] = Listing(found, partial(_describe_reference, graph, len(meanings) > 1))
        listings["onlySearchedByName"] = Listing(unanalysed)
    return page.fill(head, **listings)


def _definitions_of(graph: Graph, name: str, path: str | None) -> list[Meaning]:
    """With `path`, what that file defines or imports under the name. The likeliest come first."""
    outlines = {path: graph.outlines.get(path, Outline())} if path else graph.outlines
    ending = f".{name}"
    found = [
        Meaning(file, symbol.name)
        for file, outline in outlines.items()
        for symbol in outline.symbols
        if symbol.name == name or symbol.name.endswith(ending)
    ]
    first, *rest = name.split(".")
    for file, outline in outlines.items():
        if first in outline.exports and not rest:  # It may be exported under another name than its own.
            found += graph.names.exported(file, first)
        if path or (rest and not found and graph.names.bound(file, first)):
            found += graph.names.used(file, [first, *rest], 0) | (set() if rest else graph.names.exported(file, first))
    if rest and not found:
        found = list(_in_named_module(outlines, name))
    defined = {meaning for meaning in found if meaning.name != WHOLE_MODULE and graph.names.symbols(meaning)}
    return sorted(
        defined, key=lambda one: (one.name != name, is_test(one.file), -len(graph.importers.get(one.file, ())), one)
    )


def _in_named_module(outlines: Mapping[str, Outline], name: str) -> Iterator[Meaning]:
    """For a name that starts with its module, as in `shop.money.Money.add`."""
    parts = name.split(".")
    for length in range(1, len(parts)):
        module, symbol = "/" + "/".join(parts[:length]), ".".join(parts[length:])
        for file in outlines:
            if f"/{splitext(file)[0]}".endswith(module):
                yield Meaning(file, symbol)


def _describe_definition(definition: tuple[str, Symbol]) -> dict[str, Any]:
    path, symbol = definition
    return {"name": symbol.name, "kind": symbol.kind, "file": path, "line": symbol.line, "signature": symbol.signature}


def _describe_reference(graph: Graph, is_ambiguous: bool, reference: Reference) -> dict[str, Any]:
    """When several definitions have the name, `to` says which one is meant."""
    target = min(reference.meanings) if is_ambiguous and reference.meanings else None
    return without_empty(
        file=reference.file,
        line=reference.line,
        text=reference.text,
        symbol=graph.outlines[reference.file].symbol_at(reference.line),
        resolved=bool(reference.meanings),
        to=target and f"{target.file}:{graph.names.symbols(target)[0].line}",
    )


def _similar_names(graph: Graph, name: str) -> list[str]:
    names = {symbol.name.rpartition(".")[2] for outline in graph.outlines.values() for symbol in outline.symbols}
    near = difflib.get_close_matches(name.rpartition(".")[2].casefold(), set(map(str.casefold, names)), 5, 0.75)
    return [one for folded in near for one in sorted(names) if one.casefold() == folded][:5]
