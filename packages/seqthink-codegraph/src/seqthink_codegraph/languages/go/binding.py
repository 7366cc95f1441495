"""Where Go's rules for names differ from the general ones."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import dirname

from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPE_NAMES, Definition, Expression, Facts, by_name
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.values import TUPLE, Namespace, Outside, Path, Value, instance_of, substituted

# The name at the end of a package's path, before any version: `yaml` in `gopkg.in/yaml.v3`.
_LAST_NAME = re.compile(r"(\w+)(?:[./]v\d+)?$")
_PREDECLARED = re.compile(r"any|bool|byte|error|rune|string|u?int\d*|uintptr|float\d+|new|make|append")
_SLICE = Outside("slice")
_CONTAINERS = (_SLICE, Outside("map"), Outside("chan"))
# These give a value of their first argument's type.
_MAKERS = (Outside("new"), Outside("make"), Outside("append"))
# The methods of the standard interfaces, which outside code calls.
_STANDARD_METHOD = re.compile(
    r"(?:Go)?String|Error|Unwrap|Is|As|Format|Read\w*|Write\w*|Close|Seek|Len|Less|Swap|Push|Pop|Scan|Value|Set"
    r"|(?:Unm|M)arshal\w*|ServeHTTP|RoundTrip"
)


class GoScopes(Scopes):
    """A namespace's path has one part, `folder:package`, since a folder may also hold a package of tests."""

    sees_members = "never"

    def __init__(self, binder: Binder) -> None:
        super().__init__(binder)
        self._unnamed_imports: dict[Facts, dict[str, Value]] = {}

    def home(self, file: Facts) -> Path:
        return (f"{_folder_of(file)}:{file.package}",)

    def is_offered(self, definition: Definition, use: Expression | None) -> bool:
        """Imports stay in their file, and only tests see what a test file defines."""
        if definition.kind == "import":
            return False
        return use is None or _is_test(use.scope.file) or not _is_test(definition.file)

    def follow(self, definition: Definition) -> list[Value]:
        """An import brings in the package in its folder, or else an outside one."""
        links = self.binder.project.import_links[definition.file.path]
        link = next(link for link in links if link.source.module == definition.module)
        if link.leads_to == "nowhere":
            return []
        if link.leads_to == "namespace" and link.target in self._package_names:
            return [Value(Namespace((f"{link.target}:{self._package_names[link.target]}",)))]
        return [self.binder.outside(definition.module)]

    def undeclared(self, use: Expression) -> list[Value]:
        """The name of an imported package, or one of Go's predeclared names."""
        package = self._packages_imported_by(use.scope.file).get(use.name)
        if package:
            return [package]
        return [Value(Outside(use.name))] if _PREDECLARED.fullmatch(use.name) else []

    def declarations_of(self, definition: Definition) -> list[Definition]:
        """A field that embeds a type has that type's name."""
        return list(dict.fromkeys([*super().declarations_of(definition), *self.binder.counterparts(definition)]))

    def _packages_imported_by(self, file: Facts) -> dict[str, Value]:
        """The packages that a file imports without naming them, by the names that they give themselves."""
        if file not in self._unnamed_imports:
            packages = {}
            for definition in file.named.get("", ()):
                if definition.kind == "import" and "blank" not in definition.flags:
                    for package in self.imported(definition):
                        packages[_name_of_package(package)] = package
            self._unnamed_imports[file] = packages
        return self._unnamed_imports[file]

    @cached_property
    def _package_names(self) -> dict[str, str]:
        """The name of the package that can be imported from each folder: the one that most of its files give."""
        counts: Counter[tuple[str, str]] = Counter()
        for file in self.binder.files:
            if file.package != "main" and not file.package.endswith("_test"):
                counts[_folder_of(file), file.package] += 1
        names: dict[str, str] = {}
        for (folder, package), _ in counts.most_common():
            names.setdefault(folder, package)
        return names


