"""The places that a rename leaves alone, but that may rely on the old name. With none, the rename is complete."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.excerpts import LineCounter
from seqthink_codegraph.queries.names.families import members_named
from seqthink_codegraph.queries.names.mentions import find_mentions
from seqthink_codegraph.queries.names.references import Reference, References
from seqthink_codegraph.queries.rename import conventions
from seqthink_codegraph.queries.rename.reflection import pieces_of_names
from seqthink_codegraph.symbols.facts import Definition

_UNKNOWN_RECEIVER = "it may mean this, but its type is unknown"
_UNPARSED = "in a file that does not parse"
_SHORT_FORM = "the language's other name for it"
_CALLED_FROM_OUTSIDE = "a library may look this member up by name"
_SAME_SHAPE = "another type's member, which may stand in for this one"
_PUT_TOGETHER = "a part of a name that is put together at run time"


class Doubt(NamedTuple):
    file: str
    line: int
    start: int | None
    """None if the doubt is about a whole file."""
    reason: str
    is_only_read: bool = False
    """Whether it is in a comment or a document."""


def find_doubts(
    graph: Graph,
    definitions: Sequence[Definition],
    references: References,
    edits: Mapping[str, Container[int]],
    deadline: float,
) -> list[Doubt]:
    """The doubts about renaming some definitions. Code comes first, and comments and documentation last."""
    old = definitions[0].name
    in_code = [
        *_unsettled_references(graph, definitions[0], references.found),
        *_found_by_libraries(graph, definitions, references.found),
        *_stand_ins(graph, definitions),
        *_names_put_together(graph, definitions[0]),
    ]
    doubts = sorted(in_code, key=lambda doubt: (doubt.file, doubt.line))
    mentions = find_mentions(graph, old, definitions, references, deadline)
    for path, reason in mentions.unsearched:
        doubts.append(Doubt(path, 1, None, f"not searched: {reason}"))
    for mention in mentions.found:
        if mention.start not in edits.get(mention.file, ()):
            doubts.append(Doubt(mention.file, mention.line, mention.start, mention.reason, mention.is_only_read))
    return doubts


def _at(definition: Definition, reason: str) -> Doubt:
    return Doubt(definition.file.path, definition.line, definition.start, reason)


def _unsettled_references(graph: Graph, renamed: Definition, references: Sequence[Reference]) -> Iterator[Doubt]:
    other_names = graph.binder_for(renamed.file.path).other_spellings(renamed)
    for file, line, start, use, targets, _ in references:
        if use is None:
            yield Doubt(file, line, start, _UNPARSED)
        elif not targets:
            yield Doubt(file, line, start, _UNKNOWN_RECEIVER)
        elif use.name in other_names:
            yield Doubt(file, line, start, _SHORT_FORM)


def _found_by_libraries(
    graph: Graph, definitions: Sequence[Definition], references: Sequence[Reference]
) -> Iterator[Doubt]:
    for definition in definitions:
        if conventions.is_required_member(graph, definition):
            yield _at(definition, _CALLED_FROM_OUTSIDE)
    reason = conventions.why_looked_up(graph, definitions[0], is_used=bool(references))
    if reason:
        yield _at(definitions[0], reason)


def _stand_ins(graph: Graph, definitions: Sequence[Definition]) -> Iterator[Doubt]:
    """Other definitions of the same name that may have to keep matching, though no declaration says so."""
    first = definitions[0]
    if not first.is_member:
        return
    is_matched_by_shape = graph.binder_for(first.file.path).members.is_matched_by_shape
    is_script = graph.language_of(first.file.path).quick_outline is not None
    fits_any_namesake = any(map(is_matched_by_shape, definitions))
    for namesake in members_named(graph, first.name, first):
        if namesake in definitions:
            continue
        may_be_a_fake = is_script and graph.is_test(namesake.file.path)
        if fits_any_namesake or may_be_a_fake or is_matched_by_shape(namesake):
            yield _at(namesake, _SAME_SHAPE)


def _names_put_together(graph: Graph, renamed: Definition) -> Iterator[Doubt]:
    for path in graph.paths_in(graph.language_of(renamed.file.path)):
        pieces = [piece for piece in graph.per_file(pieces_of_names, path) if piece.fits(renamed.name)]
        if pieces:
            lines = LineCounter(graph.text(path))
            yield from (Doubt(path, lines.at(piece.start), piece.start, _PUT_TOGETHER) for piece in pieces)
