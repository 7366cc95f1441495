"""Puts the codegraph server together."""

from seqthink_codegraph.tools.definitions import graph_tools
from seqthink_codegraph.tools.handlers import Handlers
from seqthink_common.cli.settings import Settings
from seqthink_common.server.service import Service
from seqthink_common.server.workers import Workers


def build_service(settings: Settings, workers: Workers) -> Service:
    handlers = Handlers(settings, workers)
    return Service(graph_tools(handlers), close=handlers.close)
