"""Puts the codegraph server together."""

from seqthink_codegraph.tools.definitions import graph_tools
from seqthink_codegraph.tools.workspace import Workspace
from seqthink_common.server.service import Service
from seqthink_common.server.workers import Workers
from seqthink_common.state.settings import Settings

_INSTRUCTIONS = (
    "Use instead of grep and reading whole files to learn where a symbol is defined and who calls it (find_symbol), "
    "what a change affects and which tests to run (get_impact), or where the code for a bug or feature is "
    "(get_repo_map). It follows imports and scopes, needs no set-up, and is current after every edit."
)


def build_service(settings: Settings, workers: Workers) -> Service:
    workspace = Workspace(settings, workers)
    return Service(graph_tools(workspace), instructions=_INSTRUCTIONS, close=workspace.close)
