"""Finds the places that a rename must change."""

from collections.abc import Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import module_rules_of, names_only_language_of
from seqthink_codegraph.queries.names.aliases import import_around
from seqthink_codegraph.queries.names.definitions import clean_name, definitions_of_all, find_definitions, identity
from seqthink_codegraph.queries.names.families import family
from seqthink_codegraph.queries.names.references import References, find_references
from seqthink_codegraph.queries.rename.clashes import check_is_free, check_spelling
from seqthink_codegraph.queries.rename.doubts import Doubt, find_doubts
from seqthink_codegraph.symbols.facts import TYPES, Definition, Expression
from seqthink_common.errors import ToolError

_MOST_LISTED = 10


class Plan(NamedTuple):
    old: str
    new: str
    edits: dict[str, dict[int, str]]
    """For each file: where the old name starts, and what takes its place."""
    moves: dict[str, str]
    """The files that must be called after what they define, with their new paths."""
    doubts: list[Doubt]


def plan_rename(graph: Graph, name: str, new: str, path: str | None, line: int | None, deadline: float) -> Plan:
    """Plan giving a new name to what `name`, `path` and `line` pick out. Raises ToolError."""
    definitions = _renamed_definitions(graph, clean_name(name), path, line)
    first = definitions[0]
    old = first.name
    check_spelling(graph, first, new)
    references = find_references(graph, old, definitions, deadline)
    _check_all_were_read(graph, references, old)

    uses, imports = [], []
    for reference in references.found:
        if not (reference.use and reference.targets):
            continue
        if reference.use.name == old:
            uses.append(reference.use)
        statement = import_around(reference.use)
        if statement and statement.name == old:  # It defines the name again, in its own file.
            imports.append(statement)
    check_is_free(graph, [*definitions, *imports], uses, new)

    moves = graph.language_of(first.file.path).syntax.moves_for_rename(first, new)
    for target in moves.values():
        if target in graph.files:
            raise ToolError(f"{new} would clash with the file {target}.")
    edits = _edits([*definitions, *imports], uses, new)
    return Plan(old, new, edits, moves, find_doubts(graph, definitions, references, edits, deadline))


def _renamed_definitions(graph: Graph, name: str, path: str | None, line: int | None) -> list[Definition]:
    """The one definition that the caller means, followed by all that must keep the same name."""
    candidates = find_definitions(graph, name, path, line)
    candidates = [found for found in candidates if found.symbol.name == name] or candidates
    likeliest = [found for found in candidates if identity(graph, found) == identity(graph, candidates[0])]
    meant = definitions_of_all(graph, likeliest)
    if not meant:
        where = " in that file" if path else ""
        raise ToolError(f"Nothing{where} is defined as {name}. Try find_symbol.")
    _check_can_be_renamed(graph, meant[0], name)

    binder = graph.binder_for(meant[0].file.path)
    declarations: list[Definition] = []
    for definition in meant:
        declarations += binder.scopes.declarations_of(definition)
    renamed = family(graph, declarations)
    if any(set(renamed).isdisjoint(found.definitions(graph)) for found in candidates):
        distinct = list({identity(graph, found): found for found in candidates}.values())
        places = ", ".join(f"{symbol.name} at {file}:{symbol.line}" for file, symbol in distinct[:_MOST_LISTED])
        raise ToolError(f"{name} is ambiguous: {places}. Give its owner, as in Class.name, or filePath and line.")

    constructors = []
    for definition in renamed:
        if definition.kind in TYPES:
            own = binder.members.all_own(definition, definition.name)
            constructors += [member for member in own if member.kind == "constructor"]
    return renamed + constructors


def _check_can_be_renamed(graph: Graph, definition: Definition, name: str) -> None:
    language = names_only_language_of(definition.file.path)
    if language:
        raise ToolError(f"{language} has references by name only, too little for a rename. find_symbol lists them.")
    is_constructor = graph.binder_for(definition.file.path).calls.is_constructor(definition)
    is_default_export = module_rules_of(definition.file.path).is_default_export(definition.name)
    if is_constructor or is_default_export or "unnamed" in definition.flags:
        raise ToolError(f"{name} has no name of its own to change.")


def _check_all_were_read(graph: Graph, references: References, old: str) -> None:
    """A file that the time did not reach can still be read, unlike one that does not parse."""
    waiting = [path for path in references.unanalysed if not graph.has_facts(path) and not graph.outlines[path].skipped]
    if waiting:
        raise ToolError(f"{len(waiting):,} files that mention {old} are still to be read. Ask again.")


def _edits(definitions: Sequence[Definition], uses: Sequence[Expression], new: str) -> dict[str, dict[int, str]]:
    edits: dict[str, dict[int, str]] = {}
    for definition in definitions:
        edits.setdefault(definition.file.path, {})[definition.start] = _for_definition(definition, new)
    for use in uses:
        edits.setdefault(use.scope.file.path, {})[use.start] = _for_use(use, new)
    return edits


def _for_definition(definition: Definition, new: str) -> str:
    """What replaces a definition's name. The variable of `const { a } = b` keeps its key."""
    if definition.kind != "import" and definition.value and "shorthand" in definition.value.flags:
        return f"{definition.name}: {new}"
    return new


def _for_use(use: Expression, new: str) -> str:
    """What replaces a use. A shorthand, as in `{ a }`, is both a key and a variable, and only one is renamed."""
    if "shorthand" not in use.flags or "exports" in use.flags:
        return new
    statement = import_around(use)
    if statement and statement.name == use.name:
        return new
    if use.form == "use":
        return f"{use.name}: {new}"
    return f"{new}: {use.name}"
