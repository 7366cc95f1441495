"""Recognises a site's furniture: menus, banners, adverts. The rules go by meaning, not by generator.

A leaked menu costs a few tokens and a lost section gives a wrong answer, so whatever is in doubt stays.
"""

import re
from itertools import chain, islice

from lxml.html import HtmlElement

from seqthink_web.documents.document import letters_of
from seqthink_web.markup.elements import HEADINGS, classes_of, contains, is_inside, link_share, text_length, words_in
from seqthink_web.markup.lines import SENTENCE

SHORT = 200

_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "menubar", "toolbar"}
_NAVIGATING_LINK = {"skip", "skiplink", "editlink", "editthis", "editpage", "editsection"}
_NAVIGATION = {
    *("nav", "navbar", "navigation", "navigationbar", "navheader", "navfooter", "topnav", "subnav", "sidenav"),
    *("sphinxsidebar", "breadcrumb", "breadcrumbs", "pagination", "pager", "prevnext", "masthead", "toolbar"),
    *("topbar", "titlearea", "footer", "printfooter", "related", "share", "sharing", "social", "logo", "catlinks"),
    *("filters", "facet", "facets", "drawer", "minicart", "swatch", "swatches", "recommendations", "upsell"),
    *("menu", "sidebar", *_NAVIGATING_LINK),
}
_DISTRACTION = {
    *("ad", "ads", "advert", "adverts", "advertisement", "adsbygoogle", "carbonads", "sponsor", "sponsored", "promo"),
    *("cookie", "consent", "gdpr", "newsletter", "subscribe", "signup", "feedback", "comments", "disqus", "modal"),
}
_BESIDE_THE_POINT = {"cookie", "consent", "gdpr", "comments", "disqus", "related", "modal", "drawer", "recommendations"}
_COMMENT_LISTS = {"comments", "comments-area", "comment-list", "commentlist"}
_PAGE_CONTENTS = {"toc", "contents", "thispage"}
_TELLING = _NAVIGATION | _DISTRACTION | _PAGE_CONTENTS
_NOTE = {"note", "notes", "footnote", "footnotes", "admonition", "callout", "warning", "tip", "caution", "alert"}
_PERMALINK = {"headerlink", "permalink", "anchor", "hashlink", "anchorlink"}
_FOR_SCREEN_READERS = {"sronly", "visuallyhidden", "screenreader", "hideme"}
_PARAGRAPH = {"para", "paragraph"}
_INLINE = ("a", "span")
_NAMED = {"div", "section", "aside", "ul", "ol", "table", "p", "form", "details", "summary", "ins", *_INLINE}
_HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)


def is_hidden(element: HtmlElement) -> bool:
    attributes = element.attrib
    if element.tag == "noscript" and (contains(element, "h1") or text_length(element) > 3 * SHORT):
        return False  # It is the page, as written for readers like us.
    is_invisible = (
        (element.tag in ("noscript", "template") and "shadowrootmode" not in attributes)
        or attributes.get("hidden", "until-found") != "until-found"
        or attributes.get("aria-hidden") == "true"
        or _HIDDEN_STYLE.search(attributes.get("style", ""))
    )
    # Tabs and folded examples are hidden only until someone clicks.
    return bool(is_invisible) and attributes.get("role") not in ("tabpanel", "region") and not contains(element, "pre")


def is_comment_section(element: HtmlElement) -> bool:
    return element.get("id") == "comments" or not _COMMENT_LISTS.isdisjoint(classes_of(element))


def is_review_section(element: HtmlElement) -> bool:
    """What comments are to an article."""
    names = f"{element.get('class', '')} {element.get('id', '')}"
    return "review" in names.lower() and "reviews" in words_in(names) and not contains(element, "h1")


def looks_like_chrome(element: HtmlElement, *, in_main: bool) -> bool:
    """`in_main` says that the page itself puts the element in its main content, which calls for better evidence."""
    tag = element.tag
    if tag in ("nav", "dialog") or element.get("role") in _ROLES:
        return True
    if tag == "button":  # But the heading of an accordion is a button.
        if _is_in_a_sentence(element):
            return False
        holder = next(element.iterancestors("dt", "summary", *HEADINGS), None)
        return holder is None or text_length(holder) > text_length(element)
    words = words_in(element.get("class", ""))
    if tag == "footer":
        return not (words & _NOTE or is_inside(element, "blockquote", "figure"))
    if tag == "a" and (_is_permalink(element, words) or _opens_a_playground(element)):
        return True
    if tag == "aside" and not words & _NOTE:
        is_beside_content = not (in_main or is_inside(element, "article") or _is_amid_prose(element))
        if is_beside_content or link_share(element) > 0.5:
            return True
    if tag not in _NAMED:
        return False
    if not in_main and element.get("class") == "header" and _is_row_of_links(element):
        return True
    if (name := element.get("id")) and words_in(name) & _TELLING and not _id_is_its_topic(element):
        words |= words_in(name)
    return bool(words) and _is_named_as_chrome(element, words, in_main)


