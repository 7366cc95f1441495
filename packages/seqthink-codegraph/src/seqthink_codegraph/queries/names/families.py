"""Members that override one another."""

from collections.abc import Iterable

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.symbols.facts import Definition


def overridden(graph: Graph, member: Definition) -> list[Definition]:
    """What a member overrides or implements in the project, nearest first."""
    binder = graph.binder_for(member.file.path)
    return [base for base in binder.members.overridden(member) if not binder.is_library(base)]


def overriding(graph: Graph, member: Definition) -> list[Definition]:
    """The members that override or implement one."""
    if not member.is_member:
        return []
    return [other for other in members_named(graph, member.name, member) if member in overridden(graph, other)]


def family(graph: Graph, members: Iterable[Definition]) -> list[Definition]:
    """All that must keep one name: these members, what they override, what overrides that, and so on."""
    found = list(dict.fromkeys(members))
    for member in found:  # The list grows while it is read.
        for relative in (*overridden(graph, member), *overriding(graph, member)):
            if relative not in found:
                found.append(relative)
    return found


def members_named(graph: Graph, name: str, beside: Definition) -> list[Definition]:
    """The members of any type that have a name, in the language of `beside`."""
    language = language_of(beside.file.path)
    paths = [path for path in graph.files_mentioning(name) if language_of(path) is language]
    members = []
    for file in graph.facts_of(paths):
        members += [definition for definition in file.named.get(name, ()) if definition.is_member]
    return members


def owner_of(graph: Graph, member: Definition) -> Definition | None:
    """The type that a definition is a member of, if that is the project's or the library's."""
    if not member.is_member:
        return None
    owner = graph.binder_for(member.file.path).members.owner_of(member)
    return owner and owner.definition


def derives_from(graph: Graph, child: Definition, ancestor: Definition) -> bool:
    """Whether a type is another, or inherits from it."""
    lineage = graph.binder_for(child.file.path).members.lineage(child)
    return any(value.target is ancestor for value in lineage)


def is_abstract(graph: Graph, member: Definition) -> bool:
    """Whether a member only declares what other types implement."""
    if "abstract" in member.flags:
        return True
    owner = owner_of(graph, member)
    return owner is not None and owner.kind == "interface"
