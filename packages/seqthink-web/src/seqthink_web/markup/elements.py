"""Small questions about elements."""

import re
from collections.abc import Callable
from functools import lru_cache

from lxml.html import HtmlElement

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {
    *("p", "div", "section", "article", "main", "aside", "header", "footer", "nav", "figure", "figcaption", "body"),
    *("dl", "dt", "dd", "details", "summary", "address", "center", "fieldset", "legend", "form", "hgroup", "hr"),
    *("caption", "tr", "td", "th", "li", "ul", "ol", "menu", "blockquote", "table", "pre", *HEADINGS),
}

_PLAIN_NAME = re.compile(r"[\w-]+")
# Build tools append hashes, as in `css-1ad9k` and `sc-bdAdXq`, and these spell short words by chance.
_READABLE = re.compile(r"(?:[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})*|[A-Z]+)\d?")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def classes_of(element: HtmlElement) -> list[str]:
    return element.get("class", "").split()


@lru_cache(maxsize=4096)
def words_in(names: str) -> frozenset[str]:
    """The words of class names or an id, and each two in a row: `docSide-bar` has doc, side, bar, docside, sidebar."""
    words: set[str] = set()
    for name in names.split():
        # Utility classes such as `md:pt-[--navbar-height]` mention things that the element is not.
        if _PLAIN_NAME.fullmatch(name) and not name.startswith(("has-", "with-", "no-")):
            segments = filter(_READABLE.fullmatch, re.split("[-_]", name))
            parts = [part.lower() for segment in segments for part in _NAME_PART.findall(segment)]
            words.update(parts, map(str.__add__, parts, parts[1:]))
    return frozenset(words)


def text_length(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def link_share(element: HtmlElement) -> float:
    """The part of its text that is in links."""
    return sum(text_length(link) for link in element.iter("a") if link.get("href")) / (text_length(element) or 1)


def contains(element: HtmlElement, *tags: str) -> bool:
    return next(element.iter(*tags), None) is not None


def is_inside(element: HtmlElement, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def blank(element: HtmlElement) -> None:
    """Leave nothing but a place that a fragment can lead to. Unlike removal, this takes constant time."""
    name = element.get("id")
    element.clear(keep_tail=True)
    element.tag = "span"
    if name:
        element.set("id", name)


def prune(root: HtmlElement, is_unwanted: Callable[[HtmlElement], bool]) -> None:
    pending = list(root)
    while pending:
        if is_unwanted(element := pending.pop()):
            blank(element)
        else:
            pending.extend(element)


def replace_with(element: HtmlElement, tag: str, text: str) -> None:
    blank(element)
    element.tag, element.text = tag, text
