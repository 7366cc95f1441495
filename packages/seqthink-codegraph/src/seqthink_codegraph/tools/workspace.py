"""Picks the project that a call is about, and brings its graph up to date."""

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from seqthink_codegraph.dependencies.parser import Parser
from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.project import Project, Snapshot
from seqthink_codegraph.index.projects import Current, Projects, repositories_in
from seqthink_codegraph.queries.libraries.access import Access
from seqthink_codegraph.queries.paths import Locator
from seqthink_codegraph.settings import DEPENDENCIES
from seqthink_common.errors import ToolError
from seqthink_common.files.roots import Roots
from seqthink_common.files.trees import Stamp
from seqthink_common.receipts.observation import Matches, Observation, SeenTree
from seqthink_common.server.service import Call
from seqthink_common.server.workers import Workers
from seqthink_common.state.settings import Settings
from seqthink_common.text import plural

P = ParamSpec("P")
T = TypeVar("T")

CHOOSE_A_REPOSITORY = "This folder only holds repositories, so it was not indexed. Give one of them as path"
_PROGRESS_SECONDS = 0.25


@dataclass(frozen=True)
class OpenProject:
    """A project as one call sees it."""

    project: Project
    snapshot: Snapshot
    roots: Roots

    @property
    def graph(self) -> Graph:
        return self.snapshot.graph

    @property
    def files(self) -> Mapping[str, Stamp]:
        return self.snapshot.files

    @property
    def locator(self) -> Locator:
        return Locator(self.project.folder, self.files, self.roots)

    async def file(self, given: str) -> str:
        """The project's name for a file that the caller named. Raises ToolError."""
        return await asyncio.to_thread(self.locator.file, given)

    async def ask(self, query: Callable[Concatenate[Graph, P], T], *given: P.args, **named: P.kwargs) -> T:
        """Run a query on a thread, with the graph to itself."""

        def run_alone() -> T:
            with self.graph.lock:
                return query(self.graph, *given, **named)

        return await asyncio.to_thread(run_alone)

    def observation(self, subject: str, outcome: str, matches: Matches) -> Observation:
        """What the reply's receipt records."""
        return Observation(subject, outcome, seen_tree(self.project.folder, self.roots, matches))


class Workspace:
    """What the tools share: the projects in memory, and the worker processes."""

    def __init__(self, settings: Settings, workers: Workers) -> None:
        self.roots = settings.roots
        self.projects = Projects(settings.roots, settings.home, workers)
        self.workers = workers
        self.libraries = Access(settings.roots, Parser(workers)) if settings[DEPENDENCIES] == "on" else None

    def access_to_libraries(self) -> Access:
        """For a call that names a package. Raises ToolError."""
        if self.libraries is None:
            raise ToolError("Libraries are not read, because the server was started with --dependencies off.")
        return self.libraries

    async def open(self, call: Call, path: str | None, file: str | None = None) -> OpenProject:
        """The project at `path`, else the one that holds `file`, else the client's current one. Raises ToolError."""
        folder = self.projects.choose(call.connection.state(Current), path, file)
        repositories = repositories_in(folder)
        if repositories:
            raise ToolError(f"{CHOOSE_A_REPOSITORY}: {', '.join(map(self.roots.display, repositories))}.")
        project = self.projects.at(folder)
        snapshot = await refreshed(project, call)
        if snapshot is None:
            raise ToolError(still_building(project))
        return OpenProject(project, snapshot, self.roots)

    async def close(self) -> None:
        self.workers.close()
        await asyncio.to_thread(self.projects.close)


async def refreshed(project: Project, call: Call) -> Snapshot | None:
    """Bring a project up to date, reporting progress. None when the call's time is up first; the work goes on."""
    refresh = asyncio.wrap_future(project.refresh())
    reported = -1
    try:
        while True:
            await asyncio.wait([refresh], timeout=_PROGRESS_SECONDS)
            if refresh.done():
                break
            done, total = project.progress
            if done > reported:
                reported = done
                await call.progress(done, total or None, f"Read {done:,} of {plural(total, 'file')}")
            if time.monotonic() > call.deadline:
                return None
    finally:
        refresh.cancel()  # This drops a refresh that is still queued. One that has started runs on.
    snapshot = refresh.result()
    call.cache_hit = not snapshot.parsed
    if snapshot.parsed > max(reported, 1):
        await call.progress(snapshot.parsed, snapshot.parsed, "The graph is built")
    return snapshot


def still_building(project: Project) -> str:
    """What to tell a caller whose time ran out before the graph was ready."""
    done, total = project.progress
    return (
        f"The graph of {project.folder} is still being built: {done:,} of {plural(total, 'file')} read. "
        "The work goes on, so ask again. search_code needs no graph."
    )


def seen_tree(folder: Path, roots: Roots, matches: Matches) -> SeenTree:
    """What a query found in a project, for its receipt."""
    return SeenTree(folder, roots.holding(folder) or folder, matches=matches)
