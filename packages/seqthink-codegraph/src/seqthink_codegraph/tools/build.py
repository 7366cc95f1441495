"""build_project_graph"""

import asyncio
from functools import partial

from pydantic import Field

from seqthink_codegraph.index.projects import Current, repositories_in
from seqthink_codegraph.queries.overview.summary import counts
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.tools import evidence
from seqthink_codegraph.tools.arguments import PathText
from seqthink_codegraph.tools.workspace import CHOOSE_A_REPOSITORY, OpenProject, Workspace, refreshed, still_building
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import DataReply
from seqthink_common.server.service import READS_LOCALLY, Call, Tool
from seqthink_common.text import plural


class Build(Arguments):
    path: PathText = Field(".", description="The project's folder; default: the first root")


def tool(workspace: Workspace) -> Tool[Build]:
    return Tool(
        "build_project_graph",
        "Make a folder the current project, and index it. Needed only to switch projects: the other tools build "
        "on first use and always see the latest edits.",
        Build,
        partial(_answer, workspace),
        READS_LOCALLY,
    )


async def _answer(workspace: Workspace, given: Build, call: Call) -> DataReply:
    current = call.connection.state(Current)
    folder = workspace.projects.choose(current, given.path)
    repositories = repositories_in(folder)
    if repositories:
        head = {"root": folder.as_posix(), "note": f"{CHOOSE_A_REPOSITORY}."}
        return DataReply(Page().fill(head, repositories=Listing(repositories, workspace.roots.display)))

    current.folder = folder
    project = workspace.projects.at(folder)
    snapshot = await refreshed(project, call)
    if snapshot is None:
        return DataReply({"root": folder.as_posix(), "building": True, "note": still_building(project)})

    opened = OpenProject(project, snapshot, workspace.roots)
    data = await asyncio.to_thread(counts, opened.graph)
    data["parsedCount"] = snapshot.parsed
    matches = evidence.of_listing(data, opened.files)
    return DataReply(data, observed=opened.observation(folder.name, plural(data["fileCount"], "file"), matches))
