"""Finds a page's content, and takes the site's furniture out of it. Rules go by meaning, not by generator."""

import re
from collections import Counter
from collections.abc import Callable

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.content.document import letters_of
from seqthink_web.markup.elements import HEADINGS, blank, contains, is_inside, link_share, text_length, words_in

_CHROME_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "menubar", "toolbar"}
_NAVIGATION = {
    *("nav", "navbar", "navigation", "navheader", "navfooter", "topnav", "subnav", "sidenav", "menu", "sidebar"),
    *("sphinxsidebar", "breadcrumb", "breadcrumbs", "pagination", "pager", "prevnext", "masthead", "toolbar"),
    *("footer", "related", "share", "sharing", "social", "skip", "skiplink", "editlink", "editthis", "editpage"),
}
_DISTRACTION = {
    *("ad", "ads", "advert", "adverts", "advertisement", "adsbygoogle", "carbonads", "sponsor", "sponsored", "promo"),
    *("cookie", "consent", "gdpr", "newsletter", "subscribe", "signup", "feedback", "comments", "disqus", "modal"),
}
_PAGE_CONTENTS = {"toc", "toctree", "contents", "ofcontents", "thispage"}
_NOTE = {"note", "notes", "footnote", "footnotes", "admonition", "callout", "warning", "tip", "caution", "alert"}
_PERMALINK = {"headerlink", "permalink", "anchor", "hashlink", "anchorlink"}
_FOR_SCREEN_READERS = {"sronly", "visuallyhidden", "screenreader"}
_HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)
_CONTAINERS = {"div", "section", "aside", "ul", "ol", "table", "p", "a", "span", "form", "details", "ins", "dl"}
_CONTENT_NAMES = {"content", "main", "article", "post", "entry", "markdown", "prose", "documentation", "apicontent"}
_SHORT = 200


def content_of(body: HtmlElement) -> HtmlElement:
    """The cleaned element that holds what the page is about."""
    total = text_length(body)
    marked = [element for element in body.iter() if element.tag == "main" or element.get("role") == "main"]
    root = max(marked, key=text_length, default=None)
    # A <main> around a splash or a loading sign, with the content outside it, is no help.
    if root is None or (
        text_length(root) < min(_SHORT, total / 4) and _prose_length(body) > 2 * _SHORT + text_length(root)
    ):
        root = body
    _prune(root, _chrome_test(root))
    return _narrowed(root)


def drop_hidden(body: HtmlElement) -> None:
    _prune(body, _is_hidden)


def _prune(root: HtmlElement, is_unwanted: Callable[[HtmlElement], bool]) -> None:
    pending = list(root)
    while pending:
        if is_unwanted(element := pending.pop()):
            blank(element)
        else:
            pending.extend(element)


def _is_hidden(element: HtmlElement) -> bool:
    if element.tag in ("noscript", "template"):
        return element.get("shadowrootmode") is None
    attributes = element.attrib
    is_hidden = (
        attributes.get("hidden", "until-found") != "until-found"
        or attributes.get("aria-hidden") == "true"
        or ("style" in attributes and _HIDDEN_STYLE.search(attributes["style"]))
    )
    # Tabs and folded examples are hidden only until someone clicks.
    return bool(is_hidden) and attributes.get("role") not in ("tabpanel", "region") and not contains(element, "pre")


def _chrome_test(root: HtmlElement) -> Callable[[HtmlElement], bool]:
    total = text_length(root)

    def is_chrome(element: HtmlElement) -> bool:
        if element.tag in ("button", "dialog"):  # But the heading of an accordion is a button.
            return not (is_inside(element, "dt", "summary", *HEADINGS) and _is_whole_of_parent(element))
        if not _looks_like_chrome(element, in_landmark=root.tag != "body"):
            return False
        # Wrappers are often named for what lies beside the content, as in "page-with-sidebar".
        return (
            not contains(element, "pre")
            and text_length(element) <= 0.8 * total + 1
            and not _holds_content(element, total)
        )

    return is_chrome


def _holds_content(element: HtmlElement, total: int) -> bool:
    return _prose_length(element) > max(total / 2, _SHORT) or (
        element.tag != "nav" and contains(element, "h1") and _prose_length(element) > _SHORT
    )


