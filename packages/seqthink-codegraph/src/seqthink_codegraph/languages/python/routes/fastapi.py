"""FastAPI."""

import re

from seqthink_codegraph.languages.python.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework, any_of
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.rules import FIRST, NOWHERE, AddRoute, At, Mount, NewRouter, verbs
from seqthink_codegraph.routes.values import Invocation, Router, Value, items_of

_PATH = At(0, "path")
_NAME = At(None, "name")


def _route(*methods: str, endpoint: At = NOWHERE) -> AddRoute:
    return AddRoute(methods, _PATH, endpoint, At(None, "methods"), _NAME, is_named_after_handler=True)


def _mount_listed_routes(run: Interpreter, router: Router, call: Invocation) -> Router:
    """Mounts what a constructor is given as `routes=[...]`."""
    for route in items_of(call.argument(None, "routes")):
        Mount(child=FIRST)(run, router, Invocation(call.function, [route], {}, call.place))
    return router


def _new_application(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    application = NewRouter(is_application=True)(run, framework, call)
    application.options["router"] = application  # `app.router.get(...)` is the same as `app.get(...)`.
    return _mount_listed_routes(run, application, call)


def _new_router(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    router = NewRouter(prefix=At(None, "prefix"))(run, framework, call)
    return _mount_listed_routes(run, router, call)


def _new_route(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    """`APIRoute("/users", handler)` is taken for a router with that one route."""
    router = run.new_router(framework, call.place)
    return _route("GET", endpoint=At(1, "endpoint"))(run, router, call)


def _new_mount(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    """`Mount("/users", app)` or `Mount("/users", routes=[...])`"""
    router = NewRouter(prefix=_PATH)(run, framework, call)
    Mount(child=At(1, "app"))(run, router, call)
    return _mount_listed_routes(run, router, call)


FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.braces,
    hint=any_of(
        rb"FastAPI\(|APIRouter\b",
        rb"\.(?:include_router|mount|add_\w*route)\(",
        rb"@[\w.]+\.(?:get|post|put|patch|delete|head|options|api_route|route|websocket|websocket_route)\(",
    ),
    functions={
        "fastapi.FastAPI": _new_application,
        "fastapi.APIRouter": _new_router,
        "fastapi.APIRoute": _new_route,
        "fastapi.APIWebSocketRoute": _new_route,
        "starlette.Starlette": _new_application,
        "starlette.Route": _new_route,
        "starlette.WebSocketRoute": _new_route,
        "starlette.Mount": _new_mount,
    },
    methods={
        **verbs("get", _PATH, NOWHERE, _NAME),
        "api_route": _route("GET"),
        "route": _route("GET"),
        "websocket": _route("GET"),
        "websocket_route": _route("GET"),
        "add_websocket_route": _route("GET", endpoint=At(1, "route")),
        "add_api_route": _route("GET", endpoint=At(1, "endpoint")),
        "add_route": _route("GET", endpoint=At(1, "route")),
        "add_api_websocket_route": _route("GET", endpoint=At(1, "endpoint")),
        "include_router": Mount(child=At(0, "router"), prefix=At(None, "prefix")),
        "mount": Mount(child=At(1, "app"), prefix=_PATH, name=At(2, "name")),
    },
    router_types=("fastapi.FastAPI", "fastapi.APIRouter"),
    router_names=re.compile(r"app|application|\w*router"),
    first_match_wins=True,
    keeps_final_slash=True,
)
