"""Finds who wrote a post and when, in markup of any make."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.text import fold_space
from seqthink_web.markup.elements import words_in

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = re.compile(
    rf"\b(?:{_MONTH} {_DAY},? (?:\d{{4}}|'\d\d)|{_DAY}[ -]{_MONTH},?[ -]'?\d{{2,4}}|{_MONTH} {_DAY}(?=,| at|$)"
    r"|\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/]\d\d?[-/]\d{2,4}|\d\d?\.\d\d?\.\d{4}"
    r"|(?:\d+|an?) ?(?:s|mo?|h|d|w|y|sec|min|hr|yr|second|minute|hour|day|week|month|year)s?\.? ago"
    r"|(?:today|yesterday)(?=,? (?:at )?\d))(?!\d)",
    re.IGNORECASE,
)
_MAYBE_DATE = re.compile(r"\d|ago")
_YEAR = re.compile(r"\d{4}")
_CLOCK = re.compile(r"\d:\d\d")
_OTHER_EVENT = re.compile(r"join|regist|since|edit|modified|updated|last (?:seen|active|visit)", re.IGNORECASE)
_PROFILE = re.compile(r"(?:^|/)(?:u|users?|members?|profiles?|people|author)(?:list)?(?:/|\.php|\?|-)|/[~@]\w|=profile")
_AUTHOR_WORDS = {"author", "username", "user", "poster", "nickname", "creator", "commenter"}
_LONGEST_NAME = 40
_LONGEST_BYLINE = 70

Marks = dict[HtmlElement, tuple[int, str]]
"""For each element that may give a name or a date: how sure that is, 0 being surest, and the text."""


@dataclass(frozen=True)
class Byline:
    author: str = ""
    date: str = ""
    is_accepted: bool = False
    score: str = ""

    @property
    def heading(self) -> str:
        accepted, score = "Accepted answer" * self.is_accepted, self.score and f"score {self.score}"
        return " · ".join(filter(None, [self.author, self.date, score, accepted])) or "Post"


class Bylines:
    """The names and dates of a page. Those in a quotation belong to the post that is quoted."""

    def __init__(self, body: HtmlElement) -> None:
        self.authors: Marks = {}
        self.dates: Marks = {}
        walk = etree.iterwalk(body, events=("start",))
        for _, element in walk:
            if element.tag in ("blockquote", "pre", "nav") or "quote" in words_in(element.get("class", "")):
                walk.skip_subtree()
                continue
            if author := _author(element):
                self.authors[element] = author
            if date := _date(element):
                self.dates[element] = date
        self.authors_in = count_inside(self.authors)
        self.dates_in = count_inside(self.dates)

    def read(self, elements: list[HtmlElement]) -> tuple[str, str]:
        """The surest author and date that these elements give, and of those the first."""

        def best(marks: Marks) -> str:
            found = (marks[element] for element in elements if element in marks)
            return min(found, key=lambda mark: mark[0], default=(0, ""))[1]

        return best(self.authors), best(self.dates)


def count_inside(elements: Iterable[HtmlElement]) -> Counter[HtmlElement]:
    """How many of them each element of the page is or holds."""
    return Counter(outer for element in elements for outer in (element, *element.iterancestors()))


def _author(element: HtmlElement) -> tuple[int, str] | None:
    attributes = element.attrib
    if not attributes:
        return None
    name = attributes.get("data-author") or attributes.get("author")
    if name and not name.isdecimal():
        return 0, fold_space(name)[:_LONGEST_NAME]
    if attributes.get("itemprop") in ("author", "creator") or attributes.get("rel") == "author":
        part = next((part for part in element.iter() if part.get("itemprop") == "name"), element)
        rank, name = 0, part.get("content") or part.text_content()
    else:
        is_named = not _AUTHOR_WORDS.isdisjoint(words_in(attributes.get("class", "")))
        is_profile = element.tag == "a" and bool(_PROFILE.search(attributes.get("href", "")))
        if not (is_named or is_profile):
            return None
        rank, name = (3 - 2 * is_named if element.tag == "a" else 4), element.text_content()
    name = fold_space(name)
    is_name = 1 < len(name) <= _LONGEST_NAME and any(map(str.isalpha, name)) and not _DATE.search(name)
    return (rank, name) if is_name else None


def _date(element: HtmlElement) -> tuple[int, str] | None:
    """As the page shows it, unless that lacks the year and the markup has it."""
    stated = element.get("datetime")
    if is_declared := element.get("itemprop") in ("dateCreated", "datePublished"):
        stated = stated or element.get("content")
    own = element.text_content() if stated else _own_text(element)
    if not stated and (len(own) > 4 * _LONGEST_BYLINE or not _MAYBE_DATE.search(own)):
        return None
    own = fold_space(own)
    shown = _DATE.search(own) if len(own) <= _LONGEST_BYLINE else None
    if not (shown or stated):
        return None
    exact = _DATE.search(stated or element.get("title", ""))
    date = shown[0] if shown and (_YEAR.search(shown[0]) or not exact) else exact[0] if exact else own
    if is_declared:
        return 0, date
    if _is_another_event(element):
        return None
    return 1 if stated or _CLOCK.search(own) else 2, date[:_LONGEST_NAME]


def _own_text(element: HtmlElement) -> str:
    text = element.text or ""
    return text + " ".join(child.tail or "" for child in element) if 0 < len(element) < 8 else text


def _is_another_event(element: HtmlElement) -> bool:
    """The day on which the author joined, or on which the post was changed."""
    previous, parent = element.getprevious(), element.getparent()
    label = "" if previous is None or previous.tag not in ("dt", "span", "b", "strong") else previous.text_content()
    if parent is not None and previous is None:
        label = parent.text or ""
    return bool(_OTHER_EVENT.search(f"{label[-30:]} {element.text or ''} {element.get('class', '')}"))
