"""get_project_graph_summary"""

import asyncio
from functools import partial

from pydantic import Field

from seqthink_codegraph.queries.overview.summary import summary
from seqthink_codegraph.queries.paging import DEFAULT_BYTES
from seqthink_codegraph.tools import evidence
from seqthink_codegraph.tools.arguments import SHORTEST_REPLY, Paged
from seqthink_codegraph.tools.workspace import Workspace
from seqthink_common.server.replies import MAX_LENGTH, DataReply
from seqthink_common.server.service import READS_LOCALLY, Call, Tool
from seqthink_common.text import plural


class Summary(Paged):
    max_length: int = Field(DEFAULT_BYTES // 2, ge=SHORTEST_REPLY, le=MAX_LENGTH)


def tool(workspace: Workspace) -> Tool[Summary]:
    return Tool(
        "get_project_graph_summary",
        "Overview of a project: languages, most imported files, entry points, external packages, run-time import "
        "cycles, and the imports and files that the graph could not read.",
        Summary,
        partial(_answer, workspace),
        READS_LOCALLY,
    )


async def _answer(workspace: Workspace, given: Summary, call: Call) -> DataReply:
    opened = await workspace.open(call, given.path)
    data = await asyncio.to_thread(summary, opened.graph, given.page)
    outcome = plural(data["fileCount"], "file")
    matches = evidence.of_listing(data, opened.files)
    return DataReply(data, observed=opened.observation(opened.project.folder.name, outcome, matches))
