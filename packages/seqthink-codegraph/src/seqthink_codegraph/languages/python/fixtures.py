"""pytest's fixtures, which a test asks for by the name of a parameter or in a string.

Each such request becomes a use with the flag `fixture`, and is looked up as pytest would.
"""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, join

from seqthink_codegraph.languages.python.resolver import is_test
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.facts import Definition, Expression, Facts, Scope
from seqthink_codegraph.symbols.trees import line_at
from seqthink_codegraph.symbols.values import Outside, Value, definitions_in
from seqthink_codegraph.symbols.vocabulary import flag_set

_BY_STRING = re.compile(rb"\.(?:usefixtures|getfixturevalue)\((?P<arguments>[^()]*)\)")
_QUOTED_NAME = re.compile(rb"""["'](\w+)["']""")
# The names are one string, or a list of strings.
_PARAMETRIZE = re.compile(rb"""parametrize\(\s*(?:argnames\s*=\s*)?(?P<names>"[^"]*"|'[^']*'|[(\[][^)\]]*)""")
_WORD = re.compile(rb"\w+")


def add_requests(facts: Facts, source: bytes) -> None:
    """Adds a use for each place in a file that asks for a fixture."""
    owners = facts.owners()
    for parameter in facts.definitions:
        if parameter.kind == "parameter" and _asks_for_fixture(parameter, owners, source):
            parameter.add_flag("fixture")
            _add_request(facts, parameter.name, parameter.start, parameter.line, parameter.scope)
    if b"fixture" not in source:
        return
    for call in _BY_STRING.finditer(source):
        around = [scope for scope in facts.scopes if scope.start <= call.start() < scope.end]
        for name in _QUOTED_NAME.finditer(source, *call.span("arguments")):
            _add_request(facts, name[1].decode(), name.start(1), line_at(source, name.start()), around[-1])


def _add_request(facts: Facts, name: str, start: int, line: int, scope: Scope) -> None:
    facts.expressions.append(Expression("use", name, start, line, scope, flag_set("fixture")))


def _asks_for_fixture(parameter: Definition, owners: dict[Scope, Definition], source: bytes) -> bool:
    """Whether a parameter is a test's or a fixture's, has no default, and gets no values from `parametrize`."""
    function = owners.get(parameter.scope)
    if function is None or not (function.name.startswith("test") or "fixture" in function.flags):
        return False
    if parameter.has_any("receiver", "optional", "variadic"):
        return False
    for decorated in filter(None, (function, owners.get(function.scope))):
        decorators = source[decorated.span.start : decorated.start]
        if b"indirect" in decorators:  # Then the values go to the fixture.
            continue
        for names in _PARAMETRIZE.findall(decorators):
            if parameter.name.encode() in _WORD.findall(names):
                return False
    return True


def look_up(binder: Binder, request: Expression) -> list[Value]:
    """The fixture that a request gets: the nearest of its class's, its file's, a `conftest.py`'s and a plugin's."""
    for candidates in _places_to_look(binder, request):
        for candidate in candidates:
            # A fixture that asks for its own name gets the one that it overrides.
            if _is_fixture(candidate) and candidate.body is not request.scope:
                return [Value(candidate)]
    in_plugins = _in_possible_plugins(binder, request.name)
    if not in_plugins:
        return [Value(Outside(request.name))]
    return [Value(in_plugins[0])] if len(in_plugins) == 1 else []


def _places_to_look(binder: Binder, request: Expression) -> Iterator[Iterable[Definition]]:
    """The definitions of a request's name in each class around it, in its file, and in each `conftest.py` upwards."""
    for scope in request.scope.outwards():
        owner = binder.members.self_of(scope) if scope.kind == "type" else None
        if owner:
            yield definitions_in(binder.members.declared(owner, request.name))
    path = request.scope.file.path
    yield definitions_in(binder.scopes.in_module(path, request.name))
    while path:
        path = dirname(path)
        yield definitions_in(binder.scopes.in_module(join(path, "conftest.py"), request.name))


def _in_possible_plugins(binder: Binder, name: str) -> list[Definition]:
    """The top-level fixtures of a name in files that are neither tests nor `conftest.py`."""
    found: list[Definition] = []
    for path, outline in binder.project.outlines.items():
        if not path.endswith(".py") or name not in outline.exports:
            continue
        if not is_test(path) and basename(path) != "conftest.py":
            found += filter(_is_fixture, binder.project.facts(path).top.names.get(name, ()))
    return found


def fixture_for(binder: Binder, parameter: Definition) -> Definition | None:
    """The project's fixture that a parameter asks for."""
    for use in parameter.file.uses.get(parameter.name, ()):
        if use.start == parameter.start:
            return next(iter(definitions_in(binder.meanings(use))), None)
    return None


def parameters_asking_for(binder: Binder, fixture: Definition) -> list[Definition]:
    """The parameters that get a fixture's value, and so must have its name. Empty for any other definition."""
    if not _is_fixture(fixture):
        return []
    parameters = []
    for file in binder.files_mentioning(fixture.name):
        for namesake in file.named.get(fixture.name, ()):
            if namesake.kind == "parameter" and fixture_for(binder, namesake) is fixture:
                parameters += namesake.scope.names[namesake.name]  # With any assignments to it in the body.
    return parameters


def _is_fixture(definition: Definition) -> bool:
    return "fixture" in definition.flags and definition.kind != "parameter"
