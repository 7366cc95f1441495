"""Reads an HTML page as a thread, as an article, or element by element."""

import re
from dataclasses import replace
from urllib.parse import urldefrag, urljoin

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.documents.document import Document
from seqthink_web.documents.markdown import plain_links
from seqthink_web.markup.article import isolate_article, stated_article
from seqthink_web.markup.chrome import is_hidden, is_review_section
from seqthink_web.markup.code.blocks import normalize_code
from seqthink_web.markup.elements import contains, prune
from seqthink_web.markup.genre import is_technical
from seqthink_web.markup.metadata import Metadata, read_metadata
from seqthink_web.markup.omissions import Extent, drop_repeats, note_on_omission
from seqthink_web.markup.parsing import as_one_body, parse
from seqthink_web.markup.region import content_of
from seqthink_web.markup.render import render
from seqthink_web.markup.threads.data import json_sources
from seqthink_web.markup.threads.thread import is_called_a_thread, isolate_thread
from seqthink_web.markup.widgets import simplify_widgets

_NEXT_TO_NOTHING = 200
"""In characters of text."""
_LONGEST_PLACEHOLDER = 300

_CUT_SHORT = "The page's markup could not be read to its end. fetch returns all of it."
_HIDDEN_TEXT_SHOWN = "The page shows next to nothing without JavaScript, so its hidden text is included."
_REST_NEEDS_SCRIPTS = "The rest of the page probably needs JavaScript."
_STILL_LOADING = "The page still says that it is loading, so its text may be missing. Try again, or look for its API."
_NO_TEXT = "The page has no text."

_HAS_EMPTY_ROOT = etree.XPath("boolean(//div[@id = 'root' or @id = 'app' or @id = '__next'][not(normalize-space())])")
_ASKS_FOR_SCRIPTS = re.compile(r"(?:enable|requires?|turn on|needs?|without) javascript", re.IGNORECASE)
_BARE_WAIT = r"(?:loading|please wait)\W*"
_TRAILING_OFF = r"(?:loading|please wait)\b.{0,40}(?:\.\.\.|…)\W*"
_LOADING_LINE = re.compile(rf"^\W*(?:{_BARE_WAIT}|{_TRAILING_OFF})$", re.IGNORECASE | re.MULTILINE)


def read_html(html: str, url: str, *, full: bool = False, is_rendered: bool = False) -> Document:
    """A page's content as Markdown, or with `full` all that it shows. `is_rendered` says that its scripts have run."""
    page, is_whole = parse(html)
    about = read_metadata(page, url)
    normalize_code(page)
    document = render(_visible_body(page), about.base_url) if full else _read_content(page, about, url)
    if is_rendered:
        if _says_it_is_loading(document.text):
            document = replace(document, remarks=[*document.remarks, _STILL_LOADING])
    elif _shown_length(document.text) < _NEXT_TO_NOTHING:
        # A status page refreshes to itself, and is to be read rather than followed.
        if about.refresh and not (document.text and _is_same_page(about.refresh, url)):
            return Document("", moved_to=about.refresh)
        document = _read_nearly_empty_page(html, about, document)
    if not is_whole:
        document = replace(document, remarks=[_CUT_SHORT, *document.remarks])
    return replace(document, title=about.title, date=about.date)


def fragment_markdown(html: str) -> str:
    """All that a piece of HTML shows, as Markdown."""
    page = parse(html).root
    normalize_code(page)
    return render(_visible_body(page), "").text


def _visible_body(page: HtmlElement) -> HtmlElement:
    """Turn a page into one body of plain elements, without scripts and without what is hidden."""
    body = as_one_body(page)
    simplify_widgets(body)
    prune(body, is_hidden)
    return body


