"""Where Rust's rules for calls and values differ from the general ones. It sees through pointers."""

from functools import cached_property

from seqthink_codegraph.languages.rust.members import GIVES, RustMembers
from seqthink_codegraph.languages.rust.scopes import RustScopes
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import FUNCTIONS, USES, Definition, Expression, Facts, Span
from seqthink_codegraph.symbols.values import TUPLE, Bindings, Value, exactly, instance_of, name_of, substituted

_STANDARD_CRATES = ("std", "core", "alloc")
_POINTERS = (
    *("Box", "Arc", "Rc", "Pin", "Cow", "ManuallyDrop"),
    *("MutexGuard", "RwLockReadGuard", "RwLockWriteGuard", "Ref", "RefMut"),
)
# The declaration in our library that stands in for each of these.
_LIBRARY_NAMES = {
    **dict.fromkeys(("VecDeque", "HashSet", "BTreeSet", "BinaryHeap", "LinkedList"), "Vec"),
    **dict.fromkeys(("IntoIterator", "ExactSizeIterator", "DoubleEndedIterator"), "Iterator"),
    **dict.fromkeys(("Iter", "IterMut", "IntoIter"), "Iterator"),
    "BTreeMap": "HashMap",
    "RwLock": "Mutex",
    "UnsafeCell": "Cell",
}
_PRELUDE_VARIANTS = {"Some": "Option", "None": "Option", "Ok": "Result", "Err": "Result"}


class RustCalls(Calls):
    def callable(self, value: Value | None, call: Expression | None = None) -> Value | None:
        """A type is called by its bound, as in `F: Fn(Row) -> bool`."""
        if value is None or value.kind in FUNCTIONS:
            return value
        bounds = self.binder.members.ancestors(value.definition) if value.definition else value.choices
        for bound in bounds:
            if bound.kind in FUNCTIONS:
                return substituted(bound, value.bindings)
        return None

    def result(self, call: Expression) -> Value | None:
        """Adds derived methods such as `clone`, and the call of a variant, which makes a value of its enum."""
        callee = self.binder.value(call.inner)
        if callee and callee.target is GIVES:
            return callee.argument(0)
        variant = _variant_named(self.binder, call.inner)
        if variant is None or variant.body is None or callee is None or callee.definition is None:
            return super().result(call)
        # `Some(row)` is an `Option<Row>`.
        bindings: Bindings = {}
        for number, argument in enumerate(call.arguments):
            for field in variant.body.names.get(str(number), ()):
                self.unify(self.binder.type_of(field), self.binder.value(argument), bindings)
        return callee._replace(arguments=tuple(map(bindings.get, callee.definition.type_parameters)))

    def expected(self, expression: Expression) -> Value | None:
        """For an argument, the `Fn` bound of its parameter: `Fn(Row)` for `each<F: Fn(T)>(f: F)` where T is `Row`."""
        call = expression.whole
        if call is None or call.form != "call":
            return super().expected(expression)
        callee = self.callee(call)
        parameter = self.parameter_for(callee, call, expression) if callee else None
        if callee is None or parameter is None:
            return super().expected(expression)
        signature = self.callable(self.binder.type_of(parameter))
        return substituted(signature, self.inferred_bindings(callee, call, with_callbacks=False), callee.receiver)

    def unify(self, wanted: Value | None, given: Value | None, bindings: Bindings, depth: int = 0) -> None:
        """A closure is compared with the `Fn` bound of the type parameter that takes it."""
        if wanted and given and given.kind in FUNCTIONS and wanted.kind == "type_parameter":
            wanted = self.callable(wanted) or wanted
        super().unify(wanted, given, bindings, depth)


