"""Where the rules for names in TypeScript and JavaScript differ from the general ones."""

from typing import ClassVar

from seqthink_codegraph.languages.javascript.reading import CALL_MEMBER
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPE_NAMES, Definition, Expression, Scope
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.values import NULL, Module, Outside, Value, instance_of, union

_ONLY_TYPES = ("interface", "alias", "type_parameter")
_TYPE_FUNCTIONS = ("ReturnType", "InstanceType", "Awaited", "Extract", "Exclude", "Parameters", "ThisType", "Object")


class ScriptScopes(Scopes):
    shares_namespaces = False
    sees_members = "never"
    declares_in_order = False

    def visible(self, declared: list[Definition], use: Expression) -> list[Definition]:
        return [one for one in declared if one.flags.isdisjoint(("exported", "commonjs")) or "inner" in one.flags]

    def accepts(self, use: Expression, definition: Definition) -> bool:
        if "any" in use.flags or self.binder.is_library(definition):
            return True
        return definition.kind in TYPE_NAMES if "type" in use.flags else definition.kind not in _ONLY_TYPES

    def follow(self, definition: Definition) -> list[Value]:
        found = super().follow(definition)
        if definition.value and definition.value.form == "load" and found and isinstance(found[0].target, Module):
            return self.in_module(found[0].target.path, "default") + found  # What `module.exports` was set to.
        return found

    def undeclared(self, use: Expression) -> list[Value]:
        return [] if "type" in use.flags and use.name in _TYPE_FUNCTIONS else super().undeclared(use)


class ScriptMembers(Members):
    def own(self, definition: Definition, name: str) -> list[Definition]:
        found = super().own(definition, name)
        return [one for one in found if "attribute" not in one.flags] or found

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        is_protocol = member.name.startswith("[") or member.name in ("toString", "toJSON", "valueOf", "then")
        return is_protocol or super().runs_implicitly(member, owner)

    def is_matched_by_shape(self, member: Definition) -> bool:
        return member.scope.owner is not None and member.scope.owner.kind in ("interface", "object")

    def declared(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        found = super().declared(owner, name, use)
        if owner.kind != "class":
            return found
        fitting = [one for one in found if one.definition and ("static" in one.definition.flags) != owner.is_instance]
        return fitting or found

    def missing(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        if name == "prototype" and not owner.is_instance:
            return [owner._replace(is_instance=True)]
        return super().missing(owner, name, use)

    def self_of(self, scope: Scope) -> Value | None:
        for around in scope.outwards():
            one = around.owner
            declared = (each for each in around.file.named.get("", ()) if each.kind == "this" and each.scope is around)
            if this := next(declared, None):
                return self.binder.instance(this.type)
            if one and (one.name or one.kind not in FUNCTIONS or "unbound" in one.flags):
                is_method = one.kind == "method" and not one.owner
                if one.kind == "object" and around is not scope:
                    continue  # An arrow function in an object literal has the `this` from around that.
                value = super().self_of(one.scope if is_method else around)
                return value._replace(is_instance=False) if value and "static" in one.flags else value
        return None


class ScriptCalls(Calls):
    has_overloads = False
    call_member = CALL_MEMBER
    constructor_name = "constructor"

    def callee(self, call: Expression) -> Value | None:
        value = self.binder.value(call.inner)
        if value and call.inner and call.inner.form == "super":
            return self.constructor(value, call)
        return super().callee(call)


class ScriptBinder(Binder):
    scopes_class = ScriptScopes
    members_class = ScriptMembers
    calls_class = ScriptCalls
    operations: ClassVar = {"element": ("element",), "index": ("indexed",), "await": ("awaited",)}

    def evaluate(self, expression: Expression) -> Value | None:
        if expression.form == "literal" and expression.name == "Array":
            element = union(map(self.value, expression.parts)) if expression.parts else None
            return self.builtin("Array")._replace(arguments=(element,), is_instance=True)
        if expression.form == "self" and expression.name != "type":
            value = self.members.self_of(_outside_object_literals(expression.scope))
            return value and value._replace(is_self=True)
        value = super().evaluate(expression)
        if expression.form == "load" and "later" in expression.flags:
            return self.builtin("Promise")._replace(arguments=(value,), is_instance=True)
        if expression.form == "new" and value and value.kind == "alias":
            return instance_of(self.apply(value, ()))
        return value

    def operate(self, operation: Expression, operand: Value) -> Value | None:
        if operation.name == "await" and operand.target is not self.builtin("Promise").target:
            return None if isinstance(operand.target, Outside) else operand
        return super().operate(operation, operand)

    def infer(self, definition: Definition) -> Value | None:
        value = super().infer(definition)
        # `let a = null` says nothing about what it will hold.
        return None if value and value.target is NULL else value


def _outside_object_literals(scope: Scope) -> Scope:
    while scope.owner and scope.owner.kind == "object" and scope.parent:
        scope = scope.parent
    return scope
