"""Where a name is defined and used."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from seqthink_codegraph.index.families import overridden, overriding
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import names_only_language_of
from seqthink_codegraph.queries.definitions import Found, clean_name, find_definitions, identity, own_name
from seqthink_codegraph.queries.matching import excerpt
from seqthink_codegraph.queries.paging import Listing, Page, size_of
from seqthink_codegraph.queries.references import Reference, find_references
from seqthink_codegraph.queries.summary import heading
from seqthink_codegraph.symbols.facts import Definition
from seqthink_common.server.replies import without_empty

_MOST_RELATIVES = 20
_MOST_BOUND_DEFINITIONS = 300
"""Beyond this many, a name such as `__init__` is listed without its overrides, which would need every file bound."""


@dataclass(frozen=True)
class Question:
    name: str
    path: str | None
    line: int | None
    wants_references: bool
    wants_body: bool


def find_symbol(graph: Graph, question: Question, page: Page, deadline: float) -> dict[str, Any]:
    name = clean_name(question.name)
    found = find_definitions(graph, name, question.path, question.line)
    head: dict[str, Any] = heading(graph) | {"definitionCount": len(found)}
    notes = [head.pop("note", None)]
    has_relatives = len(found) <= _MOST_BOUND_DEFINITIONS
    if not found:
        notes.append(f"Nothing{' in that file' if question.path else ''} is defined under this name.")
        head |= without_empty(suggestions=_similar_names(graph, name))
    elif not has_relatives:
        notes.append("Overrides are listed for fewer definitions. Give the owner, as in Class.name, or filePath.")
    if languages := sorted(set(filter(None, (names_only_language_of(one.file) for one in found)))):
        notes.append(f"In {', '.join(languages)}, references match by name only, and overrides are unknown.")
    body_room = page.budget * (1 if question.wants_references else 3) // 4 if question.wants_body else 0

    def describe(one: Found) -> dict[str, Any]:
        return _describe_definition(graph, one, has_relatives, body_room)

    listings: dict[str, Listing[Any]] = {"definitions": Listing(found, describe)}
    if question.wants_references:
        graph.load({one.file for one in found})
        wanted = [definition for one in found for definition in one.definitions(graph)]
        wanted = [each for one in wanted for each in graph.binder_for(one.file.path).counterparts(one)]
        references, unanalysed = find_references(graph, own_name(name), wanted, deadline)
        lines = _one_a_line(references)
        head |= {"referenceCount": len(lines), "resolvedCount": sum(bool(one.targets) for one in lines)}
        is_ambiguous = len({identity(graph, one) for one in found}) > 1
        listings["references"] = Listing(lines, lambda one: _describe_reference(graph, one, is_ambiguous))
        listings["onlySearchedByName"] = Listing(unanalysed)
    return page.fill(head | without_empty(note=" ".join(filter(None, notes))), **listings)


def _one_a_line(references: Sequence[Reference]) -> list[Reference]:
    """The resolved first, then calls through a base, then matches by name alone."""
    lines: dict[tuple[str, int], Reference] = {}
    for one in sorted(references, key=lambda one: (not one.targets, not one.via)):
        lines.setdefault((one.file, one.line), one)
    return list(lines.values())


def _describe_definition(graph: Graph, found: Found, has_relatives: bool, body_room: int) -> dict[str, Any]:
    path, symbol = found
    described = {"name": symbol.name, "kind": symbol.kind, "file": path, "line": symbol.line}
    described |= {"endLine": symbol.last_line, "signature": symbol.signature}
    definitions = found.definitions(graph) if body_room or (has_relatives and "." in symbol.name) else []
    for key, relatives_of in (("overrides", overridden), ("overriddenBy", overriding)) if has_relatives else ():
        relatives = {(one.file.path, one.full_name): one for each in definitions for one in relatives_of(graph, each)}
        shown = [{"name": one.full_name, "file": one.file.path, "line": one.line} for one in relatives.values()]
        described |= without_empty(**{key: shown[:_MOST_RELATIVES]})
        if len(shown) > _MOST_RELATIVES:
            described[f"{key}Count"] = len(shown)
    if body_room:
        first = min([symbol.line, *(one.lines[0] for one in definitions)])
        described |= _body(graph.text(path), first, symbol.last_line, body_room - size_of(described))
    return described


def _body(text: bytes, first: int, last: int, room: int) -> dict[str, Any]:
    lines = [line.decode(errors="replace") for line in text.split(b"\n")[first - 1 : last]]
    shown: list[str] = []
    for line in lines:
        room -= size_of(line)
        if room < 0:
            break
        shown.append(line)
    if len(shown) == len(lines):
        return {"body": "\n".join(shown)}
    rest = f"Lines {first + len(shown)}-{last} are not shown. Raise maxLength, or read them in the file."
    return {"body": "\n".join(shown), "bodyCut": rest}


def _describe_reference(graph: Graph, reference: Reference, is_ambiguous: bool) -> dict[str, Any]:
    """When several definitions have the name, `to` says which one is meant."""
    text, start = graph.text(reference.file), reference.start
    line_start = text.rfind(b"\n", 0, start) + 1
    line = text[line_start:].partition(b"\n")[0]
    around = graph.outlines[reference.file].symbol_at(reference.line)
    target: Definition | None = reference.targets[0] if is_ambiguous and reference.targets else None
    return without_empty(
        file=reference.file,
        line=reference.line,
        text=excerpt(line, start - line_start).strip(),
        symbol=around,
        **{"in": around},
        resolved=bool(reference.targets),
        to=target and f"{target.file.path}:{target.line}",
        via=reference.via and reference.via.full_name,
    )


def _similar_names(graph: Graph, name: str) -> list[str]:
    names = {own_name(symbol.name) for outline in graph.outlines.values() for symbol in outline.symbols}
    near = difflib.get_close_matches(own_name(name).casefold(), set(map(str.casefold, names)), 5, 0.75)
    return [one for folded in near for one in sorted(names) if one.casefold() == folded][:5]
