"""Works out what an expression stands for, and what a variable holds."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import cast

from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, USES, VARIABLES, Definition, Expression
from seqthink_codegraph.symbols.hooks.binding import BinderHooks
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.project import Project
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.values import (
    NULL,
    OUTSIDE_MEMBER,
    TUPLE,
    UNION,
    Value,
    as_self,
    exactly,
    instance_of,
    substituted,
    union,
)
from seqthink_codegraph.symbols.vocabulary import Operation


class Evaluator(BinderHooks):
    """The half of `Binder` that deals in values.

    An answer is stored as None while it is being worked out, so a circle such as `a = b; b = a` ends as unknown.
    """

    scopes: Scopes
    members: Members
    calls: Calls

    def __init__(self, project: Project) -> None:
        self.project = project
        self._values: dict[Expression | Definition, Value | None] = {}

    @abstractmethod
    def meanings(self, use: Expression) -> Sequence[Value]:
        """All that a use may mean, outside the project too. Empty when that is unknown."""

    def value(self, expression: Expression | None) -> Value | None:
        """What an expression stands for, remembered."""
        if expression is None:
            return None
        if expression not in self._values:
            self._values[expression] = None
            self._values[expression] = self.evaluate(expression)
        return self._values[expression]

    def type_of(self, definition: Definition) -> Value | None:
        """What a variable holds, or a function returns, remembered."""
        if definition not in self._values:
            self._values[definition] = None
            self._values[definition] = self.infer(definition)
        return self._values[definition]

    def instance(self, written: Expression | None) -> Value | None:
        """An instance of a written type, or of the type behind it if it is an alias."""
        value = self.value(written)
        if value and value.kind == "alias":
            value = self.apply(value, ())
        return instance_of(value)

    def builtin_instance(self, name: str, *arguments: Value | None) -> Value:
        """An instance of one of the language's own types. `builtin_instance("list", row)` is a `list[Row]`."""
        return Value(self.builtin(name).target, arguments, is_instance=True)

    def evaluate(self, expression: Expression) -> Value | None:
        """Works out what an expression stands for, by its form."""
        form = expression.form
        if form in USES:
            return self._named_value(expression)
        if form == "call" or form == "new":
            return self.calls.result(expression)
        if form == "self":
            return self._self_value(expression)
        if form == "super":
            return self._first_base(expression)
        if form == "operation":
            return self.operate_on_choices(expression.name, self.value(expression.inner))
        if form == "generic":
            base = self.value(expression.inner)
            if base is None:
                return None
            return self.apply(base, tuple(map(self.instance, expression.arguments)))
        return self._evaluate_written_out(expression)

    def _evaluate_written_out(self, expression: Expression) -> Value | None:
        """The value of a form that needs no look-up of its own, such as a literal, a tuple or a cast."""
        form, parts = expression.form, expression.parts
        if form == "literal":
            return self.builtin_instance(expression.name, *map(self.value, parts))
        if form == "builtin":
            return Value(self.builtin(expression.name).target, tuple(map(self.instance, parts)))
        if expression.definition:
            written = expression.definition
            if written.kind in VARIABLES:
                return self.type_of(written)
            return Value(written, is_instance=written.kind == "object")
        if form == "cast":
            return self.instance(expression.inner)
        if form == "keyword":
            return self.value(expression.inner)
        if form == "union":
            return union(map(self.value, parts))
        if form == "group" and expression.name == "arithmetic":
            return self.calls.widest(list(map(self.value, parts)))
        if form == "tuple" and expression.name == "type":
            return Value(TUPLE, tuple(map(self.instance, parts)))
        if form == "tuple":
            return Value(TUPLE, tuple(map(self.value, parts)), is_instance=True)
        if form == "load":
            return self._loaded_module(expression)
        return None

    def _self_value(self, expression: Expression) -> Value | None:
        """What `self` or `this` stands for: an instance of the type around it, or in a type's place that type."""
        own = self.members.self_of(expression.scope)
        if own is None:
            return None
        return own._replace(is_self=True, is_instance=expression.name != "type")

    def _first_base(self, expression: Expression) -> Value | None:
        """What `super` stands for: the first base of the type around it."""
        own = self.members.self_of(expression.scope)
        if own is None or own.definition is None:
            return None
        return next(iter(self.members.ancestors(own.definition)), None)

    def _loaded_module(self, load: Expression) -> Value | None:
        """The module that an expression such as `require("a")` gives."""
        for link in self.project.import_links.get(load.scope.file.path, ()):
            if link.source.module == load.name:
                return next(iter(self.scopes.from_link(link)), None)
        return None

    def _named_value(self, use: Expression) -> Value | None:
        """What a name gives when it is read.

        A name with several overloads gives the best one. A variable with several assignments gives their union.
        """
        if use.name in use.scope.file.narrowings and use.form == "use":
            narrowed = self._narrowed(use)
            if narrowed:
                return narrowed
        meanings = self.meanings(use)
        if not meanings:
            return None
        if len(meanings) == 1:
            return self.value_of(meanings[0])
        values = [self.value_of(meaning) for meaning in _deciding_assignments(meanings, use)]
        if values[0] and values[0].kind in FUNCTIONS:
            return values[0]
        return union(values)

    def _narrowed(self, use: Expression) -> Value | None:
        """The type that a check such as `isinstance` has shown, unless the name was assigned to since."""
        for check in reversed(use.scope.file.narrowings[use.name]):
            if check.span.holds(use.start) and not _is_assigned_since(check, use):
                shown = self.value(check.type)
                if shown and shown.target is TUPLE:  # As in `isinstance(a, (B, C))`.
                    return union(map(instance_of, shown.arguments))
                return instance_of(shown)
        return None

    def value_of(self, meaning: Value) -> Value | None:
        """A variable or property gives what it holds, and an alias what it stands for. Anything else is itself."""
        target = meaning.target
        if type(target) is not Definition:
            return None if target is OUTSIDE_MEMBER else meaning
        if target.kind in VARIABLES or "property" in target.flags:
            return substituted(self.type_of(target), meaning.bindings, meaning.receiver)
        if target.kind == "alias" and not target.type_parameters:
            return self.apply(meaning, ())
        return meaning

    def infer(self, definition: Definition) -> Value | None:
        """The declared type, or else what follows from the definition's place or its value."""
        if definition.type:
            return self.instance(definition.type)
        if "receiver" in definition.flags:
            return as_self(self.members.self_of(definition.scope))
        if definition.kind == "parameter":
            return self.calls.callback_parameter(definition)
        value = self.value(definition.value)
        if value and value.target is NULL and definition.kind in FUNCTIONS:
            return None  # An override may well return something.
        return value

    def apply(self, base: Value, arguments: tuple[Value | None, ...]) -> Value | None:
        """What `base<arguments>` stands for.

        After `type Rows<T> = List<T>`, the alias `Rows<A>` is `List<A>`. The function `f<A>` stays `f`, with its T
        bound to `A`. Any other type just takes the arguments.
        """
        definition = base.definition
        if definition and (definition.kind == "alias" or definition.kind in FUNCTIONS):
            bindings = dict(base.bindings)
            bindings.update(zip(definition.type_parameters, arguments, strict=False))
            if definition.kind == "alias":
                return substituted(self.value(definition.type), bindings)
            return base._replace(bindings=bindings)
        if base.target is UNION:
            return base
        return base._replace(arguments=arguments)

    def operate_on_choices(self, operation: str, operand: Value | None) -> Value | None:
        """What an operation gives for a value that may be a union: indexing `list[A] | list[B]` gives `A | B`."""
        if operand is None:
            return None
        return union(self.operate(operation, choice) for choice in operand.choices)

    def operate(self, operation: str, operand: Value) -> Value | None:
        """Goes through the members that the language's `operations` list, such as `__iter__` and then `__next__`."""
        if operation == "typeof":
            return exactly(operand)
        if operation.isdigit():
            if operand.target is TUPLE:
                return operand.argument(int(operation))
            operation = "element"
        steps = self.operations.get(cast(Operation, operation))
        if steps is None:
            return None
        value: Value | None = operand
        for step in steps:
            members = self.members.declared(value, step) if value else []
            if not members:
                return None
            value = self.value_of(members[0])
            if value and value.kind == "method":
                value = self.calls.return_type(value)
        return value


