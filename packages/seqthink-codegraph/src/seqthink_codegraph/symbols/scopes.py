"""Looks up a bare name: through blocks, types, imports, packages and the standard library."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from seqthink_codegraph.disk.layout import nearness
from seqthink_codegraph.symbols.facts import (
    TYPE_NAMES,
    VARIABLES,
    WILDCARD,
    Definition,
    Expression,
    Facts,
    Scope,
)
from seqthink_codegraph.symbols.model import EXTERNAL, WHOLE_MODULE, Link, Meaning
from seqthink_codegraph.symbols.values import Module, Namespace, Outside, Value

if TYPE_CHECKING:
    from seqthink_codegraph.symbols.binder import Binder

Path = tuple[str, ...]

_SEPARATOR = re.compile(r"\s*(?:\.|::|\\)\s*")


class Scopes:
    """Every answer is a list of what the name may mean, which is empty when that is unknown."""

    shares_namespaces = True
    """Whether files add their names to packages. If not, each file is a module of its own."""
    sees_outer_namespaces = False
    """Whether code in `a.b` sees the names of `a`."""
    sees_members: Literal["always", "directly", "never"] = "always"
    """Whether a bare name can mean a member of the type around it. `directly` leaves out the type's functions."""
    declares_in_order = True
    """Whether a local variable is visible only after its declaration."""
    imports_are_absolute = False
    """Whether the path of an import starts at a top-level package, whatever else has that name."""

    def __init__(self, binder: Binder) -> None:
        self.binder = binder
        self._imported: dict[Definition, list[Value]] = {}
        self._paths: dict[Scope, Path] = {}
        self._wildcards: dict[tuple[Path, Facts | None], list[Definition]] = {}
        self._searching: set[tuple[object, str]] = set()

    def look_up(self, use: Expression) -> list[Value]:
        if self.imports_are_absolute and use.scope.kind == "file" and use.is_in_import:
            return self.top_package(use.name)
        is_direct = True
        scope: Scope | None = use.scope
        while scope:
            found = self.in_scope(scope, use, is_direct)
            if found is not None:
                return found
            is_direct = is_direct and (scope.kind == "block" or use.start < scope.body_start)
            scope = scope.parent
        return self.undeclared(use)

    def in_scope(self, scope: Scope, use: Expression, is_direct: bool) -> list[Value] | None:
        """None when the search goes on outwards."""
        declared = scope.names.get(use.name)
        is_in_body = use.start >= scope.body_start
        sees_members = self.sees_members == "always" or (self.sees_members == "directly" and is_direct)
        if declared:
            if not is_in_body or scope.kind == "type":
                declared = [one for one in declared if one.kind == "type_parameter" or "inner" in one.flags]
            found = self._among(self.visible(declared, use), use)
            is_shared = self.shares_namespaces and scope.kind in ("file", "namespace")
            if found is not None and not (is_shared and all(one.kind != "import" for one in declared)):
                return found
        if not is_in_body:
            return None
        owner = scope.owner
        if owner and sees_members and (scope.kind == "type" or owner.owner) and (found := self.in_type(scope, use)):
            return found
        if self.shares_namespaces and scope.kind in ("file", "namespace"):
            return self.in_packages(scope, use) or None
        return (self.in_wildcards(scope, use.name, use) or None) if WILDCARD in scope.names else None

    def visible(self, declared: list[Definition], use: Expression) -> list[Definition]:
        """Those of one scope's definitions of a name that a use can see."""
        if not (self.declares_in_order and declared and declared[0].scope.kind in ("function", "block")):
            return declared
        before = [one for one in declared if one.kind in VARIABLES and one.reach[0] <= use.start]
        return before[-1:] or [one for one in declared if one.kind not in VARIABLES]

    def accepts(self, use: Expression, definition: Definition) -> bool:
        """Tells apart the types, values and functions that share a name."""
        return definition.kind != "constructor" and ("type" not in use.flags or definition.kind in TYPE_NAMES)

    def accepted(self, use: Expression | None, values: Iterable[Value]) -> list[Value]:
        return [one for one in values if not (use and type(one.target) is Definition) or self.accepts(use, one.target)]

    def in_type(self, scope: Scope, use: Expression) -> list[Value]:
        """Among the members, inherited ones too, of the type that a scope belongs to."""
        owner = self.binder.members.self_of(scope)
        return self.binder.members.declared(owner, use.name, use) if owner else []

    def in_packages(self, scope: Scope, use: Expression) -> list[Value]:
        """In the namespace of a file or block, and then in what it imports as a whole."""
        path = self.path_of(scope)
        found = self.in_namespace(path, use.name, use) or self.in_wildcards(scope, use.name, use)
        shortest = len(self.path_of(scope.parent)) + 1 if scope.parent else 0
        while not found and self.sees_outer_namespaces and len(path) > shortest:
            path = path[:-1]
            found = self.in_namespace(path, use.name, use)
        return found

    def in_wildcards(self, scope: Scope, name: str, use: Expression | None) -> list[Value]:
        return self._through(scope.names.get(WILDCARD, ()), name, use)

    def in_namespace(self, path: Path, name: str, use: Expression | None = None) -> list[Value]:
        names = self.namespaces.get(path, {})
        declared = [one for one in names.get(name, ()) if one.kind != "namespace" and self.is_offered(one, use)]
        found = self._among(self.closest(declared, use) if len(declared) > 1 and use else declared, use) or []
        if not found and (*path, name) in self.namespaces:
            return [Value(Namespace((*path, name)))]
        if found or WILDCARD not in names:
            return found
        key = path, use.scope.file if use else None
        if key not in self._wildcards:
            self._wildcards[key] = [one for one in names[WILDCARD] if self.is_offered(one, use)]
        return self._through(self._wildcards[key], name, use)

    def closest(self, declared: list[Definition], use: Expression) -> list[Definition]:
        """Modules of one project may each define a name. A use means the one that it can see, or else the nearest."""
        if len({one.file for one in declared}) < 2 or any("partial" in one.flags for one in declared):
            return declared
        user, resolver = use.scope.file.path, self.binder.resolver

        def closeness(one: Definition) -> tuple[bool, bool, int]:
            path = one.file.path
            return not self.binder.is_library(one), resolver.can_see(user, path), nearness(user, path)

        rivals: dict[tuple[bool, int], list[Definition]] = {}
        for one in declared:
            rivals.setdefault((one.kind in TYPE_NAMES, len(one.type_parameters)), []).append(one)
        best = {key: max(map(closeness, same)) for key, same in rivals.items()}
        return [one for key, same in rivals.items() for one in same if not key[0] or closeness(one) == best[key]]

    def top_package(self, name: str) -> list[Value]:
        return [Value(Namespace((name,))) if (name,) in self.namespaces else self.binder.outside(name)]

    def is_offered(self, definition: Definition, use: Expression | None) -> bool:
        """Whether a use can reach a definition as a member of its namespace."""
        if definition.kind == "import":
            return "exported" in definition.flags
        return "private" not in definition.flags or use is None or use.scope.file is definition.file

    def in_module(self, path: str, name: str) -> list[Value]:
        return self.from_meanings(self.binder.project.names.exported(path, name), name)

    def undeclared(self, use: Expression) -> list[Value]:
        """A name that no scope declares: a top-level package, or one of the standard library's."""
        if self.shares_namespaces:
            if (use.name,) in self.namespaces:
                return [Value(Namespace((use.name,)))]
        elif found := self.from_meanings(self.binder.project.names.used(use.scope.file.path, [use.name]), use.name):
            return found
        builtin = self.binder.builtin(use.name)
        return [builtin] if builtin.definition or "type" in use.flags else []

    def imported(self, definition: Definition) -> list[Value]:
        if definition not in self._imported:
            self._imported[definition] = []  # Imports may form a circle.
            self._imported[definition] = self.follow(definition)
        return self._imported[definition]

    def follow(self, definition: Definition) -> list[Value]:
        """What an import brings in: by its path if that is an expression, else by the links of its file."""
        value = definition.value
        if value and value.form != "import":
            if value.form in ("use", "member"):
                return list(self.binder.meanings(value))
            return [found] if (found := self.binder.value(value)) else []
        names, path = self.binder.project.names, definition.file.path
        bound = names.bound(path, "" if definition.name == WILDCARD else definition.name)
        before = [pair for pair in bound if pair[0].source.line <= definition.line]
        last_line = max((link.source.line for link, _ in before), default=0)
        found_values: list[Value] = []
        for link, binding in (pair for pair in before if pair[0].source.line == last_line):
            if link.leads_to == "file" and not self.shares_namespaces:
                found_values += self.from_meanings(names.imported(link, binding), binding.imported)
            else:
                found_values += self.from_link(link, binding.imported.strip(WILDCARD))
        return found_values

    def from_link(self, link: Link, name: str = "") -> list[Value]:
        if link.leads_to == "namespace":
            path = tuple(link.target.split("\0"))
            return self.in_namespace(path, name) if name else [Value(Namespace(path))]
        if link.leads_to == "file":
            return [Value(Module(link.target))]
        return [] if link.leads_to == "nowhere" else [self.binder.outside(f"{link.source.module}.{name}".rstrip("."))]

    def from_meanings(self, meanings: Iterable[Meaning], name: str) -> list[Value]:
        found: list[Value] = []
        for meaning in sorted(meanings, key=lambda one: (one.name == WHOLE_MODULE, one)):
            if meaning == EXTERNAL:
                found.append(self.binder.outside(name))
            elif meaning.file and meaning.name == WHOLE_MODULE:
                found.append(Value(Module(meaning.file)))
            elif meaning.file:
                found += map(Value, self.binder.project.definitions_of(meaning))
        return found

    def declarations_of(self, definition: Definition) -> list[Definition]:
        """With the others that make up one thing: a type's parts, a function's signatures, a variable's assignments."""
        binder = self.binder
        owner = binder.members.owner_of(definition) if definition.is_member else None
        if owner and owner.definition:
            same = binder.members.all_own(owner.definition, definition.name)
        elif self.shares_namespaces and definition.scope.kind in ("file", "namespace"):
            declared = self.namespaces[self.path_of(definition.scope)].get(definition.name, [])
            same = [
                one for one in declared if one.file is definition.file or "private" not in one.flags | definition.flags
            ]
        else:
            same = definition.scope.names.get(definition.name, [])
        if binder.calls.has_overloads:
            same = [one for one in same if one.kind == definition.kind and binder.members.hides(definition, one)]
        return list(dict.fromkeys([definition, *(one for one in same if one.kind != "import")]))

    def home(self, file: Facts) -> Path:
        """The namespace that a file's top-level names go into."""
        return split_name(file.package)

    def path_of(self, scope: Scope) -> Path:
        """The namespace that a scope is, or lies in."""
        if scope not in self._paths:
            own = split_name(scope.owner.name) if scope.kind == "namespace" and scope.owner else ()
            self._paths[scope] = self.path_of(scope.parent) + own if scope.parent else self.home(scope.file)
        return self._paths[scope]

    @cached_property
    def namespaces(self) -> dict[Path, dict[str, list[Definition]]]:
        """The names in each namespace, from every file and the standard library."""
        namespaces: dict[Path, dict[str, list[Definition]]] = {}
        for file in (*self.binder.files, *self.binder.library):
            for scope in _namespace_scopes(file):
                path = self.path_of(scope)
                for length in range(len(path)):
                    namespaces.setdefault(path[:length], {})
                names = namespaces.setdefault(path, {})
                for name, declared in scope.names.items():
                    names.setdefault(name, []).extend(declared)
        return namespaces

    def _among(self, declared: Sequence[Definition], use: Expression | None) -> list[Value] | None:
        """With imports followed. An import that leads nowhere still hides what lies further out."""
        found: list[Value] = []
        is_hidden = False
        for one in self.binder.preferred(list(declared)) if len(declared) > 1 else declared:
            if one.kind != "import":
                if use is None or self.accepts(use, one):
                    found.append(Value(one))
            elif not (use and one.span[0] <= use.start < one.span[1] and use.scope.file is one.file):
                imported = self.imported(one)
                is_hidden = is_hidden or not imported
                found += self.accepted(use, imported)
        return found if found or is_hidden else None

    def _through(self, wildcards: Iterable[Definition], name: str, use: Expression | None) -> list[Value]:
        found: list[Value] = []
        for wildcard in wildcards:
            if (wildcard, name) not in self._searching:
                self._searching.add((wildcard, name))
                try:
                    for source in self.imported(wildcard):
                        members = self.binder.members.find(source, name, use)
                        found += [one for one in members if type(one.target) is not Outside and one not in found]
                finally:
                    self._searching.remove((wildcard, name))
        return found


def split_name(name: str) -> Path:
    return tuple(filter(None, _SEPARATOR.split(name)))


def _namespace_scopes(file: Facts) -> Iterator[Scope]:
    return (scope for scope in file.scopes if scope.kind in ("file", "namespace"))
