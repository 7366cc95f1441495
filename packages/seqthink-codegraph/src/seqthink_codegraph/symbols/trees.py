"""What all languages share in using tree-sitter."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise

from tree_sitter import Language, Node, Parser, Range

from seqthink_codegraph.symbols.facts import Span

_SPACES_FOR_ALL_BUT_LINE_BREAKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_NAME_BYTE = rb"[\w$\x80-\xff]"
_TEXT_NODES = ("comment", "string_content", "string_fragment")


@cache
def grammar(module: str, function: str = "language") -> Language:
    """The grammar that a function of an installed module gives. The module is imported on first use."""
    return Language(getattr(import_module(module), function)())


def parse(language: Language, source: bytes) -> Node:
    return Parser(language).parse(source).root_node


def parse_part(language: Language, source: bytes, node: Node, margin: int = 0) -> Node:
    """Parses the text of one node again, less `margin` bytes at each end. Offsets and lines stay those of `source`."""
    first_row, first_column = node.start_point
    last_row, last_column = node.end_point
    start_point = first_row, first_column + margin
    end_point = last_row, max(last_column - margin, 0)
    part = Range(start_point, end_point, node.start_byte + margin, node.end_byte - margin)
    return Parser(language, included_ranges=[part]).parse(source).root_node


def blanked(text: bytes) -> bytes:
    r"""Spaces in place of all but the line breaks, so that offsets and lines stay true.

    >>> blanked(b"ab\nc")
    b'  \n '
    """
    return text.translate(_SPACES_FOR_ALL_BUT_LINE_BREAKS)


def without(source: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    """The source with some spans blanked."""
    code = bytearray(source)
    for start, end in spans:
        code[start:end] = blanked(source[start:end])
    return bytes(code)


def statements_of(root: Node, language: Language, source: bytes, starts: re.Pattern[bytes]) -> list[Node]:
    """The top-level statements of a tree.

    One syntax error can swallow the rest of a file. So what it took is cut where `starts` matches, and each piece is
    parsed again.
    """
    if not root.has_error:
        return root.named_children
    if root.is_error:
        return _parse_pieces(root, _cuts_in(root, source, starts), language, source)
    statements = []
    for node in root.named_children:
        cuts = _cuts_in(node, source, starts) if node.has_error else []
        if len(cuts) > 2:
            statements += _parse_pieces(node, cuts, language, source)
        else:
            statements.append(node)
    return statements


def _cuts_in(node: Node, source: bytes, starts: re.Pattern[bytes]) -> list[int]:
    """The two ends of a node, and each place between them where a statement seems to start."""
    cuts = {node.start_byte, node.end_byte}
    for match in starts.finditer(source, node.start_byte, node.end_byte):
        if node_at(node, match.start()).type not in _TEXT_NODES:
            cuts.add(match.start())
    return sorted(cuts)


def _parse_pieces(node: Node, cuts: list[int], language: Language, source: bytes) -> list[Node]:
    statements = []
    row, column = node.start_point
    for start, end in pairwise(cuts):
        end_row = row + source.count(b"\n", start, end)
        end_column = end - source.rfind(b"\n", 0, end) - 1
        part = Range((row, column), (end_row, end_column), start, end)
        piece = Parser(language, included_ranges=[part]).parse(source).root_node
        statements += [piece] if piece.is_error else piece.named_children
        row, column = end_row, end_column
    return statements


def first_error_line(statements: Iterable[Node]) -> int:
    """The line of the first syntax error in some trees, or 0."""
    node = _first_with_error(statements)
    if node is None:
        return 0
    while not node.is_error:
        inner = _first_with_error(node.children)
        if inner is None:
            break
        node = inner
    return line_of(node)


def _first_with_error(nodes: Iterable[Node]) -> Node | None:
    return next((node for node in nodes if node.has_error), None)


def error_spans(root: Node) -> list[Span]:
    """Where the parser skipped text or made up a missing token, in no order."""
    if not root.has_error:
        return []
    spans = []
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            spans.append(Span(*node.byte_range))
        pending += [child for child in node.children if child.has_error]
    return spans


def node_at(root: Node, offset: int) -> Node:
    """The smallest node that holds the byte at an offset."""
    return root.descendant_for_byte_range(offset, offset + 1) or root


def ancestors(node: Node) -> Iterator[Node]:
    """The parent of a node, then its parent, and so on."""
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent


def parent_type(node: Node) -> str:
    """The type of a node's parent. Empty for the root."""
    parent = node.parent
    return parent.type if parent else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def line_at(source: bytes, offset: int) -> int:
    return source.count(b"\n", 0, offset) + 1


def text_of(node: Node | None) -> str:
    if node is None:
        return ""
    return (node.text or b"").decode(errors="replace")


def field_text(node: Node, field: str) -> str:
    """The text of a node's child, or nothing if it has no such field."""
    return text_of(node.child_by_field_name(field))


def whole_words(words: Iterable[str]) -> re.Pattern[bytes]:
    """A pattern that finds any of the words, but not inside a longer name.

    >>> whole_words(["row"]).findall(b"row rows arrow a.row")
    [b'row', b'row']
    """
    choices = []
    for word in sorted(words):
        escaped = re.escape(word.encode(errors="replace"))
        # Looking behind only after a word has matched lets the search skip ahead by first letter, many times faster.
        choices.append(b"%b(?<!%b%b)(?!%b)" % (escaped, _NAME_BYTE, escaped, _NAME_BYTE))
    return re.compile(b"|".join(choices))
