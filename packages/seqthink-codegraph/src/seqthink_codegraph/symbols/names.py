"""Follows a name through imports, aliases and re-exports to where it is defined. It needs outlines only, no facts."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from seqthink_codegraph.symbols.model import (
    EVERY_NAME,
    EXTERNAL,
    UNKNOWN,
    WHOLE_MODULE,
    Binding,
    Link,
    Meaning,
    Outline,
    Symbol,
    Timing,
)

_LONGEST_CHAIN = 60


class ModuleRules(NamedTuple):
    """How the files of one language hand names to each other."""

    has_private_names: bool = False
    """Whether a top-level name must be exported before another file can import it."""
    erases_types: bool = False
    """Whether an import of nothing but types is dropped before the code runs, even when it is not marked so."""
    default_export: str = ""
    """The name of the export that stands for its module, if the language has one."""
    export_list: str = ""
    """The variable in which a module may list, as strings, what an import of every name takes."""
    hidden_prefix: str = ""
    """An import of every name leaves out the names that start with this, unless there is an `export_list`."""
    folder_module: str = ""
    """The name, without its suffix, of the file that an import of its folder leads to."""
    has_dotted_packages: bool = False
    """Whether a dotted name in a string, such as `"shop.mail"`, may mean the `folder_module` of `shop/mail`."""

    def is_default_export(self, name: str) -> bool:
        return bool(name) and name == self.default_export

    def is_export_list(self, name: str) -> bool:
        return bool(name) and name == self.export_list

    def is_hidden(self, name: str) -> bool:
        """Whether a name starts with the `hidden_prefix`, if the language has one."""
        return bool(self.hidden_prefix) and name.startswith(self.hidden_prefix)


class Bound(NamedTuple):
    """One name of an import, and where that import leads."""

    link: Link
    binding: Binding


class _Trail(NamedTuple):
    """What one search has been through, so that it ends in a circle of re-exports."""

    seen: set[Meaning]
    depth: int = 0

    def deeper(self) -> "_Trail":
        return _Trail(self.seen, self.depth + 1)


class Names:
    """Says which symbol a top-level name stands for, through any chain of imports.

    If `shop/__init__.py` has `from .money import total`, then `exported("shop/__init__.py", "total")` is
    `{Meaning("shop/money.py", "total")}`. Each answer is a set, because a name may be bound in several branches, or in
    none.
    """

    def __init__(
        self,
        outlines: Mapping[str, Outline],
        links: Mapping[str, Sequence[Link]],
        rules_of: Callable[[str], ModuleRules],
    ) -> None:
        self._outlines = outlines
        self._links = links
        self._rules_of = rules_of
        self._symbols: dict[str, dict[str, list[Symbol]]] = {}
        self._bound: dict[str, dict[str, list[Bound]]] = {}
        self._exported: dict[tuple[str, str], set[Meaning]] = {}

    def symbols(self, meaning: Meaning) -> list[Symbol]:
        """The symbols behind a meaning: several for overloads, and for a type and a value that share a name."""
        if meaning.file not in self._symbols:
            by_name: dict[str, list[Symbol]] = {}
            for symbol in self._outlines.get(meaning.file, Outline()).symbols:
                by_name.setdefault(symbol.name, []).append(symbol)
            self._symbols[meaning.file] = by_name
        return self._symbols[meaning.file].get(meaning.name, [])

    def bound(self, path: str, name: str) -> list[Bound]:
        """The imports that bind a name in a file, in order. The name "" gives those that take every name."""
        if path not in self._bound:
            by_name: dict[str, list[Bound]] = {}
            for link in self._links.get(path, ()):
                for binding in link.source.bindings:
                    by_name.setdefault(binding.local, []).append(Bound(link, binding))
            self._bound[path] = by_name
        return self._bound[path].get(name, [])

    def exported(self, path: str, name: str) -> set[Meaning]:
        """What another file gets when it imports `name` from the file at `path`."""
        if (path, name) not in self._exported:
            self._exported[path, name] = self._export(path, name, _Trail(set()))
        return self._exported[path, name]

    def imported(self, link: Link, binding: Binding) -> set[Meaning]:
        """What one name of an import stands for."""
        if link.leads_to == "file" and binding.imported != WHOLE_MODULE:
            return self.exported(link.target, binding.imported) or self._not_exported(link, binding)
        return self._import(link, binding, _Trail(set()))

    def used(self, path: str, dotted: Sequence[str]) -> set[Meaning]:
        """What a dotted name, given as its parts, stands for at the top level of a file."""
        # `import a.b` binds a dotted name, so the longest start that is bound comes first.
        length = len(dotted)
        while length > 1 and not self.bound(path, ".".join(dotted[:length])):
            length -= 1
        meanings = self._in_file(path, ".".join(dotted[:length]), _Trail(set()))
        for attribute in dotted[length:]:
            owners, meanings = meanings, set()
            for owner in owners:
                meanings |= self._member(owner, attribute)
        return meanings or {UNKNOWN}

    def timing(self, path: str, link: Link) -> Timing:
        """When an import takes effect. One of nothing but types counts as type-only where the compiler drops it."""
        written = link.source
        if written.timing != "runtime":
            return written.timing
        if not written.bindings or not self._rules_of(path).erases_types:
            return "runtime"
        for binding in written.bindings:
            for meaning in self.imported(link, binding):
                if {symbol.kind for symbol in self.symbols(meaning)} != {"type"}:
                    return "runtime"
        return "type"

    def _member(self, owner: Meaning, attribute: str) -> set[Meaning]:
        """What `owner.attribute` stands for: an export of a module, or a member that a symbol declares itself."""
        if not owner.file:  # A member of something unknown or external is the same.
            return {owner}
        if owner.name == WHOLE_MODULE:
            return self.exported(owner.file, attribute) or {UNKNOWN}
        member = Meaning(owner.file, f"{owner.name}.{attribute}")
        return {member} if self.symbols(member) else {UNKNOWN}

    def _export(self, path: str, name: str, trail: _Trail) -> set[Meaning]:
        """What a file offers under a name. Empty if it has no such export, or the search has come round in a circle."""
        wanted = Meaning(path, name)
        if wanted in trail.seen or trail.depth > _LONGEST_CHAIN or path not in self._outlines:
            return set()
        trail.seen.add(wanted)
        rules = self._rules_of(path)
        if not rules.has_private_names:
            return self._in_file(path, name, trail)

        passed_on = [bound for bound in self.bound(path, name) if bound.link.source.reexport]
        if passed_on:
            meanings: set[Meaning] = set()
            for link, binding in passed_on:
                meanings |= self._import(link, binding, trail)
            return meanings
        local_name = self._outlines[path].exports.get(name)
        if local_name:
            return self._in_file(path, local_name, trail) or {UNKNOWN}
        if name == rules.default_export:  # `export *` passes on every name but this one.
            return set()
        return self._starred(path, name, trail)

    def _in_file(self, path: str, name: str, trail: _Trail) -> set[Meaning]:
        """What a name means at the top level of a file: the file's own symbol, and what it imports under the name."""
        has_private_names = self._rules_of(path).has_private_names
        own = Meaning(path, name)
        meanings = {own} if self.symbols(own) else set()
        for link, binding in self.bound(path, name):
            only_passes_on = has_private_names and link.source.reexport
            if not only_passes_on and link.source.timing != "lazy":
                meanings |= self._import(link, binding, trail)
        if meanings or has_private_names:
            return meanings
        return self._starred(path, name, trail)

    def _starred(self, path: str, name: str, trail: _Trail) -> set[Meaning]:
        """What a name means through a file's `from a import *` or `export * from "a"`. The last that offers it wins."""
        for link, binding in reversed(self.bound(path, "")):
            if binding.imported != EVERY_NAME or link.leads_to != "file" or self._withholds(link.target, name):
                continue
            meanings = self._export(link.target, name, trail.deeper())
            if meanings:
                return meanings
        return set()

    def _withholds(self, path: str, name: str) -> bool:
        """Whether a file defines a name that others can import, but keeps it out of an import of every name."""
        if not self.symbols(Meaning(path, name)) or self._rules_of(path).has_private_names:
            return False
        return name not in self._outlines[path].exports

    def _import(self, link: Link, binding: Binding, trail: _Trail) -> set[Meaning]:
        """What one name of an import stands for, as one more step of a search."""
        if link.leads_to == "nowhere":
            return {UNKNOWN}
        if link.leads_to != "file":
            return {EXTERNAL}
        if binding.imported != WHOLE_MODULE:
            return self._export(link.target, binding.imported, trail.deeper()) or self._not_exported(link, binding)
        if link.unless:
            instead = self._export(*link.unless, trail.deeper()) - {UNKNOWN}
            if instead:
                return instead
        meanings = {Meaning(link.target, WHOLE_MODULE)}
        if link.also:
            meanings |= self._export(link.target, link.also, trail.deeper())
        return meanings

    def _not_exported(self, link: Link, binding: Binding) -> set[Meaning]:
        """What an import gets for a name that its file lacks. A module without a default export stands for itself."""
        if binding.imported == self._rules_of(link.target).default_export:
            return {Meaning(link.target, WHOLE_MODULE)}
        return {UNKNOWN}
