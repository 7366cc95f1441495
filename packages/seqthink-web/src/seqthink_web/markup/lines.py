"""A page as lines of text, each of which can be kept or emptied where it stands."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.markup.elements import BLOCKS

SENTENCE = re.compile(r"\S+ \S+ \S+ \S*[^\s.][.!?][\"'”’)]?(?:\s|$)|\w{6}[。！？]")
_LONG = 120


@dataclass(eq=False, slots=True)
class Line:
    """The text between one block boundary or `<br>` and the next."""

    block: HtmlElement
    slots: list[tuple[HtmlElement, str]] = field(default_factory=list)
    """Each an element, and whether its "text" or its "tail" is meant."""
    text: str = ""
    linked: int = 0

    @property
    def is_mostly_a_link(self) -> bool:
        return self.linked > 0.7 * len(self.text)

    @property
    def is_sentence(self) -> bool:
        return len(self.text) >= _LONG or bool(SENTENCE.search(self.text))

    @property
    def is_prose(self) -> bool:
        return not self.is_mostly_a_link and self.is_sentence


def lines_of(root: HtmlElement) -> list[Line]:
    blocks, links = [root], 0
    lines: list[Line] = []
    line = None
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag, is_start = element.tag, event == "start"
        if tag in BLOCKS:
            line = None
            if is_start:
                blocks.append(element)
            else:
                blocks.pop()
        elif tag == "br":
            line = None
        elif tag == "a" and not element.get("href", "#").startswith("#"):  # A heading often links to itself.
            links += 1 if is_start else -1
        text = element.text if is_start else None if element is root else element.tail
        if not text or (line is None and text.isspace()):
            continue
        if line is None:
            lines.append(line := Line(blocks[-1]))
        line.slots.append((element, "text" if is_start else "tail"))
        line.text += text
        line.linked += len(" ".join(text.split())) if links else 0
    for line in lines:
        line.text = " ".join(line.text.split())
    return lines


def length_of(lines: Iterable[Line]) -> int:
    """Without the words of links."""
    return sum(len(line.text) - line.linked for line in lines)


def keep_only(kept: Collection[Line], lines: Iterable[Line]) -> None:
    """The elements stay, so that their ids still lead somewhere."""
    for line in lines:
        for element, slot in () if line in kept else line.slots:
            setattr(element, slot, " ")


def common_ancestor(blocks: Sequence[HtmlElement]) -> HtmlElement:
    """Of blocks in the order of the page. It is never a mere part of a list or a table."""
    around_last = {blocks[-1], *blocks[-1].iterancestors()}
    candidates = [outer for outer in (blocks[0], *blocks[0].iterancestors()) if outer in around_last]
    return next((outer for outer in candidates if outer.tag not in ("p", "li", "tr", "tbody")), candidates[-1])
