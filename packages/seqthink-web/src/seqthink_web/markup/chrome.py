"""Recognises a site's furniture: menus, banners, adverts. The rules go by meaning, not by generator.

A leaked menu costs a few tokens and a lost section gives a wrong answer, so whatever is in doubt stays.
"""

import re
from itertools import chain, islice

from lxml.html import HtmlElement

from seqthink_web.documents.document import letters_of
from seqthink_web.markup.elements import (
    HEADINGS,
    class_words,
    classes_of,
    contains,
    is_inside,
    link_share,
    name_words,
    text_after,
    text_before,
    text_length,
    words_in,
)
from seqthink_web.markup.lines import has_a_sentence

SHORT = 200
"""In characters: about one paragraph."""

_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "menubar", "toolbar"}
_INLINE_TAGS = ("a", "span")
_TAGS_JUDGED_BY_NAME = {"div", "section", "aside", "ul", "ol", "table", "p", "form", "details", "summary", "ins"}

# Words of class names and ids.
_NAVIGATING_LINK = {"skip", "skiplink", "editlink", "editthis", "editpage", "editsection"}
_NAVIGATION = {
    *("nav", "navbar", "navigation", "navigationbar", "navheader", "navfooter", "topnav", "subnav", "sidenav"),
    *("sphinxsidebar", "breadcrumb", "breadcrumbs", "pagination", "pager", "prevnext", "masthead", "toolbar"),
    *("topbar", "titlearea", "footer", "printfooter", "related", "share", "sharing", "social", "logo", "catlinks"),
    *("menu", "sidebar", *_NAVIGATING_LINK),
}
_DISTRACTION = {
    *("ad", "ads", "advert", "adverts", "advertisement", "adsbygoogle", "carbonads", "sponsor", "sponsored", "promo"),
    *("cookie", "consent", "gdpr", "newsletter", "subscribe", "signup", "feedback", "disqus", "modal"),
}
_TABLE_OF_CONTENTS = {"toc", "contents", "thispage"}
_FURNITURE = _NAVIGATION | _DISTRACTION | _TABLE_OF_CONTENTS | {"comments"}
_NOTE = {"note", "notes", "footnote", "footnotes", "admonition", "callout", "warning", "tip", "caution", "alert"}
_PERMALINK = {"headerlink", "permalink", "anchor", "hashlink", "anchorlink"}
_FOR_SCREEN_READERS = {"sronly", "visuallyhidden", "screenreader", "hideme"}

_COMMENT_CLASSES = {"comments", "comments-area", "comment-list", "commentlist", "comment-body", "comment-content"}
_PARAGRAPH_CLASSES = {"para", "paragraph"}
_PERMALINK_SIGNS = ("#", "¶", "§", "🔗", "◆", "↩")
_HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)
_OPEN_SENTENCE = re.compile(r"\w[^\w.]{0,2}$")

# The share of its text that is in links, above which an element is:
_NO_PROSE = 0.3
_A_MENU = 0.4
_A_LIST_OF_LINKS = 0.6


def is_hidden(element: HtmlElement) -> bool:
    """Whether a reader never sees the element. A tab or a folded example is only a click away, so it is not hidden."""
    attributes = element.attrib
    if element.tag == "noscript" and (contains(element, "h1") or text_length(element) > 3 * SHORT):
        return False  # It is the page, as written for readers like us.
    is_invisible = (
        (element.tag in ("noscript", "template") and "shadowrootmode" not in attributes)
        or attributes.get("hidden", "until-found") != "until-found"
        or attributes.get("aria-hidden") == "true"
        or _HIDDEN_STYLE.search(attributes.get("style", ""))
    )
    if not is_invisible:
        return False
    return attributes.get("role") not in ("tabpanel", "region") and not contains(element, "pre")


def is_in_a_comment(element: HtmlElement) -> bool:
    """Whether the element is among the comments that readers have left."""
    for holder in (element, *element.iterancestors()):
        if holder.get("id") == "comments" or not _COMMENT_CLASSES.isdisjoint(classes_of(holder)):
            return True
    return False


def is_review_section(element: HtmlElement) -> bool:
    """Whether the element holds buyers' reviews, which are to a product what comments are to an article."""
    return "reviews" in name_words(element) and not contains(element, "h1")


def looks_like_chrome(element: HtmlElement, *, in_main: bool) -> bool:
    """Whether the element is furniture.

    `in_main` says that the page itself puts it in its main content, which calls for better evidence.
    """
    tag = element.tag
    if tag in ("nav", "dialog") or element.get("role") in _ROLES:
        return True
    if tag == "button":
        return not _is_in_a_sentence(element) and not _is_whole_heading(element)
    if tag == "footer":
        return not class_words(element) & _NOTE and not is_inside(element, "blockquote", "figure")
    if tag == "a" and (_is_permalink(element) or _opens_a_playground(element)):
        return True
    if tag == "aside" and _is_side_matter(element, in_main):
        return True
    if tag not in _TAGS_JUDGED_BY_NAME and tag not in _INLINE_TAGS:
        return False
    if not in_main and _is_row_of_links(element):
        return True
    return _is_named_as_chrome(element, in_main)


