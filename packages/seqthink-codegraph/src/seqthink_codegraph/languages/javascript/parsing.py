"""Parses a script as well as the grammars allow."""

import re
from bisect import bisect_right

from tree_sitter import Language, Node

from seqthink_codegraph.languages.javascript.components import COMPONENT_SUFFIXES, read_component
from seqthink_codegraph.symbols import gaps, trees
from seqthink_codegraph.symbols.gaps import gap
from seqthink_codegraph.symbols.model import Import

# Valid TypeScript that tree-sitter-typescript 0.23 rejects.
# A pattern that starts with a word is searched for several times faster, which is why some look behind.
_GRAMMAR_GAPS = [
    # `<in out T>`
    gap(rb"[<,/\n][ \t]*+((?:in out|in|out) )(?=[A-Z_]\w*\s*(?:[,>=]|extends\b))"),
    # An escaped backtick in a template literal type.
    gap(rb"(\\`)(?<!\\\\`)"),
    # A default export without a name. It may have no body either, as in a declaration file.
    gap(rb"export (default function) ?[(<]", b"function default"),
    # `import defer * as a`
    gap(rb"import (defer) \*"),
    # `export type * from "a"`
    gap(rb"export (type) \*"),
    # `from "a" with { type: "json" }`
    gap(rb"""(with(?<=["'] with) ?\{\s*type:[^{}]*\})"""),
    gap(rb"""(assert(?<=["'] assert) ?\{\s*type:[^{}]*\})"""),
    # `typeof import("a")` and `import("a").B`, as types.
    gap(rb"""typeof (import\(\s*["'][^"'\n]*["']\s*\))""", b"_"),
    gap(rb"""(import\(\s*["'][^"'\n]*["']\s*\))(?=\.(?!then|catch|finally))""", b"_"),
]
_STATEMENT_START = re.compile(
    rb"^(?:export|import|const|let|var|function|async|class|abstract|interface|type|declare|enum|namespace) ",
    re.MULTILINE,
)
_LINE_STARTING_WITH_ANGLE = re.compile(rb"\n[ \t]*(?P<last_space>[ \t])<")
_UNFINISHED_LINE_ENDS = (b"=>", b"(", b"{", b"[", b",", b";", b":", b"=", b"?", b"|", b"&", b"<")
_DOC_COMMENT = re.compile(rb"/\*\*(?<!\S...)\n(?:[ \t]*\*(?!/).*\n)++")


class Script:
    """The code of a file: for a component, its script blocks with the rest blanked. Offsets stay true."""

    def __init__(self, path: str, source: bytes) -> None:
        suffix = path.rpartition(".")[2]
        self.script_files: list[Import] = []
        """The files that a component's script tags name."""
        if path.endswith(COMPONENT_SUFFIXES):
            source, suffix, self.script_files = read_component(source, is_astro=suffix == "astro")
        self.source = source
        self.grammar, self.root, self.statements = _parse(source, suffix)
        self._starts = [statement.start_byte for statement in self.statements]

    def node_at(self, offset: int) -> Node:
        """The smallest node at an offset, in the statement that was saved there if the whole tree is broken."""
        index = bisect_right(self._starts, offset) - 1
        if index >= 0 and offset < self.statements[index].end_byte:
            return trees.node_at(self.statements[index], offset)
        return trees.node_at(self.root, offset)


def _parse(source: bytes, suffix: str) -> tuple[Language, Node, list[Node]]:
    """The grammar that fits, the tree, and the top-level statements that can be saved from it."""
    if "js" in suffix:
        grammar = trees.grammar("tree_sitter_javascript")
        root = trees.parse(grammar, source)
        if not root.has_error:
            return grammar, root, root.named_children
    # The TypeScript grammar also reads most of the Flow types in a JavaScript file.
    has_jsx = not suffix.endswith("ts")
    grammar = trees.grammar("tree_sitter_typescript", "language_tsx" if has_jsx else "language_typescript")
    patched = _patched(source, has_jsx)
    root = trees.parse(grammar, patched)
    if root.has_error and patched != source:
        as_written = trees.parse(grammar, source)
        if not as_written.has_error:
            root = as_written
    if root.has_error and has_jsx and b"&" in patched:
        patched = _without_jsx_ampersands(patched, grammar)
        root = trees.parse(grammar, patched)
    return grammar, root, trees.statements_of(root, grammar, patched, _STATEMENT_START)


def _patched(source: bytes, has_jsx: bool) -> bytes:
    """The source with the grammar's gaps papered over.

    >>> _patched(b'type A<in T> = import("b").C', has_jsx=False)
    b'type A<   T> = _          .C'
    """
    patched = bytearray(gaps.patched(source, _GRAMMAR_GAPS))
    if not has_jsx:
        # A generic call signature that only a line break sets apart from the member above needs a semicolon.
        for match in _LINE_STARTING_WITH_ANGLE.finditer(source):
            above = _last_code_before(source, match.start())
            if above and not above.endswith(_UNFINISHED_LINE_ENDS):
                patched[match.start("last_space")] = ord(";")
    return bytes(patched)


def _last_code_before(source: bytes, end: int) -> bytes:
    """The last line before an offset that holds more than comments, without those."""
    while end > 0:
        start = source.rfind(b"\n", 0, end) + 1
        line = source[start:end].partition(b"//")[0].strip()
        if line.endswith(b"*/"):
            end = source.rfind(b"/*", 0, end)
        elif line:
            return line
        else:
            end = start - 1
    return b""


def _without_jsx_ampersands(source: bytes, grammar: Language) -> bytes:
    """Puts `|` in place of each `&` in JSX text and attributes, which the grammars take for the start of an entity."""
    root = trees.parse(grammar, source.replace(b"&", b"|"))  # That parses, and so shows which are in JSX.

    def replacement(ampersand: re.Match[bytes]) -> bytes:
        node = trees.node_at(root, ampersand.start())
        string = node.parent if node.type == "string_fragment" else None
        is_in_attribute = string is not None and trees.parent_type(string) == "jsx_attribute"
        return b"|" if is_in_attribute or node.type == "jsx_text" else b"&"

    return re.sub(rb"&", replacement, source)


def without_documentation(source: bytes) -> bytes:
    r"""Empties the lines of doc comments, which can be half of a library's bytes. This keeps lines, but not offsets.

    >>> without_documentation(b"/**\n * Adds.\n */")
    b'/**\n\n */'
    """

    def emptied(comment: re.Match[bytes]) -> bytes:
        if b"*/" in comment[0]:  # It ends after some text, and code may follow.
            return comment[0]
        return b"/**" + b"\n" * comment[0].count(b"\n")

    return _DOC_COMMENT.sub(emptied, source)
