"""What a page says about itself."""

import json
import re
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.text import fold_space, one_line

_DATE_NAMES = (
    *("article:published_time", "datepublished", "date", "dc.date", "dc.date.issued", "dcterms.created", "pubdate"),
    *("publishdate", "citation_publication_date", "article:modified_time", "datemodified", "og:updated_time"),
)
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/](0[1-9]|1[0-2])[-/](0[1-9]|[12]\d|3[01])(?!\d)")
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]*)"')
_REFRESH = re.compile(r"""\s*[0-5](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"\s][^'"]*)""", re.IGNORECASE)
_ARTICLE_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*NewsArticle|Article|BlogPosting|Review|Recipe)"')
_ARTICLE_BODY = re.compile(r'"articleBody"\s*:\s*("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+")')
_PRODUCT_TYPE = re.compile(r'"@type"\s*:\s*"Product(?:Group)?"')
_THREAD_TYPE = re.compile(r"DiscussionForumPosting|QAPage")
_UNDER_NAME = etree.XPath("string((//h2)[1][normalize-space() = 'NAME']/following-sibling::*[1])")


@dataclass(frozen=True)
class Metadata:
    title: str | None
    date: str | None
    base_url: str
    generator: str
    refresh: str | None
    scripts: int
    loads_foreign_scripts: bool
    says_it_is_an_article: bool
    says_it_is_a_thread: bool
    says_it_is_a_product: bool
    article_body: str
    """The text that the page gives to search engines."""


def read_metadata(page: HtmlElement, url: str) -> Metadata:
    facts: dict[str, str] = {}
    for tag in page.iter("meta"):
        name = tag.get("property") or tag.get("name") or tag.get("itemprop") or tag.get("http-equiv") or ""
        facts.setdefault(name.lower(), tag.get("content", ""))
    linked_data = " ".join(script.text or "" for script in page.iter("script") if "ld+json" in script.get("type", ""))
    stated = [*_PUBLISHED.findall(linked_data)[:1], *(facts.get(name, "") for name in _DATE_NAMES)]
    times = [time.get("datetime", "") for time in page.iter("time")]
    # Among many times, as in a list of posts, the first says nothing about the page.
    date = _DATE.search(" ".join([*stated, *(times if len(times) <= 3 else ()), url]))
    refresh = _REFRESH.match(facts.get("refresh", ""))
    sources = [script.get("src", "") for script in page.iter("script")]
    item_types = page.xpath("//@itemtype")
    return Metadata(
        title=one_line(_title(page, facts), 200) or None,
        date=date and "-".join(date.groups()),
        base_url=_base_url(page, url),
        generator=facts.get("generator", "").lower(),
        refresh=refresh and refresh[1].strip(),
        scripts=len(sources),
        loads_foreign_scripts=any("//" in source and f"//{urlsplit(url).hostname}" not in source for source in sources),
        says_it_is_an_article=_says_it_is_an_article(item_types, facts, linked_data),
        says_it_is_a_thread=bool(_THREAD_TYPE.search(" ".join([*item_types, linked_data]))),
        says_it_is_a_product=facts.get("og:type", "").startswith("product") or bool(_PRODUCT_TYPE.search(linked_data)),
        article_body=json.loads(body[1], strict=False) if (body := _ARTICLE_BODY.search(linked_data)) else "",
    )


def _says_it_is_an_article(item_types: list[str], facts: dict[str, str], linked_data: str) -> bool:
    if "article:published_time" in facts or facts.get("og:type") == "article" or _ARTICLE_TYPE.search(linked_data):
        return True
    return any(kind.endswith(("/Article", "NewsArticle", "/BlogPosting")) for kind in item_types)


def _title(page: HtmlElement, facts: dict[str, str]) -> str:
    own = [title.text_content() for title in page.iter("title") if next(title.iterancestors("svg"), None) is None]
    candidates = [*own[:1], facts.get("og:title", ""), *(h1.text_content() for h1 in page.findall(".//h1")[:1])]
    title = next((title for title in candidates if title.strip()), "")
    # A manual page says what it is for under NAME, which some generators put in the banner.
    purpose = fold_space(_UNDER_NAME(page)).partition(" - ")[2]
    return f"{title} - {purpose}" if title and purpose and purpose not in title else title


def _base_url(page: HtmlElement, url: str) -> str:
    try:
        return urljoin(url, next((base.get("href", "") for base in page.iter("base") if base.get("href")), ""))
    except ValueError:
        return url
