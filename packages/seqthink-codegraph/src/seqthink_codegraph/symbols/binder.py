"""Says what each name in one language's files means. It works on demand, and remembers for as long as its graph lives.

A language subclasses `Binder`, `Scopes`, `Members` or `Calls` only where its rules differ from these.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, USES, VARIABLES, Definition, Expression, Facts
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.model import WHOLE_MODULE, Binding, Import, Link, Timing
from seqthink_codegraph.symbols.scopes import Scopes, split_name
from seqthink_codegraph.symbols.values import (
    EXACTLY,
    NULL,
    OUTSIDE_MEMBER,
    TUPLE,
    UNION,
    Outside,
    Value,
    instance_of,
    substituted,
    union,
)

if TYPE_CHECKING:
    from seqthink_codegraph.symbols.hooks.resolving import Resolver
    from seqthink_codegraph.symbols.project import Project


class Binder:
    binds: ClassVar[bool] = True
    scopes_class: ClassVar[type[Scopes]] = Scopes
    members_class: ClassVar[type[Members]] = Members
    calls_class: ClassVar[type[Calls]] = Calls
    operations: ClassVar[Mapping[str, Sequence[str]]] = {}
    """For each operation, such as taking an element, the members that are read or called in turn to carry it out."""
    standard_packages: ClassVar[tuple[str, ...]] = ()
    """The top-level packages that come with the language."""

    def __init__(self, project: Project, paths: Sequence[str], resolver: Resolver, library: Sequence[Facts]) -> None:
        self.project = project
        self.paths = paths
        self.resolver = resolver
        self.library = library
        self.scopes = self.scopes_class(self)
        self.members = self.members_class(self)
        self.calls = self.calls_class(self)
        self._meanings: dict[Expression, Sequence[Value]] = {}
        self._values: dict[Expression | Definition, Value | None] = {}

    @cached_property
    def files(self) -> list[Facts]:
        """All of the project's in this language."""
        return self.project.facts_of(self.paths)

    def is_library(self, definition: Definition) -> bool:
        return definition.file.path[0] == "/"

    def targets(self, use: Expression) -> list[Definition]:
        """The project's definitions that a use is known to mean."""
        meanings = self.known_meanings(use)
        found = [one.target for one in meanings if type(one.target) is Definition and not self.is_library(one.target)]
        if len(found) > 1:
            found = [one for one in dict.fromkeys(found) if "declaration" not in one.flags] or found
            is_ambiguous = sum(one.kind in FUNCTIONS for one in found) > 1 and self.calls.has_overloads
            return [] if is_ambiguous else found
        return found

    def known_meanings(self, use: Expression) -> Sequence[Value]:
        """For queries: a chain of thousands of steps counts as unknown."""
        try:
            return self.meanings(use)
        except RecursionError:
            return ()

    def known_value(self, expression: Expression | None) -> Value | None:
        try:
            return self.value(expression)
        except RecursionError:
            return None

    def preferred(self, declared: list[Definition]) -> list[Definition]:
        """Without those that the usual build leaves out in favour of another of these."""
        active = [one for one in declared if not self.is_inactive(one)] if len(declared) > 1 else declared
        if len(active) in (0, len(declared)):
            return declared
        return [one for one in declared if one in active or not any(self.replaces(other, one) for other in active)]

    def is_inactive(self, definition: Definition) -> bool:
        return "inactive" in definition.flags

    def replaces(self, one: Definition, other: Definition) -> bool:
        is_alike = one.kind == other.kind and len(one.type_parameters) == len(other.type_parameters)
        return (
            is_alike
            and ("declaration" not in one.flags or "declaration" in other.flags)
            and self.members.hides(one, other)
        )

    def counterparts(self, definition: Definition) -> Sequence[Definition]:
        """With its prototypes and bodies, in a language that has both."""
        return (definition,)

    def other_spellings(self, definition: Definition) -> Sequence[str]:
        """The names that the language itself gives a definition besides its own."""
        return ()

    def is_super(self, receiver: Expression) -> bool:
        """Whether a call on this receiver goes to the base's own member, never to an override."""
        return receiver.form == "super"

    def meanings(self, use: Expression) -> Sequence[Value]:
        """All that a use may mean, outside the project too. Empty when that is unknown."""
        found = self._meanings.get(use)
        if found is None:
            self._meanings[use] = ()  # What depends on itself is unknown.
            found = [] if "unparsed" in use.flags else self.bind(use)
            call = self.calls.call_of(use) if found else None
            if call and self.calls.has_overloads and not any(self.calls.takes(one, call) for one in found):
                found = []
            elif len(found) > 1 and call:
                best = self.calls.choose(found, call)
                found = best if self.calls.has_overloads else [*best, *(one for one in found if one not in best)]
            elif len(found) > 1:
                found = self.calls.choose_without_call(found, use)
            self._meanings[use] = found
        return found

    def bind(self, use: Expression) -> list[Value]:
        if use.form == "use":
            return self.scopes.look_up(use)
        if use.definition:
            return self.scopes.imported(use.definition)
        owner = self.value(use.inner)
        return self.members.find(owner, use.name, use) if owner else []

    def value(self, expression: Expression | None) -> Value | None:
        if expression is None:
            return None
        if expression not in self._values:
            self._values[expression] = None
            self._values[expression] = self.evaluate(expression)
        return self._values[expression]

    def instance(self, written: Expression | None) -> Value | None:
        """A value of the type that is written."""
        value = self.value(written)
        return instance_of(self.apply(value, ()) if value and value.kind == "alias" else value)

    def evaluate(self, expression: Expression) -> Value | None:
        form, parts = expression.form, expression.parts
        if form in USES:
            return self.named_value(expression)
        if form in ("call", "new"):
            return self.calls.result(expression)
        if form in ("self", "super"):
            return self._self(expression)
        if form == "operation":
            operand = self.value(parts[0])
            return union(self.operate(expression, one) for one in operand.choices) if operand else None
        if form == "generic":
            base = self.value(parts[0])
            return self.apply(base, tuple(map(self.instance, parts[1:]))) if base else None
        if form in ("builtin", "literal"):
            arguments = tuple(map(self.instance if form == "builtin" else self.value, parts))
            return self.builtin(expression.name)._replace(arguments=arguments, is_instance=form == "literal")
        return self._compound(expression)

    def _compound(self, expression: Expression) -> Value | None:
        form, written = expression.form, expression.definition
        if written:
            return self.type_of(written) if written.kind in VARIABLES else Value(written, (), written.kind == "object")
        if form == "cast":
            return self.instance(expression.inner)
        if form == "union":
            return union(map(self.value, expression.parts))
        if form == "group" and expression.name == "arithmetic":
            return self.calls.widest([self.value(part) for part in expression.parts])
        if form == "tuple":
            is_type = expression.name == "type"
            return Value(TUPLE, tuple(map(self.instance if is_type else self.value, expression.parts)), not is_type)
        if form == "load":
            links = self.project.import_links.get(expression.scope.file.path, ())
            link = next((one for one in links if one.source.module == expression.name), None)
            return next(iter(self.scopes.from_link(link)), None) if link else None
        return self.value(expression.inner) if form == "keyword" else None

    def _self(self, expression: Expression) -> Value | None:
        value = self.members.self_of(expression.scope)
        if value is None or expression.form == "self":
            return value and value._replace(is_self=True, is_instance=expression.name != "type")
        return next(iter(self.members.lineage(value.definition)[1:]), None) if value.definition else None

    def named_value(self, use: Expression) -> Value | None:
        if use.scope.file.narrowings and (narrowed := self._narrowed(use)):
            return narrowed
        meanings = self.meanings(use)
        if len(meanings) < 2:
            return self.value_of(meanings[0]) if meanings else None
        return self.calls.joined([self.value_of(one) for one in self.reaching(meanings, use)])

    def _narrowed(self, use: Expression) -> Value | None:
        """The type that a check such as `isinstance` has shown, unless the name was assigned to since."""
        file = use.scope.file
        for check in reversed(file.narrowings.get(use.name, ())):
            if not (check.span[0] <= use.start < check.span[1] and use.form == "use"):
                continue
            later = (one for one in file.named[use.name] if check.span[0] < one.start and one.kind in VARIABLES)
            if not any(one.reach[0] <= use.start < one.scope.end for one in later):
                value = self.value(check.type)
                return (
                    union(map(instance_of, value.arguments)) if value and value.target is TUPLE else instance_of(value)
                )
        return None

    def reaching(self, meanings: Sequence[Value], use: Expression) -> Sequence[Value]:
        """Of several assignments to one variable, those that decide its type at a use."""
        if typed := [one for one in meanings if one.kind in VARIABLES and one.definition and one.definition.type]:
            return typed[:1] if typed[0].receiver is typed[-1].receiver else typed
        function = next(scope for scope in use.scope.outwards() if scope.kind != "block")
        found = []
        for meaning in reversed(meanings):
            one = meaning.definition
            if not (one and one.kind in VARIABLES and one.scope is function):
                return meanings
            if one.reach[0] <= use.start:
                found.append(meaning)
                if use.start < one.reach[1]:
                    break
        return found or meanings

    def value_of(self, meaning: Value) -> Value | None:
        """What a name with this meaning gives when it is read."""
        target = meaning.target
        if type(target) is not Definition:
            return None if target is OUTSIDE_MEMBER else meaning
        if target.kind in VARIABLES or "property" in target.flags:
            return substituted(self.type_of(target), meaning.bindings, meaning.receiver)
        return self.apply(meaning, ()) if target.kind == "alias" and not target.type_parameters else meaning

    def type_of(self, definition: Definition) -> Value | None:
        """What a variable holds, or a function returns."""
        if definition not in self._values:
            self._values[definition] = None
            self._values[definition] = self.infer(definition)
        return self._values[definition]

    def infer(self, definition: Definition) -> Value | None:
        if definition.type:
            return self.instance(definition.type)
        if "receiver" in definition.flags:
            value = self.members.self_of(definition.scope)
            return value and value._replace(is_self=True)
        if definition.kind == "parameter":
            return self.calls.callback_parameter(definition)
        value = self.value(definition.value)
        return None if value and value.target is NULL and definition.kind in FUNCTIONS else value

    def apply(self, base: Value, arguments: tuple[Value | None, ...]) -> Value | None:
        """`base<arguments>`."""
        target = base.definition
        if target and target.kind == "alias":
            bindings = dict(zip(target.type_parameters, arguments, strict=False))
            return substituted(self.value(target.type), {**base.bindings, **bindings})
        if target and target.kind in FUNCTIONS:
            bindings = dict(zip(target.type_parameters, arguments, strict=False))
            return base._replace(bindings={**base.bindings, **bindings})
        return base if base.target is UNION else base._replace(arguments=arguments)

    def operate(self, operation: Expression, operand: Value) -> Value | None:
        """An operation whose name is a number takes that item of a tuple."""
        name = operation.name
        if name == "typeof":
            return Value(EXACTLY, (operand,))
        if name.isdigit() and operand.target is TUPLE:
            return operand.argument(int(name))
        steps = self.operations.get("element" if name.isdigit() else name)
        if steps is None:
            return None
        value: Value | None = operand
        for step in steps:
            members = self.members.declared(value, step) if value else []
            value = self.value_of(members[0]) if members else None
            value = self.calls.returned(value) if value and value.kind == "method" else value
        return value

    def builtin(self, name: str) -> Value:
        """A name that needs no import."""
        declared = next((file.top.names[name] for file in self.library if name in file.top.names), None)
        return Value(declared[0]) if declared else Value(NULL if name == "null" else Outside(name))

    def outside(self, name: str) -> Value:
        """Something from another package, by its dotted name."""
        return Value(Outside(name))

    def links(self, file: Facts) -> Iterator[Link]:
        """For a language without file imports: a link to each file that declares a name which this one uses."""
        first_uses: dict[tuple[str, bool], dict[str, int]] = {}
        for use in self.uses_named(file, self._shared_names):
            for target in self.targets(use) or self._overloads_in_one_file(use):
                if target.scope.file is not file:
                    lines = first_uses.setdefault((target.scope.file.path, "inactive" in use.flags), {})
                    if target.name not in lines:
                        lines[target.name] = use.line
        for one in file.definitions:
            if one.kind == "import" and one.value and one.module and (package := self._outside_package(one)):
                yield Link(Import(one.module, one.line), "package", package)
        for (path, is_inactive), lines in sorted(first_uses.items()):
            bindings = tuple(Binding(name, WHOLE_MODULE) for name in lines)
            timing: Timing = "conditional" if is_inactive else "runtime"
            yield Link(Import(path, min(lines.values()), timing, bindings, form="name"), "file", path)

    def names_of(self, definitions: Iterable[Definition]) -> set[str]:
        """All that they may be called. A use of any other name need not be bound to know that it means none of them."""
        names = {name for one in definitions for name in (one.name, *self.other_spellings(one))}
        return names | {one.name for file in self.files for one in file.definitions if one.kind == "import"}

    def uses_named(self, file: Facts, names: set[str]) -> Iterable[Expression]:
        return chain.from_iterable(uses for name, uses in file.uses.items() if name in names)

    @cached_property
    def _shared_names(self) -> set[str]:
        return self.names_of(
            one for file in self.files for one in file.definitions if one.scope.kind not in ("function", "block")
        )

    def package_name(self, module: str) -> str:
        """What summaries call the outside package that an import's path lies in."""
        return split_name(module)[0]

    def completed_files(self, file: Facts) -> Iterator[str]:
        """The files that declare the types which this one adds members to. Their users may run this one's code."""
        for one in file.definitions:
            owner = self.members.owner_of(one) if one.owner else None
            parts = [owner.definition] if owner else self.members.parts(one) if "partial" in one.flags else []
            yield from (part.file.path for part in parts if part and not self.is_library(part))

    def _outside_package(self, one: Definition) -> str:
        is_outside = any(isinstance(value.target, Outside) for value in self.scopes.imported(one))
        first = next(iter(split_name(one.module)), "")
        return self.package_name(one.module) if is_outside and first and first not in self.standard_packages else ""

    def _overloads_in_one_file(self, use: Expression) -> list[Definition]:
        """Which of them is meant may be unknown, and yet the file is not."""
        found = [one.definition for one in self.known_meanings(use) if one.definition]
        return found[:1] if len({one.file for one in found}) == 1 and not self.is_library(found[0]) else []


class NamesOnly(Binder):
    """For a language whose rules we do not follow. No use is resolved, so none is resolved wrongly."""

    binds = False

    def bind(self, use: Expression) -> list[Value]:
        return []