def _is_named_as_chrome(element: HtmlElement, in_main: bool) -> bool:
    """Whether a word of its class or id says that the element is furniture, and its content agrees."""
    words = class_words(element)
    if words_in(element.get("id", "")) & _FURNITURE and not _id_is_its_topic(element):
        words = name_words(element)
    if words & _FOR_SCREEN_READERS:
        return not is_inside(element, "td", "th")  # In a cell, it is the only text that an icon has.
    if element.tag in _INLINE_TAGS:
        return bool(words & _NAVIGATING_LINK)
    if not words & _FURNITURE:
        return False
    if "comments" in words:
        return True
    if _is_only_prose(element) and (in_main or _is_amid_prose(element)):
        return False
    if words & _DISTRACTION:
        return not contains(element, "code")
    if words & _TABLE_OF_CONTENTS and link_share(element) > _A_LIST_OF_LINKS:
        # A list of other pages is what an index page is for. This page's own headings are in the outline.
        return all(link.get("href", "#").startswith("#") for link in element.iter("a"))
    if not words & _NAVIGATION:
        return False
    if link_share(element) > _A_MENU:
        return True
    if "sidebar" in words and _is_amid_prose(element):  # To a book, a sidebar is a box of text.
        return False
    is_slight = text_length(element) < SHORT and not contains(element, *HEADINGS, "code")
    return is_slight or not in_main


def _is_in_a_sentence(button: HtmlElement) -> bool:
    """Whether the text after a button carries on from it, as it does from a term that opens a glossary."""
    following = text_after(button).lstrip()[:1]
    if following.islower() or following in tuple(".,;:!?)"):
        return True
    return following.isalnum() and bool(_OPEN_SENTENCE.search(text_before(button)[-3:]))


def _is_whole_heading(button: HtmlElement) -> bool:
    """Whether a button is all the text of a heading, as in an accordion."""
    heading = next(button.iterancestors("dt", "summary", *HEADINGS), None)
    return heading is not None and text_length(heading) == text_length(button)


def _is_side_matter(aside: HtmlElement, in_main: bool) -> bool:
    """Whether an `<aside>` stands beside the content or is mostly links, rather than being a note in the text."""
    if class_words(aside) & _NOTE:
        return False
    is_in_content = in_main or is_inside(aside, "article") or _is_amid_prose(aside)
    return not is_in_content or link_share(aside) > 0.5


def _is_only_prose(element: HtmlElement) -> bool:
    """Whether it has sentences and little else. Furniture wants something of the reader, by a control or a link."""
    if contains(element, "form", "button", "input", "select", "iframe"):
        return False
    return link_share(element) < _NO_PROSE and has_a_sentence(element.text_content())


def _is_amid_prose(element: HtmlElement) -> bool:
    """Whether it stands among the paragraphs, rather than beside what holds them."""
    neighbours = chain(islice(element.itersiblings(preceding=True), 3), islice(element.itersiblings(), 3))
    return any(other.tag == "p" or not _PARAGRAPH_CLASSES.isdisjoint(classes_of(other)) for other in neighbours)


def _is_row_of_links(element: HtmlElement) -> bool:
    """Whether it is the "Next, Previous, Up" that some manuals repeat above every section."""
    if element.get("class") != "header" or contains(element, *HEADINGS, "th"):
        return False
    return len(element.findall(".//a[@href]")) > 1 and text_length(element) < SHORT


def _id_is_its_topic(element: HtmlElement) -> bool:
    """Whether the id names what the element is about: a manual's section on cookies has the id `cookies`."""
    if contains(element, "form") or any("comment" in class_words(part) for part in element.iter()):
        return False
    if element.tag in ("p", *_INLINE_TAGS) or contains(element, "code"):
        return True
    heading = next(element.iter(*HEADINGS), None)
    if heading is None:
        return False
    title = letters_of(heading.text_content())
    name = letters_of(element.get("id", ""))
    is_a_section = "section" in element.get("class", str(element.tag))
    return bool(title) and (name in title or title in name or is_a_section)


def _is_permalink(link: HtmlElement) -> bool:
    """Whether a link is the sign beside a heading that gives its address."""
    if "#" not in link.get("href", ""):
        return False
    text = link.text_content().strip(" \n\xa0\u200b\ufe0e")
    if text in _PERMALINK_SIGNS:
        return True
    return text.lower() in ("link", "permalink") and bool(class_words(link) & _PERMALINK)


def _opens_a_playground(link: HtmlElement) -> bool:
    """Whether a link is a "Run" button, whose address repeats all the lines of an example."""
    return "%0A" in link.get("href", "") and text_length(link) < 12
