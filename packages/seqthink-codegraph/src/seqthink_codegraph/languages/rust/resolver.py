"""Finds the file of each `mod` line, and the crates that Cargo's manifests name."""

import tomllib
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, splitext
from typing import Any

from seqthink_codegraph.disk.layout import joined, table
from seqthink_codegraph.languages.rust.reading import MODULE_MARK
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import Link, Outline

_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")


class RustResolver(Resolver):
    def link(self, path: str, outline: Outline) -> Iterator[Link]:
        file = self.layout.absolute(path)
        # A crate's root and a `mod.rs` have their modules beside them. Any other file has a folder for them.
        folders = (
            [dirname(file)] if basename(path) in ("mod.rs", "lib.rs", "main.rs") else [splitext(file)[0], dirname(file)]
        )
        for found in (one for one in outline.imports if one.module.startswith(MODULE_MARK)):
            name = found.module.removeprefix(MODULE_MARK)
            if name.endswith(".rs"):
                candidates = [joined(folder, name) for folder in reversed(folders)]
            else:
                candidates = [joined(folder, name + ending) for folder in folders for ending in (".rs", "/mod.rs")]
            target = next((one for one in map(self.layout.file_at, candidates) if one and one != path), None)
            yield Link(found, "file", target) if target else Link(found, "nowhere")

    def entry_points(self) -> Iterator[str]:
        for folder, manifest in self._manifests.items():
            programs = manifest.get("bin")
            paths = [table(one).get("path") for one in programs] if isinstance(programs, list) else []
            files = (self.layout.file_at(joined(folder, one)) for one in paths if isinstance(one, str))
            yield from filter(None, (self._library_in(folder), *files))

    def crates_for(self, path: str) -> dict[str, str]:
        """The root file of each of the project's libraries that a file may name."""
        folder = next(
            (one for one in self.layout.upwards(dirname(self.layout.absolute(path))) if one in self._manifests), ""
        )
        if folder not in self._crates:
            self._crates[folder] = self._read_crates(folder)
        return self._crates[folder]

    def _read_crates(self, folder: str) -> dict[str, str]:
        manifest = self._manifests.get(folder, {})
        shared = (
            table(self._manifests.get(one), "workspace", "dependencies") for one in self.layout.upwards(folder or "/")
        )
        inherited = next(filter(None, shared), {})
        places = {self._name_of(folder): folder}
        for section in (manifest, *table(manifest, "target").values()):
            for name, entry in (pair for key in _DEPENDENCIES for pair in table(section, key).items()):
                package = table(entry).get("package") or table(inherited, name).get("package")
                if place := self._packages.get(str(package or name)):
                    places[name.replace("-", "_") if package else self._name_of(place)] = place
        return {name: root for name, place in places.items() if (root := self._library_in(place))}

    def _name_of(self, folder: str) -> str:
        manifest = self._manifests.get(folder)
        return str(table(manifest, "lib").get("name") or table(manifest, "package").get("name")).replace("-", "_")

    def _library_in(self, folder: str) -> str | None:
        return self.layout.file_at(
            joined(folder, str(table(self._manifests.get(folder), "lib").get("path", "src/lib.rs")))
        )

    @cached_property
    def _crates(self) -> dict[str, dict[str, str]]:
        return {}

    @cached_property
    def _packages(self) -> dict[str, str]:
        return {str(table(one, "package").get("name")): folder for folder, one in self._manifests.items()}

    @cached_property
    def _manifests(self) -> dict[str, dict[str, Any]]:
        return {dirname(path): self.layout.read(path, tomllib.loads) for path in self.layout.named("Cargo.toml")}
