"""An installed package, and the confinement of what is read from it."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seqthink_codegraph.disk.sources import Unreadable, read_source
from seqthink_common.files.roots import Roots

LARGEST_FILE = 8 * 1024 * 1024
_NOT_ITS_OWN = ("node_modules", "__pycache__")
_README_NAMES = ("README.md", "readme.md", "Readme.md", "README.markdown", "README.rst", "README.txt", "README")


class Unavailable(Exception):
    """A dependency that cannot be read. The message says why, and what to do."""


@dataclass(frozen=True)
class Surroundings:
    """Where to look for a project's dependencies."""

    project: Path
    roots: Roots
    environment: Mapping[str, str]
    seen: dict[Path, Any] = field(default_factory=dict)
    """What has been learnt about a folder of packages, for the other parts of the project that share it."""

    def upwards(self, start: Path) -> Iterator[Path]:
        """A folder and those above it, as far as the project or the roots reach."""
        for folder in (start, *start.parents):
            if not self.holds(folder):
                return
            yield folder

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self.project) or self.roots.holding(path) is not None

    def read(self, path: Path) -> str:
        """A manifest of the project. Empty if it is missing, or is a link that leads outside the roots."""
        real = resolved(path)
        return text_at(real).decode() if self.holds(real) else ""

    def folder_named(self, variable: str, default: str = "") -> Path | None:
        """The folder that an environment variable gives, or else `default` below the home folder."""
        if self.environment.get(variable):
            return resolved(self.environment[variable])
        return resolved(Path.home() / default) if default else None


@dataclass(frozen=True)
class Package:
    """One installed version of a library. Its files are only read through this class."""

    name: str
    version: str
    folder: Path
    """With links resolved."""
    parts: tuple[str, ...] = ()
    """The entries of `folder` that are this package's. Empty when all of them are."""
    documentation: str = ""
    """The address that it gives for its documentation."""
    description: str = field(default="", compare=False)
    """Its README, where that is kept in its metadata."""
    types_from: str = ""
    """The name and version of the package that the files are really from, if that only has the types of this one."""

    code: "Package | None" = None
    """In that case, the package with its code."""

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()

    def confined(self, path: Path) -> Path | None:
        """Where a path really leads, or None if that is outside the package."""
        real = resolved(path)
        if not real.is_relative_to(self.folder):
            return None
        inside = real.relative_to(self.folder).parts
        if self.parts and not (inside and inside[0] in self.parts):
            return None
        return real

    def file(self, path: Path) -> Path | None:
        """Like `confined`, and also None if there is no such file."""
        return self.confined(path) if os.path.isfile(path) else None

    def read(self, path: Path) -> bytes:
        """Empty for what is missing, unreadable, or outside the package."""
        real = self.file(path)
        return text_at(real) if real else b""

    def files(self, below: Path | None = None) -> list[Path]:
        """Its files, without links, hidden folders and other packages."""
        tops = [below] if below else [self.folder / part for part in self.parts] or [self.folder]
        found = []
        for top in filter(None, map(self.confined, tops)):
            if os.path.isfile(top):
                found.append(top)
            for folder, inner, names in os.walk(top):
                inner[:] = [name for name in inner if name not in _NOT_ITS_OWN and not name.startswith(".")]
                found += [Path(folder, name) for name in names if not os.path.islink(os.path.join(folder, name))]
        return sorted(found)

    def readme(self) -> str:
        if self.code:
            return self.code.readme()
        for name in _README_NAMES:
            if text := self.read(self.folder / name):
                return text.decode()
        return self.description


def resolved(path: Path | str) -> Path:
    """With links resolved. A manifest may spell a path that the system refuses, and that leads nowhere."""
    try:
        return Path(os.path.realpath(path))
    except (OSError, ValueError):
        return Path(os.devnull)


def text_at(real: Path) -> bytes:
    """A file as UTF-8, or nothing. The caller has made sure that it may be read."""
    try:
        return read_source(str(real), LARGEST_FILE)
    except (Unreadable, ValueError):
        return b""


def folder_within(store: Path, path: Path) -> Path | None:
    """Where a folder really is, if it exists and no link leads it out of `store`, which must be a real path."""
    if not os.path.isdir(path):
        return None
    real = resolved(path)
    return real if real.is_relative_to(store) and real != store else None


def entries_of(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def web_address(*candidates: object) -> str:
    """The first that is one."""
    for candidate in candidates:
        if isinstance(candidate, str) and candidate.startswith(("https://", "http://")) and " " not in candidate:
            return candidate[:300]
    return ""
