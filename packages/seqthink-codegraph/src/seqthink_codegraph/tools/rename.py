"""plan_rename"""

import dataclasses
from functools import partial
from typing import ClassVar

from pydantic import Field

from seqthink_codegraph.queries.paging import DEFAULT_BYTES
from seqthink_codegraph.queries.rename.answer import rename_reply
from seqthink_codegraph.queries.rename.plan import plan_rename
from seqthink_codegraph.tools import evidence
from seqthink_codegraph.tools.arguments import SHORTEST_REPLY, Paged, PathText
from seqthink_codegraph.tools.workspace import Workspace
from seqthink_common.server.replies import MAX_LENGTH, DataReply
from seqthink_common.server.service import READS_LOCALLY, Call, Tool
from seqthink_common.text import plural


class Rename(Paged):
    other_names: ClassVar = {"symbol": "name", "file": "file_path"}

    name: str = Field(min_length=1, max_length=500, description="Such as parse or Parser.parse")
    new_name: str = Field(min_length=1, max_length=200)
    file_path: PathText | None = Field(None, description="A file that defines or imports it")
    line: int | None = Field(None, ge=1, description="Picks among overloads")
    max_length: int = Field(2 * DEFAULT_BYTES, ge=SHORTEST_REPLY, le=MAX_LENGTH)


def tool(workspace: Workspace) -> Tool[Rename]:
    return Tool(
        "plan_rename",
        "Plan renaming a symbol everywhere, with its imports and overrides. Changes nothing: gives a diff for git "
        "apply, a receipt for apply_patch, and the uncertain places that you must check yourself.",
        Rename,
        partial(_answer, workspace),
        READS_LOCALLY,
        listed_fields=("name", "new_name", "file_path", "line", "offset", "max_length"),
    )


async def _answer(workspace: Workspace, given: Rename, call: Call) -> DataReply:
    opened = await workspace.open(call, given.path, given.file_path)
    path = None
    if given.file_path:
        path = await opened.file(given.file_path)
    plan = await opened.ask(plan_rename, given.name, given.new_name.strip(), path, given.line, call.deadline)
    data, patch = await opened.ask(rename_reply, opened.project.folder, plan, given.page, workspace.workers)

    outcome = f"{plural(data['editCount'], 'edit')} in {plural(data['fileCount'], 'file')}"
    matches = evidence.of_listing(list(plan.edits), opened.files)
    observed = opened.observation(f"{plan.old} to {plan.new}", outcome, matches)
    return DataReply(data, observed=dataclasses.replace(observed, patch=patch))
