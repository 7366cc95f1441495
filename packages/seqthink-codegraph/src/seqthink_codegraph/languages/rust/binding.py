"""Where Rust's rules for members and types differ from the general ones. It sees through pointers."""

from functools import cached_property

from seqthink_codegraph.languages.rust.modules import RustScopes
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Bindings, Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, Definition, Expression, Facts
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.values import (
    EXACTLY,
    TUPLE,
    Outside,
    Value,
    instance_of,
    name_of,
    substituted,
)

_STANDARD = ("std", "core", "alloc")
_POINTERS = (
    "Box",
    "Arc",
    "Rc",
    "Pin",
    "Cow",
    "ManuallyDrop",
    "MutexGuard",
    "RwLockReadGuard",
    "RwLockWriteGuard",
    "Ref",
    "RefMut",
)
_GIVES_ITSELF = (
    "clone",
    "to_owned",
    "as_ref",
    "as_mut",
    "get_mut",
    "get_ref",
    "get_unchecked_mut",
    "project",
    "borrow",
)
_LIBRARY_NAMES = {
    **dict.fromkeys(("VecDeque", "HashSet", "BTreeSet", "BinaryHeap", "LinkedList"), "Vec"),
    **dict.fromkeys(
        ("IntoIterator", "ExactSizeIterator", "DoubleEndedIterator", "Iter", "IterMut", "IntoIter"), "Iterator"
    ),
    "BTreeMap": "HashMap",
    "RwLock": "Mutex",
    "UnsafeCell": "Cell",
}


