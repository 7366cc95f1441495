"""Spring MVC. A path joins the context path, the controller's `@RequestMapping` and the method's mapping."""

import re
from collections.abc import Iterator
from itertools import product

from seqthink_codegraph.languages.java.routes.dialect import DIALECT
from seqthink_codegraph.routes import code, objects, patterns
from seqthink_codegraph.routes.annotations import annotated_methods, annotations_of, classes_of, inherited_annotations
from seqthink_codegraph.routes.framework import Framework
from seqthink_codegraph.routes.handlers import handler_of
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import Place
from seqthink_codegraph.routes.patterns import HOLE
from seqthink_codegraph.routes.rules import methods_in
from seqthink_codegraph.routes.strings import texts_of
from seqthink_codegraph.routes.values import Entry, Invocation, Type, settled

_ANY_MAPPINGS = ("RequestMapping", "HttpExchange")
_MAPPINGS = (
    *_ANY_MAPPINGS,
    *("GetMapping", "PostMapping", "PutMapping", "PatchMapping", "DeleteMapping"),
    *("GetExchange", "PostExchange", "PutExchange", "PatchExchange", "DeleteExchange"),
)
_ADDS_A_PREFIX = re.compile(rb"\.(?:addPathPrefix|setPathPrefixes)\(")
_BUILDS_ROUTES = re.compile(rb"\bRouterFunction<|\.registerMapping\(")
_CONTROLLERS = ("RestController", "Controller", "RepositoryRestController", "BasePathAwareController")
_PREFIX_PROPERTIES = ("server.servlet.context-path", "spring.mvc.servlet.path", "spring.webflux.base-path")
_PLACEHOLDER = re.compile(r"\$\{(?P<key>[^:{}]+)(?::(?P<default>[^{}]*))?\}")
_PROPERTY = re.compile(r"(?P<indent> *)(?P<key>[\w.-]+)\s*[:=]\s*(?P<value>.*?)\s*(?: #.*)?")
_DEEPEST_PLACEHOLDER = 5


def read_properties(text: str) -> dict[str, str]:
    """The plain values of a properties file, or of the first document of a YAML file.

    >>> read_properties("server:\\n  servlet:\\n    context-path: '/api'\\nname=shop")
    {'server.servlet.contextpath': '/api', 'name': 'shop'}
    """
    values = {}
    parents: list[tuple[int, str]] = []
    for line in text.lstrip("-\n").partition("\n---")[0].splitlines():
        if match := _PROPERTY.fullmatch(line):
            indent = len(match["indent"])
            parents = [parent for parent in parents if parent[0] < indent]
            if match["value"]:
                values[_relaxed(".".join([*(key for _, key in parents), match["key"]]))] = match["value"].strip("'\"")
            else:
                parents.append((indent, match["key"]))
    return values


def _relaxed(key: str) -> str:
    """Spring takes `context-path`, `contextPath` and `context_path` for the same."""
    return re.sub("[-_]", "", key).lower()


def _properties_for(run: Interpreter, path: str) -> dict[str, str]:
    resources = f"{path.partition('src/main/')[0]}src/main/resources"
    properties: dict[str, str] = {}
    for folder, suffix in product((resources, f"{resources}/config"), ("yaml", "yml", "properties")):
        if f"{folder}/application.{suffix}" in run.sources.files:
            properties |= read_properties(run.sources.text(f"{folder}/application.{suffix}").decode(errors="replace"))
    return properties


def _filled(path: str, properties: dict[str, str]) -> str:
    """With each `${key:default}` replaced by its value."""

    def value(match: re.Match[str]) -> str:
        return properties.get(_relaxed(match["key"]), HOLE if match["default"] is None else match["default"])

    for _ in range(_DEEPEST_PLACEHOLDER):
        path = _PLACEHOLDER.sub(value, path)
    return path


