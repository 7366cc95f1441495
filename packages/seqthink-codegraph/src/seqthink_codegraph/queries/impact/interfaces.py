"""Finds the code that runs an implementation without importing it, by calling the member that it implements."""

import re
from collections.abc import Container, Iterable, Iterator

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import language_of
from seqthink_codegraph.queries.impact.units import Unit, units_of
from seqthink_codegraph.queries.names.families import is_abstract, overridden
from seqthink_codegraph.queries.names.references import Judge
from seqthink_codegraph.symbols.facts import Definition, Facts

_DOTTED_NAME = re.compile(r"[\w$.]+")


def callers_of_changed(graph: Graph, units: Iterable[Unit], known: Container[str]) -> Iterator[str]:
    """The files, other than the `known` ones, that call what some changed members override or implement."""
    for unit in units:
        if isinstance(unit, Definition) and _overrides_something(graph, unit):
            yield from _callers(graph, unit, known)


def callers_of_affected(graph: Graph, path: str, known: Container[str]) -> Iterator[str]:
    """The files, other than the `known` ones, that call an abstract member which an affected file implements.

    Other overrides do not count here. Nearly every class has some, so they would soon lead to the whole project.
    """
    for member in units_of(graph, path).definitions:
        if not _overrides_something(graph, member):
            continue
        bases = overridden(graph, member)
        if any(base.file.path not in known and is_abstract(graph, base) for base in bases):
            yield from _callers(graph, member, known)


def may_implement(graph: Graph, path: str, known: Container[str]) -> bool:
    """Whether a file may derive from a type outside the `known` files. It tells from the outline, to spare parsing."""
    if path not in graph.outlines or not graph.language_of(path).binder.binds:
        return False
    if not graph.language_of(path).quick_outline:  # Its facts have been read for its edges already.
        return True
    for symbol in graph.outlines[path].symbols:
        if symbol.kind != "class":
            continue
        for name in _DOTTED_NAME.findall(symbol.signature):
            meanings = graph.names.used(path, name.split("."))
            if any(meaning.file and meaning.file not in known for meaning in meanings):
                return True
    return False


def _overrides_something(graph: Graph, definition: Definition) -> bool:
    if not definition.is_member or graph.binder_for(definition.file.path).calls.is_constructor(definition):
        return False
    return bool(overridden(graph, definition))


def _callers(graph: Graph, member: Definition, known: Container[str]) -> Iterator[str]:
    files = [file for file in _files_using(graph, member, known) if member.name in file.uses]
    if not files:
        return
    judge = Judge(graph, member.name, [member])
    for file in files:
        if any(reference.via for reference in judge.references_in(file, [member.name])):
            yield file.path


def _files_using(graph: Graph, member: Definition, known: Container[str]) -> list[Facts]:
    """The files outside the `known` ones that may use a member's name."""
    language = graph.language_of(member.file.path)
    if not language.quick_outline:  # All its facts are at hand, which is quicker than searching the text.
        return [file for file in graph.binder(language).files if file.path not in known]
    paths = [path for path in graph.files_mentioning(member.name) if path not in known]
    return graph.facts_of(path for path in paths if language_of(path) is language)
