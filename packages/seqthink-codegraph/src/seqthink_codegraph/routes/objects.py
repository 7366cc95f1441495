"""Members, instances and declared types, for the interpreter."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from seqthink_codegraph.routes import code
from seqthink_codegraph.routes.model import Place
from seqthink_codegraph.routes.patterns import HOLE
from seqthink_codegraph.routes.values import (
    Closure,
    Invocation,
    Lazy,
    Object,
    Package,
    Router,
    Rule,
    Scope,
    Type,
    Unknown,
    Value,
    is_known,
    items_of,
    settled,
)

if TYPE_CHECKING:
    from seqthink_codegraph.routes.interpreter import Interpreter

_MOST_ANCESTORS = 30
_APPLICATION_NAMES = ("app", "application", "server")


def member(run: Interpreter, owner: Value, name: str) -> Value:
    """`owner.name`. What cannot be found is an `Unknown` that remembers how it was reached."""
    owner = settled(owner)
    found = own_member(run, owner, name)
    if found is not None:
        return found
    if isinstance(owner, Invocation) and isinstance(owner.function, Unknown):
        return Unknown(f"{owner.function.name}.{name}", owner)
    return Unknown(f"{owner.name}.{name}" if isinstance(owner, Unknown) else f".{name}", owner)


def own_member(run: Interpreter, owner: Value, name: str, seen: tuple[Value, ...] = ()) -> Value | None:
    """`owner.name`, or None if the project does not define it."""
    owner = settled(owner)
    found: Value | None = None
    if isinstance(owner, Scope):
        found = owner.names.get(name)
    elif isinstance(owner, Object):
        found = _member_of_object(run, owner, name)
    elif isinstance(owner, Type):
        found = _member_of_type(run, owner, name, owner)
    elif isinstance(owner, Package):
        found = run.dialect.package_member(run, owner, name)
    elif isinstance(owner, Router):
        found = owner.options.get(name)
        if found is None and owner.type and name not in owner.framework.methods:
            found = _own_method(run, owner, name)
    if found is None and isinstance(owner, Scope | Object) and owner not in seen:
        for fallback in owner.fallbacks:
            found = own_member(run, fallback, name, (*seen, owner))
            if found is not None:
                break
    return found.get() if isinstance(found, Lazy) else found


def _own_method(run: Interpreter, router: Router, name: str) -> Value | None:
    found = own_member(run, router.type or Unknown(), name)
    return replace(found, receiver=router) if isinstance(found, Closure) else found


def _member_of_object(run: Interpreter, owner: Object, name: str) -> Value | None:
    if owner.construction:
        owner.construction.get()
    if name in owner.fields:
        return owner.fields[name]
    return _member_of_type(run, owner.type, name, owner) if owner.type else None


def _member_of_type(run: Interpreter, start: Type, name: str, receiver: Object | Type) -> Value | None:
    """A method or field from the nearest class that declares it. A field is worked out once for each receiver."""
    for owner in ancestry(run, start):
        if not isinstance(owner, Type):
            continue
        if name in owner.fields:
            return owner.fields[name]
        for function in owner.definition.methods:
            if function.name == name:
                found = Closure(function, owner.scope, owner, receiver)
                return Lazy(partial(run.enter, found, [], {})) if function.is_property else found
        if name in owner.definition.fields:
            receiver.fields[name] = Lazy(partial(_field, run, owner, name, receiver))
            return receiver.fields[name]
        outside = run.dialect.outside_member(run, owner, name)
        if isinstance(outside, Closure):
            return replace(outside, owner=owner, receiver=receiver)
    return None


def _field(run: Interpreter, owner: Type, name: str, receiver: Value) -> Value:
    declared = owner.definition.fields[name]
    scope = Scope(owner.scope.file, owner.scope, {"this": receiver})
    # A field may be set to an outer variable of its own name.
    if declared.value != code.Name(name):
        scope.fallbacks.append(receiver)
    value = run.evaluate(declared.value, scope)
    if isinstance(value, Closure) and isinstance(declared.value, code.Function):
        value.owner = owner
    return typed(run, value, declared.type, owner.scope)


def ancestry(run: Interpreter, start: Type) -> list[Type | Unknown]:
    """A class and all that it inherits from, nearest first."""
    found: list[Type | Unknown] = [start]
    for ancestor in found:
        if isinstance(ancestor, Type) and len(found) < _MOST_ANCESTORS:
            for base in ancestor.definition.bases:
                value = settled(run.evaluate(base, ancestor.scope))
                if isinstance(value, Type | Unknown) and value not in found:
                    found.append(value)
    return found


def foreign_bases(run: Interpreter, start: Type) -> list[Unknown]:
    return [ancestor for ancestor in ancestry(run, start) if isinstance(ancestor, Unknown)]


def methods_of(run: Interpreter, start: Type) -> list[Closure]:
    """A class's own methods, and then those of its ancestors, overridden or not."""
    methods = []
    for owner in ancestry(run, start):
        if isinstance(owner, Type):
            methods += [Closure(function, owner.scope, owner, start) for function in owner.definition.methods]
    return methods


