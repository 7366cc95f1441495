"""One file's neighbours and exports."""

from collections.abc import Iterator
from typing import Any

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import has_private_names, names_only_language_of
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.queries.summary import describe_unresolved, external_packages, heading
from seqthink_codegraph.symbols.model import WHOLE_MODULE, Link, Meaning, Outline
from seqthink_common.server.replies import without_empty
from seqthink_common.text import shorten


def relationships(graph: Graph, path: str, page: Page) -> dict[str, Any]:
    links = graph.links.get(path, ())
    by_target: dict[str, list[Link]] = {target: [] for target in graph.imports_of(path)}
    for link in graph.links_to_files(path):
        by_target[link.target].append(link)
    timings = {target: {graph.names.timing(path, link) for link in found} for target, found in by_target.items()}
    return page.fill(
        heading(graph) | {"path": path} | without_empty(warning=_warning(path, graph.outlines.get(path))),
        imports=Listing(list(by_target), always=True),
        importedBy=Listing(graph.importers.get(path, []), always=True),
        symbols=Listing(sorted(_exported_symbols(graph, path), key=lambda symbol: symbol["line"]), always=True),
        typeOnly=Listing([target for target, found in timings.items() if found == {"type"}]),
        lazy=Listing([target for target, found in timings.items() if found - {"type"} == {"lazy"}]),
        conditional=Listing([target for target, found in timings.items() if found == {"conditional"}]),
        reexports=Listing([target for target, found in by_target.items() if any(one.source.reexport for one in found)]),
        externalPackages=Listing(external_packages(links)),
        unresolved=Listing([link for link in links if link.leads_to == "nowhere"], describe_unresolved),
    )


def _warning(path: str, outline: Outline | None) -> str | None:
    if outline is None:
        return "This kind of file is not graphed, so its own imports and symbols are unknown."
    if outline.skipped:
        return f"This file was skipped ({outline.skipped}), so its own imports and symbols are unknown."
    if language := names_only_language_of(path):
        return f"{language} has only definitions and references by name, so imports and importers are unknown."
    if outline.error_line:
        return f"Line {outline.error_line} does not parse, so imports and symbols may be missing."
    return None


def _exported_symbols(graph: Graph, path: str) -> Iterator[dict[str, Any]]:
    """A name that comes from another file has that file's kind, and the line of its import."""
    for name, local in graph.outlines.get(path, Outline()).exports.items():
        shown = shorten(local if name == "default" else name, 200)
        if own := graph.names.symbols(Meaning(path, local)):
            first_lines = {symbol.kind: symbol.line for symbol in reversed(own)}
            yield from ({"name": shown, "kind": kind, "line": line} for kind, line in first_lines.items())
        elif bound := graph.names.bound(path, local):
            link, binding = bound[0]
            if link.leads_to in ("package", "builtin") and not has_private_names(path):
                continue  # An `__init__.py` imports these for its own use.
            kinds = [
                one.kind
                for meaning in sorted(graph.names.imported(link, binding))
                for one in graph.names.symbols(meaning)
            ]
            fallback = "namespace" if binding.imported == WHOLE_MODULE else "variable"
            yield {"name": shown, "kind": kinds[0] if kinds else fallback, "line": link.source.line}
