"""get_repo_map"""

from functools import partial
from typing import Annotated

from pydantic import Field, StringConstraints

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.heading import heading
from seqthink_codegraph.queries.paging import DEFAULT_BYTES
from seqthink_codegraph.queries.repo_map.answer import RepoMap, repo_map
from seqthink_codegraph.tools import evidence
from seqthink_codegraph.tools.arguments import InProject
from seqthink_codegraph.tools.workspace import Workspace
from seqthink_common.receipts.observation import Observation
from seqthink_common.server.replies import MAX_LENGTH, TextReply
from seqthink_common.server.service import READS_LOCALLY, Call, Tool
from seqthink_common.text import compact_json, plural, shorten

_Term = Annotated[str, StringConstraints(min_length=1, max_length=100_000)]
_BYTES_FOR_NOTES = 600
_LONGEST_SHOWN_FOCUS = 200


class Map(InProject):
    focus: list[_Term] = Field([], max_length=50, description="Files, folders, symbols, words or a whole bug report")
    package: str | None = Field(None, min_length=1, max_length=300, description="Map this installed library instead")
    max_length: int = Field(
        DEFAULT_BYTES - _BYTES_FOR_NOTES, ge=100, le=MAX_LENGTH, description="Characters; default 7400"
    )


def tool(workspace: Workspace) -> Tool[Map]:
    return Tool(
        "get_repo_map",
        "A project's most central files and their signatures, as many as fit. A good first look at unfamiliar "
        "code. With a focus, where the code for a task or bug is.",
        Map,
        partial(_answer, workspace),
        READS_LOCALLY,
        listed_fields=("focus", "package", "max_length", "path"),
    )


async def _answer(workspace: Workspace, given: Map, call: Call) -> TextReply:
    opened = await workspace.open(call, given.path)
    if given.package:
        from seqthink_codegraph.queries.libraries.surface import surface_of

        access = workspace.access_to_libraries()
        surface = await opened.ask(surface_of, access, given.package, given.focus, given.max_length, call.deadline)
        return TextReply(surface.text, surface.notes, observed=Observation(given.package, surface.package))
    drawn = await opened.ask(repo_map, opened.project, opened.locator, given.focus, given.max_length)
    outcome = f"{len(drawn.files):,} of {plural(len(opened.graph.outlines), 'file')}"
    subject = shorten(", ".join(given.focus), _LONGEST_SHOWN_FOCUS) or opened.project.folder.name
    observed = opened.observation(subject, outcome, evidence.of_listing(drawn.files, opened.files))
    return TextReply(drawn.text or "(no files)", _notes(opened.graph, drawn, outcome), observed=observed)


def _notes(graph: Graph, drawn: RepoMap, outcome: str) -> list[str]:
    notes = []
    for key, value in heading(graph).items():
        shown = value if isinstance(value, str) else compact_json(value)
        notes.append(f"{key}: {shown}")
    if drawn.is_cut:
        notes.append(f"{outcome}. Raise maxLength or give a focus to see others.")
    else:
        notes.append(f"{outcome}.")
    if drawn.unmatched:
        terms = shorten(", ".join(drawn.unmatched), _LONGEST_SHOWN_FOCUS)
        notes.append(f"Nothing matches the focus {terms}. search_code also reads files that are not code.")
    return notes
