"""What the languages share in using tree-sitter."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise

from tree_sitter import Language, Node, Parser, Range

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_NAME_BYTE = rb"[\w$\x80-\xff]"


@cache
def grammar(module: str, function: str = "language") -> Language:
    return Language(getattr(import_module(module), function)())


def parse(language: Language, source: bytes) -> Node:
    return Parser(language).parse(source).root_node


def blanked(text: bytes) -> bytes:
    """Spaces in place of all but the line breaks, so that offsets and lines stay true."""
    return text.translate(_BLANKS)


def statements_of(root: Node, language: Language, source: bytes, starts: re.Pattern[bytes]) -> list[Node]:
    """The top-level statements. One syntax error can swallow the rest of a file, so what it took is parsed again,
    a statement at a time, cut where `starts` matches.
    """
    if not root.has_error:
        return root.named_children
    statements = []
    for node in [root] if root.is_error else root.named_children:
        inside = starts.finditer(source, node.start_byte, node.end_byte) if node.has_error else ()
        cuts = sorted({node.start_byte, node.end_byte, *(cut.start() for cut in inside if _is_code(node, cut.start()))})
        if len(cuts) <= 2 and node is not root:
            statements.append(node)
            continue
        point = node.start_point[0], node.start_point[1]
        for start, end in pairwise(cuts):
            end_point = point[0] + source.count(b"\n", start, end), end - source.rfind(b"\n", 0, end) - 1
            piece = Parser(language, included_ranges=[Range(point, end_point, start, end)]).parse(source).root_node
            statements += [piece] if piece.is_error else piece.named_children
            point = end_point
    return statements


def _is_code(root: Node, offset: int) -> bool:
    return node_at(root, offset).type not in ("comment", "string_content", "string_fragment")


def first_error_line(statements: Iterable[Node]) -> int:
    node = next((statement for statement in statements if statement.has_error), None)
    while node and not node.is_error and (inner := next((child for child in node.children if child.has_error), None)):
        node = inner
    return line_of(node) if node else 0


def error_spans(root: Node) -> list[tuple[int, int]]:
    spans, pending = [], [root] * root.has_error
    while pending:
        node = pending.pop()
        spans += [node.byte_range] * (node.is_error or node.is_missing)
        pending += [child for child in node.children if child.has_error]
    return spans


def node_at(root: Node, offset: int) -> Node:
    return root.descendant_for_byte_range(offset, offset + 1) or root


def ancestors(node: Node) -> Iterator[Node]:
    while (parent := node.parent) is not None:
        yield (node := parent)


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def whole_words(words: Iterable[str]) -> re.Pattern[bytes]:
    # Looking behind only after a word has matched lets the search skip ahead by first letter, many times faster.
    escaped = [re.escape(word.encode(errors="replace")) for word in sorted(words)]
    return re.compile(b"|".join(b"%b(?<!%b%b)(?!%b)" % (word, _NAME_BYTE, word, _NAME_BYTE) for word in escaped))


def parse_part(language: Language, source: bytes, node: Node, margin: int = 0) -> Node:
    """The text of one node, less some bytes at each end, parsed again where it stands."""
    (top, left), (bottom, right) = node.start_point, node.end_point
    part = Range(
        (top, left + margin), (bottom, max(right - margin, 0)), node.start_byte + margin, node.end_byte - margin
    )
    return Parser(language, included_ranges=[part]).parse(source).root_node
