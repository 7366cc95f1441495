"""Where Python's rules for names differ from the general ones."""

import builtins
from collections.abc import Iterator, Sequence
from posixpath import dirname
from typing import ClassVar

from seqthink_codegraph.languages.python import fixtures
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import Definition, Expression, Scope
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.values import (
    NULL,
    TUPLE,
    Module,
    Outside,
    Value,
    as_self,
    class_of,
    definitions_in,
    exactly,
    instance_of,
    name_of,
    union,
)

_STANDARD_MODULES = ("typing", "typing_extensions", "collections", "contextlib", "copy", "weakref")
# Each declaration in our library, with the names in those modules that it stands in for.
_STAND_INS = {
    "Iterable": "Iterable Collection AsyncIterable",
    "Iterator": "Iterator Generator AsyncIterator AsyncGenerator",
    "Sequence": "Sequence",
    "list": "List MutableSequence Deque deque",
    "set": "Set FrozenSet AbstractSet MutableSet WeakSet",
    "tuple": "Tuple",
    "dict": "Dict Mapping MutableMapping DefaultDict defaultdict OrderedDict WeakValueDictionary",
    "ContextManager": "ContextManager AbstractContextManager AsyncContextManager",
    "Callable": "Callable",
    "cast": "cast",
    "copy": "deepcopy",
}
_LIBRARY_NAMES = {name: declared for declared, names in _STAND_INS.items() for name in names.split()}
# `Optional[A]` has the members of A.
_TRANSPARENT = ("Optional", "ClassVar", "Final", "Annotated", "Required", "NotRequired", "Awaitable")
# A value of one of these types may have any member.
_SAYS_NOTHING = ("Any", "object", "Final", "ClassVar", "type", "Type", "Mock", "MagicMock", "AsyncMock")
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__")
_SUPER = Outside("super()")
"""What `super()` gives. Its one argument is `self`."""


class PythonScopes(Scopes):
    shares_namespaces = False
    sees_members = "directly"
    declares_in_order = False

    def visible(self, declared: list[Definition], use: Expression) -> list[Definition]:
        """The first iterable of a comprehension is read outside it, so it does not see the loop's variable."""
        if not declared or declared[0].scope.kind != "block":
            return declared
        visible = []
        for variable in declared:
            is_in_its_iterable = variable.start < use.start < variable.reach.start
            if not is_in_its_iterable:
                visible.append(variable)
        return visible

    def in_type(self, scope: Scope, use: Expression) -> list[Value]:
        """A class's body sees what it has defined so far, and nothing that it inherits."""
        if scope.kind != "type":
            return []
        return [Value(member) for member in scope.names.get(use.name, ()) if member.span.end <= use.start]

    def follow(self, definition: Definition) -> list[Value]:
        """`import a.b` binds `a`, though its link leads to `a/b.py`. So this walks back up to `a/__init__.py`."""
        if "dotted" not in definition.flags or "." not in definition.module:
            return super().follow(definition)
        bound = self.binder.project.names.bound(definition.file.path, definition.module)
        if not bound or bound[0].link.leads_to == "nowhere":
            return []
        link = bound[0].link
        if link.leads_to != "file":
            return [self.binder.outside(definition.name)]
        parts = link.target.split("/")
        steps_up = definition.module.count(".")
        if parts[-1].startswith("__init__."):
            steps_up += 1
        return [Value(Module("/".join([*parts[:-steps_up], "__init__.py"])))]

    def in_module(self, path: str, name: str) -> list[Value]:
        """A package also has its submodules as attributes."""
        found = super().in_module(path, name)
        if found or not path.endswith(("__init__.py", "__init__.pyi")):
            return found
        stem = f"{dirname(path)}/{name}".lstrip("/")
        for submodule in (f"{stem}.py", f"{stem}/__init__.py"):
            if submodule in self.binder.project.outlines:
                return [Value(Module(submodule))]
        return []

    def undeclared(self, use: Expression) -> list[Value]:
        found = super().undeclared(use)
        if not found and hasattr(builtins, use.name):
            return [Value(Outside(use.name))]
        return found

    def declarations_of(self, definition: Definition) -> list[Definition]:
        return super().declarations_of(definition) + fixtures.parameters_asking_for(self.binder, definition)


