"""Finds a project's virtual environment, and the distributions in it."""

import base64
import hashlib
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from email.parser import HeaderParser
from functools import cached_property
from pathlib import Path

import platformdirs

from seqthink_codegraph.dependencies.packages import (
    Package,
    Surroundings,
    entries_of,
    folder_within,
    resolved,
    text_at,
    web_address,
)
from seqthink_codegraph.disk.layout import table

_USUAL_NAMES = (".venv", "venv", "env")
_METADATA_FOLDERS = (".dist-info", ".egg-info")
_REQUIREMENT_FILES = re.compile(r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|.*requirements.*\.(?:txt|in)|.*\.lock")
_DOCUMENTATION_LABELS = ("documentation", "docs", "homepage", "home")


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def site_packages(surroundings: Surroundings, start: Path) -> Path | None:
    for candidate in _environments(surroundings, start):
        environment = resolved(candidate)
        is_marked = os.path.isfile(environment / "pyvenv.cfg") or os.path.isdir(environment / "conda-meta")
        if is_marked or surroundings.holds(environment):
            for folder in (*sorted(environment.glob("lib*/*/site-packages"))[::-1], environment / "Lib/site-packages"):
                if found := folder_within(environment, folder):
                    return found
    return None


def _environments(surroundings: Surroundings, start: Path) -> Iterator[Path]:
    """The project's own come before the active one, which may be that of whatever started us."""
    variables = surroundings.environment
    for folder in surroundings.upwards(start):
        if variables.get("UV_PROJECT_ENVIRONMENT") and os.path.isfile(folder / "pyproject.toml"):
            yield folder / variables["UV_PROJECT_ENVIRONMENT"]
        yield from (folder / name for name in _USUAL_NAMES)
        yield from (folder / name for name in entries_of(folder) if os.path.isfile(folder / name / "pyvenv.cfg"))
        yield from _kept_by_poetry(surroundings, folder)
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        active = surroundings.folder_named(variable)
        # `uv run` activates the environment of this very server, whose versions say nothing about the project's.
        if active and active != resolved(sys.prefix):
            yield active


def _kept_by_poetry(surroundings: Surroundings, project: Path) -> list[Path]:
    """Poetry names an environment after the project and a hash of its folder. The one in use comes first."""
    if not os.path.isfile(project / "pyproject.toml"):
        return []
    cache = surroundings.folder_named("POETRY_CACHE_DIR") or platformdirs.user_cache_path("pypoetry", appauthor=False)
    store = surroundings.folder_named("POETRY_VIRTUALENVS_PATH") or cache / "virtualenvs"
    digest = hashlib.sha256(os.path.normcase(project).encode(errors="replace")).digest()
    mark = base64.urlsafe_b64encode(digest).decode()[:8]
    names = [name for name in reversed(entries_of(store)) if f"-{mark}-py" in name]
    try:
        in_use = tomllib.loads(text_at(store / "envs.toml").decode()) if names else {}
    except tomllib.TOMLDecodeError:
        in_use = {}
    chosen = [f"{name}-py{table(in_use, name).get('minor')}" for name in in_use]
    return [store / name for name in sorted(names, key=lambda name: name not in chosen)]


def is_declared(surroundings: Surroundings, start: Path, name: str) -> bool:
    """Whether the project's requirements name a distribution."""
    spelled = re.compile(rf"""(?im)(?:^|["'])\s*{normalised(name).replace("-", "[-_.]")}\s*(?:$|["'\[<>=~!;@ ])""")
    for folder in surroundings.upwards(start):
        for file in filter(_REQUIREMENT_FILES.fullmatch, entries_of(folder)):
            if spelled.search(surroundings.read(folder / file)):
                return True
    return False


class Site:
    """The distributions in one `site-packages` folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries = entries_of(folder)
        self._records: dict[str, str] = {}
        self._packages: dict[str, Package] = {}

    @cached_property
    def _metadata_folders(self) -> dict[str, str]:
        """By the distribution's name."""
        folders = [entry for entry in self.entries if entry.endswith(_METADATA_FOLDERS)]
        return {normalised(entry.rpartition(".")[0].partition("-")[0]): entry for entry in folders}

    def named(self, name: str) -> Package | None:
        metadata = self._metadata_folders.get(normalised(name))
        return self._package(metadata) if metadata else None

    def owner(self, relative: str) -> Package:
        """The distribution that installed a file or folder. Several may share a top folder, as `google` is shared."""
        top = relative.partition("/")[0]
        namesake = self._metadata_folders.get(normalised(top.partition(".")[0]))
        for metadata in filter(None, (namesake, *self._metadata_folders.values())):
            record = f"\n{self._record(metadata)}"
            if f"\n{relative}" in record or f"\n{top}," in record:
                return self._package(metadata)
        return Package(top.partition(".")[0], "", self.folder, (top,))

    def _read(self, metadata: str, name: str) -> str:
        return Package("", "", self.folder, (metadata,)).read(self.folder / metadata / name).decode()

    def _record(self, metadata: str) -> str:
        """Its files, each at the start of a line. Without a list of them, its top entries, each before a comma."""
        if metadata not in self._records:
            record = self._read(metadata, "RECORD")
            if not record:
                tops = {*self._read(metadata, "top_level.txt").split(), metadata.partition("-")[0].lower()}
                record = "\n".join(f"{entry}," for entry in self.entries if entry.partition(".")[0].lower() in tops)
            self._records[metadata] = record
        return self._records[metadata]

    def _package(self, metadata: str) -> Package:
        """The distribution that a `.dist-info` or `.egg-info` folder describes."""
        if metadata not in self._packages:
            fields = HeaderParser().parsestr(self._read(metadata, "METADATA") or self._read(metadata, "PKG-INFO"))
            name, _, version = metadata.rpartition(".")[0].partition("-")
            tops = set(re.findall(r"(?m)^[^/,\n]+", self._record(metadata))).intersection(self.entries)
            links = [str(link).partition(",") for link in fields.get_all("Project-URL", [])]
            addresses = {label.strip().lower(): address.strip() for label, _, address in links}
            self._packages[metadata] = Package(
                name=str(fields.get("Name", name)),
                version=str(fields.get("Version", version)),
                folder=self.folder,
                parts=tuple(sorted(tops - {"__pycache__", metadata})) or (metadata,),
                documentation=web_address(*map(addresses.get, _DOCUMENTATION_LABELS), fields.get("Home-page")),
                description=str(fields.get_payload() or fields.get("Description", "")),
            )
        return self._packages[metadata]
