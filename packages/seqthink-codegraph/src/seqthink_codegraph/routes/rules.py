"""The usual things that a framework's calls do. A framework lists them, and says where their arguments are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from seqthink_codegraph.routes.framework import Framework, MethodRule
from seqthink_codegraph.routes.handlers import dispatcher_of, handler_of, served_by, verb_methods
from seqthink_codegraph.routes.model import ELSEWHERE, HTTP_METHODS, INLINE, Handler, Place
from seqthink_codegraph.routes.objects import own_member
from seqthink_codegraph.routes.patterns import Syntax
from seqthink_codegraph.routes.strings import text_of, texts_of
from seqthink_codegraph.routes.values import (
    Closure,
    Entry,
    Invocation,
    Router,
    Rule,
    Type,
    Unknown,
    Value,
    items_of,
    settled,
)

if TYPE_CHECKING:
    from seqthink_codegraph.routes.interpreter import Interpreter

UNKNOWN_HANDLER = "the handler is chosen at run time"
UNKNOWN_ROUTER = "what is mounted here is chosen at run time"


class At:
    """Where an argument is: at a position, or under one of some keywords. `At(-1)` is the last argument."""

    def __init__(self, position: int | None = None, *keywords: str) -> None:
        self._position = position
        self._keywords = keywords

    def of(self, call: Invocation) -> Value | None:
        return call.argument(self._position, *self._keywords)


NOWHERE = At()
FIRST = At(0)
LAST = At(-1)


@dataclass(frozen=True)
class NewRouter:
    """`Blueprint("auth", url_prefix="/auth")`"""

    prefix: At = NOWHERE
    name: At = NOWHERE
    is_application: bool = False

    def __call__(self, run: Interpreter, framework: Framework, call: Invocation) -> Router:
        router = run.new_router(framework, call.place, path_text(run, self.prefix.of(call)), self.is_application)
        router.name = text_of(run, self.name.of(call))
        return router


@dataclass(frozen=True)
class AddRoute:
    """`router.get("/users", handler)`. Without a handler, the call gives a decorator that takes one."""

    methods: Sequence[str] = ()
    """Those that it serves, unless an argument says otherwise."""
    path: At = FIRST
    handler: At = LAST
    methods_at: At = NOWHERE
    name: At = NOWHERE
    is_named_after_handler: bool = False

    def __call__(self, run: Interpreter, router: Router, call: Invocation) -> Value:
        handler = self.handler.of(call)
        if handler is None:
            return Rule(lambda decorating: self._add(run, router, call, decorating.argument(0)))
        if handler is not self.path.of(call):  # Express's `app.get("port")` reads a setting.
            self._add(run, router, call, handler)
        return router

    def _add(self, run: Interpreter, router: Router, call: Invocation, handler: Value | None) -> Value:
        given = methods_in(run, self.methods_at.of(call))
        is_class = isinstance(served_by(run, handler), Type)
        methods = given if given or is_class else self.methods  # A class says for itself which methods it serves.
        for path in texts_of(run, self.path.of(call)) or [""]:
            entries = add_route(run, router, path, handler, call.place, methods)
            for entry in entries:
                entry.name = text_of(run, self.name.of(call))
                if self.is_named_after_handler and not entry.name and not isinstance(entry.target, Router):
                    entry.name = (entry.view or entry.target).name
        return handler or Unknown()


@dataclass(frozen=True)
class Mount:
    """`app.include_router(users, prefix="/users")`"""

    child: At
    prefix: At = NOWHERE
    name: At = NOWHERE
    replaces_prefix: bool = False

    def __call__(self, run: Interpreter, router: Router, call: Invocation) -> Value:
        given = self.child.of(call)
        child = served_by(run, given)
        prefix = self.prefix.of(call)
        if isinstance(child, Router):
            entry = Entry(path_text(run, prefix), child, call.place, name=text_of(run, self.name.of(call)))
            entry.replaces_prefix = self.replaces_prefix and prefix is not None
            run.add(router, entry)
        elif given is not None and not is_foreign(given):
            run.add_gap(call.place, UNKNOWN_ROUTER)
            router.has_unknown_mounts = True
        return router


@dataclass(frozen=True)
class Group:
    """`router.Group("/admin")` gives a router below a prefix, and passes it to a function if it is given one."""

    prefix: At = FIRST
    function: At = NOWHERE

    def __call__(self, run: Interpreter, router: Router, call: Invocation) -> Router:
        group = subrouter(run, router, text_of(run, self.prefix.of(call)), call.place)
        function = self.function.of(call)
        if function is not None:
            run.call(Invocation(function, [group], {}, call.place))
        return group


def verbs(spelling: str, path: At = FIRST, handler: At = LAST, name: At = NOWHERE) -> dict[str, MethodRule]:
    """A rule for each HTTP method, named as the framework would name the one for GET: `get`, `GET` or `MapGet`."""
    rules: dict[str, MethodRule] = {}
    for method in HTTP_METHODS:
        spelled = spelling.replace("GET", method).replace("Get", method.title()).replace("get", method.lower())
        rules[spelled] = AddRoute((method,), path, handler, name=name, is_named_after_handler=name is not NOWHERE)
    return rules


def note(name: str) -> MethodRule:
    """A rule that keeps the call under a name, for the framework's `finish`."""

    def keep(run: Interpreter, router: Router, call: Invocation) -> Value:
        run.notes.setdefault(name, []).append(replace(call, function=Unknown(name)))
        return router

    return keep


