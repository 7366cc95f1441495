"""Reads an HTML page as a thread, as an article, or element by element."""

import re
from itertools import islice
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.documents.document import Document
from seqthink_web.documents.outline import plain_links
from seqthink_web.markup.article import article_text, isolate_article, stated_article
from seqthink_web.markup.chrome import is_comment_section, is_hidden, is_review_section
from seqthink_web.markup.code import normalize_code
from seqthink_web.markup.elements import contains, prune, text_length
from seqthink_web.markup.metadata import Metadata, read_metadata
from seqthink_web.markup.omissions import Extent, drop_repeats, left_out
from seqthink_web.markup.parsing import as_one_body, parse
from seqthink_web.markup.region import content_of, drop_hidden
from seqthink_web.markup.render import Rendering, render
from seqthink_web.markup.threads.data import read_sources
from seqthink_web.markup.threads.thread import is_called_a_thread, isolate_thread
from seqthink_web.markup.widgets import simplify_widgets

_NEXT_TO_NOTHING = 200
_MISSING = "The rest of the page probably needs JavaScript."
_LARGEST_ARTICLE = 30_000
"""In elements. trafilatura's time grows faster than the page, and nothing this large is an article."""
_DOCUMENTATION_TOOL = re.compile(
    r"sphinx|docutils|mkdocs|zensical|docusaurus|docbook|asciidoc|antora|rustdoc|mdbook|javadoc|doxygen|vitepress"
    r"|vuepress|starlight|gitbook|mintlify|nextra|docfx|pandoc|texinfo|makeinfo|groff|mandoc|pdoc|exdoc|quarto"
    r"|texi2|latex2html|gtk-doc|mediawiki|dokuwiki"
)
_DOCUMENTATION_ADDRESS = re.compile(
    r"^(?:docs?|developers?|devdocs|api|learn|manual|man\d?)\.|\.readthedocs\."
    r"|/(?:docs?|documentation|manual|reference|api)/"
)
_HAS_EMPTY_ROOT = etree.XPath("boolean(//div[@id = 'root' or @id = 'app' or @id = '__next'][not(normalize-space())])")
_HAS_LINKED_HEADINGS = etree.XPath(
    "boolean((//h1 | //h2 | //h3)//a[starts-with(@href, '#')][substring(@href, 2) = ancestor::*[position() < 4]/@id])"
)
_NEEDS_SCRIPTS = re.compile(r"(?:enable|requires?|turn on|needs?|without) javascript|^\W*loading\W*$", re.IGNORECASE)


def read_html(html: str, url: str, *, full: bool = False, is_rendered: bool = False) -> Document:
    page, is_whole = parse(html)
    remarks = [] if is_whole else ["The page's markup could not be read to its end. fetch returns all of it."]
    about = read_metadata(page, url)
    normalize_code(page)
    if full:
        result = _everything(page, about.base_url)
    else:
        is_technical, sources = _is_technical(page, about, url), read_sources(page)
        simplify_widgets(body := as_one_body(page))
        drop_hidden(body)
        visible = Extent.of(body)
        root = _content(body, about, url, sources, is_technical)
        remarks += left_out(visible, Extent.of(root))
        result = render(root, about.base_url)
    if _words_length(result.markdown) < _NEXT_TO_NOTHING and not is_rendered:
        if about.refresh and not (result.markdown and _is_same_page(about.refresh, url)):
            return Document("", moved_to=about.refresh)
        result, remark = _second_look(html, about, result)
        remarks += [remark] if remark else []
    places = result.headings, result.anchors, result.entries
    return Document(result.markdown, about.title, about.date, *places, remarks, needs_scripts=_MISSING in remarks)


def fragment_markdown(html: str) -> str:
    """All of a piece of HTML."""
    page = parse(html)[0]
    normalize_code(page)
    return _everything(page, "").markdown


def _everything(page: HtmlElement, base_url: str) -> Rendering:
    simplify_widgets(body := as_one_body(page))
    drop_hidden(body)
    return render(body, base_url)


