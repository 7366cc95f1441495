"""gorilla/mux. A route is built by a chain of calls in any order, so each one is a router of its own."""

import re

from seqthink_codegraph.languages.go.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.rules import NewRouter, add_route, methods_in, subrouter
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import Invocation, Router, Value

_IS_ROUTE = "is a route"
_IS_PREFIX = "matches a prefix"


def _route(run: Interpreter, router: Router, call: Invocation) -> Router:
    """The route that a chain is building. A call on a router starts a new one."""
    if _IS_ROUTE in router.options:
        return router
    route = subrouter(run, router, "", call.place)
    route.options[_IS_ROUTE] = "yes"
    return route


def _path(run: Interpreter, router: Router, call: Invocation) -> Router:
    route = _route(run, router, call)
    route.prefix += text_of(run, call.argument(0))
    return route


def _path_prefix(run: Interpreter, router: Router, call: Invocation) -> Value:
    route = _path(run, router, call)
    route.options[_IS_PREFIX] = "yes"
    return route


def _methods(run: Interpreter, router: Router, call: Invocation) -> Value:
    route = _route(run, router, call)
    route.methods = methods_in(run, list(call.arguments))
    return route


def _handler(run: Interpreter, router: Router, call: Invocation) -> Value:
    route = _route(run, router, call)
    for entry in add_route(run, route, "*" if _IS_PREFIX in route.options else "", call.argument(-1), call.place):
        if isinstance(entry.target, Router):  # It is handed the whole path.
            entry.path = route.prefix = ""
    return route


def _handle(run: Interpreter, router: Router, call: Invocation) -> Value:
    return _handler(run, _path(run, router, call), call)


def _name(run: Interpreter, router: Router, call: Invocation) -> Value:
    route = _route(run, router, call)
    for entry in route.entries:
        entry.name = text_of(run, call.argument(0))
    return route


def _subrouter(run: Interpreter, router: Router, call: Invocation) -> Value:
    return subrouter(run, router, "", call.place)


FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.braces,
    hint=re.compile(rb"\bmux\.(?:NewRouter|Router)|\.(?:Subrouter|PathPrefix|Methods|Handle|HandleFunc)\("),
    functions={"mux.NewRouter": NewRouter(is_application=True)},
    methods={
        "Handle": _handle,
        "HandleFunc": _handle,
        "Handler": _handler,
        "HandlerFunc": _handler,
        "Path": _path,
        "PathPrefix": _path_prefix,
        "Methods": _methods,
        "Name": _name,
        "Subrouter": _subrouter,
        **dict.fromkeys(("NewRoute", "Host", "Schemes", "Headers", "Queries"), _route),
    },
    router_types=("mux.Router",),
    router_names=re.compile(r"(?i)\w*router"),
    first_match_wins=True,
    keeps_final_slash=True,
)
