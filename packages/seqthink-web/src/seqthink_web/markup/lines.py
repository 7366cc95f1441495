"""A page as lines of text, each of which can be kept or emptied where it stands."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.text import fold_space
from seqthink_web.markup.elements import BLOCKS

_FOUR_WORDS_AND_A_STOP = r"\S+ \S+ \S+ \S*[^\s.][.!?][\"'”’)]?(?:\s|$)"
_UNSPACED_SENTENCE = r"\w{6}[。！？]"
_SENTENCE = re.compile(f"{_FOUR_WORDS_AND_A_STOP}|{_UNSPACED_SENTENCE}")
_TOO_LONG_FOR_A_LABEL = 120
_MOSTLY = 0.7


def has_a_sentence(text: str) -> bool:
    """Whether a sentence ends somewhere in `text`.

    >>> has_a_sentence("The pier is closed. Read on"), has_a_sentence("Home News Sport Weather")
    (True, False)
    """
    return bool(_SENTENCE.search(text))


class Slot(NamedTuple):
    """Where lxml stores a piece of text: at the start of an element, or after its end."""

    element: HtmlElement
    side: Literal["text", "tail"]

    @property
    def owner(self) -> HtmlElement | None:
        """The element that the text is directly inside."""
        if self.side == "text":
            return self.element
        return self.element.getparent()

    def empty(self) -> None:
        setattr(self.element, self.side, " ")


@dataclass(eq=False, slots=True)
class Line:
    """The text between one block boundary or `<br>` and the next."""

    block: HtmlElement
    slots: list[Slot] = field(default_factory=list)
    text: str = ""
    linked: int = 0
    """How many of its characters are in links to other pages."""

    @property
    def is_mostly_a_link(self) -> bool:
        return self.linked > _MOSTLY * len(self.text)

    @property
    def is_sentence(self) -> bool:
        return len(self.text) >= _TOO_LONG_FOR_A_LABEL or has_a_sentence(self.text)

    @property
    def is_prose(self) -> bool:
        return not self.is_mostly_a_link and self.is_sentence


def lines_of(root: HtmlElement) -> list[Line]:
    """The lines under `root`, in the order of the page, with their white space folded."""
    lines: list[Line] = []
    open_blocks = [root]
    open_links = 0
    line = None
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag = element.tag
        is_start = event == "start"
        if element is root and not is_start:
            break
        if tag in BLOCKS:
            line = None
            if is_start:
                open_blocks.append(element)
            else:
                open_blocks.pop()
        elif tag == "br":
            line = None
        elif tag == "a" and not element.get("href", "#").startswith("#"):  # A heading often links to itself.
            open_links += 1 if is_start else -1
        text = element.text if is_start else element.tail
        if not text or (line is None and text.isspace()):
            continue
        if line is None:
            line = Line(open_blocks[-1])
            lines.append(line)
        line.slots.append(Slot(element, "text" if is_start else "tail"))
        line.text += text
        if open_links:
            line.linked += len(fold_space(text))
    for line in lines:
        line.text = fold_space(line.text)
    return lines


def length_of(lines: Iterable[Line]) -> int:
    """The number of characters in the lines."""
    return sum(len(line.text) for line in lines)


def prose_length(lines: Iterable[Line]) -> int:
    """The number of characters that are in sentences and outside links."""
    return sum(len(line.text) - line.linked for line in lines if line.is_prose)


def lines_inside(element: HtmlElement, lines: Iterable[Line]) -> list[Line]:
    """Those of the lines that stand in `element`."""
    inside = set(element.iter())
    return [line for line in lines if line.block in inside]


def keep_only(kept: Collection[Line], lines: Iterable[Line]) -> None:
    """Empty every other one of the lines. Their elements stay, so that ids still lead somewhere."""
    for line in lines:
        if line not in kept:
            for slot in line.slots:
                slot.empty()


def common_ancestor(first: Line, last: Line) -> HtmlElement:
    """The innermost element around both lines that is more than a paragraph, or a part of a list or a table."""
    around_last = {last.block, *last.block.iterancestors()}
    for ancestor in (first.block, *first.block.iterancestors()):
        if ancestor in around_last and ancestor.tag not in ("p", "li", "tr", "tbody"):
            break
    return ancestor
