"""Reads the files in which a site describes its own pages. Runs in a worker process."""

import html
import json
import re
import zlib
from collections.abc import Iterator
from itertools import pairwise
from typing import Any
from urllib.parse import quote, urlsplit

from seqthink_common.text import fold_space, one_line
from seqthink_web.content.media import decode, kind_of
from seqthink_web.documents.document import Document, Download
from seqthink_web.documents.outline import find_headings
from seqthink_web.net.bodies import LARGEST_BODY
from seqthink_web.sites.links import absolute, links_in_scope, markdown_links
from seqthink_web.sites.records import Content, Kind, Preview, Section
from seqthink_web.sites.scope import Scope
from seqthink_web.sites.sections import sections_of

_LOCATION = re.compile(r"<loc>\s*(?:<!\[CDATA\[)?([^<\]\s]+)")
_TAG = re.compile(r"</?[a-z][^<>]*>")
_SOURCE = re.compile(r"^\W{0,4}(?:source|url|source url)\W{1,4}?((?:https?://|/)[^\s'\"<>()]+).*\n", re.I | re.M)
_SOURCE_IN_TITLE = re.compile(r"# \[?(.*?)\]? ?\(((?:https?://|/)[^\s()]+)\)")
_NEAR_THE_TITLE = 500


def read_listing(kind: Kind, download: Download, scope: Scope) -> Content:
    """Empty when the file is not what its name says: many servers answer every address with a page."""
    try:
        body = download.body
        if body.startswith(b"\x1f\x8b"):
            body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, LARGEST_BODY)
        if kind_of(body, download.media_type, download.charset) in ("html", "pdf", "binary"):
            return Content()
        text = decode(body, download.media_type, download.charset or "utf-8").replace("\r\n", "\n")
        return _READERS[kind](text, download.url, scope)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, zlib.error):
        return Content()


def _llms(text: str, address: str, scope: Scope) -> Content:
    return Content(links=links_in_scope(markdown_links(text), address, scope))


def _llms_full(text: str, address: str, scope: Scope) -> Content:
    """Pages one after another, each under a top heading. Most name their address; the rest are found in this file."""
    starts = sorted({0, *(heading.offset for heading in find_headings(text)[0] if heading.level == 1)})
    previews, own, before = [], [], ""
    for start, end in pairwise([*starts, len(text)]):
        part = text[start:end]
        source, part = _source_of(part, before)
        before = text[max(start, end - _NEAR_THE_TITLE) : end]
        headings, anchors = find_headings(part)
        sections = sections_of(Document(part, headings=headings, anchors=anchors))
        if source is None:
            own += sections
        elif page := _on_this_site(next(absolute([source], address), ""), scope):
            previews.append(Preview(page, headings[0].title if headings else "", sections=sections))
    # At the top of the host, the file may be about another version.
    return Content(sections=own if address.startswith(scope.origin + scope.prefix) else (), previews=previews)


def _source_of(part: str, before: str) -> tuple[str | None, str]:
    """The address that a page gives in its title, below it, or in front matter above it; and the page without that."""
    if in_title := _SOURCE_IN_TITLE.match(part):
        return in_title[2], f"# {in_title[1]}{part[in_title.end() :]}"
    if front_matter := re.search(r"^---\n((?:.+\n)+?)---\s*\Z", before, re.MULTILINE):
        above = _SOURCE.search(front_matter[1])
        if above:
            return above[1], part
    below = _SOURCE.search(part, 0, _NEAR_THE_TITLE) if part.startswith("#") else None
    if below and "\n---\n" not in part[: below.start()]:
        return below[1], part[: below.start()] + part[below.end() :]
    return None, part


def _sitemap(text: str, address: str, scope: Scope) -> Content:
    locations = list(absolute(map(html.unescape, _LOCATION.findall(text)), address))
    if "<sitemapindex" in text:
        children = [scope.origin + parts.path for parts in map(scope.on_this_host, locations) if parts]
        return Content(sitemaps=sorted(children, key=lambda child: not child.startswith(scope.origin + scope.prefix)))
    return Content(links={page: () for location in locations if (page := _on_this_site(location, scope))})


def _on_this_site(address: str, scope: Scope) -> str | None:
    """A mirror's or a preview's listings name the host that the site was built for."""
    parts = urlsplit(address)
    return scope.page_address(f"{scope.origin}{parts.path}?{parts.query}")


def _mkdocs(text: str, address: str, scope: Scope) -> Content:
    pages: dict[str, list[Section]] = {}
    for entry in json.loads(text)["docs"]:
        path, _, fragment = entry["location"].partition("#")
        title, words = (html.unescape(_TAG.sub(" ", entry.get(key, ""))) for key in ("title", "text"))
        pages.setdefault(path, []).append(Section(fragment, one_line(title, 150), "", fold_space(words)))
    previews = []
    for path, sections in pages.items():
        if page := scope.page_address(next(absolute([f"../{path}"], address))):
            top, *rest = sections
            # MkDocs' own themes repeat every section's text in the entry for the page.
            is_repeated = any(section.text and section.text in top.text for section in rest[:3])
            previews.append(Preview(page, top.heading, sections=rest if is_repeated else sections))
    return Content(previews=previews)


def _sphinx(text: str, address: str, scope: Scope) -> Content:
    """Sphinx lists each page's words, without their order, and the names that each page defines."""
    index = _script_object(text[text.index("(") + 1 : text.rindex(")")])
    words: list[list[str]] = [[] for _ in index["docnames"]]
    for term, numbers in [*index["terms"].items(), *index.get("titleterms", {}).items()]:
        for number in numbers if isinstance(numbers, list) else [numbers]:
            words[number].append(term)
    titles = [html.unescape(_TAG.sub("", title)) for title in index["titles"]]
    labels = [[title] for title in titles]
    for number, name in _sphinx_names(index):
        labels[number].append(name)
    previews, links = [], {}
    for number, name in enumerate(index["docnames"]):
        path = quote(name + scope.page_ending)
        path = re.sub(r"(^|/)index/$", r"\1", path)
        if page := scope.page_address(next(absolute([f"./{path}"], address))):
            previews.append(Preview(page, titles[number], " ".join(words[number])))
            links[page] = labels[number]
    return Content(links=links, previews=previews)


def _sphinx_names(index: dict[str, Any]) -> Iterator[tuple[int, str]]:
    for title, places in index.get("alltitles", {}).items():
        yield from ((place[0], title) for place in places)
    for owner, members in index.get("objects", {}).items():
        named = members.items() if isinstance(members, dict) else ((member[4], member) for member in members)
        yield from ((member[0], f"{owner}.{name}".lstrip(".")) for name, member in named)


def _script_object(text: str) -> Any:
    """Before version 5, Sphinx wrote its keys without quotes."""
    bare_key = re.compile(r'"(?:[^"\\]|\\.)*+"|(\w++)(?=:)')
    is_json = text.lstrip("{ ").startswith('"')
    return json.loads(text if is_json else bare_key.sub(lambda key: f'"{key[1]}"' if key[1] else key[0], text))


_READERS = {
    Kind.LLMS: _llms,
    Kind.SIDEBAR: _llms,
    Kind.LLMS_FULL: _llms_full,
    Kind.SITEMAP: _sitemap,
    Kind.MKDOCS: _mkdocs,
    Kind.SPHINX: _sphinx,
}