class RustBinder(Binder):
    scopes_class = RustScopes
    members_class = RustMembers
    calls_class = RustCalls
    standard_packages = (*_STANDARD_CRATES, "crate", "self", "super")

    def builtin(self, name: str) -> Value:
        if name in _PRELUDE_VARIANTS:
            return self.members.declared(super().builtin(_PRELUDE_VARIANTS[name]), name)[0]
        return super().builtin(_LIBRARY_NAMES.get(name, name))

    def outside(self, name: str) -> Value:
        if name.partition(".")[0] in _STANDARD_CRATES:
            declared = self.builtin(name.rpartition(".")[2])
            if declared.definition:
                return declared
        return super().outside(name)

    def is_inactive(self, definition: Definition) -> bool:
        """Also true inside the call of a macro that puts its items under a condition which the usual build fails."""
        file = definition.file
        if file not in self._left_out:
            self._left_out[file] = []  # Looking up the macros may lead back here.
            self._left_out[file] = [call.span for call in file.named.get("", ()) if self._leaves_out(call)]
        return super().is_inactive(definition) or any(span.holds(definition.start) for span in self._left_out[file])

    def _leaves_out(self, call: Definition) -> bool:
        """Whether this is the call of a macro whose items the usual build skips."""
        if call.kind != "expansion" or call.value is None:
            return False
        return any("leaves_out" in macro.flags for macro in self.targets(call.value))

    @cached_property
    def _left_out(self) -> dict[Facts, list[Span]]:
        """For each file that has been looked at, where it calls such macros."""
        return {}

    def replaces(self, active: Definition, inactive: Definition) -> bool:
        """Functions replace functions, and types replace types. An import may be either."""
        if active.kind == "import" or inactive.kind == "import":
            return True
        return (active.kind in FUNCTIONS) == (inactive.kind in FUNCTIONS)

    def bind(self, use: Expression) -> list[Value]:
        """The key in `Enum::Variant { key: 1 }` is the variant's, though the value is of the enum."""
        if "field" in use.flags and use.inner and "type" in use.inner.flags and _variant_named(self, use.inner):
            return self.members.declared(self.meanings(use.inner)[0], use.name, use)
        return super().bind(use)

    def value_of(self, meaning: Value) -> Value | None:
        """A variant is a value of its enum."""
        variant = meaning.definition
        if variant and variant.kind == "class" and "variant" in variant.flags and variant.scope.owner:
            return Value(variant.scope.owner, is_instance=True)
        return super().value_of(meaning)

    def evaluate(self, expression: Expression) -> Value | None:
        """`if` and `match` have the type of their first known branch, and a pattern that of the variant it names."""
        if expression.form in USES:
            return self._evaluate_name(expression)
        if expression.form == "group" and expression.name == "branches":
            return next(filter(None, map(self.value, expression.parts)), None)
        if expression.form == "cast" and expression.name == "pattern":
            return self._matched(*expression.parts)
        if expression.form == "union":  # In `dyn Shape + Send`, only a trait that we know has members.
            known = [bound for bound in map(self.value, expression.parts) if bound and bound.definition]
            if len(known) == 1:
                return known[0]
        return super().evaluate(expression)

    def _evaluate_name(self, use: Expression) -> Value | None:
        if use.name[:1].isupper() and use.whole and "method" in use.whole.flags:
            return instance_of(super().evaluate(use))  # A struct without fields is its own value.
        if use.name.isdigit():
            owner = self.value(use.inner)
            if owner and owner.target is TUPLE:
                return owner.argument(int(use.name))
        return super().evaluate(use)

    def _matched(self, pattern: Expression | None, matched: Expression | None) -> Value | None:
        """The variant or struct that a pattern names, with the type arguments of the value that it is matched with."""
        variant = _variant_named(self, pattern)
        value = self.value(matched)
        if variant is None:
            return value or self.instance(pattern)
        enum = variant.scope.owner
        bindings: Bindings = dict.fromkeys(enum.type_parameters) if enum else {}
        if value and value.target is enum:
            bindings |= self.members.bindings(value)
        return Value(variant, is_instance=True, bindings=bindings)

    def apply(self, base: Value, arguments: tuple[Value | None, ...]) -> Value | None:
        if arguments and name_of(base) in _POINTERS:
            return exactly(arguments[0])
        return super().apply(base, arguments)

    def operate(self, operation: str, operand: Value) -> Value | None:
        """Takes a numbered field, or applies `?`. Loops, indexing and `await` give the type's `Item` or `Output`."""
        if operation.isdigit():
            if operand.target is TUPLE:
                return operand.argument(int(operation))
            fields = self.members.declared(operand, operation)
            return self.value_of(fields[0]) if fields else None
        if operation == "try":
            return _after_question_mark(operand)
        associated_types = self.members.declared(operand, "Output" if operation == "await" else "Item")
        if operation == "index":  # Our library's containers have only `Item`.
            outputs = self.members.declared(operand, "Output")
            associated_types = [output for output in outputs if _is_of_trait(output, "Index")] or associated_types
        for associated_type in associated_types:
            value = instance_of(self.value_of(associated_type))
            if value:
                return value
        # The call of an `async fn` already has the value that it declares.
        return operand if operation == "await" and operand.kind != "type_parameter" else None


def _variant_named(binder: Binder, name: Expression | None) -> Definition | None:
    """The enum's variant that an expression names, if it names one."""
    if name is None or not (name.form == "use" or name.form == "member"):
        return None
    meanings = binder.meanings(name)
    if meanings and meanings[0].has_flag("variant"):
        return meanings[0].definition
    return None


def _is_of_trait(member: Value, trait: str) -> bool:
    """Whether a member is written in an `impl` of the trait with this name."""
    block = member.definition.scope.owner if member.definition else None
    if block is None or not block.bases:
        return False
    written = block.bases[0].inner if block.bases[0].form == "generic" else block.bases[0]
    return written is not None and written.name == trait


def _after_question_mark(operand: Value) -> Value | None:
    """What `?` gives: the T of `Result<T>` or `Option<T>`, and `Poll<T>` for `Poll<Result<T>>`."""
    inner = operand.argument(0)
    if inner is None or not name_of(operand):
        return None
    if name_of(operand) == "Poll":
        return operand._replace(arguments=inner.arguments[:1])
    return inner
