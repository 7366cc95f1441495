"""gin."""

import re

from seqthink_codegraph.languages.go.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework
from seqthink_codegraph.routes.rules import AddRoute, At, Group, NewRouter, verbs

_WITH_METHODS = AddRoute(path=At(1), methods_at=At(0))

FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.colons,
    hint=re.compile(rb"\bgin\.(?:New|Default|Engine|RouterGroup|IRoute)|\.(?:Group|GET|POST|PUT|PATCH|DELETE|Any)\("),
    functions={"gin.New": NewRouter(is_application=True), "gin.Default": NewRouter(is_application=True)},
    methods={**verbs("GET"), "Any": AddRoute(), "Handle": _WITH_METHODS, "Match": _WITH_METHODS, "Group": Group()},
    router_types=("gin.Engine", "gin.RouterGroup", "gin.IRouter", "gin.IRoutes"),
    router_names=re.compile(r"(?i)r|\w*(?:router|engine|group)"),
    keeps_final_slash=True,
)