class RustMembers(Members):
    def own(self, definition: Definition, name: str) -> list[Definition]:
        """Inherent methods hide those of traits."""
        found = super().own(definition, name)
        inherent = [one for one in found if one.kind in FUNCTIONS and not _implements_trait(one)]
        return [one for one in found if one.kind not in FUNCTIONS] + inherent if inherent else found

    def declared(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        found = super().declared(owner, name, use)
        call = self.binder.calls.call_of(use) if use and found else None
        if call and name_of(owner) and not owner.is_instance:  # `usize::from` has many more than the project adds.
            return [
                one for one in found if not self._is_for_standard_trait(one) or self.binder.calls.score(one, call) > 0
            ]
        return [one for one in found if self._is_for(one, owner)] or found if len(found) > 1 else found

    def _is_for(self, member: Value, owner: Value) -> bool:
        """Whether a member's `impl` is for these type arguments."""
        written = self.owner_of(member.definition) if member.definition else None
        pairs = zip(written.arguments if written else (), owner.arguments, strict=False)
        return all(a.target == b.target for a, b in pairs if a and b and "type_parameter" not in (a.kind, b.kind))

    def _is_for_standard_trait(self, member: Value) -> bool:
        return member.definition is not None and self.runs_implicitly(member.definition, member.definition)

    def hides(self, member: Definition, inherited: Definition) -> bool:
        return True

    def missing(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        if found := self._through_blanket(owner, name, use):
            return found
        if name == "default" and not owner.is_instance:
            return [Value(Outside("itself"), (instance_of(owner),))]
        if name == "clone" and owner.is_instance:
            return [Value(Outside("itself"), (owner,))]
        aliases = self.declared(owner, "Target") if owner.is_instance and name != "Target" else []
        target = instance_of(self.binder.value_of(aliases[0])) if aliases else None
        if target and target.target != owner.target:
            return self.find(target, name, use)
        if name in _GIVES_ITSELF and owner.is_instance:
            return [Value(Outside("itself"), (owner,))]
        return super().missing(owner, name, use)

    def overridden(self, member: Definition) -> list[Definition]:
        block = member.scope.owner
        traits = (self.binder.value(base) for base in block.bases) if block and block.kind == "extension" else ()
        return [
            one for trait in traits if trait and trait.definition for one in self.all_own(trait.definition, member.name)
        ]

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        return _implements_trait(member) and all(map(self.binder.is_library, self.overridden(member)))

    def _through_blanket(self, owner: Value, name: str, use: Expression | None) -> list[Value]:
        """As by `impl<T: Read> ReadExt for T`."""
        above = {one.target for one in self.lineage(owner.definition)} if owner.definition else set()
        for parameter, block in self._blankets:
            bounds = {one.target for one in map(self.binder.value, parameter.bases) if one and one.definition}
            if (
                bounds
                and bounds <= above
                and (found := self.declared(Value(parameter, (), owner.is_instance), name, use))
            ):
                written = [one for one in found if one.definition and not bounds & {one.definition.scope.owner}]
                if written and block:
                    return [one._replace(receiver=owner) for one in written]
        return []

    @cached_property
    def _blankets(self) -> list[tuple[Definition, Definition]]:
        blocks = (one for one in self._detached.get("", ()) if one.type_parameters and one.bases)
        owners = ((self.binder.value(one.owner), one) for one in blocks)
        return [
            (owner.definition, one)
            for owner, one in owners
            if owner and owner.definition in one.type_parameters and owner.definition
        ]


class RustCalls(Calls):
    def callable(self, value: Value | None, call: Expression | None = None) -> Value | None:
        if value is None or value.kind in FUNCTIONS:
            return value
        bounds = self.binder.members.lineage(value.definition)[1:] if value.definition else value.choices
        return next((substituted(one, value.bindings) for one in bounds if one.kind in FUNCTIONS), None)

    def result(self, call: Expression) -> Value | None:
        callee = self.binder.value(call.inner)
        if callee and callee.target == Outside("itself"):
            return callee.argument(0)
        named = self.binder.meanings(call.inner) if call.inner and call.inner.form in ("use", "member") else ()
        variant = named[0].definition if named else None
        if variant and "variant" in variant.flags and variant.body and callee and callee.definition:
            bindings: Bindings = {}
            for number, argument in enumerate(call.parts[1:]):
                for field in variant.body.names.get(str(number), ()):
                    self.unify(self.binder.type_of(field), self.binder.value(argument), bindings)
            return callee._replace(arguments=tuple(map(bindings.get, callee.definition.type_parameters)))
        return super().result(call)

    def expected(self, expression: Expression) -> Value | None:
        """A closure's parameter is typed by a bound, which speaks of the method's own type parameters."""
        call = expression.context
        callee = self.callee(call) if isinstance(call, Expression) and call.form == "call" else None
        for parameter, argument in self.pairs(callee, call) if callee and isinstance(call, Expression) else ():
            if argument is expression and callee and isinstance(call, Expression):
                function = self.callable(self.binder.type_of(parameter))
                return substituted(function, self.inferred(callee, call, with_callbacks=False), callee.receiver)
        return super().expected(expression)

    def unify(self, wanted: Value | None, given: Value | None, bindings: Bindings, depth: int = 0) -> None:
        if wanted and given and given.kind in FUNCTIONS and wanted.kind == "type_parameter":
            wanted = self.callable(wanted) or wanted
        super().unify(wanted, given, bindings, depth)


class RustBinder(Binder):
    scopes_class = RustScopes
    members_class = RustMembers
    calls_class = RustCalls
    standard_packages = (*_STANDARD, "crate", "self", "super")

    def builtin(self, name: str) -> Value:
        name = _LIBRARY_NAMES.get(name, name)
        if name in ("Some", "None", "Ok", "Err"):
            return self.members.declared(super().builtin("Option" if name in ("Some", "None") else "Result"), name)[0]
        return super().builtin(name)

    def outside(self, name: str) -> Value:
        declared = self.builtin(name.rpartition(".")[2]) if name.partition(".")[0] in _STANDARD else None
        return declared if declared and declared.definition else super().outside(name)

    def is_inactive(self, definition: Definition) -> bool:
        if definition.file not in self._left_out:
            self._left_out[definition.file] = []
            calls = (one for one in definition.file.named.get("", ()) if one.kind == "expansion" and one.value)
            spans = [
                one.span for one in calls if one.value and any("leaves_out" in m.flags for m in self.targets(one.value))
            ]
            self._left_out[definition.file] = spans
        is_in_macro = any(start <= definition.start < end for start, end in self._left_out[definition.file])
        return is_in_macro or super().is_inactive(definition)

    def replaces(self, one: Definition, other: Definition) -> bool:
        return "import" in (one.kind, other.kind) or (one.kind in FUNCTIONS) == (other.kind in FUNCTIONS)

    def value_of(self, meaning: Value) -> Value | None:
        one = meaning.definition
        enum = one.scope.owner if one and one.kind == "class" and "variant" in one.flags else None
        return Value(enum, (), True) if enum else super().value_of(meaning)

    def evaluate(self, expression: Expression) -> Value | None:
        if expression.form == "group" and expression.name == "branches":
            return next(filter(None, map(self.value, expression.parts)), None)
        if expression.form == "cast" and expression.name == "pattern":
            return self._matched(*expression.parts)
        if expression.form == "union":
            known = [one for one in map(self.value, expression.parts) if one and one.definition]
            return known[0] if len(known) == 1 else super().evaluate(expression)
        return super().evaluate(expression)

    def bind(self, use: Expression) -> list[Value]:
        if "field" in use.flags and use.inner and "type" in use.inner.flags:  # A key in `Enum::Variant { key: 1 }`.
            named = self.meanings(use.inner)
            if named and named[0].definition and "variant" in named[0].definition.flags:
                return self.members.declared(named[0], use.name, use)
        return super().bind(use)

    def apply(self, base: Value, arguments: tuple[Value | None, ...]) -> Value | None:
        if name_of(base).rpartition(".")[2] in _POINTERS and arguments:
            return arguments[0] and Value(EXACTLY, (arguments[0],))
        return super().apply(base, arguments)

    def operate(self, operation: Expression, operand: Value) -> Value | None:
        name = operation.name
        if name.isdigit():
            fields = self.members.declared(operand, name)
            return (
                operand.argument(int(name)) if operand.target is TUPLE else self.value_of(fields[0]) if fields else None
            )
        if name == "try":
            inner = operand.argument(0)
            is_polled = name_of(operand) == "Poll" and inner
            return (
                operand._replace(arguments=inner.arguments[:1])
                if is_polled and inner
                else inner
                if name_of(operand)
                else None
            )
        for alias in self.members.declared(operand, "Output" if name == "await" else "Item"):
            if value := instance_of(self.value_of(alias)):
                return value
        return operand if name == "await" and operand.kind != "type_parameter" else None

    def named_value(self, use: Expression) -> Value | None:
        if isinstance(use.context, Expression) and "method" in use.context.flags and use.name[:1].isupper():
            return instance_of(super().named_value(use))  # A struct without fields is its own value.
        owner = self.value(use.inner) if use.name.isdigit() else None
        return owner.argument(int(use.name)) if owner and owner.target is TUPLE else super().named_value(use)

    def _matched(self, pattern: Expression | None, matched: Expression | None) -> Value | None:
        """The variant or struct that a pattern names, with the type arguments of the value."""
        named = self.meanings(pattern) if pattern and pattern.form in ("use", "member") else ()
        if not (named and named[0].definition and "variant" in named[0].definition.flags):
            return self.value(matched) or self.instance(pattern)
        value, enum = self.value(matched), named[0].definition.scope.owner
        bindings = self.members.bindings(value) if value and value.target is enum else {}
        return Value(named[0].target, (), True, {**dict.fromkeys(enum.type_parameters if enum else ()), **bindings})

    @cached_property
    def _left_out(self) -> dict[Facts, list[tuple[int, int]]]:
        """In each file, the calls of macros that put their items under a condition which fails."""
        return {}


def _implements_trait(member: Definition) -> bool:
    block = member.scope.owner
    return bool(block and block.kind == "extension" and block.bases)
