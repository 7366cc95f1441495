"""Where the rules for members, calls and values in C and C++ differ from the general ones.

A call is bound to what its file has seen declared, and then stands for that declaration's body.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from seqthink_codegraph.languages.c.scopes import CASTS, CScopes
from seqthink_codegraph.languages.conditionals import with_other_bodies
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPE_NAMES, USES, Definition, Expression, Facts
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.overloads import Fit
from seqthink_codegraph.symbols.values import Value, definitions_in, name_of
from seqthink_codegraph.symbols.vocabulary import Flags, flag_set

_NUMBERS = (
    *("int", "unsigned", "long", "size_t", "uint64_t", "uint32_t", "int64_t", "int32_t", "short"),
    *("double", "float", "bool", "char"),
)
_TEXT = "text"
"""Our name for the type of a string literal or a `char *`."""
_OPERATORS = {"index": ("operator[]",), "target": ("operator*",), "element": ("begin", "operator*")}
_WAYS_OF_PASSING = flag_set("pointer", "reference", "moved")


class _WrittenParameter(NamedTuple):
    """A parameter as it is written, so that a prototype and its body compare equal without binding either."""

    type_name: str | None
    passing: Flags
    points_to_const: bool


class CMembers(Members):
    def own(self, definition: Definition, name: str) -> list[Definition]:
        """Leaves out `using Base::f`, and adds the constants that a plain enum puts in the scope around it."""
        members = [member for member in super().own(definition, name) if member.kind != "import"]
        if not members and definition.kind == "enum":
            return [constant for constant in definition.scope.names.get(name, ()) if "constant" in constant.flags]
        return members

    def find(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """`a->b` goes through the `operator->` of a smart pointer or an iterator."""
        if use and "arrow" in use.flags:
            operators = self.declared(owner, "operator->")
            pointed_to = self.binder.calls.return_type(operators[0]) if operators else None
            found = self.declared(pointed_to, name, use) if pointed_to else []
            if found:
                return found
        return super().find(owner, name, use)

    def hides(self, member: Definition, inherited: Definition) -> bool:
        """C++ functions are one overload if their `const` and parameters are written alike. C has no overloads."""
        if member.kind not in FUNCTIONS or "plain" in member.flags or "plain" in inherited.flags:
            return True
        if ("const" in member.flags) != ("const" in inherited.flags):
            return False
        return list(map(_as_written, member.parameters)) == list(map(_as_written, inherited.parameters))

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        return member.name.startswith("operator") or super().runs_implicitly(member, owner)


class CCalls(Calls):
    call_member = "operator()"
    widenings: ClassVar = {**dict.fromkeys(_NUMBERS, _NUMBERS), _TEXT: ("string_view", "string")}

    def choose(self, candidates: Sequence[Value], call: Expression) -> list[Value]:
        """Settles a tie by whether the receiver is `const`, and then by whether an argument can be moved from."""
        best = super().choose(candidates, call)
        if len(best) < 2:
            return best
        wants_const = self._has_const_receiver(call.inner)
        best = [overload for overload in best if overload.has_flag("const") == wants_const] or best
        has_temporary = any(argument and argument.form == "call" for argument in call.arguments)
        return [overload for overload in best if self._moves(overload) == has_temporary] or best

    def _moves(self, overload: Value) -> bool:
        """Whether a function has a `T&&` parameter."""
        return any("moved" in parameter.flags for parameter in self.parameters(overload))

    def _has_const_receiver(self, callee: Expression | None) -> bool:
        """Whether a method is called on something `const`: the `a` of `a.f()`, or the `this` of a bare `f()`."""
        if callee and callee.form == "generic":
            callee = callee.inner
        if callee is None:
            return False
        receiver = callee.inner if callee.form == "member" else None
        if receiver and receiver.form == "call":
            return False
        if receiver and receiver.form in USES:
            for variable in definitions_in(self.binder.meanings(receiver)):
                if variable.has_any("const", "pointer") or not variable.is_member:
                    return "const" in variable.flags
        # `this` and its plain fields are `const` in a `const` method.
        functions = [scope.owner for scope in callee.scope.outwards() if scope.kind == "function"]
        return any(function and "const" in function.flags for function in functions)

    def fit(self, given: Value | None, wanted: Value | None) -> float:
        """A class with a constructor may convert what does not fit."""
        fit = super().fit(given, wanted)
        wanted_class = wanted.definition if wanted else None
        if fit < Fit.UNKNOWN and wanted_class and self.binder.members.own(wanted_class, wanted_class.name):
            return Fit.CONSTRUCTED
        return fit

    def result(self, call: Expression) -> Value | None:
        callee = self.binder.value(call.inner)
        if callee and name_of(callee) in CASTS:
            return callee.argument(0)
        return super().result(call)


class CBinder(Binder):
    scopes_class = CScopes
    members_class = CMembers
    calls_class = CCalls

    def bind(self, use: Expression) -> list[Value]:
        """A macro hides all else, a function or variable hides a type, and a typedef hides a tag."""
        found = super().bind(use)
        if len(found) < 2:
            return found
        for meaning in found:
            if meaning.kind == "macro":
                return [meaning]
        values = [meaning for meaning in found if meaning.kind not in TYPE_NAMES]
        typedefs = [meaning for meaning in found if meaning.kind == "alias"]
        return self._distinct(values) or typedefs or found

    def _distinct(self, meanings: list[Value]) -> list[Value]:
        """Keeps one declaration of each overload: a prototype if there is one, since that has the default arguments."""
        distinct: list[Value] = []
        functions: list[Definition] = []
        for meaning in sorted(meanings, key=lambda meaning: not meaning.has_flag("declaration")):
            function = meaning.definition
            if function and function.kind in FUNCTIONS:
                if any(self.members.hides(earlier, function) for earlier in functions):
                    continue
                functions.append(function)
            distinct.append(meaning)
        return distinct

    def targets(self, use: Expression) -> list[Definition]:
        """A prototype stands for its body. Where each platform has its own, the nearest are meant."""
        found = super().targets(use)
        if len(found) != 1 or found[0].kind not in FUNCTIONS:
            return found
        bodies = self._bodies_of(found[0]) if "declaration" in found[0].flags else found
        if len(bodies) > 1:
            bodies = self.scopes.nearest(bodies, use)
        return with_other_bodies(bodies, self.members.hides) or found

    def _bodies_of(self, prototype: Definition) -> list[Definition]:
        """A prototype's bodies, without those in an inactive branch of a file that also has an active one."""
        if prototype not in self._bodies:
            bodies = [other for other in self.scopes.declarations_of(prototype) if "declaration" not in other.flags]
            files_with_active = {body.file for body in bodies if not self.is_inactive(body)}
            self._bodies[prototype] = [
                body for body in bodies if not self.is_inactive(body) or body.file not in files_with_active
            ]
        return self._bodies[prototype]

    @cached_property
    def _bodies(self) -> dict[Definition, list[Definition]]:
        return {}

    def counterparts(self, definition: Definition) -> Sequence[Definition]:
        return self.scopes.declarations_of(definition) if definition.kind in FUNCTIONS else (definition,)

    def replaces(self, active: Definition, inactive: Definition) -> bool:
        """One branch may define as a macro what another defines as a function."""
        return active.kind == "macro" or inactive.kind == "macro" or super().replaces(active, inactive)

    def value_of(self, meaning: Value) -> Value | None:
        return None if meaning.kind == "macro" else super().value_of(meaning)

    def infer(self, definition: Definition) -> Value | None:
        value = super().infer(definition)
        if "pointer" in definition.flags and name_of(value) == "char":
            return self.builtin_instance(_TEXT)
        return value

    def evaluate(self, expression: Expression) -> Value | None:
        """`a[0]` and `*a` call no operator of a's class when a is a pointer or an array."""
        operand = expression.inner
        if expression.form == "operation" and expression.name in _OPERATORS and operand and operand.form in USES:
            meanings = self.meanings(operand)
            value = self.value(operand)
            if value and value.definition and meanings and meanings[0].has_flag("pointer"):
                return value
        return super().evaluate(expression)

    def operate(self, operation: str, operand: Value) -> Value | None:
        """Pointers and arrays are seen through, so without an operator of its own a project's value gives itself."""
        if operation.isdigit():
            return operand.argument(int(operation))
        value: Value | None = operand
        for step in _OPERATORS[operation]:
            operators = self.members.declared(value, step) if value else []
            if operators:
                value = self.calls.return_type(operators[0])
            elif name_of(value):
                return None
        return value

    def is_super(self, receiver: Expression) -> bool:
        """`Base::f()` names a type as its receiver."""
        return "type" in receiver.flags

    def completed_files(self, file: Facts) -> Iterator[str]:
        """The files with prototypes of this file's functions."""
        for function in file.definitions:
            if function.kind not in FUNCTIONS or not function.name:
                continue
            if function.has_any("declaration", "private", "main"):
                continue
            for other in self.scopes.declarations_of(function):
                if "declaration" in other.flags:
                    yield other.file.path


def _as_written(parameter: Definition) -> _WrittenParameter:
    written = parameter.type
    if written and written.form == "generic":
        written = written.inner
    passing = parameter.flags & _WAYS_OF_PASSING
    return _WrittenParameter(
        type_name=written.name if written else None,
        passing=passing,
        points_to_const=bool(passing) and "const" in parameter.flags,
    )
