"""ASP.NET Core."""

import re
from dataclasses import replace

from seqthink_codegraph.languages.csharp.routes import controllers, pages
from seqthink_codegraph.languages.csharp.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework, MethodRule
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.rules import AddRoute, At, Group, note, verbs
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import Closure, Invocation, Router, Value

_PATTERN = At(0, "pattern")
_HANDLER = At(-1, "handler", "requestDelegate")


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
        if isinstance(call.argument(0), Closure) and (
            overload := DIALECT.extension(run, call.place.file, router, name)
        ):
            return run.call(replace(call, function=overload))
        return rule(run, router, call)

    return apply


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
        "Map": AddRoute((), _PATTERN, _HANDLER),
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
