"""What Go's queries cannot say."""

import re

from tree_sitter import Node

from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.facts import USES, Definition, Expression, Facts, Lines, Scope, Span
from seqthink_codegraph.symbols.gaps import gap
from seqthink_codegraph.symbols.hooks.reading import Parsed, Syntax
from seqthink_codegraph.symbols.vocabulary import flag_set

_NEW = re.compile(rb"\bnew(?=\()")


class GoSyntax(Syntax):
    grammar_gaps = (
        # The type parameters of an alias, and those of a method.
        gap(rb"^(?:type |\t)\w+(\[\w+(?:, \w+)* [^\n=]*\]) ="),
        gap(rb"^func \([^()]*\) \w+(\[[^\n()]*\])\("),
    )

    def parse(self, path: str, source: bytes) -> Parsed:
        root = trees.parse(self.grammar, source)
        if root.has_error:
            return super().parse(path, _with_new_as_plain_call(source, root))
        return self.parsed(root)

    def finish(self, facts: Facts, source: bytes) -> None:
        """Reads repeated constants, named results, `...T`, embedded fields, and which names are exported."""
        _repeat_constants(facts)
        _join_named_results(facts)
        for definition in list(facts.definitions):
            if "variadic" in definition.flags:
                definition.type = facts.add_implied("builtin", "slice", definition, definition.type)
            elif definition.kind == "class" and not definition.name and definition.body:
                facts.definitions += filter(None, (_embedded_field(base, definition.body) for base in definition.bases))
            # A case that lists several types narrows nothing.
            if definition.name == "_" or "several" in definition.flags:
                definition.name = ""
            if not definition.name[:1].isupper():
                definition.add_flag("unexported")

    def problem_with_name(self, old: str, new: str) -> str | None:
        if old[0].isupper() and not new[0].isupper():
            return f"{new} would not be exported, as {old} is. Start it with a capital."
        return super().problem_with_name(old, new)


def _with_new_as_plain_call(source: bytes, root: Node) -> bytes:
    """The grammar lets `new` take only a type. Where that failed, another name makes it the call of a function.

    Facts take their names from the source, so it is still called `new` there.
    """

    def replacement(new: re.Match[bytes]) -> bytes:
        around = trees.node_at(root, new.start()).parent
        is_call_of_type = around is not None and around.type == "call_expression" and not around.has_error
        return b"new" if is_call_of_type else b"NEW"

    return _NEW.sub(replacement, source)


def _repeat_constants(facts: Facts) -> None:
    """A constant with neither a type nor a value repeats those of the one above it."""
    above: Definition | None = None
    for constant in facts.definitions:
        if "constant" not in constant.flags:
            continue
        if above and not (constant.type or constant.value or "opaque" in constant.flags):
            constant.type, constant.value = above.type, above.value
        above = constant


def _join_named_results(facts: Facts) -> None:
    """Makes a function's type a tuple with an item for each result, also for `(a, b int)`. One result is no tuple."""
    named_results: dict[Scope | None, list[Expression | None]] = {}
    for definition in facts.definitions:
        if "result" in definition.flags:
            named_results.setdefault(definition.scope, []).append(definition.type)
    for function in facts.definitions:
        results = function.type
        if results is None or results.form != "tuple":
            continue
        if function.body in named_results:
            results.parts = tuple(named_results[function.body])
        if len(results.parts) == 1:
            function.type = results.inner


def _embedded_field(base: Expression, struct: Scope) -> Definition | None:
    """The field that an embedded type makes. It is called after the type, and stands where the type's name does."""
    named = base.inner if base.form == "generic" else base
    if named is None or named.form not in USES:
        return None
    return Definition(
        kind="variable",
        name=named.name,
        start=named.start,
        line=named.line,
        span=Span(named.start, named.start + len(named.name)),
        lines=Lines(named.line, named.line),
        scope=struct,
        flags=flag_set("embedded"),
        type=base,
    )
