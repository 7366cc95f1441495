"""Chooses among the functions that share a name, by how well a call's arguments suit their parameters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from seqthink_codegraph.symbols.facts import FUNCTIONS, Definition, Expression
from seqthink_codegraph.symbols.hooks.binding import CallHooks
from seqthink_codegraph.symbols.values import NULL, UNION, Target, Value, instance_of, name_of, substituted

if TYPE_CHECKING:
    from seqthink_codegraph.symbols.binder import Binder

_ARRAYS = ("Array", "slice")
"""What the languages' libraries call the type that a variadic parameter gathers its arguments in."""


class Fit:
    """How well an argument suits a parameter. An overload's score is the sum over its arguments."""

    EXACT = 3.0
    LAMBDA = 2.0
    """A lambda with as many parameters as are wanted."""
    WRITTEN_NUMBER = 1.1
    CONVERTED = 1.0
    """The least for a subtype or a narrower number. The closer it is, the more of one point is added."""
    TYPE_PARAMETER = 0.5
    """A type parameter takes anything, as `Object` does, so any closer overload wins."""
    OUTSIDE_TOP_TYPE = 0.45
    UNKNOWN = 0.0
    CONSTRUCTED = -0.5
    """Only a constructor could convert it."""
    DOUBTFUL = -1.0
    """It could fit only by a relation between types that we do not know of."""
    IMPOSSIBLE = -10.0

    OPEN_TYPE_ARGUMENT = 2.5
    """`List<A>` suits `List<T>` less well than `List<A>`, but better than any base of `List`."""
    TYPE_ARGUMENT_WEIGHT = 0.25
    """How much the misfit of a type argument counts, as of `List<A>` for `List<B>`."""


_REJECTED_SCORE = Fit.IMPOSSIBLE / 2
"""An overload that scores no more than this is taken to have an argument that cannot fit."""


class _Slack(NamedTuple):
    """How loosely an overload takes its arguments. Of two that fit equally well, the tighter wins."""

    is_variadic: bool
    parameter_count: int


def function_at(argument: Expression) -> Definition | None:
    """The lambda that an argument is, if it is one."""
    written = argument.definition
    return written if written and written.kind in FUNCTIONS else None


