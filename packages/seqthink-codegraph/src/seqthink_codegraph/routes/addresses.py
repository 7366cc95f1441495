"""Finds the addresses and the names of routes that a test file spells."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from seqthink_codegraph.routes import code, objects, strings
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.matching import Fit, Request, matches, path_of
from seqthink_codegraph.routes.model import HTTP_METHODS, Route, RouteTable
from seqthink_codegraph.routes.patterns import HOLE
from seqthink_codegraph.routes.values import Object, Scope, Type, Value

_ADDRESS = re.compile(rf"(?:https?://[^/\s]*|{HOLE}+)?/\S*|[\w-]+/\S*")
_NAMES_A_ROUTE = re.compile(r"(?i)reverse|url_?(?:path_)?for|resolve_url|route|link|url")
_VERB_IN_NAME = re.compile(rf"(?i)({'|'.join(HTTP_METHODS)})(?:_?(?:as|from)?_?json|string|async|for\w+)*")


@dataclass
class Spelled:
    """What one file spells, with how often."""

    requests: Counter[Request] = field(default_factory=Counter)
    names: Counter[str] = field(default_factory=Counter)


def spelled_in(run: Interpreter, path: str) -> Spelled:
    """Every string counts, wherever it stands, since a test seldom spells an address for another reason."""
    finder = _Finder(run)
    with run.guarded(path):
        finder.visit(run.code_of(path), Scope(path, run.module(path)))
    return finder.spelled


class _Finder:
    """Collects what one file spells, in `spelled`."""

    def __init__(self, run: Interpreter) -> None:
        self._run = run
        self.spelled = Spelled()

    def visit(self, node: code.Code, scope: Scope) -> None:
        """Goes through code in order, and keeps track of the variables that hold strings."""
        if isinstance(node, code.Class):
            self._visit_class(node, scope)
        elif isinstance(node, code.Function):
            self._visit_all([*node.decorators, node.body], Scope(scope.file, scope))
        elif isinstance(node, code.Assign) and _may_be_text(node.value):
            value = self._run.evaluate(node.value, scope)
            self._run.bind(node.target, value, scope)
            self._count(value)
        elif isinstance(node, code.Call) and not _may_be_text(node):
            self._visit_call(node, scope)
        elif _may_be_text(node):
            self._count(self._run.evaluate(node, scope))
        else:
            self._visit_all(code.parts_of(node), scope)

    def _visit_all(self, nodes: Iterable[code.Code], scope: Scope) -> None:
        for node in nodes:
            self.visit(node, scope)

    def _visit_class(self, definition: code.Class, scope: Scope) -> None:
        """All methods share one object, on which the set-up of the class and of its bases has been done."""
        instance = Object(type=Type(definition, scope))
        counted = self.spelled
        for owner in reversed(objects.ancestry(self._run, Type(definition, scope))):
            if not isinstance(owner, Type):
                continue
            is_own = owner.definition is definition
            self.spelled = counted if is_own else Spelled()  # What a base only offers counts where it is used.
            inside = Scope(owner.scope.file, owner.scope, fallbacks=[instance])
            self._visit_all([declared.value for declared in owner.definition.fields.values()], inside)
            for method in owner.definition.methods:
                if is_own or method.name.lower().startswith("setup"):
                    self.visit(method, Scope(inside.file, inside, {method.receiver: instance}))
        self.spelled = counted

    def _visit_call(self, call: code.Call, scope: Scope) -> None:
        """The first argument of `get`, `post` and their kin is a request, and that of `reverse` or `url_for` a name."""
        name = call.function.name if isinstance(call.function, code.Name | code.Member) else ""
        verb = _VERB_IN_NAME.fullmatch(name)
        arguments = [*call.arguments, *call.keywords.values()]
        if isinstance(call.function, code.Member):
            self.visit(call.function.owner, scope)
        if arguments and (verb or _NAMES_A_ROUTE.search(name)) and not isinstance(arguments[0], code.Function):
            first = arguments.pop(0)
            value = self._run.evaluate(first, scope)
            self._count(value, verb[1].upper() if verb else "")
            if not verb:
                self.spelled.names[strings.text_of(self._run, value)] += 1
            if not _may_be_text(first):
                self.visit(first, scope)
        self._visit_all(arguments, scope)

    def _count(self, value: Value, method: str = "") -> None:
        text = strings.text_of(self._run, value)
        if _ADDRESS.fullmatch(text):
            # What comes before the first slash is a host or a prefix that we do not know.
            self.spelled.requests[Request(method, path_of(text.lstrip(HOLE)), text.startswith(HOLE))] += 1
        elif text and " " not in text and re.search("[-:.]", text):
            self.spelled.names[text] += 1


def _may_be_text(node: code.Code) -> bool:
    if isinstance(node, code.Call) and isinstance(node.function, code.Member):
        return node.function.name in ("%", "format", "formatted", "Format", "Sprintf")
    return isinstance(node, code.Join | code.Text)


def telling_words(routes: Iterable[Route]) -> set[bytes]:
    """In lower case. A file that has none of them does not spell one of these routes by itself."""
    words = set()
    for route in routes:
        words.add(route.pattern.last_word or "/")
        if route.name:
            words.add(route.name.rpartition(":")[2].lower())
    return {word.encode() for word in words}


class RouteFinder:
    """Finds the routes that are meant by what a file spells."""

    def __init__(self, table: RouteTable) -> None:
        self._routes = [*table.routes, *table.others]
        self._by_request: dict[Request, list[Route]] = {}
        self._by_name: dict[str, list[Route]] = {}
        for route in table.routes:
            # Django separates namespaces with colons, and Flask its blueprints with dots.
            for name in {route.name, route.name.replace(":", ".")} - {""}:
                self._by_name.setdefault(name, []).append(route)

    def reached_by(self, spelled: Spelled) -> Counter[Route]:
        counts: Counter[Route] = Counter()
        for request, count in spelled.requests.items():
            if request not in self._by_request:
                self._by_request[request] = self._serving(request)
            counts.update(dict.fromkeys(self._by_request[request], count))
        for name, count in spelled.names.items():
            counts.update(dict.fromkeys(self._by_name.get(name, ()), count))
        return counts

    def _serving(self, request: Request) -> list[Route]:
        """All that share the best one's path. A hole may fit parameters of several types, so then all that fit."""
        routes = [
            match.route for match in matches(self._routes, request) if match.fit != Fit.CATCH_ALL or request.method
        ]
        if HOLE in request.path:
            return routes
        return [route for route in routes if route.pattern == routes[0].pattern]
