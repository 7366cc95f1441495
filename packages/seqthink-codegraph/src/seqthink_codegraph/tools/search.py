"""search_code"""

import asyncio
import posixpath
from functools import partial
from typing import ClassVar

from pydantic import Field

from seqthink_codegraph.index.projects import Current
from seqthink_codegraph.queries.search.answer import search
from seqthink_codegraph.queries.search.matching import Pattern
from seqthink_codegraph.tools import evidence
from seqthink_codegraph.tools.arguments import Paged, PathText
from seqthink_codegraph.tools.workspace import Workspace, seen_tree
from seqthink_common.receipts.observation import Observation
from seqthink_common.server.replies import DataReply
from seqthink_common.server.service import READS_LOCALLY, Call, Tool
from seqthink_common.text import plural


class SearchCode(Paged):
    other_names: ClassVar = {"query": "pattern"}

    pattern: str = Field(min_length=1, max_length=2000)
    path: PathText | None = Field(None, description="A folder or file; default: the current project")
    regex: bool = Field(False, description="Read pattern as a Python regular expression")
    ignore_case: bool = False
    glob: str | None = Field(None, max_length=500, description="Such as *.py, src/**/*.{ts,tsx} or !*.md")
    context: int = Field(0, ge=0, le=10, description="Lines around each match")
    files_only: bool = False
    package: str | None = Field(None, min_length=1, max_length=300, description="Search this installed library instead")


_LISTED = (
    "pattern",
    "path",
    "regex",
    "ignore_case",
    "glob",
    "context",
    "files_only",
    "package",
    "offset",
    "max_length",
)


def tool(workspace: Workspace) -> Tool[SearchCode]:
    return Tool(
        "search_code",
        "Find the lines that hold a text, in every text file that is not ignored, each with its enclosing symbol. "
        "Literal and case-sensitive by default.",
        SearchCode,
        partial(_answer, workspace),
        READS_LOCALLY,
        listed_fields=_LISTED,
    )


async def _answer(workspace: Workspace, given: SearchCode, call: Call) -> DataReply:
    pattern = Pattern(given.pattern, given.regex, given.ignore_case, given.context, given.files_only)
    if not given.package:
        return await asyncio.to_thread(_in_project, workspace, given, pattern, call)
    from seqthink_codegraph.queries.libraries.searching import search_package

    access = workspace.access_to_libraries()
    opened = await workspace.open(call, given.path)
    search_in = partial(search, pattern=pattern, glob=given.glob, page=given.page, workers=workspace.workers)
    data = await opened.ask(search_package, access, workspace.projects, given.package, search_in, call.deadline)
    outcome = f"{plural(data['matchCount'], 'line')} in {data['package']} {data['version']}"
    return DataReply(data, observed=Observation(given.pattern, outcome))


def _in_project(workspace: Workspace, given: SearchCode, pattern: Pattern, call: Call) -> DataReply:
    project, files, searched = workspace.projects.files_under(call.connection.state(Current), given.path)
    data = search(project, searched, pattern, given.glob, given.page, workspace.workers)

    globs = []
    if given.glob:
        globs.append(given.glob)
    if len(searched) < len(files):
        globs.append(posixpath.commonpath(list(searched) or [""]))
    seen = seen_tree(project.folder, workspace.roots, evidence.of_search(data, files, pattern, globs))
    outcome = f"{plural(data['matchCount'], 'line')} in {plural(data['fileCount'], 'file')}"
    return DataReply(data, observed=Observation(given.pattern, outcome, seen))
