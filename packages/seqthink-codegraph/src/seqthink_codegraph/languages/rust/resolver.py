"""Finds the file of each `mod` line, and the crates that Cargo's manifests name."""

import tomllib
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, splitext
from typing import Any

from seqthink_codegraph.disk.layout import Layout, joined, strings, table
from seqthink_codegraph.languages.rust.reading import MODULE_MARK
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import Link, Outline

_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")
_FOLDER_MODULES = ("mod.rs", "lib.rs", "main.rs")


class RustResolver(Resolver):
    """A package is known by the absolute folder of its `Cargo.toml`."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._crates: dict[str, dict[str, str]] = {}

    def link(self, path: str, outline: Outline) -> Iterator[Link]:
        for found in outline.imports:
            if found.module.startswith(MODULE_MARK):
                target = self._module_file(path, found.module.removeprefix(MODULE_MARK))
                yield Link(found, "file", target) if target else Link(found, "nowhere")

    def _module_file(self, path: str, name: str) -> str | None:
        """The file of a module that the file at `path` declares. `name` ends in `.rs` if it is from a `#[path]`."""
        absolute = self.layout.absolute(path)
        # A `mod.rs` or a crate's root has its modules beside it. Other files have a folder, but may be roots too.
        folders = [dirname(absolute)]
        if basename(path) not in _FOLDER_MODULES:
            folders.insert(0, splitext(absolute)[0])
        if name.endswith(".rs"):
            candidates = [joined(folder, name) for folder in reversed(folders)]
        else:
            candidates = [joined(folder, name + ending) for folder in folders for ending in (".rs", "/mod.rs")]
        for file in map(self.layout.file_at, candidates):
            if file and file != path:
                return file
        return None

    def entry_points(self) -> Iterator[str]:
        """Each package's library, and the programs to which its manifest gives a path."""
        for package, manifest in self._manifests.items():
            files = [self._library_of(package)]
            programs = manifest.get("bin")
            if isinstance(programs, list):
                paths = strings([table(program).get("path") for program in programs])
                files += [self.layout.file_at(joined(package, path)) for path in paths]
            yield from filter(None, files)

    def crates_for(self, path: str) -> dict[str, str]:
        """The root file of each of the project's libraries that a file may name, by that name."""
        folders = self.layout.upwards(dirname(self.layout.absolute(path)))
        package = next((folder for folder in folders if folder in self._manifests), "")
        if package not in self._crates:
            self._crates[package] = {}
            for name, dependency in self._local_dependencies(package).items():
                root = self._library_of(dependency)
                if root:
                    self._crates[package][name] = root
        return self._crates[package]

    def _local_dependencies(self, package: str) -> dict[str, str]:
        """A package itself, and those of the project that it depends on, by the names that its code calls them."""
        manifest = self._manifests.get(package, {})
        inherited = self._workspace_dependencies(package)
        declared: dict[str, Any] = {}
        for section in (manifest, *table(manifest, "target").values()):
            for key in _DEPENDENCY_TABLES:
                declared |= table(section, key)
        dependencies = {self._crate_name(package): package}
        for name, entry in declared.items():
            original_name = table(entry).get("package") or table(inherited, name).get("package")
            dependency = self._packages_by_name.get(str(original_name or name))
            if dependency:
                crate = name.replace("-", "_") if original_name else self._crate_name(dependency)
                dependencies[crate] = dependency
        return dependencies

    def _workspace_dependencies(self, package: str) -> dict[str, Any]:
        for folder in self.layout.upwards(package or "/"):
            dependencies = table(self._manifests.get(folder), "workspace", "dependencies")
            if dependencies:
                return dependencies
        return {}

    def _crate_name(self, package: str) -> str:
        manifest = self._manifests.get(package)
        name = table(manifest, "lib").get("name") or table(manifest, "package").get("name")
        return str(name).replace("-", "_")

    def _library_of(self, package: str) -> str | None:
        path = table(self._manifests.get(package), "lib").get("path", "src/lib.rs")
        return self.layout.file_at(joined(package, str(path)))

    @cached_property
    def _packages_by_name(self) -> dict[str, str]:
        return {str(table(manifest, "package").get("name")): folder for folder, manifest in self._manifests.items()}

    @cached_property
    def _manifests(self) -> dict[str, dict[str, Any]]:
        return {dirname(path): self.layout.read(path, tomllib.loads) for path in self.layout.named("Cargo.toml")}
