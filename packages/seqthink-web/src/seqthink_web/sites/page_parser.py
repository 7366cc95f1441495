"""Reads a page for the index. Runs in a worker process."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from seqthink_web.content.conversion import convert
from seqthink_web.content.media import decode, kind_of
from seqthink_web.content.sources import docsify_file
from seqthink_web.documents.document import Download
from seqthink_web.markup.parsing import parse
from seqthink_web.sites.boundary import scope_of
from seqthink_web.sites.links import Link, absolute, html_links, links_in_scope, markdown_links
from seqthink_web.sites.priority import is_index
from seqthink_web.sites.records import Content
from seqthink_web.sites.scope import Scope
from seqthink_web.sites.sections import sections_of

_LINKS_OF_A_LONG_INDEX = 1_000
_LEAST_PROSE = 1_000


@dataclass(frozen=True)
class _Markup:
    text: str
    base: str
    links: list[Link]
    assets: list[str]
    language: str = ""
    is_long_index: bool = False


def survey(download: Download) -> tuple[Scope, Content]:
    """The scope of the site that this page is on, and the page. Raises ToolError."""
    markup = _markup_of(download)
    links = list(absolute((address for address, _ in markup.links), markup.base))
    scope = scope_of(download.url, markup.text, links, list(absolute(markup.assets, markup.base)), markup.language)
    if home := docsify_file(markup.text, download.url, "") if download.media_type == "text/html" else None:
        return scope, Content(moved_to=home)
    return scope, _content(download, markup, scope)


def read_page(download: Download, scope: Scope) -> Content:
    """Empty for a translation, and for a file that is no text. Raises ToolError."""
    markup = _markup_of(download)
    is_translation = markup.language and scope.language and markup.language != scope.language
    return Content() if is_translation or not markup.text else _content(download, markup, scope)


def _content(download: Download, markup: _Markup, scope: Scope) -> Content:
    links = links_in_scope(markup.links, markup.base, scope)
    if markup.is_long_index:  # Converting it would take seconds, and only its links are of use.
        return Content(links=links)
    document = convert(download)
    if document.moved_to:
        return Content(moved_to=next(absolute([document.moved_to], markup.base), None))
    return Content(document.title or "", sections_of(document), links)


def _markup_of(download: Download) -> _Markup:
    kind = kind_of(download.body, download.media_type, download.charset, download.url.partition("?")[0])
    text = "" if kind in ("pdf", "binary") else decode(download.body, download.media_type, download.charset)
    if kind != "html":
        return _Markup(text, download.url, list(markdown_links(text)), [])
    page = parse(text)[0]
    base = next(absolute(page.xpath("//base/@href"), download.url), download.url)
    assets = page.xpath("//script/@src | //link[@rel = 'stylesheet']/@href")
    links = list(html_links(page))
    is_long_index = len(links) > _LINKS_OF_A_LONG_INDEX and is_index(urlsplit(download.url).path) and _lacks_prose(page)
    return _Markup(text, base, links, assets, _language_of(page), is_long_index)


def _lacks_prose(page: HtmlElement) -> bool:
    """A manual on one page may be named like an index too."""
    prose = page.xpath("//p/text() | //pre//text()", smart_strings=False)
    return sum(len(text.strip()) for text in prose) < _LEAST_PROSE


def _language_of(page: HtmlElement) -> str:
    return page.get("lang", "").lower().replace("_", "-").partition("-")[0]
