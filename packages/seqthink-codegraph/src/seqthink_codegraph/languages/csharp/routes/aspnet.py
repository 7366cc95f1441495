"""ASP.NET Core."""

import re
from dataclasses import replace

from seqthink_codegraph.languages.csharp.routes import controllers, pages
from seqthink_codegraph.languages.csharp.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework, MethodRule
from seqthink_codegraph.routes.handlers import served_by
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.rules import AddRoute, At, Group, add_route, note, verbs
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import Closure, Invocation, Router, Value

_PATTERN = At(0, "pattern")
_HANDLER = At(-1, "handler", "requestDelegate")
_BUILDS_A_BRANCH = re.compile(rb"\.(?:UseEndpoints|Map(?:Get|Post|Put|Patch|Delete)?)\(")


def _builder(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    """The builder stands for the application, since `Build()` and its other calls give the router back."""
    return run.new_router(framework, call.place, is_application=True)


def _with_name(run: Interpreter, router: Router, call: Invocation) -> Value:
    for entry in router.entries[-1:]:
        if not isinstance(entry.target, Router):
            entry.name = text_of(run, call.argument(0))
    return router


def _or_own_overload(name: str, rule: MethodRule) -> MethodRule:
    """A project may add its own `MapGet` that takes the handler first."""

    def apply(run: Interpreter, router: Router, call: Invocation) -> Value:
        if isinstance(call.argument(0), Closure):
            overload = DIALECT.extension(run, call.place.file, router, name)
            if overload:
                return run.call(replace(call, function=overload))
        return rule(run, router, call)

    return apply


def _map(run: Interpreter, router: Router, call: Invocation) -> Value:
    """`Map` takes a handler for any method, or a function that adds routes to a branch below the path."""
    given = served_by(run, _HANDLER.of(call))
    if isinstance(given, Closure) and _BUILDS_A_BRANCH.search(given.function.source):
        Group(_PATTERN, function=_HANDLER)(run, router, call)
        return router
    return AddRoute((), _PATTERN, _HANDLER)(run, router, call)


def _map_fallback(run: Interpreter, router: Router, call: Invocation) -> Value:
    """Without a pattern, the handler gets every request that no other route takes."""
    if len(call.arguments) != 1:
        return AddRoute((), _PATTERN, _HANDLER)(run, router, call)
    add_route(run, router, "/**", call.argument(0), call.place)
    return router


def _use_endpoints(run: Interpreter, router: Router, call: Invocation) -> Value:
    for configure in call.arguments[:1]:
        run.call(Invocation(configure, [router], {}, call.place))
    return router


def _finish(run: Interpreter, framework: Framework) -> None:
    controllers.add_routes(run, framework)
    pages.add_routes(run, framework)


FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.braces,
    hint=re.compile(rb"\.Map(?:[A-Z]\w*)?\(|WebApplication\.Create|\.UseMvc"),
    functions={
        "WebApplication.CreateBuilder": _builder,
        "WebApplication.CreateSlimBuilder": _builder,
        "WebApplication.Create": _builder,
    },
    methods={
        **{name: _or_own_overload(name, rule) for name, rule in verbs("MapGet", _PATTERN, _HANDLER).items()},
        "Map": _map,
        "MapFallback": _map_fallback,
        "MapMethods": AddRoute((), _PATTERN, _HANDLER, methods_at=At(1, "httpMethods")),
        "MapGroup": Group(At(0, "prefix")),
        "WithName": _with_name,
        "UseEndpoints": _use_endpoints,
        "UseMvc": _use_endpoints,
        **{name: note(name) for name in controllers.CONVENTIONS},
    },
    router_types=("WebApplication", "IEndpointRouteBuilder", "IApplicationBuilder", "RouteGroupBuilder"),
    router_names=re.compile(r"app|endpoints|routes|\w*[gG]roup"),
    finish=_finish,
)
