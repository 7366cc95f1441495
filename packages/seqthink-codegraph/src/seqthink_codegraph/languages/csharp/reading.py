"""What the queries for C# cannot say."""

import re

from seqthink_codegraph.languages import conditionals
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.facts import TYPES, Definition, Facts
from seqthink_codegraph.symbols.hooks.reading import Parsed, Syntax
from seqthink_codegraph.symbols.vocabulary import Flag, flag_set

INDEXER = "this[]"
"""The name that we give an indexer, so that it is looked up like a method."""

# The `?` of `a?.b` and `a?[b]`, but not of `a?.5:b` or `int?[]`.
_NULL_CHECK = re.compile(rb"\?(?=\.\D|\[(?![,\]]))")
_EXTENSION_BLOCK = re.compile(rb"\bextension(?=\s*(?:<[^()]*>)?\s*\([^;{}]*\{)")
_MODIFIERS: dict[bytes, Flag] = {
    b"abstract": "abstract",
    b"partial": "partial",
    b"static": "static",
    b"override": "override",
}
_MODIFIER = re.compile(rb"\b(?:%b)(?=\s)" % b"|".join(_MODIFIERS))
_TEST_MARK = re.compile(rb"[\[,]\s*(?:Fact|Theory|Test|TestCase|TestCaseSource|TestMethod|DataTestMethod)\b")


class CSharpSyntax(Syntax):
    def parse(self, path: str, source: bytes) -> Parsed:
        directives = conditionals.read_directives(source, {})
        code = trees.without(source, directives.spans)
        # `a?.b` names what `a.b` does, and parses to a far simpler tree.
        code = _NULL_CHECK.sub(b" ", code)
        if b"extension" in code:
            # The grammar lacks `extension(Cart cart) {}`, which has the shape of a class with a primary constructor.
            code = _EXTENSION_BLOCK.sub(b"class ext", code)
        root = trees.parse(self.grammar, code)
        return self.parsed(conditionals.parse_branches(self.grammar, code, root, directives.inactive))

    def finish(self, facts: Facts, source: bytes) -> None:
        conditionals.mark_inactive(facts, conditionals.read_directives(source, {}))
        facts.apply_bounds()
        owners = facts.owners()
        for definition in facts.definitions:
            owner = owners.get(definition.scope)
            if definition.kind in TYPES:
                _read_type(definition, source)
            elif definition.kind == "method":
                _read_method(definition, source)
            elif owner and "extends" in owner.flags:
                _read_extension_part(facts, definition, source)
            elif "indexer" in definition.flags:
                definition.kind, definition.name, definition.signature = "method", INDEXER, ""
            elif "setter" in definition.flags:
                definition.name = "value"
            elif owner and "constant" in definition.flags:
                definition.type = facts.add_implied("use", owner.name, definition, flags=flag_set("type"))
            elif definition.kind == "variable" and definition.scope is facts.top:
                definition.flags |= flag_set("private", "main")  # One of a program's top-level statements.


def _read_modifiers(definition: Definition, source: bytes) -> None:
    for word in _MODIFIER.findall(source, definition.span.start, definition.start):
        definition.add_flag(_MODIFIERS[word])


def _read_type(definition: Definition, source: bytes) -> None:
    _read_modifiers(definition, source)
    if "delegate" in definition.flags and definition.body:
        definition.body.body_start = definition.body.end  # Its parameters are no members.
    elif source.startswith(b"extension", definition.span.start):
        definition.name, definition.signature = "", ""
        definition.add_flag("extends")


def _read_method(method: Definition, source: bytes) -> None:
    _read_modifiers(method, source)
    method.remove_flag("partial")  # That flag is for types.
    if _TEST_MARK.search(source, method.span.start, method.start):
        method.add_flag("test")
    if method.name == "Main" and "static" in method.flags:
        method.add_flag("main")


def _read_extension_part(facts: Facts, definition: Definition, source: bytes) -> None:
    """For the receiver or a property of an `extension` block."""
    _read_modifiers(definition, source)
    if definition.kind == "parameter" and definition.type is None:  # `extension(Cart)` names only a type.
        facts.turn_into_use(definition)
        definition.type = facts.expressions[-1]
        definition.type.add_flag("type")
