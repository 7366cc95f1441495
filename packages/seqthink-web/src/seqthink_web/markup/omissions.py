"""Leaves out what a page repeats, and says when much of a page is not in the reply."""

from collections import Counter
from typing import NamedTuple, Self

from lxml.html import HtmlElement

from seqthink_web.markup.elements import HEADINGS, blank, is_inside, text_length
from seqthink_web.markup.lines import Line, keep_only, lines_of

_WORTH_A_NOTE = 600
_DISTINCTIVE = 30


class Extent(NamedTuple):
    """In characters, without white space."""

    whole: int
    unlinked: int

    @classmethod
    def of(cls, root: HtmlElement) -> Self:
        whole = text_length(root)
        return cls(whole, whole - len("".join("".join(root.xpath(".//a//text()")).split())))


def left_out(visible: Extent, kept: Extent) -> list[str]:
    """Menus are mostly links, and every page has them, so they count for less."""
    lost, lost_text = visible.whole - kept.whole, visible.unlinked - kept.unlinked
    if lost_text < max(0.6 * kept.whole, _WORTH_A_NOTE) and lost < max(4 * kept.whole, 5 * _WORTH_A_NOTE):
        return []
    share = min(round(100 * lost / visible.whole), 99)
    return [f"{share}% of the page's visible text is left out as menus, comments or side matter. full: true gives it."]


def drop_repeats(root: HtmlElement) -> None:
    """Carousels and layouts for several screens say things twice, and every card of a list has the same link."""
    lines = [line for line in lines_of(root) if line.block.tag not in ("td", "th", "pre", "dd", "dt")]
    counts: Counter[str] = Counter()
    kept = set()
    for line in lines:
        has_number = any(map(str.isdecimal, line.text))
        is_telling = len(line.text) >= _DISTINCTIVE or (line.is_mostly_a_link and not has_number)
        if counts[line.text] < (1 if is_telling else len(lines) if has_number or line.block.tag in HEADINGS else 2):
            kept.add(line)
        counts[line.text] += 1
    keep_only({line for line in kept if not _is_a_control(line)}, lines)
    for image in list(root.iter("img")):
        if is_inside(image, "a", "label"):
            blank(image)


def _is_a_control(line: Line) -> bool:
    holders = (element for element, slot in line.slots if slot == "text")
    return not line.is_sentence and any(
        one.tag in ("label", "legend") or is_inside(one, "label", "fieldset") for one in holders
    )
