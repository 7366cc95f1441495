"""Score how faithfully a Markdown rendering keeps a documentation page.

    score(html, markdown, url=..., content_xpath=...) -> dict

The Markdown is parsed (CommonMark plus pipe
tables), so a code block, heading, table or link counts only if it really is one.

Each measure is {"hit": n, "total": n, "share": float or None}:

code       <pre> blocks that are a Markdown code block with the same lines and the
           same relative indentation (trailing blanks and a common margin ignored)
code_lines the same, but forgiving blank lines added or dropped inside the block
code_text  <pre> blocks whose characters survive anywhere, whitespace ignored;
           code_text minus code_lines is "mangled", the rest is "lost or altered"
signatures API signatures (Sphinx, rustdoc, Javadoc) whose characters survive
headings   h1-h6 that are a Markdown heading with the same words
tables     tables of at least 2x2 with 80% of their rows found as pipe-table rows
links      distinct link targets outside <pre> that still resolve to the same URL
text       distinct four-word runs of the content that survive
nav_leak   three-word runs found only outside the content that got in (lower is better)
"""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote, urljoin

import lxml.html
from lxml.html import HtmlElement
from markdown_it import MarkdownIt

DEFAULT_URL = "https://docs.invalid/a/b/c/d/e/page.html"


def _class(name: str) -> str:
    return f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')"


# Where each generator puts its content. The first match wins.
CONTENT = (
    "//*[@id='apicontent']",  # Node.js
    "//section[@id='main-content']",  # rustdoc
    f"//body[@id='docContent']/div[not({_class('navheader')} or {_class('navfooter')})]",  # DocBook
    f"//body[{_class('manpage')} or {_class('article')}]/div[@id='content']",  # AsciiDoc
    "//*[@role='main']",  # Sphinx, MkDocs, Javadoc
    "//main",  # mdBook
    "//body",
)
SIGNATURES = f".//dt[{_class('sig')}] | .//*[{_class('code-header')} or {_class('member-signature')}]"
# Neither content nor navigation: keeping or dropping these costs nothing.
IGNORED = (
    f"//script | //style | //template | //svg | //button | //td[{_class('linenos')}]"
    f" | //a[{_class('headerlink')} or {_class('mark')} or {_class('anchor')} or {_class('permalink')}]"
)
BLOCKS = (
    *("p", "div", "li", "dt", "dd", "td", "th", "tr", "pre", "section", "summary", "ul", "ol", "dl", "blockquote"),
    *("option", "h1", "h2", "h3", "h4", "h5", "h6"),
)
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u00ad\ufeff"))


def _parse(html: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True)
    tree = lxml.html.document_fromstring(f"{html}<p></p>".encode(), parser=parser)
    for node in tree.xpath(IGNORED):
        node.drop_tree()
    for node in tree.iter("br"):
        node.tail = "\n" + (node.tail or "")
    for node in tree.iter(*BLOCKS):  # keep words in neighbouring blocks apart
        if next(node.iterancestors("pre"), None) is None:
            node.tail = "\n" + (node.tail or "")
    return tree


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.translate(INVISIBLE).casefold()))


def _key(node: HtmlElement) -> str:
    return "".join(_words(node.text_content()))


def _runs(node: HtmlElement, size: int) -> set[tuple[str, ...]]:
    words = _words(node.text_content())
    return {words[i : i + size] for i in range(len(words) - size + 1)}


def _squash(node: HtmlElement) -> str:
    return "".join(node.text_content().translate(INVISIBLE).split())


def _code(node: HtmlElement) -> str:
    lines = node.text_content().replace("\xa0", " ").expandtabs(4).splitlines()
    return textwrap.dedent("\n".join(line.rstrip() for line in lines)).strip("\n")


def _code_lines(node: HtmlElement) -> str:
    return re.sub(r"\n+", "\n", _code(node))


def _rows(table: HtmlElement) -> list[str]:
    return [key for row in table.iter("tr") if (key := _key(row))]


def _links(root: HtmlElement, url: str) -> set[str]:
    found = set()
    for link in root.xpath(".//a[@href][not(ancestor::pre)]"):
        href = link.get("href").strip()
        if href and not href.startswith(("#", "javascript:")) and _key(link):
            try:
                found.add(unquote(urljoin(url, href)))
            except ValueError:
                continue
    return found


def _measure(hit: int, total: int) -> dict:
    return {"hit": hit, "total": total, "share": hit / total if total else None}


def _matched(wanted: Iterable, got: Iterable) -> dict:
    want = Counter(item for item in wanted if item)
    return _measure((want & Counter(got)).total(), want.total())


def _contained(nodes: Iterable[HtmlElement], text: str) -> dict:
    wanted = [piece for node in nodes if (piece := _squash(node))]
    return _measure(sum(piece in text for piece in wanted), len(wanted))


def score(html: str, markdown: str, url: str = DEFAULT_URL, content_xpath: str | None = None) -> dict:
    """Compare `markdown` with the content region of `html`, served from `url`."""
    page = _parse(html)
    paths = (content_xpath,) if content_xpath else CONTENT
    content = next((found[0] for path in paths if (found := page.xpath(path))), None)
    if content is None:
        raise ValueError(f"no element matches {content_xpath!r}")
    renderer = MarkdownIt("commonmark", {"html": False}).enable("table")
    out = _parse(renderer.render(markdown or "")).body
    out_text = _squash(out)
    out_rows = set(_rows(out))
    heading_tags = [f"h{level}" for level in range(1, 7)]
    blocks = content.xpath(".//pre[not(ancestor::pre)]")  # mdBook nests <pre> in <pre>
    tables = [
        rows
        for table in content.xpath(".//table[not(.//table)][.//tr[count(td|th) > 1]]")
        if len(rows := _rows(table)) > 1
    ]
    result = {
        "code": _matched(map(_code, blocks), map(_code, out.iter("pre"))),
        "code_lines": _matched(map(_code_lines, blocks), map(_code_lines, out.iter("pre"))),
        "code_text": _contained(blocks, out_text),
        "signatures": _contained(content.xpath(SIGNATURES), out_text),
        "headings": _matched(map(_key, content.iter(*heading_tags)), map(_key, out.iter(*heading_tags))),
        "tables": _measure(
            sum(sum(row in out_rows for row in rows) >= 0.8 * len(rows) for rows in tables), len(tables)
        ),
        "links": _matched(_links(content, url), _links(out, url)),
        "text": _matched(_runs(content, 4), _runs(out, 4)),
    }
    chrome: set[tuple[str, ...]] = set()
    if content is not page.body:
        inside = _runs(content, 3)
        content.drop_tree()
        chrome = _runs(page.body, 3) - inside
    result["nav_leak"] = _matched(chrome, _runs(out, 3))
    result["chars"] = len(markdown or "")
    return result