def _is_assigned_since(check: Definition, use: Expression) -> bool:
    """Whether a variable gets a new value between the start of a narrowing and a use inside that."""
    for assignment in use.scope.file.named[use.name]:
        is_later = assignment.kind in VARIABLES and assignment.start > check.span.start
        if is_later and assignment.reach.start <= use.start < assignment.scope.end:
            return True
    return False


def _deciding_assignments(meanings: Sequence[Value], use: Expression) -> Sequence[Value]:
    """Of several assignments to one variable, those that decide its type at a use.

    A declared type wins. Otherwise, within one function, they are the assignments above the use, back to the nearest
    one that is sure to have run, because its block holds the use:

        a = A()      # No: it is overwritten.
        a = B()      # Yes, and the search stops here.
        if ready:
            a = C()  # Yes.
        a.run()
    """
    typed = []
    for meaning in meanings:
        if meaning.kind in VARIABLES and meaning.definition and meaning.definition.type:
            typed.append(meaning)
    if typed:
        # The fields that a union's choices give are different variables, and each has its own type.
        is_one_variable = typed[0].receiver is typed[-1].receiver
        return typed[:1] if is_one_variable else typed

    function = next(scope for scope in use.scope.outwards() if scope.kind != "block")
    above = []
    for meaning in reversed(meanings):
        assignment = meaning.definition
        if assignment is None or assignment.kind not in VARIABLES or assignment.scope is not function:
            return meanings
        if assignment.reach.start <= use.start:
            above.append(meaning)
            if use.start < assignment.reach.end:
                break
    return above or meanings
