"""The definitions that code outside the project may look up by name, though no line of the project says so."""

import re
from collections.abc import Iterator

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.queries.impact.strings import NamedFiles
from seqthink_codegraph.queries.names.families import derives_from, owner_of
from seqthink_codegraph.symbols.facts import TYPES, VARIABLES, Definition

_SETTINGS_FILE = re.compile(r"(?:^|[/_.])(?:settings|config|conf)(?:/|\.\w+$)")
_SPECIAL_NAME = re.compile(r"__\w+__")


def is_required_member(graph: Graph, member: Definition) -> bool:
    """Whether a library may call a member, as one of its own type's or of a type that mixes that in."""
    owner = owner_of(graph, member)
    if owner is None or member.kind == "constructor":
        return False
    members = graph.binder_for(member.file.path).members
    if members.may_be_required(member, owner):
        return True
    return any(members.may_be_required(member, subtype) for subtype in _subtypes(graph, owner))


def why_looked_up(graph: Graph, definition: Definition, *, is_used: bool) -> str | None:
    """The reason to think that a library finds a definition by its name, if there is one."""
    if definition.is_local or "private" in definition.flags or definition.kind == "alias":
        return None
    if not is_used:
        return "no code uses it, so a library or another project may look it up by name"
    path = definition.file.path
    if not graph.language_of(path).quick_outline:  # Only a script's modules are read by name.
        return None
    if _SPECIAL_NAME.fullmatch(definition.name):
        return "a special name, which tools may look up"
    if definition.kind in VARIABLES and definition.name.isupper() and _SETTINGS_FILE.search(path):
        return "a setting, which a library may look up by name"
    if not definition.is_member and _is_only_loaded_by_name(graph, path):
        return "a string names this file, so a library may look this up by name"
    return None


def _is_only_loaded_by_name(graph: Graph, path: str) -> bool:
    """Whether a string names a file that only tests import, as for the URLs of a Django site."""
    if any(not graph.is_test(importer) for importer, _ in graph.imports_to.get(path, ())):
        return False
    return path in graph.derived(NamedFiles).namers


def _subtypes(graph: Graph, base: Definition) -> Iterator[Definition]:
    """The types that derive from one, in the files that name it."""
    if not base.name:
        return
    language = language_of(base.file.path)
    paths = [path for path in graph.files_mentioning(base.name) if language_of(path) is language]
    for file in graph.facts_of(paths):
        for definition in file.definitions:
            # With a single base, a type adds no library to those of that base.
            if definition.kind in TYPES and len(definition.bases) > 1 and derives_from(graph, definition, base):
                yield definition
