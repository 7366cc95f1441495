"""Leaves out what a page repeats, and says when much of a page is not in the reply."""

from collections import Counter
from typing import NamedTuple, Self

from lxml.html import HtmlElement

from seqthink_web.markup.elements import HEADINGS, blank, is_inside, text_length
from seqthink_web.markup.lines import Line, keep_only, lines_of

_DISTINCTIVE_LENGTH = 30


class _Loss(NamedTuple):
    """A loss that is worth a note: so many characters, and so many times what was kept."""

    least_length: int
    least_ratio: float

    def is_reached(self, lost: int, kept: int) -> bool:
        return lost >= self.least_length and lost >= self.least_ratio * kept


_LOSS_OF_TEXT = _Loss(least_length=600, least_ratio=0.6)
_LOSS_WITH_LINKS = _Loss(least_length=3_000, least_ratio=4)
"""Menus are mostly links, and every page has them, so it takes far more of those."""


class Extent(NamedTuple):
    """How much text an element has, in characters without white space."""

    whole: int
    unlinked: int

    @classmethod
    def of(cls, root: HtmlElement) -> Self:
        whole = text_length(root)
        linked_text = "".join(root.xpath(".//a//text()"))
        return cls(whole, unlinked=whole - len("".join(linked_text.split())))


def note_on_omission(visible: Extent, kept: Extent) -> list[str]:
    """One sentence if much of the visible text was not kept, and otherwise none."""
    lost = visible.whole - kept.whole
    lost_text = visible.unlinked - kept.unlinked
    if not _LOSS_OF_TEXT.is_reached(lost_text, kept.whole) and not _LOSS_WITH_LINKS.is_reached(lost, kept.whole):
        return []
    share = min(round(100 * lost / visible.whole), 99)
    return [f"{share}% of the page's visible text is left out as menus, comments or side matter. full: true gives it."]


def drop_repeats(root: HtmlElement) -> None:
    """Empty repeated lines. Carousels and layouts for several screens say things twice, as do the cards of a list."""
    lines = [line for line in lines_of(root) if line.block.tag not in ("td", "th", "pre", "dd", "dt")]
    times_seen: Counter[str] = Counter()
    kept = set()
    for line in lines:
        if _is_worth_saying(line, times_seen[line.text]):
            kept.add(line)
        times_seen[line.text] += 1
    keep_only(kept, lines)
    for image in list(root.iter("img")):
        if is_inside(image, "a", "label"):
            blank(image)


def _is_worth_saying(line: Line, times_seen: int) -> bool:
    """A long line or a link is said once, and a short label twice. Prices and headings may rightly recur."""
    has_number = any(map(str.isdecimal, line.text))
    if len(line.text) >= _DISTINCTIVE_LENGTH or (line.is_mostly_a_link and not has_number):
        return times_seen == 0
    return has_number or line.block.tag in HEADINGS or times_seen < 2