def _content(body: HtmlElement, about: Metadata, url: str, sources: list[str], is_technical: bool) -> HtmlElement:
    is_called, is_manual = is_called_a_thread(about, url), bool(_DOCUMENTATION_TOOL.search(about.generator))
    may_be_thread = is_called or not (about.says_it_is_an_article or is_manual)
    if may_be_thread and (thread := isolate_thread(body, about, sources, is_called=is_called)) is not None:
        return thread
    if about.says_it_is_an_article and (stated := stated_article(body, about.article_body)) is not None:
        return stated
    if about.says_it_is_a_product:
        prune(body, is_review_section)
    has_code = contains(body, "pre")
    root = content_of(body, about.title or "", keeps_replies=is_called or (has_code and may_be_thread))
    if not (is_technical or is_called):
        is_declared = about.says_it_is_an_article or about.says_it_is_a_product
        if (article := isolate_article(root, article_text(root, url), is_declared=is_declared)) is not None:
            return article
    if about.loads_foreign_scripts and not (is_manual or is_called or contains(root, "pre", "code")):
        drop_repeats(root)
    return root


def _is_same_page(reference: str, url: str) -> bool:
    """A status page refreshes to itself, and is to be read rather than followed."""
    try:
        return urldefrag(urljoin(url, reference)).url == urldefrag(url).url
    except ValueError:
        return False


def _second_look(html: str, about: Metadata, visible: Rendering) -> tuple[Rendering, str | None]:
    """A page that shows next to nothing is short, or hides its text until scripts run, or has none without them."""
    page = parse(html)[0]
    has_empty_root = _HAS_EMPTY_ROOT(page)
    normalize_code(page)
    revealed = _whole(page, about, reveal=True)
    shown, asks_for_scripts = _words_length(visible.markdown), _only_asks_for_scripts(revealed.markdown)
    if _words_length(revealed.markdown) > 3 * shown and not asks_for_scripts:
        return revealed, "The page shows next to nothing without JavaScript, so its hidden text is included."
    if about.scripts and (not shown or _only_asks_for_scripts(visible.markdown)):
        return render(page.makeelement("div"), ""), _MISSING
    if about.scripts and (asks_for_scripts or has_empty_root):
        return visible, _MISSING
    return visible, None if shown else "The page has no text."


def _is_technical(page: HtmlElement, about: Metadata, url: str) -> bool:
    if _DOCUMENTATION_TOOL.search(about.generator) or int(page.xpath("count(//*)")) > _LARGEST_ARTICLE:
        return True
    if _has_code(page):
        return True
    address = urlsplit(url)
    if _DOCUMENTATION_ADDRESS.search(f"{address.hostname}{address.path}"):
        return True
    if about.says_it_is_an_article:
        return False
    # Publishers load many scripts, some from other sites. Manuals link each heading to itself.
    return about.scripts < 5 or not about.loads_foreign_scripts or bool(_HAS_LINKED_HEADINGS(page))


def _has_code(page: HtmlElement) -> bool:
    """A block or five pieces. Code in a reader's comment, or data kept in a hidden element, says nothing."""

    def is_own(code: HtmlElement) -> bool:
        return bool(text_length(code)) and not any(map(is_comment_section, code.iterancestors()))

    pieces = (code for code in page.iter("code", "tt") if not is_hidden(code) and is_own(code))
    return any(map(is_own, page.iter("pre"))) or len(list(islice(pieces, 5))) == 5


def _whole(page: HtmlElement, about: Metadata, *, reveal: bool = False) -> Rendering:
    simplify_widgets(body := as_one_body(page))
    if not reveal:
        drop_hidden(body)
    return render(content_of(body, about.title or ""), about.base_url)


def _words_length(markdown: str) -> int:
    return len(plain_links(markdown).strip()) if len(markdown) < 100 * _NEXT_TO_NOTHING else len(markdown)


def _only_asks_for_scripts(markdown: str) -> bool:
    return _words_length(markdown) < 1.5 * _NEXT_TO_NOTHING and bool(_NEEDS_SCRIPTS.search(markdown))
