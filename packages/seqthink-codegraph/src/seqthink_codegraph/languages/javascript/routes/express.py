"""Express."""

import re
from collections.abc import Sequence

from seqthink_codegraph.languages.javascript.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework, MethodRule, any_of
from seqthink_codegraph.routes.handlers import served_by
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import HTTP_METHODS
from seqthink_codegraph.routes.patterns import HOLE
from seqthink_codegraph.routes.rules import UNKNOWN_ROUTER, NewRouter, add_route, is_foreign
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import Closure, Entry, Invocation, Router, Unknown, Value, items_of, settled

_NAME_OF_A_PATH = re.compile(r"(?i)RegExp|path|prefix|url|base|root|env\.")
_CALLS_NEXT = re.compile(rb"\bnext\(\s*\)")
_ERROR_HANDLER_PARAMETERS = 4
"""Express tells an error handler by its parameters: `(error, request, response, next)`."""
_HAS_PATH = "has its path"
"""Marks what `router.route(path)` gives, whose methods take handlers alone."""


def _paths(run: Interpreter, given: Value) -> list[tuple[str, patterns.Syntax]]:
    """A path is a string, a regular expression, or a list of those."""
    paths: list[tuple[str, patterns.Syntax]] = []
    for path in map(settled, items_of(given)):
        if isinstance(path, Invocation) and path.name == "RegExp":
            paths.append((text_of(run, path.argument(0)), patterns.regex))
        else:
            paths.append((text_of(run, path), patterns.colons))
    return paths


def _verb(methods: Sequence[str]) -> MethodRule:
    def add(run: Interpreter, router: Router, call: Invocation) -> Value:
        arguments = ["", *call.arguments] if _HAS_PATH in router.options else call.arguments
        if len(arguments) < 2:  # `app.get("port")` reads a setting.
            return Unknown()
        handler = _last_request_handler(run, arguments[1:])
        passes_on = not methods and _calls_next(run, handler)
        for path, syntax in _paths(run, arguments[0]):
            for entry in add_route(run, router, path, handler, call.place, methods, syntax):
                entry.passes_on = passes_on
            _move_middleware_back(router, path)
        return router

    return add


def _last_request_handler(run: Interpreter, callbacks: Sequence[Value]) -> Value:
    """The callback that answers. Middleware comes before it, and error handlers may follow."""
    for callback in reversed(callbacks):
        served = served_by(run, callback)
        if not isinstance(served, Closure) or len(served.function.parameters) != _ERROR_HANDLER_PARAMETERS:
            return callback
    return callbacks[-1]


def _calls_next(run: Interpreter, handler: Value) -> bool:
    served = served_by(run, handler)
    return isinstance(served, Closure) and bool(_CALLS_NEXT.search(served.function.source))


def _move_middleware_back(router: Router, path: str) -> None:
    """After `.all(check).get(show)` a GET is answered by `show`, so that has to match first."""
    router.entries.sort(key=lambda entry: entry.passes_on and entry.path == path)


def _route(run: Interpreter, router: Router, call: Invocation) -> Value:
    route = run.new_router(router.framework, call.place)
    route.options[_HAS_PATH] = "yes"
    for path, syntax in _paths(run, call.argument(0) or ""):
        run.add(router, Entry(path, route, call.place, syntax=syntax))
    return route


def _use(run: Interpreter, router: Router, call: Invocation) -> Value:
    """`app.use([path,] ...middleware and routers)`"""
    mounted: list[Value] = []
    for argument in call.arguments:
        mounted += items_of(argument)
    has_path = len(mounted) > 1 and _is_path(run, mounted[0])
    paths = _paths(run, call.arguments[0] if has_path else "")
    served = [served_by(run, item) for item in mounted]
    for child in served:
        if isinstance(child, Router):
            for path, syntax in paths:
                run.add(router, Entry(path, child, call.place, syntax=syntax))
    mounts_a_router = any(isinstance(child, Router) for child in served)
    if has_path and not mounts_a_router and served[-1] is None and not is_foreign(mounted[-1]):
        run.add_gap(call.place, UNKNOWN_ROUTER)
    return router


def _is_path(run: Interpreter, value: Value) -> bool:
    """An unknown first argument of `use` is told from middleware by its name."""
    given = settled(value)
    if isinstance(given, str) or text_of(run, given) != HOLE:
        return True
    return isinstance(given, Unknown | Invocation) and bool(_NAME_OF_A_PATH.search(given.name))


FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.colons,
    hint=any_of(
        rb"\bexpress\(|Router\(",
        rb"\.(?:use|route)\(",
        rb"(?:[rR]outer|\bapp)\s*[.\[]",
        rb"\.(?:get|post|put|patch|delete|all)\(\s*['\"`]/",
    ),
    functions={
        "express": NewRouter(is_application=True),
        "express.default": NewRouter(is_application=True),
        "express.Router": NewRouter(),
        "express-promise-router": NewRouter(),
    },
    methods={
        **{method.lower(): _verb([method]) for method in HTTP_METHODS},
        "all": _verb([]),
        "route": _route,
        "use": _use,
    },
    router_types=("express.Express", "express.Application", "express.Router", "express.IRouter"),
    router_names=re.compile(r"app|\w*[rR]outer"),
    first_match_wins=True,
)
