"""Works out Python's import path without knowing the interpreter's.

It is put together from the importing file's place, the manifests and the layout. Its folders are called roots. A module
is always looked up by its whole name from one of them, never by a suffix.
"""

import re
import sys
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname

from seqthink_codegraph.disk.layout import Layout
from seqthink_codegraph.languages.python.manifests import Manifests

# The project may be written for a newer Python than ours.
STANDARD_LIBRARY = sys.stdlib_module_names | {"annotationlib", "compression", "__main__", "_typeshed"}

_SOURCE_ENDINGS = ("/__init__.py", ".py")
_MODULE_ENDINGS = (*_SOURCE_ENDINGS, "/__init__.pyi", ".pyi", ".pyw", ".pyx")
_SAMPLE_FOLDER = re.compile(r"(?:^|/)(?:tests?|fixtures|examples?|docs?)/")
# The best root may turn out to hold only the importing file itself, so one more is kept.
_MOST_ROOTS = 2


def is_init(path: str) -> bool:
    """Whether a file is a package's `__init__.py`, or its stub."""
    return basename(path).startswith("__init__.")


class ImportPath:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._modules: dict[str, str | None] = {}
        self._ignored: dict[str, bool] = {}
        self._roots: dict[tuple[str, bool, str], list[str]] = {}

    @cached_property
    def manifests(self) -> Manifests:
        return Manifests(self._layout)

    def module_at(self, stem: str) -> str | None:
        """The project's file for the module at an absolute path that lacks its ending."""
        if stem not in self._modules:
            files = (self._layout.file_at(stem + ending) for ending in _MODULE_ENDINGS)
            self._modules[stem] = next(filter(None, files), None)
        return self._modules[stem]

    def roots_of(self, name: str, folder: str, is_script: bool) -> list[str]:
        """The roots that provide a top-level name to the files of a folder, best first."""
        holders = self._holders(name)
        if not holders:
            return []
        key = folder, is_script, name
        if key not in self._roots:
            roots = [root for root in dict.fromkeys(self._search_order(name, folder, is_script)) if root in holders]
            # As in Python, a folder without `__init__.py` counts only when no root has a module of that name.
            with_module = [root for root in roots if self.module_at(f"{root}/{name}")]
            self._roots[key] = with_module[:_MOST_ROOTS] or roots
        return self._roots[key]

    def _search_order(self, name: str, folder: str, is_script: bool) -> Iterator[str]:
        """The folders in which a file in `folder` looks for a top-level name. Some may come twice."""
        if name in STANDARD_LIBRARY:
            # Only a program's own folder comes before the standard library.
            if (is_script or folder == self._layout.top) and not self._is_in_package(folder):
                yield folder
            return
        may_guess = not self.is_dependency(name)
        for place in self._above(folder):
            if self._is_package(place):
                continue
            is_known_root = place in self.manifests.roots or (is_script and place == folder)
            if is_known_root or (may_guess and not self._is_in_package(place)):
                yield place
                yield f"{place}/src"
        yield from (root for root in self.manifests.roots if not self._is_package(root))
        if not may_guess:
            return
        if is_script:
            yield folder
        yield self._layout.top
        loose = [root for root in self._holders(name) if self._has_loose_package(root, name)]
        if len(loose) == 1:
            yield loose[0]

    def _above(self, folder: str) -> list[str]:
        """A folder and those above it, up to the project's top, or past it when that is itself inside a package."""
        above = [folder]
        while folder != dirname(folder):
            is_below_top = folder != self._layout.top and self._layout.is_inside(folder)
            if not is_below_top and not self._is_package(folder):
                break
            folder = dirname(folder)
            above.append(folder)
        return above

    def _has_loose_package(self, root: str, name: str) -> bool:
        """Whether a folder holds a top-level package that no manifest places, as `backend` holds `app`."""
        init = self._layout.file_at(f"{root}/{name}/__init__.py")
        return init is not None and not _SAMPLE_FOLDER.search(init) and not self._is_in_package(root)

    def has_elsewhere(self, relative_stem: str, importer: str) -> bool:
        """Whether the project has a module, other than the importer, in a folder that code may put on the path."""
        for root in self._holders(relative_stem.partition("/")[0]):
            if not self._is_package(root) and self.module_at(f"{root}/{relative_stem}") not in (None, importer):
                return True
        return False

    def is_ignored(self, relative_stem: str) -> bool:
        """Whether a module is on the disk but left out of the project, as generated code is."""
        if relative_stem not in self._ignored:
            layout = self._layout
            files = [layout.absolute(top + relative_stem + end) for top in ("", "src/") for end in _SOURCE_ENDINGS]
            self._ignored[relative_stem] = any(not layout.file_at(file) and layout.exists(file) for file in files)
        return self._ignored[relative_stem]

    def is_dependency(self, name: str) -> bool:
        """Whether a manifest requires a package that is likely to have this module, as PyYAML has `yaml`."""
        name = name.lower()
        return not self.manifests.dependencies.isdisjoint((name, f"py{name}", f"python_{name}"))

    def _is_package(self, folder: str) -> bool:
        return self._layout.has(f"{folder}/__init__.py")

    def _is_in_package(self, folder: str) -> bool:
        return any(map(self._is_package, self._above(folder)))

    def _holders(self, name: str) -> dict[str, None]:
        """The folders that hold a module or a folder of this name, in order."""
        return self._holders_by_name.get(name, {})

    @cached_property
    def _files(self) -> list[str]:
        return sorted(self._layout.absolute(path) for path in self._layout.files if path.endswith(_MODULE_ENDINGS))

    @cached_property
    def folders(self) -> set[str]:
        """The folders that have Python files somewhere below them."""
        folders: set[str] = set()
        for folder in set(map(dirname, self._files)):
            folders.update(self._above(folder))
        return folders

    @cached_property
    def _holders_by_name(self) -> dict[str, dict[str, None]]:
        holders: dict[str, dict[str, None]] = {}
        for path in (*self._files, *sorted(self.folders)):
            name = basename(path).partition(".")[0]
            holders.setdefault(name, {})[dirname(path)] = None
        return holders
