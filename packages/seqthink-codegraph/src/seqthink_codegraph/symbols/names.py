"""Follows a name through imports, aliases and re-exports to where it is defined."""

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
    has_private_names: bool = False
    erases_types: bool = False
    default_export: str = ""


class Names:
    """Each answer is a set, because a name may be bound in several branches, or in none."""

    def __init__(
        self,
        outlines: Mapping[str, Outline],
        links: Mapping[str, Sequence[Link]],
        rules_of: Callable[[str], ModuleRules],
    ) -> None:
        self._rules_of = rules_of
        self._outlines = outlines
        self._links = links
        self._symbols: dict[str, dict[str, list[Symbol]]] = {}
        self._bindings: dict[str, dict[str, list[tuple[Link, Binding]]]] = {}
        self._exported: dict[tuple[str, str], set[Meaning]] = {}

    def symbols(self, meaning: Meaning) -> list[Symbol]:
        """Several for overloads, and for a type and a value that share a name."""
        if meaning.file not in self._symbols:
            by_name: dict[str, list[Symbol]] = {}
            for symbol in self._outlines.get(meaning.file, Outline()).symbols:
                by_name.setdefault(symbol.name, []).append(symbol)
            self._symbols[meaning.file] = by_name
        return self._symbols[meaning.file].get(meaning.name, [])

    def exported(self, path: str, name: str) -> set[Meaning]:
        """What another file gets when it imports this name."""
        if (path, name) not in self._exported:
            self._exported[path, name] = self._export(path, name, set(), 0)
        return self._exported[path, name]

    def imported(self, link: Link, binding: Binding) -> set[Meaning]:
        if link.leads_to == "file" and binding.imported != WHOLE_MODULE:
            return self.exported(link.target, binding.imported) or _unbound(link, binding)
        return self._import(link, binding, set(), 0)

    def used(self, path: str, dotted: Sequence[str]) -> set[Meaning]:
        """What a dotted name in a file stands for."""
        # `import a.b` binds a dotted name, so the longest one that is bound comes first.
        length = next((end for end in range(len(dotted), 1, -1) if self.bound(path, ".".join(dotted[:end]))), 1)
        first = ".".join(dotted[:length])
        meanings = self._in_file(path, first, set(), 0)
        for attribute in dotted[length:]:
            meanings = {member for owner in meanings for member in self._member(owner, attribute)}
        return meanings or {UNKNOWN}

    def timing(self, path: str, link: Link) -> Timing:
        """As written, except that an import of nothing but types counts as type-only where the compiler drops it."""
        bindings = link.source.bindings
        if link.source.timing != "runtime" or not (self._rules_of(path).erases_types and bindings):
            return link.source.timing
        found = (self.symbols(meaning) for binding in bindings for meaning in self.imported(link, binding))
        return "type" if all(symbols and all(one.kind == "type" for one in symbols) for symbols in found) else "runtime"

    def bound(self, path: str, name: str) -> list[tuple[Link, Binding]]:
        """The imports that bind a name in a file, in order. The name "" gives those that take every name."""
        if path not in self._bindings:
            by_name: dict[str, list[tuple[Link, Binding]]] = {}
            for link in self._links.get(path, ()):
                for binding in link.source.bindings:
                    by_name.setdefault(binding.local, []).append((link, binding))
            self._bindings[path] = by_name
        return self._bindings[path].get(name, [])

    def _member(self, owner: Meaning, attribute: str) -> set[Meaning]:
        if not owner.file:
            return {owner}
        if owner.name == WHOLE_MODULE:
            return self.exported(owner.file, attribute) or {UNKNOWN}
        member = Meaning(owner.file, f"{owner.name}.{attribute}")
        return {member if self.symbols(member) else UNKNOWN}

    def _export(self, path: str, name: str, seen: set[tuple[str, str]], depth: int) -> set[Meaning]:
        if (path, name) in seen or depth > _LONGEST_CHAIN or path not in self._outlines:
            return set()
        seen.add((path, name))
        if not self._rules_of(path).has_private_names:
            return self._in_file(path, name, seen, depth)
        if passed_on := [pair for pair in self.bound(path, name) if pair[0].source.reexport]:
            return {meaning for pair in passed_on for meaning in self._import(*pair, seen, depth)}
        if local := self._outlines[path].exports.get(name):
            return self._in_file(path, local, seen, depth) or {UNKNOWN}
        return set() if name == "default" else self._starred(path, name, seen, depth)

    def _in_file(self, path: str, name: str, seen: set[tuple[str, str]], depth: int) -> set[Meaning]:
        is_private = self._rules_of(path).has_private_names  # There, a re-export binds nothing in the file itself.
        bound = [pair for pair in self.bound(path, name) if not (is_private and pair[0].source.reexport)]
        meanings = {Meaning(path, name)} if self.symbols(Meaning(path, name)) else set()
        for link, binding in bound:
            if link.source.timing != "lazy":
                meanings |= self._import(link, binding, seen, depth)
        return meanings if meanings or is_private else self._starred(path, name, seen, depth)

    def _starred(self, path: str, name: str, seen: set[tuple[str, str]], depth: int) -> set[Meaning]:
        for link, binding in reversed(self.bound(path, "")):
            is_offered = binding.imported == EVERY_NAME and link.leads_to == "file" and self._offers(link.target, name)
            if is_offered and (meanings := self._export(link.target, name, seen, depth + 1)):
                return meanings
        return set()

    def _offers(self, path: str, name: str) -> bool:
        """False for a name that a file defines, but keeps out of `import *`."""
        is_own = self.symbols(Meaning(path, name)) and not self._rules_of(path).has_private_names
        return not is_own or name in self._outlines[path].exports

    def _import(self, link: Link, binding: Binding, seen: set[tuple[str, str]], depth: int) -> set[Meaning]:
        if link.leads_to != "file":
            return {UNKNOWN if link.leads_to == "nowhere" else EXTERNAL}
        if binding.imported != WHOLE_MODULE:
            return self._export(link.target, binding.imported, seen, depth + 1) or _unbound(link, binding)
        if link.unless and (instead := self._export(*link.unless, seen, depth + 1) - {UNKNOWN}):
            return instead
        # `require` gives what was assigned to `module.exports`.
        assigned = self._export(link.target, "default", seen, depth + 1) if link.source.form == "require" else set()
        return {Meaning(link.target, WHOLE_MODULE), *assigned}


def _unbound(link: Link, binding: Binding) -> set[Meaning]:
    """The default import of a CommonJS module is the module."""
    return {Meaning(link.target, WHOLE_MODULE) if binding.imported == "default" else UNKNOWN}
