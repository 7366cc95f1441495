"""Finds the project files that a caller means."""

import difflib
import posixpath
import unicodedata
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from seqthink_codegraph.languages import FOLDER_MODULES
from seqthink_common.errors import ToolError
from seqthink_common.files.roots import Roots
from seqthink_common.text import shorten

_LONGEST_SHOWN_PATH = 300
_MOST_LISTED = 8
_MOST_SUGGESTED = 3
_SIMILAR_ENOUGH = 0.7
# Comparing for similarity is slow, so it takes only the end of a path, and only so many files.
_COMPARED_ENDING = 200
_MOST_COMPARED = 500


class Locator:
    """A path may start at the project or the first root, be absolute, or be the end of just one file's path."""

    def __init__(self, folder: Path, files: Collection[str], roots: Roots) -> None:
        self.folder = folder
        self._files = files
        self._roots = roots

    def file(self, given: str) -> str:
        """The one file that a path means. Raises ToolError, with suggestions."""
        for path in self.readings(given):
            if path in self._files:
                return path
        matches = self._ending_with(given)
        if not matches:
            raise ToolError(self._why_not(given))
        if len(matches) > 1:
            shown = shorten(given, _LONGEST_SHOWN_PATH)
            raise ToolError(f"{shown} fits {len(matches):,} files. Name one: {_listed(matches)}.")
        return matches[0]

    def files(self, given: str) -> list[str]:
        """One file, or all those in a folder. Raises ToolError."""
        return self._below(given) or [self.file(given)]

    def matching(self, given: str) -> list[str]:
        """Every file that a path could mean; perhaps none."""
        exact = [path for path in self.readings(given) if path in self._files]
        return exact or self._below(given) or self._ending_with(given)

    def readings(self, given: str) -> list[str]:
        """The project paths that `given` spells out in full, whether or not they exist."""
        readings = []
        for spelling in dict.fromkeys((given, _with_forward_slashes(given))):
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
            below = [path for path in self._files if folder == "." or path.startswith(folder + "/")]
            if below:
                return sorted(below)
        return []

    def _ending_with(self, given: str) -> list[str]:
        ending = "/" + _composed(posixpath.normpath(_with_forward_slashes(given)))
        return sorted(path for path in self._files if f"/{_composed(path)}".endswith(ending))

    def _why_not(self, given: str) -> str:
        """The message for a path that means no file."""
        shown = shorten(given, _LONGEST_SHOWN_PATH)
        below = self._below(given)
        if below:
            return f"{shown} is a folder. Name a file in it: {_listed(below)}."
        readings = self.readings(given)
        if not readings:
            self._roots.resolve(given)  # Says so if it is outside the roots.
            return f"{shown} is outside the project {self.folder}. Give its own project as path."
        if any(posixpath.lexists(self.folder / path) for path in readings):
            return f"{shown} is left out of the project {self.folder}: it is ignored, empty, or not a regular file."
        similar = self._similar_to(given[-_COMPARED_ENDING:])
        if similar:
            return f"There is no file {shown} in {self.folder}. Did you mean {', '.join(similar)}?"
        return f"There is no file {shown} in {self.folder}. search_code and get_repo_map show what there is."

    def _similar_to(self, given: str) -> list[str]:
        """A few files whose names are like the given one's, the most alike in their whole paths first."""
        by_stem: dict[str, list[str]] = {}
        for path in self._files:
            by_stem.setdefault(_stem(path), []).append(path)
        candidates = []
        for stem in difflib.get_close_matches(_stem(given), by_stem, n=_MOST_SUGGESTED, cutoff=_SIMILAR_ENOUGH):
            candidates += by_stem[stem]
        candidates = sorted(candidates)[:_MOST_COMPARED]
        candidates.sort(key=lambda path: -difflib.SequenceMatcher(None, given, path).ratio())
        return candidates[:_MOST_SUGGESTED]


def module_name(path: str) -> str:
    """The word by which an import names a file.

    >>> module_name("shop/money.py"), module_name("shop/index.ts")
    ('money', 'shop')
    """
    file = PurePosixPath(path)
    if file.stem in FOLDER_MODULES:
        return file.parent.name
    return file.stem


def _with_forward_slashes(path: str) -> str:
    return path.replace("\\", "/")


def _composed(path: str) -> str:
    """A path with each accented letter as one character. macOS may store it as two."""
    return unicodedata.normalize("NFC", path)


def _stem(path: str) -> str:
    name = posixpath.basename(_with_forward_slashes(path))
    return posixpath.splitext(name)[0].casefold()


def _listed(paths: list[str]) -> str:
    listed = ", ".join(paths[:_MOST_LISTED])
    if len(paths) > _MOST_LISTED:
        return f"{listed}, and {len(paths) - _MOST_LISTED:,} more"
    return listed
