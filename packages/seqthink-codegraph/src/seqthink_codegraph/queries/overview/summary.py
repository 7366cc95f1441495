"""A project at a glance, and what its graph may be missing."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import is_test, suffix_of
from seqthink_codegraph.queries.excerpts import abridged
from seqthink_codegraph.queries.heading import heading
from seqthink_codegraph.queries.overview.cycles import Cycle, runtime_cycles
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.queries.routing.table import add_route_gaps, route_table
from seqthink_codegraph.symbols.model import Link
from seqthink_common.server.replies import without_empty
from seqthink_common.text import shorten

LONGEST_NAME = 200
_MOST_REFERENCED = 5
_MOST_PACKAGES = 10


def counts(graph: Graph) -> dict[str, Any]:
    """The heading, and how many files and edges the graph has."""
    languages = Counter(graph.language_of(path).suffixes[suffix_of(path)] for path in graph.outlines)
    reply = heading(graph)
    reply["fileCount"] = len(graph.outlines)
    reply["edgeCount"] = sum(map(len, graph.importers.values()))
    return reply | without_empty(languages=dict(languages.most_common()))


def summary(graph: Graph, page: Page) -> dict[str, Any]:
    """The reply of `get_project_graph_summary`."""
    head = counts(graph)
    head["mostReferencedFiles"] = _most_referenced(graph)
    head["unresolvedShare"] = _unresolved_share(graph)
    head |= without_empty(externalPackages=_most_imported_packages(graph))

    routes = route_table(graph)
    head |= without_empty(routeCount=len(routes.routes) or None)
    add_route_gaps(head, routes.gaps)

    scripts, badly_parsed, skipped = [], [], []
    for path, outline in graph.outlines.items():
        if outline.is_script and not is_test(path):
            scripts.append(path)
        if outline.error_line:
            badly_parsed.append({"file": path, "line": outline.error_line})
        if outline.skipped:
            skipped.append({"file": path, "reason": outline.skipped})
    # Broken imports come before computed ones, which nobody can mend.
    unresolved = sorted(graph.unresolved, key=lambda found: found.link.source.form == "computed")
    return page.fill(
        head,
        entryPoints=Listing(list(dict.fromkeys([*graph.linker.entry_points, *scripts]))),
        cycles=Listing(runtime_cycles(graph), _describe_cycle),
        unresolved=Listing(unresolved, lambda found: {"file": found.path, **describe_unresolved(found.link)}),
        badlyParsed=Listing(badly_parsed),
        skipped=Listing(skipped),
        badConfigs=Listing([{"file": path, "reason": reason} for path, reason in graph.config_problems]),
    )


def external_packages(links: Iterable[Link]) -> list[str]:
    """The names of the packages that some imports lead to, in order."""
    return sorted({shorten(link.target, LONGEST_NAME) for link in links if link.leads_to == "package"})


def describe_unresolved(link: Link) -> dict[str, Any]:
    """An import that leads nowhere, as a reply shows it."""
    source = link.source
    module = source.module
    if module.endswith(".") and not module.strip("./"):  # The dots of `from . import a` do not say what is missing.
        module += ", ".join(binding.imported for binding in source.bindings)
    key = "computed" if source.form == "computed" else "module"
    return {"line": source.line, key: shorten(module, LONGEST_NAME)}


def _most_referenced(graph: Graph) -> list[dict[str, Any]]:
    importers = graph.importers
    paths = sorted(importers, key=lambda path: (-len(importers[path]), path))
    return [{"file": path, "referencedBy": len(importers[path])} for path in paths[:_MOST_REFERENCED]]


def _most_imported_packages(graph: Graph) -> dict[str, int]:
    """Each package with the number of files that import it."""
    packages: Counter[str] = Counter()
    for links in graph.links.values():
        packages.update(external_packages(links))
    return dict(packages.most_common(_MOST_PACKAGES))


def _unresolved_share(graph: Graph) -> float:
    """The share of the imports of the project's own code that lead nowhere."""
    own_count = 0
    for links in graph.links.values():
        own_count += sum(link.leads_to in ("file", "namespace", "nowhere") for link in links)
    return round(len(graph.unresolved) / max(own_count, 1), 4)


def _describe_cycle(cycle: Cycle) -> dict[str, Any]:
    return {"fileCount": cycle.file_count, "chain": abridged(cycle.chain)}
