"""Finds the modules of installed npm packages: their own types first, then `@types`, then their JavaScript."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from seqthink_codegraph.dependencies.ecosystem import Ecosystem, Entry
from seqthink_codegraph.dependencies.items import Reference
from seqthink_codegraph.dependencies.lookup import Lookup
from seqthink_codegraph.dependencies.packages import Package, Unavailable
from seqthink_codegraph.languages.javascript.commonjs import DEFAULT_EXPORT
from seqthink_codegraph.languages.javascript.dependencies import installed, reading

_NODE_TYPES = "@types/node"


class NodePackages(Ecosystem):
    merges_declarations = True
    default_export = DEFAULT_EXPORT
    constructor_names = ("constructor", "(new)")
    scopes = ("module", "namespace")
    star_import = re.compile(rb"export\s*(?:type\s*)?[*=]|exports\s*=|__export")

    read = staticmethod(reading.read_module)

    def import_module(self, lookup: Lookup, module: str, importer: Entry | None) -> list[Entry]:
        """A package's own types, else those in `@types`, else its JavaScript, else a module of Node itself."""
        if module.startswith("."):
            return self._relative(lookup, module, importer) if importer else []
        folder = importer.file.parent if importer else self.start
        specifier = installed.split_specifier(module.removeprefix("node:"))
        if specifier is None:
            return []
        name, subpath = specifier
        package = None if module.startswith("node:") else self._find(folder, name)
        file = package and installed.entry_file(package, subpath, typed=True)
        if file is None and (types := self._find(folder, installed.types_package_of(name))):
            file = installed.entry_file(types, subpath, typed=True)
            if file and package:
                package = replace(package, folder=types.folder, types_from=str(types), code=package)
            elif file:
                package = types
        if package is None:
            return self._of_node_itself(lookup, module.removeprefix("node:"), folder)
        file = file or installed.entry_file(package, subpath, typed=False)
        if file is None and not subpath:
            raise Unavailable(f"{package} is installed, but its manifest leads to no file inside it.")
        return _with_declared_module(lookup.open(package, file, module), module) if file else []

    def _find(self, folder: Path, name: str) -> Package | None:
        return installed.find_package(self.surroundings, self.start, folder, name)

    def _relative(self, lookup: Lookup, module: str, importer: Entry) -> list[Entry]:
        path, package = importer.file.parent / module, importer.package
        is_typed = importer.file.name.endswith(("ts", "tsx"))
        file = installed.file_at(package, path, typed=is_typed) or installed.file_at(package, path, typed=not is_typed)
        return lookup.open(package, file, module) if file else []

    def _of_node_itself(self, lookup: Lookup, module: str, folder: Path) -> list[Entry]:
        types = self._find(folder, _NODE_TYPES)
        file = types and types.file(types.folder / f"{module}.d.ts")
        if types and file:
            return _with_declared_module(lookup.open(types, file, module), module)
        version = installed.declared_version(self.surroundings, self.start, module)
        if version is not None:
            raise Unavailable(
                f"{module} {version} is declared in package.json, but is not in node_modules. Install it."
            )
        return []

    def entry_points(self, lookup: Lookup, name: str) -> list[Entry]:
        return lookup.resolve(Reference(module=name), None)

    def readings(self, name: str) -> Iterable[Reference]:
        """A package's name may have dots too, as `socket.io` has."""
        parts = name.split(".")
        for length in range(1, len(parts) + 1):
            yield Reference(tuple(parts[length:]), ".".join(parts[:length]))

    def parts(self, lookup: Lookup, entry: Entry, name: str | None) -> list[Entry]:
        """What the files that a module includes add to it, or to one of its interfaces, as lodash's types do."""
        if entry.item.kind in ("module", "namespace"):
            return self._added_blocks(lookup, entry, name or "")
        if entry.item.kind != "type" or entry.outer is None:
            return []
        is_in_added_block = entry.module.item.kind == "namespace"
        home = entry.outer.outer if is_in_added_block and entry.outer.outer else entry.outer
        blocks = self._added_blocks(lookup, home, entry.item.name)
        same_name = [
            block.inner(item) for block in [home, *blocks] for item in block.item.members.get(entry.item.name, ())
        ]
        return (
            [part for part in same_name if part.item is not entry.item and part.item.kind == "type"] if blocks else []
        )

    def _added_blocks(self, lookup: Lookup, home: Entry, word: str) -> list[Entry]:
        """The `declare module` blocks in those of a module's included files that spell a word."""
        module = home.module
        if module not in (home, home.outer):
            return []
        blocks = []
        for path in module.item.included:
            file = module.package.file(module.file.parent / path)
            if file and word.encode() in module.package.read(file):
                for included in lookup.open(module.package, file, path):
                    blocks += [Entry(block, module.package, file, home) for block in included.item.additions]
        return blocks

    def outer_name(self, lookup: Lookup, entry: Entry, name: str) -> list[Entry]:
        """For an entry in an added block: a name that its file imports, or that another block adds."""
        if entry.module.item.kind == "namespace":
            for file in lookup.open(entry.package, entry.file, entry.file.name):
                if name in file.item.members:
                    return lookup.resolve(Reference((name,)), file)
        around: Entry | None = entry
        while around:
            if (
                around.module.item.included
                and around.item.kind == "namespace"
                and (found := lookup.member(around, name))
            ):
                return found
            around = around.outer
        return []

    def submodules(self, entry: Entry) -> list[str]:
        return installed.subpaths_of(entry.package) if entry.item.name == entry.package.name else []

    def fallback_member(self, lookup: Lookup, entry: Entry, name: str) -> list[Entry]:
        """A module and its default export stand for each other, as in `import axios from "axios"`."""
        if entry.outer is not None and entry.item.kind != "namespace":
            return []
        if name == "default":
            return [*lookup.stand_ins(entry), entry]
        return lookup.walk(lookup.member(entry, "default"), [name]) if "default" in entry.item.visible else []

    def takes_any_member(self, entry: Entry) -> bool:
        is_untyped = entry.file.suffix.endswith("js")
        return is_untyped or "(index)" in entry.item.members


def _with_declared_module(files: list[Entry], module: str) -> list[Entry]:
    """A file may wrap all that it declares in `declare module "name" {}`."""
    for file in files:
        blocks = [block for block in file.item.additions if block.name.removeprefix("node:") == module]
        if blocks:
            return [*map(file.inner, sorted(blocks, key=lambda block: -len(block.members))), file]
    return files


ECOSYSTEM = NodePackages
