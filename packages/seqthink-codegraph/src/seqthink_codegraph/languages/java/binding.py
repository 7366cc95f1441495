"""Where Java's rules for names differ from the general ones."""

from typing import ClassVar

from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPE_NAMES, Definition, Expression, Scope
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.values import Outside, Value, instance_of

_BOXES = {"int": "Integer", "char": "Character"} | {
    name: name.title() for name in ("boolean", "byte", "short", "long", "float", "double")
}


class JavaScopes(Scopes):
    imports_are_absolute = True

    def look_up(self, use: Expression) -> list[Value]:
        return [] if "label" in use.flags else super().look_up(use)

    def accepts(self, use: Expression, definition: Definition) -> bool:
        if "any" in use.flags or definition.kind == "constructor":
            return definition.kind != "constructor"
        if "type" in use.flags:
            return definition.kind in TYPE_NAMES
        return (definition.kind in FUNCTIONS) == ("call" in use.flags)

    def in_packages(self, scope: Scope, use: Expression) -> list[Value]:
        is_type = "call" not in use.flags
        found = self.in_namespace(self.path_of(scope), use.name, use) if is_type else []
        return [one for one in found if one.definition] or self.in_wildcards(scope, use.name, use)

    def undeclared(self, use: Expression) -> list[Value]:
        return super().undeclared(use) or ([Value(Outside(use.name))] if use.name.istitle() else [])


class JavaMembers(Members):
    def missing(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        if owner.kind == "enum" and name in ("values", "valueOf"):
            return self.declared(owner, f"{name}Of" if name == "values" else name)
        return self.declared(instance_of(self.binder.builtin("Object")) or owner, name) or super().missing(
            owner, name, use
        )

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        is_objects = member.name in ("toString", "equals", "hashCode", "clone", "finalize")
        return (
            is_objects or member.kind == "constructor" or ("override" in member.flags and self.has_foreign_base(owner))
        )


class JavaCalls(Calls):
    widenings: ClassVar = {
        "byte": "short int long float double Byte Number",
        "short": "int long float double Short Number",
        "char": "int long float double Character",
        "int": "long float double Integer Number",
        "long": "float double Long Number",
        "float": "double Float Number",
        "double": "Double Number",
        "boolean": "Boolean",
    } | {box: plain for plain, box in _BOXES.items()}
    top_type = "Object"

    def callable(self, value: Value | None, call: Expression | None = None) -> Value | None:
        """A lambda stands for the one abstract method of an interface."""
        if not (value and value.definition and value.kind == "interface"):
            return super().callable(value, call)
        members = self.binder.members
        method = next((one for one in members.all_members(value.definition) if "abstract" in one.flags), None)
        found = members.declared(value, method.name) if method else []
        return next((one for one in found if one.target is method), None)

    def choose_without_call(self, candidates: list[Value], use: Expression) -> list[Value]:
        """A method reference takes the parameters of the interface that it stands for, or their first as `this`."""
        wanted = self.callable(self.expected(use)) if "reference" in use.flags else None
        if not wanted:
            return candidates
        count = len(self.parameters(wanted))
        return [
            one
            for one in candidates
            if one.definition and len(one.definition.parameters) == count - (not self._has_receiver(one))
        ] or candidates

    def _has_receiver(self, method: Value) -> bool:
        return self.is_bound(method) or bool(method.definition and "static" in method.definition.flags)


class JavaBinder(Binder):
    scopes_class = JavaScopes
    members_class = JavaMembers
    calls_class = JavaCalls
    operations: ClassVar = {"element": ("iterator", "next"), "index": ("iterator", "next")}
    standard_packages = ("java", "javax", "jdk", "sun")

    def builtin(self, name: str) -> Value:
        declared = self.scopes.namespaces.get(("java", "lang"), {}).get(name)
        return Value(declared[0]) if declared else super().builtin(name)

    def outside(self, name: str) -> Value:
        """The library declares its types in one file, whichever package of `java` has them."""
        *package, own = name.split(".")
        return self.builtin(own) if package[:1] == ["java"] and own[0].isupper() else super().outside(name)

    def package_name(self, module: str) -> str:
        return ".".join([part for part in module.split(".") if part.islower()][:3])

    def evaluate(self, expression: Expression) -> Value | None:
        if expression.form == "literal" and expression.name in ("Array", "Class"):
            return Value(self.builtin(expression.name).target, (self.instance(expression.inner),), True)
        return super().evaluate(expression)
