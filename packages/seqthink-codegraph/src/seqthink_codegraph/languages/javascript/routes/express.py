"""Express."""

import re
from collections.abc import Sequence

from seqthink_codegraph.languages.javascript.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework, MethodRule
from seqthink_codegraph.routes.handlers import served_by
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import HTTP_METHODS
from seqthink_codegraph.routes.patterns import HOLE
from seqthink_codegraph.routes.rules import UNKNOWN_ROUTER, NewRouter, add_route, is_foreign
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import Entry, Invocation, Router, Unknown, Value, items_of, settled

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
        for path, syntax in _paths(run, arguments[0]):
            add_route(run, router, path, arguments[-1], call.place, methods, syntax)
        return router

    return add


def _route(run: Interpreter, router: Router, call: Invocation) -> Value:
    route = run.new_router(router.framework, call.place)
    route.options[_HAS_PATH] = "yes"
    for path, syntax in _paths(run, call.argument(0) or ""):
        run.add(router, Entry(path, route, call.place, syntax=syntax))
    return route


def _use(run: Interpreter, router: Router, call: Invocation) -> Value:
    """`app.use([path,] ...middleware and routers)`"""
    mounted = [item for argument in call.arguments for item in items_of(argument)]
    children = [child for item in mounted if isinstance(child := served_by(run, item), Router)]
    paths = _paths(run, call.arguments[0]) if len(call.arguments) > 1 and _is_path(run, call.arguments[0]) else []
    for child in children:
        for path, syntax in paths or [("", patterns.colons)]:
            run.add(router, Entry(path, child, call.place, syntax=syntax))
    if paths and not children and served_by(run, mounted[-1]) is None and not is_foreign(mounted[-1]):
        run.add_gap(call.place, UNKNOWN_ROUTER)
    return router


def _is_path(run: Interpreter, value: Value) -> bool:
    for first in map(settled, items_of(value)[:1]):
        if isinstance(first, str) or text_of(run, first) != HOLE:
            return True
        name = first.name if isinstance(first, Unknown | Invocation) else ""
        return bool(re.search(r"(?i)RegExp|path|prefix|url|base|root|env\.", name))
    return False


FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.colons,
    hint=re.compile(
        rb"\bexpress\(|Router\(|\.use\(|\.route\(|[rR]outer\s*[.\[]|\bapp\s*[.\[]"
        rb"|\.(?:get|post|put|patch|delete|all)\(\s*['\"`]/"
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
