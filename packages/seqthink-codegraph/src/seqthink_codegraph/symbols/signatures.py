"""Shortens a declaration to the one line that replies show for it."""

import re

from tree_sitter import Node

from seqthink_codegraph.symbols.model import Symbol, SymbolKind
from seqthink_codegraph.symbols.trees import line_of
from seqthink_common.text import one_line

LONGEST_SIGNATURE = 160
_LONGEST_NAME = 500
# More than a signature can hold, since indentation is dropped.
_MOST_BYTES_READ = 4 * LONGEST_SIGNATURE
# What is left inside brackets when their lines are joined, as in `f( a, b, )`.
_PADDING = re.compile(r"(?<=[(\[<]) |,? (?=[)\]])")


def signature_of(node: Node, source: bytes, body: Node | None, *, is_data: bool, lead: str = "") -> str:
    """`lead`, and then a declaration's text up to its body. Of data, such as a long table, only the first line."""
    end = body.start_byte if body else node.end_byte
    end = min(end, node.start_byte + _MOST_BYTES_READ)
    head = source[node.start_byte : end].decode(errors="ignore")
    if is_data and "\n" in head:
        head = head.partition("\n")[0].rstrip() + "…"
    signature = one_line(lead + head, LONGEST_SIGNATURE).rstrip(":;= ")
    if "\n" in head:
        return _PADDING.sub("", signature)
    return signature


def symbol_for(name: str, kind: SymbolKind, node: Node, source: bytes, body: Node | None, lead: str = "") -> Symbol:
    """The outline's entry for the declaration `node`."""
    signature = signature_of(node, source, body, is_data=kind == "variable", lead=lead)
    return Symbol(name[:_LONGEST_NAME], kind, line_of(node), node.end_point[0] + 1, signature)
