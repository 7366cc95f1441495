"""A project's routes, found when a query first needs them."""

from weakref import WeakKeyDictionary

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages.frameworks import frameworks_of
from seqthink_codegraph.routes.sources import Sources
from seqthink_codegraph.routes.table import RouteTable, find_routes

_tables: WeakKeyDictionary[Graph, RouteTable] = WeakKeyDictionary()


def sources_of(graph: Graph) -> Sources:
    return Sources(graph.files, graph.outlines, graph.import_links, graph.text, graph.is_test)


def route_table(graph: Graph) -> RouteTable:
    if graph not in _tables:
        sources = sources_of(graph)
        _tables[graph] = find_routes(sources, frameworks_of(sources))
    return _tables[graph]
