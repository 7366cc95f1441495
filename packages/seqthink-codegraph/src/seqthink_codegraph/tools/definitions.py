"""The tool definitions."""

from typing import Any

from seqthink_codegraph.tools import arguments
from seqthink_codegraph.tools.handlers import Handlers
from seqthink_common.server.service import READS_LOCALLY, Tool


def graph_tools(handlers: Handlers) -> list[Tool[Any]]:
    return [
        Tool(
            "build_project_graph",
            "Make a folder the current project, and index it. Needed only to switch projects: the other tools build "
            "on first use and always see the latest edits.",
            arguments.Build,
            handlers.build,
            READS_LOCALLY,
        ),
        Tool(
            "get_project_graph_summary",
            "Overview of a project: languages, most imported files, entry points, external packages, run-time import "
            "cycles, and the imports and files that the graph could not read.",
            arguments.Summary,
            handlers.summary,
            READS_LOCALLY,
        ),
        Tool(
            "get_file_relationships",
            "What a file imports (marking type-only, lazy and re-exported), which files import it, and the symbols "
            "that it exports.",
            arguments.Relationships,
            handlers.relationships,
            READS_LOCALLY,
            listed_fields=("file_path", "path", "offset", "max_length"),
        ),
        Tool(
            "search_code",
            "Find the lines that hold a text, in every text file that is not ignored, each with its enclosing symbol. "
            "Literal and case-sensitive by default.",
            arguments.SearchCode,
            handlers.search,
            READS_LOCALLY,
            listed_fields=(
                "pattern",
                "path",
                "regex",
                "ignore_case",
                "glob",
                "context",
                "files_only",
                "offset",
                "max_length",
            ),
        ),
        Tool(
            "find_symbol",
            "Where a function, class, method, variable or type is defined, with its signature and overrides. "
            "References follow imports and receivers' types; resolved:false marks one that only matches by name, or "
            "goes via a base.",
            arguments.FindSymbol,
            handlers.find_symbol,
            READS_LOCALLY,
            listed_fields=("name", "file_path", "references", "body", "line", "path", "offset", "max_length"),
        ),
        Tool(
            "get_impact",
            "What a change can break: the test files to run, best first (the first likelyTestCount can reach it), "
            "and the files that depend on it. With no arguments, for git's uncommitted changes.",
            arguments.Impact,
            handlers.impact,
            READS_LOCALLY,
            listed_fields=("files", "symbols", "depth", "path", "offset", "max_length"),
        ),
        Tool(
            "get_repo_map",
            "A project's most central files and their signatures, as many as fit. A good first look at unfamiliar "
            "code. With a focus, where the code for a task or bug is.",
            arguments.RepoMap,
            handlers.repo_map,
            READS_LOCALLY,
            listed_fields=("focus", "max_length", "path"),
        ),
        Tool(
            "plan_rename",
            "Plan renaming a symbol everywhere, with its imports and overrides. Changes nothing: gives a diff for git "
            "apply, a receipt for apply_patch, and the uncertain places that you must check yourself.",
            arguments.Rename,
            handlers.plan_rename,
            READS_LOCALLY,
            listed_fields=("name", "new_name", "file_path", "line", "max_length"),
        ),
    ]
