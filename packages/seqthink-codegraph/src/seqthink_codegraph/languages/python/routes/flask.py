"""Flask, with Flask-RESTful and Flask-RESTX."""

import re
from dataclasses import replace

from seqthink_codegraph.languages.python.routes.dialect import DIALECT
from seqthink_codegraph.routes import patterns
from seqthink_codegraph.routes.framework import Framework, FunctionRule, any_of
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.rules import NOWHERE, AddRoute, At, Mount, NewRouter, add_route, methods_in, verbs
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import Entry, Invocation, Router, Rule, Type, Unknown, Value, items_of, settled

_RULE = At(0, "rule")
_ENDPOINT = At(None, "endpoint")
_METHODS = At(None, "methods")
_URL_PREFIX = At(None, "url_prefix")
_VIEW = At(2, "view_func")
_RULE_ENDPOINT = At(1, "endpoint")
_ADD_RULE = AddRoute(("GET",), _RULE, _VIEW, _METHODS, _RULE_ENDPOINT, is_named_after_handler=True)
_RULES_WITHOUT_VIEW = "rules without a view"
_VIEW_OF = "view of "
"""Before an endpoint's name, among a router's options."""


def _new_api(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    """An `Api` hangs below the application or blueprint that it is given, now or in `init_app`."""
    api = NewRouter(prefix=At(None, "prefix"), is_application=True)(run, framework, call)
    return _init_app(run, api, call)


def _init_app(run: Interpreter, api: Router, call: Invocation) -> Value:
    parent = settled(call.argument(0, "app") or Unknown())
    if isinstance(parent, Router):
        run.add(parent, Entry("", api, call.place))
    return api


def _new_namespace(run: Interpreter, framework: Framework, call: Invocation) -> Router:
    path = call.argument(2, "path") or call.argument(0, "name")
    return run.new_router(framework, call.place, text_of(run, path))


def _namespace(run: Interpreter, api: Router, call: Invocation) -> Value:
    namespace = _new_namespace(run, api.framework, call)
    run.add(api, Entry("", namespace, call.place))
    return namespace


def _add_resource(run: Interpreter, api: Router, call: Invocation) -> Value:
    """`api.add_resource(Todo, "/todos/<id>", "/items/<id>")`"""
    resource = call.argument(0)
    for path in call.arguments[1:]:
        methods = methods_in(run, _METHODS.of(call))
        for entry in add_route(run, api, text_of(run, path), resource, call.place, methods):
            if entry.view:
                entry.name = text_of(run, _ENDPOINT.of(call)) or entry.view.name.lower()
    return resource or Unknown()


def _route(run: Interpreter, router: Router, call: Invocation) -> Value:
    def decorate(decorating: Invocation) -> Value:
        view = decorating.argument(0) or Unknown()
        if isinstance(view, Type):  # A resource, which may have several paths.
            return _add_resource(
                run, router, Invocation(call.function, [view, *call.arguments], call.keywords, call.place)
            )
        add = AddRoute(("GET",), _RULE, NOWHERE, _METHODS, _ENDPOINT, is_named_after_handler=True)
        return run.call(Invocation(add(run, router, call), [view], {}, call.place))

    return Rule(decorate)


def _add_url_rule(run: Interpreter, router: Router, call: Invocation) -> Value:
    """A rule that only names its endpoint is kept, since `@app.endpoint` may give it a view later."""
    if _VIEW.of(call) is not None:
        return _ADD_RULE(run, router, call)
    router.options[_RULES_WITHOUT_VIEW] = [*items_of(router.options.get(_RULES_WITHOUT_VIEW)), call]
    return router


def _endpoint(run: Interpreter, router: Router, call: Invocation) -> Value:
    """`@app.endpoint("index")` makes a function the view of the rules with that endpoint."""

    def decorate(decorating: Invocation) -> Value:
        view = decorating.argument(0) or Unknown()
        router.options[_VIEW_OF + text_of(run, call.argument(0))] = view
        return view

    return Rule(decorate)


def _join_rules_to_views(run: Interpreter, framework: Framework) -> None:
    """Adds the rules that only named their endpoint. One whose endpoint has no view only serves to build URLs."""
    for router in list(run.routers):
        for rule in items_of(router.options.get(_RULES_WITHOUT_VIEW)):
            if isinstance(rule, Invocation):
                _join_rule(run, router, rule)


def _join_rule(run: Interpreter, router: Router, rule: Invocation) -> None:
    """The view is the one that `@app.endpoint` gave, or else that of another rule with the same endpoint."""
    endpoint = text_of(run, _RULE_ENDPOINT.of(rule))
    view = router.options.get(_VIEW_OF + endpoint)
    if view is not None:
        _ADD_RULE(run, router, replace(rule, keywords={**rule.keywords, "view_func": view}))
        return
    for entry in router.entries:
        if endpoint and entry.name == endpoint and not isinstance(entry.target, Router):
            methods = methods_in(run, _METHODS.of(rule)) or ["GET"]
            run.add(router, replace(entry, path=text_of(run, _RULE.of(rule)), place=rule.place, methods=methods))
            return


def _extension(package: str) -> dict[str, FunctionRule]:
    return {f"{package}.Api": _new_api, f"{package}.Namespace": _new_namespace}


_APPLICATION = NewRouter(is_application=True)
_BLUEPRINT = NewRouter(prefix=_URL_PREFIX, name=At(0, "name"))

FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.angles,
    hint=any_of(
        rb"\b(?:Flask|Quart|Blueprint|Api|Namespace)\(",
        rb"\.(?:route|register_blueprint|add_url_rule|add_resource|add_namespace|init_app)\(",
        rb"@[\w.]+\.(?:get|post|put|patch|delete|resource|endpoint)\(",
    ),
    functions={
        "flask.Flask": _APPLICATION,
        "quart.Quart": _APPLICATION,
        "flask.Blueprint": _BLUEPRINT,
        "quart.Blueprint": _BLUEPRINT,
        **_extension("flask_restful"),
        **_extension("flask_restx"),
        **_extension("flask_restplus"),
    },
    methods={
        **verbs("get", _RULE, NOWHERE, _ENDPOINT),
        "route": _route,
        "resource": _route,
        "add_url_rule": _add_url_rule,
        "endpoint": _endpoint,
        "register_blueprint": Mount(At(0, "blueprint"), _URL_PREFIX, At(None, "name"), replaces_prefix=True),
        "add_resource": _add_resource,
        "add_namespace": Mount(At(0, "ns"), At(1, "path"), replaces_prefix=True),
        "namespace": _namespace,
        "init_app": _init_app,
    },
    router_types=("flask.Flask", "flask.Blueprint"),
    router_names=re.compile(r"app|application|api|ns|\w*(?:bp|blueprint)"),
    finish=_join_rules_to_views,
    keeps_final_slash=True,
)
