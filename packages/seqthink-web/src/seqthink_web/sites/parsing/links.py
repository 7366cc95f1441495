"""The links of a page, each with the words that describe what it leads to."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import urljoin

from lxml.html import HtmlElement

from seqthink_common.text import fold_space
from seqthink_web.sites.addresses.scope import Scope

_LONGEST_LABEL = 300
_MOST_CHILDREN_READ = 20

_WORDS = r"(?<!!)\[([^\[\]\n]{0,300})\]"
_TARGET = r"\(<?([^()\s<>]+)>?(?: [^()\n]*)?\)"
_DESCRIPTION = r"(?::| [-–—]) ([^\[\n]*)"
_MARKDOWN_LINK = re.compile(rf"{_WORDS}{_TARGET}(?:{_DESCRIPTION})?")
_SAYS_NOTHING = re.compile(r"\W*(?:prev|previous|next|up|home|top|here|back|more|read more|\d*)\W*", re.IGNORECASE)


class Link(NamedTuple):
    address: str
    """As it was written."""
    words: str


def html_links(page: HtmlElement) -> Iterator[Link]:
    """The links and frames that lead to other pages, and that a program may follow."""
    for link in page.iter("a", "frame", "iframe"):
        address = link.get("href") or link.get("src")
        if address and not address.startswith("#") and "nofollow" not in link.get("rel", ""):
            yield Link(address, _words_around(link))


def markdown_links(text: str) -> Iterator[Link]:
    """The links of Markdown text, each with any description after it.

    >>> list(markdown_links("- [Knots](/knots.md): how to tie them"))
    [Link(address='/knots.md', words='Knots how to tie them')]
    """
    for words, address, description in _MARKDOWN_LINK.findall(text):
        yield Link(address, f"{words} {description}")


def absolute(address: str, base: str) -> str:
    """An address as it reads from `base`. Empty if it is malformed."""
    try:
        return urljoin(base, address.strip())
    except ValueError:
        return ""


def all_absolute(addresses: Iterable[str], base: str) -> list[str]:
    """The addresses as they read from `base`, without those that are malformed."""
    return list(filter(None, (absolute(address, base) for address in addresses)))


def links_in_scope(links: Iterable[Link], base: str, scope: Scope) -> dict[str, list[str]]:
    """The pages of the site that the links lead to, each with the distinct words of its links."""
    labels_of_address: dict[str, dict[str, None]] = {}  # An index has thousands of links to a few addresses.
    for address, words in links:
        labels = labels_of_address.setdefault(address.partition("#")[0], {})
        if not _SAYS_NOTHING.fullmatch(words):
            labels[fold_space(words)[:_LONGEST_LABEL]] = None
    labels_of_page: dict[str, list[str]] = {}
    for address, labels in labels_of_address.items():
        page = scope.page_address(absolute(address, base))
        if page:
            labels_of_page.setdefault(page, []).extend(labels)
    return labels_of_page


def _words_around(link: HtmlElement) -> str:
    """A link's words. In an index or a table of contents, the term or the summary beside it is added."""
    words = link.text_content()
    item = next(link.iterancestors("li", "dt", "p"), None)
    if item is None or item.tag == "p":
        return words
    beside = "".join(_text_outside_links(item))
    if len(beside) >= _LONGEST_LABEL // 2:
        return words
    return f"{words} {beside}"


def _text_outside_links(element: HtmlElement) -> Iterator[str]:
    yield element.text or ""
    for child in element[:_MOST_CHILDREN_READ]:
        if child.tag not in ("a", "ul", "ol", "dl"):
            yield from _text_outside_links(child)
        yield child.tail or ""
