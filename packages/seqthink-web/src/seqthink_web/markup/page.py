"""Reads an HTML page: by trafilatura when it is an article, and element by element when it is technical."""

import re
from urllib.parse import urlsplit

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.errors import ToolError
from seqthink_web.content.document import Document, Heading, letters_of
from seqthink_web.content.outline import find_headings, plain_links
from seqthink_web.markup.article import article_markdown
from seqthink_web.markup.chrome import content_of, drop_hidden
from seqthink_web.markup.code import normalize_code
from seqthink_web.markup.elements import HEADINGS, contains, text_length
from seqthink_web.markup.metadata import Metadata, read_metadata
from seqthink_web.markup.render import render
from seqthink_web.markup.widgets import simplify_widgets

_NEXT_TO_NOTHING = 200
_LARGEST_ARTICLE = 30_000
"""In elements. trafilatura's time grows faster than the page, and nothing this large is an article."""
_DOCUMENTATION_TOOL = re.compile(
    r"sphinx|docutils|mkdocs|zensical|docusaurus|docbook|asciidoc|antora|rustdoc|mdbook|javadoc|doxygen|vitepress"
    r"|vuepress|starlight|gitbook|mintlify|nextra|docfx|pandoc|texinfo|makeinfo|groff|mandoc|pdoc|exdoc|quarto"
)
_DOCUMENTATION_ADDRESS = re.compile(
    r"^(?:docs?|developers?|devdocs|api|learn|manual|man\d?)\.|\.readthedocs\.|/(?:docs?|documentation|manual|reference|api)/"
)
_NEEDS_SCRIPTS = re.compile(r"(?:enable|requires?|turn on|needs?|without) javascript|^\W*loading\W*$", re.IGNORECASE)
# The parser drops what follows these end tags, where a browser goes on. lxml refuses to store the control characters.
_OBSTACLES = re.compile(r"</(?:body|html)\s*>|[\x00-\x08\x0b\x0e-\x1f\ufffe\uffff]", re.IGNORECASE)


def read_html(html: str, url: str) -> Document:
    """Raises ToolError when the page has no text."""
    page, remarks = _parse(html)
    about = read_metadata(page, url)
    has_scripts = contains(page, "script")
    text = "" if _is_technical(page, about, url) else article_markdown(page, about.base_url)
    if len(text) >= _NEXT_TO_NOTHING:
        headings = find_headings(text)[0]
        return Document(text, about.title, about.date, headings, _anchors_by_title(page, headings), remarks)
    text, anchors = _faithful(page, about.base_url)
    if (shown := _words_length(text)) < _NEXT_TO_NOTHING:
        if about.refresh:
            return Document("", moved_to=about.refresh)
        revealed = _faithful(_parse(html)[0], about.base_url, reveal=True)
        if _words_length(revealed[0]) > 3 * shown and not _only_asks_for_scripts(revealed[0]):
            text, anchors = revealed
            remarks.append("The page shows next to nothing without JavaScript, so its hidden text is included.")
        elif has_scripts and (not shown or _only_asks_for_scripts(text)):
            raise ToolError(
                "The page needs JavaScript: it has no text of its own, and scripts are not run here. "
                "Look for a static, Markdown or API form of it."
            )
    if not text:
        remarks.append("The page has no text.")
    return Document(text, about.title, about.date, find_headings(text)[0], anchors, remarks)


def _parse(html: str) -> tuple[HtmlElement, list[str]]:
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    # As bytes, because lxml refuses text that declares an encoding. The <span> gives an empty page a body.
    source = f"{_OBSTACLES.sub('', html)}<span></span>".encode(errors="replace")
    try:
        page = lxml.html.document_fromstring(source, parser=parser)
    except etree.ParserError:
        page = lxml.html.Element("html")
    is_cut = any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log)
    return page, ["The page's markup could not be read to its end. fetch returns all of it."] if is_cut else []


def _is_technical(page: HtmlElement, about: Metadata, url: str) -> bool:
    if _DOCUMENTATION_TOOL.search(about.generator) or int(page.xpath("count(//*)")) > _LARGEST_ARTICLE:
        return True
    if any(map(text_length, page.iter("pre"))) or sum(1 for _ in page.iter("code", "tt")) >= 5:
        return True
    if about.is_published_article:
        return False
    address = urlsplit(url)
    return bool(_DOCUMENTATION_ADDRESS.search(f"{address.hostname}{address.path}"))


def _faithful(page: HtmlElement, base_url: str, *, reveal: bool = False) -> tuple[str, dict[str, int]]:
    body = page.find("body")
    if body is None:
        return "", {}
    simplify_widgets(body)
    normalize_code(body)
    if not reveal:
        drop_hidden(body)
    return render(content_of(body), base_url)


def _words_length(markdown: str) -> int:
    return len(plain_links(markdown).strip()) if len(markdown) < 100 * _NEXT_TO_NOTHING else len(markdown)


def _only_asks_for_scripts(markdown: str) -> bool:
    return _words_length(markdown) < 1.5 * _NEXT_TO_NOTHING and bool(_NEEDS_SCRIPTS.search(markdown))


def _anchors_by_title(page: HtmlElement, headings: list[Heading]) -> dict[str, int]:
    """trafilatura keeps no ids, so they are matched up by the words of their headings."""
    offsets: dict[str, list[int]] = {}
    for heading in reversed(headings):
        offsets.setdefault(letters_of(heading.title), []).append(heading.offset)
    anchors = {}
    for element in page.iter(*HEADINGS):
        if same_title := offsets.get(letters_of(element.text_content())):
            offset, before = same_title.pop(), element.getprevious()
            for holder in (element.getparent() if before is None else before, *element.iter()):
                if holder is not None and (name := holder.get("id") or holder.get("name")):
                    anchors[name] = offset
    return anchors
