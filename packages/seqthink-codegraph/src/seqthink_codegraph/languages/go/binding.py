"""Where Go's rules for names differ from the general ones."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname

from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, Definition, Expression, Facts
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.scopes import Path, Scopes
from seqthink_codegraph.symbols.values import TUPLE, Namespace, Outside, Value, instance_of, substituted

_LAST_NAME = re.compile(r"(\w+)(?:[./]v\d+)?$")
_PREDECLARED = re.compile(r"any|bool|byte|error|rune|string|u?int\d*|uintptr|float\d+|new|make|append")
_CONTAINERS = (Outside("slice"), Outside("map"), Outside("chan"))
# The methods of the standard interfaces, which outside code calls.
_STANDARD_METHOD = re.compile(
    r"(?:Go)?String|Error|Unwrap|Is|As|Format|Read\w*|Write\w*|Close|Seek|Len|Less|Swap|Push|Pop|Scan|Value|Set"
    r"|(?:Unm|M)arshal\w*|ServeHTTP|RoundTrip"
)


class GoScopes(Scopes):
    sees_members = "never"

    def home(self, file: Facts) -> Path:
        return (f"{dirname(file.path) or '.'}:{file.package}",)

    def is_offered(self, definition: Definition, use: Expression | None) -> bool:
        is_hidden = use and definition.file.path.endswith("_test.go") and not use.scope.file.path.endswith("_test.go")
        return not is_hidden and definition.kind != "import"

    def follow(self, definition: Definition) -> list[Value]:
        links = self.binder.project.import_links[definition.file.path]
        link = next(one for one in links if one.source.module == definition.module)
        if link.leads_to == "namespace" and link.target in self._packages:
            return [Value(Namespace((f"{link.target}:{self._packages[link.target]}",)))]
        return [] if link.leads_to == "nowhere" else [self.binder.outside(definition.module)]

    def undeclared(self, use: Expression) -> list[Value]:
        if package := self._unnamed_imports(use.scope.file).get(use.name):
            return [package]
        return [Value(Outside(use.name))] if _PREDECLARED.fullmatch(use.name) else []

    def _unnamed_imports(self, file: Facts) -> dict[str, Value]:
        """Each goes by the name in its package clause. For an outside package, the path must do."""
        if file not in self._unnamed:
            imports = (one for one in file.named.get("", ()) if one.kind == "import" and "blank" not in one.flags)
            self._unnamed[file] = {_name_of(value): value for one in imports for value in self.imported(one)}
        return self._unnamed[file]

    @cached_property
    def _unnamed(self) -> dict[Facts, dict[str, Value]]:
        return {}

    @cached_property
    def _packages(self) -> dict[str, str]:
        """The name of the package that can be imported from each folder."""
        files = (file for file in self.binder.files if file.package != "main" and not file.package.endswith("_test"))
        counts = Counter((dirname(file.path) or ".", file.package) for file in files)
        return dict(pair for pair, _ in reversed(counts.most_common()))


class GoMembers(Members):
    def bases(self, definition: Definition) -> list[Value]:
        bases = super().bases(definition)
        made_from = bases[0].definition if bases and definition.name and definition.kind != "type_parameter" else None
        if made_from and made_from.name:  # `type A B` has the fields of B, but none of its methods.
            underlying = self.lineage(made_from)[1:2]
            return [substituted(one, self.bindings(bases[0])) or one for one in underlying]
        return bases

    def lineage(self, definition: Definition) -> list[Value]:
        """Embedded types promote their members, the shallowest first."""
        if definition not in self._lineages:
            found = self._lineages[definition] = [Value(definition, (), True)]
            for ancestor in found:  # The list grows while it is read.
                bases = self.bases(ancestor.definition) if ancestor.definition else []
                for base in (substituted(one, self.bindings(ancestor)) or one for one in bases):
                    if all(one.target != base.target for one in found):
                        is_same_depth = base.definition and not base.definition.name
                        found.insert(found.index(ancestor) + 1 if is_same_depth else len(found), base)
        return self._lineages[definition]

    def underlying(self, value: Value) -> Value:
        named = value.definition
        above = self.lineage(named)[1:2] if named and named.name and named.kind not in FUNCTIONS else []
        return (substituted(above[0], self.bindings(value)) or value) if above else value

    def overridden(self, member: Definition) -> list[Definition]:
        """A type implements each interface whose methods it has."""
        owner = self.owner_of(member) if member.owner else None
        declared = self._interface_methods.get(member.name, ()) if owner else ()
        return [one for one in declared if owner and one.scope.owner and self._implements(owner, one.scope.owner)]

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        return bool(_STANDARD_METHOD.fullmatch(member.name))

    def _implements(self, value: Value, interface: Definition) -> bool:
        for wanted in (one for one in self.all_members(interface) if one.kind == "method"):
            given = next((one.definition for one in self.declared(value, wanted.name)), None)
            if not (given and self._has_signature_of(given, wanted)):
                return False
        return True

    def _has_signature_of(self, one: Definition, other: Definition) -> bool:
        if len(one.parameters) != len(other.parameters) or (one.type is None) != (other.type is None):
            return False
        pairs = zip((one, *one.parameters), (other, *other.parameters), strict=True)
        types = ((self.binder.type_of(mine), self.binder.type_of(theirs)) for mine, theirs in pairs)
        return all(
            not (_is_comparable(a) and _is_comparable(b)) or (a and b and a.target == b.target) for a, b in types
        )

    @cached_property
    def _interface_methods(self) -> dict[str, list[Definition]]:
        by_name: dict[str, list[Definition]] = {}
        for one in (one for file in self.binder.files for one in file.definitions):
            if one.kind == "method" and not one.owner:
                by_name.setdefault(one.name, []).append(one)
        return by_name


class GoCalls(Calls):
    has_overloads = False

    def callable(self, value: Value | None, call: Expression | None = None) -> Value | None:
        return super().callable(value and _underlying(self.binder, value), call)

    def result(self, call: Expression) -> Value | None:
        callee = self.binder.value(call.inner)
        if callee and callee.target in (Outside("new"), Outside("make"), Outside("append")) and len(call.parts) > 1:
            return self.binder.instance(call.parts[1])
        if callee and callee.target in _CONTAINERS:
            return instance_of(callee)
        return super().result(call)


class GoBinder(Binder):
    scopes_class = GoScopes
    members_class = GoMembers
    calls_class = GoCalls

    def bind(self, use: Expression) -> list[Value]:
        if "key" not in use.flags:
            return super().bind(use)
        literal = self._literal_around(use.context)
        if literal and _underlying(self, literal).target in _CONTAINERS:
            return super().bind(use)
        return self.members.find(literal, use.name, use) if literal else []

    def evaluate(self, expression: Expression) -> Value | None:
        base = self.value(expression.inner) if expression.form == "generic" else None
        if base and base.is_instance:  # `handlers[kind](x)` parses as a conversion.
            return self.operate(Expression("operation", "index", 0, 0, expression.scope), base)
        return super().evaluate(expression)

    def operate(self, operation: Expression, operand: Value) -> Value | None:
        name = operation.name
        if name.isdigit():  # As in `value, ok := table[key]`, if it is no tuple.
            return operand.argument(int(name)) if operand.target is TUPLE else operand if name == "0" else None
        container = _underlying(self, operand)
        if container.target not in _CONTAINERS:
            return operand if operand.kind in FUNCTIONS and name == "index" else None
        key = None if container.target == Outside("slice") else container.argument(0)
        element = container.arguments[-1]
        return {"index": element, "key": key, "range": Value(TUPLE, (key, element), True)}[name]

    def completed_files(self, file: Facts) -> Iterator[str]:
        yield from super().completed_files(file)
        if "init" in file.top.names:
            names = self.scopes.namespaces[self.scopes.home(file)]
            yield from {one.file.path for declared in names.values() for one in declared}

    def _literal_around(self, part: Expression | Definition | None) -> Value | None:
        """The type of the composite literal that something is an element of. An inner one may leave its type out."""
        literal = part.context if isinstance(part, Expression) and part.form == "tuple" else part
        whole = literal.context if isinstance(literal, Expression) else None
        if not isinstance(whole, Expression):
            return None
        if whole.form == "new":
            return self.value(whole)
        outer = self._literal_around(whole)
        container = outer and _underlying(self, outer)
        if not (container and container.target in _CONTAINERS):
            return None
        return container.arguments[0 if whole.form == "tuple" and whole.inner is literal else -1]


def _underlying(binder: Binder, value: Value) -> Value:
    assert isinstance(binder.members, GoMembers)
    return binder.members.underlying(value)


def _is_comparable(value: Value | None) -> bool:
    """Type parameters and types without a name can be the same and yet be written in different places."""
    return bool(value and value.kind != "type_parameter" and (not value.definition or value.definition.name))


def _name_of(package: Value) -> str:
    target = package.target
    name = _LAST_NAME.search(target.path[0] if isinstance(target, Namespace) else getattr(target, "name", ""))
    return name[1] if name else ""
