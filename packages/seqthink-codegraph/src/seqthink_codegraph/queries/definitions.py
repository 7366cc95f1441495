"""Finds the definitions that a caller means by a name."""

import re
from collections.abc import Iterator, Mapping
from posixpath import splitext
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import is_test
from seqthink_codegraph.symbols.facts import TYPES, Definition
from seqthink_codegraph.symbols.model import WHOLE_MODULE, Meaning, Outline, Symbol
from seqthink_common.errors import ToolError

_DOTTED_NAME = re.compile(r"[\w$]+(?:\.[#~]?[\w$]+)*[?!]?")
_MOST_FILES_FOR_NESTED = 200


class Found(NamedTuple):
    file: str
    symbol: Symbol

    def definitions(self, graph: Graph) -> list[Definition]:
        """Usually one. None if the file cannot be read."""
        first, last = self.symbol.line, self.symbol.last_line
        named = graph.facts(self.file).named.get(own_name(self.symbol.name), ())
        inside = [one for one in named if first <= one.line <= last and one.kind not in ("parameter", "import")]
        return [one for one in inside if one.full_name == self.symbol.name] or inside[:1]


def identity(graph: Graph, found: Found) -> tuple[str, str, int]:
    """The signatures of one function count as one."""
    is_distinct = graph.binder_for(found.file).calls.has_overloads
    return found.file, found.symbol.name, found.symbol.line if is_distinct else 0


def own_name(name: str) -> str:
    return name.rpartition(".")[2]


def clean_name(name: str) -> str:
    """As the index writes it, whichever separator the language has."""
    return re.sub(r"::|->|\\", ".", name.strip().removesuffix("()")) or name


def find_definitions(graph: Graph, name: str, path: str | None, line: int | None = None) -> list[Found]:
    """With `path`, what that file defines or imports under the name. The likeliest come first. Raises ToolError."""
    found = _in_outlines(graph, name, path)
    if not (found or _DOTTED_NAME.fullmatch(name)):
        raise ToolError(f"{name!r} is not a name such as parse or Parser.parse. search_code finds any text.")
    found = found or _inherited(graph, name, path)
    if not found or (line and path):
        found += [one for one in _in_facts(graph, name, path) if not any(_is_at(known, one) for known in found)]
    return _at_line(graph, found, name, path, line) if line and found else found


def _in_outlines(graph: Graph, name: str, path: str | None) -> list[Found]:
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
            found += graph.names.used(file, [first, *rest]) | (set() if rest else graph.names.exported(file, first))
    if rest and not any(map(graph.names.symbols, found)):
        found = [one for one in _in_named_module(graph, outlines, name) if graph.names.symbols(one)]
    defined = {meaning for meaning in found if meaning.name != WHOLE_MODULE and graph.names.symbols(meaning)}
    ranked = sorted(
        defined, key=lambda one: (one.name != name, is_test(one.file), -len(graph.imports_to.get(one.file, ())), one)
    )
    return [Found(meaning.file, symbol) for meaning in ranked for symbol in graph.names.symbols(meaning)]


def _in_named_module(graph: Graph, outlines: Mapping[str, Outline], name: str) -> Iterator[Meaning]:
    """For a name that starts with its module or package, as in `shop.money.Money.add`."""
    parts = name.split(".")
    for length in range(1, len(parts)):
        module, symbol = "/" + "/".join(parts[:length]), ".".join(parts[length:])
        for file in outlines:
            if (
                f"/{splitext(file)[0]}".endswith(module)
                or f"/{file}".rpartition("/")[0].endswith(module)
                or (
                    graph.names.symbols(Meaning(file, symbol)) and _is_in_namespace(graph, file, symbol, parts[:length])
                )
            ):
                yield Meaning(file, symbol)


def _is_in_namespace(graph: Graph, path: str, symbol: str, ending: list[str]) -> bool:
    scopes = graph.binder_for(path).scopes
    definitions = graph.definitions_of(Meaning(path, symbol)) if scopes.shares_namespaces else []
    return any(list(scopes.path_of(one.scope)[-len(ending) :]) == ending for one in definitions)


def _inherited(graph: Graph, name: str, path: str | None) -> list[Found]:
    owner, _, member = name.rpartition(".")
    found: list[Definition] = []
    for one in _in_outlines(graph, owner, path) if owner else ():
        binder = graph.binder_for(one.file)
        for definition in one.definitions(graph):
            if definition.kind in TYPES and (value := binder.members.self_of(definition.body or definition.scope)):
                members = (each.definition for each in binder.members.declared(value, member))
                found += [each for each in members if each and not binder.is_library(each)]
    return _shown(found)


def _in_facts(graph: Graph, name: str, path: str | None) -> list[Found]:
    """What outlines leave out: nested functions, attributes, and what a file uses without an import."""
    word, ending = own_name(name), f".{name}"
    paths = [file for file in graph.files_mentioning(word) if path in (None, file)]
    files = graph.facts_of(paths[:_MOST_FILES_FOR_NESTED])
    found = [one for file in files for one in file.named.get(word, ()) if f".{one.full_name}".endswith(ending)]
    found = [one for one in found if "key" not in one.flags or (one.symbol and one.symbol.kind != "variable")]
    if path and files and not any(one.symbol for one in found):
        binder = graph.binder_for(path)
        used = (target for use in files[0].uses.get(word, ()) for target in binder.targets(use))
        found = [one for one in used if word == name or f".{one.full_name}".endswith(ending)]
    return _shown(found)


def _shown(definitions: list[Definition]) -> list[Found]:
    return [Found(one.file.path, symbol) for one in dict.fromkeys(definitions) if (symbol := one.symbol)]


def _is_at(known: Found, other: Found) -> bool:
    return (known.file, known.symbol.name) == (other.file, other.symbol.name) and (
        known.symbol.line <= other.symbol.line <= known.symbol.last_line
    )


def _at_line(graph: Graph, found: list[Found], name: str, path: str | None, line: int) -> list[Found]:
    """The definitions that start at a line, else the one that is used there, else the innermost around it."""
    if starting := [one for one in found if one.symbol.line == line and path in (None, one.file)]:
        return starting
    if path and path in graph.outlines:
        uses = [use for use in graph.facts(path).uses.get(own_name(name), ()) if use.line == line]
        if used := _shown([target for use in uses for target in graph.binder_for(path).targets(use)]):
            return used
    around = [one for one in found if any(each.lines[0] <= line <= each.lines[1] for each in one.definitions(graph))]
    if not around:
        places = ", ".join(f"{one.file}:{one.symbol.line}" for one in found[:10])
        raise ToolError(f"No definition of {name} is at line {line}. It is defined at {places}.")
    return around if path is None else around[-1:]
