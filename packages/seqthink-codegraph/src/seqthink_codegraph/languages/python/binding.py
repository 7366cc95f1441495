"""Where Python's rules for names differ from the general ones."""

import builtins
from collections.abc import Iterator, Sequence
from posixpath import dirname
from typing import ClassVar

from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.facts import Definition, Expression, Scope
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.values import EXACTLY, TUPLE, Module, Outside, Value, instance_of, union

_STANDARD_MODULES = ("typing", "typing_extensions", "collections", "contextlib", "copy", "weakref")
_LIBRARY_NAMES = {
    name: declared
    for declared, names in {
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
    }.items()
    for name in names.split()
}
_TRANSPARENT = ("Optional", "ClassVar", "Final", "Annotated", "Required", "NotRequired", "Awaitable")
_SAYS_NOTHING = ("Any", "object", "Final", "ClassVar", "type", "Type", "Mock", "MagicMock", "AsyncMock")


class PythonScopes(Scopes):
    shares_namespaces = False
    sees_members = "directly"
    declares_in_order = False

    def visible(self, declared: list[Definition], use: Expression) -> list[Definition]:
        # The first iterable of a comprehension is read outside it.
        return [one for one in declared if one.scope.kind != "block" or not one.start < use.start < one.reach[0]]

    def in_type(self, scope: Scope, use: Expression) -> list[Value]:
        declared = scope.names.get(use.name, []) if scope.kind == "type" else []
        return [Value(one) for one in declared if one.span[1] <= use.start]

    def follow(self, definition: Definition) -> list[Value]:
        if "dotted" not in definition.flags or "." not in definition.module:
            return super().follow(definition)
        # `import a.b` binds `a`.
        for link, _ in self.binder.project.names.bound(definition.file.path, definition.module):
            if link.leads_to != "file":
                return [] if link.leads_to == "nowhere" else [self.binder.outside(definition.name)]
            parts = link.target.split("/")
            steps = definition.module.count(".") + parts[-1].startswith("__init__.")
            return [Value(Module("/".join([*parts[:-steps], "__init__.py"])))]
        return []

    def in_module(self, path: str, name: str) -> list[Value]:
        found = super().in_module(path, name)
        if found or not path.endswith(("__init__.py", "__init__.pyi")):
            return found
        stem, outlines = f"{dirname(path)}/{name}".lstrip("/"), self.binder.project.outlines
        if f"{stem}.py" in outlines:
            return [Value(Module(f"{stem}.py"))]
        return [Value(Module(f"{stem}/__init__.py"))] if f"{stem}/__init__.py" in outlines else []

    def undeclared(self, use: Expression) -> list[Value]:
        return super().undeclared(use) or ([Value(Outside(use.name))] if hasattr(builtins, use.name) else [])


class PythonMembers(Members):
    def type_parameters(self, definition: Definition) -> Sequence[Definition]:
        if definition.type_parameters or definition.kind != "class":
            return definition.type_parameters
        bases = [self.binder.value(base) for base in definition.bases if base.form == "generic"]
        listed = [base for base in bases if base and _outside_name(base) in ("Generic", "Protocol")]
        return list(dict.fromkeys(one for base in listed or bases for one in _type_variables(base)))

    def runs_implicitly(self, member: Definition, owner: Definition) -> bool:
        return member.name.endswith("__") or super().runs_implicitly(member, owner)

    def is_matched_by_shape(self, member: Definition) -> bool:
        owner = member.scope.owner
        return bool(owner and any(_outside_name(base) == "Protocol" for base in self.bases(owner)))

    def is_foreign(self, base: Value) -> bool:
        return super().is_foreign(base) and _outside_name(base) not in ("object", "Generic", "Protocol", "ABC")

    def find(self, owner: Value, name: str, use: Expression | None = None) -> list[Value]:
        if _outside_name(owner) == "super()" and (value := owner.argument(0)) and value.definition:
            ancestors = (one.definition for one in self.lineage(value.definition)[1:] if one.definition)
            own = next(filter(None, (self.own(one, name) for one in ancestors)), [])
            return [Value(one, receiver=value) for one in own] or self.missing(owner, name, use)
        return super().find(owner, name, use)


