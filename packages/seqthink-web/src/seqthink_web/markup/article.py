"""Articles, where the task is to tell prose from what surrounds it.

trafilatura decides which text is the article. That text is then found again in the page and everything else is
emptied, so that one renderer writes every page, and an article keeps its links, ids and subheadings.
"""

import copy
import re
import warnings
from collections import Counter
from itertools import chain, dropwhile, islice, pairwise, takewhile

from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.text import UNSPACED_LETTERS, fold_space
from seqthink_web.markup.elements import HEADINGS, blank, is_inside, words_in
from seqthink_web.markup.lines import Line, common_ancestor, keep_only, length_of, lines_of
from seqthink_web.markup.parsing import parse

_RUN = 4
"""Texts are matched by runs of this many words."""
_DISTINCTIVE = 40
"""With fewer letters than this, a line may as well be an entry of a menu."""
_LEAST_PROSE = 0.6
_LEAST, _LEAST_WHEN_DECLARED = (0.8, 0.3), (0.3, 0.08)
"""An article's share of the page's prose, and of all its text. With less, it is a part of another kind of page."""
_ONE_PARAGRAPH = 200
_WORD = re.compile(rf"[{UNSPACED_LETTERS}]|[^\W{UNSPACED_LETTERS}]+")
"""In Chinese and Japanese, a character."""
_CAPTION = {"caption", "credit", "figcaption"}


def article_text(page: HtmlElement, url: str) -> str:
    """Plain text, a line for each block; empty when no article is found. The page is left as it is."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Its downloader, which is not used, misses an optional package.
        import trafilatura

    document = page.makeelement("html")
    document.append(copy.deepcopy(page))
    return trafilatura.extract(document, url=url, include_comments=False, favor_precision=True, fast=True) or ""


def isolate_article(root: HtmlElement, text: str, *, is_declared: bool) -> HtmlElement | None:
    """The element that holds `text`, emptied of all else. None, with nothing changed, if the page is no article."""
    lines = lines_of(root)
    wanted = _Wanted(text)
    kept = {line for line in lines if len(line.text) >= _DISTINCTIVE and wanted.take(line.text)}
    if not kept:
        return None
    kept |= _continuations(lines, kept)
    of_prose, of_text = _LEAST_WHEN_DECLARED if is_declared else _LEAST
    prose, whole = length_of(line for line in lines if line.is_prose), sum(len(line.text) for line in lines)
    if length_of(kept) < max(of_prose * prose, of_text * whole):
        return None
    root = common_ancestor([line.block for line in lines if line in kept])
    inside = set(root.iter())
    lines = [line for line in lines if line.block in inside]
    kept |= {line for line in lines if len(line.text) < _DISTINCTIVE and wanted.take(line.text)}
    kept = _with_their_structure(lines, _without_asides(kept))
    if (first := next((line for line in lines if line in kept), None)) and first.block.tag == "h1":
        kept.remove(first)  # The headline is given as the title.
    keep_only(kept, lines)
    for image in list(root.iter("img")):
        blank(image)
    return root


def stated_article(body: HtmlElement, text: str) -> HtmlElement | None:
    """The text of the page's metadata, when the page itself shows little of it."""
    if len(text) < 2 * _ONE_PARAGRAPH or len(text) < 3 * length_of(line for line in lines_of(body) if line.is_prose):
        return None
    root = body.makeelement("div")
    for line in parse(text)[0].text_content().splitlines():
        etree.SubElement(root, "p").text = "".join(filter(str.isprintable, fold_space(line)))
    return root


def _continuations(lines: list[Line], kept: set[Line]) -> set[Line]:
    """What trafilatura misses: further blocks of the same make, and sections that stand before its choice."""
    makes: Counter[tuple[object, ...]] = Counter()
    for line in kept:
        makes[_make_of(line.block)] += len(line.text)
    seen = {line.text for line in kept}
    found = {
        line
        for line in lines
        if makes[_make_of(line.block)] > _ONE_PARAGRAPH
        and (line.is_sentence or (line.block.tag == "li" and not line.is_mostly_a_link))
    }
    before = list(takewhile(lambda line: line not in kept, lines))
    sections = dropwhile(lambda line: line.block.tag not in HEADINGS[1:], before)
    found |= {line for line in sections if line.is_prose and line.block.tag == "p"}
    return set({line.text: line for line in found if line.text not in seen}.values())


def _make_of(block: HtmlElement) -> tuple[object, ...]:
    return tuple((one.tag, one.get("class")) for one in (block, *islice(block.iterancestors(), 2)))


class _Wanted:
    """The article's text. Each part can be taken once, so that a teaser or a pull quote does not repeat it."""

    def __init__(self, text: str) -> None:
        lines = [_WORD.findall(cell) for line in text.split("\n") for cell in line.split(" | ")]
        self._lines = Counter(map("".join, lines))
        self._runs = Counter(_runs(list(chain.from_iterable(lines))))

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
        return is_wanted


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(_RUN)), strict=False)) if len(words) >= _RUN else []


def _without_asides(lines: set[Line]) -> set[Line]:
    """In a gallery or a round-up of links, they are the article."""
    prose = {line for line in lines if not _is_aside(line)}
    is_mostly_prose = sum(len(line.text) for line in prose) > _LEAST_PROSE * sum(len(line.text) for line in lines)
    return prose if is_mostly_prose else lines


def _is_aside(line: Line) -> bool:
    """The caption of a picture, or a plug for another article."""
    block = line.block
    if block.tag == "figcaption" or is_inside(block, "figcaption"):
        return True
    parent = block.getparent()
    if words_in(f"{block.get('class', '')} {'' if parent is None else parent.get('class', '')}") & _CAPTION:
        return True
    is_plug = line.is_mostly_a_link and block.tag in ("p", "div") and line.linked > 25 and "://" not in line.text
    return is_plug and not line.text.rstrip("\"'”’").endswith(".")  # A headline has no full stop.


def _with_their_structure(lines: list[Line], kept: set[Line]) -> set[Line]:
    """Adds the subheadings above what is kept, and the rest of each table row that has begun."""
    from_first = list(dropwhile(lambda line: line not in kept, lines))
    for following, line in pairwise(reversed(from_first)):  # Backwards, since a heading may lead to another.
        is_heading = line.block.tag in HEADINGS or is_inside(line.block, *HEADINGS)
        if is_heading and following in kept and (not line.is_mostly_a_link or _is_sibling(line, following)):
            kept.add(line)
    rows = {line.block.getparent() for line in kept if line.block.tag in ("td", "th") and len(line.text) < 200}
    return kept | {line for line in lines if line.block.getparent() in rows}


def _is_sibling(line: Line, other: Line) -> bool:
    return line.block.getparent() is other.block.getparent()
