"""A project at a glance, and what its graph may be missing."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import is_test, language_of, suffix_of
from seqthink_codegraph.queries.cycles import runtime_cycles
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.symbols.model import Link
from seqthink_common.server.replies import without_empty
from seqthink_common.text import shorten

_MOST_REFERENCED = 5
_MOST_PACKAGES = 10
_LONGEST_CHAIN = 12


def heading(graph: Graph) -> dict[str, Any]:
    """Starts every reply: the project, and how much could not be read, so that no answer looks surer than it is."""
    gaps = {
        "unresolvedImports": len(graph.unresolved),
        "badlyParsedFiles": sum(outline.error_line > 0 for outline in graph.outlines.values()),
        "skippedFiles": sum(outline.skipped != "" for outline in graph.outlines.values()),
        "badConfigs": len(graph.config_problems),
        "languagesNotGraphed": graph.ungraphed_languages,
        "languagesByNameOnly": graph.names_only_languages,
    }
    return without_empty(
        root=graph.linker.layout.top,
        gaps={name: count for name, count in gaps.items() if count},
        note=None if graph.outlines else "This folder has no file in a graphed language that is not ignored.",
    )


def counts(graph: Graph) -> dict[str, Any]:
    languages = Counter(
        language.suffixes[suffix_of(path)] for path in graph.outlines if (language := language_of(path))
    )
    return {
        **heading(graph),
        "fileCount": len(graph.outlines),
        "edgeCount": sum(map(len, graph.importers.values())),
        **without_empty(languages=dict(languages.most_common())),
    }


def summary(graph: Graph, page: Page) -> dict[str, Any]:
    packages = Counter(name for links in graph.links.values() for name in external_packages(links))
    internal = sum(
        link.leads_to in ("file", "namespace", "nowhere") for links in graph.links.values() for link in links
    )
    referenced = sorted(graph.importers.items(), key=lambda item: (-len(item[1]), item[0]))[:_MOST_REFERENCED]
    head = counts(graph) | {
        "mostReferencedFiles": [{"file": path, "referencedBy": len(importers)} for path, importers in referenced],
        "unresolvedShare": round(len(graph.unresolved) / max(internal, 1), 4),
        **without_empty(externalPackages=dict(packages.most_common(_MOST_PACKAGES))),
    }
    outlines = graph.outlines.items()
    scripts = (path for path, outline in outlines if outline.is_script and not is_test(path))
    # Broken imports come before computed ones, which nobody can mend.
    unresolved = sorted(graph.unresolved, key=lambda pair: pair[1].source.form == "computed")
    return page.fill(
        head,
        entryPoints=Listing(list(dict.fromkeys([*graph.linker.entry_points, *scripts]))),
        cycles=Listing(runtime_cycles(graph), _cycle),
        unresolved=Listing(unresolved, lambda pair: {"file": pair[0], **describe_unresolved(pair[1])}),
        badlyParsed=Listing([{"file": path, "line": one.error_line} for path, one in outlines if one.error_line]),
        skipped=Listing([{"file": path, "reason": one.skipped} for path, one in outlines if one.skipped]),
        badConfigs=Listing([{"file": path, "reason": reason} for path, reason in graph.config_problems]),
    )


def external_packages(links: Iterable[Link]) -> list[str]:
    return sorted({shorten(link.target, 200) for link in links if link.leads_to == "package"})


def describe_unresolved(link: Link) -> dict[str, Any]:
    found = link.source
    module = found.module
    if not module.strip("./"):  # The dots of `from . import a` do not say what is missing.
        module += ", ".join(binding.imported for binding in found.bindings if module.endswith("."))
    return {"line": found.line, "computed" if found.form == "computed" else "module": shorten(module, 200)}


def _cycle(cycle: tuple[int, list[str]]) -> dict[str, Any]:
    size, chain = cycle
    return {"fileCount": size, "chain": abridged(chain)}


def abridged(chain: list[str]) -> list[str]:
    if len(chain) <= _LONGEST_CHAIN:
        return chain
    half = _LONGEST_CHAIN // 2 - 1
    return [*chain[:half], f"… {len(chain) - 2 * half:,} more", *chain[-half:]]
