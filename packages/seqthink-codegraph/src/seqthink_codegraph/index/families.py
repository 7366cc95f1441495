"""Members that override one another."""

from collections.abc import Iterable

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.symbols.facts import Definition


def overridden(graph: Graph, member: Definition) -> list[Definition]:
    """What a member overrides or implements in the project, nearest first."""
    binder = graph.binder_for(member.file.path)
    return [one for one in binder.members.overridden(member) if not binder.is_library(one)]


def overriding(graph: Graph, member: Definition) -> list[Definition]:
    if not member.is_member:
        return []
    return [one for one in namesakes(graph, member) if member in overridden(graph, one)]


def family(graph: Graph, members: Iterable[Definition]) -> list[Definition]:
    """All that must keep one name: what these override, what overrides that, and so on."""
    found = list(dict.fromkeys(members))
    for member in found:  # The list grows while it is read.
        found += [one for one in (*overridden(graph, member), *overriding(graph, member)) if one not in found]
    return list(dict.fromkeys(found))


def namesakes(graph: Graph, member: Definition) -> list[Definition]:
    """The members of any type that have the same name."""
    language = language_of(member.file.path)
    paths = [path for path in graph.files_mentioning(member.name) if language_of(path) is language]
    return [one for file in graph.facts_of(paths) for one in file.named.get(member.name, ()) if one.is_member]
