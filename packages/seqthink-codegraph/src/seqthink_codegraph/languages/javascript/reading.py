"""What the queries for scripts cannot say."""

import re

from seqthink_codegraph.languages.javascript import commonjs
from seqthink_codegraph.languages.javascript.components import COMPONENT_SUFFIXES
from seqthink_codegraph.languages.javascript.parsing import Script
from seqthink_codegraph.symbols.facts import Definition, Facts, Scope
from seqthink_codegraph.symbols.hooks.reading import Parsed, Syntax
from seqthink_codegraph.symbols.vocabulary import flag_set

CALL_MEMBER = "()"
"""The name that we give a call signature, so that it is looked up like a method."""

_BLANK = re.compile(rb"\s{2,}")


class ScriptSyntax(Syntax):
    def parse(self, path: str, source: bytes) -> Parsed:
        script = Script(path, source)
        dialect = "javascript.scm" if script.grammar == self.grammar else "typescript.scm"
        roots = script.statements if script.root.has_error else [script.root]
        return Parsed(script.grammar, (self.folder / dialect, self.folder / "queries.scm"), roots)

    def finish(self, facts: Facts, source: bytes) -> None:
        owners = facts.owners()
        for definition in list(facts.definitions):
            _lift_into_namespace(definition)
            if "call" in definition.flags:
                definition.name, definition.signature = CALL_MEMBER, ""
            elif "shorthand" in definition.flags:
                definition.signature = ""  # Replies show what `{ a }` stands for, and not the key.
            elif "default" in definition.flags:
                _read_default_export(definition)
            elif "field" in definition.flags and definition.scope.parent:
                facts.definitions.append(_field_of(definition, definition.scope.parent))
            elif definition.kind == "own_name":
                _read_own_name(definition, owners.get(definition.scope), source)
            elif definition.kind == "variable":
                commonjs.read_variable(facts, definition)
            elif "assigned" in definition.flags:
                definition.remove_flag("unbound")  # Its `this` is what it is assigned to.
            _read_owner(definition)
        _drop_uses_at_assigned_names(facts)
        if facts.path.endswith(COMPONENT_SUFFIXES):
            _read_template(facts, source)

    def problem_with_name(self, old: str, new: str) -> str | None:
        if ("#" in old) != ("#" in new):
            return "A name with # is private, so both must have it or neither."
        return None


def _lift_into_namespace(definition: Definition) -> None:
    """The body of a namespace parses as a block, but what it defines are the namespace's members."""
    around = definition.scope.parent
    if definition.scope.kind == "block" and around and around.kind == "namespace":
        definition.scope = around


def _read_default_export(export: Definition) -> None:
    """`export default` defines something, unless it only passes on a name."""
    if export.value is None or export.value.form != "use":
        export.name = commonjs.DEFAULT_EXPORT
        export.add_flag("unnamed")


def _read_own_name(name: Definition, function: Definition | None, source: bytes) -> None:
    """For the name in `function f() {}` as an expression, which only that function sees."""
    name.kind, name.signature = "variable", ""
    name.add_flag("inner")
    if function is None or not commonjs.is_whole_export(source, name.scope.start):
        return
    # Other files know `module.exports = function f() {}` as f, so the function itself takes the name.
    function.name, function.start, function.line = name.name, name.start, name.line
    function.add_flag("inner")
    if function.owner:
        function.kind, function.owner = "function", None
    name.name = ""


def _read_owner(function: Definition) -> None:
    """For a function that is assigned to a member, as in `A.prototype.f = ...` or `exports.f = ...`."""
    owner = function.owner
    if owner is None:
        return
    if owner.form == "member" and owner.name == "prototype":
        function.owner = owner.inner
    else:
        commonjs.read_assigned_function(function, owner.name)


def _drop_uses_at_assigned_names(facts: Facts) -> None:
    """The f of `a.f = function () {}` defines, so it is no mention besides."""
    starts = {definition.start for definition in facts.definitions if "assigned" in definition.flags}
    if not starts:
        return
    for expression in facts.expressions:
        if expression.start in starts:
            expression.add_flag("implied")


def _read_template(facts: Facts, source: bytes) -> None:
    """Adds the words of a component's markup that its script defines, as uses of unknown meaning."""
    code = Script(facts.path, source).source
    markup = [blank.span() for blank in _BLANK.finditer(code) if source[blank.start() : blank.end()].strip()]
    names = {definition.name for definition in facts.definitions if definition.scope is facts.top}
    facts.add_unparsed(source, markup, names)


def _field_of(parameter: Definition, class_body: Scope) -> Definition:
    """The field that `constructor(private a: A)` declares."""
    return Definition(
        kind="variable",
        name=parameter.name,
        start=parameter.start,
        line=parameter.line,
        span=parameter.span,
        lines=parameter.lines,
        scope=class_body,
        flags=flag_set("field"),
        signature=parameter.name,
        type=parameter.type,
    )
