"""Reads the files in which a site describes its own pages."""

import html
import json
import re
import zlib
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any
from urllib.parse import quote, urlsplit

from seqthink_common.text import fold_space, one_line
from seqthink_web.content.media import decode, kind_of
from seqthink_web.documents.document import Document, Download
from seqthink_web.documents.markdown import find_headings
from seqthink_web.net.bodies import LARGEST_BODY
from seqthink_web.sites.addresses.scope import Scope
from seqthink_web.sites.parsing.links import absolute, all_absolute, links_in_scope, markdown_links
from seqthink_web.sites.parsing.records import Content, Kind, Preview, Section
from seqthink_web.sites.parsing.sections import LONGEST_HEADING, searchable_sections

_GZIP_SIGNATURE = b"\x1f\x8b"
_GZIP_WINDOW = zlib.MAX_WBITS | 16
_NEAR_THE_TITLE = 500

_LOCATION = re.compile(r"<loc>\s*(?:<!\[CDATA\[)?([^<\]\s]+)")
_TAG = re.compile(r"</?[a-z][^<>]*>")
_ADDRESS_START = r"(?:https?://|/)"
_SOURCE_LABEL = r"^\W{0,4}(?:source|url|source url)\W{1,4}?"
_SOURCE_LINE = re.compile(rf"""{_SOURCE_LABEL}({_ADDRESS_START}[^\s'"<>()]+).*\n""", re.IGNORECASE | re.MULTILINE)
_TITLE_WITH_SOURCE = re.compile(rf"# \[?(?P<title>.*?)\]? ?\((?P<source>{_ADDRESS_START}[^\s()]+)\)")
_FRONT_MATTER_AT_THE_END = re.compile(r"^---\n((?:.+\n)+?)---\s*\Z", re.MULTILINE)
_STRING_OR_BARE_KEY = re.compile(r'"(?:[^"\\]|\\.)*+"|(?P<key>\w++)(?=:)')


def read_listing(kind: Kind, download: Download, scope: Scope) -> Content:
    """What a listing says. Empty when the file is not what its name says, as many servers answer every address."""
    try:
        body = download.body
        if body.startswith(_GZIP_SIGNATURE):
            body = zlib.decompressobj(_GZIP_WINDOW).decompress(body, LARGEST_BODY)
        if kind_of(body, download.media_type, download.charset) in ("html", "pdf", "binary"):
            return Content()
        text = decode(body, download.media_type, download.charset or "utf-8").replace("\r\n", "\n")
        return _READERS[kind](text, download.url, scope)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, zlib.error):
        return Content()


def _read_list_of_links(text: str, address: str, scope: Scope) -> Content:
    return Content(links=links_in_scope(markdown_links(text), address, scope))


def _read_llms_full(text: str, address: str, scope: Scope) -> Content:
    """Read pages that follow one another, each under a top heading. One that names no address is found in this file."""
    starts = {heading.offset for heading in find_headings(text).headings if heading.level == 1}
    previews = []
    own_sections = []
    before = ""
    for start, end in pairwise([*sorted({0, *starts}), len(text)]):
        source, part = _split_off_source(text[start:end], before)
        before = text[max(start, end - _NEAR_THE_TITLE) : end]
        headings, anchors = find_headings(part)
        sections = searchable_sections(Document(part, headings=headings, anchors=anchors))
        if source is None:
            own_sections += sections
            continue
        page = _as_page_of_this_site(absolute(source, address), scope)
        if page:
            previews.append(Preview(page, headings[0].title if headings else "", sections=sections))
    if not address.startswith(scope.folder):  # At the top of the host, the file may be about another version.
        own_sections = []
    return Content(sections=tuple(own_sections), previews=previews)


def _split_off_source(part: str, before: str) -> tuple[str | None, str]:
    r"""The address that a page gives in its title, in front matter `before` it, or below its title; and the rest.

    >>> _split_off_source("# Knots\nSource: /knots\n\nText", before="")
    ('/knots', '# Knots\n\nText')
    """
    in_title = _TITLE_WITH_SOURCE.match(part)
    if in_title:
        return in_title["source"], f"# {in_title['title']}{part[in_title.end() :]}"
    front_matter = _FRONT_MATTER_AT_THE_END.search(before)
    above = front_matter and _SOURCE_LINE.search(front_matter[1])
    if above:
        return above[1], part
    below = _SOURCE_LINE.search(part, 0, _NEAR_THE_TITLE)
    # After a rule, the line is in the front matter of the next page.
    if below and part.startswith("#") and "\n---\n" not in part[: below.start()]:
        return below[1], part[: below.start()] + part[below.end() :]
    return None, part


