"""Cuts a file down to the statements that bear on some names, since libcst is 30 times slower than tree-sitter."""

from collections.abc import Callable, Iterator
from itertools import groupby

from tree_sitter import Node

from seqthink_codegraph.languages.python.outline import parse
from seqthink_codegraph.symbols import trees

_HOLDS_A_BLOCK = ("_statement", "_definition", "_clause", "block")


def without_unrelated_code(source: bytes, words: frozenset[str]) -> bytes:
    """Each run of other statements becomes `pass`. What stays keeps its line and column."""
    root = parse(source)
    # What `a.b.word` means depends on whatever binds `a`.
    owners = {_owner(trees.node_at(root, match.start())) for match in trees.whole_words(words).finditer(source)}
    mention = trees.whole_words(words | (owners - {"", "self", "cls"}))

    def is_needed(node: Node) -> bool:
        return node.has_error or bool(mention.search(source, node.start_byte, node.end_byte))

    pieces, kept_to = [], 0
    for start, end in _unneeded_runs(root, source, is_needed):
        pieces += [source[kept_to:start], b"pass", b"\n" * source.count(b"\n", start, end)]
        kept_to = end
    return b"".join([*pieces, source[kept_to:]])


def _owner(name: Node) -> str:
    node = name.parent
    while node and node.type == "attribute":
        node = node.child(0)
    return trees.text_of(node) if node and node.type == "identifier" else ""


def _unneeded_runs(node: Node, source: bytes, is_needed: Callable[[Node], bool]) -> Iterator[tuple[int, int]]:
    holds_statements = node.type in ("module", "block")

    def can_go(child: Node) -> bool:
        return (
            holds_statements and child.type != "case_clause" and _ends_its_line(child, source) and not is_needed(child)
        )

    for goes, group in groupby((child for child in node.named_children if not child.is_extra), can_go):
        children = list(group)
        if goes:
            yield children[0].start_byte, children[-1].end_byte
        for child in () if goes else children:
            if child.type.endswith(_HOLDS_A_BLOCK):
                yield from _unneeded_runs(child, source, is_needed)


def _ends_its_line(node: Node, source: bytes) -> bool:
    return source[node.end_byte : node.end_byte + 80].lstrip(b" \t")[:1] in (b"\n", b"#", b"")
