"""Finds the element that holds a technical page's content, and clears the furniture out of it."""

from collections import Counter
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.documents.document import letters_of
from seqthink_web.markup.chrome import SHORT, is_hidden, looks_like_chrome
from seqthink_web.markup.elements import (
    HEADINGS,
    blank,
    classes_of,
    contains,
    is_inside,
    link_share,
    prune,
    text_length,
    words_in,
)

_CONTENT_NAMES = {"content", "main", "article", "post", "entry", "markdown", "prose", "documentation"}


def content_of(body: HtmlElement, title: str, *, keeps_replies: bool = False) -> HtmlElement:
    _drop_site_name(body, title)
    for element in body.iter("div", "section", "ol", "ul") if keeps_replies else ():
        if "comments" in words_in(f"{element.get('class', '')} {element.get('id', '')}") and contains(element, "p"):
            element.attrib.clear()
    if (main := _main_of(body)) is not None:
        _drop_chrome(main, in_main=True)
        return _narrowed(main)
    _drop_site_header(body, title)
    _drop_chrome(body, in_main=False)
    _drop_link_columns(body)
    return _narrowed(body)


def _main_of(body: HtmlElement) -> HtmlElement | None:
    """None too when it is no help: it is around a splash, with the content outside it, or is one of two with prose."""
    marked = [element for element in body.iter() if element.tag == "main" or element.get("role") == "main"]
    main = max(marked, key=lambda element: (contains(element, "h1", "pre"), text_length(element)), default=None)
    if main is None or (text_length(main) < SHORT and _prose_length(body) >= 5 * SHORT):
        return None
    rivals = (other for other in marked if other is not main and main not in other.iterancestors())
    return None if any(_prose_length(other) >= SHORT for other in rivals) else main


def drop_hidden(body: HtmlElement) -> None:
    prune(body, is_hidden)


def _drop_chrome(root: HtmlElement, *, in_main: bool) -> None:
    length, unlinked = text_length(root), _unlinked_length(root)

    def is_unwanted(element: HtmlElement) -> bool:
        if not looks_like_chrome(element, in_main=in_main):
            return False
        is_whole_index_page = unlinked < SHORT and text_length(element) > max(0.8 * length, SHORT)
        return not (is_whole_index_page or _holds_content(element, unlinked))

    prune(root, is_unwanted)


def _holds_content(element: HtmlElement, unlinked_in_page: float) -> bool:
    """Wrappers are often named for what lies beside the content, as in "layout-sidebar-left"."""
    if contains(element, "pre"):
        return True
    if link_share(element) > 0.5:
        return False
    has_title = contains(element, "h1")
    return _unlinked_length(element) > (SHORT if has_title else max(0.8 * unlinked_in_page, SHORT))


def _drop_site_name(body: HtmlElement, title: str) -> None:
    """A first `<h1>` that only links to another page and ends the title, above the page's own."""
    first, *others = list(islice(body.iter("h1"), 2)) or [body]
    name = letters_of(first.text_content()) if others else ""
    links = [link for link in first.iter("a") if not link.get("href", "#").startswith("#")] if name else []
    if links and link_share(first) > 0.9 and not letters_of(title).startswith(name):
        blank(first)


def _drop_site_header(body: HtmlElement, title: str) -> None:
    """Its heading stays when that is the page's title and not the site's name."""
    headers = (
        element
        for element in body.iter("header", "div")
        if (element.tag == "header" or "header" in (element.get("id"), element.get("class")))
        and not is_inside(element, "article", "section", "td")
    )
    header = next(headers, None)
    if header is None or _holds_content(header, _unlinked_length(body)):
        return
    own = [h1 for h1 in header.iter("h1") if letters_of(title).startswith(letters_of(h1.text_content()))]
    contents = (part for part in header.iter("div") if "content" in classes_of(part))
    titles = [part for part in header.iter("div") if classes_of(part) == ["title"] and not contains(body, "h1")]
    for part in titles[:1]:
        part.tag, own = "h1", [part]
    if not (own and any(contains(part, "h1") and contains(part, "p") for part in contents)):  # Or it wraps the page.
        blank(header)
        header.extend(own[:1])


def _drop_link_columns(body: HtmlElement) -> None:
    """On the way down to the text, whatever stands beside it and is nearly all links is a menu without a name."""
    column = body
    while len(column) and not any(child.tag in ("p", "pre", *HEADINGS) for child in column):
        unlinked = {child: _unlinked_length(child) for child in column}
        column = max(unlinked, key=unlinked.__getitem__)
        if unlinked[column] < max(0.6 * sum(unlinked.values()), SHORT) or not contains(column, "h1", "h2", "pre"):
            return
        for other in unlinked:
            is_next_section = other.get("class") == column.get("class") and contains(other, *HEADINGS)
            if (
                other is not column
                and not is_next_section
                and link_share(other) > 0.7
                and not contains(other, "pre", "h1")
            ):
                blank(other)


def _narrowed(root: HtmlElement) -> HtmlElement:
    """The innermost part that says it is the content, and has all the code and nearly all the text."""
    lengths: Counter[HtmlElement] = Counter()
    blocks: Counter[HtmlElement] = Counter()
    for _, element in etree.iterwalk(root):
        lengths[element] += len((element.text or "").strip())
        blocks[element] += element.tag in ("pre", "table", *HEADINGS[:2])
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
            if _is_one_of_several(current, root):
                break
            best = current
    return best


def _is_one_of_several(post: HtmlElement, root: HtmlElement) -> bool:
    """In a thread, the first post may have nearly all the text and a short reply the answer."""
    tag = str(post.tag)
    own = {*post.iter(tag), *post.iterancestors()}
    kind = classes_of(post)[:1]
    others = (other for other in root.iter(tag) if other not in own and classes_of(other)[:1] == kind)
    is_named = bool(kind) or tag == "article"
    return is_named and any(contains(other, "p") and link_share(other) < 0.5 for other in others)


def _unlinked_length(element: HtmlElement) -> float:
    return text_length(element) * (1 - link_share(element))


def _prose_length(element: HtmlElement) -> float:
    return sum(_unlinked_length(block) for block in element.iter("p", "pre") if not is_inside(block, "p", "a"))
