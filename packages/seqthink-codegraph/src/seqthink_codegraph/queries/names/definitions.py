"""Finds the definitions that a caller means by a name."""

import re
from collections.abc import Iterable, Iterator, Mapping
from posixpath import dirname, splitext
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import is_test
from seqthink_codegraph.routes.model import INLINE
from seqthink_codegraph.symbols.facts import TYPES, Definition, Facts
from seqthink_codegraph.symbols.model import WHOLE_MODULE, Meaning, Outline, Symbol
from seqthink_common.errors import ToolError

_DOTTED_NAME = re.compile(r"[\w$]+(?:\.[#~]?[\w$]+)*[?!]?")
_OTHER_SEPARATORS = re.compile(r"::|->|\\")
_MOST_FILES_FOR_NESTED = 200
_MOST_LISTED = 10


class Found(NamedTuple):
    file: str
    symbol: Symbol

    def definitions(self, graph: Graph) -> list[Definition]:
        """What the symbol stands for in its file's facts: usually one definition, and none if it cannot be read."""
        if self.symbol.name == INLINE:
            return self._function_literal(graph)
        inside = []
        for definition in graph.facts(self.file).named.get(own_name(self.symbol.name), ()):
            if self.holds_line(definition.line) and definition.kind not in ("parameter", "import"):
                inside.append(definition)
        exact = [definition for definition in inside if definition.full_name == self.symbol.name]
        return exact or inside[:1]

    def _function_literal(self, graph: Graph) -> list[Definition]:
        """The outermost one that ends where the symbol does."""
        for definition in graph.facts(self.file).definitions:
            is_literal = definition.kind == "function" and not definition.name
            if (
                is_literal
                and self.holds_line(definition.lines.first)
                and definition.lines.last == self.symbol.last_line
            ):
                return [definition]
        return []

    def holds_line(self, line: int) -> bool:
        return self.symbol.line <= line <= self.symbol.last_line


class Identity(NamedTuple):
    file: str
    name: str
    line: int | None
    """None in a language without overloads, where several signatures belong to one function."""


def identity(graph: Graph, found: Found) -> Identity:
    """What tells one definition from others of its name."""
    if graph.binder_for(found.file).calls.has_overloads:
        return Identity(found.file, found.symbol.name, found.symbol.line)
    return Identity(found.file, found.symbol.name, None)


def definitions_of_all(graph: Graph, candidates: Iterable[Found]) -> list[Definition]:
    definitions = []
    for found in candidates:
        definitions += found.definitions(graph)
    return definitions


def own_name(name: str) -> str:
    """A name without its owners: the `parse` of `Parser.parse`."""
    return name.rpartition(".")[2]


def clean_name(name: str) -> str:
    """A name as the index writes it, whichever separator its language has.

    >>> clean_name(" shop::Cart::total() ")
    'shop.Cart.total'
    """
    return _OTHER_SEPARATORS.sub(".", name.strip().removesuffix("()")) or name


def find_definitions(graph: Graph, name: str, path: str | None, line: int | None = None) -> list[Found]:
    """What has a name, the likeliest first. With `path`, what that file defines or imports so. Raises ToolError."""
    candidates = _in_outlines(graph, name, path)
    if not candidates and not _DOTTED_NAME.fullmatch(name):
        raise ToolError(f"{name!r} is not a name such as parse or Parser.parse. search_code finds any text.")
    if not candidates:
        candidates = _inherited(graph, name, path)
    if not candidates or (line and path):
        nested = _in_facts(graph, name, path)
        candidates += [found for found in nested if not _is_among(found, candidates)]
    if line and candidates:
        return _at_line(graph, candidates, name, path, line)
    return candidates


def _in_outlines(graph: Graph, name: str, path: str | None) -> list[Found]:
    """The top-level symbols and members that a name means. This needs no file's facts."""
    outlines = graph.outlines
    if path:
        outlines = {path: graph.outlines.get(path, Outline())}
    meanings = _defined_as(outlines, name)
    parts = name.split(".")
    is_dotted = len(parts) > 1
    for file, outline in outlines.items():
        if not is_dotted and (path or name in outline.exports):  # It may be exported under another name than its own.
            meanings |= graph.names.exported(file, name)
        if path or (is_dotted and not meanings and graph.names.bound(file, parts[0])):
            meanings |= graph.names.used(file, parts)
    if is_dotted and not any(map(graph.names.symbols, meanings)):
        meanings = set(_in_named_module(graph, outlines, parts))

    def unlikeliness(meaning: Meaning) -> tuple[bool, bool, int, Meaning]:
        import_count = len(graph.imports_to.get(meaning.file, ()))
        return meaning.name != name, is_test(meaning.file), -import_count, meaning

    candidates = []
    for meaning in sorted(meanings, key=unlikeliness):
        if meaning.name != WHOLE_MODULE:
            candidates += [Found(meaning.file, symbol) for symbol in graph.names.symbols(meaning)]
    return candidates


