"""find_symbol"""

from functools import partial
from typing import ClassVar

from pydantic import Field

from seqthink_codegraph.queries.names.answer import Question, find_symbol
from seqthink_codegraph.tools import evidence
from seqthink_codegraph.tools.arguments import Paged, PathText
from seqthink_codegraph.tools.workspace import Workspace
from seqthink_common.server.replies import DataReply
from seqthink_common.server.service import READS_LOCALLY, Call, Tool
from seqthink_common.text import plural


class FindSymbol(Paged):
    other_names: ClassVar = {"symbol": "name", "file": "file_path"}

    name: str = Field(min_length=1, max_length=500, description="Such as parse, Parser.parse or POST /users/42")
    file_path: PathText | None = Field(None, description="Only what this file defines or imports under the name")
    references: bool = Field(False, description="Also list its uses, and other mentions")
    body: bool = Field(False, description="Also give its source")
    calls: int = Field(0, ge=0, le=20, description="Also what it calls, this many levels deep")
    line: int | None = Field(None, ge=1, description="Picks among overloads")


def tool(workspace: Workspace) -> Tool[FindSymbol]:
    return Tool(
        "find_symbol",
        "Where a function, class, method, variable or type is defined, with its signature and overrides. "
        "References follow imports and receivers' types; resolved:false marks one that only matches by name, or "
        "goes via a base. Also finds a URL's handler, and a library's API at the installed version: check that "
        "before calling a library from memory.",
        FindSymbol,
        partial(_answer, workspace),
        READS_LOCALLY,
        listed_fields=("name", "file_path", "references", "body", "calls", "line", "path", "offset", "max_length"),
    )


async def _answer(workspace: Workspace, given: FindSymbol, call: Call) -> DataReply:
    opened = await workspace.open(call, given.path, given.file_path)
    path = None
    if given.file_path:
        path = await opened.file(given.file_path)
    question = Question(given.name, path, given.line, given.references, given.body, given.calls, workspace.libraries)
    data = await opened.ask(find_symbol, question, given.page, call.deadline)

    outcome = plural(data["definitionCount"], "definition")
    if "referenceCount" in data:
        outcome += f", {plural(data['referenceCount'], 'reference')}"
    if "mentionCount" in data:
        outcome += f", {plural(data['mentionCount'], 'other mention')}"
    matches = evidence.of_symbol(data, opened.files, given.name)
    return DataReply(data, observed=opened.observation(given.name, outcome, matches))
