"""Finds the modules of installed Python packages, as source or as stubs."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from functools import cached_property

from seqthink_codegraph.dependencies.ecosystem import Binding, Ecosystem, Entry
from seqthink_codegraph.dependencies.items import Item, Reference
from seqthink_codegraph.dependencies.lookup import Lookup
from seqthink_codegraph.dependencies.packages import Unavailable, entries_of
from seqthink_codegraph.languages.python.dependencies import reading
from seqthink_codegraph.languages.python.dependencies.installed import Site, is_declared, site_packages
from seqthink_codegraph.symbols.model import Import

_NO_ENVIRONMENT = "No virtual environment was found for this project: create .venv in it, or set VIRTUAL_ENV."
_NOT_SHOWN = ("tests", "test", "testing", "conftest")


class PythonPackages(Ecosystem):
    star_import = re.compile(rb"import \*")
    scopes = ("module", "class")
    constructor_names = ("__init__", "__new__")
    submodules_are_members = True
    prefers_stubs = False
    _typed_lookup: Lookup | None = None

    read = staticmethod(reading.read_module)

    @cached_property
    def _site(self) -> Site | None:
        folder = site_packages(self.surroundings, self.start)
        if folder is None:
            return None
        site: Site = self.surroundings.seen.get(folder) or Site(folder)
        self.surroundings.seen[folder] = site
        return site

    def entry_points(self, lookup: Lookup, name: str) -> list[Entry]:
        """A distribution may be called by another name than its modules, as PyYAML is."""
        distribution = self._site.named(name) if self._site else None
        if distribution is None or self._module(lookup, name):
            return self.import_module(lookup, name, None)
        tops = dict.fromkeys(part.partition(".")[0].removesuffix("-stubs") for part in distribution.parts)
        modules = [
            entry for top in sorted(tops, key=lambda top: top.startswith("_")) for entry in self._module(lookup, top)
        ]
        if not modules:
            raise Unavailable(f"{distribution} is installed, but has no Python files in the environment.")
        return [Entry(module.item, distribution, module.file) for module in modules]

    def import_module(self, lookup: Lookup, module: str, importer: Entry | None) -> list[Entry]:
        absolute = module.lstrip(".")
        if absolute != module:
            if importer is None:
                return []
            package = importer.module.item.name.split(".")
            levels_up = len(module) - len(absolute) - _is_package(importer.module)
            absolute = ".".join(filter(None, (*package[: len(package) - levels_up], absolute)))
        top = absolute.partition(".")[0]
        if top in sys.stdlib_module_names:
            raise Unavailable(f"{top} is in Python's standard library, which is not read.")
        found = self._module(lookup, absolute)
        if not found and importer is None and not self._module(lookup, top):
            self._explain_absence(top)
        return found

    def _explain_absence(self, top: str) -> None:
        distribution = self._site and self._site.named(top)
        if distribution or (self._site and any(entry.partition(".")[0] == top for entry in self._site.entries)):
            raise Unavailable(
                f"{distribution or top} is installed, but its files are compiled or lie outside the environment, "
                "as those of an editable install do. They are not read."
            )
        if is_declared(self.surroundings, self.start, top):
            where = f"Install it in {self._site.folder}." if self._site else _NO_ENVIRONMENT
            raise Unavailable(f"{top} is declared as a dependency, but is not installed. {where}")

    def _module(self, lookup: Lookup, module: str) -> list[Entry]:
        """The module of an absolute name: a package, a file, a stub, or a folder without `__init__`."""
        site = self._site
        if site is None or not all(part.isidentifier() for part in module.split(".")):
            return []
        top, _, rest = module.partition(".")
        stem, stubs = module.replace(".", "/"), "/".join(filter(None, (f"{top}-stubs", rest.replace(".", "/"))))
        sources = [f"{stem}/__init__.py", f"{stem}.py"]
        typed = [f"{stubs}/__init__.pyi", f"{stubs}.pyi", f"{stem}/__init__.pyi", f"{stem}.pyi"]
        candidates = [*typed, *sources] if self.prefers_stubs else [*sources, *typed]
        for relative in candidates:
            if os.path.isfile(site.folder / relative):
                package = site.owner(relative)
                file = package.file(site.folder / relative)
                return lookup.open(package, file, module) if file else []
        if os.path.isdir(site.folder / stem) and (package := site.owner(f"{stem}/")).confined(site.folder / stem):
            return [Entry(Item(module, "module"), package, site.folder / stem / "__init__.py")]
        return []

    @staticmethod
    def bindings(imports: Iterable[Import], source: Callable[[], bytes]) -> Iterable[Binding]:
        for binding in Ecosystem.bindings(imports, source):
            module = binding.target.module or ""
            top = module.partition(".")[0]
            if binding.local in (top, module) and not binding.target.names:  # `import a.b` binds `a`.
                yield Binding(top, Reference(module=top))
                yield Binding(module, binding.target)
            else:
                yield binding

    def submodules(self, entry: Entry) -> list[str]:
        if not _is_package(entry):
            return []
        names = dict.fromkeys(name.removesuffix(".pyi").removesuffix(".py") for name in entries_of(entry.file.parent))
        return [name for name in names if name.isidentifier() and not name.startswith("_") and name not in _NOT_SHOWN]

    def fallback_member(self, lookup: Lookup, entry: Entry, name: str) -> list[Entry]:
        """A submodule, or a name that a package only lists in a string, to import it on first use."""
        if not _is_package(entry):
            return []
        submodule = self._module(lookup, f"{entry.item.name}.{name}")
        if (
            submodule
            or name in entry.item.members
            or not re.search(f"[\"']{re.escape(name)}[\"']".encode(), entry.source())
        ):
            return submodule
        defines = re.compile(rf"(?m)^(?:class|(?:async )?def) {re.escape(name)}\b".encode())
        sources = [file for file in entry.package.files(entry.file.parent) if file.suffix == ".py"]
        homes = [file.relative_to(entry.file.parent) for file in sources if defines.search(entry.package.read(file))]
        homes = [home for home in homes if set(home.parts).isdisjoint(_NOT_SHOWN)]
        if len(homes) != 1:
            return []
        inner = [part for part in homes[0].with_suffix("").parts if part != "__init__"]
        return lookup.walk(self._module(lookup, ".".join([entry.item.name, *inner])), [name]) if inner else []

    def exists(self, item: Item) -> bool:
        running = self._site and re.fullmatch(r"python(\d)\.(\d+)t?", self._site.folder.parent.name)
        if not (item.versions and running):
            return True
        return item.versions[0] <= (int(running[1]), int(running[2])) < item.versions[1]

    def takes_any_member(self, entry: Entry) -> bool:
        is_lazy = _is_package(entry) and b"sys.modules[" in entry.source()
        signature = entry.item.signature
        has_metaclass = entry.item.kind == "class" and "metaclass=" in signature and "ABCMeta" not in signature
        return is_lazy or has_metaclass or "__getattr__" in entry.item.members

    def with_types(self, lookup: Lookup) -> Lookup | None:
        if self._typed_lookup is None:
            typed = PythonPackages(self.surroundings, self.start)
            typed.prefers_stubs = True
            self._typed_lookup = Lookup(typed, lookup.parser, lookup.deadline)
        return self._typed_lookup

    @classmethod
    def doc(cls, source: bytes, first_line: int) -> str:
        return reading.docstring(source, first_line)

    def module_doc(self, entry: Entry) -> str:
        return reading.docstring(entry.source(), 0)


def _is_package(entry: Entry) -> bool:
    return entry.item.kind == "module" and entry.file.stem == "__init__"


ECOSYSTEM = PythonPackages
