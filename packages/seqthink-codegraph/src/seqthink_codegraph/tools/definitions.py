"""The tool definitions."""

from typing import Any

from seqthink_codegraph.tools import arguments
from seqthink_codegraph.tools.handlers import Handlers
from seqthink_common.server.service import READS_LOCALLY, Tool

_CITE = " Cite its receipt as evidence."


def graph_tools(handlers: Handlers) -> list[Tool[Any]]:
    return [
        Tool(
            "build_project_graph",
            "Index a folder's Python, TypeScript and JavaScript, and make it the current project. Needed only to "
            "switch projects: the other tools build on first use and always see the latest edits.",
            arguments.Build,
            handlers.build,
            READS_LOCALLY,
        ),
        Tool(
            "get_project_graph_summary",
            "Overview of a project: languages, most imported files, entry points, external packages, run-time import "
            "cycles, and the imports and files that the graph could not read." + _CITE,
            arguments.Summary,
            handlers.summary,
            READS_LOCALLY,
        ),
        Tool(
            "get_file_relationships",
            "What a file imports (marking type-only, lazy and re-exported), which files import it, and the symbols "
            "that it exports." + _CITE,
            arguments.Relationships,
            handlers.relationships,
            READS_LOCALLY,
            listed_fields=("file_path", "path", "offset", "max_length"),
        ),
        Tool(
            "search_code",
            "Find the lines that hold a text, in every text file that is not ignored, each with its enclosing symbol. "
            "Literal and case-sensitive by default." + _CITE,
            arguments.SearchCode,
            handlers.search,
            READS_LOCALLY,
            listed_fields=("pattern", "path", "regex", "ignore_case", "glob", "context", "offset", "max_length"),
        ),
        Tool(
            "find_symbol",
            "Where a function, class, method, variable or type is defined, with its signature. References follow "
            "aliases and re-exports and skip shadowed names; resolved:false marks one that only matches by name."
            + _CITE,
            arguments.FindSymbol,
            handlers.find_symbol,
            READS_LOCALLY,
            listed_fields=("name", "file_path", "references", "path", "offset", "max_length"),
        ),
        Tool(
            "get_impact",
            "What a change can break: the files that depend on these, nearest first, each with its import chain, and "
            "the test files to run." + _CITE,
            arguments.Impact,
            handlers.impact,
            READS_LOCALLY,
            listed_fields=("files", "depth", "path", "offset", "max_length"),
        ),
        Tool(
            "get_repo_map",
            "A project's most central files and their signatures, as many as fit. A good first look at unfamiliar "
            "code." + _CITE,
            arguments.RepoMap,
            handlers.repo_map,
            READS_LOCALLY,
            listed_fields=("focus", "max_length", "path"),
        ),
    ]