def set_member(owner: Value, name: str, value: Value) -> None:
    owner = settled(owner)
    if isinstance(owner, Object | Type):
        owner.fields[name] = value
    elif isinstance(owner, Router):
        owner.options[name] = value


def item(run: Interpreter, owner: Value, key: Value) -> Value:
    """`owner[key]`. What is no list counts as its own first item, like the first of a Go function's results."""
    items, key = settled(owner), settled(key)
    if not isinstance(key, str):
        return Unknown()
    if isinstance(items, Router):  # `router[method](...)`
        return method(run, items, key.lower(), items.place)
    if not key.isdecimal():
        return member(run, items, key)
    if isinstance(items, list):
        return items[int(key)] if int(key) < len(items) else Unknown()
    return owner if key == "0" else Unknown()


def iterated(value: Value) -> list[Value]:
    """What a loop goes through. A loop over something unknown goes round once, so that its routes leave a gap."""
    items = settled(value)
    if isinstance(items, list):
        return list(items)
    if isinstance(items, Object):
        return list(items.fields)
    return [Unknown()]


def entries_of(value: Value) -> Value:
    """The pairs of a record's keys and values, or of a list's positions and items."""
    items = settled(value)
    if isinstance(items, Object):
        return [[key, held] for key, held in items.fields.items()]
    if isinstance(items, list):
        return [[str(position), held] for position, held in enumerate(items)]
    return Unknown()


def _view_of(value: Value, view: str) -> Value:
    """The `keys` or `values` of a record, or else its `entries`."""
    if view == "entries":
        return entries_of(value)
    held = settled(value)
    if not isinstance(held, Object):
        return Unknown()
    if view == "keys":
        return list(held.fields)
    return list(held.fields.values())


def method(run: Interpreter, owner: Value, name: str, place: Place) -> Value:
    """`owner.name`, when it is about to be called."""
    owner = settled(owner)
    if isinstance(owner, list):
        return Rule(partial(_call_on_list, run, owner, name))
    found = own_member(run, owner, name)
    if found is not None:
        return found
    if isinstance(owner, Object) and name == "items":
        return Rule(lambda call: entries_of(owner))
    if isinstance(owner, Object) and name in ("keys", "values"):
        return Rule(lambda call: _view_of(owner, name))
    if isinstance(owner, Unknown) and owner.name == "Object" and name in ("entries", "keys", "values"):
        return Rule(lambda call: _view_of(call.argument(0) or Unknown(), name))
    router = _router_with_method(run, owner, name, place)
    if router:
        return Rule(partial(router.framework.methods[name], run, router))
    extension = run.dialect.extension(run, place.file, owner, name)
    if extension is not None:
        return extension
    if isinstance(owner, Router):  # Such calls, as for middleware, are chained.
        return Rule(lambda call: owner)
    return member(run, owner, name)


def _router_with_method(run: Interpreter, owner: Value, name: str, place: Place) -> Router | None:
    """The router that a call of `owner.name` is on. Something unknown that is named like a router is taken for one."""
    if isinstance(owner, Router):
        return owner if name in owner.framework.methods else None
    if isinstance(owner, Object) and owner.type:  # It may embed a router, or extend one.
        for base in foreign_bases(run, owner.type):
            embedded = settled(member(run, owner, base.last_name))
            if isinstance(embedded, Router) and name in embedded.framework.methods:
                return embedded
    if not isinstance(owner, Unknown | Invocation):
        return None
    called = owner.last_name if isinstance(owner, Unknown) else owner.name
    for framework in run.frameworks:
        if f"{called}.{name}" in framework.functions:
            return None
        if name in framework.methods and framework.router_names and framework.router_names.fullmatch(called):
            return run.new_router(framework, place, is_application=called.lower() in _APPLICATION_NAMES)
    return None


def _call_on_list(run: Interpreter, items: list[Value], name: str, call: Invocation) -> Value:
    if name in ("append", "push", "insert", "Add"):
        items += call.arguments[1:] if name == "insert" else call.arguments
    elif name == "extend":
        items += items_of(call.argument(0))
    elif name in ("forEach", "map", "ForEach") and call.arguments:
        return [run.call(Invocation(call.arguments[0], [held], {}, call.place)) for held in list(items)]
    elif name == "filter":
        return items
    return Unknown()