def _is_whole_of_parent(element: HtmlElement) -> bool:
    parent = element.getparent()
    return parent is not None and text_length(parent) == text_length(element)


def _looks_like_chrome(element: HtmlElement, *, in_landmark: bool) -> bool:
    tag = element.tag
    if tag == "nav" or element.get("role") in _CHROME_ROLES:
        return True
    if tag == "footer":
        return not is_inside(element, "blockquote", "figure") and not words_in(element.get("class", "")) & _NOTE
    if tag == "header":
        is_of_site = not in_landmark and not is_inside(element, "article", "section")
        return is_of_site and (not contains(element, *HEADINGS) or link_share(element) > 0.3)
    if tag not in _CONTAINERS:
        return False
    words = words_in(element.get("class", ""))
    if (name := element.get("id")) and not _is_named_for_its_heading(element, name):
        words |= words_in(name)
    if tag == "a" and _is_permalink(element, words):
        return True
    if (
        tag == "aside"
        and not words & _NOTE
        and (link_share(element) > 0.5 or not (in_landmark or is_inside(element, "article")))
    ):
        return True
    return bool(words) and _is_named_as_chrome(element, words, in_landmark)


def _is_named_as_chrome(element: HtmlElement, words: frozenset[str], in_landmark: bool) -> bool:
    if words & _FOR_SCREEN_READERS:
        return not is_inside(element, "td", "th")  # In a cell, it is the only text that an icon has.
    if words & _DISTRACTION and element.tag not in ("a", "span", "dl"):
        return True
    if words & _PAGE_CONTENTS and contains(element, "a"):
        addresses = [link.get("href", "#") for link in element.iter("a")]
        if all(address.startswith("#") for address in addresses) and link_share(element) > 0.6:
            return True
    if not words & _NAVIGATION or element.tag == "dl":
        return False
    if element.tag in ("a", "span"):
        return bool(words & {"skip", "skiplink", "editlink", "editthis", "editpage"})
    is_short = text_length(element) < _SHORT and not (in_landmark and contains(element, *HEADINGS, "code"))
    return is_short or link_share(element) > 0.4 or not in_landmark


def _is_named_for_its_heading(element: HtmlElement, name: str) -> bool:
    """A manual's section on cookies has the id `cookies`, and an API's entry for `ad.show` has that id."""
    if element.tag in ("a", "span", "p", "dl") or "." in name:
        return True
    heading = next((child for child in element[:3] if child.tag in HEADINGS), None)
    if heading is None:
        return bool(words_in(element.get("class", "")) & {"section", "sect", "refsect", "chapter"})
    return element.tag == "section" or letters_of(heading.text_content()) in letters_of(name)


def _is_permalink(link: HtmlElement, words: frozenset[str]) -> bool:
    if "#" not in link.get("href", ""):
        return False
    text = link.text_content().strip(" \n\u200b")
    return text in ("#", "¶", "§", "🔗") or (bool(words & _PERMALINK) and text.lower() in ("link", "permalink"))


def _prose_length(element: HtmlElement) -> int:
    """The text of paragraphs and code that is not in links."""
    blocks = [block for block in element.iter("p", "pre") if not is_inside(block, "p", "a")]
    return round(sum(text_length(block) * (1 - link_share(block)) for block in blocks))


def _narrowed(root: HtmlElement) -> HtmlElement:
    """The innermost part that says it is the content, and has all the code and nearly all the text."""
    lengths: Counter[HtmlElement] = Counter()
    blocks: Counter[HtmlElement] = Counter()
    for _, element in etree.iterwalk(root):
        lengths[element] += len((element.text or "").strip())
        blocks[element] += element.tag in ("pre", "h1", "table")
        if element is not root and (parent := element.getparent()) is not None:
            lengths[parent] += lengths[element] + len((element.tail or "").strip())
            blocks[parent] += blocks[element]
    best = current = root
    while len(current):
        current = max(current, key=lengths.__getitem__)
        if lengths[current] < 0.8 * lengths[root] or blocks[current] < blocks[root]:
            break
        names = words_in(f"{current.get('class', '')} {current.get('id', '')}")
        if current.tag == "article" or (names & _CONTENT_NAMES and best.tag == "body"):
            best = current
    return best
