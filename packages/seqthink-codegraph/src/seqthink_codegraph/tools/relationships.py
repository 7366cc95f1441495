"""get_file_relationships"""

import asyncio
from functools import partial
from typing import ClassVar

from pydantic import Field

from seqthink_codegraph.queries.overview.relationships import relationships
from seqthink_codegraph.tools import evidence
from seqthink_codegraph.tools.arguments import Paged, PathText
from seqthink_codegraph.tools.workspace import Workspace
from seqthink_common.server.replies import DataReply
from seqthink_common.server.service import READS_LOCALLY, Call, Tool
from seqthink_common.text import plural


class Relationships(Paged):
    other_names: ClassVar = {"file": "file_path"}

    file_path: PathText = Field(description="A path, or the end of one")


def tool(workspace: Workspace) -> Tool[Relationships]:
    return Tool(
        "get_file_relationships",
        "What a file imports (marking type-only, lazy and re-exported), which files import it, and the symbols "
        "that it exports.",
        Relationships,
        partial(_answer, workspace),
        READS_LOCALLY,
        listed_fields=("file_path", "path", "offset", "max_length"),
    )


async def _answer(workspace: Workspace, given: Relationships, call: Call) -> DataReply:
    opened = await workspace.open(call, given.path, given.file_path)
    path = await opened.file(given.file_path)
    data = await asyncio.to_thread(relationships, opened.graph, path, given.page)
    imports = plural(len(opened.graph.imports_of(path)), "import")
    importers = plural(len(opened.graph.importers.get(path, ())), "importer")
    matches = evidence.of_relationships(data, opened.files, path)
    return DataReply(data, observed=opened.observation(path, f"{imports}, {importers}", matches))
