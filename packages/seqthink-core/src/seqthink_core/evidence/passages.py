"""Compares quotations with a text, white space folded."""

import difflib
import html
import re
from collections import Counter
from functools import cached_property

from seqthink_common.text import fold_space

_ESCAPE = re.compile(r"\\([\"\\nt])")
_LINK = re.compile(
    r"!?\[((?:[^\[\]\\]|\\.|\[[^\[\]]{0,200}\]){0,1000})\](?:\((?:[^()\n]|\([^()\n]*\)){0,2000}\)|\[[^\[\]]{0,99}\])"
)
_LINE_MARKUP = re.compile(r"^[ \t>]*(?:#{1,6} |[-+*] |\d{1,9}[.)] |[-|: ]{3,}$|```.*)?", re.MULTILINE)
_TAG = re.compile(r"</?(?:sub|sup|kbd|code|em|strong|b|i)>")
_SIGNS = str.maketrans("|‘’“”", " ''\"\"", "*_`~\\")
_COMPARED_CHARACTERS = 300
_SHINGLE = 4
_MOST_PLACES = 50
_MOST_CANDIDATES = 8


class Passages:
    def __init__(self, text: str, *, is_markdown: bool = False) -> None:
        self._text = fold_space(text)
        self._markdown = text if is_markdown else None

    def holds(self, quotation: str) -> bool:
        """Models often escape a quotation as they would in code, so both readings count."""
        unescaped = _ESCAPE.sub(lambda escape: " " if escape[1] in "nt" else escape[1], quotation)
        if fold_space(quotation) in self._text or fold_space(unescaped) in self._text:
            return True
        wanted = _as_read(unescaped) if self._markdown else ""
        return bool(wanted) and wanted in self._read_text

    @cached_property
    def _read_text(self) -> str:
        return _as_read(self._markdown or "")

    def nearest(self, quotation: str) -> str:
        """The passage most like the quotation, in whole words; the text's start when nothing is like it."""
        wanted = fold_space(quotation)[:_COMPARED_CHARACTERS]
        candidates = [self._around(start, len(wanted)) for start in self._likely_starts(wanted)]
        return max(candidates, key=lambda passage: difflib.SequenceMatcher(None, wanted, passage).ratio())

    def _likely_starts(self, wanted: str) -> list[int]:
        """Each short piece of the quotation votes for where the whole would start."""
        lowered = self._text.lower()
        text, wanted = (lowered, wanted.lower()) if len(lowered) == len(self._text) else (self._text, wanted)
        votes: Counter[int] = Counter()
        for offset in range(0, max(len(wanted) - _SHINGLE, 0) + 1, 1 + len(wanted) // 60):
            place = -1
            for _ in range(_MOST_PLACES):
                if (place := text.find(wanted[offset : offset + _SHINGLE], place + 1)) < 0:
                    break
                votes[max(place - offset, 0)] += 1
        return [start for start, _ in votes.most_common(_MOST_CANDIDATES)] or [0]

    def _around(self, start: int, length: int) -> str:
        left = self._text.rfind(" ", max(start - 20, 0), start + 1) + 1 or (start if start > 20 else 0)
        right = self._text.find(" ", start + length, start + length + 30)
        return self._text[left : right if right >= 0 else start + length + 30]


def _as_read(markdown: str) -> str:
    """Both sides of a comparison go through this, so it may drop a sign that was no markup."""
    text = _LINK.sub(r"\1", _LINE_MARKUP.sub("", markdown))
    return fold_space(html.unescape(_TAG.sub("", text)).translate(_SIGNS))
