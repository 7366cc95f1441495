"""The links of a page, each with the words that describe what it leads to."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from urllib.parse import urljoin

from lxml.html import HtmlElement

from seqthink_common.text import fold_space
from seqthink_web.sites.scope import Scope

Link = tuple[str, str]
"""An address as it was written, and its words."""

_LONGEST_LABEL = 300
_ITEMS = ("li", "dt")
_LISTS = ("ul", "ol", "dl")
_MARKDOWN_LINK = re.compile(
    r"(?<!!)\[([^\[\]\n]{0,300})\]\(<?([^()\s<>]+)>?(?: [^()\n]*)?\)(?:(?::| [-–—]) ([^\[\n]*))?"
)
_SAYS_NOTHING = re.compile(r"\W*(?:prev|previous|next|up|home|top|here|back|more|read more|\d*)\W*", re.IGNORECASE)


def html_links(page: HtmlElement) -> Iterator[Link]:
    for link in page.iter("a", "frame", "iframe"):
        address = link.get("href") or link.get("src")
        if address and not address.startswith("#") and "nofollow" not in link.get("rel", ""):
            yield address, _words_around(link)


def markdown_links(text: str) -> Iterator[Link]:
    for words, address, description in _MARKDOWN_LINK.findall(text):
        yield address, f"{words} {description}"


def absolute(addresses: Iterable[str], base: str) -> Iterator[str]:
    for address in addresses:
        with contextlib.suppress(ValueError):
            yield urljoin(base, address.strip())


def links_in_scope(links: Iterable[Link], base: str, scope: Scope) -> dict[str, list[str]]:
    written: dict[str, dict[str, None]] = {}
    for address, words in links:
        labels = written.setdefault(address.partition("#")[0], {})
        if not _SAYS_NOTHING.fullmatch(words):
            labels[fold_space(words)[:_LONGEST_LABEL]] = None
    found: dict[str, list[str]] = {}
    for address, labels in written.items():
        for page in filter(None, map(scope.page_address, absolute([address], base))):
            found.setdefault(page, []).extend(labels)
    return found


def _words_around(link: HtmlElement) -> str:
    """In an index or a table of contents, the term or the summary often stands beside the link."""
    words = link.text_content()
    item = next(link.iterancestors(*_ITEMS, "p"), None)
    if item is None or item.tag == "p":
        return words
    beside = "".join(_text_outside_links(item))
    return f"{words} {beside}" if len(beside) < _LONGEST_LABEL // 2 else words


def _text_outside_links(element: HtmlElement) -> Iterator[str]:
    yield element.text or ""
    for child in element[:20]:
        if child.tag not in ("a", *_LISTS):
            yield from _text_outside_links(child)
        yield child.tail or ""
