"""Where the rules for names in C# differ from the general ones."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from seqthink_codegraph.languages.csharp.reading import INDEXER
from seqthink_codegraph.languages.csharp.resolver import CSharpResolver
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Bindings, Calls
from seqthink_codegraph.symbols.facts import (
    FUNCTIONS,
    TYPE_NAMES,
    TYPES,
    WILDCARD,
    Definition,
    Expression,
    Facts,
    Scope,
)
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.scopes import Path, Scopes, split_name
from seqthink_codegraph.symbols.values import NULL, Namespace, Outside, Value, instance_of, name_of, union

_LIBRARY = ("_",)
_SAME_TYPES = {"string": "String", "object": "Object", "Boolean": "bool", "Single": "float"} | {
    "Int16": "short",
    "Int32": "int",
    "Int64": "long",
    "UInt16": "ushort",
    "UInt32": "uint",
    "UInt64": "ulong",
    **{name: name.lower() for name in ("Byte", "SByte", "Char", "Double", "Decimal")},
}
_STRUCTS = ("DateTime", "DateTimeOffset", "TimeSpan", "Guid", "BigInteger", "CancellationToken")


class CSharpScopes(Scopes):
    sees_outer_namespaces = True

    def look_up(self, use: Expression) -> list[Value]:
        if "global" in use.flags:
            return self.in_namespace((), use.name, use) or [self.binder.outside(use.name)]
        return super().look_up(use)

    def accepts(self, use: Expression, definition: Definition) -> bool:
        if "explicit" in definition.flags or not super().accepts(use, definition):
            return False
        if "inactive" in definition.flags and "inactive" not in use.flags:
            return False
        whole = use.context
        is_generic = isinstance(whole, Expression) and whole.form == "generic" and whole.inner is use
        count = len(whole.parts) - 1 if isinstance(whole, Expression) and is_generic else 0
        if definition.kind in TYPE_NAMES:
            is_open = is_generic and not count and definition.type_parameters  # As in `typeof(List<>)`.
            return bool(is_open or count == len(definition.type_parameters)) and not self.binder.calls.call_of(use)
        return not is_generic or count == len(definition.type_parameters)

    def in_wildcards(self, scope: Scope, name: str, use: Expression | None) -> list[Value]:
        if use and use.is_in_import and use.scope is scope:
            return []
        found = [one for one in super().in_wildcards(scope, name, use) if one.definition]
        if scope.kind == "file" and not found:
            usings, namespaces = self.global_usings(scope.file)
            found = self._among([one for one in usings if one.name == name], use) or []
            found += self._through([one for one in usings if one.name == WILDCARD], name, use)
            found += [one for path in namespaces for one in self.in_namespace(path, name, use)]
        return [one for one in found if not isinstance(one.target, Namespace)]

    def undeclared(self, use: Expression) -> list[Value]:
        name = _SAME_TYPES.get(use.name, use.name)
        declared = [one for one in self.namespaces[_LIBRARY].get(name, ()) if self.accepts(use, one)]
        if declared or name == "dynamic":
            return list(map(Value, declared[:1]))
        return [Value(Outside(name))] if "type" in use.flags or use.is_in_import or name != use.name else []

    def global_usings(self, file: Facts) -> tuple[list[Definition], list[Path]]:
        """Those of a file's project: written in any of its files, and in its `.csproj`."""
        resolver = self.binder.resolver
        assert isinstance(resolver, CSharpResolver)
        if file not in self._global_usings:
            project = resolver.project_of(file.path)
            written = [one for one in self._written_globally if resolver.project_of(one.file.path) == project]
            self._global_usings[file] = written, list(map(split_name, resolver.usings_of(project)))
        return self._global_usings[file]

    def sees_extension(self, use: Expression, method: Definition) -> bool:
        home = self.path_of(method.scope)
        usings, namespaces = self.global_usings(use.scope.file)
        usings = usings + [one for scope in use.scope.outwards() for one in scope.names.get(WILDCARD, ())]
        used = {value.target for one in usings for value in self.imported(one)}
        is_around = self.path_of(use.scope)[: len(home)] == home
        return is_around or home in namespaces or Namespace(home) in used or method.scope.owner in used

    @cached_property
    def _global_usings(self) -> dict[Facts, tuple[list[Definition], list[Path]]]:
        return {}

    @cached_property
    def _written_globally(self) -> list[Definition]:
        declared = (one for file in self.binder.files for same in file.top.names.values() for one in same)
        return [one for one in declared if "global" in one.flags]


