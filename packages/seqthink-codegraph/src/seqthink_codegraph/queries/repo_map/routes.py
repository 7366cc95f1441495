"""Shows routes in the map, and lets a request be its focus."""

from collections.abc import Iterable, Iterator, Sequence

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.queries.repo_map.entries import Entry
from seqthink_codegraph.queries.routing.table import labels_of, route_table, routes_in, stand_in_for
from seqthink_codegraph.routes.matching import Fit, matches, parse_request
from seqthink_codegraph.routes.model import INLINE
from seqthink_codegraph.symbols.model import Symbol

_MOST_ON_A_LINE = 3


def with_handlers(graph: Graph, terms: Sequence[str]) -> list[str]:
    """The terms of a focus, with each request replaced by the file and the name of its handler."""
    replaced = []
    for term in terms:
        request = parse_request(term) if "\n" not in term else None
        fitting = matches(route_table(graph).routes, request) if request else []
        if fitting and fitting[0].fit != Fit.CATCH_ALL:
            handler = fitting[0].route.handler
            is_outlined = any(symbol.name == handler.name for symbol in graph.outlines[handler.file].symbols)
            replaced += [handler.file, handler.name] if is_outlined else [handler.file]
        else:
            replaced.append(term)
    return replaced


def with_routes(graph: Graph, path: str, entries: Iterable[Entry]) -> Iterator[Entry]:
    """A file's entries with their routes, and one more for each handler that had none, such as an inline one."""
    entries = list(entries)
    unshown = {route.handler: route for route in routes_in(graph, path) if route.handler.file == path}
    for entry in entries:
        labels = labels_of(graph, path, entry.symbol, as_view=False) if entry.symbol else []
        if entry.symbol and labels:
            lines = range(entry.symbol.line, entry.symbol.last_line + 1)
            unshown = {handler: route for handler, route in unshown.items() if handler.line not in lines}
            yield entry._replace(symbol=_labelled(entry.symbol, labels))
        else:
            yield entry
    for place, handler in enumerate(unshown, len(entries) + 1):
        symbol = stand_in_for(graph, handler)._replace(name=INLINE, signature=handler.name)
        labels = [route.label for route in routes_in(graph, path) if route.handler == handler]
        yield Entry(entries[0].score / place, path, _labelled(symbol, labels))


def _labelled(symbol: Symbol, labels: list[str]) -> Symbol:
    shown = [*labels[:_MOST_ON_A_LINE], *(["…"] if len(labels) > _MOST_ON_A_LINE else [])]
    return symbol._replace(signature=f"{symbol.signature}  [{', '.join(shown)}]")
