"""Looks up a bare name: through blocks, types, imports, packages and the standard library."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from seqthink_codegraph.disk.layout import nearness
from seqthink_codegraph.symbols.facts import (
    LOCAL_SCOPES,
    SHARED_SCOPES,
    TYPE_NAMES,
    VARIABLES,
    WILDCARD,
    Definition,
    Expression,
    Facts,
    Scope,
)
from seqthink_codegraph.symbols.hooks.binding import ScopeHooks
from seqthink_codegraph.symbols.model import EXTERNAL, WHOLE_MODULE, Link, Meaning
from seqthink_codegraph.symbols.values import Module, Namespace, Outside, Path, Value

if TYPE_CHECKING:
    from seqthink_codegraph.symbols.binder import Binder

_SEPARATOR = re.compile(r"\s*(?:\.|::|\\)\s*")


class _Closeness(NamedTuple):
    """How likely a file is to mean a definition. The greater of two is the likelier."""

    is_in_project: bool
    is_in_sight: bool
    shared_folders: int


class _Shape(NamedTuple):
    """Only namesakes of one shape compete for a use: `A` and `A<T>` are different types."""

    is_type: bool
    type_parameter_count: int


def split_name(name: str) -> Path:
    """The parts of a qualified name, whichever separator it has.

    >>> split_name("a.b"), split_name("::a::b")
    (('a', 'b'), ('a', 'b'))
    """
    return tuple(filter(None, _SEPARATOR.split(name)))


def _is_seen_from_the_head(definition: Definition) -> bool:
    """Whether a definition is no member of its scope's owner, but a type parameter or a function's name for itself."""
    return definition.kind == "type_parameter" or "inner" in definition.flags


class Scopes(ScopeHooks):
    """Every answer is a list of what the name may mean, which is empty when that is unknown."""

    def __init__(self, binder: Binder) -> None:
        self.binder = binder
        self._imported: dict[Definition, list[Value]] = {}
        self._paths: dict[Scope, Path] = {}
        self._offered_wildcards: dict[tuple[Path, Facts | None], list[Definition]] = {}
        self.open_wildcards: set[tuple[Definition, str]] = set()
        """The wildcard imports that are being searched right now, each with the name, since they may form a circle."""

    def look_up(self, use: Expression) -> list[Value]:
        """Searches the scopes around a use from the inside out."""
        is_direct = True
        scope: Scope | None = use.scope
        while scope:
            found = self.in_scope(scope, use, is_direct)
            if found is not None:
                return found
            if scope.kind != "block" and use.start >= scope.body_start:
                is_direct = False
            scope = scope.parent
        return self.undeclared(use)

    def in_scope(self, scope: Scope, use: Expression, is_direct: bool) -> list[Value] | None:
        """What a name means in one scope, or None when the search goes on outwards.

        `is_direct` says that no body of a function or type lies between the use and this scope.
        """
        is_shared = self.shares_namespaces and scope.kind in SHARED_SCOPES
        if use.name in scope.names:
            found = self._declared_in(scope, use, is_shared)
            if found is not None:
                return found
        if use.start < scope.body_start:  # A head, such as a list of bases, does not see into its own body.
            return None
        owner = scope.owner
        # A method that is written outside its type names that type as its own `owner`.
        belongs_to_a_type = owner is not None and (scope.kind == "type" or owner.owner is not None)
        if belongs_to_a_type and self._can_mean_a_member(is_direct):
            members = self.in_type(scope, use)
            if members:
                return members
        if is_shared:
            return self.in_packages(scope, use) or None
        if WILDCARD in scope.names:
            return self.in_wildcards(scope, use) or None
        return None

    def _can_mean_a_member(self, is_direct: bool) -> bool:
        if self.sees_members == "directly":
            return is_direct
        return self.sees_members == "always"

    def _declared_in(self, scope: Scope, use: Expression, is_shared: bool) -> list[Value] | None:
        """What a name means among the definitions that are written in a scope itself."""
        declared = scope.names[use.name]
        if use.start < scope.body_start or scope.kind == "type":  # Members are looked up along with inherited ones.
            declared = list(filter(_is_seen_from_the_head, declared))
        found = self.meanings_among(self.visible(declared, use), use)
        if is_shared and all(definition.kind != "import" for definition in declared):
            return None  # Other files may add overloads, so the whole namespace is searched.
        return found

    def visible(self, declared: list[Definition], use: Expression) -> list[Definition]:
        """Of one scope's definitions of a name, those that a use can see from its place.

        Where locals are declared in order, that is the last variable before the use. In `let a = 1; let a = a + 1;`
        the `a` of `a + 1` sees only the first.
        """
        if not self.declares_in_order or not declared:
            return declared
        if declared[0].scope.kind not in LOCAL_SCOPES:
            return declared
        for definition in reversed(declared):
            if definition.kind in VARIABLES and definition.reach.start <= use.start:
                return [definition]
        return [definition for definition in declared if definition.kind not in VARIABLES]

    def accepts(self, use: Expression, definition: Definition) -> bool:
        """A name never means a constructor, and in a type's place it means only a type."""
        if "type" in use.flags:
            return definition.kind in TYPE_NAMES
        return definition.kind != "constructor"

    def accepted(self, use: Expression | None, values: Iterable[Value]) -> list[Value]:
        """The values that a use can mean. Without a use, all of them."""
        if use is None:
            return list(values)
        accepted = []
        for value in values:
            target = value.target
            if type(target) is Definition:
                if self.accepts(use, target):
                    accepted.append(value)
            elif type(target) is not Namespace or self._accepts_namespaces(use):
                accepted.append(value)
        return accepted

    def _accepts_namespaces(self, use: Expression) -> bool:
        return self.namespaces_are_values or "type" in use.flags or use.is_in_import

    def meanings_among(self, declared: Sequence[Definition], use: Expression | None) -> list[Value] | None:
        """What a use means among some definitions of its name, with imports followed. None if it means none of them.

        An import that leads nowhere gives an empty list, since it still hides what lies further out.
        """
        if len(declared) > 1:
            declared = self.binder.without_replaced(list(declared))
        found: list[Value] = []
        is_hidden = False
        for definition in declared:
            if definition.kind != "import":
                if use is None or self.accepts(use, definition):
                    found.append(Value(definition))
                continue
            if use and use.scope.file is definition.file and definition.span.holds(use.start):
                continue  # An import's own path cannot mean the import.
            imported = self.imported(definition)
            if not imported:
                is_hidden = True
            found += self.accepted(use, imported)
        return found if found or is_hidden else None

    def in_type(self, scope: Scope, use: Expression) -> list[Value]:
        """Searches the members, inherited ones too, of the type that a scope belongs to."""
        members = self.binder.members
        owner = members.self_of(scope)
        return members.declared(owner, use.name, use) if owner else []

    def in_packages(self, scope: Scope, use: Expression) -> list[Value]:
        """Searches a scope's namespace, then what it imports whole, then the namespaces around it."""
        return (
            self.in_namespace(self.path_of(scope), use.name, use)
            or self.in_wildcards(scope, use)
            or self.in_outer_namespaces(scope, use)
        )

    def in_outer_namespaces(self, scope: Scope, use: Expression) -> list[Value]:
        """Searches the namespaces that a block's dotted name skips.

        For `namespace a { namespace b.c.d {} }` those are `a.b.c` and then `a.b`. The outer block searches `a` itself.
        """
        if not self.sees_outer_namespaces:
            return []
        path = self.path_of(scope)
        shortest = len(self.path_of(scope.parent)) + 1 if scope.parent else 0
        for length in reversed(range(shortest, len(path))):
            found = self.in_namespace(path[:length], use.name, use)
            if found:
                return found
        return []

    def in_wildcards(self, scope: Scope, use: Expression) -> list[Value]:
        """Searches all that a scope imports whole."""
        return self.through_wildcards(scope.names.get(WILDCARD, ()), use.name, use)

    def through_wildcards(self, wildcards: Iterable[Definition], name: str, use: Expression | None) -> list[Value]:
        """What some imports of every name bring in under one name, leaving out what is not the project's."""
        found: list[Value] = []
        for wildcard in wildcards:
            if (wildcard, name) in self.open_wildcards:
                continue
            self.open_wildcards.add((wildcard, name))
            try:
                for source in self.imported(wildcard):
                    for member in self.binder.members.find(source, name, use):
                        if type(member.target) is not Outside and member not in found:
                            found.append(member)
            finally:
                self.open_wildcards.remove((wildcard, name))
        return found

    def in_namespace(self, path: Path, name: str, use: Expression | None = None) -> list[Value]:
        """Searches a namespace's definitions, then its inner namespaces, then what it passes on by a wildcard."""
        names = self.namespaces.get(path, {})
        if name in names:
            declared = []
            for definition in names[name]:
                if definition.kind != "namespace" and self.is_offered(definition, use):
                    declared.append(definition)
            if use and len(declared) > 1:
                declared = self.closest(declared, use)
            found = self.meanings_among(declared, use)
            if found:
                return found
        if (*path, name) in self.namespaces:
            return [Value(Namespace((*path, name)))]
        if WILDCARD not in names:
            return []
        using_file = use.scope.file if use else None
        key = path, using_file
        if key not in self._offered_wildcards:
            self._offered_wildcards[key] = [wildcard for wildcard in names[WILDCARD] if self.is_offered(wildcard, use)]
        return self.through_wildcards(self._offered_wildcards[key], name, use)

    def closest(self, declared: list[Definition], use: Expression) -> list[Definition]:
        """Where several files define one type in one namespace, keeps the `nearest`. Functions and variables all stay.

        That happens when two modules of a build each have their own `com.shop.Config`.
        """
        if len({definition.file for definition in declared}) < 2:
            return declared
        if any("partial" in definition.flags for definition in declared):
            return declared
        rivals: dict[_Shape, list[Definition]] = {}
        for definition in declared:
            shape = _Shape(definition.kind in TYPE_NAMES, len(definition.type_parameters))
            rivals.setdefault(shape, []).append(definition)
        kept: list[Definition] = []
        for shape, group in rivals.items():
            if shape.is_type:
                kept += self.nearest(group, use)
            else:
                kept += group
        return kept

    def nearest(self, definitions: Sequence[Definition], use: Expression) -> list[Definition]:
        """The definitions that the build lets a use's file see, and of those the ones in the nearest folder."""
        user = use.scope.file.path
        closeness = {}
        for definition in definitions:
            file = definition.file
            closeness[definition] = _Closeness(
                is_in_project=not file.is_library,
                is_in_sight=self.binder.resolver.can_see(user, file.path),
                shared_folders=nearness(user, file.path),
            )
        best = max(closeness.values())
        return [definition for definition in definitions if closeness[definition] == best]

    def is_offered(self, definition: Definition, use: Expression | None) -> bool:
        """Whether a use can reach a definition through its namespace. An import must be exported for that."""
        if definition.kind == "import":
            return "exported" in definition.flags
        if use and "private" in definition.flags:
            return use.scope.file is definition.file
        return True

    def in_module(self, path: str, name: str) -> list[Value]:
        return self._from_meanings(self.binder.project.names.exported(path, name), name)

    def undeclared(self, use: Expression) -> list[Value]:
        """Tries the top-level packages, or a module's imports of every name, and then the standard library."""
        if not self.shares_namespaces:
            meanings = self.binder.project.names.used(use.scope.file.path, [use.name])
            found = self._from_meanings(meanings, use.name)
            if found:
                return found
        elif (use.name,) in self.namespaces:
            return [Value(Namespace((use.name,)))]
        builtin = self.binder.builtin(use.name)
        if builtin.definition or "type" in use.flags:  # A type that nothing declares must be an outside one.
            return [builtin]
        return []

    def imported(self, definition: Definition) -> list[Value]:
        """What an import brings in, remembered."""
        if definition not in self._imported:
            self._imported[definition] = []  # Imports may form a circle.
            self._imported[definition] = self.follow(definition)
        return self._imported[definition]

    def follow(self, definition: Definition) -> list[Value]:
        """Follows an import by its path if that is an expression, as in `use a::b`, else by the links of its file."""
        path = definition.value
        if path is None or path.form == "import":
            return self._follow_links(definition)
        if path.form == "use" or path.form == "member":
            return list(self.binder.meanings(path))
        value = self.binder.value(path)
        return [value] if value else []

    def _follow_links(self, definition: Definition) -> list[Value]:
        """What an import brings in, by the links that the language's resolver has made for its file."""
        names = self.binder.project.names
        local_name = "" if definition.name == WILDCARD else definition.name
        bound = names.bound(definition.file.path, local_name)
        # A file may import one name several times. This import is the last that starts at or above the name.
        lines_above = [link.source.line for link, _ in bound if link.source.line <= definition.line]
        own_line = max(lines_above, default=0)
        found: list[Value] = []
        for link, binding in bound:
            if link.source.line != own_line:
                continue
            if link.leads_to == "file" and not self.shares_namespaces:
                found += self._from_meanings(names.imported(link, binding), binding.imported)
            else:
                found += self.from_link(link, binding.imported.strip(WILDCARD))
        return found

    def from_link(self, link: Link, name: str = "") -> list[Value]:
        """What a link leads to, or with `name` that member of a namespace or outside package."""
        if link.leads_to == "nowhere":
            return []
        if link.leads_to == "file":
            return [Value(Module(link.target))]
        if link.leads_to == "namespace":
            path = tuple(link.target.split("\0"))
            return self.in_namespace(path, name) if name else [Value(Namespace(path))]
        return [self.binder.outside(f"{link.source.module}.{name}".rstrip("."))]

    def _from_meanings(self, meanings: Iterable[Meaning], name: str) -> list[Value]:
        """The values behind what `Names` found for a name. Symbols come before modules."""
        found: list[Value] = []
        for meaning in sorted(meanings, key=lambda meaning: (meaning.name == WHOLE_MODULE, meaning)):
            if meaning == EXTERNAL:
                found.append(self.binder.outside(name))
            elif meaning.file and meaning.name == WHOLE_MODULE:
                found.append(Value(Module(meaning.file)))
            elif meaning.file:
                found += map(Value, self.binder.project.definitions_of(meaning))
        return found

    def declarations_of(self, definition: Definition) -> list[Definition]:
        """A definition and its namesakes in the same type, namespace or scope, except for other overloads."""
        declarations = [definition]
        for other in self._namesakes_beside(definition):
            if other.kind == "import" or other in declarations:
                continue
            is_same_overload = other.kind == definition.kind and self.binder.members.hides(definition, other)
            if is_same_overload or not self.binder.calls.has_overloads:
                declarations.append(other)
        return declarations

    def _namesakes_beside(self, definition: Definition) -> list[Definition]:
        """All that has a definition's name in its type, namespace or scope. What is private counts in its own file."""
        members = self.binder.members
        owner = members.owner_of(definition) if definition.is_member else None
        if owner and owner.definition:
            return members.all_own(owner.definition, definition.name)
        if not (self.shares_namespaces and definition.scope.kind in SHARED_SCOPES):
            return definition.scope.names.get(definition.name, [])
        namesakes = []
        for other in self.namespaces[self.path_of(definition.scope)].get(definition.name, []):
            is_either_private = "private" in definition.flags or "private" in other.flags
            if other.file is definition.file or not is_either_private:
                namesakes.append(other)
        return namesakes

    def home(self, file: Facts) -> Path:
        return split_name(file.package)

    def path_of(self, scope: Scope) -> Path:
        """The namespace that a scope is, or lies in."""
        if scope not in self._paths:
            path = self.path_of(scope.parent) if scope.parent else self.home(scope.file)
            if scope.kind == "namespace" and scope.owner:
                path += split_name(scope.owner.name)
            self._paths[scope] = path
        return self._paths[scope]

    @cached_property
    def namespaces(self) -> dict[Path, dict[str, list[Definition]]]:
        """The names in each namespace, from every file and the standard library."""
        namespaces: dict[Path, dict[str, list[Definition]]] = {}
        for file in (*self.binder.files, *self.binder.library):
            for scope in file.scopes:
                if scope.kind not in SHARED_SCOPES:
                    continue
                path = self.path_of(scope)
                for length in range(len(path) + 1):
                    namespaces.setdefault(path[:length], {})
                for name, declared in scope.names.items():
                    namespaces[path].setdefault(name, []).extend(declared)
        return namespaces