class PythonCalls(Calls):
    has_overloads = False
    call_member = "__call__"
    constructor_name = "__init__"

    def is_bound(self, callee: Value) -> bool:
        return super().is_bound(callee) or bool(callee.definition and "classmethod" in callee.definition.flags)

    def result(self, call: Expression) -> Value | None:
        callee = self.binder.value(call.inner)
        name = _outside_name(callee) if callee and not callee.is_instance else ""
        if name == "super":
            value = self.binder.members.self_of(call.scope)
            return value and Value(Outside("super()"), (value._replace(is_self=True),), True)
        if name == "type" and len(call.parts) == 2:
            value = self.binder.value(call.parts[1])
            return value and value._replace(is_instance=False)
        if name:  # By custom, only a class starts with a capital.
            return instance_of(callee) if name[0].isupper() and name not in (*_SAYS_NOTHING, "NewType") else None
        if callee and callee.kind == "type_parameter" and not callee.is_instance:
            return instance_of(callee)
        return super().result(call)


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

    def is_super(self, receiver: Expression) -> bool:
        return receiver.form == "call" and receiver.inner is not None and receiver.inner.name == "super"

    def outside(self, name: str) -> Value:
        declared = _LIBRARY_NAMES.get(name.rpartition(".")[2]) if name.startswith(_STANDARD_MODULES) else None
        return self.builtin(declared) if declared else super().outside(name)

    def instance(self, written: Expression | None) -> Value | None:
        value = super().instance(written)
        choices = [_outside_name(one) for one in value.choices] if value else []
        if written and "Self" in choices and (own := self.members.self_of(written.scope)):
            return own._replace(is_self=True)
        return None if any(name in _SAYS_NOTHING for name in choices) else value

    def evaluate(self, expression: Expression) -> Value | None:
        if expression.form == "literal" and expression.name == "list":
            element = union(map(self.value, expression.parts)) if expression.parts else None
            return self.builtin("list")._replace(arguments=(element,), is_instance=True)
        if expression.form == "member" and expression.name == "__class__":
            value = self.value(expression.inner)
            return value and value._replace(is_instance=False)
        base = self.value(expression.inner) if expression.form == "generic" else None
        if base and base.is_instance:
            return self.operate(Expression("operation", "index", 0, 0, expression.scope), base)
        if base and base.target is self.builtin("Callable").target and len(expression.parts) == 3:
            _, taken, returned = expression.parts
            return base._replace(arguments=tuple(map(self.instance, (returned, *(taken.parts if taken else ())))))
        if base and base.target is self.builtin("tuple").target and all(expression.parts):
            return Value(TUPLE, tuple(map(self.instance, expression.parts[1:])))
        return super().evaluate(expression)

    def apply(self, base: Value, arguments: tuple[Value | None, ...]) -> Value | None:
        name, first = _outside_name(base), next(iter(arguments), None)
        if name in _TRANSPARENT:
            return first and Value(EXACTLY, (first,))
        if name == "Union":
            return (either := union(arguments)) and Value(EXACTLY, (either,))
        if name in ("type", "Type"):
            classes = first and union(one._replace(is_instance=False) for one in first.choices)
            return classes and Value(EXACTLY, (classes,))
        return super().apply(base, arguments)

    def operate(self, operation: Expression, operand: Value) -> Value | None:
        if operation.name == "element" and operand.target is TUPLE:
            return union(operand.arguments)
        found = super().operate(operation, operand)
        if found is None and operation.name == "enter":
            methods = self.members.declared(operand, "__aenter__")
            return self.calls.returned(methods[0]) if methods else None
        return found

    def infer(self, definition: Definition) -> Value | None:
        value = super().infer(definition)
        function = definition.scope.owner
        if value and "receiver" in definition.flags and not definition.type and function:
            takes_class = "classmethod" in function.flags or function.name in ("__new__", "__init_subclass__")
            return value._replace(is_instance=not takes_class)
        if value and "contextmanager" in definition.flags:
            return self.builtin("ContextManager")._replace(arguments=value.arguments[:1], is_instance=True)
        if definition.kind == "variable" and value and value.target == self.builtin("null").target:
            return value if definition.scope.kind == "function" and not definition.owner else None
        return value


def _outside_name(value: Value | None) -> str:
    return value.target.name.rpartition(".")[2] if value and isinstance(value.target, Outside) else ""


def _type_variables(value: Value | None) -> Iterator[Definition]:
    if value and value.definition and value.kind == "type_parameter":
        yield value.definition
    for argument in value.arguments if value else ():
        yield from _type_variables(argument)
