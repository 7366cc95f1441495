"""The reply of `find_symbol`."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from seqthink_codegraph.dependencies.docs import cut
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import names_only_language_of
from seqthink_codegraph.languages.ecosystems import doc_in
from seqthink_codegraph.queries.excerpts import excerpt_at, masked_excerpt_at, source_lines
from seqthink_codegraph.queries.heading import add_note, heading
from seqthink_codegraph.queries.libraries.access import Access
from seqthink_codegraph.queries.names import requests
from seqthink_codegraph.queries.names.calls import call_tree
from seqthink_codegraph.queries.names.definitions import (
    Found,
    clean_name,
    definitions_of_all,
    find_definitions,
    identity,
    own_name,
)
from seqthink_codegraph.queries.names.families import overridden, overriding
from seqthink_codegraph.queries.names.mentions import Mention, find_mentions
from seqthink_codegraph.queries.names.references import Reference, find_references
from seqthink_codegraph.queries.paging import Listing, Page, size_of
from seqthink_codegraph.queries.routing.table import add_route_gaps, described_routes
from seqthink_codegraph.routes.matching import Request, parse_request
from seqthink_codegraph.routes.model import Route
from seqthink_codegraph.symbols.facts import Definition
from seqthink_common.server.replies import without_empty

_IN_A_PACKAGE = re.compile(r"@?\w[\w.]*[-/][\w./@$-]*\w")
"""A name that starts with a package's and so is none of the project's, such as `@aws-sdk/client-s3.S3Client`."""
_MOST_RELATIVES = 20
_MOST_BOUND_DEFINITIONS = 300
"""Beyond this many, a name such as `__init__` is listed without its overrides, which would need every file bound."""
_MOST_SUGGESTIONS = 5
_SIMILAR_ENOUGH = 0.75
# The share of a page that one definition may take with its body and calls.
_SHARE_ALONE = 0.75
_SHARE_BESIDE_REFERENCES = 0.25
_SHARE_OF_DOC = 0.15
"""Of the room for a body."""


@dataclass(frozen=True)
class Question:
    name: str
    path: str | None
    line: int | None
    wants_references: bool
    wants_body: bool
    call_levels: int = 0
    libraries: Access | None = None
    """None when they may not be read."""


def find_symbol(graph: Graph, question: Question, page: Page, deadline: float) -> dict[str, Any]:
    """Where a name is defined or a request is served, and if asked, where that is used. Raises ToolError."""
    request = parse_request(question.name)
    if request:
        return _of_request(graph, request, question, page, deadline)
    name = clean_name(question.name)
    is_in_package = bool(_IN_A_PACKAGE.fullmatch(name))
    candidates = [] if is_in_package else find_definitions(graph, name, question.path, question.line)
    head = heading(graph) | {"definitionCount": len(candidates)}
    notes = _notes(candidates, question)
    if not candidates and question.libraries:
        from seqthink_codegraph.queries.libraries.answer import Wishes, library_symbol
        from seqthink_codegraph.queries.libraries.finding import Finder

        finder = Finder(graph, question.libraries, deadline)
        wishes = Wishes(question.wants_references, question.wants_body)
        if reply := library_symbol(finder, name.removesuffix("!"), question.path, wishes, page):
            if not reply["definitionCount"] and finder.is_inherited:  # The project's own class may have a closer one.
                reply["suggestions"] = [*_similar_names(graph, name), *reply.get("suggestions", ())]
            return reply
        notes += finder.notes
    if not candidates:
        head |= without_empty(suggestions=_similar_names(graph, name))
    for note in notes:
        add_note(head, note)
    return _with_definitions(graph, head, dict.fromkeys(candidates), own_name(name), question, page, deadline)


def _of_request(graph: Graph, request: Request, question: Question, page: Page, deadline: float) -> dict[str, Any]:
    handlers = requests.find_handlers(graph, request, question.path)
    head = heading(graph)
    head |= {"definitionCount": len(handlers.routes)} | without_empty(suggestions=handlers.suggestions)
    add_route_gaps(head, handlers.gaps)
    for note in handlers.notes:
        add_note(head, note)
    name = next((own_name(found.symbol.name) for found in handlers.routes), "")
    if not name.isidentifier():  # Nothing refers to an inline handler.
        question = replace(question, wants_references=False)
    return _with_definitions(graph, head, handlers.routes, name, question, page, deadline)


def _with_definitions(
    graph: Graph,
    head: dict[str, Any],
    requested: Mapping[Found, list[Route] | None],
    name: str,
    question: Question,
    page: Page,
    deadline: float,
) -> dict[str, Any]:
    """`requested` has each definition, with the routes that fit the request if the question is one."""
    candidates = list(requested)
    share = _SHARE_BESIDE_REFERENCES if question.wants_references else _SHARE_ALONE
    room = int(page.budget * share)

    def describe(found: Found) -> dict[str, Any]:
        described = _describe_definition(found)
        routes = requested[found]
        described |= requests.described(routes) if routes else described_routes(graph, found.file, found.symbol)
        if len(candidates) <= _MOST_BOUND_DEFINITIONS:
            described |= _relatives(graph, found)
        return described | _body_and_calls(graph, found, question, room - size_of(described), deadline)

    listings: dict[str, Listing[Any]] = {"definitions": Listing(candidates, describe)}
    if question.wants_references:
        counts, use_listings = _uses(graph, name, candidates, deadline)
        head |= counts
        listings |= use_listings
    return page.fill(head, **listings)


def _notes(candidates: Sequence[Found], question: Question) -> list[str]:
    if not candidates and question.path:
        return ["Nothing in that file is defined under this name."]
    if not candidates:
        return ["Nothing is defined under this name."]
    notes = []
    if len(candidates) > _MOST_BOUND_DEFINITIONS:
        notes.append("Overrides are listed for fewer definitions. Give the owner, as in Class.name, or filePath.")
    languages = {names_only_language_of(found.file) for found in candidates}
    by_name_only = ", ".join(sorted(filter(None, languages)))
    if by_name_only:
        notes.append(f"In {by_name_only}, references match by name only, and overrides and calls are unknown.")
    return notes


def _similar_names(graph: Graph, name: str) -> list[str]:
    by_folded: dict[str, set[str]] = {}
    for outline in graph.outlines.values():
        for symbol in outline.symbols:
            defined = own_name(symbol.name)
            by_folded.setdefault(defined.casefold(), set()).add(defined)
    similar = []
    for folded in difflib.get_close_matches(own_name(name).casefold(), by_folded, _MOST_SUGGESTIONS, _SIMILAR_ENOUGH):
        similar += sorted(by_folded[folded])
    return similar[:_MOST_SUGGESTIONS]


def _describe_definition(found: Found) -> dict[str, Any]:
    symbol = found.symbol
    return {
        "name": symbol.name,
        "kind": symbol.kind,
        "file": found.file,
        "line": symbol.line,
        "endLine": symbol.last_line,
        "signature": symbol.signature,
    }


def _relatives(graph: Graph, found: Found) -> dict[str, Any]:
    """What a member `overrides`, and what it is `overriddenBy`."""
    if "." not in found.symbol.name:
        return {}
    described: dict[str, Any] = {}
    for key, relatives_of in (("overrides", overridden), ("overriddenBy", overriding)):
        by_name = {}
        for definition in found.definitions(graph):
            for relative in relatives_of(graph, definition):
                path = relative.file.path
                by_name[path, relative.full_name] = {"name": relative.full_name, "file": path, "line": relative.line}
        if by_name:
            described[key] = list(by_name.values())[:_MOST_RELATIVES]
        if len(by_name) > _MOST_RELATIVES:
            described[f"{key}Count"] = len(by_name)
    return described


def _body_and_calls(graph: Graph, found: Found, question: Question, room: int, deadline: float) -> dict[str, Any]:
    described: dict[str, Any] = {}
    if question.call_levels:
        room_for_calls = room // 2 if question.wants_body else room
        described = call_tree(graph, found.definitions(graph), question.call_levels, room_for_calls, deadline)
    if question.wants_body:
        described |= _body(graph, found, room - size_of(described))
    return described


def _body(graph: Graph, found: Found, room: int) -> dict[str, Any]:
    """A definition's `doc`, and its source with its decorators."""
    first_line = found.symbol.line
    for definition in found.definitions(graph):
        first_line = min(first_line, *definition.lines)
    text = graph.text(found.file)
    described = without_empty(
        doc=cut(doc_in(graph.language_of(found.file), text, first_line), int(room * _SHARE_OF_DOC))
    )
    return described | source_lines(text, first_line, found.symbol.last_line, room - size_of(described))


