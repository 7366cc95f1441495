"""Looks up bare names in C#, where `using` lines may hold for a whole project."""

from functools import cached_property
from typing import NamedTuple

from seqthink_codegraph.languages.csharp.resolver import CSharpResolver
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.facts import TYPE_NAMES, WILDCARD, Definition, Expression, Facts, Scope
from seqthink_codegraph.symbols.scopes import Scopes, split_name
from seqthink_codegraph.symbols.values import Namespace, Outside, Path, Value

LIBRARY = ("_",)
"""The namespace in which our library declares its types, whichever part of `System` has them."""
SAME_TYPES = {
    "string": "String",
    "object": "Object",
    "Boolean": "bool",
    "Byte": "byte",
    "SByte": "sbyte",
    "Char": "char",
    "Int16": "short",
    "Int32": "int",
    "Int64": "long",
    "UInt16": "ushort",
    "UInt32": "uint",
    "UInt64": "ulong",
    "Single": "float",
    "Double": "double",
    "Decimal": "decimal",
}
"""For a type that has two names, the one that we compare by."""


class _GlobalUsings(NamedTuple):
    written: list[Definition]
    """The `global using` lines in any file of a project."""
    configured: list[Path]
    """The namespaces that its `.csproj` lists."""


class CSharpScopes(Scopes):
    sees_outer_namespaces = True

    def __init__(self, binder: Binder) -> None:
        super().__init__(binder)
        self._global_usings: dict[Facts, _GlobalUsings] = {}

    def look_up(self, use: Expression) -> list[Value]:
        if "global" in use.flags:
            return self.in_namespace((), use.name, use) or [self.binder.outside(use.name)]
        return super().look_up(use)

    def accepts(self, use: Expression, definition: Definition) -> bool:
        """`A` and `A<T>` are different types, and code of the usual build sees nothing that the build skips."""
        if "explicit" in definition.flags or not super().accepts(use, definition):
            return False
        if "inactive" in definition.flags and "inactive" not in use.flags:
            return False
        declared = len(definition.type_parameters)
        written = _type_argument_count(use)
        if definition.kind not in TYPE_NAMES:
            return written is None or written == declared  # A method's type arguments may be left out.
        if self.binder.calls.call_of(use):
            return False
        if written is None:
            return declared == 0
        return written in (declared, 0)  # None are written in `typeof(List<>)`.

    def in_packages(self, scope: Scope, use: Expression) -> list[Value]:
        return (
            self.in_namespace(self.path_of(scope), use.name, use)
            or self._in_usings(scope, use)
            or self.in_outer_namespaces(scope, use)
        )

    def _in_usings(self, scope: Scope, use: Expression) -> list[Value]:
        """Searches the `using` lines of a scope, and for a file also the project's. They bring in no namespaces."""
        if use.scope is scope and use.is_in_import:  # One `using` line does not see the others.
            return []
        found = [value for value in self.in_wildcards(scope, use) if value.definition]
        if found or scope.kind != "file":
            return found
        written, configured = self._global_usings_of(scope.file)
        found = self.meanings_among([alias for alias in written if alias.name == use.name], use) or []
        found += self.through_wildcards([using for using in written if using.name == WILDCARD], use.name, use)
        for namespace in configured:
            found += self.in_namespace(namespace, use.name, use)
        return [value for value in found if not isinstance(value.target, Namespace)]

    def undeclared(self, use: Expression) -> list[Value]:
        """One of our library's types, or else an outside type or namespace. `dynamic` says nothing."""
        name = SAME_TYPES.get(use.name, use.name)
        for declared in self.namespaces[LIBRARY].get(name, ()):
            if self.accepts(use, declared):
                return [Value(declared)]
        if name == "dynamic":
            return []
        is_type_or_namespace = "type" in use.flags or use.name in SAME_TYPES or use.is_in_import
        return [Value(Outside(name))] if is_type_or_namespace else []

    def sees_extension(self, use: Expression, member: Definition) -> bool:
        """Whether a use lies in the namespace of an extension member, or a `using` brings that or its class in."""
        home = self.path_of(member.scope)
        written, configured = self._global_usings_of(use.scope.file)
        if self.path_of(use.scope)[: len(home)] == home or home in configured:
            return True
        usings = list(written)
        for scope in use.scope.outwards():
            usings += scope.names.get(WILDCARD, ())
        classes_around = [scope.owner for scope in member.scope.outwards() if scope.kind == "type"]
        homes = [Namespace(home), *classes_around]
        return any(value.target in homes for using in usings for value in self.imported(using))

    def _global_usings_of(self, file: Facts) -> _GlobalUsings:
        if file not in self._global_usings:
            resolver = self.binder.resolver
            assert isinstance(resolver, CSharpResolver)
            project = resolver.project_of(file.path)
            written = [using for using in self._written_globally if resolver.project_of(using.file.path) == project]
            self._global_usings[file] = _GlobalUsings(written, list(map(split_name, resolver.usings_of(project))))
        return self._global_usings[file]

    @cached_property
    def _written_globally(self) -> list[Definition]:
        return [definition for definition in self.binder.all_definitions() if "global" in definition.flags]


def _type_argument_count(use: Expression) -> int | None:
    """How many type arguments follow a name: 2 in `Dictionary<K, V>`. None if no angle brackets follow it."""
    whole = use.whole
    if whole and whole.form == "generic" and whole.inner is use:
        return len(whole.arguments)
    return None
