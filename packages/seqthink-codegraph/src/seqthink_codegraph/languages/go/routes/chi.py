"""chi."""

import re
from dataclasses import replace

from seqthink_codegraph.languages.go.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import HTTP_METHODS
from seqthink_codegraph.routes.rules import LAST, NOWHERE, AddRoute, At, Group, Mount, NewRouter, verbs
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import Invocation, Router, Value

_WITH_METHOD = AddRoute(path=At(1), methods_at=At(0))


def _handle(run: Interpreter, router: Router, call: Invocation) -> Value:
    """`Handle("/users", handler)`, or with a method: `Handle("GET /users", handler)`."""
    method, _, path = text_of(run, call.argument(0)).partition(" ")
    if method in HTTP_METHODS:
        return AddRoute((method,))(run, router, replace(call, arguments=[path.strip(), *call.arguments[1:]]))
    return AddRoute()(run, router, call)


FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.braces,
    hint=re.compile(rb"\bchi\.(?:New|Router|Mux)|\.(?:Route|Mount)\(|\.(?:Get|Post|Put|Patch|Delete)\(\s*\"/"),
    functions={"chi.NewRouter": NewRouter(is_application=True), "chi.NewMux": NewRouter(is_application=True)},
    methods={
        **verbs("Get"),
        "Handle": _handle,
        "HandleFunc": _handle,
        "Method": _WITH_METHOD,
        "MethodFunc": _WITH_METHOD,
        "Route": Group(function=LAST),
        "Group": Group(prefix=NOWHERE, function=LAST),
        "Mount": Mount(child=At(1), prefix=At(0)),
    },
    router_types=("chi.Router", "chi.Mux"),
    router_names=re.compile(r"(?i)\w*router"),
)
