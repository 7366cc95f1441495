"""What a call runs, what it returns, and what it hands to a callback."""

from collections.abc import Sequence

from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPES, Definition, Expression
from seqthink_codegraph.symbols.overloads import Overloads, function_at
from seqthink_codegraph.symbols.values import NULL, UNION, Bindings, Value, instance_of, substituted

_DEEPEST_TYPE_ARGUMENT = 4


class Calls(Overloads):
    """Types flow both ways through a call.

    `result` goes outwards: `first(rows)` gives a `Row`. `expected` goes inwards: in `rows.map(row => ...)`, the
    parameter that takes the lambda says what `row` is.
    """

    def callable(self, value: Value | None, call: Expression | None = None) -> Value | None:
        """A function itself, the first choice of a union that can be called, or an instance's `call_member`."""
        if value is None or value.kind in FUNCTIONS:
            return value
        if value.target is UNION:
            for choice in value.choices:
                function = self.callable(choice, call)
                if function:
                    return function
            return None
        if not self.call_member:
            return None
        return self._best_function(self.binder.members.declared(value, self.call_member), call)

    def is_constructor(self, definition: Definition) -> bool:
        if definition.kind == "constructor":
            return True
        return definition.is_member and definition.name == self.constructor_name

    def constructor(self, value: Value, call: Expression) -> Value | None:
        """The constructor of a type that suits a call best."""
        if value.definition is None:
            return None
        name = self.constructor_name or value.definition.name
        return self._best_function(self.binder.members.declared(value._replace(is_instance=True), name), call)

    def _best_function(self, members: Sequence[Value], call: Expression | None) -> Value | None:
        functions = [member for member in members if member.kind in FUNCTIONS]
        if call:
            functions = self.choose(functions, call)
        return functions[0] if functions else None

    def callee(self, call: Expression) -> Value | None:
        """The function that a call runs. For the call of a type, that is its constructor."""
        value = self.binder.value(call.inner)
        if value and _is_type(value):
            return self.constructor(value, call)
        return self.callable(value, call)

    def result(self, call: Expression) -> Value | None:
        """What a call gives: a new instance, or the function's return type with its type parameters filled in."""
        value = self.binder.value(call.inner)
        if value is None:
            return None
        if call.form == "new" or _is_type(value):
            return self._constructed(value, call)
        callee = self.callable(value, call)
        if callee is None or callee.definition is None:
            return None
        declared = self.binder.type_of(callee.definition)
        if not _is_generic(declared):
            return declared
        return substituted(declared, self.inferred_bindings(callee, call, with_callbacks=True), callee.receiver)

    def _constructed(self, value: Value, call: Expression) -> Value | None:
        """An instance of a type. Type arguments that are not written follow from the constructor's arguments."""
        if value.is_instance:  # `new maker()`, where only a signature could say what comes out.
            return None
        if value.definition is None:
            return instance_of(value)
        parameters = self.binder.members.type_parameters(value.definition)
        if parameters and not value.arguments:
            constructor = self.constructor(value, call)
            if constructor:
                bindings = self.inferred_bindings(constructor, call, with_callbacks=False)
                value = value._replace(arguments=tuple(map(bindings.get, parameters)))
        return instance_of(value)

    def return_type(self, callee: Value) -> Value | None:
        """What a function returns, whatever its arguments."""
        if callee.definition is None:
            return None
        return substituted(self.binder.type_of(callee.definition), callee.bindings, callee.receiver)

    def inferred_bindings(self, callee: Value, call: Expression, with_callbacks: bool) -> Bindings:
        """What each type parameter stands for in one call: for `first(items: list[T])`, `first(rows)` binds T to `Row`.

        What the callee has bound already, as in `first<Row>(...)`, wins over the arguments. `with_callbacks` must be
        false while the parameters of a lambda among the arguments are being worked out, since those depend on this.
        """
        bindings: Bindings = {}
        for parameter, argument in self.parameters_and_arguments(callee, call):
            wanted = self.wanted_by(parameter, argument)
            if not _is_generic(wanted):
                continue
            if with_callbacks or function_at(argument) is None:
                self.unify(wanted, self.binder.value(argument), bindings)
        for type_parameter, bound in callee.bindings.items():
            if bound or type_parameter not in bindings:
                bindings[type_parameter] = bound
        return bindings

    def unify(self, wanted: Value | None, given: Value | None, bindings: Bindings, depth: int = 0) -> None:
        """Walks two types side by side: `Iterable[T]` beside `list[Row]` binds T to `Row`. The first binding stays."""
        if wanted is None or given is None or given.target is NULL or depth > _DEEPEST_TYPE_ARGUMENT:
            return
        if wanted.definition and wanted.kind == "type_parameter":
            bindings.setdefault(wanted.definition, given if wanted.is_instance else instance_of(given))
        elif wanted.target is UNION:
            # A bare type parameter takes anything, so it is tried last.
            for choice in sorted(wanted.choices, key=lambda choice: choice.kind == "type_parameter"):
                self.unify(choice, given, bindings, depth + 1)
        elif given.kind in FUNCTIONS:
            signature = self.callable(wanted)
            if signature:
                self.unify(self.return_type(signature), self.return_type(given), bindings, depth + 1)
        elif wanted.arguments:
            seen = self.binder.members.seen_as(given, wanted.target)
            if seen:
                for wanted_argument, given_argument in zip(wanted.arguments, seen.arguments, strict=False):
                    self.unify(wanted_argument, given_argument, bindings, depth + 1)

    def expected(self, expression: Expression) -> Value | None:
        """The type that an expression's place asks for: `Row` for the `x` in `a: Row = x`, `(Row) x` or `save(x)`."""
        whole = expression.context
        if whole is None:
            return None
        if isinstance(whole, Definition):
            return self._expected_of_value(whole) if whole.value is expression else None
        if whole.form == "union":
            return self.expected(whole)
        if whole.form == "cast":
            return self.binder.value(whole)
        call = whole.whole if whole.form == "keyword" else whole
        if call and call.form in ("call", "new") and call.inner is not expression:
            return self._expected_of_argument(expression, call)
        return None

    def _expected_of_argument(self, argument: Expression, call: Expression) -> Value | None:
        """The type of the parameter that takes an argument, as far as the call's other arguments fill it in."""
        callee = self.callee(call)
        if callee is None:
            return None
        parameter = self.parameter_for(callee, call, argument)
        if parameter is None:
            return None
        wanted = self.wanted_by(parameter, argument)
        bindings = self.inferred_bindings(callee, call, with_callbacks=False) if _is_generic(wanted) else {}
        return substituted(wanted, bindings, callee.receiver)

    def parameter_for(self, callee: Value, call: Expression, argument: Expression) -> Definition | None:
        """The parameter that takes one argument of a call."""
        for parameter, candidate in self.parameters_and_arguments(callee, call):
            if candidate is argument:
                return parameter
        return None

    def _expected_of_value(self, holder: Definition) -> Value | None:
        """The type that a variable asks of its value, or a function of what it returns."""
        if holder.type:
            return self.binder.instance(holder.type)
        if holder.kind in FUNCTIONS:
            signature = self.callable(self._expected_of_literal(holder))
            return self.return_type(signature) if signature else None
        if holder.scope.kind == "type":
            return self._expected_of_literal(holder)
        return None

    def _expected_of_literal(self, definition: Definition) -> Value | None:
        """The type that is asked of a lambda, an object literal, or a member of an object literal."""
        if definition.expression:
            return self.expected(definition.expression)
        members = self.expected_members(definition)
        return self.binder.value_of(members[0]) if members else None

    def expected_members(self, member: Definition) -> list[Value]:
        """For a member of an object literal, the members of the literal's type that it gives a value for."""
        literal = member.scope.owner
        if literal is None or literal.kind != "object" or not member.name:
            return []
        wanted = self._expected_of_literal(literal)
        if wanted is None:
            return []
        return [found for found in self.binder.members.find(wanted, member.name) if found.definition]

    def callback_parameter(self, parameter: Definition) -> Value | None:
        """The type of a lambda's parameter that declares none, from the signature that its place asks for."""
        function = parameter.scope.owner
        if function is None:
            return None
        signature = self.callable(self._expected_of_literal(function))
        if signature is None:
            return None
        declared = self.parameters(signature)
        index = function.parameters.index(parameter)
        if index >= len(declared):
            return None
        return substituted(self.binder.type_of(declared[index]), signature.bindings, signature.receiver)


def _is_type(value: Value) -> bool:
    return value.kind in TYPES and not value.is_instance


def _is_generic(value: Value | None) -> bool:
    """Whether a declared type may differ from one use to the next."""
    if value is None:
        return False
    if value.is_self:
        return True
    definition = value.definition
    if definition and (definition.kind == "type_parameter" or not definition.name):
        return True
    return any(map(_is_generic, value.arguments))