def _uses(
    graph: Graph, name: str, candidates: Sequence[Found], deadline: float
) -> tuple[dict[str, int], dict[str, Listing[Any]]]:
    """The counts and the lists of the references, and of the other mentions."""
    graph.load({found.file for found in candidates})
    wanted: list[Definition] = []
    for definition in definitions_of_all(graph, candidates):
        wanted += graph.binder_for(definition.file.path).counterparts(definition)
    references = find_references(graph, name, wanted, deadline)
    mentions = find_mentions(graph, name, wanted, references, deadline)

    by_line = _best_on_each_line(references.found)
    other_lines = [mention for mention in mentions.found if (mention.file, mention.line) not in by_line]
    resolved_count = sum(1 for reference in by_line.values() if reference.targets)
    counts = {"referenceCount": len(by_line), "resolvedCount": resolved_count}
    if other_lines:
        counts["mentionCount"] = len(other_lines)
    is_ambiguous = len({identity(graph, found) for found in candidates}) > 1
    return counts, {
        "references": Listing(list(by_line.values()), partial(_describe_reference, graph, is_ambiguous)),
        "mentions": Listing(other_lines, partial(_describe_mention, graph), after=len(by_line)),
        "onlySearchedByName": Listing(references.unanalysed),
        "notSearched": Listing(mentions.unsearched, lambda unsearched: unsearched._asdict()),
    }


def _best_on_each_line(references: Sequence[Reference]) -> dict[tuple[str, int], Reference]:
    """The resolved come first, then calls through a base, then matches by name alone."""
    by_line: dict[tuple[str, int], Reference] = {}
    for reference in sorted(references, key=lambda reference: (not reference.targets, not reference.via)):
        by_line.setdefault((reference.file, reference.line), reference)
    return by_line


def _describe_reference(graph: Graph, is_ambiguous: bool, reference: Reference) -> dict[str, Any]:
    text = excerpt_at(graph.text(reference.file), reference.start)
    described: dict[str, Any] = {"file": reference.file, "line": reference.line, "text": text}
    around = graph.outlines[reference.file].symbol_at(reference.line)
    if around:
        described["in"] = around
    described["resolved"] = bool(reference.targets)
    if reference.targets and is_ambiguous:
        target = reference.targets[0]
        described["to"] = f"{target.file.path}:{target.line}"
    if reference.via:
        described["via"] = reference.via.full_name
    return described


def _describe_mention(graph: Graph, mention: Mention) -> dict[str, Any]:
    text = masked_excerpt_at(graph.text(mention.file), mention.start)
    return {"file": mention.file, "line": mention.line, "text": text}
