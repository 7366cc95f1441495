"""Where the rules for names in TypeScript and JavaScript differ from the general ones."""

from collections.abc import Sequence
from typing import ClassVar

from seqthink_codegraph.languages.javascript.commonjs import DEFAULT_EXPORT
from seqthink_codegraph.languages.javascript.reading import CALL_MEMBER
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPE_NAMES, Definition, Expression, Scope
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.values import NULL, Module, Outside, Value, as_self, class_of, instance_of, union
from seqthink_codegraph.symbols.vocabulary import Kind

_ONLY_TYPES: frozenset[Kind] = frozenset(("interface", "alias", "type_parameter"))
# What these give may well be one of the project's types, so it is unknown and not outside.
_TYPE_FUNCTIONS = ("ReturnType", "InstanceType", "Awaited", "Extract", "Exclude", "Parameters", "ThisType", "Object")


class ScriptScopes(Scopes):
    shares_namespaces = False
    sees_members = "never"
    declares_in_order = False

    def visible(self, declared: list[Definition], use: Expression) -> list[Definition]:
        """`export { a } from "b"` and `exports.a = ...` bind no name in their own file."""
        visible = []
        for definition in declared:
            if "inner" in definition.flags or not definition.has_any("exported", "commonjs"):
                visible.append(definition)
        return visible

    def accepts(self, use: Expression, definition: Definition) -> bool:
        """A type and a value may share a name."""
        if "any" in use.flags or definition.file.is_library:
            return True
        if "type" in use.flags:
            return definition.kind in TYPE_NAMES
        return definition.kind not in _ONLY_TYPES

    def follow(self, definition: Definition) -> list[Value]:
        """`require` gives what `module.exports` was set to, as well as the module."""
        found = super().follow(definition)
        is_require = definition.value is not None and definition.value.form == "load"
        if is_require and found and isinstance(found[0].target, Module):
            return self.in_module(found[0].target.path, DEFAULT_EXPORT) + found
        return found

    def undeclared(self, use: Expression) -> list[Value]:
        if "type" in use.flags and use.name in _TYPE_FUNCTIONS:
            return []
        return super().undeclared(use)


class ScriptMembers(Members):
    implicit_members = ("toString", "toJSON", "valueOf", "then")

    def own(self, definition: Definition, name: str) -> list[Definition]:
        """`this.a = 1` defines a member only where the class does not declare it."""
        members = super().own(definition, name)
        return [member for member in members if "attribute" not in member.flags] or members

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        has_symbol_as_name = member.name.startswith("[")  # As `[Symbol.iterator]` has.
        return has_symbol_as_name or super().runs_implicitly(member, owner)

    def is_matched_by_shape(self, member: Definition) -> bool:
        owner = member.scope.owner
        return owner is not None and (owner.kind == "interface" or owner.kind == "object")

    def declared(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """A static member and an instance's may share a name."""
        found = super().declared(owner, name, use)
        if owner.kind != "class":
            return found
        wants_static = not owner.is_instance
        return [member for member in found if member.has_flag("static") == wants_static] or found

    def missing(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        if name == "prototype" and not owner.is_instance:
            return [owner._replace(is_instance=True)]
        return super().missing(owner, name, use)

    def self_of(self, scope: Scope) -> Value | None:
        """`this` comes from a `this` parameter, or else from the nearest type or function that is not an arrow."""
        for around in scope.outwards():
            for declared in around.file.named.get("", ()):
                if declared.kind == "this" and declared.scope is around:
                    return self.binder.instance(declared.type)
            owner = around.owner
            if owner is None or _is_arrow_function(owner):
                continue
            if owner.kind == "object" and around is not scope:
                continue  # An arrow function in an object literal has the `this` from around that.
            is_written_in_type = owner.kind == "method" and not owner.owner
            value = super().self_of(owner.scope if is_written_in_type else around)
            return class_of(value) if "static" in owner.flags else value
        return None


class ScriptCalls(Calls):
    has_overloads = False
    call_member = CALL_MEMBER
    constructor_name = "constructor"

    def callee(self, call: Expression) -> Value | None:
        if call.inner and call.inner.form == "super":
            base = self.binder.value(call.inner)
            return self.constructor(base, call) if base else None
        return super().callee(call)


class ScriptBinder(Binder):
    scopes_class = ScriptScopes
    members_class = ScriptMembers
    calls_class = ScriptCalls
    operations: ClassVar = {"element": ("element",), "index": ("indexed",), "await": ("awaited",)}

    def counterparts(self, definition: Definition) -> Sequence[Definition]:
        """Follows a definition that its file hands out under its own name, as a hook does with `return { dim }`.

        That adds the key, and each variable that takes it under the same name, as `const { dim } = useLamp()` does.
        """
        found = [definition]
        keys = [key for key in definition.file.named[definition.name] if self._is_set_to(key, found) and key.is_member]
        if not keys:
            return found
        found += keys
        for file in self.files_mentioning(definition.name):
            for namesake in file.named.get(definition.name, ()):
                if namesake not in found and self._is_set_to(namesake, keys):
                    found.append(namesake)
        return found

    def _is_set_to(self, variable: Definition, originals: list[Definition]) -> bool:
        """Whether a variable's value is nothing but the name of one of some definitions."""
        value = variable.value
        if variable.kind != "variable" or value is None or value.name != variable.name:
            return False
        return value.form in ("use", "member") and any(target in originals for target in self.targets(value))

    def evaluate(self, expression: Expression) -> Value | None:
        """Adds the element type of `[a, b]`, the rules for `this`, what is promised for later, and `a["b"]`."""
        if expression.form == "literal" and expression.name == "Array":
            element = union(map(self.value, expression.parts)) if expression.parts else None
            return self.builtin_instance("Array", element)
        if expression.form == "self" and expression.name != "type":
            return as_self(self.members.self_of(_outside_object_literals(expression.scope)))
        value = super().evaluate(expression)
        if "later" in expression.flags:
            return self.builtin_instance("Promise", value)
        if value is None and "quoted" in expression.flags:  # `table["a"]` is no member if the table takes any key.
            return self.operate_on_choices("index", self.value(expression.inner))
        if expression.form == "new" and value and value.kind == "alias":
            return instance_of(self.apply(value, ()))
        return value

    def operate(self, operation: str, operand: Value) -> Value | None:
        """Awaiting what is no promise gives itself, but an outside value may be a promise of anything."""
        if operation == "await" and operand.target is not self.builtin("Promise").target:
            return None if isinstance(operand.target, Outside) else operand
        return super().operate(operation, operand)

    def infer(self, definition: Definition) -> Value | None:
        """`let a = null` says nothing about what the variable will hold."""
        value = super().infer(definition)
        return None if value and value.target is NULL else value


def _is_arrow_function(definition: Definition) -> bool:
    return definition.kind in FUNCTIONS and not definition.name and "unbound" not in definition.flags


def _outside_object_literals(scope: Scope) -> Scope:
    """`this` in `{ a: this.b }` is not the literal."""
    while scope.owner and scope.owner.kind == "object" and scope.parent:
        scope = scope.parent
    return scope
