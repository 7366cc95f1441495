"""How the files of a language become facts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import tree_sitter
from tree_sitter import Node

from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.captures import Captures
from seqthink_codegraph.symbols.facts import WILDCARD, Definition, Facts
from seqthink_codegraph.symbols.model import EVERY_NAME, WHOLE_MODULE, Binding, Import, Outline

if TYPE_CHECKING:
    pass


class Parsed(NamedTuple):
    grammar: tree_sitter.Language
    queries: tuple[Path, ...]
    roots: Sequence[Node]


class Syntax:
    """How a language's files become facts. It runs in a process that may be lost, and sees one file at a time."""

    can_skim = False
    """Whether what a bare name means follows from the places that mention it, so that the rest need not be read."""

    def __init__(self, module_file: str, grammar_module: str, grammar_function: str = "language") -> None:
        self.folder = Path(module_file).parent
        """Holds `queries.scm`, and perhaps `library/`."""
        self._grammar = grammar_module, grammar_function

    def parse(self, path: str, source: bytes) -> Parsed:
        """It may blank out what the grammar cannot read, as long as the offsets stay."""
        grammar = trees.grammar(*self._grammar)
        return Parsed(grammar, (self.folder / "queries.scm",), [trees.parse(grammar, source)])

    def likely_end_after(self, source: bytes, offset: int) -> int:
        """For skimming: where the top-level statement around a place seems to end."""
        return len(source)

    def embedded(self, node: Node, grammar: tree_sitter.Language, source: bytes) -> Iterable[tuple[Node, Node]]:
        """For a node captured as `@embedded`: each node whose text is code, with that code parsed."""
        return ()

    def error_line(self, roots: Sequence[Node]) -> int:
        """The first line at which something may have been lost, or 0."""
        return trees.first_error_line(roots)

    def amend(self, captures: Captures) -> None:
        """Changes what the queries matched, where the tree is too irregular for them."""

    def finish(self, facts: Facts, source: bytes) -> None:
        """Amends what queries cannot express. Scopes have no `names` or `owner` yet, and definitions no parameters."""

    def broken_by_rename(self, before: bytes, after: bytes, names: frozenset[str]) -> list[int]:
        """A second opinion, from another parser: the lines where one of the names has lost its definition."""
        return []

    def problem_with_name(self, old: str, new: str) -> str | None:
        """Why one name cannot replace another, keywords aside."""
        return f"{new!r} cannot be a name in this language." if "$" in new or "#" in new else None

    def moves_for_rename(self, definition: Definition, new: str) -> dict[str, str]:
        """The files that must get new names along with a definition."""
        return {}

    def outline(self, facts: Facts, source: bytes) -> Outline:
        shown = [(one, symbol) for one in facts.definitions if not one.is_local and (symbol := one.symbol)]
        imports = []
        for one in facts.definitions:
            if one.kind == "import" and one.module:
                binding = Binding(EVERY_NAME, "") if one.name == WILDCARD else Binding(WHOLE_MODULE, one.name)
                imports.append(Import(one.module, one.line, bindings=(binding,)))
        public = [symbol.name for one, symbol in shown if one.scope.kind != "type" and not one.owner]
        private = {symbol.name for one, symbol in shown if not one.flags.isdisjoint(("private", "unexported"))}
        return Outline(
            imports=tuple(imports),
            symbols=tuple(symbol for _, symbol in shown),
            exports={name: name for name in public if name not in private},
            error_line=facts.error_line,
            is_script=any("main" in one.flags for one in facts.definitions),
            has_tests=any("test" in one.flags for one in facts.definitions),
        )
