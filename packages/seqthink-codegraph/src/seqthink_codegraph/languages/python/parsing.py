"""Parses Python, working around what the grammar is slow at or does not know."""

import re

from tree_sitter import Language, Node

from seqthink_codegraph.symbols import gaps, trees

_LONGEST_COMMENT_RUN = 100
_COMMENT_RUN = re.compile(
    rb"""(?: \n{1,3} [ \t]*+ \#
             (?! .* (?:"{3}|'{3}) )  # Such a line may be the end of a string.
             .*+
         )++""",
    re.VERBOSE,
)
# `lazy import a` is read as `import a`. Its keyword becomes a statement, so that the indentation stays.
_GRAMMAR_GAPS = [gaps.gap(rb"^[ \t]*(lazy) (?:import|from) ", b"0;")]
_TYPE_PARAMETERS = re.compile(rb"\b(?:class|def|type)[ \t]+\w+[ \t]*\[")
_PUNCTUATION = re.compile(rb"[\[\](){},:]|=\s*\*?")


def grammar() -> Language:
    return trees.grammar("tree_sitter_python")


def parse(source: bytes) -> Node:
    """The tree of a file, with the offsets and lines of its source."""
    # The grammar looks past a whole run of comments from each of its lines, which takes minutes for a long one.
    if source.count(b"#") > _LONGEST_COMMENT_RUN:
        source = _COMMENT_RUN.sub(_blanked_if_long, source)
    root = trees.parse(grammar(), source)
    if root.has_error:
        patched = _without_type_defaults(gaps.patched(source, _GRAMMAR_GAPS))
        if patched != source:
            return trees.parse(grammar(), patched)
    return root


def _blanked_if_long(run: re.Match[bytes]) -> bytes:
    return trees.blanked(run[0]) if run[0].count(b"\n") > _LONGEST_COMMENT_RUN else run[0]


def _without_type_defaults(source: bytes) -> bytes:
    """Writes the default of each type parameter as a bound, which the grammar can read.

    >>> _without_type_defaults(b"class Box[T = Row, U: Base = Leaf](size=1): ...")
    b'class Box[T : Row, U: Base | Leaf](size=1): ...'
    """
    patched = bytearray(source)
    for head in _TYPE_PARAMETERS.finditer(source):
        depth, has_bound = 1, False
        for mark in _PUNCTUATION.finditer(source, head.end()):
            if mark[0] in b"[({":
                depth += 1
            elif mark[0] in b"])}":
                depth -= 1
            elif depth == 1 and mark[0] in b",:":
                has_bound = mark[0] == b":"
            elif depth == 1:  # The `=` of a default.
                patched[mark.start() : mark.end()] = (b"|" if has_bound else b":") + trees.blanked(mark[0][1:])
            if depth == 0:
                break
    return bytes(patched)
