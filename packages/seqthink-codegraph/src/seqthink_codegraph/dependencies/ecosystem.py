"""What a language provides, so that names can be followed into its packages."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from seqthink_codegraph.dependencies.docs import comment_above
from seqthink_codegraph.dependencies.items import Item, Kind, Reference
from seqthink_codegraph.dependencies.packages import Package, Surroundings
from seqthink_codegraph.symbols.model import EVERY_NAME, WHOLE_MODULE, Import

if TYPE_CHECKING:
    from seqthink_codegraph.dependencies.lookup import Lookup


@dataclass(frozen=True, eq=False)
class Entry:
    """An item where it stands."""

    item: Item
    package: Package
    file: Path
    outer: Entry | None = None

    @property
    def full_name(self) -> str:
        """With the types around it, as in `Session.execute`."""
        if self.outer is None or self.outer.item.kind in ("module", "namespace"):
            return self.item.name
        return f"{self.outer.full_name}.{self.item.name}"

    @property
    def module(self) -> Entry:
        """The whole file that it is in."""
        if self.outer is None or self.outer.file != self.file:
            return self
        return self.outer.module

    def inner(self, item: Item) -> Entry:
        return Entry(item, self.package, self.file, self)

    def source(self) -> bytes:
        return self.package.read(self.file)


class Binding(NamedTuple):
    """A name that a file of the project imports."""

    local: str
    """Empty when it imports every name."""
    target: Reference


class Ecosystem:
    """One is made for each question, so it may remember what it sees on the disk.

    `start` is the folder in the project that the question comes from, which decides between installed versions.
    """

    merges_declarations = False
    """Whether the declarations of one name all hold, as a function and a namespace may. If not, the first does."""
    scopes: tuple[Kind, ...] = ("module",)
    """The kinds of item whose members can be named bare from inside them."""
    comment_marks: tuple[str, ...] = ("//",)
    star_import = re.compile(b"")
    """Matches in every file that may pass on a name which it does not spell."""
    default_export = ""
    """The name of the export that stands for its module, if the language has one."""
    constructor_names: tuple[str, ...] = ()
    """The members that make an instance, the most telling first."""
    submodules_are_members = False
    """Whether `package.submodule` is spelled like any other member, and so is listed with them."""
    packages_need_imports = True
    """If not, a file can start a path with a package's name and import nothing."""

    def __init__(self, surroundings: Surroundings, start: Path) -> None:
        self.surroundings = surroundings
        self.start = start

    @staticmethod
    def read(name: str, source: bytes) -> Item:
        """What a file declares. It runs in a process that may be lost."""
        raise NotImplementedError

    def entry_points(self, lookup: Lookup, name: str) -> list[Entry]:
        """The main modules of the package that a user calls by this name. Raises Unavailable."""
        return self.import_module(lookup, name, None)

    def import_module(self, lookup: Lookup, module: str, importer: Entry | None) -> list[Entry]:
        """What an import leads to, from a package's file or from the project. Raises Unavailable."""
        raise NotImplementedError

    @staticmethod
    def bindings(imports: Iterable[Import], source: Callable[[], bytes]) -> Iterable[Binding]:
        """The names that a file of the project binds, given its imports from outside the project."""
        for found in imports:
            for imported, local in found.bindings:
                names = () if imported in (WHOLE_MODULE, EVERY_NAME) else (imported,)
                yield Binding("" if imported == EVERY_NAME else local, Reference(names, found.module))

    def readings(self, name: str) -> Iterable[Reference]:
        """The ways in which a question may start with a package's name."""
        module, *names = name.split(".")
        yield Reference(tuple(names), module)

    def exists(self, item: Item) -> bool:
        """False for what is only declared under another version of the language."""
        return True

    def outer_name(self, lookup: Lookup, entry: Entry, name: str) -> list[Entry]:
        """What a name means that nothing around an entry declares."""
        return []

    def parts(self, lookup: Lookup, entry: Entry, name: str | None) -> list[Entry]:
        """The other files or blocks that hold members of a module or type. With `name`, those that may hold it."""
        return []

    def submodules(self, entry: Entry) -> list[str]:
        """The modules below one that it need not declare."""
        return []

    def fallback_member(self, lookup: Lookup, entry: Entry, name: str) -> list[Entry]:
        """A member that is found in some other way than by its declaration."""
        return []

    def takes_any_member(self, entry: Entry) -> bool:
        """Whether it may make up members at run time."""
        return False

    def with_types(self, lookup: Lookup) -> Lookup | None:
        """A second way to look the same name up, where types are kept apart from the code."""
        return None

    @classmethod
    def doc(cls, source: bytes, first_line: int) -> str:
        """The docstring or comment of the definition that starts on a line."""
        return comment_above(source, first_line, cls.comment_marks)

    def module_doc(self, entry: Entry) -> str:
        return ""
