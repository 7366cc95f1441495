"""What a call runs, what it returns, and what it hands to a callback."""

from collections.abc import Sequence

from seqthink_codegraph.symbols.facts import FUNCTIONS, TYPES, Definition, Expression
from seqthink_codegraph.symbols.overloads import Overloads, function_at
from seqthink_codegraph.symbols.values import NULL, UNION, Bindings, Value, instance_of, substituted

_DEEPEST_TYPE_ARGUMENT = 4


class Calls(Overloads):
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
        """Calling a type runs its constructor."""
        value = self.binder.value(call.inner)
        if value and _is_type(value):
            return self.constructor(value, call)
        return self.callable(value, call)

    def result(self, call: Expression) -> Value | None:
        """A new instance, or the function's return type with what the arguments say about its type parameters."""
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
        return substituted(declared, self.inferred(callee, call, with_callbacks=True), callee.receiver)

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
                bindings = self.inferred(constructor, call, with_callbacks=False)
                value = value._replace(arguments=tuple(map(bindings.get, parameters)))
        return instance_of(value)

    def returned(self, callee: Value) -> Value | None:
        """What a function returns, whatever its arguments."""
        if callee.definition is None:
            return None
        return substituted(self.binder.type_of(callee.definition), callee.bindings, callee.receiver)

    def inferred(self, callee: Value, call: Expression, with_callbacks: bool) -> Bindings:
        """What a call's arguments say about the type parameters, where the callee's own bindings say nothing.

        The lambdas among the arguments must be left out while their own parameters are being worked out.
        """
        bindings: Bindings = {}
        for parameter, argument in self.pairs(callee, call):
            wanted = self.wanted_by(parameter, argument)
            if _is_generic(wanted) and (with_callbacks or function_at(argument) is None):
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
                self.unify(self.returned(signature), self.returned(given), bindings, depth + 1)
        elif wanted.arguments:
            seen = self.binder.members.seen_as(given, wanted.target)
            if seen:
                for wanted_argument, given_argument in zip(wanted.arguments, seen.arguments, strict=False):
                    self.unify(wanted_argument, given_argument, bindings, depth + 1)

    def expected(self, expression: Expression) -> Value | None:
        """Looks at what an expression is the value of, is cast to, or is an argument of."""
        whole = expression.context
        if whole is None:
            return None
        if isinstance(whole, Definition):
            return self._expected_by(whole) if whole.value is expression else None
        if whole.form == "union":
            return self.expected(whole)
        if whole.form == "cast":
            return self.binder.value(whole)
        call = whole.whole if whole.form == "keyword" else whole
        if call and (call.form == "call" or call.form == "new") and call.inner is not expression:
            return self._expected_of_argument(expression, call)
        return None

    def _expected_of_argument(self, argument: Expression, call: Expression) -> Value | None:
        callee = self.callee(call)
        parameter = self.parameter_for(callee, call, argument) if callee else None
        if callee is None or parameter is None:
            return None
        wanted = self.wanted_by(parameter, argument)
        bindings = self.inferred(callee, call, with_callbacks=False) if _is_generic(wanted) else {}
        return substituted(wanted, bindings, callee.receiver)

    def parameter_for(self, callee: Value, call: Expression, argument: Expression) -> Definition | None:
        """The parameter that takes one argument of a call."""
        for parameter, candidate in self.pairs(callee, call):
            if candidate is argument:
                return parameter
        return None

    def _expected_by(self, holder: Definition) -> Value | None:
        """The type that a variable asks of its value, or a function of what it returns."""
        if holder.type:
            return self.binder.instance(holder.type)
        if holder.kind in FUNCTIONS:
            signature = self.callable(self._expected_of(holder))
            return self.returned(signature) if signature else None
        if holder.scope.kind == "type":
            return self._expected_of(holder)
        return None

    def _expected_of(self, definition: Definition) -> Value | None:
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
        wanted = self._expected_of(literal)
        if wanted is None:
            return []
        return [found for found in self.binder.members.find(wanted, member.name) if found.definition]

    def callback_parameter(self, parameter: Definition) -> Value | None:
        """The type of a lambda's parameter that declares none, from the signature that its place asks for."""
        function = parameter.scope.owner
        if function is None:
            return None
        signature = self.callable(self._expected_of(function))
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
