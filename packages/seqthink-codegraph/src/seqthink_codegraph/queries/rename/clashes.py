"""Refuses a new name that would not compile, or would change what some code means."""

import dataclasses
import re
from collections.abc import Iterator, Sequence

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import language_of, module_rules_of
from seqthink_codegraph.queries.names.families import derives_from, members_named, owner_of
from seqthink_codegraph.symbols.facts import Definition, Expression
from seqthink_common.errors import ToolError

_NAME = re.compile(r"#?(?!\d)[\w$]+")


def check_spelling(graph: Graph, definition: Definition, new: str) -> None:
    """Raise ToolError unless the definition's language allows the new name."""
    language = graph.language_of(definition.file.path)
    if new == definition.name:
        raise ToolError(f"It is called {new} already.")
    if not _NAME.fullmatch(new) or new in language.keywords.split():
        raise ToolError(f"{new!r} cannot be a name in this language. Give the new name alone, without its owner.")
    problem = language.syntax.problem_with_name(definition.name, new)
    if problem:
        raise ToolError(problem)


def check_is_free(graph: Graph, definitions: Sequence[Definition], uses: Sequence[Expression], new: str) -> None:
    """Raise ToolError if the new name is taken, would hide something, or would itself be hidden from a use."""
    for definition in definitions:
        for rival in _rivals(graph, definition, new):
            raise ToolError(f"{new} would clash with the {new} at {_place(rival)}.")
    for use in _captured_uses(graph, definitions, new):
        raise ToolError(f"{new} is already used at {_place(use)}, and would mean this instead.")
    for use in uses:
        if use.form != "use":
            continue
        for rival in _shadowing(graph, use, new):
            raise ToolError(f"At {_place(use)}, {new} would be shadowed by the {new} at {_place(rival)}.")
        if _would_not_be_imported(graph, use, definitions[0], new):
            raise ToolError(f"{_place(use)} gets {use.name} from `import *`, which would leave {new} out.")


def _place(written: Definition | Expression) -> str:
    return f"{written.scope.file.path}:{written.line}"


def _rivals(graph: Graph, definition: Definition, new: str) -> Iterator[Definition]:
    """What has the new name in the same scope, package or line of inheritance."""
    binder = graph.binder_for(definition.file.path)
    if not definition.owner:
        yield from definition.scope.names.get(new, ())
    owner = owner_of(graph, definition)
    if owner:
        for member in members_named(graph, new, definition):
            other_owner = owner_of(graph, member)
            if other_owner and (derives_from(graph, owner, other_owner) or derives_from(graph, other_owner, owner)):
                yield member
        return
    is_top_level = definition.scope.kind in ("file", "namespace") and definition.kind != "import"
    if is_top_level and binder.scopes.shares_namespaces:
        for found in binder.scopes.in_namespace(binder.scopes.path_of(definition.scope), new):
            if found.definition and not binder.is_library(found.definition):
                yield found.definition


def _captured_uses(graph: Graph, definitions: Sequence[Definition], new: str) -> Iterator[Expression]:
    """The bare uses of the new name that mean something from further out, such as a built-in, and would lose it."""
    home = definitions[0]
    binder = graph.binder_for(home.file.path)
    if home.is_member and binder.scopes.sees_members != "always":
        return
    language = language_of(home.file.path)
    paths = [path for path in graph.files_mentioning(new) if language_of(path) is language]
    scopes = {definition.scope for definition in definitions}
    for file in graph.facts_of(paths):
        for use in file.uses.get(new, ()):
            if use.form != "use" or use.is_in_import:
                continue
            for scope in use.scope.outwards():
                if scope in scopes:
                    yield use
                if scope in scopes or new in scope.names:
                    break
            else:  # Its file does not define it. Would the old name mean ours there, by a wildcard or a shared package?
                seen = binder.scopes.look_up(dataclasses.replace(use, name=home.name))
                if any(meaning.definition in definitions for meaning in seen):
                    yield use


def _shadowing(graph: Graph, use: Expression, new: str) -> list[Definition]:
    """The project's definitions that the new name means where a bare use stands."""
    binder = graph.binder_for(use.scope.file.path)
    seen = [meaning.definition for meaning in binder.scopes.look_up(dataclasses.replace(use, name=new))]
    for scope in use.scope.outwards():
        if scope.kind != "type":
            seen += scope.names.get(new, ())
    return [definition for definition in seen if definition and not binder.is_library(definition)]


def _would_not_be_imported(graph: Graph, use: Expression, definition: Definition, new: str) -> bool:
    """Whether a use has the name from an import of every name, which would leave out the new name as hidden."""
    file = use.scope.file
    rules = module_rules_of(file.path)
    if file is definition.file or not rules.is_hidden(new):
        return False
    if any(map(rules.is_export_list, definition.file.named)):
        return False
    is_imported_by_name = use.name in file.named
    return not is_imported_by_name
