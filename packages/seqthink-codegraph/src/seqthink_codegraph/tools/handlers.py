"""Answers the tools: picks the project, brings it up to date, and asks one query."""

import asyncio
import dataclasses
import os
import posixpath
import time
from collections.abc import Callable, Mapping
from typing import Any, Concatenate, ParamSpec, TypeVar

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.index.project import Project, Snapshot
from seqthink_codegraph.index.projects import Current, Projects, repositories_in
from seqthink_codegraph.queries import (
    changes,
    evidence,
    impact,
    relationships,
    rename,
    rename_patch,
    repo_map,
    search,
    summary,
    symbols,
)
from seqthink_codegraph.queries.git_changes import uncommitted_changes, uncommitted_edits
from seqthink_codegraph.queries.matching import Pattern
from seqthink_codegraph.queries.paging import Listing, Page
from seqthink_codegraph.queries.paths import Locator
from seqthink_codegraph.tools import arguments
from seqthink_common.cli.settings import Settings
from seqthink_common.errors import ToolError
from seqthink_common.files.trees import Stamp
from seqthink_common.receipts.observation import Matches, Observation, SeenTree
from seqthink_common.server.replies import DataReply, TextReply
from seqthink_common.server.service import Call
from seqthink_common.server.workers import Workers
from seqthink_common.text import compact_json, plural, shorten

P = ParamSpec("P")
T = TypeVar("T")

_PROGRESS_SECONDS = 0.25
_CHOOSE_ONE = "This folder only holds repositories, so it was not indexed. Give one of them as path"


class Handlers:
    def __init__(self, settings: Settings, workers: Workers) -> None:
        self._roots = settings.roots
        self._projects = Projects(settings.roots, settings.home, workers)
        self._workers = workers

    async def close(self) -> None:
        self._workers.close()
        await asyncio.to_thread(self._projects.close)

    async def build(self, given: arguments.Build, call: Call) -> DataReply:
        current = call.connection.state(Current)
        folder = self._projects.choose(current, given.path)
        if repositories := repositories_in(folder):
            listing = Listing(repositories, self._roots.display)
            return DataReply(Page().fill({"root": folder.as_posix(), "note": f"{_CHOOSE_ONE}."}, repositories=listing))
        current.folder = folder
        project = self._projects.at(folder)
        if (snapshot := await _refreshed(project, call)) is None:
            return DataReply({"root": folder.as_posix(), "building": True, "note": _still_building(project)})
        data = await asyncio.to_thread(summary.counts, snapshot.graph) | {"parsedCount": snapshot.parsed}
        return self._reply(data, project, snapshot.files, project.folder.name, plural(data["fileCount"], "file"))

    async def summary(self, given: arguments.Summary, call: Call) -> DataReply:
        project, snapshot, _ = await self._open(call, given.path)
        data = await asyncio.to_thread(summary.summary, snapshot.graph, given.page)
        return self._reply(data, project, snapshot.files, project.folder.name, plural(data["fileCount"], "file"))

    async def relationships(self, given: arguments.Relationships, call: Call) -> DataReply:
        project, snapshot, locator = await self._open(call, given.path, given.file_path)
        graph, path = snapshot.graph, await asyncio.to_thread(locator.file, given.file_path)
        data = await asyncio.to_thread(relationships.relationships, graph, path, given.page)
        outcome = (
            f"{plural(len(graph.imports_of(path)), 'import')}, {plural(len(graph.importers.get(path, ())), 'importer')}"
        )
        matches = evidence.of_relationships(data, snapshot.files, path)
        return self._reply(data, project, snapshot.files, path, outcome, matches)

    def search(self, given: arguments.SearchCode, call: Call) -> DataReply:
        project, files, searched = self._projects.files_under(call.connection.state(Current), given.path)
        pattern = Pattern(given.pattern, given.regex, given.ignore_case, given.context, given.files_only)
        data = search.search(project, searched, pattern, given.glob, given.page, self._workers)
        outcome = f"{plural(data['matchCount'], 'line')} in {plural(data['fileCount'], 'file')}"
        globs = [given.glob] if given.glob else []
        if len(searched) < len(files):
            globs.append(posixpath.commonpath(list(searched) or [""]))
        matches = evidence.of_search(data, files, pattern, globs)
        return self._reply(data, project, files, given.pattern, outcome, matches)

    async def find_symbol(self, given: arguments.FindSymbol, call: Call) -> DataReply:
        project, snapshot, locator = await self._open(call, given.path, given.file_path)
        path = await asyncio.to_thread(locator.file, given.file_path) if given.file_path else None
        question = symbols.Question(given.name, path, given.line, given.references, given.body)
        data = await _ask(symbols.find_symbol, snapshot.graph, question, given.page, call.deadline)
        counts = (plural(data[key], noun) for noun in ("definition", "reference") if (key := f"{noun}Count") in data)
        matches = evidence.of_symbol(data, snapshot.files, given.name)
        return self._reply(data, project, snapshot.files, given.name, ", ".join(counts), matches)

    async def impact(self, given: arguments.Impact, call: Call) -> DataReply:
        project, snapshot, locator = await self._open(call, given.path, next(iter(given.files), None))

        def answer() -> dict[str, Any]:
            graph = snapshot.graph
            is_from_git = not (given.files or given.symbols)
            files = uncommitted_changes(project.folder) if is_from_git else _named_files(locator, given.files)
            if deleted := [path for path in files if not os.path.lexists(project.folder / path)]:
                graph = project.with_deleted(graph, deleted)
            with graph.lock:
                if given.symbols:
                    change = changes.of_symbols(graph, files, given.symbols)
                else:
                    change = changes.of_edits(graph, files, uncommitted_edits(project.folder) if is_from_git else {})
                return impact.impact(graph, change, given.depth, given.page, call.deadline)

        data = await asyncio.to_thread(answer)
        subject = ", ".join(given.symbols or given.files) or "uncommitted changes"
        outcome = f"{plural(data['affectedCount'], 'file')} affected, {plural(data['testCount'], 'test file')}"
        return self._reply(data, project, snapshot.files, subject, outcome)

    async def plan_rename(self, given: arguments.Rename, call: Call) -> DataReply:
        project, snapshot, locator = await self._open(call, given.path, given.file_path)
        path = await asyncio.to_thread(locator.file, given.file_path) if given.file_path else None
        graph, new = snapshot.graph, given.new_name.strip()
        plan = await _ask(rename.plan_rename, graph, given.name, new, path, given.line, call.deadline)
        data, patch = await _ask(rename_patch.write_patch, graph, project.folder, plan, new, given.page, self._workers)
        outcome = f"{plural(data['editCount'], 'edit')} in {plural(data['fileCount'], 'file')}"
        matches = evidence.of_listing(list(plan.edits), snapshot.files)
        observed = self._observation(project, snapshot.files, f"{plan.old} to {new}", outcome, matches)
        return DataReply(data, observed=dataclasses.replace(observed, patch=patch))

    async def repo_map(self, given: arguments.RepoMap, call: Call) -> TextReply:
        project, snapshot, locator = await self._open(call, given.path)
        drawn = await _ask(repo_map.repo_map, snapshot.graph, project, locator, given.focus, given.max_length)
        total = len(snapshot.graph.outlines)
        outcome = f"{drawn.file_count:,} of {plural(total, 'file')}"
        heading = summary.heading(snapshot.graph)
        notes = [f"{key}: {value if isinstance(value, str) else compact_json(value)}" for key, value in heading.items()]
        notes.append(
            outcome + (". Raise maxLength or give a focus to see others." if drawn.file_count < total else ".")
        )
        if drawn.unmatched:
            notes.append(f"Nothing matches the focus {shorten(', '.join(drawn.unmatched), 200)}.")
        matches = evidence.of_listing([line.rstrip(":") for line in drawn.text.splitlines()], snapshot.files)
        subject = shorten(", ".join(given.focus), 200) or project.folder.name
        observed = self._observation(project, snapshot.files, subject, outcome, matches)
        return TextReply(drawn.text or "(no files)", notes, observed=observed)

    async def _open(self, call: Call, path: str | None, file: str | None = None) -> tuple[Project, Snapshot, Locator]:
        folder = self._projects.choose(call.connection.state(Current), path, file)
        if repositories := repositories_in(folder):
            raise ToolError(f"{_CHOOSE_ONE}: {', '.join(map(self._roots.display, repositories))}.")
        project = self._projects.at(folder)
        if (snapshot := await _refreshed(project, call)) is None:
            raise ToolError(_still_building(project))
        return project, snapshot, Locator(folder, snapshot.files, self._roots)

    def _reply(
        self,
        data: dict[str, Any],
        project: Project,
        files: Mapping[str, Stamp],
        subject: str,
        outcome: str,
        matches: Matches | None = None,
    ) -> DataReply:
        matches = matches or evidence.of_listing(data, files)
        return DataReply(data, observed=self._observation(project, files, subject, outcome, matches))

    def _observation(
        self, project: Project, files: Mapping[str, Stamp], subject: str, outcome: str, matches: Matches
    ) -> Observation:
        seen = SeenTree(project.folder, self._roots.holding(project.folder) or project.folder, files, matches)
        return Observation(subject, outcome, seen)


