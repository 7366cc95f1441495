"""Articles, where the task is to tell prose from what surrounds it.

trafilatura decides which text is the article. That text is then found again in the page and everything else is
emptied, so that one renderer writes every page, and an article keeps its links, ids and subheadings.
"""

import re
import warnings
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, dropwhile, pairwise

from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.text import UNSPACED_LETTERS
from seqthink_web.markup.elements import BLOCKS, HEADINGS, blank, contains, is_inside, words_in

_RUN = 4
"""Texts are matched by runs of this many words."""
_DISTINCTIVE = 40
"""With fewer letters than this, a line may as well be an entry of a menu."""
_LEAST_FOUND = 0.95
_LEAST_PROSE = 0.6
_WORD = re.compile(rf"[{UNSPACED_LETTERS}]|[^\W{UNSPACED_LETTERS}]+")
"""In Chinese and Japanese, a character."""
_SCRIPT_WITH_TEXT = re.compile("json|math")
_CAPTION = {"caption", "credit", "figcaption"}


@dataclass(eq=False)
class _Line:
    """The text between one block boundary or `<br>` and the next."""

    block: HtmlElement
    slots: list[tuple[HtmlElement, str]] = field(default_factory=list)
    """Each an element, and whether its "text" or its "tail" is meant."""
    linked: int = 0

    @cached_property
    def text(self) -> str:
        return "".join(getattr(element, slot) for element, slot in self.slots).strip()

    @property
    def is_mostly_a_link(self) -> bool:
        return self.linked > 0.7 * len(self.text)


def lighten(page: HtmlElement) -> None:
    """Takes out what is never prose, since trafilatura copies and searches the page many times."""
    for element in list(page.iter("script", "nav")):
        if not _SCRIPT_WITH_TEXT.search(element.get("type", "")) and not contains(element, "p", "h1"):
            element.tag = "style"
    etree.strip_elements(page, "style", "svg", "link", "select", "iframe", with_tail=False)


def article_text(page: HtmlElement, url: str, *, favor_precision: bool) -> str:
    """Plain text, a line for each block; empty when no article is found. The page is left as it is."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Its downloader, which is not used, misses an optional package.
        import trafilatura

    return trafilatura.extract(page, url=url, include_comments=False, favor_precision=favor_precision) or ""


def isolate_article(body: HtmlElement, text: str) -> HtmlElement | None:
    """The element that holds `text`, emptied of all else. None when the text is not in the markup, but in a script."""
    lines = _lines_of(body)
    wanted = _Wanted(text)
    kept = {line for line in lines if len(line.text) >= _DISTINCTIVE and wanted.take(line.text)}
    root = _common_ancestor([line.block for line in lines if line in kept]) if kept else body
    inside = set(root.iter())
    lines = [line for line in lines if line.block in inside]
    kept |= {line for line in lines if len(line.text) < _DISTINCTIVE and wanted.take(line.text)}
    if wanted.found < _LEAST_FOUND * wanted.letters:
        return None
    kept = _with_their_structure(lines, _without_asides(kept))
    if (first := next((line for line in lines if line in kept), None)) and first.block.tag == "h1":
        kept.remove(first)  # The headline is given as the title.
    for line in lines:
        for element, slot in () if line in kept else line.slots:
            setattr(element, slot, " ")
    for image in list(root.iter("img")):
        blank(image)
    return root


class _Wanted:
    """The article's text. Each part can be taken once, so that a teaser or a pull quote does not repeat it."""

    def __init__(self, text: str) -> None:
        lines = [_WORD.findall(cell) for line in text.split("\n") for cell in line.split(" | ")]
        self._lines = Counter(map("".join, lines))
        self._runs = Counter(_runs(list(chain.from_iterable(lines))))
        self.letters = sum(map(len, self._lines.elements()))
        self.found = 0

    def take(self, text: str) -> bool:
        words = _WORD.findall(text)
        letters, runs = "".join(words), _runs(words)
        if letters in self._lines:
            is_wanted = bool(letters) and self._lines[letters] > 0
            self._lines[letters] -= 1
        else:  # trafilatura has split the line, joined it to another, or left a part of it out.
            is_wanted = sum(self._runs.get(run, 0) > 0 for run in runs) > 0.6 * len(runs)
        if is_wanted:
            self._runs.subtract(runs)
            self.found += len(letters)
        return is_wanted


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(_RUN)), strict=False)) if len(words) >= _RUN else []


def _lines_of(body: HtmlElement) -> list[_Line]:
    blocks, links = [body], 0
    lines: list[_Line] = []
    line = None
    for event, element in etree.iterwalk(body, events=("start", "end")):
        tag, is_start = element.tag, event == "start"
        if tag in BLOCKS and is_start:
            blocks.append(element)
        elif tag in BLOCKS:
            blocks.pop()
        elif tag == "a":
            # A heading often links to itself, and an anchor links to nothing.
            links += 0 if element.get("href", "#").startswith("#") else 1 if is_start else -1
        if tag in BLOCKS or tag == "br":
            line = None
        text = element.text if is_start else element.tail
        if not text or (line is None and text.isspace()):
            continue
        if line is None:
            lines.append(line := _Line(blocks[-1]))
        line.slots.append((element, "text" if is_start else "tail"))
        line.linked += len(text.strip()) if links else 0
    return lines


def _common_ancestor(blocks: list[HtmlElement]) -> HtmlElement:
    """Of blocks in the order of the page. It is never a mere part of a list or a table."""
    around_last = {blocks[-1], *blocks[-1].iterancestors()}
    candidates = (outer for outer in (blocks[0], *blocks[0].iterancestors()) if outer in around_last)
    return next(outer for outer in candidates if outer.tag not in ("p", "li", "tr", "tbody"))


def _without_asides(lines: set[_Line]) -> set[_Line]:
    """In a gallery or a round-up of links, they are the article."""
    prose = {line for line in lines if not _is_aside(line)}
    is_mostly_prose = sum(len(line.text) for line in prose) > _LEAST_PROSE * sum(len(line.text) for line in lines)
    return prose if is_mostly_prose else lines


def _is_aside(line: _Line) -> bool:
    """The caption of a picture, or a plug for another article."""
    block = line.block
    if block.tag == "figcaption" or is_inside(block, "figcaption"):
        return True
    parent = block.getparent()
    if words_in(f"{block.get('class', '')} {'' if parent is None else parent.get('class', '')}") & _CAPTION:
        return True
    return line.is_mostly_a_link and block.tag in ("p", "div") and line.linked > 25 and "://" not in line.text


def _with_their_structure(lines: list[_Line], kept: set[_Line]) -> set[_Line]:
    """Adds the subheadings above what is kept, and the rest of each table row that has begun."""
    from_first = list(dropwhile(lambda line: line not in kept, lines))
    for following, line in pairwise(reversed(from_first)):  # Backwards, since a heading may lead to another.
        is_heading = line.block.tag in HEADINGS or is_inside(line.block, *HEADINGS)
        if is_heading and following in kept and not line.is_mostly_a_link:
            kept.add(line)
    rows = {line.block.getparent() for line in kept if line.block.tag in ("td", "th") and len(line.text) < 200}
    return kept | {line for line in lines if line.block.getparent() in rows}
