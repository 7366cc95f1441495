"""How the files of a language become facts."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Language, Node

from seqthink_codegraph.symbols import gaps, trees
from seqthink_codegraph.symbols.captures import Captures
from seqthink_codegraph.symbols.facts import WILDCARD, Definition, Facts
from seqthink_codegraph.symbols.model import EVERY_NAME, WHOLE_MODULE, Binding, Import, Outline, Symbol


class Parsed(NamedTuple):
    grammar: Language
    queries: tuple[Path, ...]
    """The query files to run. Where two patterns disagree, the earlier file wins."""
    roots: Sequence[Node]
    """The whole tree, or the statements that could be saved from a broken one."""


class Syntax:
    """Reads one file at a time, in a process that may be lost. As it is, it runs the language's `queries.scm`.

    The steps are `parse`, the queries, `embedded`, `amend`, the extractor, `error_line`, `finish` and `outline`.
    """

    can_skim = False
    """Whether what a bare name means follows from the places that mention it, so that the rest need not be read."""

    grammar_gaps: Sequence[gaps.Gap] = ()
    """The valid code that the grammar rejects. It is patched in a file that has errors."""

    def __init__(self, module_file: str, grammar_module: str, grammar_function: str = "language") -> None:
        self.folder = Path(module_file).parent
        """Holds `queries.scm`, and perhaps `library/`."""
        self._grammar_module = grammar_module
        self._grammar_function = grammar_function

    @property
    def grammar(self) -> Language:
        return trees.grammar(self._grammar_module, self._grammar_function)

    def parsed(self, root: Node) -> Parsed:
        """A tree of the language's own grammar, with `queries.scm` to run on it."""
        return Parsed(self.grammar, (self.folder / "queries.scm",), [root])

    def parse(self, path: str, source: bytes) -> Parsed:
        """Parses a file. It may first overwrite what the grammar cannot read, as long as offsets and lines stay."""
        _, root = gaps.reparsed(self.grammar, source, trees.parse(self.grammar, source), self.grammar_gaps)
        return self.parsed(root)

    def likely_end_after(self, source: bytes, offset: int) -> int:
        """For skimming: where the top-level statement around an offset seems to end."""
        return len(source)

    def embedded(self, node: Node, grammar: Language, source: bytes) -> Iterable[tuple[Node, Node]]:
        """For a node captured as `@embedded`: each node in it whose text is code, with the tree of that code."""
        return ()

    def amend(self, captures: Captures) -> None:
        """Changes what the queries matched, where the tree is too irregular for them."""

    def error_line(self, roots: Sequence[Node]) -> int:
        """The first line at which a definition or a use may have been lost, or 0."""
        return trees.first_error_line(roots)

    def finish(self, facts: Facts, source: bytes) -> None:
        """Adds what queries cannot express. Scopes have no `names` or `owner` yet, and definitions no parameters."""

    def outline(self, facts: Facts, source: bytes) -> Outline:
        """The outline that follows from a file's facts. A language with a `quick_outline` uses that instead."""
        imports: list[Import] = []
        symbols: list[Symbol] = []
        top_level: list[str] = []
        private: set[str] = set()
        for definition in facts.definitions:
            if definition.kind == "import" and definition.module:
                imports.append(_import_of(definition))
            symbol = None if definition.is_local else definition.symbol
            if symbol is None:
                continue
            symbols.append(symbol)
            if definition.scope.kind != "type" and not definition.owner:
                top_level.append(symbol.name)
            if definition.has_any("private", "unexported"):
                private.add(symbol.name)
        return Outline(
            imports=tuple(imports),
            symbols=tuple(symbols),
            exports={name: name for name in top_level if name not in private},
            error_line=facts.error_line,
            is_script=any("main" in definition.flags for definition in facts.definitions),
            has_tests=any("test" in definition.flags for definition in facts.definitions),
        )

    def problem_with_name(self, old: str, new: str) -> str | None:
        """Why a rename cannot put `new` in place of `old`, keywords aside."""
        if "$" in new or "#" in new:
            return f"{new!r} cannot be a name in this language."
        return None

    def moves_for_rename(self, definition: Definition, new: str) -> dict[str, str]:
        """The files that must be renamed along with a definition, each with its new path."""
        return {}

    def broken_by_rename(self, before: bytes, after: bytes, names: frozenset[str]) -> list[int]:
        """A second opinion on a renamed file, from another parser: the lines where a name has lost its definition."""
        return []


def _import_of(definition: Definition) -> Import:
    binding = Binding(EVERY_NAME, "") if definition.name == WILDCARD else Binding(WHOLE_MODULE, definition.name)
    return Import(definition.module, definition.line, bindings=(binding,))
