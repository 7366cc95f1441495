"""Cuts a file down to the statements that bear on some names, since libcst is 30 times slower than tree-sitter."""

import re
from collections.abc import Iterator
from itertools import groupby

from tree_sitter import Node

from seqthink_codegraph.languages.python.parsing import parse
from seqthink_codegraph.symbols import trees

_HOLDS_A_BLOCK = ("_statement", "_definition", "_clause", "block")
_END_OF_LINE = re.compile(rb"[ \t]*(?:[\n#]|\Z)")


def without_unrelated_code(source: bytes, words: frozenset[str]) -> bytes:
    r"""Puts `pass` in place of each run of statements that mention no word. What stays keeps its line and column.

    >>> without_unrelated_code(b"a = 1\nb = 2\nc = 3\n", frozenset("c"))
    b'pass\n\nc = 3\n'
    """
    root = parse(source)
    # What `a.b.word` means depends on whatever binds `a`.
    owners = set()
    for match in trees.whole_words(words).finditer(source):
        owners.add(_first_name(trees.node_at(root, match.start())))
    mention = trees.whole_words(words | (owners - {"", "self", "cls"}))

    pieces = []
    kept_from = 0
    for start, end in _unrelated_runs(root, source, mention):
        pieces += [source[kept_from:start], b"pass", b"\n" * source.count(b"\n", start, end)]
        kept_from = end
    pieces.append(source[kept_from:])
    return b"".join(pieces)


def _first_name(name: Node) -> str:
    """For a name in `a.b.c`, the `a`. Otherwise empty."""
    node = name.parent
    while node and node.type == "attribute":
        node = node.child(0)
    return trees.text_of(node) if node and node.type == "identifier" else ""


def _unrelated_runs(node: Node, source: bytes, mention: re.Pattern[bytes]) -> Iterator[tuple[int, int]]:
    """The spans of the runs of statements, at any depth below a node, that `pass` can replace."""

    def can_go(child: Node) -> bool:
        if node.type not in ("module", "block") or child.type == "case_clause" or child.has_error:
            return False
        if not _END_OF_LINE.match(source, child.end_byte):  # What follows on its line would move.
            return False
        return mention.search(source, child.start_byte, child.end_byte) is None

    children = [child for child in node.named_children if not child.is_extra]
    for goes, group in groupby(children, can_go):
        run = list(group)
        if goes:
            yield run[0].start_byte, run[-1].end_byte
            continue
        for child in run:
            if child.type.endswith(_HOLDS_A_BLOCK):
                yield from _unrelated_runs(child, source, mention)