def _with_composed(run: Interpreter, annotated: Type) -> Iterator[Type]:
    """A class, and the project's own annotations on it, which pass on theirs."""
    yield annotated
    for decorator in annotated.definition.decorators:
        if not isinstance(decorator, code.Call):
            continue
        annotation = settled(run.evaluate(decorator.function, annotated.scope))
        if isinstance(annotation, Type):
            yield annotation


def _own_mappings(run: Interpreter, controller: Type) -> dict[str, Invocation]:
    """The project's own annotations on a controller's methods, such as `@GetJson`, with the mapping that each has."""
    mappings = {}
    for method in objects.methods_of(run, controller):
        for decorator in method.function.decorators:
            if not isinstance(decorator, code.Call):
                continue
            annotation = settled(run.evaluate(decorator.function, method.scope))
            if isinstance(annotation, Type):
                for mapping in annotations_of(run, annotation, *_MAPPINGS):
                    mappings[annotation.definition.name] = mapping
    return mappings


def _paths(run: Interpreter, mapping: Invocation) -> list[str]:
    return texts_of(run, mapping.argument(0, "value", "path", "url"))


def _methods(run: Interpreter, mapping: Invocation) -> list[str]:
    if mapping.name in _ANY_MAPPINGS:
        return methods_in(run, mapping.argument(None, "method"))
    return [mapping.name.removesuffix("Mapping").removesuffix("Exchange").upper()]


def _places_of(run: Interpreter, sign: re.Pattern[bytes]) -> Iterator[Place]:
    """Each line of the project's Java that matches."""
    for path in run.files_matching(sign):
        for number, text in enumerate(run.sources.text(path).split(b"\n"), 1):
            if sign.search(text):
                yield Place(path, number)


def _add_gaps(run: Interpreter, framework: Framework) -> None:
    """Names the places where Spring is given routes or prefixes by code, since only annotations are read."""
    for place in _places_of(run, _BUILDS_ROUTES):
        run.add_gap(place, "these routes are built by code, and only annotations are read")
    for place in _places_of(run, _ADDS_A_PREFIX):
        run.add_gap(place, "the controllers that get this prefix are chosen at run time")
        run.new_router(framework, place).has_unknown_mounts = True  # So any controller may have a prefix.


def _finish(run: Interpreter, framework: Framework) -> None:
    """Adds a router for each controller."""
    _add_gaps(run, framework)
    for controller in classes_of(run, framework):
        carriers = list(_with_composed(run, controller))
        is_marked = any(annotations_of(run, carrier, *_CONTROLLERS) for carrier in carriers)
        if is_marked and not controller.definition.is_abstract:
            place = Place(controller.scope.file, controller.definition.line)
            router = run.new_router(framework, place, is_application=True)
            for entry in _entries(run, controller, carriers):
                run.add(router, entry)


def _entries(run: Interpreter, controller: Type, carriers: list[Type]) -> Iterator[Entry]:
    """`carriers` are the classes whose `@RequestMapping` counts as the controller's."""
    properties = _properties_for(run, controller.scope.file)
    context = "/".join(properties.get(_relaxed(key), "") for key in _PREFIX_PROPERTIES)
    prefixes, class_methods = [""], []
    for carrier in reversed(carriers):
        for mapping in inherited_annotations(run, carrier, *_ANY_MAPPINGS):
            prefixes, class_methods = _paths(run, mapping) or [""], _methods(run, mapping)
    own_mappings = _own_mappings(run, controller)
    for method, annotations in annotated_methods(run, controller, [*_MAPPINGS, *own_mappings]):
        for annotation in annotations:
            mapping = own_mappings.get(annotation.name, annotation)
            paths = _paths(run, annotation) or _paths(run, mapping) or [""]
            for prefix, path in product(prefixes, paths):
                whole = _filled(f"{context}/{prefix}/{path}", properties)
                yield Entry(whole, handler_of(method), annotation.place, _methods(run, mapping) or class_methods)


FRAMEWORK = Framework(
    dialect=DIALECT, syntax=patterns.braces, hint=re.compile(rb"@[\w.]*Controller\b|Mapping\b"), finish=_finish
)
