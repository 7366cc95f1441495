"""NestJS. A path joins the global prefix, the version, and the paths of the module, the controller and the method."""

import re
from collections.abc import Iterator
from itertools import product

from seqthink_codegraph.languages.javascript.routes.dialect import DIALECT
from seqthink_codegraph.routes import code, objects, patterns
from seqthink_codegraph.routes.annotations import annotated_methods, annotations_of, classes_of
from seqthink_codegraph.routes.framework import Framework
from seqthink_codegraph.routes.handlers import handler_of
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import HTTP_METHODS
from seqthink_codegraph.routes.rules import NewRouter, note
from seqthink_codegraph.routes.sources import nearest_first
from seqthink_codegraph.routes.strings import text_of, texts_of
from seqthink_codegraph.routes.values import Entry, Invocation, Object, Router, Type, Unknown, Value, items_of, settled

_DECORATORS = {**{method.title(): [method] for method in HTTP_METHODS}, "All": [], "Sse": ["GET"]}
_DEEPEST_MODULES = 10
_MODULE_ROUTES = re.compile(rb"RouterModule\.")


def _option(run: Interpreter, options: Value | None, name: str) -> Value | None:
    return objects.own_member(run, options, name) if options is not None else None


def _setting_of(run: Interpreter, name: str, controller: Type) -> Invocation | None:
    """The call of `app.NAME(...)` for a controller. In a monorepo that is the nearest one, if it is above it."""
    calls = {call.place.file: call for call in run.notes.get(name, ())}
    starts = {router.place.file for router in run.routers if router.framework is FRAMEWORK and router.options}
    nearest = nearest_first(calls.keys() | starts, controller.scope.file)
    if len(starts) > 1 and nearest[0] not in calls:
        return None
    return next((calls[path] for path in nearest if path in calls), None)


def _version_segments(run: Interpreter, versioning: Invocation | None, declared: Value | None) -> list[str]:
    """What URI versioning puts in the path, such as `v1`, for each of a route's versions."""
    options = versioning.argument(0) if versioning else None
    kind = _option(run, options, "type")
    if not versioning or (isinstance(kind, Unknown) and kind.last_name != "URI"):
        return [""]
    prefix = _option(run, options, "prefix") or "v"
    if not isinstance(prefix, str):  # `prefix: false`
        prefix = ""
    segments = []
    for version in items_of(declared or _option(run, options, "defaultVersion")):
        if isinstance(version, Unknown) and version.last_name == "VERSION_NEUTRAL":
            segments.append("")
        else:
            segments.append(prefix + text_of(run, version))
    return segments or [""]


def _global_prefix(run: Interpreter, call: Invocation | None, path: str) -> str:
    if call is None:
        return ""
    shown = str(patterns.Pattern.of(patterns.colons(path, {}), keeps_final_slash=False))
    for excluded in items_of(_option(run, call.argument(1), "exclude")):
        pieces = patterns.colons(text_of(run, _option(run, excluded, "path") or excluded), {})
        if patterns.Pattern.of(pieces).loose.fullmatch(shown):
            return ""
    return text_of(run, call.argument(0))


def _module_prefixes(run: Interpreter) -> dict[Type, str]:
    """What `RouterModule.register([{path, module, children}])` puts before each controller."""
    prefixes: dict[Type, str] = {}
    for path in run.files_matching(_MODULE_ROUTES):
        for node in code.walk(run.code_of(path)):
            if isinstance(node, code.Call) and getattr(node.function, "owner", None) == code.Name("RouterModule"):
                for routes in run.evaluate_all(node.arguments, run.module(path)):
                    prefixes.update(_controllers_below(run, routes, "", depth=0))
    return prefixes


def _controllers_below(run: Interpreter, routes: Value | None, above: str, depth: int) -> Iterator[tuple[Type, str]]:
    """Each controller in a tree of module routes, with the prefix that it gets there."""
    for route in map(settled, items_of(routes) if depth < _DEEPEST_MODULES else ()):
        prefix, module = above, route
        if isinstance(route, Object):
            prefix = f"{above}/{text_of(run, _option(run, route, 'path'))}"
            module = settled(_option(run, route, "module") or Unknown())
            yield from _controllers_below(run, _option(run, route, "children"), prefix, depth + 1)
        if not isinstance(module, Type):
            continue
        for declaration in annotations_of(run, module, "Module"):
            for controller in map(settled, items_of(_option(run, declaration.argument(0), "controllers"))):
                if isinstance(controller, Type):
                    yield controller, prefix


def _finish(run: Interpreter, framework: Framework) -> None:
    module_prefixes = _module_prefixes(run)
    for controller in classes_of(run, framework):
        for declaration in annotations_of(run, controller, "Controller"):
            router = run.new_router(framework, declaration.place, is_application=True)
            for entry in _entries(run, controller, declaration.argument(0), module_prefixes.get(controller, "")):
                run.add(router, entry)


def _entries(run: Interpreter, controller: Type, declared: Value | None, module_prefix: str) -> Iterator[Entry]:
    """`declared` is the argument of `@Controller`: one or more paths, or options."""
    declared_path = declared
    if declared is not None and isinstance(settled(declared), Object):
        declared_path = _option(run, declared, "path")
    prefixes = texts_of(run, declared_path) or [""]
    versioning = _setting_of(run, "enableVersioning", controller)
    prefixing = _setting_of(run, "setGlobalPrefix", controller)
    for method, decorators in annotated_methods(run, controller, list(_DECORATORS)):
        own_versions = [version.argument(0) for version in annotations_of(run, method, "Version")]
        version = own_versions[0] if own_versions else _option(run, declared, "version")
        for decorator in decorators:
            paths = texts_of(run, decorator.argument(0)) or [""]
            for segment, prefix, own in product(_version_segments(run, versioning, version), prefixes, paths):
                path = f"{module_prefix}/{prefix}/{own}"
                whole = f"{_global_prefix(run, prefixing, path)}/{segment}/{path}"
                yield Entry(whole, handler_of(method), decorator.place, _DECORATORS[decorator.name])


def _new_application(run: Interpreter, framework: Framework, call: Invocation) -> Value:
    application = NewRouter(is_application=True)(run, framework, call)
    application.options["module"] = call.argument(0) or Unknown()
    return application


def _provider(run: Interpreter, application: Router, call: Invocation) -> Value:
    """`app.get(ConfigService)`. The class stands for its instance."""
    return call.argument(0) or Unknown()


FRAMEWORK = Framework(
    dialect=DIALECT,
    syntax=patterns.colons,
    hint=re.compile(rb"@Controller\(|NestFactory|\.setGlobalPrefix\(|\.enableVersioning\("),
    functions={"@nestjs/core.create": _new_application},
    methods={
        "setGlobalPrefix": note("setGlobalPrefix"),
        "enableVersioning": note("enableVersioning"),
        "get": _provider,
    },
    router_types=("@nestjs/common.INestApplication", "@nestjs/platform-express.NestExpressApplication"),
    router_names=re.compile(r"app"),
    finish=_finish,
)
