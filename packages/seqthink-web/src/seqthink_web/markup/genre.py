"""Tells a technical page, which is kept nearly whole, from one that may be an article."""

import re
from itertools import islice
from urllib.parse import urlsplit

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.markup.chrome import is_hidden, is_in_a_comment
from seqthink_web.markup.elements import text_length
from seqthink_web.markup.metadata import Metadata

_LARGEST_ARTICLE = 30_000
"""In elements. trafilatura's time grows faster than the page, and nothing this large is an article."""
_LEAST_INLINE_CODE = 5
_SCRIPTS_OF_A_PUBLISHER = 5

_DOCUMENTATION_HOST = r"^(?:docs?|developers?|devdocs|api|learn|manual|man\d?)\.|\.readthedocs\."
_DOCUMENTATION_FOLDER = r"/(?:docs?|documentation|manual|reference|api)/"
_DOCUMENTATION_ADDRESS = re.compile(f"{_DOCUMENTATION_HOST}|{_DOCUMENTATION_FOLDER}")
_HAS_HEADING_THAT_LINKS_TO_ITSELF = etree.XPath(
    "boolean((//h1 | //h2 | //h3)//a[starts-with(@href, '#')][substring(@href, 2) = ancestor::*[position() < 4]/@id])"
)


def is_technical(page: HtmlElement, about: Metadata, url: str) -> bool:
    """Whether a page has code, or the generator, address or looks of a manual."""
    if about.is_generated_manual or _has_code(page) or _has_address_of_a_manual(url):
        return True
    if int(page.xpath("count(//*)")) > _LARGEST_ARTICLE:
        return True
    if about.says_it_is_an_article:
        return False
    has_scripts_of_a_publisher = about.scripts >= _SCRIPTS_OF_A_PUBLISHER and about.loads_foreign_scripts
    return not has_scripts_of_a_publisher or bool(_HAS_HEADING_THAT_LINKS_TO_ITSELF(page))


def _has_address_of_a_manual(url: str) -> bool:
    """Whether the host or a folder is named for documentation.

    >>> _has_address_of_a_manual("https://docs.example.org/"), _has_address_of_a_manual("https://example.org/api/v2")
    (True, True)
    >>> _has_address_of_a_manual("https://example.org/news/docs-strike")
    False
    """
    address = urlsplit(url)
    return bool(_DOCUMENTATION_ADDRESS.search(f"{address.hostname}{address.path}"))


def _has_code(page: HtmlElement) -> bool:
    """Whether the author wrote a block of code, or five inline pieces. Data kept in a hidden element is no code."""
    if any(map(_is_by_the_author, page.iter("pre"))):
        return True
    pieces = (code for code in page.iter("code", "tt") if not is_hidden(code) and _is_by_the_author(code))
    return len(list(islice(pieces, _LEAST_INLINE_CODE))) == _LEAST_INLINE_CODE


def _is_by_the_author(code: HtmlElement) -> bool:
    return text_length(code) > 0 and not is_in_a_comment(code)
