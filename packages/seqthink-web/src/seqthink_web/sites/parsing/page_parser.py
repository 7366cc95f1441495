"""Reads a page for the index."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from seqthink_web.content.conversion import convert
from seqthink_web.content.media import decode, kind_of
from seqthink_web.content.sources import docsify_file
from seqthink_web.documents.document import Download
from seqthink_web.markup.parsing import parse
from seqthink_web.sites.addresses.boundary import scope_of
from seqthink_web.sites.addresses.priority import is_index
from seqthink_web.sites.addresses.scope import Scope
from seqthink_web.sites.parsing.links import Link, absolute, all_absolute, html_links, links_in_scope, markdown_links
from seqthink_web.sites.parsing.records import Content
from seqthink_web.sites.parsing.sections import searchable_sections

_LINKS_OF_A_LONG_INDEX = 1_000
_LEAST_PROSE = 1_000


@dataclass(frozen=True)
class _Source:
    """What is read from a page's source, menus and all, before it is converted."""

    text: str
    base: str
    links: list[Link]
    assets: list[str]
    language: str = ""
    is_long_index: bool = False


def survey(download: Download) -> tuple[Scope, Content]:
    """The scope of the site that this page is on, and the page. Raises ToolError."""
    source = _source_of(download)
    links = all_absolute((link.address for link in source.links), source.base)
    scope = scope_of(download.url, source.text, links, all_absolute(source.assets, source.base), source.language)
    if download.media_type == "text/html":
        docsify_home = docsify_file(source.text, download.url, route="")
        if docsify_home:
            return scope, Content(moved_to=docsify_home)
    return scope, _content(download, source, scope)


def read_page(download: Download, scope: Scope) -> Content:
    """A page's sections and links. Empty for a translation, and for a file that is no text. Raises ToolError."""
    source = _source_of(download)
    is_translation = source.language and scope.language and source.language != scope.language
    if is_translation or not source.text:
        return Content()
    return _content(download, source, scope)


def _content(download: Download, source: _Source, scope: Scope) -> Content:
    links = links_in_scope(source.links, source.base, scope)
    if source.is_long_index:  # Converting it would take seconds, and only its links are of use.
        return Content(links=links)
    document = convert(download)
    if document.moved_to:
        return Content(moved_to=absolute(document.moved_to, source.base) or None)
    return Content(document.title or "", searchable_sections(document), links, needs_scripts=document.needs_scripts)


def _source_of(download: Download) -> _Source:
    url = download.url
    kind = kind_of(download.body, download.media_type, download.charset, url.partition("?")[0])
    if kind in ("pdf", "binary"):
        return _Source("", url, links=[], assets=[])
    text = decode(download.body, download.media_type, download.charset)
    if kind != "html":
        return _Source(text, url, links=list(markdown_links(text)), assets=[])
    page = parse(text).root
    links = list(html_links(page))
    return _Source(
        text,
        base=absolute(page.xpath("string(//base/@href)"), url) or url,
        links=links,
        assets=page.xpath("//script/@src | //link[@rel = 'stylesheet']/@href"),
        language=page.get("lang", "").lower().replace("_", "-").partition("-")[0],
        is_long_index=len(links) > _LINKS_OF_A_LONG_INDEX and is_index(urlsplit(url).path) and _lacks_prose(page),
    )


def _lacks_prose(page: HtmlElement) -> bool:
    """Whether a page has next to no paragraphs or code. A manual on one page may be named like an index too."""
    prose = page.xpath("//p/text() | //pre//text()", smart_strings=False)
    return sum(len(text.strip()) for text in prose) < _LEAST_PROSE
