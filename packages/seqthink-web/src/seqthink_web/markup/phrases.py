"""The marks that keep the meaning of raised, lowered and struck-out text, which Markdown cannot show."""

import re
from typing import NamedTuple

from lxml.html import HtmlElement

from seqthink_web.markup.elements import BLOCKS, contains, is_inside, text_after, text_before

MARKED_TAGS = ("sup", "sub", "del", "s")

_EXPONENT = re.compile(r"[-−+]?(?:\d+|[a-z])")
_TERM = r"\w{1,4}"
_EXPRESSION = re.compile(rf"[-−+]?{_TERM}(?: ?[-−+*/.] ?{_TERM})+|\d+[a-z]")
_LONGEST_INDEX = 12


class Marks(NamedTuple):
    opening: str = ""
    closing: str = ""


def marks_around(element: HtmlElement) -> Marks:
    """The marks for one of `MARKED_TAGS`. Without them 2<sup>31</sup> would read as 231."""
    text = element.text_content().strip()
    if not text or contains(element, *BLOCKS):
        return Marks()
    if element.tag == "sub":
        return _subscript_marks(text, before=text_before(element)[-1:], after=text_after(element)[:1])
    if element.tag != "sup":
        return Marks("~~", "~~")
    if is_inside(element, "a"):
        return Marks()
    if contains(element, "a"):  # A footnote, which may have brackets of its own.
        return Marks("[", "]") if text.isalnum() else Marks()
    return _superscript_marks(text, after=text_after(element)[:1])


def _subscript_marks(text: str, before: str, after: str) -> Marks:
    """`before` and `after` are the characters on each side. H2O reads well as it is, but log264 does not.

    >>> _subscript_marks("2", before="H", after="O"), _subscript_marks("2", before="g", after="6")
    (Marks(opening='', closing=''), Marks(opening='_(', closing=')'))
    """
    if not (before.strip() or after.isdecimal()) or len(text) > _LONGEST_INDEX:
        return Marks()
    if text.isdecimal() and not before.isdecimal() and not after.isdecimal():
        return Marks()
    if len(text) > 1 or after.isalnum():
        return Marks("_(", ")")
    return Marks("_")


def _superscript_marks(text: str, after: str) -> Marks:
    """Exponents get a mark, and endings such as the "nd" of 2nd get none."""
    if _EXPONENT.fullmatch(text):
        return Marks("^(", ")") if after.isdecimal() else Marks("^")
    if _EXPRESSION.fullmatch(text):
        return Marks("^(", ")")
    return Marks()