def _defined_as(outlines: Mapping[str, Outline], name: str) -> set[Meaning]:
    """The symbols whose full names are `name`, or end in it."""
    ending = f".{name}"
    meanings = set()
    for file, outline in outlines.items():
        for symbol in outline.symbols:
            if symbol.name == name or symbol.name.endswith(ending):
                meanings.add(Meaning(file, symbol.name))
    return meanings


def _in_named_module(graph: Graph, files: Iterable[str], parts: list[str]) -> Iterator[Meaning]:
    """The symbols for a name that starts with its module, package or namespace, as `shop.money.Money.add` does."""
    for length in range(1, len(parts)):
        module = parts[:length]
        path_ending = "/" + "/".join(module)
        symbol_name = ".".join(parts[length:])
        for file in files:
            meaning = Meaning(file, symbol_name)
            if not graph.names.symbols(meaning):
                continue
            is_the_module = f"/{splitext(file)[0]}".endswith(path_ending)
            is_in_the_package = f"/{dirname(file)}".endswith(path_ending)
            if is_the_module or is_in_the_package or _is_in_namespace(graph, meaning, module):
                yield meaning


def _is_in_namespace(graph: Graph, meaning: Meaning, ending: list[str]) -> bool:
    scopes = graph.binder_for(meaning.file).scopes
    if not scopes.shares_namespaces:
        return False
    namespaces = [scopes.path_of(definition.scope) for definition in graph.definitions_of(meaning)]
    return any(list(namespace[-len(ending) :]) == ending for namespace in namespaces)


def _inherited(graph: Graph, name: str, path: str | None) -> list[Found]:
    """For a name such as `Child.get`, the `get` that Child inherits."""
    owner_name, _, member_name = name.rpartition(".")
    if not owner_name:
        return []
    inherited = []
    for owner in definitions_of_all(graph, _in_outlines(graph, owner_name, path)):
        if owner.kind not in TYPES:
            continue
        binder = graph.binder_for(owner.file.path)
        instance = binder.members.self_of(owner.body or owner.scope)
        if instance is None:
            continue
        for member in binder.members.declared(instance, member_name):
            if member.definition and not binder.is_library(member.definition):
                inherited.append(member.definition)
    return _as_found(inherited)


def _in_facts(graph: Graph, name: str, path: str | None) -> list[Found]:
    """What outlines leave out: nested functions, attributes, and what a file uses without an import."""
    word = own_name(name)
    paths = [file for file in graph.files_mentioning(word) if path in (None, file)]
    files = graph.facts_of(paths[:_MOST_FILES_FOR_NESTED])
    definitions = []
    for file in files:
        for definition in file.named.get(word, ()):
            if _goes_by(definition, name) and not _is_data_key(definition):
                definitions.append(definition)
    candidates = _as_found(definitions)
    if candidates or not (path and files):
        return candidates
    used = _used_as(graph, files[0], word)
    return _as_found([target for target in used if word == name or _goes_by(target, name)])


def _goes_by(definition: Definition, name: str) -> bool:
    return f".{definition.full_name}".endswith(f".{name}")


def _is_data_key(definition: Definition) -> bool:
    """Whether it is a key of an object literal that holds no function."""
    if "key" not in definition.flags:
        return False
    return definition.symbol is None or definition.symbol.kind == "variable"


def _used_as(graph: Graph, file: Facts, word: str, line: int | None = None) -> list[Definition]:
    """What the uses of a word in a file, or on one of its lines, mean."""
    binder = graph.binder_for(file.path)
    targets = []
    for use in file.uses.get(word, ()):
        if line in (None, use.line):
            targets += binder.targets(use)
    return targets


def _as_found(definitions: list[Definition]) -> list[Found]:
    """The definitions that a reply can show, each once."""
    candidates = []
    for definition in dict.fromkeys(definitions):
        symbol = definition.symbol
        if symbol:
            candidates.append(Found(definition.file.path, symbol))
    return candidates


def _is_among(found: Found, candidates: list[Found]) -> bool:
    for known in candidates:
        if known.file == found.file and known.symbol.name == found.symbol.name and known.holds_line(found.symbol.line):
            return True
    return False


def _at_line(graph: Graph, candidates: list[Found], name: str, path: str | None, line: int) -> list[Found]:
    """The definitions that start at a line, else the one that is used there, else the innermost around it."""
    starting = [found for found in candidates if found.symbol.line == line and path in (None, found.file)]
    if starting:
        return starting
    if path and path in graph.outlines:
        used = _as_found(_used_as(graph, graph.facts(path), own_name(name), line))
        if used:
            return used
    around = [found for found in candidates if _spans_line(graph, found, line)]
    if not around:
        places = ", ".join(f"{found.file}:{found.symbol.line}" for found in candidates[:_MOST_LISTED])
        raise ToolError(f"No definition of {name} is at line {line}. It is defined at {places}.")
    if path is None:
        return around
    return around[-1:]


def _spans_line(graph: Graph, found: Found, line: int) -> bool:
    """Whether a line lies in a definition, its decorators included."""
    for definition in found.definitions(graph):
        first, last = definition.lines
        if first <= line <= last:
            return True
    return False