def _read_content(page: HtmlElement, about: Metadata, url: str) -> Document:
    """The page's content, with a remark if that leaves much of the page out."""
    # These two need the scripts, which the visible body lacks.
    may_be_article = not is_technical(page, about, url)
    sources = json_sources(page)
    body = _visible_body(page)
    visible = Extent.of(body)
    content = _content(body, about, url, sources, may_be_article=may_be_article)
    remarks = note_on_omission(visible, Extent.of(content))
    return replace(render(content, about.base_url), remarks=remarks)


def _content(body: HtmlElement, about: Metadata, url: str, sources: list[str], *, may_be_article: bool) -> HtmlElement:
    """The page as a thread if it is one, else as an article if it is one, else its main region."""
    is_called = is_called_a_thread(about, url)
    may_be_thread = is_called or not (about.says_it_is_an_article or about.is_generated_manual)
    if may_be_thread:
        thread = isolate_thread(body, about, sources, is_called=is_called)
        if thread is not None:
            return thread
    if about.says_it_is_an_article:
        stated = stated_article(body, about.article_body)
        if stated is not None:
            return stated
    if about.says_it_is_a_product:
        prune(body, is_review_section)
    if may_be_article and not is_called:
        article = isolate_article(body, about, url)
        if article is not None:
            return article
    if may_be_article and not may_be_thread:  # Some forums call each of their pages an article.
        thread = isolate_thread(body, about, sources, is_called=False)
        if thread is not None:
            return thread
    is_discussion = is_called or (may_be_thread and contains(body, "pre"))
    region = content_of(body, about.title or "", keeps_replies=is_discussion)
    is_exact = about.is_generated_manual or is_called or contains(region, "pre", "code")
    if about.loads_foreign_scripts and not is_exact:
        drop_repeats(region)
    return region


def _read_nearly_empty_page(html: str, about: Metadata, visible: Document) -> Document:
    """Decide whether a page is simply short, hides its text until scripts run, or has none without them."""
    page = parse(html).root
    has_empty_root = _HAS_EMPTY_ROOT(page)
    normalize_code(page)
    body = as_one_body(page)
    simplify_widgets(body)
    revealed = render(content_of(body, about.title or ""), about.base_url)
    shown = _shown_length(visible.text)
    hides_a_placeholder = _is_placeholder(revealed.text)
    if _shown_length(revealed.text) > 3 * shown and not hides_a_placeholder:
        return replace(revealed, remarks=[_HIDDEN_TEXT_SHOWN])
    remarks = [*visible.remarks, _REST_NEEDS_SCRIPTS]
    if about.scripts and (not shown or _is_placeholder(visible.text)):
        return Document("", remarks=remarks, needs_scripts=True)
    if about.scripts and (hides_a_placeholder or has_empty_root or _says_it_is_loading(visible.text)):
        return replace(visible, remarks=remarks, needs_scripts=True)
    if not shown:
        return replace(visible, remarks=[*visible.remarks, _NO_TEXT])
    return visible


def _is_same_page(reference: str, url: str) -> bool:
    try:
        return urldefrag(urljoin(url, reference)).url == urldefrag(url).url
    except ValueError:
        return False


def _shown_length(markdown: str) -> int:
    """The length of a text without its links' addresses. That of a long text is only rough, which saves time."""
    if len(markdown) >= 100 * _NEXT_TO_NOTHING:
        return len(markdown)
    return len(plain_links(markdown).strip())


def _is_placeholder(markdown: str) -> bool:
    """Whether a text only asks for JavaScript, or only says that it is loading."""
    if _shown_length(markdown) >= _LONGEST_PLACEHOLDER:
        return False
    return bool(_ASKS_FOR_SCRIPTS.search(markdown) or _LOADING_LINE.fullmatch(markdown))


def _says_it_is_loading(markdown: str) -> bool:
    r"""Whether a short text has a line that asks its reader to wait.

    >>> _says_it_is_loading("# API\n\nLoading the reference…\n"), _says_it_is_loading("# Loading data\n")
    (True, False)
    """
    return _shown_length(markdown) < _LONGEST_PLACEHOLDER and bool(_LOADING_LINE.search(markdown))
