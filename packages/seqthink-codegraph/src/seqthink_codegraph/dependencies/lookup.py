"""Follows a name from a module to its definition, through re-exports, types and inheritance."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

from seqthink_codegraph.dependencies.ecosystem import Ecosystem, Entry
from seqthink_codegraph.dependencies.items import Item, Reference
from seqthink_codegraph.dependencies.packages import Package, Unavailable
from seqthink_codegraph.dependencies.parser import Parser
from seqthink_common.errors import ToolError

_DEEPEST_STEP = 45


class Lookup:
    """Follows names through one ecosystem's installed packages, for one query. It keeps the files that it parses."""

    def __init__(self, ecosystem: Ecosystem, parser: Parser, deadline: float) -> None:
        self.ecosystem = ecosystem
        self.parser = parser
        self.deadline = deadline
        self.unread: dict[str, None] = {}
        """What could not be followed, and so may hold members that we do not see."""
        self._files: dict[Path, Item] = {}
        self._resolved: dict[tuple[Path, Item, Reference], list[Entry]] = {}
        self._active: list[object] = []
        self._wanted: str | None = None

    def open(self, package: Package, file: Path, name: str, outer: Entry | None = None) -> list[Entry]:
        """A file as a module of some name. Raises ToolError when the call's time is up."""
        if file not in self._files:
            self._check_time()
            source = package.read(file)
            if self._wanted and self._wanted.encode() not in source and not self.ecosystem.star_import.search(source):
                return []
            item = self.parser.parse(self.ecosystem.read, file.name, source)
            if item is None:
                self.unread[file.name] = None
                return []
            self._files[file] = replace(item, name=name, last_line=source.count(b"\n") + 1)
        return [Entry(self._files[file], package, file, outer)]

    def resolve(self, reference: Reference, where: Entry | None) -> list[Entry]:
        """What a name means in a package, or in the project. Raises Unavailable for the project's own imports only."""
        if reference.module is not None:
            return self.walk(self._import(reference.module, where), reference.names)
        if where is None or not reference.names:
            return []
        return self.walk(self._in_scope(where, reference.names[0]), reference.names[1:])

    def walk(self, entries: list[Entry], names: Sequence[str]) -> list[Entry]:
        """Goes from some entries through a chain of members, such as `Session` and then `execute`."""
        for position, name in enumerate(names, 1):
            found = self._first_member(entries, name)
            if position < len(names):  # A function may hide the module of its name, as after `from .a import a`.
                for entry in entries:
                    found = [*found, *self.ecosystem.fallback_member(self, entry, name)]
            entries = found
        return entries

    def _first_member(self, entries: list[Entry], name: str) -> list[Entry]:
        for entry in entries:
            if found := self.member(entry, name):
                return found
        return []

    def _import(self, module: str, importer: Entry | None) -> list[Entry]:
        """What importing a module gives. `importer` is None for a file of the project."""
        try:
            modules = self.ecosystem.import_module(self, module, importer)
        except Unavailable:
            if importer is None:
                raise
            return []
        imported: list[Entry] = []
        with self._looking_for(None):
            for entry in modules:
                imported += [*self.stand_ins(entry), entry]
        return imported

    def stand_ins(self, module: Entry) -> list[Entry]:
        """What a module stands for as a whole, as after `module.exports = Router`."""
        with self._step(("stand-in", module.item)) as is_new:
            return self.resolve(module.item.target, module) if is_new and module.item.target else []

    def _in_scope(self, where: Entry, name: str) -> list[Entry]:
        """What a name means inside an entry."""
        around: Entry | None = where
        while around:
            declared = around.item.members.get(name, ()) if around.item.kind in self.ecosystem.scopes else ()
            found = self._meanings(around, declared)
            if not found and around.item.kind == "module" and around.item.exports is None:
                found = self._inherited(around, name)
            if found:
                return found
            around = None if around.item.kind == "module" else around.outer
        return self.ecosystem.outer_name(self, where, name)

    def member(self, entry: Entry, name: str) -> list[Entry]:
        """The definitions of `entry.name`. An import that leads to nothing readable stands for itself."""
        own = self._meanings(entry, entry.item.visible.get(name, ()))
        if own and _is_final(own[0]):
            return own
        inherited = self._inherited(entry, name)
        if inherited and (_is_final(inherited[0]) or not own):
            return inherited
        with self._step(("fallback", entry.item, name)) as is_new:
            if not is_new:
                return own
            return self.ecosystem.fallback_member(self, entry, name) or own

    def _inherited(self, entry: Entry, name: str) -> list[Entry]:
        """A member that an entry does not declare itself, from the nearest holder that has it."""
        second_best: list[Entry] = []
        with self._step(("member", entry.item, name)) as is_new:
            if not is_new:
                return []
            for holder in self.holders(entry, name):
                if holder is entry:
                    continue
                found = self._meanings(holder, holder.item.visible.get(name, ()))
                if found and _is_final(found[0]):
                    return found
                second_best = second_best or found
        return second_best

    def _meanings(self, holder: Entry, items: Sequence[Item]) -> list[Entry]:
        """What the declarations of one name stand for. An import that leads nowhere counts only if all do."""
        found: list[Entry] = []
        dead_ends: list[Entry] = []
        for item in filter(self.ecosystem.exists, items):
            is_hidden = bool(found) and not (self.ecosystem.merges_declarations or item.is_overload)
            if is_hidden:
                continue
            followed = self.follow(holder.inner(item))
            if followed and followed[0].item.kind == "import":
                dead_ends += followed
            else:
                found += followed
        return found or dead_ends[:1]

    def follow(self, entry: Entry) -> list[Entry]:
        """What an import or an alias stands for. Anything else stands for itself."""
        if entry.item.target is None:
            return [entry]
        with self._step(entry.item) as is_new, self._looking_for(None):
            if not is_new:
                return []
            found = self.resolve(entry.item.target, entry.outer)
        if entry.item.kind != "import":  # `a = b` only counts as an alias of a function or a type.
            found = [each for each in found if each.item.kind not in ("variable", "import")]
        return found or [entry]

    def holders(self, entry: Entry, name: str | None = None) -> Iterator[Entry]:
        """An entry and all that hold members for it, nearest first. With `name`, files without it may be left out."""
        yield entry
        if entry.item.kind == "module":
            yield from self._passed_on(entry, name, {entry.item})
        else:
            yield from self._ancestors(entry, name)

    def _passed_on(self, module: Entry, name: str | None, seen: set[Item]) -> Iterator[Entry]:
        """The holders whose names a module re-exports whole. It is lazy, since a package may have hundreds."""
        yield from self.ecosystem.parts(self, module, name)
        for base in module.item.bases:
            with self._step((module.item, base)) as is_new, self._looking_for(name if base.module else None):
                holders = self.resolve(base, module) if is_new else []
            if is_new and not holders and name is None:
                self.unread[str(base)] = None
            for holder in holders:
                if holder.item not in seen:
                    seen.add(holder.item)
                    yield holder
                    if holder.item.kind == "module":
                        yield from self._passed_on(holder, name, seen)
                    else:
                        yield from self._ancestors(holder, name)

    def _ancestors(self, entry: Entry, name: str | None) -> list[Entry]:
        """A type's other parts, and then its bases. One that is reached twice comes after all that inherit from it."""
        with self._step(("bases", entry.item)) as is_new, self._looking_for(None):
            if not is_new:
                return []
            parts = self.ecosystem.parts(self, entry, name)
            found = list(parts)
            for part in [entry, *parts]:
                for reference in part.item.bases:
                    for base in self._bases(part, reference):
                        found += self.holders(base, name)
        last_places = {holder.item: place for place, holder in enumerate(found)}
        return [holder for place, holder in enumerate(found) if last_places[holder.item] == place]

    def _bases(self, entry: Entry, reference: Reference) -> list[Entry]:
        """What one of an entry's bases stands for. One that cannot be followed is noted in `unread`."""
        key = entry.file, entry.item, reference
        if key not in self._resolved:
            bases = self.resolve(reference, entry.outer)
            bases = [base for base in bases if base.item.kind != "import"]
            # What a namespace adds to a class of its name is not inherited by instances.
            bases = [base for base in bases if base.item.kind != "namespace"] or bases
            if reference.argument and any(base.item.has_members_of_argument for base in bases):
                bases += self._bases(entry, reference.argument)
            self._resolved[key] = bases
        if not self._resolved[key]:
            self.unread[str(reference)] = None
        return self._resolved[key]

    def public_members(self, entries: Sequence[Entry]) -> dict[str, Entry]:
        """The public members of some entries by name, their own before the inherited. Imports are not followed."""
        members: dict[str, Entry] = {}
        for holder in chain.from_iterable(map(self.holders, entries)):
            for name, items in holder.item.visible.items():
                public = [item for item in items if item.is_public]
                if public:
                    members.setdefault(name, holder.inner(public[0]))
        return members

    def _check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise ToolError("There was no time to read all of the library's files. Asking again takes up that work.")

    @contextmanager
    def _step(self, key: object) -> Iterator[bool]:
        """Gives False if this step is already being taken, as in a circle of imports."""
        self._check_time()
        is_new = key not in self._active and len(self._active) < _DEEPEST_STEP
        self._active.append(key)
        try:
            yield is_new
        finally:
            self._active.pop()

    @contextmanager
    def _looking_for(self, name: str | None) -> Iterator[None]:
        """While a name is given, a file that cannot provide it is not parsed."""
        before, self._wanted = self._wanted, name
        try:
            yield
        finally:
            self._wanted = before


def _is_final(entry: Entry) -> bool:
    """False for what only stands in for a definition that may be found further on."""
    return entry.item.kind != "import" and not entry.item.gives_way