class GoMembers(Members):
    """A named type's first ancestor is the nameless struct, interface or other type that it is made from."""

    def lineage(self, definition: Definition) -> list[Value]:
        """A type and all that it embeds, breadth first, since the shallowest member of a name is the one promoted."""
        if definition in self.lineages:
            return self.lineages[definition]
        lineage = self.lineages[definition] = [Value(definition, is_instance=True)]
        for position, ancestor in enumerate(lineage):  # The list grows while it is read.
            if ancestor.definition is None:
                continue
            for written in self._promoting_bases(ancestor.definition):
                base = substituted(written, self.bindings(ancestor)) or written
                if any(known.target == base.target for known in lineage):
                    continue
                if base.definition and not base.definition.name:  # A type's own struct is no deeper than the type.
                    lineage.insert(position + 1, base)
                else:
                    lineage.append(base)
        return lineage

    def _promoting_bases(self, definition: Definition) -> list[Value]:
        """The bases whose members a type gets. `type A B` has the fields of B, but none of its methods."""
        bases = self.bases(definition)
        if not bases or not definition.name or definition.kind == "type_parameter":
            return bases
        made_from = bases[0].definition
        if made_from is None or not made_from.name:  # As in `type A struct {}`.
            return bases
        if not self.ancestors(made_from):
            return []
        return [_underlying(self, bases[0])]

    def overridden(self, member: Definition) -> list[Definition]:
        """A type implements each interface whose methods it has."""
        owner = self.owner_of(member) if member.owner else None
        if owner is None:
            return []
        implemented = []
        for method in self._interface_methods.get(member.name, ()):
            if method.scope.owner and self._implements(owner, method.scope.owner):
                implemented.append(method)
        return implemented

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        return bool(_STANDARD_METHOD.fullmatch(member.name))

    def _implements(self, value: Value, interface: Definition) -> bool:
        """Whether a type has every method of an interface, each with the same signature."""
        for wanted in self.all_members(interface):
            if wanted.kind != "method":
                continue
            members = self.declared(value, wanted.name)
            given = members[0].definition if members else None
            if given is None or not self._have_same_signature(given, wanted):
                return False
        return True

    def _have_same_signature(self, first: Definition, second: Definition) -> bool:
        if len(first.parameters) != len(second.parameters) or (first.type is None) != (second.type is None):
            return False
        # The type of a function is its result.
        for mine, theirs in zip((first, *first.parameters), (second, *second.parameters), strict=True):
            if _are_known_to_differ(self.binder.type_of(mine), self.binder.type_of(theirs)):
                return False
        return True

    @cached_property
    def _interface_methods(self) -> dict[str, list[Definition]]:
        """The methods that interfaces declare, by name. Only these have no receiver."""
        definitions = self.binder.all_definitions()
        return by_name(method for method in definitions if method.kind == "method" and not method.owner)


class GoCalls(Calls):
    has_overloads = False

    def callable(self, value: Value | None, call: Expression | None = None) -> Value | None:
        """A value of `type Handler func()` is called as the function type behind it."""
        if value is None:
            return None
        return super().callable(_underlying(self.binder.members, value), call)

    def result(self, call: Expression) -> Value | None:
        callee = self.binder.value(call.inner)
        if callee and callee.target in _MAKERS and call.arguments:
            return self.binder.instance(call.arguments[0])
        if callee and callee.target in _CONTAINERS:  # A conversion, such as `[]byte(text)`.
            return instance_of(callee)
        return super().result(call)


