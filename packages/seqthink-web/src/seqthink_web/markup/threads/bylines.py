"""Finds who wrote a post and when, in markup of any make."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.text import fold_space
from seqthink_web.markup.elements import class_words

LONGEST_NAME = 40

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_UNIT = r"(?:s|mo?|h|d|w|y|sec|min|hr|yr|second|minute|hour|day|week|month|year)s?\.?"
_DATE_FORMS = (
    rf"{_MONTH} {_DAY},? (?:\d{{4}}|'\d\d)",  # March 4th, 2026
    rf"{_DAY}[ -]{_MONTH},?[ -]'?\d{{2,4}}",  # 4 Mar 26
    rf"{_MONTH} {_DAY}(?=,| at|$)",  # March 4 at noon
    r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?",  # 2026-03-04
    r"\d\d?[-/]\d\d?[-/]\d{2,4}",  # 3/4/26
    r"\d\d?\.\d\d?\.\d{4}",  # 4.3.2026
    rf"(?:\d+|an?) ?{_UNIT} ago",
    r"(?:today|yesterday)(?=,? (?:at )?\d)",
)
_DATE = re.compile(rf"\b(?:{'|'.join(_DATE_FORMS)})(?!\d)", re.IGNORECASE)
_MAYBE_DATE = re.compile(r"\d|ago")  # Far quicker to look for.
_YEAR = re.compile(r"\d{4}")
_CLOCK = re.compile(r"\d:\d\d")
_OTHER_EVENT = re.compile(r"join|regist|since|edit|modified|updated|last (?:seen|active|visit)", re.IGNORECASE)

_PEOPLE_FOLDER = r"(?:^|/)(?:u|users?|members?|profiles?|people|author)(?:list)?(?:/|\.php|\?|-)"
_PROFILE_ADDRESS = re.compile(rf"{_PEOPLE_FOLDER}|/[~@]\w|=profile")
_AUTHOR_WORDS = {"author", "username", "user", "poster", "nickname", "creator", "commenter"}
_LONGEST_BYLINE = 70
_MOST_CHILDREN_OF_A_BYLINE = 7


class Doubt(IntEnum):
    """How unsure it is that a name or a date is that of the post beside it."""

    NONE = 0
    SLIGHT = 1
    SOME = 2
    MUCH = 3


class Mark(NamedTuple):
    """A name or a date that an element gives."""

    doubt: Doubt
    text: str


@dataclass(frozen=True)
class Byline:
    author: str = ""
    date: str = ""
    is_accepted: bool = False
    score: str = ""

    @property
    def heading(self) -> str:
        """The words above the post.

        >>> Byline("wren", "2026-03-04", is_accepted=True, score="7").heading
        'wren · 2026-03-04 · score 7 · Accepted answer'
        """
        parts = [self.author, self.date]
        if self.score:
            parts.append(f"score {self.score}")
        if self.is_accepted:
            parts.append("Accepted answer")
        return " · ".join(filter(None, parts)) or "Post"


class Bylines:
    """The names and dates of a page. Those in a quotation belong to the post that is quoted, and are left out."""

    def __init__(self, body: HtmlElement) -> None:
        self.authors: dict[HtmlElement, Mark] = {}
        self.dates: dict[HtmlElement, Mark] = {}
        walk = etree.iterwalk(body, events=("start",))
        for _, element in walk:
            if element.tag in ("blockquote", "pre", "nav") or "quote" in class_words(element):
                walk.skip_subtree()
                continue
            if author := _author(element):
                self.authors[element] = author
            if date := _date(element):
                self.dates[element] = date
        self.authors_in = count_inside(self.authors)
        self.dates_in = count_inside(self.dates)

    def given_by(self, elements: list[HtmlElement]) -> Byline:
        """The surest author and date that these elements give, and of equally sure ones the first."""
        return Byline(_surest(self.authors, elements), _surest(self.dates, elements))


def count_inside(elements: Iterable[HtmlElement]) -> Counter[HtmlElement]:
    """For each element of the page, how many of `elements` it is or holds."""
    counts: Counter[HtmlElement] = Counter()
    for element in elements:
        counts.update((element, *element.iterancestors()))
    return counts


def _surest(marks: dict[HtmlElement, Mark], elements: list[HtmlElement]) -> str:
    found = [marks[element] for element in elements if element in marks]
    if not found:
        return ""
    return min(found, key=lambda mark: mark.doubt).text


def _author(element: HtmlElement) -> Mark | None:
    """The person whom an element names, if its attributes say that it names one."""
    if not element.attrib:
        return None
    stated = element.get("data-author") or element.get("author")
    if stated and not stated.isdecimal():
        return Mark(Doubt.NONE, fold_space(stated)[:LONGEST_NAME])
    is_named = bool(class_words(element) & _AUTHOR_WORDS)
    if element.get("itemprop") in ("author", "creator") or element.get("rel") == "author":
        holder = next((part for part in element.iter() if part.get("itemprop") == "name"), element)
        return _name(Doubt.NONE, holder.get("content") or holder.text_content())
    if is_named:
        return _name(Doubt.SLIGHT if element.tag == "a" else Doubt.MUCH, element.text_content())
    if element.tag == "a" and _PROFILE_ADDRESS.search(element.get("href", "")):
        return _name(Doubt.SOME, element.text_content())
    return None


def _name(doubt: Doubt, text: str) -> Mark | None:
    """The text as a mark, if it can be a name."""
    name = fold_space(text)
    if 1 < len(name) <= LONGEST_NAME and any(map(str.isalpha, name)) and not _DATE.search(name):
        return Mark(doubt, name)
    return None


def _date(element: HtmlElement) -> Mark | None:
    """The day of posting that an element gives. It is as the page shows it, unless only the markup has the year."""
    is_declared = element.get("itemprop") in ("dateCreated", "datePublished")
    stated = element.get("datetime")
    if is_declared:
        stated = stated or element.get("content")
    text = element.text_content() if stated else _own_text(element)
    shown = _date_in(text)
    if not shown and not stated:
        return None
    date = shown
    if not _YEAR.search(shown):
        date = _date_in(stated or element.get("title", "")) or shown or fold_space(text)
    if is_declared:
        return Mark(Doubt.NONE, date)
    if _is_another_event(element):
        return None
    has_time = stated or _CLOCK.search(text)
    return Mark(Doubt.SLIGHT if has_time else Doubt.SOME, date[:LONGEST_NAME])


def _date_in(text: str) -> str:
    """The first date in a text that is short enough to be a byline, or nothing.

    >>> _date_in("Posted Mar 4th, 2026 at 10:15"), _date_in("wren, 3 days ago"), _date_in("version 1.2")
    ('Mar 4th, 2026', '3 days ago', '')
    """
    if not _MAYBE_DATE.search(text):
        return ""
    text = fold_space(text)
    date = _DATE.search(text) if len(text) <= _LONGEST_BYLINE else None
    return date[0] if date else ""


def _own_text(element: HtmlElement) -> str:
    """The text that is directly in an element, between its children."""
    text = element.text or ""
    if len(element) <= _MOST_CHILDREN_OF_A_BYLINE:
        text += " ".join(child.tail or "" for child in element)
    return text


def _is_another_event(element: HtmlElement) -> bool:
    """Whether a date is labelled as the day on which the author joined, or on which the post was changed."""
    previous = element.getprevious()
    parent = element.getparent()
    label = ""
    if previous is None and parent is not None:
        label = parent.text or ""
    elif previous is not None and previous.tag in ("dt", "span", "b", "strong"):
        label = previous.text_content()
    return bool(_OTHER_EVENT.search(f"{label[-30:]} {element.text or ''} {element.get('class', '')}"))
