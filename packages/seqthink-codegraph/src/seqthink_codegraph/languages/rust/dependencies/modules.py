"""Finds the modules of a crate, and the `impl` blocks of its types."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from seqthink_codegraph.dependencies.ecosystem import Binding, Ecosystem, Entry
from seqthink_codegraph.dependencies.items import Item, Reference
from seqthink_codegraph.dependencies.lookup import Lookup
from seqthink_codegraph.dependencies.packages import Package, Unavailable
from seqthink_codegraph.disk.layout import table
from seqthink_codegraph.languages.rust.dependencies import installed, reading
from seqthink_codegraph.symbols.model import Import

_STANDARD_CRATES = ("std", "core", "alloc")
_USE = re.compile(rb"(?m)^\s*(?:pub\S* )?(use [^;]+;)")
_EXTERN_CRATES = Item("", "namespace")
"""What a path that starts with `::` starts from."""


class RustCrates(Ecosystem):
    merges_declarations = True
    packages_need_imports = False
    comment_marks = ("///",)

    read = staticmethod(reading.read_module)

    @cached_property
    def _crates(self) -> installed.Crates:
        return installed.Crates(self.surroundings, self.start)

    @cached_property
    def _sources(self) -> dict[Package, dict[Path, bytes]]:
        return {}

    def import_module(self, lookup: Lookup, module: str, importer: Entry | None) -> list[Entry]:
        """It takes a crate's name, or `mod NAME [PATH]` for a module in a file of its own."""
        if importer and module.startswith("mod "):
            return self._file_module(lookup, importer, *module.split(" ", 2)[1:])
        if module in _STANDARD_CRATES:
            raise Unavailable(f"{module} is Rust's standard library, which is not read.")
        package = self._crates.find(module, importer.package if importer else None)
        return self._root(lookup, package) if package else []

    def _root(self, lookup: Lookup, package: Package) -> list[Entry]:
        file = _root_file(package)
        if file is None:
            raise Unavailable(f"{package} has no library inside its folder.")
        return lookup.open(package, file, package.name.replace("-", "_"))

    def _file_module(self, lookup: Lookup, parent: Entry, name: str, path: str) -> list[Entry]:
        """The file of `mod name;`. `path` is that of its `#[path]` attribute, or empty."""
        file, package = parent.module.file, parent.package
        owns_folder = file.name == "mod.rs" or file == _root_file(package)
        folder = file.parent if owns_folder else file.with_suffix("")
        inline: list[str] = []
        around = parent
        while around.outer and around.outer.file == file:
            inline.insert(0, around.item.name)
            around = around.outer
        folder = folder.joinpath(*inline)
        candidates = [file.parent / path] if path else [folder / f"{name}.rs", folder / name / "mod.rs"]
        found = next(filter(None, map(package.file, candidates)), None)
        return lookup.open(package, found, name, outer=parent) if found else []

    @staticmethod
    def bindings(imports: Iterable[Import], source: Callable[[], bytes]) -> Iterable[Binding]:
        """An outline does not have the paths of `use`, so those statements are read here."""
        uses = reading.read_module("", b"\n".join(_USE.findall(source())))
        named = [(name, item.target) for name, items in uses.members.items() for item in items]
        for local, target in [*named, *(("", base) for base in uses.bases)]:
            crate, *names = [*filter(None, target.names)] if target and any(target.names) else ["self"]
            if crate not in ("self", "super", "crate"):
                yield Binding(local, Reference(tuple(names), crate))

    def outer_name(self, lookup: Lookup, entry: Entry, name: str) -> list[Entry]:
        module = _module_around(entry)
        if name == "":
            return [entry.inner(_EXTERN_CRATES)]
        if name == "self":
            return [module]
        if name == "super":
            return [_module_around(module.outer)] if module.outer else []
        if name == "crate":
            return self._root(lookup, entry.package)
        return lookup.resolve(Reference(module=name), entry)

    def fallback_member(self, lookup: Lookup, entry: Entry, name: str) -> list[Entry]:
        if entry.item is _EXTERN_CRATES:
            return lookup.resolve(Reference(module=name), entry)
        if entry.item.kind != "module":
            return []
        if name == "super":
            return self.outer_name(lookup, entry, name)
        # An exported macro is a member of the crate, wherever it is defined.
        defines = re.compile(rb"macro_rules!\s*%b\b" % re.escape(name.encode()))
        files = self._files(lookup, entry.package, defines) if entry.outer is None else []
        return [file.inner(item) for file in files for item in file.item.members.get(name, ()) if item.kind == "macro"]

    def parts(self, lookup: Lookup, entry: Entry, name: str | None) -> list[Entry]:
        """The type's `impl` blocks. Those that implement no trait come first."""
        if entry.item.kind not in ("class", "enum", "type") or entry.item in entry.module.item.additions:
            return []
        implements = re.compile(rb"\bimpl\b[^{;]{0,300}\b%b\b" % re.escape(entry.item.name.encode()))
        blocks = []
        for file in self._files(lookup, entry.package, implements):
            own = [file.inner(block) for block in file.item.additions if block.name == entry.item.name]
            meant = lookup.resolve(Reference((entry.item.name,)), file) if own else []
            # Another module may have a type of the same name.
            if not meant or any(each.item is entry.item or each.item.kind == "import" for each in meant):
                blocks += own
        return sorted(blocks, key=lambda block: " for " in block.item.signature)

    def _files(self, lookup: Lookup, package: Package, wanted: re.Pattern[bytes]) -> list[Entry]:
        """The files whose text matches, each as the module that its place in the crate makes it."""
        root = _root_file(package)
        if root is None:
            return []
        if package not in self._sources:
            self._sources[package] = {
                path: package.read(path) for path in package.files(root.parent) if path.suffix == ".rs"
            }
        files = []
        for path, source in self._sources[package].items():
            if wanted.search(source):
                names = [name for name in path.relative_to(root.parent).with_suffix("").parts if name != "mod"]
                modules = lookup.walk(self._root(lookup, package), names if path != root else [])
                files += [module for module in modules if module.file == path][:1] or lookup.open(
                    package, path, path.stem
                )
        return files

    def module_doc(self, entry: Entry) -> str:
        lines = entry.source().decode().splitlines() if entry.module is entry else []
        return "\n".join(line[3:].removeprefix(" ") for line in lines if line.startswith("//!")).strip()


def _root_file(package: Package) -> Path | None:
    path = table(installed.manifest_of(package), "lib").get("path", "src/lib.rs")
    return package.file(package.folder / str(path))


def _module_around(entry: Entry) -> Entry:
    while entry.item.kind != "module" and entry.outer:
        entry = entry.outer
    return entry


ECOSYSTEM = RustCrates