class PythonMembers(Members):
    plain_bases = ("object", "Generic", "Protocol", "ABC")

    def type_parameters(self, definition: Definition) -> Sequence[Definition]:
        """Without a list of its own, a class has the type variables of `Generic[...]`, or else of all its bases."""
        if definition.type_parameters or definition.kind != "class":
            return definition.type_parameters
        bases = [self.binder.value(base) for base in definition.bases if base.form == "generic"]
        listing_bases = [base for base in bases if _outside_name(base) in ("Generic", "Protocol")]
        variables: list[Definition] = []
        for base in listing_bases or bases:
            variables += _type_variables(base)
        return list(dict.fromkeys(variables))

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        return member.name.endswith("__") or super().runs_implicitly(member, owner)

    def is_matched_by_shape(self, member: Definition) -> bool:
        owner = member.scope.owner
        return owner is not None and any(_outside_name(base) == "Protocol" for base in self.bases(owner))

    def find(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        """`super().name` is looked up in the ancestors alone."""
        own = owner.argument(0) if owner.target is _SUPER else None
        if own is None or own.definition is None:
            return super().find(owner, name, use)
        for ancestor in definitions_in(self.ancestors(own.definition)):
            members = self.own(ancestor, name)
            if members:
                return [Value(member, receiver=own) for member in members]
        return self.missing(owner, name, use)


class PythonCalls(Calls):
    has_overloads = False
    call_member = "__call__"
    constructor_name = "__init__"

    def result(self, call: Expression) -> Value | None:
        """Adds `super()`, `type(a)`, and the instance that the call of an outside class gives."""
        callee = self.binder.value(call.inner)
        if callee is None or callee.is_instance:
            return super().result(call)
        if callee.kind == "type_parameter":
            return instance_of(callee)
        name = _outside_name(callee)
        if not name:
            return super().result(call)
        if name == "super":
            own = as_self(self.binder.members.self_of(call.scope))
            return Value(_SUPER, (own,), is_instance=True) if own else None
        if name == "type" and len(call.arguments) == 1:
            return class_of(self.binder.value(call.arguments[0]))
        is_class = name[0].isupper() and name != "NewType"  # By custom, only a class starts with a capital.
        if is_class and name not in _SAYS_NOTHING:
            return instance_of(callee)
        return None


class PythonBinder(Binder):
    scopes_class = PythonScopes
    members_class = PythonMembers
    calls_class = PythonCalls
    operations: ClassVar = {
        "element": ("__iter__", "__next__"),
        "index": ("__getitem__",),
        "enter": ("__enter__",),
        "slice": (),
    }

    def bind(self, use: Expression) -> list[Value]:
        """A name that asks for a fixture is looked up as pytest does it."""
        if "fixture" in use.flags:
            return fixtures.look_up(self, use)
        return super().bind(use)

    def counterparts(self, definition: Definition) -> Sequence[Definition]:
        return [definition, *fixtures.parameters_asking_for(self, definition)]

    def is_super(self, receiver: Expression) -> bool:
        return receiver.form == "call" and receiver.inner is not None and receiver.inner.name == "super"

    def outside(self, name: str) -> Value:
        last_name = name.rpartition(".")[2]
        if name.startswith(_STANDARD_MODULES) and last_name in _LIBRARY_NAMES:
            return self.builtin(_LIBRARY_NAMES[last_name])
        return super().outside(name)

    def instance(self, written: Expression | None) -> Value | None:
        """`Self` is the receiver, and a type such as `Any` says nothing."""
        value = super().instance(written)
        if written is None or value is None:
            return None
        names = [_outside_name(choice) for choice in value.choices]
        own = self.members.self_of(written.scope) if "Self" in names else None
        if own:
            return as_self(own)
        return None if any(name in _SAYS_NOTHING for name in names) else value

    def evaluate(self, expression: Expression) -> Value | None:
        """Adds the element type of `[a, b]`, `a.__class__`, and the two meanings of `a[b]`."""
        if expression.form == "literal" and expression.name == "list":
            element = union(map(self.value, expression.parts)) if expression.parts else None
            return self.builtin_instance("list", element)
        if expression.form == "member" and expression.name == "__class__":
            return class_of(self.value(expression.inner))
        if expression.form == "generic":
            return self._subscript(expression)
        return super().evaluate(expression)

    def _subscript(self, expression: Expression) -> Value | None:
        """`a[b]` indexes an instance, and gives a type its arguments."""
        base, arguments = self.value(expression.inner), expression.arguments
        if base is None:
            return None
        if base.is_instance:
            return self.operate("index", base)
        if base.target is self.builtin("Callable").target and len(arguments) == 2:
            taken, returned = arguments
            written = [returned, *taken.parts] if taken else [returned]  # Our library's has the result first.
            return base._replace(arguments=tuple(map(self.instance, written)))
        if base.target is self.builtin("tuple").target and all(arguments):  # But not `tuple[A, ...]`.
            return Value(TUPLE, tuple(map(self.instance, arguments)))
        return super().evaluate(expression)

    def apply(self, base: Value, arguments: tuple[Value | None, ...]) -> Value | None:
        """Sees through the wrappers of `typing`: `Optional[A]` is A, and `type[A]` is the class A itself."""
        name = _outside_name(base)
        first = arguments[0] if arguments else None
        if name in _TRANSPARENT:
            return exactly(first)
        if name == "Union":
            return exactly(union(arguments))
        if name in ("type", "Type"):
            return exactly(union(map(class_of, first.choices))) if first else None
        return super().apply(base, arguments)

    def operate(self, operation: str, operand: Value) -> Value | None:
        """A loop over a tuple gives any of its items, and `async with` goes through `__aenter__`."""
        if operation == "element" and operand.target is TUPLE:
            return union(operand.arguments)
        found = super().operate(operation, operand)
        if found is None and operation == "enter":
            methods = self.members.declared(operand, "__aenter__")
            return self.calls.return_type(methods[0]) if methods else None
        return found

    def infer(self, definition: Definition) -> Value | None:
        """Adds the types of fixtures, of `cls`, and of what a `@contextmanager` function returns."""
        if definition.kind == "parameter" and "fixture" in definition.flags and not definition.type:
            return self._fixture_value(definition)
        value = super().infer(definition)
        if value is None:
            return None
        function = definition.scope.owner
        if "receiver" in definition.flags and function and not definition.type:
            takes_class = "classmethod" in function.flags or function.name in _IMPLICIT_CLASS_METHODS
            return value._replace(is_instance=not takes_class)
        if "contextmanager" in definition.flags:
            return self.builtin_instance("ContextManager", *value.arguments[:1])
        if definition.kind == "variable" and value.target is NULL:
            # Only for a local do we see every assignment. Anything else that starts as None may be set from outside.
            is_local = definition.scope.kind == "function" and not definition.owner
            return value if is_local else None
        return value

    def _fixture_value(self, parameter: Definition) -> Value | None:
        """What a fixture returns or yields, for a parameter that asks for it."""
        fixture = fixtures.fixture_for(self, parameter)
        value = self.type_of(fixture) if fixture else None
        if value and name_of(value) in ("Iterator", "Iterable"):
            return value.argument(0)
        return value


def _outside_name(value: Value | None) -> str:
    """The last name of something that neither the project nor our library declares. Otherwise empty."""
    if value and isinstance(value.target, Outside):
        return value.target.name.rpartition(".")[2]
    return ""


def _type_variables(value: Value | None) -> Iterator[Definition]:
    """The type parameters that occur in a type, from left to right."""
    if value is None:
        return
    if value.definition and value.kind == "type_parameter":
        yield value.definition
    for argument in value.arguments:
        yield from _type_variables(argument)
