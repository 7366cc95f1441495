"""One file's neighbours and exports."""

from collections.abc import Iterator
from typing import Any

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import has_private_names, module_rules_of, names_only_language_of
from seqthink_codegraph.queries.heading import heading
from seqthink_codegraph.queries.overview.summary import LONGEST_NAME, describe_unresolved, external_packages
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.symbols.model import WHOLE_MODULE, Binding, Link, Meaning, Outline, SymbolKind
from seqthink_common.server.replies import without_empty
from seqthink_common.text import shorten


def relationships(graph: Graph, path: str, page: Page) -> dict[str, Any]:
    """The reply of `get_file_relationships`."""
    links_by_target: dict[str, list[Link]] = {target: [] for target in graph.imports_of(path)}
    for link in graph.links_to_files(path):
        links_by_target[link.target].append(link)

    type_only, lazy, conditional, reexports = [], [], [], []
    for target, links in links_by_target.items():
        timings = {graph.names.timing(path, link) for link in links}
        if timings == {"type"}:
            type_only.append(target)
        elif timings <= {"type", "lazy"}:
            lazy.append(target)
        elif timings == {"conditional"}:
            conditional.append(target)
        if any(link.source.reexport for link in links):
            reexports.append(target)

    all_links = graph.links.get(path, ())
    return page.fill(
        heading(graph) | without_empty(path=path, warning=_warning(path, graph.outlines.get(path))),
        imports=Listing(list(links_by_target), always=True),
        importedBy=Listing(graph.importers.get(path, []), always=True),
        symbols=Listing(sorted(_exported_symbols(graph, path), key=lambda symbol: symbol["line"]), always=True),
        typeOnly=Listing(type_only),
        lazy=Listing(lazy),
        conditional=Listing(conditional),
        reexports=Listing(reexports),
        externalPackages=Listing(external_packages(all_links)),
        unresolved=Listing([link for link in all_links if link.leads_to == "nowhere"], describe_unresolved),
    )


def _warning(path: str, outline: Outline | None) -> str | None:
    """Why the reply about a file may be incomplete."""
    if outline is None:
        return "This kind of file is not graphed, so its own imports and symbols are unknown."
    if outline.skipped:
        return f"This file was skipped ({outline.skipped}), so its own imports and symbols are unknown."
    language = names_only_language_of(path)
    if language:
        return f"{language} has only definitions and references by name, so imports and importers are unknown."
    if outline.error_line:
        return f"Line {outline.error_line} does not parse, so imports and symbols may be missing."
    return None


def _exported_symbols(graph: Graph, path: str) -> Iterator[dict[str, Any]]:
    for name, local_name in graph.outlines.get(path, Outline()).exports.items():
        shown = local_name if module_rules_of(path).is_default_export(name) else name
        for kind, line in _kinds_and_lines(graph, path, local_name).items():
            yield {"name": shorten(shown, LONGEST_NAME), "kind": kind, "line": line}


def _kinds_and_lines(graph: Graph, path: str, name: str) -> dict[SymbolKind, int]:
    """Each kind of thing that a name is in a file, with its first line. An imported name has the import's line."""
    own_symbols = graph.names.symbols(Meaning(path, name))
    if own_symbols:
        return {symbol.kind: symbol.line for symbol in reversed(own_symbols)}
    imports = graph.names.bound(path, name)
    if not imports:
        return {}
    link, binding = imports[0]
    if link.leads_to in ("package", "builtin") and not has_private_names(path):
        return {}  # An `__init__.py` imports these for its own use.
    return {_imported_kind(graph, link, binding): link.source.line}


def _imported_kind(graph: Graph, link: Link, binding: Binding) -> SymbolKind:
    for meaning in sorted(graph.names.imported(link, binding)):
        symbols = graph.names.symbols(meaning)
        if symbols:
            return symbols[0].kind
    if binding.imported == WHOLE_MODULE:
        return "namespace"
    return "variable"
