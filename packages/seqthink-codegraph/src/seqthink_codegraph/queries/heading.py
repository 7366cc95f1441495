"""How every reply starts, so that no answer looks surer than it is."""

from typing import Any

from seqthink_codegraph.index.graph import Graph
from seqthink_common.server.replies import without_empty

_NO_SOURCE = "This folder has no file in a graphed language that is not ignored."


def heading(graph: Graph) -> dict[str, Any]:
    """The project's folder as `root`, and as `gaps` how much of it could not be read."""
    fields = without_empty(root=graph.linker.layout.top, gaps=dict(graph.derived(_gaps)))
    if not graph.outlines:
        add_note(fields, _NO_SOURCE)
    return fields


def add_note(reply: dict[str, Any], sentence: str) -> None:
    """Put a sentence in a reply's `note`, after those that it has."""
    if "note" in reply:
        reply["note"] += f" {sentence}"
    else:
        reply["note"] = sentence


def _gaps(graph: Graph) -> dict[str, Any]:
    outlines = graph.outlines.values()
    gaps = {
        "unresolvedImports": len(graph.unresolved),
        "badlyParsedFiles": sum(1 for outline in outlines if outline.error_line),
        "skippedFiles": sum(1 for outline in outlines if outline.skipped),
        "badConfigs": len(graph.config_problems),
        "languagesNotGraphed": graph.ungraphed_languages,
        "languagesByNameOnly": graph.names_only_languages,
    }
    return {name: count for name, count in gaps.items() if count}
