"""Finds the project files that a caller means."""

import difflib
import posixpath
import unicodedata
from collections.abc import Collection
from pathlib import Path

from seqthink_common.errors import ToolError
from seqthink_common.files.roots import Roots
from seqthink_common.text import shorten

_MOST_SUGGESTIONS = 8


class Locator:
    """A path may start at the project or the first root, be absolute, or be the end of just one file's path."""

    def __init__(self, folder: Path, files: Collection[str], roots: Roots) -> None:
        self.folder = folder
        self._files = files
        self._roots = roots

    def file(self, given: str) -> str:
        """Raises ToolError, with suggestions."""
        if (exact := next((path for path in self.readings(given) if path in self._files), None)) is not None:
            return exact
        matches = self._ending_with(given)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise ToolError(f"{shorten(given, 300)} fits {len(matches):,} files. Name one: {_listed(matches)}.")
        raise ToolError(self._why_not(given))

    def files(self, given: str) -> list[str]:
        """One file, or all those in a folder. Raises ToolError."""
        return self._below(given) or [self.file(given)]

    def matching(self, given: str) -> list[str]:
        """Every file that a path could mean; perhaps none."""
        return (
            [path for path in self.readings(given) if path in self._files]
            or self._below(given)
            or self._ending_with(given)
        )

    def readings(self, given: str) -> list[str]:
        """The project paths that `given` spells out in full, whether or not they exist."""
        readings = []
        for spelling in dict.fromkeys((given, given.replace("\\", "/"))):
            for start in (self.folder / spelling, spelling):
                try:
                    real = self._roots.resolve(str(start))
                except ToolError:
                    continue
                if real.is_relative_to(self.folder):
                    readings.append(real.relative_to(self.folder).as_posix())
        return list(dict.fromkeys(readings))

    def _below(self, given: str) -> list[str]:
        for folder in self.readings(given):
            if below := [path for path in self._files if folder == "." or path.startswith(folder + "/")]:
                return sorted(below)
        return []

    def _ending_with(self, given: str) -> list[str]:
        ending = "/" + _composed(posixpath.normpath(given.replace("\\", "/")))
        return sorted(path for path in self._files if f"/{_composed(path)}".endswith(ending))

    def _why_not(self, given: str) -> str:
        shown = shorten(given, 300)
        if below := self._below(given):
            return f"{shown} is a folder. Name a file in it: {_listed(below)}."
        readings = self.readings(given)
        if not readings:
            self._roots.resolve(given)  # Says so if it is outside the roots.
            return f"{shown} is outside the project {self.folder}. Give its own project as path."
        if any(posixpath.lexists(self.folder / path) for path in readings):
            return f"{shown} is left out of the project {self.folder}: it is ignored, empty, or not a regular file."
        return f"There is no file {shown} in {self.folder}.{self._suggestions(given)}"

    def _suggestions(self, given: str) -> str:
        by_stem: dict[str, list[str]] = {}
        for path in self._files:
            by_stem.setdefault(_stem(path), []).append(path)
        stems = difflib.get_close_matches(_stem(given[-200:]), by_stem, n=3, cutoff=0.7)
        near = sorted(path for stem in stems for path in by_stem[stem])[:500]
        near.sort(key=lambda path: -difflib.SequenceMatcher(None, given[-200:], path).ratio())
        return f" Did you mean {', '.join(near[:3])}?" if near else " search_code and get_repo_map show what there is."


def _composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)


def _stem(path: str) -> str:
    return posixpath.splitext(path.replace("\\", "/").rpartition("/")[2])[0].casefold()


def _listed(paths: list[str]) -> str:
    more = len(paths) - _MOST_SUGGESTIONS
    return ", ".join(paths[:_MOST_SUGGESTIONS]) + (f", and {more:,} more" if more > 0 else "")
