"""chi."""

import re

from seqthink_codegraph.languages.go.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework
from seqthink_codegraph.routes.rules import LAST, NOWHERE, AddRoute, At, Group, Mount, NewRouter, verbs

_WITH_METHOD = AddRoute(path=At(1), methods_at=At(0))

FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.braces,
    hint=re.compile(rb"\bchi\.(?:New|Router|Mux)|\.(?:Route|Mount)\(|\.(?:Get|Post|Put|Patch|Delete)\(\s*\"/"),
    functions={"chi.NewRouter": NewRouter(is_application=True), "chi.NewMux": NewRouter(is_application=True)},
    methods={
        **verbs("Get"),
        "Handle": AddRoute(),
        "HandleFunc": AddRoute(),
        "Method": _WITH_METHOD,
        "MethodFunc": _WITH_METHOD,
        "Route": Group(function=LAST),
        "Group": Group(prefix=NOWHERE, function=LAST),
        "Mount": Mount(child=At(1), prefix=At(0)),
    },
    router_types=("chi.Router", "chi.Mux"),
    router_names=re.compile(r"(?i)\w*router"),
)
