"""A project's files and configuration, as resolvers see them."""

import os
import posixpath
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from seqthink_codegraph.disk.sources import Unreadable, read_source
from seqthink_common.files.roots import Roots, real_path
from seqthink_common.files.trees import Stamp, stamp_at, trusted_stamp
from seqthink_common.text import one_line

_LARGEST_CONFIG = 1024 * 1024


class _Config(NamedTuple):
    """A config as it was read."""

    stamp: Stamp | None
    """None if it was too fresh to be trusted."""
    text: str | None
    """None if it could not be read."""
    limit: int


class Layout:
    """Remembers every file that it was asked about, and so knows when an answer would now differ.

    Paths here are absolute, with forward slashes, because a config may lie above the project or in an ignored folder.
    """

    def __init__(self, folder: Path, files: Collection[str], roots: Roots) -> None:
        self.top = folder.as_posix()
        self.files = files
        """Relative to `top`."""
        self.problems: dict[str, str] = {}
        """Each config that could not be used, with the reason."""
        self._prefix = self.top.rstrip("/") + "/"
        self._roots = roots
        self._existed: dict[str, bool] = {}
        self._configs: dict[str, _Config] = {}

    def absolute(self, path: str) -> str:
        return self._prefix + path

    def file_at(self, path: str) -> str | None:
        """The project's name for the file at an absolute path, when that is one of its files."""
        relative = path[len(self._prefix) :]
        if relative in self.files and path.startswith(self._prefix):
            return relative
        return None

    def is_inside(self, path: str) -> bool:
        return path == self.top or path.startswith(self._prefix)

    def named(self, *names: str) -> list[str]:
        """The project's files that have one of these names."""
        paths: list[str] = []
        for name in names:
            paths += map(self.absolute, self._by_name.get(name, ()))
        return sorted(paths)

    def upwards(self, folder: str) -> Iterator[str]:
        """A folder and those above it, as far as the roots reach."""
        while self.is_inside(folder) or self._roots.holding(Path(folder)):
            yield folder
            parent = posixpath.dirname(folder)
            if parent == folder:
                return
            folder = parent

    def has(self, path: str) -> bool:
        """Whether a file is part of the project, or lies above it."""
        if self.is_inside(path):
            return self.file_at(path) is not None
        return self.exists(path)

    def exists(self, path: str) -> bool:
        """Whether anything is on the disk at this path, be it ignored or outside the project."""
        if path not in self._existed:
            self._existed[path] = stamp_at(path) is not None
        return self._existed[path]

    def read(self, path: str, parse: Callable[[str], Any], limit: int = _LARGEST_CONFIG) -> dict[str, Any]:
        """A config's top-level table. Empty, with a note in `problems`, when `parse` raises ValueError."""
        if not self.exists(path):
            return {}
        config = self._read_config(path, limit)
        self._configs[path] = config
        if not config.text or config.text.isspace():
            return {}
        try:
            return table(parse(config.text))
        except (ValueError, RecursionError) as error:
            self.report(path, str(error))
            return {}

    def report(self, path: str, problem: str) -> None:
        """Note why a config cannot be used. Only its first problem is kept."""
        self.problems.setdefault(posixpath.relpath(path, self.top), one_line(problem, 200))

    def still_holds(self) -> bool:
        """Whether every path that was asked about exists or not as before, and every config says the same."""
        for path, existed in self._existed.copy().items():
            stamp = stamp_at(path)
            if existed != (stamp is not None):
                return False
            before = self._configs.get(path)
            if before is None or before.stamp == stamp:
                continue
            now = self._read_config(path, before.limit)
            if now.text != before.text:
                return False
            self._configs[path] = now
        return True

    def _read_config(self, path: str, limit: int) -> _Config:
        stamp = stamp_at(path)
        if stamp:
            stamp = trusted_stamp(stamp)
        real = real_path(path)
        try:
            if not self._roots.holding(real):
                raise Unreadable("outside the roots")
            return _Config(stamp, read_source(str(real), limit).decode(), limit)
        except Unreadable as error:
            self.report(path, str(error))
            return _Config(stamp, None, limit)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.files:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name


def joined(folder: str, path: str) -> str:
    """A path from a config, read from its folder, with forward slashes."""
    # The system's own join knows that a path with a drive letter is absolute.
    return posixpath.normpath(os.path.join(folder, path.replace("\\", "/")).replace(os.sep, "/"))


def nearness(path: str, other: str) -> int:
    """How many parts two paths start with in common."""
    count = 0
    for part, other_part in zip(path.split("/"), other.split("/"), strict=False):
        if part != other_part:
            break
        count += 1
    return count


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The table under these keys of a config. Configs hold anything, so what is no table counts as an empty one."""
    for key in keys:
        value = table(value).get(key)
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    """The strings of a config value that may be one, a list of them, or neither."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]