class Overloads(CallHooks):
    """The half of `Calls` that compares arguments with parameters."""

    def __init__(self, binder: Binder) -> None:
        self.binder = binder

    def call_of(self, use: Expression) -> Expression | None:
        """The call whose callee a use is, as `f` is in `f(a)` and `f<T>(a)`."""
        whole = use.context
        if isinstance(whole, Expression) and whole.form == "generic" and whole.parts[0] is use:
            use, whole = whole, whole.context
        if isinstance(whole, Expression) and whole.form == "call" and whole.parts[0] is use:
            return whole
        return None

    def choose(self, candidates: Sequence[Value], call: Expression) -> list[Value]:
        """Chooses by the number of arguments, then by their types, and then the overload with the least slack."""
        fitting = [candidate for candidate in candidates if self.takes_argument_count(candidate, call)] or list(
            candidates
        )
        if len(fitting) < 2:
            return fitting
        scores = [self.score(candidate, call) for candidate in fitting]
        top_score = max(scores)
        best = [candidate for candidate, score in zip(fitting, scores, strict=True) if score == top_score]
        if len(best) < 2 or any(candidate.kind not in FUNCTIONS for candidate in best):
            return best
        if self._hangs_on_an_unknown(best, call):
            return best
        least_slack = min(map(self._slack, best))
        return [candidate for candidate in best if self._slack(candidate) == least_slack]

    def _hangs_on_an_unknown(self, tied: Sequence[Value], call: Expression) -> bool:
        """Whether tied overloads want different types for an argument whose type is unknown.

        So it is with `f(int)` and `f(String, ...)` for `f(unknown)`. To choose the tighter one would be a guess.
        """
        wanted_types: dict[Expression, set[Target | None]] = {}
        for callee in tied:
            for parameter, argument in self.parameters_and_arguments(callee, call):
                if function_at(argument) is None and self.binder.value(argument) is None:
                    wanted = self.wanted_by(parameter, argument)
                    wanted_types.setdefault(argument, set()).add(wanted.target if wanted else None)
        return self.has_overloads and any(len(types) > 1 for types in wanted_types.values())

    def _slack(self, callee: Value) -> _Slack:
        parameters = self.parameters(callee)
        return _Slack(any("variadic" in parameter.flags for parameter in parameters), len(parameters))

    def takes_arguments(self, callee: Value, call: Expression) -> bool:
        """Whether a function can take a call's arguments, by their number and their types."""
        return self.takes_argument_count(callee, call) and self.score(callee, call) > _REJECTED_SCORE

    def takes_argument_count(self, callee: Value, call: Expression) -> bool:
        """Whether a call has a number of arguments that a function can take. True for anything but a function."""
        if callee.kind not in FUNCTIONS or callee.has_flag("open"):
            return True
        parameters = self.parameters(callee)
        required, is_variadic = 0, False
        for parameter in parameters:
            if "variadic" in parameter.flags:
                is_variadic = True
            elif "optional" not in parameter.flags:
                required += 1
        given = len(call.arguments)
        return required <= given and (is_variadic or given <= len(parameters))

    def score(self, callee: Value, call: Expression) -> float:
        """The sum of how well each argument of a call suits its parameter."""
        function = callee.definition
        if function is None or function.kind not in FUNCTIONS:
            return Fit.UNKNOWN
        score = 0.0
        for parameter, argument in self.parameters_and_arguments(callee, call):
            wanted = substituted(self.wanted_by(parameter, argument), callee.bindings)
            fit = self._argument_fit(argument, wanted)
            if wanted and wanted.target in function.type_parameters:
                fit = min(fit, Fit.TYPE_PARAMETER)  # Inside `f<T>`, a T suits this f no better than any other.
            score += fit
        return score

    def _argument_fit(self, argument: Expression, wanted: Value | None) -> float:
        function = function_at(argument)
        if function and wanted:
            return self._lambda_fit(function, wanted)
        fit = self.fit(self.binder.value(argument), wanted)
        if fit < Fit.UNKNOWN and "constant" in argument.flags and name_of(wanted) in self.narrow_integers:
            return Fit.WRITTEN_NUMBER
        return fit

    def _lambda_fit(self, function: Definition, wanted: Value) -> float:
        """How well a lambda suits a parameter's type. Only the number of its parameters is compared."""
        signature = self.callable(wanted)
        if signature:
            has_same_count = len(self.parameters(signature)) == len(function.parameters)
            return Fit.LAMBDA if has_same_count else Fit.IMPOSSIBLE
        if wanted.definition and not wanted.definition.file.is_library:
            return Fit.IMPOSSIBLE
        return Fit.UNKNOWN

    def wanted_by(self, parameter: Definition, argument: Expression) -> Value | None:
        """The type that a parameter wants of an argument.

        A variadic parameter that is declared as an array takes such an array, or its elements one by one.
        """
        wanted = self.binder.type_of(parameter)
        if wanted is None or "variadic" not in parameter.flags or name_of(wanted) not in _ARRAYS:
            return wanted
        given = None if function_at(argument) else self.binder.value(argument)
        if given and given.target == wanted.target:
            return wanted
        return wanted.argument(0)

    def fit(self, given: Value | None, wanted: Value | None) -> float:
        """Above 0 when an argument suits a parameter, and the more the closer. Below 0 when it cannot."""
        if given is None or wanted is None:
            return Fit.UNKNOWN
        if given.target is NULL:
            is_primitive = name_of(wanted).islower() and name_of(wanted) in self.widenings
            return Fit.IMPOSSIBLE if is_primitive else Fit.UNKNOWN
        if given.target is UNION:
            return min(self.fit(choice, wanted) for choice in given.choices)
        if wanted.target is UNION:
            return max(self.fit(given, choice) for choice in wanted.choices)
        if given.kind in FUNCTIONS:
            return Fit.CONVERTED if self.callable(wanted) else Fit.DOUBTFUL
        if _is_same_type(given, wanted):
            return Fit.EXACT - Fit.TYPE_ARGUMENT_WEIGHT * self._type_argument_misfit(given, wanted)
        if wanted.kind == "type_parameter":
            return Fit.TYPE_PARAMETER
        if self.top_type and name_of(wanted) == self.top_type:
            return Fit.TYPE_PARAMETER if wanted.definition else Fit.OUTSIDE_TOP_TYPE
        return self._conversion_fit(given, wanted)

    def _type_argument_misfit(self, given: Value, wanted: Value) -> float:
        """How far the type arguments of two forms of one type fall short of an exact fit. 0 if none does."""
        misfit = 0.0
        for given_argument, wanted_argument in zip(given.arguments, wanted.arguments, strict=False):
            if given_argument is None or wanted_argument is None:
                continue
            fit = self.fit(given_argument, wanted_argument)
            if wanted_argument.kind == "type_parameter":
                fit = max(fit, Fit.OPEN_TYPE_ARGUMENT)
            misfit += Fit.EXACT - fit
        return misfit

    def _conversion_fit(self, given: Value, wanted: Value) -> float:
        """How well a value suits another type than its own: a wider number, or an ancestor."""
        wanted_name = name_of(wanted)
        wider_types = self.widenings.get(name_of(given), ())
        if wanted_name in wider_types:
            return Fit.CONVERTED + 1 / (1 + wider_types.index(wanted_name))
        lineage = self.binder.members.lineage(given.definition) if given.definition else [given]
        for distance, ancestor in enumerate(lineage[1:], 1):
            if _is_same_type(ancestor, wanted):
                return Fit.CONVERTED + 1 / distance
        # We know all the conversions of plain types, and all that derives from one of the project's types.
        is_either_plain = bool(wider_types) or wanted_name in self.widenings
        wants_own_type = not wanted_name
        if is_either_plain or wants_own_type:
            return Fit.IMPOSSIBLE
        # An ancestor that is not the project's may derive from the wanted type without our knowing.
        if any(ancestor.definition is None or name_of(ancestor) for ancestor in lineage):
            return Fit.DOUBTFUL
        return Fit.IMPOSSIBLE

    def widest(self, operands: Sequence[Value | None]) -> Value | None:
        """The type of a sum or the like: a string if an operand is one, else the widest number and at least `int`."""
        names = list(map(name_of, operands))
        for operand, name in zip(operands, names, strict=True):
            if name.lower() == "string":
                return operand
        if all(name in self.widenings for name in names):
            # The widest type is the one with the fewest to widen to.
            widest = min([*names, "int"], key=lambda name: len(self.widenings[name]))
            return instance_of(self.binder.builtin(widest))
        first = operands[0]
        return first if first and first.kind == "enum" else None

    def parameters(self, callee: Value) -> Sequence[Definition]:
        """The parameters that a call gives arguments for, which leaves out the `self` of `a.f()`."""
        if callee.definition is None:
            return ()
        parameters = callee.definition.parameters
        if parameters and "receiver" in parameters[0].flags and self.is_bound(callee):
            return parameters[1:]
        return parameters

    def is_bound(self, callee: Value) -> bool:
        """Whether a function has its receiver already, as in `a.f` and not in `A.f`."""
        if callee.receiver and callee.receiver.is_instance:
            return True
        return callee.has_flag("classmethod")

    def parameters_and_arguments(self, callee: Value, call: Expression) -> Iterator[tuple[Definition, Expression]]:
        """Pairs each known argument of a call with the parameter that takes it.

        For `def f(a, *rest, key)`, the call `f(1, 2, 3, key=4)` gives (a, 1), (rest, 2), (rest, 3) and (key, 4).
        """
        parameters = self.parameters(callee)
        position = 0
        for argument in call.arguments:
            if argument and argument.form == "keyword":
                for parameter in parameters:
                    if parameter.name == argument.name and argument.inner:
                        yield parameter, argument.inner
            elif argument and position < len(parameters):
                yield parameters[position], argument
            if position < len(parameters) and "variadic" not in parameters[position].flags:
                position += 1


def _is_same_type(first: Value, second: Value) -> bool:
    """Outside types are compared by their last name, since one file may import what another spells out."""
    if first.target == second.target:
        return True
    name = name_of(first)
    return bool(name) and name == name_of(second)
