"""The reply of `find_symbol` for a name that is a library's."""

from functools import partial
from typing import Any, NamedTuple

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.excerpts import excerpt_at
from seqthink_codegraph.queries.heading import add_note, heading
from seqthink_codegraph.queries.libraries.describing import describe, near_miss
from seqthink_codegraph.queries.libraries.finding import Finder
from seqthink_codegraph.queries.libraries.uses import Use, uses_of
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_common.server.replies import without_empty

# The share of a page that one definition may take.
_SHARE_ALONE = 0.8
_SHARE_BESIDE_REFERENCES = 0.35
_MAY_BE_OWN = "Its type is built on a library's, which may add it. The type's file has the word: try search_code."


class Wishes(NamedTuple):
    references: bool
    body: bool


def library_symbol(finder: Finder, name: str, path: str | None, wishes: Wishes, page: Page) -> dict[str, Any] | None:
    """None if no library was found to have the name or its owner. Then `finder.notes` may say why."""
    found = finder.find(name, path)
    if not found:
        return None
    if found[0].missing and finder.is_inherited and _may_be_own(finder.graph, name):
        finder.notes[_MAY_BE_OWN] = None
        return None
    head = heading(finder.graph)
    if found[0].missing:
        note, fields = near_miss(found[0])
        add_note(head, note)
        return head | {"definitionCount": 0} | fields

    head["definitionCount"] = len(found)
    if len({located.entries[0].package for located in found}) > 1:
        add_note(head, "Several installed packages or versions have it. filePath picks the one that a file gets.")
    room = int(page.budget * (_SHARE_BESIDE_REFERENCES if wishes.references else _SHARE_ALONE)) // min(len(found), 2)
    listings: dict[str, Listing[Any]] = {
        "definitions": Listing(found, lambda located: describe(located, finder.top, room, wants_body=wishes.body))
    }
    if wishes.references:
        uses = uses_of(finder, found)
        head |= {"referenceCount": len(uses), "resolvedCount": sum(use.is_resolved for use in uses)}
        listings["references"] = Listing(uses, partial(_describe_use, finder.graph))
    return page.fill(head, **listings)


def _may_be_own(graph: Graph, name: str) -> bool:
    """Whether the file that defines the project's type spells the member, so that the library is not what lacks it.

    In `type User = infer<typeof schema>`, `User.age` comes from a key of `schema`.
    """
    owner, member, *_ = name.split(".")
    for path in graph.files_mentioning(member):
        if any(symbol.name == owner for symbol in graph.outlines[path].symbols):
            return True
    return False


def _describe_use(graph: Graph, use: Use) -> dict[str, Any]:
    described = {"file": use.file, "line": use.line, "text": excerpt_at(graph.text(use.file), use.start)}
    around = graph.outlines[use.file].symbol_at(use.line)
    return described | without_empty(**{"in": around}) | {"resolved": use.is_resolved}
