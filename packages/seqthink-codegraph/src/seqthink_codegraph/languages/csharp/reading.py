"""What the queries for C# cannot say."""

import re

from seqthink_codegraph.languages import conditionals
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.facts import TYPES, Facts
from seqthink_codegraph.symbols.hooks.reading import Parsed, Syntax

INDEXER = "this[]"

_NULL_CHECK = re.compile(rb"\?(?=\.\D|\[(?![,\]]))")
_MODIFIER = re.compile(rb"\b(?:partial|static|override)(?=\s)")
_TEST_MARK = re.compile(rb"[\[,]\s*(?:Fact|Theory|Test|TestCase|TestCaseSource|TestMethod|DataTestMethod)\b")


class CSharpSyntax(Syntax):
    def parse(self, path: str, source: bytes) -> Parsed:
        grammar, directives = trees.grammar("tree_sitter_c_sharp"), conditionals.read_directives(source, {})
        # `a?.b` names what `a.b` does, and parses to a far simpler tree.
        code = _NULL_CHECK.sub(b" ", conditionals.without(source, directives.spans))
        root = conditionals.parse_branches(grammar, code, directives.inactive)
        return Parsed(grammar, (self.folder / "queries.scm",), [root])

    def finish(self, facts: Facts, source: bytes) -> None:
        conditionals.mark_inactive(facts, conditionals.read_directives(source, {}).inactive)
        facts.apply_bounds()
        owners = {one.body: one for one in facts.definitions if one.body}
        for one in facts.definitions:
            if one.kind in TYPES or one.kind == "method":
                one.flags |= {word.decode() for word in _MODIFIER.findall(source, one.span[0], one.start)}
            if one.kind == "method":
                one.flags -= {"partial"}
                one.flags |= {"test"} if _TEST_MARK.search(source, one.span[0], one.start) else set()
                one.flags |= {"main"} if one.name == "Main" and "static" in one.flags else set()
            elif "indexer" in one.flags:
                one.kind, one.name, one.signature = "method", INDEXER, ""
            elif "setter" in one.flags:
                one.name = "value"
            elif "constant" in one.flags and (enum := owners.get(one.scope)):
                one.type = facts.implied("use", enum.name, one, flags="type")
            elif "delegate" in one.flags and one.body:
                one.body.body_start = one.body.end
            elif one.kind == "variable" and one.scope is facts.top:
                one.flags |= {"private", "main"}  # One of a program's top-level statements.
