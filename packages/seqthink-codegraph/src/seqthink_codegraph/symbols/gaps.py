"""Papers over valid code that a grammar rejects, by overwriting it with something that the grammar can read.

Offsets and lines stay, and facts take their names from the source as written.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Language, Node

from seqthink_codegraph.symbols import trees


class Gap(NamedTuple):
    pattern: re.Pattern[bytes]
    """Its first group is what is overwritten."""
    replacement: bytes


def gap(pattern: bytes, replacement: bytes = b"") -> Gap:
    return Gap(re.compile(pattern, re.MULTILINE), replacement)


def patched(source: bytes, gaps: Iterable[Gap]) -> bytes:
    """The source with each gap's replacement in place, padded with spaces.

    >>> patched(b"pub safe fn f();", [gap(rb"(safe) fn")])
    b'pub      fn f();'
    """
    code = bytearray(source)
    for pattern, replacement in gaps:
        for match in pattern.finditer(source):
            code[match.start(1) : match.end(1)] = replacement + trees.blanked(match[1])[len(replacement) :]
    return bytes(code)


def reparsed(grammar: Language, source: bytes, root: Node, gaps: Iterable[Gap]) -> tuple[bytes, Node]:
    """A source and its tree `root`, or the patched source and its tree if that has fewer errors."""
    if not root.has_error:
        return source, root
    code = patched(source, gaps)
    if code == source:
        return source, root
    other = trees.parse(grammar, code)
    if len(trees.error_spans(other)) < len(trees.error_spans(root)):
        return code, other
    return source, root
