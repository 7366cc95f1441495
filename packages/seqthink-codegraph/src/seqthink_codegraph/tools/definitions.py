"""Lists the tools."""

from typing import Any

from seqthink_codegraph.tools import build, find_symbol, impact, relationships, rename, repo_map, search, summary
from seqthink_codegraph.tools.workspace import Workspace
from seqthink_common.server.service import Tool


def graph_tools(workspace: Workspace) -> list[Tool[Any]]:
    return [
        build.tool(workspace),
        summary.tool(workspace),
        relationships.tool(workspace),
        search.tool(workspace),
        find_symbol.tool(workspace),
        impact.tool(workspace),
        repo_map.tool(workspace),
        rename.tool(workspace),
    ]