class CSharpMembers(Members):
    def declared(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        found = super().declared(owner, name, use)
        if use and owner.kind == "class":  # A class need not offer what its interfaces declare.
            found = [one for one in found if not _is_in_interface(one) or name_of(one)]
        return found

    def find(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        found = super().find(owner, name, use)
        call = self.binder.calls.call_of(use) if use and name in self._extensions else None
        if not (use and call and owner.is_instance):
            return found
        calls = self.binder.calls
        if any(calls.callable(self.binder.value_of(one)) and calls.applies(one, call) for one in found):
            return found
        return self._extensions_for(owner, name, use) or [one for one in found if one.definition]

    def missing(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        if name == "Invoke" and owner.definition and "delegate" in owner.definition.flags:
            return [Value(Outside("Invoke"), (owner,), True)]
        return self.declared(instance_of(self.binder.builtin("Object")) or owner, name) or super().missing(
            owner, name, use
        )

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        is_called_by_syntax = member.name in (
            "ToString",
            "Equals",
            "GetHashCode",
            "GetEnumerator",
            "Dispose",
            "Deconstruct",
        )
        may_be_required = "override" in member.flags or "explicit" in member.flags or "static" not in member.flags
        return is_called_by_syntax or member.kind == "constructor" or (may_be_required and self.has_foreign_base(owner))

    def _extensions_for(self, owner: Value, name: str, use: Expression) -> list[Value]:
        binder, fits = self.binder, []
        assert isinstance(binder.scopes, CSharpScopes)
        for method in self._extensions[name]:
            wanted = binder.type_of(method.parameters[0])
            if binder.scopes.sees_extension(use, method) and binder.scopes.accepts(use, method):
                bindings: Bindings = {}
                binder.calls.unify(wanted, owner, bindings)
                fits.append((binder.calls.fit(owner, wanted), Value(method, (), False, bindings, owner)))
        call = binder.calls.call_of(use)
        fits = [(fit, one) for fit, one in fits if fit > 0 and call and binder.calls.applies(one, call)]
        return [one for fit, one in fits if fit == max(fit for fit, _ in fits)]

    @cached_property
    def _extensions(self) -> dict[str, list[Definition]]:
        by_name: dict[str, list[Definition]] = {}
        for one in (one for file in self.binder.files for one in file.definitions):
            if one.parameters and "receiver" in one.parameters[0].flags:
                by_name.setdefault(one.name, []).append(one)
        return by_name


class CSharpCalls(Calls):
    widenings: ClassVar = {
        "sbyte": "short int long float double decimal",
        "byte": "short ushort int uint long ulong float double decimal",
        "short": "int long float double decimal",
        "ushort": "int uint long ulong float double decimal",
        "char": "ushort int uint long ulong float double decimal",
        "int": "long float double decimal ValueType",
        "uint": "long ulong float double decimal",
        "long": "float double decimal",
        "ulong": "float double decimal",
        "float": "double",
        "double": "",
        "decimal": "",
        "bool": "ValueType",
    }
    top_type = "Object"

    def callable(self, value: Value | None, call: Expression | None = None) -> Value | None:
        if value and value.target == Outside("Invoke"):
            value = value.argument(0)
        if value and name_of(value) == "Expression":
            value = value.argument(0)
        if value and value.definition and "delegate" in value.definition.flags:
            return value._replace(bindings=self.binder.members.bindings(value))
        return super().callable(value, call)

    def argument_fit(self, argument: Expression, wanted: Value | None) -> float:
        """A number that is written out suits any type that can hold it."""
        fit = super().argument_fit(argument, wanted)
        is_whole = wanted and name_of(wanted) in ("byte", "sbyte", "short", "ushort", "uint", "ulong")
        return 1.1 if fit < 0 and "constant" in argument.flags and is_whole else fit

    def fit(self, given: Value | None, wanted: Value | None) -> float:
        if given and wanted and name_of(wanted) == "Nullable" != name_of(given) and given.target is not NULL:
            return super().fit(given, wanted.argument(0)) * 0.8
        if given and wanted and given.target is NULL and _is_struct(wanted):
            return -10
        return super().fit(given, wanted)

    def result(self, call: Expression) -> Value | None:
        if call.form == "new" and call.inner is None:
            return self.expected(call)
        if call.inner and call.inner.form == "use" and call.inner.name == "nameof":
            return instance_of(self.binder.builtin("String"))
        return super().result(call)

    def callee(self, call: Expression) -> Value | None:
        value = self.binder.value(call.inner or call) if call.form == "new" else None
        if value and value.definition and "delegate" not in value.definition.flags:
            return self.constructor(value, call)
        return super().callee(call)


class CSharpBinder(Binder):
    scopes_class = CSharpScopes
    members_class = CSharpMembers
    calls_class = CSharpCalls
    operations: ClassVar = {"element": ("GetEnumerator", "Current"), "index": (INDEXER,), "await": ("Result",)}
    standard_packages = ("System",)

    def bind(self, use: Expression) -> list[Value]:
        if "attribute" in use.flags:
            found = super().bind(dataclasses.replace(use, name=f"{use.name}Attribute"))
            if any(one.definition for one in found):
                return found
        return super().bind(use)

    def other_spellings(self, definition: Definition) -> Sequence[str]:
        short = definition.name.removesuffix("Attribute")
        return [short] if short not in ("", definition.name) and definition.kind in TYPES else []

    def builtin(self, name: str) -> Value:
        declared = self.scopes.namespaces[_LIBRARY].get(name)
        return Value(declared[0]) if declared else super().builtin(name)

    def outside(self, name: str) -> Value:
        own = name.rpartition(".")[2]
        is_known = name.startswith("System.") and (own in self.scopes.namespaces[_LIBRARY] or own in _SAME_TYPES)
        return self.builtin(_SAME_TYPES.get(own, own)) if is_known else super().outside(name)

    def package_name(self, module: str) -> str:
        return ".".join(split_name(module)[:2])

    def evaluate(self, expression: Expression) -> Value | None:
        if expression.name == "Nullable" and expression.form == "builtin":
            inner = self.instance(expression.inner)
            if not (inner and _is_struct(inner)):
                return inner
        if expression.form == "union" and all(choices := list(map(self.value, expression.parts))):
            return next((one for one in choices if one and name_of(one) == "Nullable"), union(choices))
        if expression.name == "coalescing" and expression.form == "group":
            first, second = map(self.value, expression.parts)
            first = first.argument(0) if first and name_of(first) == "Nullable" else first
            return second if first and second and self.calls.fit(first, second) > 0 else first
        return super().evaluate(expression)

    def infer(self, definition: Definition) -> Value | None:
        if "declared" in definition.flags and not definition.type:  # `out var x` is what its parameter is.
            casts = (
                one for one in definition.file.expressions if one.start == definition.span[0] and one.form == "cast"
            )
            return next(map(self.calls.expected, casts), None)
        return super().infer(definition)


def _is_struct(value: Value) -> bool:
    name = name_of(value)
    return (
        name in _STRUCTS
        or name in CSharpCalls.widenings
        or bool(value.definition and "struct" in value.definition.flags)
    )


def _is_in_interface(member: Value) -> bool:
    owner = member.definition and member.definition.scope.owner
    return bool(owner and owner.kind == "interface" and member.kind in FUNCTIONS)
