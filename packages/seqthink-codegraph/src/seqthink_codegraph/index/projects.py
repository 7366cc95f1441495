"""Chooses the project that a call is about, and keeps the recent ones in memory for all clients."""

import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from seqthink_codegraph.index.cache import OutlineCache
from seqthink_codegraph.index.outliner import Outliner
from seqthink_codegraph.index.project import Project
from seqthink_codegraph.languages import LANGUAGES
from seqthink_common.errors import ToolError
from seqthink_common.files.roots import Roots
from seqthink_common.files.trees import ALWAYS_IGNORED, Stamp, repository_of, stamp_of
from seqthink_common.server.workers import Workers
from seqthink_common.state.home import Home
from seqthink_common.text import shorten

_KEPT_PROJECTS = 4
_LEVELS_WITH_REPOSITORIES = 2
_PROJECT_MARKS = (".git", *(name for language in LANGUAGES for name in language.manifests))


@dataclass
class Current:
    """What one client last built."""

    folder: Path | None = None


class Selection(NamedTuple):
    project: Project
    files: Mapping[str, Stamp]
    """All of the project's."""
    selected: Mapping[str, Stamp]


class Projects:
    def __init__(self, roots: Roots, home: Home, workers: Workers) -> None:
        self.roots = roots
        self._cache = OutlineCache(home)
        self._outliner = Outliner(self._cache, workers)
        self._lock = threading.Lock()
        self._kept: LRUCache[Path, Project] = LRUCache(_KEPT_PROJECTS)
        self._stopping = threading.Event()

    def at(self, folder: Path) -> Project:
        """The project in a folder. Nothing is read until it is scanned or refreshed."""
        with self._lock:
            if folder not in self._kept:
                self._kept[folder] = Project(folder, self.roots, self._outliner, self._stopping)
            return self._kept[folder]

    def apart(self, folder: Path) -> Project:
        """A folder that is none of the user's projects, such as a library's. It is not kept, so close it."""
        return Project(folder, self.roots, self._outliner, self._stopping)

    def choose(self, current: Current, path: str | None, file: str | None = None) -> Path:
        """The folder given, else the current one, unless the call is about a file that lies in another project."""
        if path is not None:
            return self._existing_folder(self.roots.resolve(path), path)
        folder = current.folder or self.roots.first
        if file:
            real = self._find(folder, file)
            if real and (not real.is_relative_to(folder) or repositories_in(folder)):
                folder = self._around(real)
        return self._existing_folder(folder, str(folder))

    def files_under(self, current: Current, path: str | None) -> Selection:
        """The files at a path, which may be a file or a folder, and the project that holds them. Raises ToolError."""
        folder = self.choose(current, None)
        real = self._find(folder, path or ".")
        if real is None:
            raise ToolError(f"{self.roots.resolve(path or '')} does not exist. Give a folder or a file as path.")
        if not real.is_relative_to(folder):
            folder = self._around(real)
        project = self.at(folder)
        files = project.scan()
        if real == folder:
            return Selection(project, files, files)
        relative = real.relative_to(folder).as_posix()
        below = {file: stamp for file, stamp in files.items() if f"{file}/".startswith(f"{relative}/")}
        if below:
            return Selection(project, files, below)
        # It is ignored, but was asked for by name.
        if real.is_dir():
            project = self.at(real)
            files = project.scan()
            return Selection(project, files, files)
        return Selection(project, files, {relative: stamp_of(real.stat())})

    def close(self) -> None:
        self._stopping.set()
        with self._lock:
            for project in self._kept.values():
                project.close()
        self._cache.close()

    def _find(self, folder: Path, path: str) -> Path | None:
        """What exists at a path that starts at `folder`, else at the first root."""
        for spelling in (str(folder / path), path):
            try:
                real = self.roots.resolve(spelling)
            except ToolError:
                continue
            if os.path.exists(real):
                return real
        return None

    def _around(self, real: Path) -> Path:
        """The repository that holds a path, or the path's root if no repository inside the roots does."""
        repository = repository_of(real)
        if repository and self.roots.holding(repository):
            return repository
        return self.roots.holding(real) or real

    def _existing_folder(self, real: Path, given: str) -> Path:
        if not os.path.isdir(real):
            problem = "is a file" if os.path.exists(real) else "does not exist"
            raise ToolError(
                f"{shorten(given, 300)} {problem}. Give a project's folder as path; it starts at {self.roots.first}."
            )
        return real


def repositories_in(folder: Path) -> list[Path]:
    """The repositories up to two levels down, when there are several and the folder is no project itself."""
    if any(os.path.exists(folder / mark) for mark in _PROJECT_MARKS):
        return []
    repositories = _repositories_below(folder, _LEVELS_WITH_REPOSITORIES)
    if len(repositories) < 2:
        return []
    return sorted(repositories)


def _repositories_below(folder: Path, levels: int) -> list[Path]:
    repositories = []
    for child in _subfolders(folder):
        if os.path.exists(child / ".git"):
            repositories.append(child)
        elif levels > 1:
            repositories += _repositories_below(child, levels - 1)
    return repositories


def _subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    return [folder / name for name in names if name not in ALWAYS_IGNORED and not name.startswith(".")]
