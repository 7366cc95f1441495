"""Small questions about elements, and ways to empty them."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from lxml.html import HtmlElement

from seqthink_common.ranking.words import split_names

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {
    *("p", "div", "section", "article", "main", "aside", "header", "footer", "nav", "figure", "figcaption", "body"),
    *("dl", "dt", "dd", "details", "summary", "address", "center", "fieldset", "legend", "form", "hgroup", "hr"),
    *("caption", "tr", "td", "th", "li", "ul", "ol", "menu", "blockquote", "table", "pre", *HEADINGS),
}

_PLAIN_NAME = re.compile(r"[\w-]+")
_CAMEL_CASE = r"[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})*"
_READABLE = re.compile(rf"({_CAMEL_CASE}|[A-Z]+)\d?")


def classes_of(element: HtmlElement) -> list[str]:
    return element.get("class", "").split()


def class_words(element: HtmlElement) -> frozenset[str]:
    """The words in an element's class names."""
    return words_in(element.get("class", ""))


def name_words(element: HtmlElement) -> frozenset[str]:
    """The words in an element's class names and id."""
    return class_words(element) | words_in(element.get("id", ""))


@lru_cache(maxsize=4096)
def words_in(names: str) -> frozenset[str]:
    """The words of class names or of an id, in lower case, and each two in a row joined.

    >>> sorted(words_in("docSide-bar"))
    ['bar', 'doc', 'docside', 'side', 'sidebar']

    A utility class mentions things that its element is not, and a build tool's hash spells short words by chance.

    >>> sorted(words_in("md:pt-[--navbar-height] has-sidebar css-1ad9k"))
    ['css']
    """
    words: set[str] = set()
    for name in names.split():
        if not _PLAIN_NAME.fullmatch(name) or name.startswith(("has-", "with-", "no-")):
            continue
        parts = []
        for segment in re.split("[-_]", name):
            readable = _READABLE.fullmatch(segment)
            if readable:
                parts += split_names(readable[1]).lower().split()
        words.update(parts)
        words.update(first + second for first, second in pairwise(parts))
    return frozenset(words)


def text_length(element: HtmlElement) -> int:
    """The number of characters in an element, without white space."""
    return len("".join(element.text_content().split()))


def link_share(element: HtmlElement) -> float:
    """The part of an element's text that is in links, from 0 to 1."""
    linked = sum(text_length(link) for link in element.iter("a") if link.get("href"))
    return linked / (text_length(element) or 1)


def unlinked_length(element: HtmlElement) -> float:
    """The number of characters in an element that are outside links."""
    return text_length(element) * (1 - link_share(element))


def text_before(element: HtmlElement) -> str:
    """The nearest text before an element on its line, looking out of any inline wrappers. Empty at a line's start."""
    text = ""
    for parent in element.iterancestors():
        previous = element.getprevious()
        if previous is not None:
            return _inline_text(previous) + (previous.tail or "") + text
        text = (parent.text or "") + text
        if text.strip() or parent.tag in BLOCKS:
            break
        element = parent
    return text


def text_after(element: HtmlElement) -> str:
    """The nearest text after an element on its line, looking out of any inline wrappers. Empty at a line's end."""
    text = ""
    for parent in element.iterancestors():
        text += element.tail or ""
        following = element.getnext()
        if following is not None:
            return text + _inline_text(following)
        if text.strip() or parent.tag in BLOCKS:
            break
        element = parent
    return text


def _inline_text(element: HtmlElement) -> str:
    if element.tag in BLOCKS or element.tag == "button":
        return ""
    return element.text_content()


def contains(element: HtmlElement, *tags: str) -> bool:
    """Whether the element, or one inside it, has one of these tags."""
    return next(element.iter(*tags), None) is not None


def is_inside(element: HtmlElement, *tags: str) -> bool:
    """Whether an ancestor of the element has one of these tags."""
    return next(element.iterancestors(*tags), None) is not None


def blank(element: HtmlElement) -> None:
    """Empty an element, leaving a place that a fragment can lead to. Unlike removal, this takes constant time."""
    name = element.get("id")
    element.clear(keep_tail=True)
    element.tag = "span"
    if name:
        element.set("id", name)


def prune(root: HtmlElement, is_unwanted: Callable[[HtmlElement], bool]) -> None:
    """Blank each unwanted element under `root`. What is inside one is not asked about."""
    pending = list(root)
    while pending:
        element = pending.pop()
        if is_unwanted(element):
            blank(element)
        else:
            pending.extend(element)


def replace_with(element: HtmlElement, tag: str, text: str) -> None:
    """Turn an element into a `tag` that holds only `text`. It keeps its id."""
    blank(element)
    element.tag = tag
    element.text = text
