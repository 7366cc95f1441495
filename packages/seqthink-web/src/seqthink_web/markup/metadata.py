"""What a page says about itself."""

import json
import re
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.text import fold_space, one_line
from seqthink_web.documents.document import LONGEST_TITLE
from seqthink_web.markup.elements import is_inside

_DATE_NAMES = (
    *("article:published_time", "datepublished", "date", "dc.date", "dc.date.issued", "dcterms.created", "pubdate"),
    *("publishdate", "citation_publication_date", "article:modified_time", "datemodified", "og:updated_time"),
)
_DOCUMENTATION_TOOLS = (
    *("sphinx", "docutils", "mkdocs", "zensical", "docusaurus", "docbook", "asciidoc", "antora", "rustdoc", "mdbook"),
    *("javadoc", "doxygen", "vitepress", "vuepress", "starlight", "gitbook", "mintlify", "nextra", "docfx", "pandoc"),
    *("texinfo", "makeinfo", "groff", "mandoc", "pdoc", "exdoc", "quarto", "texi2", "latex2html", "gtk-doc"),
    *("mediawiki", "dokuwiki"),
)
_MOST_TIMES = 3
"""Among more `<time>` elements, as in a list of posts, the first says nothing about the page."""

_YEAR = r"(?:19|20)\d\d"
_MONTH = r"0[1-9]|1[0-2]"
_DAY = r"0[1-9]|[12]\d|3[01]"
_DATE = re.compile(rf"(?<!\d)({_YEAR})[-/]({_MONTH})[-/]({_DAY})(?!\d)")
_SHORT_DELAY = r"\s*[0-5](?:\.\d*)?\s*[;,]\s*"
_REFRESH = re.compile(rf"""{_SHORT_DELAY}(?:url\s*=\s*)?['"]?(?P<target>[^'"\s][^'"]*)""", re.IGNORECASE)

# JSON-LD is searched and not parsed, because that of many sites is not valid JSON.
_JSON_STRING = r'"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_ARTICLE_BODY = re.compile(rf'"articleBody"\s*:\s*({_JSON_STRING})')
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]*)"')
_ARTICLE_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*NewsArticle|Article|BlogPosting|Review|Recipe)"')
_PRODUCT_TYPE = re.compile(r'"@type"\s*:\s*"Product(?:Group)?"')
_THREAD_TYPE = re.compile(r"DiscussionForumPosting|QAPage")

_TEXT_UNDER_NAME = etree.XPath("string((//h2)[1][normalize-space() = 'NAME']/following-sibling::*[1])")


@dataclass(frozen=True)
class Metadata:
    title: str | None
    date: str | None
    base_url: str
    """What relative links start from."""
    refresh: str | None
    """The address that the page sends its reader on to within a few seconds."""
    scripts: int
    loads_foreign_scripts: bool
    is_generated_manual: bool
    """It names a documentation tool or a wiki as its generator."""
    says_it_is_an_article: bool
    says_it_is_a_thread: bool
    says_it_is_a_product: bool
    article_body: str
    """The text that the page gives to search engines."""


def read_metadata(page: HtmlElement, url: str) -> Metadata:
    """Read a page's `<meta>` tags, JSON-LD, microdata and scripts."""
    meta = _meta_tags(page)
    scripts = list(page.iter("script"))
    linked_data = " ".join(script.text or "" for script in scripts if "ld+json" in script.get("type", ""))
    item_types = page.xpath("//@itemtype")
    generator = meta.get("generator", "").lower()
    return Metadata(
        title=one_line(_title(page, meta), LONGEST_TITLE) or None,
        date=_date(page, meta, linked_data, url),
        base_url=_base_url(page, url),
        refresh=_refresh_target(meta.get("refresh", "")),
        scripts=len(scripts),
        loads_foreign_scripts=any(_is_foreign(script.get("src", ""), url) for script in scripts),
        is_generated_manual=any(tool in generator for tool in _DOCUMENTATION_TOOLS),
        says_it_is_an_article=_says_it_is_an_article(item_types, meta, linked_data),
        says_it_is_a_thread=bool(_THREAD_TYPE.search(" ".join([*item_types, linked_data]))),
        says_it_is_a_product=meta.get("og:type", "").startswith("product") or bool(_PRODUCT_TYPE.search(linked_data)),
        article_body=_article_body(linked_data),
    )


def _meta_tags(page: HtmlElement) -> dict[str, str]:
    """The content of the first `<meta>` tag of each name."""
    meta: dict[str, str] = {}
    for tag in page.iter("meta"):
        name = tag.get("property") or tag.get("name") or tag.get("itemprop") or tag.get("http-equiv") or ""
        meta.setdefault(name.lower(), tag.get("content", ""))
    return meta


def _title(page: HtmlElement, meta: dict[str, str]) -> str:
    titles = [title.text_content() for title in page.iter("title") if not is_inside(title, "svg")]
    candidates = [*titles[:1], meta.get("og:title", ""), page.xpath("string(//h1)")]
    title: str = next((candidate for candidate in candidates if candidate.strip()), "")
    # A manual page says what it is for under NAME, which some generators put in the banner.
    purpose = fold_space(_TEXT_UNDER_NAME(page)).partition(" - ")[2]
    if title and purpose not in title:
        return f"{title} - {purpose}"
    return title


def _date(page: HtmlElement, meta: dict[str, str], linked_data: str, url: str) -> str | None:
    """The first date that the metadata, a `<time>` element or the address gives, as in 2026-03-01."""
    candidates = _PUBLISHED.findall(linked_data)[:1]
    candidates += [meta.get(name, "") for name in _DATE_NAMES]
    times = [time.get("datetime", "") for time in page.iter("time")]
    if len(times) <= _MOST_TIMES:
        candidates += times
    date = _DATE.search(" ".join([*candidates, url]))
    return date and "-".join(date.groups())


def _base_url(page: HtmlElement, url: str) -> str:
    try:
        return urljoin(url, str(page.xpath("string(//base/@href[. != ''])")))
    except ValueError:
        return url


def _refresh_target(content: str) -> str | None:
    """Where a `<meta>` refresh leads, if it does so within five seconds.

    >>> _refresh_target("0; URL='/new'"), _refresh_target("60; url=/later")
    ('/new', None)
    """
    refresh = _REFRESH.match(content)
    return refresh and refresh["target"].strip()


def _is_foreign(source: str, page_url: str) -> bool:
    return "//" in source and f"//{urlsplit(page_url).hostname}" not in source


def _says_it_is_an_article(item_types: list[str], meta: dict[str, str], linked_data: str) -> bool:
    if "article:published_time" in meta or meta.get("og:type") == "article":
        return True
    if _ARTICLE_TYPE.search(linked_data):
        return True
    return any(item_type.endswith(("/Article", "NewsArticle", "/BlogPosting")) for item_type in item_types)


def _article_body(linked_data: str) -> str:
    found = _ARTICLE_BODY.search(linked_data)
    if not found:
        return ""
    return str(json.loads(found[1], strict=False))
