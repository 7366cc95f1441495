"""Parses a script as well as the grammars allow."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from tree_sitter import Language, Node

from seqthink_codegraph.symbols import trees

COMPONENT_SUFFIXES = (".vue", ".svelte", ".astro")

_STATEMENT_START = re.compile(
    rb"^(?:export|import|const|let|var|function|async|class|abstract|interface|type|declare|enum|namespace) ",
    re.MULTILINE,
)
_SCRIPT = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<script(?=[\s>])((?:[^>"']++|"[^"]*+"|'[^']*+')*+)"""
    rb"""(?:(?<=/)>|\Z|>(.*?)(?:</script\s*>|\Z))""",
    re.DOTALL,
)
_FRONT_MATTER = re.compile(rb"(?:\s|<!--.*?-->)*+---(.*?)\n[ \t]*(---)", re.DOTALL)
_ATTRIBUTE = re.compile(rb"""([\w-]+)\s*=\s*["']?([^"'\s]*)""")
# Valid TypeScript that tree-sitter-typescript 0.23 rejects. The group in each is overwritten with the given bytes.
# A pattern that starts with a word is searched for several times faster.
_GRAMMAR_GAPS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rb"[<,/\n][ \t]*+((?:in out|in|out) )(?=[A-Z_]\w*\s*(?:[,>=]|extends\b))", b""),  # Variance.
        (rb"(\\`)(?<!\\\\`)", b""),  # An escape in a template literal type.
        (rb"export (default function) ?[(<]", b"function default"),  # It may have no body, as in a declaration file.
        (rb"export (type) \*", b""),
        (rb"""(with(?<=["'] with) ?\{\s*type:[^{}]*\})""", b""),  # Import attributes.
        (rb"""(assert(?<=["'] assert) ?\{\s*type:[^{}]*\})""", b""),
        (rb"""typeof (import\(\s*["'][^"'\n]*["']\s*\))""", b"_"),
        (rb"""(import\(\s*["'][^"'\n]*["']\s*\))(?=\.(?!then|catch|finally))""", b"_"),
    )
]
_CALL_SIGNATURE = re.compile(rb"\n[ \t]*([ \t])<")
_UNFINISHED = (b"=>", *(bytes([byte]) for byte in b"({[,;:=?|&<"))
_DOC_COMMENT = re.compile(rb"/\*\*(?<!\S...)\n(?:[ \t]*\*(?!/).*\n)++")


class Script:
    """The code of a file: for a component, its script blocks with the rest blanked. Offsets stay true."""

    def __init__(self, path: str, source: bytes) -> None:
        suffix = path.rpartition(".")[2]
        self.external: list[tuple[str, int]] = []
        """The `src` of each script tag, with its line."""
        if path.endswith(COMPONENT_SUFFIXES):
            source, suffix = self._script_blocks(source, is_astro=suffix == "astro")
        self.source = source
        self.grammar, self.root, self.statements = _parse(source, suffix)
        self._starts = [statement.start_byte for statement in self.statements]

    def node_at(self, offset: int) -> Node:
        index = bisect_right(self._starts, offset) - 1
        is_in_statement = index >= 0 and offset < self.statements[index].end_byte
        return trees.node_at(self.statements[index] if is_in_statement else self.root, offset)

    def _script_blocks(self, source: bytes, is_astro: bool) -> tuple[bytes, str]:
        code = bytearray(trees.blanked(source))
        suffix = "ts" if is_astro else "js"
        front_matter = _FRONT_MATTER.match(source) if is_astro else None
        if front_matter:
            code[slice(*front_matter.span(1))] = front_matter[1]
            code[front_matter.start(2)] = ord(";")
        for block in _SCRIPT.finditer(source, front_matter.end() if front_matter else 0):
            attributes = {name: value.decode() for name, value in _ATTRIBUTE.findall(block[1] or b"")}
            if "json" in attributes.get(b"type", ""):
                continue
            if (lang := attributes.get(b"lang", "").replace("typescript", "ts")) in ("ts", "tsx"):
                suffix = lang
            address = attributes.get(b"src", "")
            is_bundled = not is_astro or address.startswith(".")  # Astro serves the others as they are.
            if address and is_bundled:
                self.external.append((address, source.count(b"\n", 0, block.start()) + 1))
            if block[2]:
                code[block.start(2) : block.end(2) + 1] = block[2] + b";"
        return bytes(code), suffix


def _parse(source: bytes, suffix: str) -> tuple[Language, Node, list[Node]]:
    """The grammar that fits, the tree, and the top-level statements that can be saved from it."""
    grammar = trees.grammar("tree_sitter_javascript")
    if "js" in suffix and not (root := trees.parse(grammar, source)).has_error:
        return grammar, root, root.named_children
    # The TypeScript grammar also reads most of the Flow types in a JavaScript file.
    has_jsx = not suffix.endswith("ts")
    grammar = trees.grammar("tree_sitter_typescript", "language_tsx" if has_jsx else "language_typescript")
    patched = _patched(source, has_jsx)
    root = trees.parse(grammar, patched)
    if root.has_error and patched != source and not (as_written := trees.parse(grammar, source)).has_error:
        root = as_written
    if root.has_error and has_jsx and b"&" in patched:
        patched = _without_jsx_ampersands(patched, grammar)
        root = trees.parse(grammar, patched)
    return grammar, root, trees.statements_of(root, grammar, patched, _STATEMENT_START)


def _patched(source: bytes, has_jsx: bool) -> bytes:
    patched = bytearray(source)
    for pattern, replacement in _GRAMMAR_GAPS:
        for match in pattern.finditer(source):
            patched[match.start(1) : match.end(1)] = replacement + trees.blanked(match[1])[len(replacement) :]
    if not has_jsx:
        for offset in _unseparated_signatures(source):
            patched[offset] = ord(";")
    return bytes(patched)


def _without_jsx_ampersands(source: bytes, grammar: Language) -> bytes:
    """The grammars take each `&` in JSX for the start of an entity. `|` parses in its place, so it finds them."""
    root = trees.parse(grammar, source.replace(b"&", b"|"))

    def replacement(ampersand: re.Match[bytes]) -> bytes:
        node = trees.node_at(root, ampersand.start())
        holder = node.parent and node.parent.parent
        is_attribute = node.type == "string_fragment" and holder is not None and holder.type == "jsx_attribute"
        return b"|" if is_attribute or node.type == "jsx_text" else b"&"

    return re.sub(rb"&", replacement, source)


def _unseparated_signatures(source: bytes) -> Iterator[int]:
    """The places before generic call signatures that only a line break sets apart from the member above."""
    for match in _CALL_SIGNATURE.finditer(source):
        end = match.start()
        while end > 0:
            start = source.rfind(b"\n", 0, end) + 1
            line = source[start:end].partition(b"//")[0].strip()
            if line.endswith(b"*/"):
                end = source.rfind(b"/*", 0, end)
            elif not line:
                end = start - 1
            else:
                yield from () if line.endswith(_UNFINISHED) else [match.start(1)]
                break


def without_documentation(source: bytes) -> bytes:
    """Empties the lines of doc comments, which can be half of a library's bytes. This keeps lines, but not offsets."""
    return _DOC_COMMENT.sub(lambda doc: doc[0] if b"*/" in doc[0] else b"/**" + b"\n" * doc[0].count(b"\n"), source)
