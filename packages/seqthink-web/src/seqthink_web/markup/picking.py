"""Asks trafilatura which text is a page's article, and finds that text again among the page's lines."""

import copy
import re
import warnings
from collections import Counter
from itertools import chain

from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.text import UNSPACED_LETTERS
from seqthink_web.markup.elements import blank, contains
from seqthink_web.markup.lines import Line, common_ancestor, lines_inside

_WORD = re.compile(rf"[{UNSPACED_LETTERS}]|[^\W{UNSPACED_LETTERS}]+")
"""A word as it is written, and in Chinese or Japanese a single character."""
_WORDS_IN_A_RUN = 4
_SHARE_OF_RUNS = 0.6
_DISTINCTIVE_LENGTH = 40
"""A shorter line may as well be an entry of a menu."""


def picked_lines(body: HtmlElement, lines: list[Line], url: str) -> list[Line]:
    """Those of the body's lines that trafilatura takes for the article, in order. The page is left as it is."""
    wanted = _WantedText(article_text(body, url))
    long_lines = [line for line in lines if len(line.text) >= _DISTINCTIVE_LENGTH and wanted.take(line.text)]
    if not long_lines:
        return []
    picked = set(long_lines)
    for line in lines_inside(common_ancestor(long_lines[0], long_lines[-1]), lines):
        if len(line.text) < _DISTINCTIVE_LENGTH and wanted.take(line.text):
            picked.add(line)
    return [line for line in lines if line in picked]


def article_text(body: HtmlElement, url: str) -> str:
    """The article as plain text, with a line for each block. Empty when trafilatura finds none."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Its downloader, which is not used, misses an optional package.
        import trafilatura

    page = body.makeelement("html")
    page.append(copy.deepcopy(body))
    # It copies and searches the page many times, so what is never prose goes first.
    etree.strip_elements(page, "meta", "link", with_tail=False)
    for menu in list(page.iter("nav")):
        if not contains(menu, "p", "h1"):
            blank(menu)
    return trafilatura.extract(page, url=url, include_comments=False, favor_precision=True) or ""


class _WantedText:
    """The article's text. Each part can be taken once, so that a teaser or a pull quote does not repeat it."""

    def __init__(self, text: str) -> None:
        lines_and_cells = re.split(r"\n| \| ", text)
        words_by_line = [_WORD.findall(line) for line in lines_and_cells]
        self._lines = Counter(map("".join, words_by_line))
        self._runs = Counter(_runs_of(list(chain.from_iterable(words_by_line))))

    def take(self, text: str) -> bool:
        """Whether `text` is a part of the article that has not been taken yet."""
        words = _WORD.findall(text)
        letters = "".join(words)
        runs = _runs_of(words)
        if letters in self._lines:
            is_wanted = bool(letters) and self._lines[letters] > 0
            self._lines[letters] -= 1
        else:  # trafilatura has split the line, joined it to another, or left a part of it out.
            wanted_runs = sum(self._runs.get(run, 0) > 0 for run in runs)
            is_wanted = wanted_runs > _SHARE_OF_RUNS * len(runs)
        if is_wanted:
            self._runs.subtract(runs)
        return is_wanted


def _runs_of(words: list[str]) -> list[tuple[str, ...]]:
    """Every run of four words in a row."""
    shifted = [words[start:] for start in range(_WORDS_IN_A_RUN)]
    return list(zip(*shifted, strict=False))
