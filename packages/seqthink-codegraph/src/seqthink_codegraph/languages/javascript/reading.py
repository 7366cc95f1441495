"""What the queries for scripts cannot say."""

import re

from seqthink_codegraph.languages.javascript.parsing import COMPONENT_SUFFIXES, Script
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.facts import Definition, Expression, Facts, Scope, flag_set
from seqthink_codegraph.symbols.hooks.reading import Parsed, Syntax

CALL_MEMBER = "()"
_BLANK = re.compile(rb"\s{2,}")
_MODULE_EXPORT = re.compile(rb"module\.exports\s*=\s*\Z")


class ScriptSyntax(Syntax):
    def parse(self, path: str, source: bytes) -> Parsed:
        script = Script(path, source)
        dialect = "javascript.scm" if script.grammar is trees.grammar("tree_sitter_javascript") else "typescript.scm"
        roots = script.statements if script.root.has_error else [script.root]
        return Parsed(script.grammar, (self.folder / dialect, self.folder / "queries.scm"), roots)

    def problem_with_name(self, old: str, new: str) -> str | None:
        return "A name with # is private, so both must have it or neither." if ("#" in old) != ("#" in new) else None

    def finish(self, facts: Facts, source: bytes) -> None:
        owners = {one.body: one for one in facts.definitions if one.body}
        for one in list(facts.definitions):
            around = owners.get(one.scope.parent) if one.scope.parent and one.scope.kind == "block" else None
            if around and around.kind == "namespace" and around.body:
                one.scope = around.body
            if "call" in one.flags:
                one.name, one.signature = CALL_MEMBER, ""
            elif "default" in one.flags:
                _read_default_export(one)
            elif "field" in one.flags and one.scope.parent:
                facts.definitions.append(_field_of(one, one.scope.parent))
            elif one.kind == "own_name":
                _read_own_name(one, owners.get(one.scope), source)
            elif one.kind == "variable" and one.name and _is_loaded(one.value):
                _read_load(one, facts)
            elif "assigned" in one.flags:
                one.flags -= {"unbound"}
            if one.owner:
                _read_owner(one)
        assigned = {one.start for one in facts.definitions if "assigned" in one.flags}
        for expression in facts.expressions if assigned else ():
            if expression.start in assigned:
                expression.flags |= {"implied"}
        if facts.path.endswith(COMPONENT_SUFFIXES):
            _read_template(facts, source)


def _read_default_export(one: Definition) -> None:
    if one.value is None or one.value.form != "use":
        one.name = "default"
        one.flags |= {"unnamed"}


def _read_own_name(name: Definition, function: Definition | None, source: bytes) -> None:
    """The name in `function f() {}` as an expression, which only that function sees."""
    name.kind, name.signature = "variable", ""
    name.flags |= {"inner"}
    start = name.scope.start
    if function and _MODULE_EXPORT.search(source, max(start - 40, 0), start):
        function.name, function.start, function.line = name.name, name.start, name.line
        function.flags |= {"inner"}
        function.kind, function.owner = "function" if function.owner else function.kind, None
        name.name = ""


def _read_template(facts: Facts, source: bytes) -> None:
    code = Script(facts.path, source).source
    markup = (blank.span() for blank in _BLANK.finditer(code) if source[slice(*blank.span())].strip())
    facts.add_unparsed(source, markup, {one.name for one in facts.definitions if one.scope is facts.top})


def _field_of(parameter: Definition, scope: Scope) -> Definition:
    place = parameter.start, parameter.line, parameter.span, parameter.lines, scope
    return Definition("variable", parameter.name, *place, flag_set("field"), parameter.name, type=parameter.type)


def _read_load(one: Definition, facts: Facts) -> None:
    one.kind, one.signature = "import", ""
    if one.value and one.value.form == "load":  # The module may itself be a function or a class.
        facts.expressions.append(Expression("import", one.name, one.start, one.line, one.scope, definition=one))


def _is_loaded(value: Expression | None) -> bool:
    """Whether a value is `require(...)` or `await import(...)`, or is taken from one."""
    while value and (value.form in ("member", "definition") or value.name == "await"):
        value = value.definition.value if value.definition else value.inner
    return bool(value and value.form == "load")


def _read_owner(one: Definition) -> None:
    owner = one.owner
    if owner and owner.name == "prototype" and owner.form == "member":
        one.owner = owner.inner
    elif owner and (owner.name == "exports" or (owner.name, one.name) == ("module", "exports")):
        one.kind, one.owner = "function", None
        one.name = "default" if owner.name == "module" else one.name
        one.flags |= {"commonjs"}