def record(run: Interpreter, node: code.Record, scope: Scope) -> Value:
    """The value of a dictionary, an object literal or a struct. A struct such as `http.ServeMux{}` is a router."""
    declared = settled(run.evaluate(node.type, scope))
    if isinstance(declared, Unknown) and not node.fields:
        stand_in = typed(run, declared, node.type, scope)
        if isinstance(stand_in, Router):
            return stand_in
    made = Object({name: run.evaluate(value, scope) for name, value in node.fields.items()})
    made.fallbacks = run.evaluate_all(node.spreads, scope)
    if isinstance(declared, Type):
        made.type = declared
        made.fields.update(zip(declared.definition.fields, run.evaluate_all(node.positional, scope), strict=False))
    elif node.positional:
        return run.evaluate_all(node.positional, scope)
    return made


def construct(run: Interpreter, made: Type, call: Invocation) -> Value:
    """An instance of one of the project's classes. One that extends a framework's router is a router."""
    for base in foreign_bases(run, made):
        if any(base.short_name in framework.functions for framework in run.frameworks):
            router = run.call_unknown(base, _as_passed_to_base(run, made, call))
            if isinstance(router, Router):
                router.type = made
            return router
    instance = Object(dict(call.keywords), made)
    for owner in ancestry(run, made):
        if isinstance(owner, Type) and owner.definition.constructor:
            constructor = Closure(owner.definition.constructor, owner.scope, owner, instance)
            instance.construction = Lazy(partial(run.enter, constructor, call.arguments, call.keywords))
            if passes_router(constructor, call) or any(map(run.may_route, _functions_of(owner))):
                instance.construction.get()
            break
    return instance


def _as_passed_to_base(run: Interpreter, made: Type, call: Invocation) -> Invocation:
    """A call of a class, with the plain keywords that its constructor adds, as in `super().__init__(prefix="/a")`."""
    keywords = dict(call.keywords)
    for node in code.walk(made.definition.constructor or code.SKIPPED):
        if isinstance(node, code.Call) and isinstance(node.function, code.Member) and node.function.name == "__init__":
            scope = Scope(made.scope.file, made.scope, dict(call.keywords))
            values = {name: run.evaluate(value, scope) for name, value in node.keywords.items()}
            keywords |= {name: value for name, value in values.items() if isinstance(value, str) and HOLE not in value}
    return replace(call, keywords=keywords)


def _functions_of(owner: Type) -> list[code.Function]:
    constructor = owner.definition.constructor
    return [*([constructor] if constructor else []), *owner.definition.methods]


def passes_router(closure: Closure, call: Invocation) -> bool:
    """Whether a function is handed a router, as an argument or in a field of its object."""
    given = [*call.arguments, *call.keywords.values(), closure.receiver]
    if isinstance(closure.receiver, Object):
        given += closure.receiver.fields.values()
    return any(isinstance(value, Router) for value in given)


def typed(run: Interpreter, value: Value, declared: code.Code, scope: Scope) -> Value:
    """The value if it is known, and otherwise a stand-in of its declared type."""
    if declared is code.SKIPPED or is_known(value):
        return value
    declared_type = settled(run.evaluate(declared, scope))
    if isinstance(declared_type, Type):
        return Object(type=declared_type)
    for framework in run.frameworks:
        if isinstance(declared_type, Unknown) and declared_type.short_name in framework.router_types:
            is_group = "Group" in declared_type.name or declared_type.last_name in ("Blueprint", "APIRouter")
            return run.new_router(framework, Place(scope.file, 1), is_application=not is_group)
    return value


def functions_in(run: Interpreter, module: Scope) -> Iterator[Closure]:
    """A file's functions and methods, those that it exports without a name included."""
    values = list(module.names.values())
    seen: set[int] = set()
    for value in values:
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Object) and not value.type:
            values += value.fields.values()
        elif isinstance(value, Closure) and value.scope is module:
            yield _with_receiver(run, value)
        elif isinstance(value, Type) and value.scope is module:
            instance = Object(type=value)
            for function in _functions_of(value):
                yield Closure(function, module, value, instance)
            for name, declared in value.definition.fields.items():
                if isinstance(declared.value, code.Function):
                    values.append(member(run, instance, name))


def _with_receiver(run: Interpreter, closure: Closure) -> Closure:
    """A method that is declared outside its type, under a name such as `Server.routes`, gets an object of that type."""
    for name, value in closure.scope.names.items():
        if value is closure and "." in name:
            owner = settled(run.look_up(name.partition(".")[0], closure.scope))
            if isinstance(owner, Type):
                return replace(closure, owner=owner, receiver=Object(type=owner))
    return closure