async def _ask(query: Callable[Concatenate[Graph, P], T], graph: Graph, *given: P.args, **named: P.kwargs) -> T:
    def alone() -> T:
        with graph.lock:
            return query(graph, *given, **named)

    return await asyncio.to_thread(alone)


async def _refreshed(project: Project, call: Call) -> Snapshot | None:
    """None when the time for this call is up. The work goes on."""
    refresh = asyncio.wrap_future(project.refresh())
    reported = -1
    try:
        while not (await asyncio.wait([refresh], timeout=_PROGRESS_SECONDS))[0]:
            done, total = project.progress
            if done > reported:
                reported = done
                await call.progress(done, total or None, f"Read {done:,} of {plural(total, 'file')}")
            if time.monotonic() > call.deadline:
                return None
    finally:
        refresh.cancel()  # Drops one that is still queued; one that has started runs on.
    snapshot = refresh.result()
    call.cache_hit = not snapshot.parsed
    if snapshot.parsed > max(reported, 1):
        await call.progress(snapshot.parsed, snapshot.parsed, "The graph is built")
    return snapshot


def _still_building(project: Project) -> str:
    done, total = project.progress
    return (
        f"The graph of {project.folder} is still being built: {done:,} of {plural(total, 'file')} read. "
        "The work goes on, so ask again. search_code needs no graph."
    )


def _named_files(locator: Locator, given: list[str]) -> list[str]:
    changed: list[str] = []
    for path in given:
        try:
            changed += locator.files(path)
        except ToolError as unknown:
            # A file that was just deleted is a fair question, and git knows it from a mistyped one.
            try:
                deleted = set(locator.readings(path)).intersection(uncommitted_changes(locator.folder))
            except ToolError:
                raise unknown from None
            if not deleted:
                raise
            changed += deleted
    return list(dict.fromkeys(changed))
