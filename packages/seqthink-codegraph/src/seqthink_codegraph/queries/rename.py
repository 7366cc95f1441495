"""Plans a rename: the places to change, those that cannot be settled, and whether the new name is free."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seqthink_codegraph.index.families import family, namesakes
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.reach import NAME_IN_STRING, PREFIX_IN_STRING
from seqthink_codegraph.languages import language_of, names_only_language_of
from seqthink_codegraph.queries.definitions import clean_name, find_definitions, identity
from seqthink_codegraph.queries.references import find_references
from seqthink_codegraph.symbols.facts import TYPES, VARIABLES, Definition, Expression
from seqthink_codegraph.symbols.trees import whole_words
from seqthink_common.errors import ToolError

_NAME = re.compile(r"#?(?!\d)[\w$]+")
_CONFIG_SUFFIXES = (".toml", ".cfg", ".ini", ".json", ".yaml", ".yml", ".xml", ".html")


class Plan(NamedTuple):
    old: str
    edits: dict[str, dict[int, str]]
    """For each file: where the old name starts, and what takes its place."""
    uncertain: list[tuple[str, int]]
    moves: dict[str, str]
    """The files that must be called after what they define."""


def plan_rename(graph: Graph, name: str, new: str, path: str | None, line: int | None, deadline: float) -> Plan:
    """Raises ToolError."""
    members = _renamed_definitions(graph, clean_name(name), path, line)
    old = members[0].name
    _check_spelling(graph, members[0], new)
    references, unanalysed = find_references(graph, old, members, deadline)
    if waiting := [path for path in unanalysed if not (graph.has_facts(path) or graph.outlines[path].skipped)]:
        raise ToolError(f"{len(waiting):,} files that mention {old} are still to be read. Ask again.")
    uses = [one.use for one in references if one.use and one.targets and one.use.name == old]
    aliases = [alias for one in references if one.use and one.targets and (alias := _import_as(one.use, old))]
    _check_is_free(graph, [*members, *aliases], uses, new)
    edits: dict[str, dict[int, str]] = {}
    for one in (*members, *aliases):
        edits.setdefault(one.file.path, {})[one.start] = f"{old}: {new}" if _is_taken_by_key(one) else new
    for use in uses:
        edits.setdefault(use.scope.file.path, {})[use.start] = _replacement(use, new)
    spellings = graph.binder_for(members[0].file.path).other_spellings(members[0])
    places = [(one.file, one.start) for one in references if not one.targets or (one.use and one.use.name in spellings)]
    places += [(one.file.path, one.start) for one in _doubtful_definitions(graph, members)]
    unsettled = (place for place in _mentions_outside_code(graph, members) if place[1] not in edits.get(place[0], ()))
    lines = {(file, graph.text(file).count(b"\n", 0, start) + 1) for file, start in (*places, *unsettled)}
    moves = graph.language_of(members[0].file.path).syntax.moves_for_rename(members[0], new)
    if taken := [target for target in moves.values() if target in graph.files]:
        raise ToolError(f"{new} would clash with the file {taken[0]}.")
    return Plan(old, edits, sorted(lines), moves)


def _renamed_definitions(graph: Graph, name: str, path: str | None, line: int | None) -> list[Definition]:
    found = find_definitions(graph, name, path, line)
    found = [one for one in found if one.symbol.name == name] or found
    distinct = {identity(graph, one): one for one in found}
    first = [each for one in found if identity(graph, one) == next(iter(distinct)) for each in one.definitions(graph)]
    if not first:
        raise ToolError(f"Nothing{' in that file' if path else ''} is defined as {name}. Try find_symbol.")
    if language := names_only_language_of(first[0].file.path):
        raise ToolError(f"{language} has references by name only, too little for a rename. find_symbol lists them.")
    if first[0].kind == "constructor" or "unnamed" in first[0].flags or first[0].name == "default":
        raise ToolError(f"{name} has no name of its own to change.")
    binder = graph.binder_for(first[0].file.path)
    members = family(graph, (same for one in first for same in binder.scopes.declarations_of(one)))
    if any(set(members).isdisjoint(one.definitions(graph)) for one in found):
        places = ", ".join(f"{one.symbol.name} at {one.file}:{one.symbol.line}" for one in [*distinct.values()][:10])
        raise ToolError(f"{name} is ambiguous: {places}. Give its owner, as in Class.name, or filePath and line.")
    constructors = (each for one in members if one.kind in TYPES for each in binder.members.own(one, one.name))
    return members + [one for one in constructors if one.kind == "constructor"]


def _check_spelling(graph: Graph, definition: Definition, new: str) -> None:
    language = graph.language_of(definition.file.path)
    if new == definition.name:
        raise ToolError(f"It is called {new} already.")
    if not _NAME.fullmatch(new) or new in language.keywords.split():
        raise ToolError(f"{new!r} cannot be a name in this language. Give the new name alone, without its owner.")
    if problem := language.syntax.problem_with_name(definition.name, new):
        raise ToolError(problem)


def _import_as(use: Expression, name: str) -> Definition | None:
    """The import that a use is the source of, if that gives it this name."""
    whole = use.context
    return whole if isinstance(whole, Definition) and whole.kind == "import" and whole.name == name else None


def _is_taken_by_key(one: Definition) -> bool:
    """As in `const { a } = b`."""
    return one.kind != "import" and bool(one.value and "shorthand" in one.value.flags)


def _replacement(use: Expression, new: str) -> str:
    """A shorthand, as in `{ a }`, is both a key and a variable, and only one of the two is renamed."""
    if "shorthand" not in use.flags or "exports" in use.flags or _import_as(use, use.name):
        return new
    return f"{use.name}: {new}" if use.form == "use" else f"{new}: {use.name}"


def _check_is_free(graph: Graph, definitions: Sequence[Definition], uses: Sequence[Expression], new: str) -> None:
    for one in definitions:
        for other in _rivals(graph, one, new):
            raise ToolError(f"{new} would clash with the {new} at {other.file.path}:{other.line}.")
        for use in _captured_uses(graph, one, new):
            raise ToolError(f"{new} is already used at {use.scope.file.path}:{use.line}, and would mean this instead.")
    for use in (use for use in uses if use.form == "use"):
        binder = graph.binder_for(use.scope.file.path)
        seen = [one.definition for one in binder.scopes.look_up(dataclasses.replace(use, name=new))]
        seen += [one for scope in use.scope.outwards() if scope.kind != "type" for one in scope.names.get(new, ())]
        for other in (one for one in seen if one and not binder.is_library(one)):
            place, rival = f"{use.scope.file.path}:{use.line}", f"{other.file.path}:{other.line}"
            raise ToolError(f"At {place}, {new} would be shadowed by the {new} at {rival}.")


def _rivals(graph: Graph, one: Definition, new: str) -> Iterator[Definition]:
    """What has the new name in the same scope, package or line of inheritance."""
    binder = graph.binder_for(one.file.path)
    yield from one.scope.names.get(new, ()) if not one.owner else ()
    owner = binder.members.owner_of(one) if one.is_member else None
    if owner and owner.definition:
        above = {each.target for each in binder.members.lineage(owner.definition)}
        for other in namesakes(graph, dataclasses.replace(one, name=new)):
            theirs = binder.members.owner_of(other)
            below = binder.members.lineage(theirs.definition) if theirs and theirs.definition else []
            if below and (below[0].target in above or any(each.target is owner.target for each in below)):
                yield other
    elif binder.scopes.shares_namespaces and one.scope.kind in ("file", "namespace") and one.kind != "import":
        found = binder.scopes.in_namespace(binder.scopes.path_of(one.scope), new)
        yield from (each.definition for each in found if each.definition and not binder.is_library(each.definition))


def _captured_uses(graph: Graph, one: Definition, new: str) -> Iterator[Expression]:
    """The bare uses of the new name that mean something from further out, such as a built-in."""
    scopes = graph.binder_for(one.file.path).scopes
    if one.is_member and scopes.sees_members != "always":
        return
    for use in one.file.uses.get(new, ()):
        around = list(use.scope.outwards())
        if use.form == "use" and one.scope in around:
            inner = around[: around.index(one.scope)]
            if not any(new in scope.names for scope in inner):
                yield use


def _doubtful_definitions(graph: Graph, members: Sequence[Definition]) -> Iterator[Definition]:
    """Those that outside code may call by name, and namesakes that may stand in for them without saying so."""
    binder = graph.binder_for(members[0].file.path)
    if not members[0].is_member:
        for path in graph.files_mentioning(members[0].name) if "fixture" in members[0].flags else ():
            yield from (one for one in graph.facts(path).named.get(members[0].name, ()) if one.kind == "parameter")
        return
    for one in members:
        owner = binder.members.owner_of(one)
        if owner and owner.definition and binder.members.may_be_required(one, owner.definition):
            yield one
    others = [one for one in namesakes(graph, members[0]) if one not in members]
    is_shape = binder.members.is_matched_by_shape
    yield from others if any(map(is_shape, members)) else filter(is_shape, others)


def _mentions_outside_code(graph: Graph, members: Sequence[Definition]) -> Iterator[tuple[str, int]]:
    """In strings, configs, keyword arguments and text that did not parse."""
    name, language = members[0].name, language_of(members[0].file.path)
    word = name.encode()
    is_field = members[0].is_member and members[0].kind in VARIABLES
    for path in (path for path in graph.files_mentioning(name) if language_of(path) is language):
        text, file = graph.text(path), graph.facts(path)
        uses = {one.start for one in file.uses.get(name, ())} | {one.start for one in file.named.get(name, ())}
        strings = (one.start(2) for one in NAME_IN_STRING.finditer(text) if one[2] == word)
        unread = [one.start() for one in whole_words([name]).finditer(text)] if file.error_line else []
        labels = [one for one in file.expressions if one.form == "keyword" or "shorthand" in one.flags]
        yield from ((path, start) for start in (*strings, *unread) if start not in uses)
        yield from ((path, one.start) for one in labels if is_field and one.name == name)
    for path in (path for path in graph.outlines if "_" in name and language_of(path) is language):
        text = graph.text(path)
        prefixes = PREFIX_IN_STRING.finditer(text) if b"getattr" in text or b"[`" in text else ()
        yield from ((path, one.start()) for one in prefixes if word.startswith(one[1]))
    qualified = re.compile(rb"\w[.:]%b\b(?![./-]\w)" % re.escape(word))
    for path in (path for path in graph.files if path.endswith(_CONFIG_SUFFIXES) and "lock" not in path):
        yield from ((path, one.start()) for one in qualified.finditer(graph.text(path)))
