"""Compares quotations with a text, white space folded."""

import difflib
import html
import re
from collections import Counter
from functools import cached_property

from seqthink_common.secrets import MASK, mask
from seqthink_common.text import fold_space

_ESCAPE = re.compile(r"\\([\"\\nt])")
_LINK_TEXT = r"(?:[^\[\]\\]|\\.|\[[^\[\]]{0,200}\]){0,1000}"
_LINK_ADDRESS = r"\((?:[^()\n]|\([^()\n]*\)){0,2000}\)"
_LINK_LABEL = r"\[[^\[\]]{0,99}\]"
_LINK = re.compile(rf"!?\[({_LINK_TEXT})\](?:{_LINK_ADDRESS}|{_LINK_LABEL})")
_LINE_MARKUP = re.compile(r"^[ \t>]*(?:#{1,6} |[-+*] |\d{1,9}[.)] |[-|: ]{3,}$|```.*)?", re.MULTILINE)
"""What starts a quoted line, a heading, an item, a table's rule or a fence."""
_TAG = re.compile(r"</?(?:sub|sup|kbd|code|em|strong|b|i)>")
_SIGNS = str.maketrans("|‘’“”", " ''\"\"", "*_`~\\")

_MOST_MASKS = 200
_SHORTEST_CONTEXT = 4
"""How much of a quotation must be other than the secret, for a masked text to bear it out."""

_COMPARED_CHARACTERS = 300
_PIECE_LENGTH = 4
_MOST_PIECES = 60
_MOST_PLACES = 50
_MOST_CANDIDATES = 8
_LONGEST_WORD_START = 20
_LONGEST_WORD_END = 30


class Passages:
    """A text in which quotations are looked for."""

    def __init__(self, text: str, *, is_markdown: bool = False) -> None:
        self._text = fold_space(text)
        self._markdown = text if is_markdown else None

    def holds(self, quotation: str) -> bool:
        """Whether the text has the quotation, as it is written or as a reader of its Markdown sees it.

        >>> Passages("Set [`debug`](a.html) to *true*.", is_markdown=True).holds("debug to true")
        True
        >>> Passages("Connected with password=[masked] in 3 ms").holds("with password=hunter2x9 in 3 ms")
        True
        """
        # Models often escape a quotation as they would in code, so both readings count.
        unescaped = _ESCAPE.sub(_unescape, quotation)
        for reading in (quotation, unescaped):
            if fold_space(reading) in self._text or self._holds_masked(reading):
                return True
        if self._markdown is None:
            return False
        wanted = _as_read(unescaped)
        return bool(wanted) and wanted in self._read_text

    def _holds_masked(self, quotation: str) -> bool:
        """Secrets are masked before a text is stored, but the model saw them. A mask stands for any one word."""
        if MASK not in self._text:
            return False
        if fold_space(mask(quotation)) in self._text:
            return True
        # A secret that is quoted without the name before it cannot be recognised in the quotation.
        wanted = fold_space(quotation)
        pieces = self._text.split(MASK)
        for index in range(min(len(pieces) - 1, _MOST_MASKS)):
            if _fits_around_a_secret(wanted, before=pieces[index], after=pieces[index + 1]):
                return True
        return False

    @cached_property
    def _read_text(self) -> str:
        return _as_read(self._markdown or "")

    def nearest(self, quotation: str) -> str:
        """The passage most like the quotation, in whole words. It is the text's start when nothing is like it."""
        wanted = fold_space(quotation)[:_COMPARED_CHARACTERS]
        candidates = [self._whole_words(start, len(wanted)) for start in self._likely_starts(wanted)]
        return max(candidates, key=lambda passage: difflib.SequenceMatcher(None, wanted, passage).ratio())

    def _likely_starts(self, wanted: str) -> list[int]:
        """Where `wanted` might start in the text. Each short piece of it votes for the places that it suggests."""
        text = self._text
        lowered = text.lower()
        if len(lowered) == len(text):  # A few letters grow in lower case, which would shift every place.
            text, wanted = lowered, wanted.lower()
        votes: Counter[int] = Counter()
        last_offset = max(len(wanted) - _PIECE_LENGTH, 0)
        for offset in range(0, last_offset + 1, 1 + len(wanted) // _MOST_PIECES):
            piece = wanted[offset : offset + _PIECE_LENGTH]
            place = -1
            for _ in range(_MOST_PLACES):
                place = text.find(piece, place + 1)
                if place < 0:
                    break
                votes[max(place - offset, 0)] += 1
        return [start for start, _ in votes.most_common(_MOST_CANDIDATES)] or [0]

    def _whole_words(self, start: int, length: int) -> str:
        """A stretch of the text, widened to the nearest spaces if there are any close by."""
        space_before = self._text.rfind(" ", max(start - _LONGEST_WORD_START, 0), start + 1)
        if space_before >= 0:
            left = space_before + 1
        elif start > _LONGEST_WORD_START:
            left = start
        else:
            left = 0
        furthest = start + length + _LONGEST_WORD_END
        space_after = self._text.find(" ", start + length, furthest)
        return self._text[left : space_after if space_after >= 0 else furthest]


def _unescape(escape: re.Match[str]) -> str:
    return " " if escape[1] in "nt" else escape[1]


def _fits_around_a_secret(quotation: str, *, before: str, after: str) -> bool:
    """Whether one word of the quotation could be a secret that stood between `before` and `after`.

    >>> _fits_around_a_secret("hunter2x9 was refused", before="password=", after=" was refused twice")
    True
    >>> _fits_around_a_secret("hunter2x9", before="password=", after=" was refused twice")
    False
    """
    next_word, _, rest_after = after.partition(" ")
    rest_before = before.rpartition(" ")[0]
    words = quotation.split(" ")
    for index, word in enumerate(words[:_MOST_PIECES]):
        lead, tail = " ".join(words[:index]), " ".join(words[index + 1 :])
        if len(lead) + len(tail) < _SHORTEST_CONTEXT:
            continue
        fits_lead = not lead or (rest_before.endswith(lead) and word.startswith(before[len(rest_before) :].strip()))
        fits_tail = not tail or (rest_after.startswith(tail) and word.endswith(next_word))
        if fits_lead and fits_tail:
            return True
    return False


def _as_read(markdown: str) -> str:
    """Markdown as a reader sees it. Both sides of a comparison go through this, so it may drop too many signs."""
    text = _LINK.sub(r"\1", _LINE_MARKUP.sub("", markdown))
    return fold_space(html.unescape(_TAG.sub("", text)).translate(_SIGNS))