def _is_named_as_chrome(element: HtmlElement, words: frozenset[str], in_main: bool) -> bool:
    if words & _FOR_SCREEN_READERS:
        return not is_inside(element, "td", "th")  # In a cell, it is the only text that an icon has.
    if element.tag in _INLINE:
        return bool(words & _NAVIGATING_LINK)
    if element.tag == "p" and _reads_as_prose(element) and _is_amid_prose(element):
        return False
    if not words & _TELLING:
        return False
    if "comments" not in words and _is_only_prose(element) and (in_main or _is_amid_prose(element)):
        return False
    if in_main and not words & _BESIDE_THE_POINT and _is_a_text(element):
        return False
    if words & _DISTRACTION:
        return not contains(element, "code") or "comments" in words
    if words & _PAGE_CONTENTS and link_share(element) > 0.6:
        # A list of other pages is what an index page is for. This page's own headings are in the outline.
        return all(link.get("href", "#").startswith("#") for link in element.iter("a"))
    if not words & _NAVIGATION:
        return False
    is_short = text_length(element) < SHORT and not contains(element, *HEADINGS, "code")
    if "sidebar" in words and _is_amid_prose(element):  # To a book, a sidebar is a box of text.
        return link_share(element) > 0.4
    return is_short or not in_main or link_share(element) > 0.4


def _is_in_a_sentence(element: HtmlElement) -> bool:
    previous, parent = element.getprevious(), element.getparent()
    if parent is None or parent.tag not in ("p", "li", "td", "dd", "em", "strong", "span"):
        return False
    before = (parent.text if previous is None else previous.tail) or ""
    return bool(
        re.search(r"\w\W{0,2}$", before) and re.match(r"\s*[\w.,;)]", element.tail or "")
    ) and not before.rstrip().endswith(".")


def _is_a_text(element: HtmlElement) -> bool:
    """Too much prose to be dropped for a name."""
    return sum(map(text_length, element.iter("p"))) > 4 * SHORT and link_share(element) < 0.2


def _is_only_prose(element: HtmlElement) -> bool:
    """Furniture wants something of the reader, so it has a control or a link to follow."""
    has_control = contains(element, "form", "button", "input", "select", "iframe")
    return not has_control and link_share(element) < 0.1 and _reads_as_prose(element)


def _reads_as_prose(element: HtmlElement) -> bool:
    return bool(SENTENCE.search(element.text_content())) and link_share(element) < 0.5


def _is_amid_prose(element: HtmlElement) -> bool:
    """It stands among the paragraphs rather than beside what holds them."""
    neighbours = chain(islice(element.itersiblings(preceding=True), 3), islice(element.itersiblings(), 3))
    return any(other.tag == "p" or not _PARAGRAPH.isdisjoint(classes_of(other)) for other in neighbours)


def _is_row_of_links(element: HtmlElement) -> bool:
    """Some manuals repeat "Next, Previous, Up" above every section."""
    links = sum(1 for link in element.iter("a") if link.get("href"))
    return links > 1 and text_length(element) < SHORT and not contains(element, *HEADINGS, "th")


def _id_is_its_topic(element: HtmlElement) -> bool:
    """A manual's section on cookies has the id `cookies`, and an API's entry for `share()` has the id `share`."""
    if any("comment" in words_in(part.get("class", "")) for part in element.iter()) or contains(element, "form"):
        return False
    if element.tag in ("p", *_INLINE) or contains(element, "code"):
        return True
    heading = next(element.iter(*HEADINGS), None)
    name, title = letters_of(element.get("id", "")), "" if heading is None else letters_of(heading.text_content())
    return bool(title) and (name in title or title in name or "section" in element.get("class", str(element.tag)))


def _is_permalink(link: HtmlElement, words: frozenset[str]) -> bool:
    if "#" not in link.get("href", ""):
        return False
    text = link.text_content().strip(" \n\xa0\u200b\ufe0e")
    return text in ("#", "¶", "§", "🔗", "◆", "↩") or (
        bool(words & _PERMALINK) and text.lower() in ("link", "permalink")
    )


def _opens_a_playground(link: HtmlElement) -> bool:
    """A "Run" button, whose address repeats the whole example."""
    return "%0A" in link.get("href", "") and text_length(link) < 12
