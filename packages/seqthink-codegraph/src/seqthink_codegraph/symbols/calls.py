"""What a call means: which overload, what it returns, and what it hands to a callback."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPES, Definition, Expression
from seqthink_codegraph.symbols.values import NULL, UNION, Value, instance_of, name_of, substituted, union

if TYPE_CHECKING:
    from seqthink_codegraph.symbols.binder import Binder

Bindings = dict[Definition, Value | None]


class Calls:
    has_overloads = True
    """Whether functions that share a name are different ones. If not, they are signatures of one."""
    call_member = ""
    """The member that makes an instance callable."""
    constructor_name = ""
    """If constructors are not named after their type."""
    widenings: ClassVar[Mapping[str, str]] = {}
    """For each plain type, those that it converts to unasked, the closest first."""
    top_type = ""
    """The type that takes any value."""

    def __init__(self, binder: Binder) -> None:
        self.binder = binder

    def call_of(self, use: Expression) -> Expression | None:
        """The call whose callee a use is."""
        whole = use.context
        if isinstance(whole, Expression) and whole.form == "generic" and whole.parts[0] is use:
            use, whole = whole, whole.context
        return whole if isinstance(whole, Expression) and whole.form == "call" and whole.parts[0] is use else None

    def choose(self, candidates: Sequence[Value], call: Expression) -> list[Value]:
        """The overloads that fit a call best: by the number of arguments, and then by their types."""
        fitting = [one for one in candidates if self.takes(one, call)] or list(candidates)
        if len(fitting) < 2:
            return fitting
        scores = [self.score(one, call) for one in fitting]
        best = [one for one, score in zip(fitting, scores, strict=True) if score == max(scores)]
        if len(best) > 1 and all(one.kind in FUNCTIONS for one in best) and self._is_decided(best, call):
            slack = [self._slack(one) for one in best]
            return [one for one, own in zip(best, slack, strict=True) if own == min(slack)]
        return best

    def _is_decided(self, tied: Sequence[Value], call: Expression) -> bool:
        """False when overloads differ in what they want for an argument whose type is unknown."""
        wanted: dict[Expression, set[object]] = {}
        for callee in tied:
            for parameter, argument in self.pairs(callee, call):
                if not (_function_at(argument) or self.binder.value(argument)):
                    value = self.wanted_by(parameter, argument)
                    wanted.setdefault(argument, set()).add(value and value.target)
        return not self.has_overloads or all(len(types) == 1 for types in wanted.values())

    def _slack(self, callee: Value) -> tuple[bool, int]:
        parameters = self.parameters(callee)
        return any("variadic" in one.flags for one in parameters), len(parameters)

    def applies(self, callee: Value, call: Expression) -> bool:
        return self.takes(callee, call) and self.score(callee, call) > -5

    def choose_without_call(self, candidates: list[Value], use: Expression) -> list[Value]:
        """Of the meanings of a name that is not called where it stands."""
        return candidates

    def takes(self, callee: Value, call: Expression) -> bool:
        if callee.kind not in FUNCTIONS:
            return True
        parameters, count = self.parameters(callee), len(call.parts) - 1
        required = sum(one.flags.isdisjoint(("optional", "variadic")) for one in parameters)
        return required <= count and (count <= len(parameters) or any("variadic" in one.flags for one in parameters))

    def score(self, callee: Value, call: Expression) -> float:
        if callee.kind not in FUNCTIONS:
            return 0
        score = 0.0
        for parameter, argument in self.pairs(callee, call):
            wanted = substituted(self.wanted_by(parameter, argument), callee.bindings)
            written = _function_at(argument)
            if written and wanted:
                taken = self.callable(wanted)
                is_other = taken or (wanted.definition and not self.binder.is_library(wanted.definition))
                fits = taken and len(self.parameters(taken)) == len(written.parameters)
                score += 2 if fits else -10 if is_other else 0
            else:
                score += self.argument_fit(argument, wanted)
        return score

    def argument_fit(self, argument: Expression, wanted: Value | None) -> float:
        return self.fit(self.binder.value(argument), wanted)

    def wanted_by(self, parameter: Definition, argument: Expression) -> Value | None:
        """A variadic parameter that is declared as an array takes such an array, or its elements one by one."""
        wanted = self.binder.type_of(parameter)
        if not (wanted and "variadic" in parameter.flags and name_of(wanted) in ("Array", "slice")):
            return wanted
        given = None if _function_at(argument) else self.binder.value(argument)
        return wanted if given and given.target == wanted.target else wanted.argument(0)

    def fit(self, given: Value | None, wanted: Value | None) -> float:
        """Above 0 when an argument suits a parameter, and the more the closer. Below 0 when it cannot."""
        if not (given and wanted):
            return 0
        if given.target is NULL:
            return -10 if name_of(wanted).islower() and name_of(wanted) in self.widenings else 0
        if given.target is UNION:
            return min(self.fit(choice, wanted) for choice in given.choices)
        if wanted.target is UNION:
            return max(self.fit(given, choice) for choice in wanted.choices)
        if given.kind in FUNCTIONS:
            return 1 if self.callable(wanted) else -1
        if given.target == wanted.target or name_of(given) == name_of(wanted) != "":
            pairs = zip(given.arguments, wanted.arguments, strict=False)
            return 3 + sum(min(self.fit(*pair), 3) - 3 for pair in pairs if all(pair)) / 4
        if wanted.kind == "type_parameter" or name_of(wanted) == self.top_type != "":
            return 0.5 if wanted.kind else 0.4 + 0.05 * (not wanted.definition)
        return self._conversion_fit(given, wanted)

    def _conversion_fit(self, given: Value, wanted: Value) -> float:
        wider = self.widenings.get(name_of(given), "").split()
        if name_of(wanted) in wider:
            return 1 + 1 / (1 + wider.index(name_of(wanted)))
        lineage = self.binder.members.lineage(given.definition) if given.definition else [given]
        for distance, ancestor in enumerate(lineage[1:], 1):
            if ancestor.target == wanted.target or name_of(ancestor) == name_of(wanted) != "":
                return 1 + 1 / distance
        # Only what derives from an outside type may be of another outside type that we do not know it to be.
        is_open = any(not one.definition or name_of(one) for one in lineage) and not wider
        return -1 if is_open and name_of(wanted) and name_of(wanted) not in self.widenings else -10

    def widest(self, operands: Sequence[Value | None]) -> Value | None:
        """The type of a sum or the like."""
        names = [name_of(one) if one else "" for one in operands]
        for one, name in zip(operands, names, strict=True):
            if name.lower() == "string":
                return one
        if not all(name in self.widenings for name in names):
            return operands[0] if operands[0] and operands[0].kind == "enum" else None
        widest = min([*names, "int"], key=lambda name: len(self.widenings[name].split()))
        return instance_of(self.binder.builtin(widest))

    def parameters(self, callee: Value) -> Sequence[Definition]:
        """Those that a call gives arguments for."""
        parameters = callee.definition.parameters if callee.definition else ()
        if parameters and "receiver" in parameters[0].flags and self.is_bound(callee):
            return parameters[1:]
        return parameters

    def is_bound(self, callee: Value) -> bool:
        return bool(callee.receiver and callee.receiver.is_instance)

    def pairs(self, callee: Value, call: Expression) -> Iterator[tuple[Definition, Expression]]:
        """Each argument, with the parameter that takes it."""
        parameters = self.parameters(callee)
        variadic = next((index for index, one in enumerate(parameters) if "variadic" in one.flags), len(call.parts))
        for index, argument in enumerate(call.parts[1:]):
            if argument and argument.form == "keyword":
                named = (one for one in parameters if one.name == argument.name)
                yield from ((one, argument.inner) for one in named if argument.inner)
            elif argument and min(index, variadic) < len(parameters):
                yield parameters[min(index, variadic)], argument

    def callable(self, value: Value | None, call: Expression | None = None) -> Value | None:
        """The function that runs when a value is called."""
        if value is None or value.kind in FUNCTIONS:
            return value
        if value.target is UNION:
            return next(filter(None, (self.callable(choice, call) for choice in value.choices)), None)
        members = self.binder.members.declared(value, self.call_member) if self.call_member else []
        return self._best(members, call)

    def is_constructor(self, definition: Definition) -> bool:
        return definition.kind == "constructor" or (definition.is_member and definition.name == self.constructor_name)

    def constructor(self, value: Value, call: Expression) -> Value | None:
        if not value.definition:
            return None
        name = self.constructor_name or value.definition.name
        return self._best(self.binder.members.declared(value._replace(is_instance=True), name), call)

    def callee(self, call: Expression) -> Value | None:
        """The function or constructor that a call runs."""
        value = self.binder.value(call.inner)
        if value and value.kind in TYPES and not value.is_instance:
            return self.constructor(value, call)
        return self.callable(value, call)

    def result(self, call: Expression) -> Value | None:
        value = self.binder.value(call.inner)
        if value is None:
            return None
        if call.form == "new" or (value.kind in TYPES and not value.is_instance):
            return self.constructed(value, call)
        callee = self.callable(value, call)
        if not (callee and callee.definition):
            return None
        declared = self.binder.type_of(callee.definition)
        if not _is_generic(declared):
            return declared
        return substituted(declared, self.inferred(callee, call, with_callbacks=True), callee.receiver)

    def constructed(self, value: Value, call: Expression) -> Value | None:
        if value.is_instance:  # `new maker()`, where only a signature could say what comes out.
            return None
        parameters = self.binder.members.type_parameters(value.definition) if value.definition else ()
        if parameters and not value.arguments and (constructor := self.constructor(value, call)):
            bindings = self.inferred(constructor, call, with_callbacks=False)
            value = value._replace(arguments=tuple(map(bindings.get, parameters)))
        return instance_of(value)

    def returned(self, callee: Value) -> Value | None:
        """What a function returns, whatever its arguments."""
        declared = self.binder.type_of(callee.definition) if callee.definition else None
        return substituted(declared, callee.bindings, callee.receiver)

    def inferred(self, callee: Value, call: Expression, with_callbacks: bool) -> Bindings:
        """What a call's arguments say about the type parameters."""
        bindings: Bindings = {}
        for parameter, argument in self.pairs(callee, call):
            wanted = self.wanted_by(parameter, argument)
            if _is_generic(wanted) and (with_callbacks or not _function_at(argument)):
                self.unify(wanted, self.binder.value(argument), bindings)
        return bindings | {name: value for name, value in callee.bindings.items() if value or name not in bindings}

    def unify(self, wanted: Value | None, given: Value | None, bindings: Bindings, depth: int = 0) -> None:
        if not (wanted and given) or given.target is NULL or depth > 4:
            return
        if wanted.kind == "type_parameter" and wanted.definition:
            bindings.setdefault(wanted.definition, given if wanted.is_instance else instance_of(given))
        elif wanted.target is UNION:
            for choice in sorted(wanted.choices, key=lambda one: one.kind == "type_parameter"):
                self.unify(choice, given, bindings, depth + 1)
        elif given.kind in FUNCTIONS:
            if function := self.callable(wanted):
                self.unify(self.returned(function), self.returned(given), bindings, depth + 1)
        elif wanted.arguments and (seen := self.binder.members.seen_as(given, wanted.target)):
            for pair in zip(wanted.arguments, seen.arguments, strict=False):
                self.unify(*pair, bindings, depth + 1)

    def expected(self, expression: Expression) -> Value | None:
        """The type that an expression's place asks for."""
        whole, binder = expression.context, self.binder
        if isinstance(whole, Definition):
            return self._expected_by(whole) if whole.value is expression else None
        if whole is None:
            return None
        if whole.form == "union":
            return self.expected(whole)
        if whole.form == "cast":
            return binder.value(whole)
        call = whole.context if whole.form == "keyword" else whole
        if not (isinstance(call, Expression) and call.form in ("call", "new")) or call.inner is expression:
            return None
        callee = self.callee(call)
        for parameter, argument in self.pairs(callee, call) if callee else ():
            if argument is expression and callee:
                wanted = self.wanted_by(parameter, argument)
                bindings = self.inferred(callee, call, with_callbacks=False) if _is_generic(wanted) else {}
                return substituted(wanted, bindings, callee.receiver)
        return None

    def callback_parameter(self, parameter: Definition) -> Value | None:
        """The type of a lambda's parameter that declares none."""
        function = parameter.scope.owner
        wanted = self.callable(self.expected_of(function)) if function else None
        if not (function and wanted):
            return None
        declared, index = self.parameters(wanted), function.parameters.index(parameter)
        if index >= len(declared):
            return None
        return substituted(self.binder.type_of(declared[index]), wanted.bindings, wanted.receiver)

    def expected_of(self, definition: Definition) -> Value | None:
        """The type that is asked of a lambda, or of a member of an object literal."""
        if definition.expression:
            return self.expected(definition.expression)
        found = self.expected_members(definition)
        return self.binder.value_of(found[0]) if found else None

    def expected_members(self, member: Definition) -> list[Value]:
        """For a member of an object literal, the members of the literal's type that it gives a value for."""
        literal = member.scope.owner
        wanted = self.expected_of(literal) if literal and literal.kind == "object" and member.name else None
        return [one for one in self.binder.members.find(wanted, member.name) if one.definition] if wanted else []

    def _expected_by(self, holder: Definition) -> Value | None:
        if holder.type:
            return self.binder.instance(holder.type)
        if holder.kind not in FUNCTIONS:
            return self.expected_of(holder) if holder.scope.kind == "type" else None
        function = self.callable(self.expected_of(holder))
        return self.returned(function) if function else None

    def _best(self, members: list[Value], call: Expression | None) -> Value | None:
        functions = [one for one in members if one.kind in FUNCTIONS]
        return next(iter(self.choose(functions, call) if call else functions), None)

    def joined(self, values: Sequence[Value | None]) -> Value | None:
        """The value of a name with several meanings. Of overloads, the best comes first."""
        return values[0] if values[0] and values[0].kind in FUNCTIONS else union(values)


def _function_at(argument: Expression) -> Definition | None:
    written = argument.definition
    return written if written and written.kind in FUNCTIONS else None


def _is_generic(value: Value | None) -> bool:
    if value is None:
        return False
    is_anonymous = bool(value.definition and not value.definition.name)
    return value.is_self or is_anonymous or value.kind == "type_parameter" or any(map(_is_generic, value.arguments))
