"""Where Java's rules for names differ from the general ones."""

from typing import ClassVar

from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPE_NAMES, Definition, Expression, Scope
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.values import Namespace, Outside, Value

# As in `org.apache.commons`.
_PACKAGE_PARTS = 3


class JavaScopes(Scopes):
    def look_up(self, use: Expression) -> list[Value]:
        """The path of an import starts at a top-level package, whatever else has that name."""
        if "label" in use.flags:  # After `case` it may be a constant of the switch's enum, which we do not follow.
            return []
        if use.scope.kind != "file" or not use.is_in_import:
            return super().look_up(use)
        if (use.name,) in self.namespaces:
            return [Value(Namespace((use.name,)))]
        return [self.binder.outside(use.name)]

    def accepts(self, use: Expression, definition: Definition) -> bool:
        """Types, methods and fields may share a name."""
        if definition.kind == "constructor":
            return False
        if "any" in use.flags:
            return True
        if "type" in use.flags:
            return definition.kind in TYPE_NAMES
        return (definition.kind in FUNCTIONS) == ("call" in use.flags)

    def in_packages(self, scope: Scope, use: Expression) -> list[Value]:
        """A package offers its types, but not its subpackages."""
        if "call" not in use.flags:
            types = [value for value in self.in_namespace(self.path_of(scope), use.name, use) if value.definition]
            if types:
                return types
        return self.in_wildcards(scope, use)

    def undeclared(self, use: Expression) -> list[Value]:
        found = super().undeclared(use)
        if not found and use.name.istitle():  # By custom it is a class, such as `System`.
            return [Value(Outside(use.name))]
        return found


class JavaMembers(Members):
    implicit_members = ("toString", "equals", "hashCode", "clone", "finalize")

    def missing(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        """Every type has the members of `Object`."""
        if owner.kind == "enum" and name == "values":  # The compiler adds it, so our `Enum` has it by another name.
            return self.declared(owner, "valuesOf")
        return self.declared(self.binder.builtin_instance("Object"), name) or super().missing(owner, name, use)

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        """A method that an outside base calls is taken to say `@Override`."""
        return self.is_run_by_language(member) or ("override" in member.flags and self.has_foreign_base(owner))


class JavaCalls(Calls):
    widenings: ClassVar = {
        "byte": ("short", "int", "long", "float", "double", "Byte", "Number"),
        "short": ("int", "long", "float", "double", "Short", "Number"),
        "char": ("int", "long", "float", "double", "Character"),
        "int": ("long", "float", "double", "Integer", "Number"),
        "long": ("float", "double", "Long", "Number"),
        "float": ("double", "Float", "Number"),
        "double": ("Double", "Number"),
        "boolean": ("Boolean",),
        "Byte": ("byte",),
        "Short": ("short",),
        "Character": ("char",),
        "Integer": ("int",),
        "Long": ("long",),
        "Float": ("float",),
        "Double": ("double",),
        "Boolean": ("boolean",),
    }
    top_type = "Object"

    def callable(self, value: Value | None, call: Expression | None = None) -> Value | None:
        """A lambda stands for the one abstract method of an interface."""
        if value is None or value.definition is None or value.kind != "interface":
            return super().callable(value, call)
        members = self.binder.members
        for method in members.all_members(value.definition):
            if "abstract" in method.flags:
                return next((found for found in members.declared(value, method.name) if found.target is method), None)
        return None


class JavaBinder(Binder):
    scopes_class = JavaScopes
    members_class = JavaMembers
    calls_class = JavaCalls
    operations: ClassVar = {"element": ("iterator", "next"), "index": ("iterator", "next")}
    standard_packages = ("java", "javax", "jdk", "sun")

    def bind(self, use: Expression) -> list[Value]:
        """Of the overloads that a method reference names, it means those that fit the interface which it stands for."""
        overloads = super().bind(use)
        if len(overloads) < 2 or "reference" not in use.flags:
            return overloads
        signature = self.calls.callable(self.calls.expected(use))
        if signature is None:
            return overloads
        count = len(self.calls.parameters(signature))
        return [method for method in overloads if self._argument_count(method) == count] or overloads

    def _argument_count(self, method: Value) -> int:
        """How many arguments a method takes as a reference. `Row::size` takes its receiver as the first."""
        count = len(self.calls.parameters(method))
        if self.calls.is_bound(method) or method.has_flag("static"):
            return count
        return count + 1

    def builtin(self, name: str) -> Value:
        declared = self.scopes.namespaces.get(("java", "lang"), {}).get(name)
        return Value(declared[0]) if declared else super().builtin(name)

    def outside(self, name: str) -> Value:
        """The library declares its types in one file, whichever package of `java` has them."""
        last_name = name.rpartition(".")[2]
        if name.startswith("java.") and last_name[0].isupper():
            return self.builtin(last_name)
        return super().outside(name)

    def package_name(self, module: str) -> str:
        package = [part for part in module.split(".") if part.islower()]
        return ".".join(package[:_PACKAGE_PARTS])

    def evaluate(self, expression: Expression) -> Value | None:
        if expression.form == "literal" and expression.name in ("Array", "Class"):  # `new Row[1]` and `Row.class`
            return self.builtin_instance(expression.name, self.instance(expression.inner))
        return super().evaluate(expression)
