"""Where the rules for members, calls and values in C# differ from the general ones."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from seqthink_codegraph.languages.conditionals import with_other_bodies
from seqthink_codegraph.languages.csharp.reading import INDEXER
from seqthink_codegraph.languages.csharp.scopes import LIBRARY, SAME_TYPES, CSharpScopes
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPES, Definition, Expression, by_name
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.overloads import Fit
from seqthink_codegraph.symbols.scopes import split_name
from seqthink_codegraph.symbols.values import NULL, Bindings, Outside, Value, name_of, union

_STANDARD_STRUCTS = ("DateTime", "DateTimeOffset", "TimeSpan", "Guid", "BigInteger", "CancellationToken")
_INVOKE = Outside("Invoke")
"""The `Invoke` method of a delegate, which is its one argument."""
# An `int` suits `int?`, but less well than it suits `int`.
_NULLABLE_FACTOR = 0.8
# As in `Microsoft.Extensions`.
_PACKAGE_PARTS = 2


class CSharpMembers(Members):
    implicit_members = ("ToString", "Equals", "GetHashCode", "GetEnumerator", "Dispose", "Deconstruct")

    def declared(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """A use on a class never means the method of an interface, since the class may implement it explicitly."""
        found = super().declared(owner, name, use)
        if use and owner.kind == "class":
            return [member for member in found if not _is_project_interface_method(member)]
        return found

    def find(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """An extension member is meant when none of the type's own suits the use."""
        found = super().find(owner, name, use)
        if use is None or name not in self._extensions:
            return found
        calls = self.binder.calls
        call = calls.call_of(use)
        declared = [member for member in found if member.definition]
        if call is None:
            return declared or self._extensions_for(owner, use, None) or found
        if any(
            calls.callable(self.binder.value_of(member)) and calls.takes_arguments(member, call) for member in found
        ):
            return found
        extensions = self._extensions_for(owner, use, call)
        if extensions:
            return extensions
        return declared if owner.is_instance else found  # An outside member that we cannot see may be an extension.

    def missing(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        """A delegate has `Invoke`, and every type has the members of `Object`."""
        if name == "Invoke" and owner.has_flag("delegate"):
            return [Value(_INVOKE, (owner,), is_instance=True)]
        return self.declared(self.binder.builtin_instance("Object"), name) or super().missing(owner, name, use)

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        """Implementing an interface takes no keyword, so any member of an instance may be an outside base's."""
        if self.is_run_by_language(member):
            return True
        may_implement = "static" not in member.flags or member.has_any("override", "explicit")
        return may_implement and self.has_foreign_base(owner)

    def _extensions_for(self, owner: Value, use: Expression, call: Expression | None) -> list[Value]:
        """The extension members that a use can see and call, and whose receiver the owner suits best."""
        binder, scopes = self.binder, self.binder.scopes
        assert isinstance(scopes, CSharpScopes)
        best: list[Value] = []
        best_fit = Fit.UNKNOWN
        for member in self._extensions[use.name]:
            receiver = _receiver_of(member)
            # `static void F(this A a)` is called on an instance. A static member of an `extension` block is not.
            extends_instances = "static" not in member.flags or receiver in member.parameters
            if receiver is None or extends_instances != owner.is_instance:
                continue
            if call is None and member.kind in FUNCTIONS:  # A property of an outside type may have the same name.
                continue
            if not scopes.sees_extension(use, member) or not scopes.accepts(use, member):
                continue
            wanted = binder.type_of(receiver)
            bindings: Bindings = {}
            binder.calls.unify(wanted, owner, bindings)
            extension = Value(member, bindings=bindings, receiver=owner)
            fit = binder.calls.fit(owner, wanted)
            if fit <= Fit.UNKNOWN or fit < best_fit:
                continue
            if call and not binder.calls.takes_arguments(extension, call):
                continue
            if fit > best_fit:
                best, best_fit = [], fit
            best.append(extension)
        return best

    @cached_property
    def _extensions(self) -> dict[str, list[Definition]]:
        return by_name(filter(_receiver_of, self.binder.all_definitions()))


class CSharpCalls(Calls):
    widenings: ClassVar = {
        "sbyte": ("short", "int", "long", "float", "double", "decimal"),
        "byte": ("short", "ushort", "int", "uint", "long", "ulong", "float", "double", "decimal"),
        "short": ("int", "long", "float", "double", "decimal"),
        "ushort": ("int", "uint", "long", "ulong", "float", "double", "decimal"),
        "char": ("ushort", "int", "uint", "long", "ulong", "float", "double", "decimal"),
        "int": ("long", "float", "double", "decimal", "ValueType"),
        "uint": ("long", "ulong", "float", "double", "decimal"),
        "long": ("float", "double", "decimal"),
        "ulong": ("float", "double", "decimal"),
        "float": ("double",),
        "double": (),
        "decimal": (),
        "bool": ("ValueType",),
    }
    narrow_integers = ("byte", "sbyte", "short", "ushort", "uint", "ulong")
    top_type = "Object"

    def callable(self, value: Value | None, call: Expression | None = None) -> Value | None:
        """A delegate is its own signature, also behind `Invoke` or inside an `Expression<>`."""
        if value and value.target is _INVOKE:
            value = value.argument(0)
        if value and name_of(value) == "Expression":
            value = value.argument(0)
        if value and value.has_flag("delegate"):
            return value._replace(bindings=self.binder.members.bindings(value))
        return super().callable(value, call)

    def fit(self, given: Value | None, wanted: Value | None) -> float:
        """Null suits no struct, and an `int` suits an `int?`."""
        if given is None or wanted is None:
            return Fit.UNKNOWN
        if given.target is NULL:
            return Fit.IMPOSSIBLE if _is_struct(wanted) else Fit.UNKNOWN
        if _is_nullable(wanted) and not _is_nullable(given):
            return super().fit(given, wanted.argument(0)) * _NULLABLE_FACTOR
        return super().fit(given, wanted)

    def result(self, call: Expression) -> Value | None:
        callee = call.inner
        if callee is None and call.form == "new":  # `new()` makes what its place asks for.
            return self.expected(call)
        if callee and callee.form == "use" and callee.name == "nameof":
            return self.binder.builtin_instance("String")
        return super().result(call)

    def callee(self, call: Expression) -> Value | None:
        """`new()`, `: base()` and `: this()` run a constructor too."""
        if call.form == "new":
            made = self.binder.value(call.inner or call)
            if made and made.definition and not made.has_flag("delegate"):
                return self.constructor(made, call)
        return super().callee(call)


class CSharpBinder(Binder):
    scopes_class = CSharpScopes
    members_class = CSharpMembers
    calls_class = CSharpCalls
    operations: ClassVar = {"element": ("GetEnumerator", "Current"), "index": (INDEXER,), "await": ("Result",)}
    standard_packages = ("System",)

    def bind(self, use: Expression) -> list[Value]:
        """`[Audit]` means `AuditAttribute`, if there is one. `System.Func<A>` means the `Func` of that arity."""
        if "attribute" in use.flags:
            found = super().bind(dataclasses.replace(use, name=f"{use.name}Attribute"))
            if any(value.definition for value in found):
                return found
        found = super().bind(use)
        if not any(self._has_other_arity(value, use) for value in found):
            return found
        with_same_arity = [value for value in found if not self._has_other_arity(value, use)]
        return with_same_arity or self.scopes.undeclared(use)

    def _has_other_arity(self, value: Value, use: Expression) -> bool:
        """Whether a value is one of our library's types that was found by its name alone, and does not suit a use."""
        found = value.definition
        if found is None or not found.file.is_library or found.kind not in TYPES:
            return False
        return not self.scopes.accepts(use, found)

    def targets(self, use: Expression) -> list[Definition]:
        return with_other_bodies(super().targets(use), _have_same_head)

    def other_spellings(self, definition: Definition) -> Sequence[str]:
        """The class `AuditAttribute` may be written `Audit`."""
        short = definition.name.removesuffix("Attribute")
        if definition.kind in TYPES and short and short != definition.name:
            return [short]
        return []

    def builtin(self, name: str) -> Value:
        declared = self.scopes.namespaces[LIBRARY].get(name)
        return Value(declared[0]) if declared else super().builtin(name)

    def outside(self, name: str) -> Value:
        last_name = name.rpartition(".")[2]
        is_known = last_name in self.scopes.namespaces[LIBRARY] or last_name in SAME_TYPES
        if is_known and name.startswith("System."):
            return self.builtin(SAME_TYPES.get(last_name, last_name))
        return super().outside(name)

    def package_name(self, module: str) -> str:
        return ".".join(split_name(module)[:_PACKAGE_PARTS])

    def evaluate(self, expression: Expression) -> Value | None:
        """Adds the rules for nullable values: `A?`, branches of which one is nullable, and `a ?? b`."""
        if expression.form == "builtin" and expression.name == "Nullable":
            inner = self.instance(expression.inner)
            if inner is None or not _is_struct(inner):  # For a class, `A?` is the same type as `A`.
                return inner
        elif expression.form == "union":
            choices = list(map(self.value, expression.parts))
            if all(choices):
                return next(filter(_is_nullable, choices), None) or union(choices)
        elif expression.form == "group" and expression.name == "coalescing":
            return self._coalesced(*map(self.value, expression.parts))
        return super().evaluate(expression)

    def _coalesced(self, first: Value | None, second: Value | None) -> Value | None:
        """The type of `first ?? second`: that of the second if the first converts to it."""
        if first and _is_nullable(first):
            first = first.argument(0)
        return second if self.calls.fit(first, second) > Fit.UNKNOWN else first

    def infer(self, definition: Definition) -> Value | None:
        """`out var a` has the type of the parameter that takes it."""
        if "declared" not in definition.flags or definition.type:
            return super().infer(definition)
        for expression in definition.file.expressions:
            if expression.start == definition.span.start and expression.form == "cast":
                return self.calls.expected(expression)
        return None


def _receiver_of(member: Definition) -> Definition | None:
    """The parameter that says what an extension member extends: its own `this`, or its `extension` block's."""
    if member.parameters and "receiver" in member.parameters[0].flags:
        return member.parameters[0]
    block = member.scope.owner
    if block and "extends" in block.flags and block.parameters and member.signature:
        return block.parameters[0]
    return None


def _have_same_head(first: Definition, second: Definition) -> bool:
    return first.checksum == second.checksum


def _is_nullable(value: Value | None) -> bool:
    return name_of(value) == "Nullable"


def _is_struct(value: Value) -> bool:
    name = name_of(value)
    return name in _STANDARD_STRUCTS or name in CSharpCalls.widenings or value.has_flag("struct")


def _is_project_interface_method(member: Value) -> bool:
    """Whether a member is a method of one of the project's interfaces, and not of our library's."""
    if member.definition is None or member.kind not in FUNCTIONS or name_of(member):
        return False
    owner = member.definition.scope.owner
    return owner is not None and owner.kind == "interface"
