"""Acts out the code that builds routes. Nothing of the project is imported or run."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial

from seqthink_codegraph.routes import code, objects, strings
from seqthink_codegraph.routes.code import Code
from seqthink_codegraph.routes.framework import NO_HINT, Dialect, Framework
from seqthink_codegraph.routes.model import Place
from seqthink_codegraph.routes.patterns import HOLE
from seqthink_codegraph.routes.sources import Sources
from seqthink_codegraph.routes.values import (
    Closure,
    Entry,
    Invocation,
    Lazy,
    Object,
    Router,
    Rule,
    Scope,
    Type,
    Unknown,
    Value,
    is_known,
    items_of,
    settled,
)

_DEEPEST_CALL = 12
_MOST_STEPS = 2_000_000
_LONGEST_LIST = 5_000


class OutOfSteps(Exception):
    """The code takes too long to act out."""


@lru_cache(maxsize=512)
def _read(dialect: Dialect, path: str, source: bytes) -> Code:
    return dialect.read(path, source)


class Interpreter:
    """One pass over the files of one language. It collects `routers`, and `gaps` for what it could not follow."""

    def __init__(
        self, sources: Sources, dialect: Dialect, frameworks: Sequence[Framework], helpers: Collection[str] = ()
    ) -> None:
        """The code that calls one of `helpers` is acted out too, though it may show no sign of routing."""
        self.sources = sources
        self.dialect = dialect
        self.frameworks = frameworks
        self.routers: list[Router] = []
        self.gaps: dict[Place, str] = {}
        self.guessed_gaps: dict[Place, str] = {}
        """Those met in a function that was entered on a guess. Its real caller may close them."""
        self.notes: dict[str, list[Invocation]] = {}
        """Calls that bear on all routes, such as one that sets a global prefix, by the name of their function."""
        self.converters: dict[str, str] = {}
        """The regular expression of each type of path parameter that the project defines."""
        self.settings: dict[str, str] = {}
        """The settings that have been looked up."""
        self.helpers: set[str] = set()
        """The functions and classes that were entered on a guess, and whose routes depend on their arguments."""
        hints = [framework.hint.pattern for framework in frameworks]
        hints += [rb"\b%b\(" % re.escape(name.encode()) for name in helpers]
        self._hint = re.compile(b"|".join(hints)) if hints else NO_HINT
        self._modules: dict[str, Scope] = {}
        self._entered: set[code.Function] = set()
        self._stack: list[code.Function] = []
        self._origin: Closure | None = None
        self._steps = 0

    # Files

    def files_matching(self, hint: re.Pattern[bytes]) -> list[str]:
        """The source files of this language whose text matches, without tests."""
        if hint.pattern == NO_HINT.pattern:
            return []
        sources = self.sources
        paths = [path for path in sources.outlines if path.endswith(self.dialect.suffixes)]
        return [path for path in paths if not sources.is_test(path) and hint.search(sources.text(path))]

    def code_of(self, path: str) -> Code:
        outline = self.sources.outlines.get(path)
        # A file that the graph skipped may be one on which the parser hangs.
        if outline is None or outline.skipped or not path.endswith(self.dialect.suffixes):
            return code.SKIPPED
        return _read(self.dialect, path, self.sources.text(path))

    def module(self, path: str) -> Scope:
        """A file's top-level names. Its statements are acted out on first use."""
        if path not in self._modules:
            scope = self._modules[path] = Scope(path)
            self.dialect.prepare(scope)
            with self._starting_from(None):
                self.evaluate(self.code_of(path), scope)
        return self._modules[path]

    def act_out(self) -> None:
        """Goes through the files that may build routes, and then the functions in them that nothing has called."""
        paths = self.files_matching(self._hint)
        for path in paths:
            with self.guarded(path):
                self.module(path)
        for path in paths:
            with self.guarded(path):
                for closure in objects.functions_in(self, self.module(path)):
                    if closure.function not in self._entered and self.may_route(closure.function):
                        with self._starting_from(closure):
                            self.enter(closure, [], {})
        for framework in self.frameworks:
            if framework.finish:
                with self.guarded(paths[0] if paths else ""):
                    framework.finish(self, framework)

    @contextmanager
    def guarded(self, path: str) -> Iterator[None]:
        """Turns code that is too deep or too long for us into a gap."""
        self._steps = 0
        try:
            yield
        except (RecursionError, OutOfSteps):
            self.gaps[Place(path, 1)] = "the code is too involved to follow"

    @contextmanager
    def _starting_from(self, origin: Closure | None) -> Iterator[None]:
        before = self._origin, self._stack
        self._origin, self._stack = origin, []
        try:
            yield
        finally:
            self._origin, self._stack = before

    # Routers

    def new_router(self, framework: Framework, place: Place, prefix: str = "", is_application: bool = False) -> Router:
        self.routers.append(Router(framework, place, prefix, is_application=is_application))
        return self.routers[-1]

    def add(self, router: Router, entry: Entry) -> None:
        entry.origin = self._origin.function if self._origin else None
        router.entries.append(entry)
        if HOLE in entry.path:
            self._want_callers()

    def add_gap(self, place: Place, reason: str) -> None:
        (self.gaps if self._origin is None else self.guessed_gaps)[place] = reason
        self._want_callers()

    def _want_callers(self) -> None:
        """Notes the function that was entered on a guess, so that the next pass takes its arguments from callers."""
        if not (self._origin and self._origin.function.parameters):
            return
        function, owner = self._origin.function, self._origin.owner
        if owner and function is owner.definition.constructor:
            self.helpers.add(owner.definition.name)
        else:
            self.helpers.add(function.name)

    def may_route(self, function: code.Function) -> bool:
        return bool(self._hint.search(function.source))

    # Expressions and statements

    def evaluate(self, node: Code, scope: Scope) -> Value:  # noqa: C901 (one case for each kind of code)
        """Acts out an expression or a statement. Raises OutOfSteps."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise OutOfSteps
        match node:
            case code.Text():
                return node.value
            case code.Name():
                return self.look_up(node.name, scope)
            case code.Member():
                return objects.member(self, self.evaluate(node.owner, scope), node.name)
            case code.Index():
                return objects.item(self, self.evaluate(node.owner, scope), self.evaluate(node.key, scope))
            case code.Call():
                return self._evaluate_call(node, scope)
            case code.Join():
                return strings.joined(self, self.evaluate_all(node.parts, scope))
            case code.Either():
                return _best_of(self.evaluate_all(node.options, scope))
            case code.Items():
                return self.evaluate_all(node.items, scope)
            case code.Record():
                return objects.record(self, node, scope)
            case code.Function():
                return self._define(node, scope)
            case code.Class():
                return self._define_class(node, scope)
            case code.Import():
                return self.dialect.imported(self, scope.file, node.module)
            case code.ImportAll():
                scope.fallbacks.append(self.later(node.module, scope))
            case code.Assign():
                return self._assign(node, scope)
            case code.Return():
                scope.returned.append(self.evaluate(node.value, scope))
            case code.Loop():
                for item in objects.iterated(self.evaluate(node.items, scope)):
                    self.bind(node.target, item, scope)
                    self.evaluate(node.body, scope)
            case code.Block():
                for statement in node.statements:
                    self.evaluate(statement, scope)
        return Unknown()

    def evaluate_all(self, nodes: Sequence[Code], scope: Scope) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            if isinstance(node, code.Spread):
                values += items_of(self.evaluate(node.items, scope))
            else:
                values.append(self.evaluate(node, scope))
        return values[:_LONGEST_LIST]

    def later(self, node: Code, scope: Scope) -> Lazy:
        return Lazy(partial(self.evaluate, node, scope))

    def look_up(self, name: str, scope: Scope) -> Value:
        around: Scope | None = scope
        while around:
            found = objects.own_member(self, around, name)
            if found is not None:
                return found
            around = around.parent
        found = self.dialect.global_name(self, scope.file, name)
        return Unknown(name) if found is None else found

    def _assign(self, node: code.Assign, scope: Scope) -> Value:
        def compute() -> Value:
            return objects.typed(self, self.evaluate(node.value, scope), node.type, scope)

        # Waiting spares us the files that are imported for other purposes than routing.
        can_wait = _is_import(node.value) or (scope.parent is None and self.dialect.declares_in_any_order)
        is_definition = isinstance(node.value, code.Function | code.Class)
        value = Lazy(compute) if can_wait and not is_definition else compute()
        self.bind(node.target, value, scope)
        return value

    def bind(self, target: Code, value: Value, scope: Scope) -> None:
        """Gives a value to a name, to a member, or to each part of a pattern such as `[a, b]`."""
        match target:
            case code.Name():
                scope.names[target.name] = value
            case code.Member():
                objects.set_member(self.evaluate(target.owner, scope), target.name, value)
            case code.Items():
                for position, part in enumerate(target.items):
                    self.bind(part, objects.item(self, value, str(position)), scope)
            case code.Record():
                for name, part in target.fields.items():
                    self.bind(part, Lazy(partial(objects.member, self, value, name)), scope)

    def _define(self, function: code.Function, scope: Scope) -> Value:
        closure = Closure(function, scope)
        self._decorate(closure, function.decorators, Place(scope.file, function.line), scope)
        return closure

    def _define_class(self, definition: code.Class, scope: Scope) -> Value:
        defined = Type(definition, scope)
        self._decorate(defined, definition.decorators, Place(scope.file, definition.line), scope)
        inside = Scope(scope.file, scope, fallbacks=[defined])
        for method in definition.methods:
            self._decorate(Closure(method, scope, defined), method.decorators, Place(scope.file, method.line), inside)
        return defined

    def _decorate(self, defined: Value, decorators: Sequence[Code], place: Place, scope: Scope) -> None:
        """Applies the decorators that may add a route. The name keeps its meaning, whatever they return."""
        for decorator in decorators:
            if isinstance(decorator, code.Call) and self._may_add_route(decorator.function):
                self.call(Invocation(self.evaluate(decorator, scope), [defined], {}, place))

    def _may_add_route(self, decorator: Code) -> bool:
        if isinstance(decorator, code.Member):
            return any(decorator.name in framework.methods for framework in self.frameworks)
        return False

    # Calls

    def _evaluate_call(self, node: code.Call, scope: Scope) -> Value:
        place = Place(scope.file, node.line)
        if isinstance(node.function, code.Member):
            function = objects.method(self, self.evaluate(node.function.owner, scope), node.function.name, place)
        else:
            function = self.evaluate(node.function, scope)
        arguments = self.evaluate_all(node.arguments, scope)
        keywords = {name: self.evaluate(value, scope) for name, value in node.keywords.items()}
        spread = settled(keywords.pop(code.OTHER_KEYWORDS, Unknown()))
        if isinstance(spread, Object):
            keywords |= spread.fields
        return self.call(Invocation(function, arguments, keywords, place))

    def call(self, call: Invocation) -> Value:
        function = settled(call.function)
        if isinstance(function, Rule):
            return function.apply(call)
        if isinstance(function, Closure):
            return self._call_closure(function, call)
        if isinstance(function, Type):
            return objects.construct(self, function, call)
        if isinstance(function, Unknown):
            return self.call_unknown(function, call)
        return call

    def call_unknown(self, function: Unknown, call: Invocation) -> Value:
        for framework in self.frameworks:
            if function.short_name in framework.functions:
                return framework.functions[function.short_name](self, framework, call)
        # Whatever it is, it may call back the functions that it is given.
        for argument in call.arguments:
            if isinstance(argument, Closure) and not argument.function.name and self.may_route(argument.function):
                self.enter(argument, [], {})
        return call

    def _call_closure(self, closure: Closure, call: Invocation) -> Value:
        """Enters the function now if it may build routes, and otherwise when its result is needed."""
        call.result = Lazy(partial(self.enter, closure, call.arguments, call.keywords))
        if self.may_route(closure.function) or objects.passes_router(closure, call):
            result = call.result.get()
            if isinstance(result, Router):
                return result
        return call

    def enter(self, closure: Closure, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        """Acts out a function's body, and gives the most telling of the values that it returns."""
        function = closure.function
        if function in self._stack or len(self._stack) >= _DEEPEST_CALL:
            return Unknown()
        scope = Scope(closure.scope.file, closure.scope)
        if closure.receiver is not None and function.receiver:
            scope.names[function.receiver] = closure.receiver
            if self.dialect.has_implicit_receiver:
                scope.fallbacks.append(closure.receiver)
        for position, parameter in enumerate(function.parameters):
            name = parameter.target.name if isinstance(parameter.target, code.Name) else ""
            given = arguments[position] if position < len(arguments) else keywords.get(name)
            if parameter.takes == "arguments":
                given, arguments = list(arguments[position:]), ()
            elif parameter.takes == "keywords":
                given = Object({key: value for key, value in keywords.items() if key not in scope.names})
            scope.parameters.add(name)
            self.bind(parameter.target, self._argument(parameter, name, given, closure.scope), scope)
        self._entered.add(function)
        self._stack.append(function)
        try:
            self.evaluate(function.body, scope)
        finally:
            self._stack.pop()
        return objects.typed(self, _best_of(scope.returned[::-1]), function.returns, closure.scope)

    def _argument(self, parameter: code.Parameter, name: str, given: Value | None, scope: Scope) -> Value:
        """A parameter's value: what was given, or else its default, or else a stand-in of its type."""

        def compute() -> Value:
            if given is not None:
                value = given
            elif parameter.default is code.SKIPPED:
                value = Unknown(name)
            else:
                value = self.evaluate(parameter.default, scope)
            return objects.typed(self, value, parameter.type, scope)

        return Lazy(compute)


def _is_import(node: Code) -> bool:
    while isinstance(node, code.Member):
        node = node.owner
    return isinstance(node, code.Import)


def _best_of(options: Sequence[Value]) -> Value:
    """The first value that says anything. So `environment.PREFIX || "/api"` is its default."""
    if len(options) == 1:
        return options[0]
    for option in options:
        if is_known(option):
            return option
    return options[0] if options else Unknown()
