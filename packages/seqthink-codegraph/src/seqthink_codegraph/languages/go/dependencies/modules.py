"""Finds Go packages. One is a folder, whose files are parsed only if they spell the name that is looked for."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from seqthink_codegraph.dependencies.docs import comment_above
from seqthink_codegraph.dependencies.ecosystem import Binding, Ecosystem, Entry
from seqthink_codegraph.dependencies.items import Item, Reference
from seqthink_codegraph.dependencies.lookup import Lookup
from seqthink_codegraph.dependencies.packages import Unavailable, entries_of
from seqthink_codegraph.languages.go.dependencies import installed, reading
from seqthink_codegraph.symbols.model import EVERY_NAME, Import

_PACKAGE_CLAUSE = re.compile(rb"^package (\w+)", re.MULTILINE)
_SELDOM_BUILT = re.compile(r"_(?:windows|plan9|js|wasm)\.go$")


class GoModules(Ecosystem):
    read = staticmethod(reading.read_file)

    @cached_property
    def _manifest(self) -> installed.ModFile | None:
        return installed.mod_file(self.surroundings, self.start)

    def import_module(self, lookup: Lookup, module: str, importer: Entry | None) -> list[Entry]:
        """It takes an import path, or the short name of a module in `go.mod`."""
        if self._manifest is None:
            return []
        required = self._manifest.required
        if importer is None:
            module = next((path for path in required if installed.package_name(path) == module), module)
        owner = max((path for path in required if f"{module}/".startswith(f"{path}/")), key=len, default=None)
        if owner is None:
            return []
        package = installed.find_module(self.surroundings, self._manifest, owner)
        folder = package.confined(package.folder / module.removeprefix(owner).lstrip("/"))
        if folder is None or not entries_of(folder):
            raise Unavailable(f"{package} has no package {module}.")
        return [Entry(Item(module, "module", signature=f"package {installed.package_name(module)}"), package, folder)]

    @staticmethod
    def bindings(imports: Iterable[Import], source: Callable[[], bytes]) -> Iterable[Binding]:
        for found in imports:
            for imported, alias in found.bindings:
                local = "" if imported == EVERY_NAME else alias or installed.package_name(found.module)
                yield Binding(local, Reference(module=found.module))

    def readings(self, name: str) -> Iterable[Reference]:
        """The first dot after the last slash ends the path, unless a version follows, as in `gopkg.in/yaml.v3`."""
        if match := re.fullmatch(r"((?:.*/)?[^./]+(?:\.v\d+)?)((?:\.\w+)*)", name):
            yield Reference(tuple(match[2].split(".")[1:]), match[1])

    def outer_name(self, lookup: Lookup, entry: Entry, name: str) -> list[Entry]:
        return lookup.member(Entry(Item("", "module"), entry.package, entry.file.parent), name)

    def parts(self, lookup: Lookup, entry: Entry, name: str | None) -> list[Entry]:
        spelled = re.escape(name or "").encode()
        if entry.file.is_dir():
            declares = re.compile(rb"(?m)^(?:func |type |var |const |[ \t]+)(?:\w+, )*%b" % spelled)
            return self._files(lookup, entry, entry.file, declares)
        if entry.item.kind != "type":
            return []
        has_method = re.compile(rb"(?m)^func \([^)]*\b%b\b[^)]*\) %b" % (entry.item.name.encode(), spelled))
        files = self._files(lookup, entry, entry.file.parent, has_method)
        return [file.inner(block) for file in files for block in file.item.additions if block.name == entry.item.name]

    def _files(self, lookup: Lookup, entry: Entry, folder: Path, wanted: re.Pattern[bytes]) -> list[Entry]:
        files = []
        for path in _sources_in(folder):
            source = entry.package.read(path)
            if wanted.search(source) and b"//go:build ignore" not in source:
                files += lookup.open(entry.package, path, path.name)
        return files

    def submodules(self, entry: Entry) -> list[str]:
        folders = {path.parent for path in entry.package.files(entry.file) if path.suffix == ".go"} - {entry.file}
        names = sorted(folder.relative_to(entry.file).as_posix() for folder in folders)
        return [name for name in names if not re.search(r"(?:^|/)(?:internal|testdata|_\w*)(?:/|$)", name)]

    def module_doc(self, entry: Entry) -> str:
        for path in sorted(_sources_in(entry.file), key=lambda path: path.name != "doc.go"):
            source = entry.package.read(path)
            clause = _PACKAGE_CLAUSE.search(source)
            if clause and (doc := comment_above(source, source.count(b"\n", 0, clause.start()) + 1)):
                return doc
        return ""


def _sources_in(folder: Path) -> list[Path]:
    names = [name for name in entries_of(folder) if name.endswith(".go") and not name.endswith("_test.go")]
    return [folder / name for name in sorted(names, key=lambda name: bool(_SELDOM_BUILT.search(name)))]


ECOSYSTEM = GoModules
