"""Finds the file that a Python import loads, without knowing the interpreter's import path.

That path is put together from the importing file's place, the manifests and the layout. A module is always looked up
by its whole name from one of those roots, never by a suffix.
"""

import re
import sys
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname

from seqthink_codegraph.disk.layout import Layout, joined
from seqthink_codegraph.languages.python.manifests import Manifests
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import EVERY_NAME, WHOLE_MODULE, Binding, Import, Link, Outline

_MODULE_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyw", ".pyx")
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests)\.py$")
_SAMPLE_FOLDER = re.compile(r"(?:^|/)(?:tests?|fixtures|examples?|docs?)/")
# The project may be written for a newer Python than ours.
_STANDARD_LIBRARY = sys.stdlib_module_names | {"annotationlib", "compression", "__main__", "_typeshed"}


def is_test(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def _is_init(path: str) -> bool:
    return basename(path).startswith("__init__.")


class PythonResolver(Resolver):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._modules: dict[str, str | None] = {}
        self._ignored: dict[str, bool] = {}
        self._roots_found: dict[tuple[str, bool, str], list[str]] = {}

    def link(self, path: str, outline: Outline) -> Iterator[Link]:
        folder = dirname(self.layout.absolute(path))
        is_script = outline.is_script or is_test(path)  # Test runners put a test's folder on the path too.
        for found in outline.imports:
            module = found.module.lstrip(".")
            if found.form == "computed":
                yield Link(found, "nowhere")
            elif dots := len(found.module) - len(module):
                start = joined(folder, "../" * (dots - 1) + module.replace(".", "/"))
                yield from self._links(found, [start], [start] if not module else [])
            else:
                yield from self._absolute_links(found, path, folder, is_script)

    def implied_by(self, path: str) -> Iterator[str]:
        layout = self.layout
        names = ("__init__.py", "conftest.py") if is_test(path) else ("__init__.py",)
        for folder in layout.upwards(dirname(layout.absolute(path))):
            yield from filter(None, (layout.file_at(f"{folder}/{name}") for name in names))
        if stub := layout.file_at(layout.absolute(path) + "i"):
            yield stub
        for folder, module in self._manifests.test_plugins if is_test(path) else ():
            if layout.absolute(path).startswith(folder + "/"):
                yield from self._named_in_manifest(module, folder)

    def entry_points(self) -> Iterator[str]:
        for folder, module in self._manifests.programs:
            yield from self._named_in_manifest(module, folder)

    def _named_in_manifest(self, module: str, folder: str) -> Iterator[str]:
        roots = self._roots_of(module.partition(".")[0], folder, is_script=False)
        return filter(None, (self._module_at(f"{root}/{module.replace('.', '/')}") for root in roots[:1]))

    def _absolute_links(self, found: Import, path: str, folder: str, is_script: bool) -> list[Link]:
        first, tail = found.module.partition(".")[0], found.module.replace(".", "/")

        def could_provide(root: str) -> bool:
            """A plain module has no submodules, and `celery.py` that imports `celery` means the installed one."""
            module = self._module_at(f"{root}/{first}")
            return module is None or _is_init(module) or (first == tail and module != path)

        roots = list(filter(could_provide, self._roots_of(first, folder, is_script)))
        links = self._links(found, [f"{root}/{tail}" for root in roots], [])
        if all(link.leads_to == "file" for link in links) or any(self._module_at(f"{root}/{first}") for root in roots):
            return links
        if first in _STANDARD_LIBRARY:
            return [Link(found, "builtin", first)]
        # A module that the project has elsewhere may be put on the path by hand, so it is not external for certain.
        elsewhere = (self._module_at(f"{root}/{tail}") for root in self._holders(first) if not self._is_package(root))
        is_in_doubt = roots or any(module not in (None, path) for module in elsewhere) or self._is_ignored(tail)
        return links if is_in_doubt and not self._is_dependency(first) else [Link(found, "package", first)]

    def _links(self, found: Import, stems: list[str], packages: list[str]) -> list[Link]:
        """`stems` are the places where the module may be. `packages` are those that cannot be a plain file."""
        module = next(filter(None, (self._module_at(stem, stem in packages) for stem in stems)), None)
        is_namespace = module is None and any(stem in self._folders for stem in stems)
        may_have_submodules = module is None or _is_init(module)
        links, rest = [], []
        for binding in found.bindings:
            names_module = may_have_submodules and binding.imported not in (WHOLE_MODULE, EVERY_NAME)
            candidates = (self._module_at(f"{stem}/{binding.imported}") for stem in stems if names_module)
            if submodule := next(filter(None, candidates), None):
                whole = found._replace(bindings=(Binding(WHOLE_MODULE, binding.local),))
                links.append(Link(whole, "file", submodule, (module, binding.imported) if module else None))
            elif not (is_namespace and any(joined(stem, binding.imported) in self._folders for stem in stems)):
                rest.append(binding)
        if rest:
            narrowed = found if len(rest) == len(found.bindings) else found._replace(bindings=tuple(rest))
            links.append(Link(narrowed, "file", module) if module else Link(narrowed, "nowhere"))
        return links

    def _module_at(self, stem: str, only_package: bool = False) -> str | None:
        if stem not in self._modules:
            files = (self.layout.file_at(stem + ending) for ending in _MODULE_ENDINGS)
            self._modules[stem] = next(filter(None, files), None)
        module = self._modules[stem]
        return None if module and only_package and not _is_init(module) else module

    def _roots_of(self, name: str, folder: str, is_script: bool) -> list[str]:
        """The roots that provide a top-level name to the files of a folder, best first."""
        key = folder, is_script, name
        if key not in self._roots_found:
            holders = self._holders(name)
            roots = [root for root in dict.fromkeys(self._import_path(name, folder, is_script)) if root in holders]
            # As in Python, a folder without `__init__.py` counts only when no root has a module of that name.
            modules = [root for root in roots if self._module_at(f"{root}/{name}")]
            self._roots_found[key] = modules[:2] or roots
        return self._roots_found[key]

    def _import_path(self, name: str, folder: str, is_script: bool) -> Iterator[str]:
        if not self._holders(name):
            return
        if name in _STANDARD_LIBRARY:
            # Only a program's own folder comes before the standard library.
            if (is_script or folder == self.layout.top) and not self._is_in_package(folder):
                yield folder
            return
        declared = self._manifests.roots
        may_guess = not self._is_dependency(name)
        for place in self._above(folder):
            is_known = place in declared or (is_script and place == folder)
            if not self._is_package(place) and (is_known or (may_guess and not self._is_in_package(place))):
                yield from (place, f"{place}/src")
        yield from (root for root in declared if not self._is_package(root))
        if may_guess:
            yield from [folder] if is_script else []
            yield self.layout.top
            loose = [root for root in self._holders(name) if self._is_loose_package(root, name)]
            yield from loose if len(loose) == 1 else []

    def _above(self, folder: str) -> list[str]:
        """A folder and those above it, up to the project's top, or past it when that is itself inside a package."""
        above = [folder]
        while (above[-1] != self.layout.top and self.layout.is_inside(above[-1])) or self._is_package(above[-1]):
            if (parent := dirname(above[-1])) == above[-1]:
                break
            above.append(parent)
        return above

    def _is_loose_package(self, root: str, name: str) -> bool:
        """A package that no manifest places, such as `backend/app`."""
        init = self.layout.file_at(f"{root}/{name}/__init__.py")
        return bool(init and not _SAMPLE_FOLDER.search(init) and not self._is_in_package(root))

    def _is_ignored(self, module_path: str) -> bool:
        """Whether a module is on the disk but left out of the project, as generated code is."""
        if module_path not in self._ignored:
            layout = self.layout
            files = (layout.absolute(top + module_path + end) for top in ("", "src/") for end in _MODULE_ENDINGS[:2])
            self._ignored[module_path] = any(not layout.file_at(file) and layout.exists(file) for file in files)
        return self._ignored[module_path]

    def _is_package(self, folder: str) -> bool:
        return self.layout.has(f"{folder}/__init__.py")

    def _is_in_package(self, folder: str) -> bool:
        return any(map(self._is_package, self._above(folder)))

    def _is_dependency(self, name: str) -> bool:
        spellings = (name.lower(), f"py{name.lower()}", f"python_{name.lower()}")
        return not self._manifests.dependencies.isdisjoint(spellings)

    def _holders(self, name: str) -> dict[str, None]:
        return self._holders_by_name.get(name, {})

    @cached_property
    def _manifests(self) -> Manifests:
        return Manifests(self.layout)

    @cached_property
    def _files(self) -> list[str]:
        return sorted(self.layout.absolute(path) for path in self.layout.files if path.endswith(_MODULE_ENDINGS))

    @cached_property
    def _folders(self) -> set[str]:
        """Those that have Python files somewhere below."""
        return {above for folder in set(map(dirname, self._files)) for above in self._above(folder)}

    @cached_property
    def _holders_by_name(self) -> dict[str, dict[str, None]]:
        """For each name of a module or folder, the folders that hold one."""
        holders: dict[str, dict[str, None]] = {}
        for path in (*self._files, *sorted(self._folders)):
            holders.setdefault(basename(path).partition(".")[0], {})[dirname(path)] = None
        return holders
