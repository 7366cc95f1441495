"""get_impact"""

import asyncio
from functools import partial
from typing import Any, ClassVar

from pydantic import Field

from seqthink_codegraph.queries.impact.answer import impact
from seqthink_codegraph.queries.impact.changes import Request, read_change
from seqthink_codegraph.tools import evidence
from seqthink_codegraph.tools.arguments import Paged, PathText
from seqthink_codegraph.tools.workspace import OpenProject, Workspace
from seqthink_common.server.replies import DataReply
from seqthink_common.server.service import READS_LOCALLY, Call, Tool
from seqthink_common.text import plural


class Impact(Paged):
    other_names: ClassVar = {"filePath": "files", "file": "files", "symbol": "symbols"}

    files: list[PathText] = Field(
        [], max_length=1000, description="Files or folders; default: git's uncommitted changes"
    )
    symbols: list[PathText] = Field([], max_length=100, description="Only these definitions changed")
    base: str | None = Field(None, max_length=500, description="A branch or commit: all changes since it")
    depth: int | None = Field(None, ge=1, description="Most import steps; default: all")


def tool(workspace: Workspace) -> Tool[Impact]:
    return Tool(
        "get_impact",
        "What a change can break: the test files to run, best first (the first likelyTestCount can reach it), "
        "and the routes and files that depend on it. With no arguments, for git's uncommitted changes.",
        Impact,
        partial(_answer, workspace),
        READS_LOCALLY,
        listed_fields=("files", "symbols", "base", "depth", "path", "offset", "max_length"),
    )


async def _answer(workspace: Workspace, given: Impact, call: Call) -> DataReply:
    first_file = next(iter(given.files), None)
    opened = await workspace.open(call, given.path, first_file)
    data = await asyncio.to_thread(_impact, opened, given, call.deadline)
    outcome = f"{plural(data['affectedCount'], 'file')} affected, {plural(data['testCount'], 'test file')}"
    matches = evidence.of_listing(data, opened.files)
    return DataReply(data, observed=opened.observation(_subject(given), outcome, matches))


def _impact(opened: OpenProject, given: Impact, deadline: float) -> dict[str, Any]:
    request = Request(given.files, given.symbols, given.base)
    graph, change = read_change(opened.project, opened.graph, opened.locator, request)
    is_brief = not given.offset and "max_length" not in given.model_fields_set
    with graph.lock:
        return impact(graph, change, given.depth, given.page, deadline, is_brief=is_brief)


def _subject(given: Impact) -> str:
    if given.symbols or given.files:
        return ", ".join(given.symbols or given.files)
    if given.base:
        return f"changes since {given.base}"
    return "uncommitted changes"
