"""The routes of ASP.NET Core's controllers: by their attributes, or else by the application's conventional patterns."""

import re
from collections.abc import Iterator, Mapping

from seqthink_codegraph.routes import objects
from seqthink_codegraph.routes.annotations import annotated_methods, annotations_of, inherited_annotations, types_in
from seqthink_codegraph.routes.framework import Framework
from seqthink_codegraph.routes.handlers import handler_of
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import HTTP_METHODS, Place
from seqthink_codegraph.routes.rules import methods_in
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import Closure, Entry, Invocation, Object, Type, Unknown, settled

CONVENTIONS = ("MapControllerRoute", "MapAreaControllerRoute", "MapRoute", "MapDefaultControllerRoute")
_DEFAULT_PATTERN = "{controller=Home}/{action=Index}/{id?}"
_VERBS = {f"Http{method.title()}": method for method in HTTP_METHODS}
_MAY_HOLD_CONTROLLER = re.compile(rb"Controller\b|\[(?:Http[A-Z]|Route)")
_TOKEN = re.compile(r"\[(controller|action|area)\]", re.IGNORECASE)
_CONVENTIONAL_TOKEN = re.compile(r"\{(?P<token>controller|action|area)(?::[^=}]*)?(?:=(?P<default>\w*))?\??\}")
_SLUG_TRANSFORMER = re.compile(rb"RouteTokenTransformerConvention\(\s*new\s+\w*(?:Slug|Kebab)")
_NOT_ACTIONS = re.compile(r"Dispose|OnActionExecut\w+")


def add_routes(run: Interpreter, framework: Framework) -> None:
    slug_projects = {_project_of(run, path) for path in run.files_matching(_SLUG_TRANSFORMER)}
    for path in run.files_matching(_MAY_HOLD_CONTROLLER):
        for controller in types_in(run, path):
            if _is_controller(run, controller):
                router = run.new_router(framework, Place(path, controller.definition.line), is_application=True)
                for entry in _entries(run, controller, uses_slugs=_project_of(run, path) in slug_projects):
                    run.add(router, entry)


def _project_of(run: Interpreter, path: str) -> str:
    """The folder of the nearest project file above a file."""
    folders = [file.rpartition("/")[0] for file in run.sources.ending_in(".csproj")]
    return max((folder for folder in folders if path.startswith(f"{folder}/")), key=len, default="")


def _is_controller(run: Interpreter, declared: Type) -> bool:
    if declared.definition.is_abstract or annotations_of(run, declared, "NonController"):
        return False
    names = [declared.definition.name, *(base.last_name for base in objects.foreign_bases(run, declared))]
    if any(name.endswith(("Controller", "ControllerBase")) for name in names):
        return True
    has_verbs = any(found for _, found in annotated_methods(run, declared, list(_VERBS)))
    return has_verbs or bool(inherited_annotations(run, declared, "ApiController", "Controller"))


def _entries(run: Interpreter, controller: Type, *, uses_slugs: bool) -> Iterator[Entry]:
    """One for each path of each action. With `uses_slugs`, `[action]` gives `my-account` for `MyAccount`."""
    prefixes = [_template(run, route) for route in _routes_of_class(run, controller)]
    areas = [text_of(run, area.argument(0)) for area in inherited_annotations(run, controller, "Area")]
    for method, attributes in annotated_methods(run, controller, [*_VERBS, "Route", "AcceptVerbs"]):
        if not _is_action(run, method):
            continue
        renamed = [text_of(run, name.argument(0)) for name in annotations_of(run, method, "ActionName")]
        tokens = {
            "controller": controller.definition.name.removesuffix("Controller"),
            "action": renamed[0] if renamed else method.function.name.removesuffix("Async"),
            "area": areas[0] if areas else "",
        }
        for template, methods, name in _templates(run, attributes):
            if prefixes or template is not None:
                paths = [_with_tokens(_combined(prefix, template), tokens, uses_slugs) for prefix in prefixes or [""]]
            else:
                paths = list(_conventional_paths(run, controller, tokens))
            for path in paths:
                yield Entry(path, handler_of(method), Place(method.scope.file, method.function.line), methods, name)


def _routes_of_class(run: Interpreter, controller: Type) -> list[Invocation]:
    """They may be on a base class, or on another part of a partial class."""
    routes = inherited_annotations(run, controller, "Route")
    path = controller.scope.file
    for other in run.sources.defining(controller.definition.name):
        if not routes and other != path and b"partial class" in run.sources.text(path):
            parts = [part for part in types_in(run, other) if part.definition.name == controller.definition.name]
            routes = [route for part in parts for route in inherited_annotations(run, part, "Route")]
    return routes


