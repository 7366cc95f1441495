"""Reads an HTML page: by trafilatura when it is an article, and element by element when it is technical."""

import re
from urllib.parse import urlsplit

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.errors import ToolError
from seqthink_web.content.document import Document
from seqthink_web.content.outline import find_headings, plain_links
from seqthink_web.markup.article import article_text, isolate_article
from seqthink_web.markup.code import normalize_code
from seqthink_web.markup.elements import text_length
from seqthink_web.markup.metadata import Metadata, read_metadata
from seqthink_web.markup.region import content_of, drop_hidden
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
_HAS_LINKED_HEADINGS = etree.XPath("boolean((//h1 | //h2 | //h3)[@id]/a[@href = concat('#', ../@id)])")
_NEEDS_SCRIPTS = re.compile(r"(?:enable|requires?|turn on|needs?|without) javascript|^\W*loading\W*$", re.IGNORECASE)
# The parser drops what follows these end tags, where a browser goes on. lxml refuses to store the control characters.
_OBSTACLES = re.compile(r"</(?:body|html)\s*>|[\x00-\x08\x0b\x0e-\x1f\ufffe\uffff]", re.IGNORECASE)


def read_html(html: str, url: str) -> Document:
    """Raises ToolError when the page has no text without its scripts."""
    page, remarks = _parse(html)
    about = read_metadata(page, url)
    text, anchors = (None if _is_technical(page, about, url) else _article(page, about, url)) or _whole(page, about)
    if (shown := _words_length(text)) < _NEXT_TO_NOTHING:
        if about.refresh:
            return Document("", moved_to=about.refresh)
        revealed = _whole(_parse(html)[0], about, reveal=True)
        if _words_length(revealed[0]) > 3 * shown and not _only_asks_for_scripts(revealed[0]):
            text, anchors = revealed
            remarks.append("The page shows next to nothing without JavaScript, so its hidden text is included.")
        elif about.scripts and (not shown or _only_asks_for_scripts(text)):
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
    normalize_code(page)
    is_cut = any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log)
    return page, ["The page's markup could not be read to its end. fetch returns all of it."] if is_cut else []


def _is_technical(page: HtmlElement, about: Metadata, url: str) -> bool:
    if _DOCUMENTATION_TOOL.search(about.generator) or int(page.xpath("count(//*)")) > _LARGEST_ARTICLE:
        return True
    if any(map(text_length, page.iter("pre"))) or sum(1 for _ in page.iter("code", "tt")) >= 5:
        return True
    address = urlsplit(url)
    if _DOCUMENTATION_ADDRESS.search(f"{address.hostname}{address.path}"):
        return True
    if about.says_it_is_an_article:
        return False
    # Publishers load many scripts, some from other sites. Manuals link each heading to itself.
    return about.scripts < 5 or not about.loads_foreign_scripts or bool(_HAS_LINKED_HEADINGS(page))


def _article(page: HtmlElement, about: Metadata, url: str) -> tuple[str, dict[str, int]] | None:
    text = article_text(page, url, favor_precision=True)
    if len(text) < _NEXT_TO_NOTHING and about.says_it_is_an_article:
        text = article_text(page, url, favor_precision=False)  # This also looks in the page's JSON-LD.
    if len(text) < _NEXT_TO_NOTHING:
        return None
    if (root := isolate_article(_plain_body(page), text)) is None:
        root = lxml.html.Element("div")
        for line in _OBSTACLES.sub("", text).split("\n"):
            etree.SubElement(root, "p").text = line
    return render(root, about.base_url)


def _whole(page: HtmlElement, about: Metadata, *, reveal: bool = False) -> tuple[str, dict[str, int]]:
    body = _plain_body(page)
    if not reveal:
        drop_hidden(body)
    return render(content_of(body, about.title or ""), about.base_url)


def _plain_body(page: HtmlElement) -> HtmlElement:
    # Where the <body> tag is left out, the parser keeps <main> and other newer elements in the head.
    etree.strip_tags(page, "head", "body")
    page.tag = "body"
    simplify_widgets(page)
    return page


def _words_length(markdown: str) -> int:
    return len(plain_links(markdown).strip()) if len(markdown) < 100 * _NEXT_TO_NOTHING else len(markdown)


def _only_asks_for_scripts(markdown: str) -> bool:
    return _words_length(markdown) < 1.5 * _NEXT_TO_NOTHING and bool(_NEEDS_SCRIPTS.search(markdown))
