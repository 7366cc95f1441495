"""A project's files and configuration, as resolvers see them."""

import os
import posixpath
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

from seqthink_codegraph.disk.sources import Unreadable, read_source
from seqthink_common.files.roots import Roots, real_path
from seqthink_common.files.trees import Stamp, is_racy, stamp_at
from seqthink_common.text import one_line

_LARGEST_CONFIG = 1024 * 1024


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
        self._seen: dict[str, tuple[Stamp | None, bool]] = {}
        self._limits: dict[str, int] = {}
        self._texts: dict[str, str | None] = {}

    def absolute(self, path: str) -> str:
        return self._prefix + path

    def file_at(self, path: str) -> str | None:
        """The project's name for the file at an absolute path, when that is one of its files."""
        relative = path[len(self._prefix) :]
        return relative if relative in self.files and path.startswith(self._prefix) else None

    def is_inside(self, path: str) -> bool:
        return path == self.top or path.startswith(self._prefix)

    def named(self, *names: str) -> list[str]:
        """The project's files that have one of these names."""
        return sorted(self.absolute(path) for name in names for path in self._by_name.get(name, ()))

    def upwards(self, folder: str) -> Iterator[str]:
        """A folder and those above it, as far as the roots reach."""
        while self.is_inside(folder) or self._roots.holding(Path(folder)):
            yield folder
            folder, below = posixpath.dirname(folder), folder
            if folder == below:
                return

    def has(self, path: str) -> bool:
        """Whether a file is part of the project, or lies above it."""
        return self.file_at(path) is not None if self.is_inside(path) else self.exists(path)

    def exists(self, path: str) -> bool:
        """Whether anything is on the disk at this path, be it ignored or outside the project."""
        if path not in self._seen:
            stamp = stamp_at(path)
            self._seen[path] = stamp, stamp is not None and is_racy(stamp)
        return self._seen[path][0] is not None

    def read(self, path: str, parse: Callable[[str], Any], limit: int = _LARGEST_CONFIG) -> dict[str, Any]:
        """A config's top-level table. Empty, with a note in `problems`, when `parse` raises ValueError."""
        self._limits[path] = limit
        text = self._texts[path] = self._text(path) if self.exists(path) else None
        try:
            return table(parse(text)) if text and text.strip() else {}
        except (ValueError, RecursionError) as error:
            self.report(path, str(error))
            return {}

    def report(self, path: str, problem: str) -> None:
        self.problems.setdefault(posixpath.relpath(path, self.top), one_line(problem, 200))

    def still_holds(self) -> bool:
        for path, (before, was_racy) in list(self._seen.items()):
            stamp = stamp_at(path)
            if (stamp is None) != (before is None):
                return False
            if stamp and path in self._texts and (was_racy or stamp != before):
                self._seen[path] = stamp, is_racy(stamp)
                if self._text(path) != self._texts[path]:
                    return False
        return True

    def _text(self, path: str) -> str | None:
        real = real_path(path)
        try:
            if not self._roots.holding(real):
                raise Unreadable("outside the roots")
            return read_source(str(real), self._limits[path]).decode()
        except Unreadable as error:
            self.report(path, str(error))
            return None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.files:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name


def joined(folder: str, path: str) -> str:
    # The system's own join knows that a path with a drive letter is absolute.
    return posixpath.normpath(os.path.join(folder, path.replace("\\", "/")).replace(os.sep, "/"))


def nearness(one: str, other: str) -> int:
    """How many parts two paths start with in common."""
    pairs = zip(one.split("/"), other.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The table under these keys of a config. Configs hold anything, so what is no table counts as an empty one."""
    for key in keys:
        value = table(value).get(key)
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    """The strings of a config value that may be one, a list of them, or neither."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