def _is_action(run: Interpreter, method: Closure) -> bool:
    function = method.function
    return (
        function.is_public
        and not _NOT_ACTIONS.fullmatch(function.name)
        and not annotations_of(run, method, "NonAction")
    )


def _template(run: Interpreter, attribute: Invocation) -> str:
    return text_of(run, attribute.argument(0, "template"))


def _templates(run: Interpreter, attributes: list[Invocation]) -> list[tuple[str | None, list[str], str]]:
    """Each route that an action's attributes give it: its template if it has one, its methods, and its name."""
    found: list[tuple[str | None, list[str], str]] = []
    bare_methods = []
    for attribute in attributes:
        if attribute.name == "AcceptVerbs":
            bare_methods += methods_in(run, list(attribute.arguments))
        elif attribute.name in _VERBS and attribute.argument(0, "template") is None:
            bare_methods.append(_VERBS[attribute.name])
    for attribute in attributes:
        name = text_of(run, attribute.argument(None, "Name"))
        if attribute.name == "Route":
            found.append((_template(run, attribute), bare_methods, name))
        elif attribute.name in _VERBS and attribute.argument(0, "template") is not None:
            found.append((_template(run, attribute), [_VERBS[attribute.name]], name))
    has_route = any(attribute.name == "Route" for attribute in attributes)
    if not found or (bare_methods and not has_route):
        names = [text_of(run, attribute.argument(None, "Name")) for attribute in attributes]
        found.append((None, bare_methods, names[0] if names else ""))
    return found


def _combined(prefix: str, template: str | None) -> str:
    """A template that starts at the root leaves out the controller's."""
    if template and template.startswith(("/", "~/")):
        return template.removeprefix("~")
    return f"{prefix.removeprefix('~')}/{template or ''}"


def _with_tokens(template: str, tokens: Mapping[str, str], uses_slugs: bool) -> str:
    def spelled(match: re.Match[str]) -> str:
        name = tokens[match[1].lower()]
        return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower() if uses_slugs else name

    return _TOKEN.sub(spelled, template)


def _conventional_paths(run: Interpreter, controller: Type, tokens: Mapping[str, str]) -> Iterator[str]:
    project = _project_of(run, controller.scope.file)
    calls = [call for name in CONVENTIONS for call in run.notes.get(name, ())]
    calls = [call for call in calls if _project_of(run, call.place.file) == project] or calls
    for pattern, fixed in [_convention(run, call) for call in calls] or [(_DEFAULT_PATTERN, {})]:
        in_pattern = {match["token"] for match in _CONVENTIONAL_TOKEN.finditer(pattern)}
        if "area" in in_pattern and not tokens["area"]:
            continue
        if all(name in in_pattern or fixed.get(name, "").lower() == value.lower() for name, value in tokens.items()):
            yield from _spellings(pattern, tokens, fixed)


def _convention(run: Interpreter, call: Invocation) -> tuple[str, dict[str, str]]:
    """Its pattern, and the values that it gives to tokens which the pattern may lack."""
    has_area = "Area" in call.name
    pattern = text_of(run, call.argument(1 + has_area, "pattern", "template")) or _DEFAULT_PATTERN
    defaults = settled(call.argument(2 + has_area, "defaults") or Unknown())
    fixed = (
        {name: text_of(run, value) for name, value in defaults.fields.items()} if isinstance(defaults, Object) else {}
    )
    if has_area:
        fixed["area"] = text_of(run, call.argument(1, "areaName"))
    return pattern, fixed


def _spellings(pattern: str, tokens: Mapping[str, str], defaults: Mapping[str, str]) -> Iterator[str]:
    """The full path, and the shorter ones that leave out default values: `/Home/Index/{id?}`, `/Home` and `/`."""
    segments = pattern.split("/")
    filled = [_CONVENTIONAL_TOKEN.sub(lambda match: tokens[match["token"]], segment) for segment in segments]
    yield "/".join(filled)
    while segments:
        last = segments.pop()
        match = _CONVENTIONAL_TOKEN.fullmatch(last)
        if match and (match["default"] or defaults.get(match["token"], "")).lower() == tokens[match["token"]].lower():
            yield "/".join(filled[: len(segments)])
        elif match or not last.endswith("?}"):
            return
