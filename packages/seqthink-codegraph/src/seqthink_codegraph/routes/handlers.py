"""Finds the code that serves a route, behind the wrappers and factories that it is registered through."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from seqthink_codegraph.routes import objects
from seqthink_codegraph.routes.model import HTTP_METHODS, INLINE, Handler
from seqthink_codegraph.routes.values import Closure, Invocation, Lazy, Object, Router, Type, Unknown, Value, settled

if TYPE_CHECKING:
    from seqthink_codegraph.routes.interpreter import Interpreter

_SERVING_METHODS = ("ServeHTTP", "__call__")
_DEEPEST_WRAPPING = 12

Served = Closure | Type | Router


def served_by(run: Interpreter, value: Value | None, depth: int = 0) -> Served | None:
    """The function, class or router of the project that a registered value stands for."""
    if depth > _DEEPEST_WRAPPING:
        return None
    if isinstance(value, Closure):
        return _wrapped_by(run, value, depth + 1) or value
    if isinstance(value, Type | Router):
        return value
    if isinstance(value, Lazy):
        return served_by(run, value.get(), depth + 1)
    if isinstance(value, list) and value:  # Middleware comes first.
        return served_by(run, value[-1], depth + 1)
    if isinstance(value, Object):
        methods = (objects.own_member(run, value, name) for name in (*_SERVING_METHODS, "default"))
        return served_by(run, next(filter(None, methods), None), depth + 1)
    if isinstance(value, Invocation):
        return _behind_call(run, value, depth + 1)
    if isinstance(value, Unknown):
        return _only_method_named(run, value)
    return None


def _wrapped_by(run: Interpreter, closure: Closure, depth: int) -> Served | None:
    """For a function literal inside a helper: the function that the helper was given, if the literal calls it."""
    if closure.scope.parent is None or closure.owner:
        return None
    for name, value in closure.scope.names.items():
        if name in closure.scope.parameters and _calls(closure, name):
            given = settled(value)
            if isinstance(given, Closure):
                return served_by(run, given, depth)
    return None


def _calls(closure: Closure, name: str) -> bool:
    """Whether a function's text has a call of a plain name, such as `view(` but not `page.view(`."""
    call = rb"(?<![\w.])%b\(" % re.escape(name.encode())
    return re.search(call, closure.function.source) is not None


def _behind_call(run: Interpreter, call: Invocation, depth: int) -> Served | None:
    """For a registered call: the view that it adapts, the function that it wraps, or else what it makes."""
    owner = call.function.owner if isinstance(call.function, Unknown) else None
    if isinstance(owner, Type) or call.name == "bind":  # `View.as_view()`, `handler.bind(this)`
        return served_by(run, owner, depth)
    if call.name == "as_view" and isinstance(call.function, Closure) and isinstance(call.function.receiver, Type):
        return call.function.receiver
    wrapped = [served_by(run, argument, depth) for argument in call.arguments if not isinstance(argument, Unknown)]
    for served in wrapped:
        if isinstance(served, Closure | Router):
            return served
    if not (call.result and isinstance(call.function, Closure)):
        return next(filter(None, wrapped), None)
    made = served_by(run, call.result, depth)
    is_made_inside = isinstance(made, Closure) and made.scope.parent is not None and not made.owner
    if made is None or is_made_inside:
        return next(filter(None, wrapped), None) or call.function  # A factory stands for the function that it makes.
    return made


def _only_method_named(run: Interpreter, value: Unknown) -> Closure | None:
    """For a method of an object whose class is unknown, or is an interface: the project's only method of that name."""
    if value.owner is None or _is_imported(value):
        return None
    found = []
    for path, owner in run.sources.with_member(value.last_name):
        if path.endswith(run.dialect.suffixes) and not run.sources.is_test(path):
            method = objects.own_member(run, run.look_up(owner, run.module(path)), value.last_name)
            if isinstance(method, Closure):
                found.append(method)
    if len(found) > 1:  # A service often has a method of the same name as the handler that calls it.
        found = [method for method in found if _takes_request(method)]
    return found[0] if len(found) == 1 else None


def _is_imported(value: Unknown) -> bool:
    while isinstance(value.owner, Unknown):
        value = value.owner
    return value.is_imported


def _takes_request(method: Closure) -> bool:
    head = method.function.source.partition(b"\n")[0]
    return any(word in head for word in (b"Request", b"gin.Context", b"req,", b"request"))


def handler_of(served: Closure | Type) -> Handler:
    if isinstance(served, Type):
        return Handler(served.scope.file, served.definition.line, served.definition.name)
    name = served.function.name or INLINE
    if served.owner and served.function.name:
        name = f"{served.owner.definition.name}.{name}"
    line = served.function.line
    last_line = line + served.function.source.count(b"\n") if name == INLINE else 0
    return Handler(served.scope.file, line, name, last_line)


def verb_methods(run: Interpreter, view: Type, allowed: Sequence[str] = ()) -> Iterator[tuple[str, Handler]]:
    """Each HTTP method for which a class has a method of that name, such as `get`."""
    for verb in allowed or HTTP_METHODS:
        method = objects.own_member(run, view, verb.lower())
        if method is not None and isinstance(closure := settled(method), Closure):
            yield verb, handler_of(closure)


def dispatcher_of(run: Interpreter, view: Type) -> Handler | None:
    """The method that serves every request to a class, as in Flask's `View`."""
    method = objects.own_member(run, view, "dispatch_request")
    return handler_of(method) if isinstance(method, Closure) else None