class GoBinder(Binder):
    scopes_class = GoScopes
    members_class = GoMembers
    calls_class = GoCalls

    def bind(self, use: Expression) -> list[Value]:
        """The key in `T{key: 1}` is a field if T is a struct, and an ordinary name if T is a map or a slice."""
        if "key" not in use.flags:
            return super().bind(use)
        literal = self._literal_around(use.whole)
        if literal is None:
            return []
        if _underlying(self.members, literal).target in _CONTAINERS:
            return super().bind(use)
        return self.members.find(literal, use.name, use)

    def counterparts(self, definition: Definition) -> Sequence[Definition]:
        """A type, and the fields that embed it."""
        found = [definition]
        if definition.kind in TYPE_NAMES:
            for field in self._embedded_fields.get(definition.name, ()):
                written = field.type.inner if field.type and field.type.form == "generic" else field.type
                if written and definition in self.targets(written):
                    found.append(field)
        return found

    def evaluate(self, expression: Expression) -> Value | None:
        if expression.form == "generic":
            base = self.value(expression.inner)
            if base and base.is_instance:  # `handlers[kind](x)` parses as a conversion.
                return self.operate("index", base)
        return super().evaluate(expression)

    def operate(self, operation: str, operand: Value) -> Value | None:
        """Takes one of several results, or the key or element of a slice, map or channel. `range` gives both."""
        if operation.isdigit():
            if operand.target is TUPLE:
                return operand.argument(int(operation))
            return operand if operation == "0" else None  # As in `value, ok := table[key]`.
        container = _underlying(self.members, operand)
        if container.target not in _CONTAINERS:
            is_type_argument = operation == "index" and operand.kind in FUNCTIONS
            return operand if is_type_argument else None
        key = None if container.target == _SLICE else container.argument(0)
        element = container.arguments[-1]
        if operation == "range":
            return Value(TUPLE, (key, element), is_instance=True)
        return key if operation == "key" else element

    def completed_files(self, file: Facts) -> Iterator[str]:
        """An `init` function runs for every user of its package."""
        yield from super().completed_files(file)
        if "init" in file.top.names:
            for declared in self.scopes.namespaces[self.scopes.home(file)].values():
                yield from (definition.file.path for definition in declared)

    def _literal_around(self, part: Expression | None) -> Value | None:
        """The type of the composite literal that an element list, or a `key: value` pair in one, belongs to.

        An inner literal may leave its type out, as in `[]Point{{x: 1}}`.
        """
        elements = part.whole if part and part.form == "tuple" else part
        holder = elements.whole if elements else None
        if holder is None:
            return None
        if holder.form == "new":
            return self.value(holder)
        outer = self._literal_around(holder)
        container = _underlying(self.members, outer) if outer else None
        if container is None or container.target not in _CONTAINERS:
            return None
        is_key = holder.form == "tuple" and holder.inner is elements
        return container.arguments[0] if is_key else container.arguments[-1]

    @cached_property
    def _embedded_fields(self) -> dict[str, list[Definition]]:
        return by_name(definition for definition in self.all_definitions() if "embedded" in definition.flags)


def _underlying(members: Members, value: Value) -> Value:
    """The type that a named type is made from: the map for `type Index map[string]Row`. Any other is itself."""
    named = value.definition
    if named is None or not named.name or named.kind in FUNCTIONS:
        return value
    lineage = members.lineage(named)
    if len(lineage) < 2:
        return value
    return substituted(lineage[1], members.bindings(value)) or lineage[1]


def _are_known_to_differ(first: Value | None, second: Value | None) -> bool:
    if first is None or second is None:
        return False
    for definition in filter(None, (first.definition, second.definition)):
        if definition.kind == "type_parameter" or not definition.name:
            return False  # These can be the same, and yet be written in different places.
    return first.target != second.target


def _name_of_package(package: Value) -> str:
    """The name in a package's clause. For an outside package, the end of its path must do."""
    target = package.target
    path = ""
    if isinstance(target, Namespace):
        path = target.path[0]
    elif isinstance(target, Outside):
        path = target.name
    name = _LAST_NAME.search(path)
    return name[1] if name else ""


def _folder_of(file: Facts) -> str:
    return dirname(file.path) or "."


def _is_test(file: Facts) -> bool:
    return file.path.endswith("_test.go")
