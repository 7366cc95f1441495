"""FastAPI."""

import re

from seqthink_codegraph.languages.python.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework, any_of
from seqthink_codegraph.routes.rules import NOWHERE, AddRoute, At, Mount, NewRouter, verbs

_PATH = At(0, "path")
_NAME = At(None, "name")


def _route(*methods: str, endpoint: At = NOWHERE) -> AddRoute:
    return AddRoute(methods, _PATH, endpoint, At(None, "methods"), _NAME, is_named_after_handler=True)


FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.braces,
    hint=any_of(
        rb"FastAPI\(|APIRouter\b",
        rb"\.(?:include_router|mount|add_route|add_api_\w*route)\(",
        rb"@[\w.]+\.(?:get|post|put|patch|delete|head|options|api_route|route|websocket)\(",
    ),
    functions={
        "fastapi.FastAPI": NewRouter(is_application=True),
        "fastapi.APIRouter": NewRouter(prefix=At(None, "prefix")),
    },
    methods={
        **verbs("get", _PATH, NOWHERE, _NAME),
        "api_route": _route("GET"),
        "route": _route("GET"),
        "websocket": _route("GET"),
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