def subrouter(run: Interpreter, parent: Router, prefix: str, place: Place) -> Router:
    child = run.new_router(parent.framework, place)
    run.add(parent, Entry(prefix, child, place))
    return child


def add_route(
    run: Interpreter,
    router: Router,
    path: str,
    handler: Value | None,
    place: Place,
    methods: Sequence[str] = (),
    syntax: Syntax | None = None,
) -> list[Entry]:
    """Adds what a value serves: a function, each verb of a class, or a whole router. Gives the new entries."""
    served = served_by(run, handler)
    entries = []
    if isinstance(served, Router):
        entries.append(Entry(path, served, place, methods))
    elif isinstance(served, Closure):
        entries.append(Entry(path, _handler_registered_at(served, place), place, methods))
    elif isinstance(served, Type):
        view = handler_of(served)
        for verb, method in verb_methods(run, served, methods):
            entries.append(Entry(path, method, place, [verb], view=view))
        if not entries:
            allowed = methods or methods_in(run, own_member(run, served, "methods"))
            entries.append(Entry(path, dispatcher_of(run, served) or view, place, allowed, view=view))
    elif handler is not None:
        entries.append(Entry(path, Handler(*place, ELSEWHERE), place, methods))
        if not is_foreign(handler):
            run.add_gap(place, UNKNOWN_HANDLER)
    for entry in entries:
        entry.syntax = syntax
        run.add(router, entry)
    return entries


def _handler_registered_at(served: Closure, place: Place) -> Handler:
    """A function that is written inside the registration is known by that line, which has its path."""
    handler = handler_of(served)
    if handler.name == INLINE and handler.file == place.file and handler.line > place.line:
        return handler._replace(line=place.line)
    return handler


def is_foreign(value: Value) -> bool:
    """Whether a value is known to come from a dependency, as `express.static("public")` does."""
    origin: Value | None = settled(value)
    while isinstance(origin, Unknown | Invocation):
        if isinstance(origin, Invocation):
            origin = origin.function
        elif origin.is_imported:
            return True
        else:
            origin = origin.owner
    return False


def path_text(run: Interpreter, value: Value | None) -> str:
    """The text of a prefix. It is empty if the prefix is left out, or is given as Python's `None`."""
    if value is None:
        return ""
    given = settled(value)
    if isinstance(given, Unknown) and given.name == "None":
        return ""
    return text_of(run, given)


def methods_in(run: Interpreter, value: Value | None) -> list[str]:
    """The HTTP methods that an argument names, as strings or as constants such as `RequestMethod.GET`."""
    methods = []
    for item in items_of(value):
        given = settled(item)
        spelled = given.last_name if isinstance(given, Unknown) else text_of(run, given)
        if spelled.upper() in HTTP_METHODS:
            methods.append(spelled.upper())
    return methods
