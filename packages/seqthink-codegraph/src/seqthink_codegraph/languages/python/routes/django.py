"""Django's URL configurations. Each `path(...)` is a router of one entry, and a list of them is a router too."""

import re

from seqthink_codegraph.languages.python.routes import rest_framework
from seqthink_codegraph.languages.python.routes.dialect import DIALECT, module_named
from seqthink_codegraph.routes import objects, patterns
from seqthink_codegraph.routes.framework import Framework, FunctionRule, any_of
from seqthink_codegraph.routes.handlers import served_by
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import MOUNTED, Handler, Place
from seqthink_codegraph.routes.patterns import HOLE
from seqthink_codegraph.routes.rules import UNKNOWN_ROUTER, add_route, is_foreign
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import (
    Closure,
    Entry,
    Invocation,
    Object,
    Router,
    Scope,
    Type,
    Unknown,
    Value,
    items_of,
    settled,
)

_ROOT_SETTING = re.compile(rb"""ROOT_URLCONF\b[^\n]*?["']([\w.]+)["']""")
_URL_PATTERNS = re.compile(rb"\burlpatterns\b")


def _path_in(syntax: patterns.Syntax) -> FunctionRule:
    """The rule for `path` or `re_path`, which differ only in how they write a path."""

    def path(run: Interpreter, framework: Framework, call: Invocation) -> Value:
        router = run.new_router(framework, call.place)
        route, view = text_of(run, call.argument(0, "route", "regex")), call.argument(1, "view") or Unknown()
        served = served_by(run, view)
        instance = settled(view)
        if served is None and isinstance(instance, Object):  # A feed is registered as an instance of its class.
            served = instance.type
        is_library_site = isinstance(instance, Unknown) and instance.last_name == "urls" and is_foreign(instance)
        if is_library_site or (isinstance(settled(view), list) and not isinstance(served, Closure)):
            view = _include(run, framework, Invocation(call.function, [view], {}, call.place))
        if isinstance(served, Type):
            entries = rest_framework.entries_of_view(run, served, view, route, call.place)
            for entry in entries:
                entry.syntax = syntax
                run.add(router, entry)
        else:
            methods = rest_framework.methods_of_function(run, served)
            entries = add_route(run, router, route, view, call.place, methods, syntax)
        for entry in entries:
            if not isinstance(entry.target, Router):
                entry.name = text_of(run, call.argument(3, "name"))
        return router

    return path


def _include(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    """Takes a module, its name, a list of patterns, or one of those in a pair with the application's name."""
    included = settled(call.argument(0, "arg") or Unknown())
    namespace = text_of(run, call.argument(1, "namespace"))
    if isinstance(included, list) and len(included) in (2, 3) and isinstance(settled(included[-1]), str):
        namespace = namespace or text_of(run, included[-1])
        included = settled(included[0])
    if isinstance(included, str) and HOLE not in included:
        included = module_named(run, included, call.place.file) or Unknown(included, is_imported=True)
    router = _router_of(run, framework, included, call.place)
    router.name = namespace or router.name
    if is_foreign(included):
        run.add(router, Entry("", Handler(*call.place, MOUNTED), call.place))
    return router


def _router_of(run: Interpreter, framework: Framework, included: Value, place: Place) -> Router:
    """A router for a list of patterns, or for a module that has `urlpatterns`."""
    router = run.new_router(framework, place)
    listed = objects.own_member(run, included, "urlpatterns")
    if listed is not None:
        router.name = text_of(run, objects.own_member(run, included, "app_name"))
        included = listed
    for item in items_of(included):
        child = settled(item)
        if isinstance(child, Router):
            run.add(router, Entry("", child, place))
        elif not is_foreign(child):
            run.add_gap(child.place if isinstance(child, Invocation) else place, UNKNOWN_ROUTER)
    return router


def _same_patterns(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    return call.argument(0, "urlpatterns") or []


def _with_language(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    """`i18n_patterns` puts the language's code before each path."""
    router = run.new_router(framework, call.place)
    localised = _router_of(run, framework, list(call.arguments), call.place)
    is_optional = getattr(call.argument(None, "prefix_default_language"), "name", "") == "False"
    run.add(router, Entry("" if is_optional else f"{HOLE}/", localised, call.place))
    return [router]


def _register_converter(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    expression = objects.member(run, call.argument(0, "converter") or Unknown(), "regex")
    run.converters[text_of(run, call.argument(1, "type_name"))] = text_of(run, expression)
    return Unknown()


def _finish(run: Interpreter, framework: Framework) -> None:
    """Makes an application of each configuration that the settings name, or else of each that none includes."""
    roots: dict[Scope, None] = {}
    for path in run.files_matching(_ROOT_SETTING):
        for name in _ROOT_SETTING.findall(run.sources.text(path)):
            module = module_named(run, name.decode(), path)
            if isinstance(module, Scope):
                roots[module] = None
    mounted = {entry.target for router in run.routers for entry in router.entries}
    for module in map(run.module, run.files_matching(_URL_PATTERNS)):
        listed = items_of(objects.own_member(run, module, "urlpatterns"))
        if module in roots or (listed and mounted.isdisjoint(item for item in listed if isinstance(item, Router))):
            router = _router_of(run, framework, module, Place(module.file, 1))
            router.is_application = module in roots or not roots
            if module in roots:
                router.name = ""


FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.angles,
    hint=any_of(
        rb"\burlpatterns\b",
        rb"\b(?:re_)?path\(\s*[rf]?['\"]",
        rb"register_converter\(",
        rb"Router\(|router\.register\(",
    ),
    functions={
        "django.path": _path_in(patterns.angles),
        "django.re_path": _path_in(patterns.regex),
        "django.url": _path_in(patterns.regex),
        "django.include": _include,
        "django.i18n_patterns": _with_language,
        "django.register_converter": _register_converter,
        "rest_framework.format_suffix_patterns": _same_patterns,
        **rest_framework.ROUTERS,
    },
    methods={"register": rest_framework.register},
    finish=_finish,
    first_match_wins=True,
    joins_with_slash=False,
    keeps_final_slash=True,
)
