"""The reply of `search_code` for one package."""

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from seqthink_codegraph.dependencies.packages import Package
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.project import Project
from seqthink_codegraph.index.projects import Projects
from seqthink_codegraph.queries.libraries.access import Access
from seqthink_codegraph.queries.libraries.finding import Finder
from seqthink_common.files.trees import Stamp, stamp_at

_GENERATED = (".map", ".min.js", ".tsbuildinfo")


Search = Callable[[Project, Mapping[str, Stamp]], dict[str, Any]]


def search_package(
    graph: Graph, access: Access, projects: Projects, name: str, search: Search, deadline: float
) -> dict[str, Any]:
    """Runs a search on a package's files as if they were a project's. Raises ToolError."""
    package = Finder(graph, access, deadline).package(name).entries[0].package
    folder, files = _files_of(package)
    with contextlib.closing(projects.apart(folder)) as library:
        return {"package": package.name, "version": package.version} | search(library, files)


def _files_of(package: Package) -> tuple[Path, dict[str, Stamp]]:
    """A folder, and the package's files below it: its code, and its types where another package has those."""
    parts = [package, package.code] if package.code else [package]
    folder = Path(os.path.commonpath([part.folder for part in parts]))
    stamps = {}
    for file in (file for part in parts for file in part.files()):
        stamp = stamp_at(str(file))
        if stamp and not file.name.endswith(_GENERATED):
            stamps[file.relative_to(folder).as_posix()] = stamp
    return folder, stamps