def _read_sitemap(text: str, address: str, scope: Scope) -> Content:
    locations = all_absolute(map(html.unescape, _LOCATION.findall(text)), address)
    if "<sitemapindex" in text:
        sitemaps = [scope.origin + path for path in scope.paths_on_this_host(locations)]
        return Content(sitemaps=sorted(sitemaps, key=lambda sitemap: not sitemap.startswith(scope.folder)))
    pages = (_as_page_of_this_site(location, scope) for location in locations)
    return Content(links=dict.fromkeys(filter(None, pages), ()))


def _as_page_of_this_site(address: str, scope: Scope) -> str | None:
    """The page with this path on our host. A mirror's listings name the host that the site was built for."""
    if not address:
        return None
    parts = urlsplit(address)
    return scope.page_address(f"{scope.origin}{parts.path}?{parts.query}")


def _read_mkdocs(text: str, address: str, scope: Scope) -> Content:
    """Read MkDocs' search index, which has an entry for each page and then one for each of its sections."""
    sections_of_path: dict[str, list[Section]] = {}
    for entry in json.loads(text)["docs"]:
        path, _, fragment = entry["location"].partition("#")
        heading = one_line(_without_tags(entry.get("title", ""), " "), LONGEST_HEADING)
        words = fold_space(_without_tags(entry.get("text", ""), " "))
        sections_of_path.setdefault(path, []).append(Section(fragment, heading, "", words))
    previews = []
    for path, sections in sections_of_path.items():
        page = scope.page_address(absolute(f"../{path}", address))
        if page:
            top, *rest = sections
            # MkDocs' own themes repeat every section's text in the entry for the page.
            is_repeated = any(section.text and section.text in top.text for section in rest[:3])
            previews.append(Preview(page, top.heading, sections=rest if is_repeated else sections))
    return Content(previews=previews)


def _read_sphinx(text: str, address: str, scope: Scope) -> Content:
    """Read Sphinx's search index. It numbers the pages, and has each one's words and names but not its text."""
    index = _script_object(text[text.index("(") + 1 : text.rindex(")")])
    words: list[list[str]] = [[] for _ in index["docnames"]]
    for term, numbers in [*index["terms"].items(), *index.get("titleterms", {}).items()]:
        if isinstance(numbers, int):  # A word that only one page has.
            numbers = [numbers]
        for number in numbers:
            words[number].append(term)
    titles = [_without_tags(title, "") for title in index["titles"]]
    labels = [[title] for title in titles]
    for number, name in _sphinx_names(index):
        labels[number].append(name)
    previews = []
    links = {}
    for number, name in enumerate(index["docnames"]):
        path = re.sub(r"(^|/)index/$", r"\1", quote(name + scope.page_ending))
        page = scope.page_address(absolute(f"./{path}", address))
        if page:
            previews.append(Preview(page, titles[number], " ".join(words[number])))
            links[page] = labels[number]
    return Content(links=links, previews=previews)


def _sphinx_names(index: dict[str, Any]) -> Iterator[tuple[int, str]]:
    """Each heading and each documented object, after the number of its page."""
    for title, places in index.get("alltitles", {}).items():
        for number, *_ in places:
            yield number, title
    for owner, members in index.get("objects", {}).items():
        if isinstance(members, dict):  # Before version 4.3, the name was the key and not the last item.
            members = [[*member, name] for name, member in members.items()]
        for number, *_, name in members:
            yield number, f"{owner}.{name}".lstrip(".")


def _script_object(text: str) -> Any:
    """Parse JSON whose keys may lack their quotes, as Sphinx's did before version 5.

    >>> _script_object('{titles:["a:b"]}')
    {'titles': ['a:b']}
    """
    if not text.lstrip("{ ").startswith('"'):
        text = _STRING_OR_BARE_KEY.sub(lambda found: f'"{found["key"]}"' if found["key"] else found[0], text)
    return json.loads(text)


def _without_tags(markup: str, gap: str) -> str:
    return html.unescape(_TAG.sub(gap, markup))


_READERS: dict[Kind, Callable[[str, str, Scope], Content]] = {
    Kind.LLMS: _read_list_of_links,
    Kind.SIDEBAR: _read_list_of_links,
    Kind.LLMS_FULL: _read_llms_full,
    Kind.SITEMAP: _read_sitemap,
    Kind.MKDOCS: _read_mkdocs,
    Kind.SPHINX: _read_sphinx,
}
