"""Finds the stretches of a file that lines such as `@@ class B:` mean. Blocks are told by indentation alone."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from seqthink_shell.patches.lines import Lines

_BLANK_BRACKET_OR_COMMENT = r"$|[{})\]#]|//"
_BRANCH = r"(?:else|elif|except|finally|catch|case|default|where)\b"
_ACCESS_LABEL = r"(?:public|protected|private):"
_CONTINUES_A_BLOCK = re.compile(rf"\s*(?:{_BLANK_BRACKET_OR_COMMENT}|{_BRANCH}|{_ACCESS_LABEL})")
"""Lines that neither open nor close a block, however little they are indented."""
_NOT_INSIDE_A_WORD = r"(?:(?<!\w)|(?!\w))"
_SHORTEST_CUT_ANCHOR = 40
"""A long line may have been cut in the middle of a word, as git does. A short `class B` must not match `class Base`."""


class Scope(NamedTuple):
    """An anchor's line, and the last line on which a hunk under it may start."""

    anchor: int
    last: int
    is_block: bool
    """False when nothing is indented under the anchor, so that it only means "below here"."""


class Anchors:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._scopes: dict[int, Scope] = {}
        self._mentions: dict[str, list[int]] = {}

    def scopes_of(self, anchors: Sequence[str]) -> list[Scope]:
        """Every place that has these anchors, each inside the one before."""
        stretches = [range(len(self._lines))]
        scopes: list[Scope] = []
        for anchor in anchors:
            numbers = {number for stretch in stretches for number in self._find(anchor, stretch)}
            scopes = [self._scope_at(number) for number in sorted(numbers)]
            stretches = [range(scope.anchor + 1, scope.last) for scope in scopes]
        return scopes

    def _find(self, anchor: str, within: range) -> Sequence[int]:
        """The lines that are the anchor, or else those that hold its words, as `class B(A):` holds `class B`."""
        whole_lines = self._lines.numbers_of(anchor, within)
        if whole_lines:
            return whole_lines
        if anchor not in self._mentions:
            pattern = re.escape(anchor.removesuffix(":") or anchor)
            if len(anchor) < _SHORTEST_CUT_ANCHOR:
                pattern += _NOT_INSIDE_A_WORD
            matches = re.finditer(pattern, self._lines.text)
            self._mentions[anchor] = [self._lines.number_at(match.start()) for match in matches if _starts_word(match)]
        return [number for number in self._mentions[anchor] if number in within]

    def _scope_at(self, anchor: int) -> Scope:
        if anchor not in self._scopes:
            is_block = self._opens_block(anchor)
            last = self._next_block(anchor) if is_block else len(self._lines)
            self._scopes[anchor] = Scope(anchor, last, is_block)
        return self._scopes[anchor]

    def _next_block(self, anchor: int) -> int:
        """The first line that opens a block outside the anchor's, or the file's end."""
        depth = _indentation(self._lines[anchor])
        for number in range(anchor + 1, len(self._lines)):
            line = self._lines[number]
            if _indentation(line) <= depth and not _CONTINUES_A_BLOCK.match(line) and self._opens_block(number):
                return number
        return len(self._lines)

    def _opens_block(self, number: int) -> bool:
        depth = _indentation(self._lines[number])
        for following in range(number + 1, len(self._lines)):
            line = self._lines[following]
            if not _CONTINUES_A_BLOCK.match(line):
                return _indentation(line) > depth
        return False


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _starts_word(match: re.Match[str]) -> bool:
    """Whether a match does not begin in the middle of a word."""
    around_start = match.string[max(match.start() - 1, 0) : match.start() + 1]
    return not re.fullmatch(r"\w\w", around_start)
