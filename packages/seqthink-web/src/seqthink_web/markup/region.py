"""Finds the element that holds a technical page's content, and clears the furniture out of it."""

from collections import Counter
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.documents.document import letters_of
from seqthink_web.markup.chrome import SHORT, looks_like_chrome
from seqthink_web.markup.elements import (
    HEADINGS,
    blank,
    classes_of,
    contains,
    is_inside,
    link_share,
    name_words,
    prune,
    text_length,
    unlinked_length,
)

_CONTENT_NAMES = {"content", "main", "article", "post", "entry", "markdown", "prose", "documentation"}
_NEARLY_ALL = 0.8
_SHARE_OF_THE_TEXT_COLUMN = 0.6
_LINK_SHARE_OF_A_COLUMN = 0.7
_SEVERAL_PARAGRAPHS = 5 * SHORT


def content_of(body: HtmlElement, title: str, *, keeps_replies: bool = False) -> HtmlElement:
    """The part of `body` that is its content, with the furniture in it blanked. `title` is the page's."""
    _drop_site_name(body, title)
    _spare_replies(body, keeps_replies)
    main = _main_of(body)
    if main is not None:
        _drop_chrome(main, in_main=True)
        return _narrowed(main)
    _drop_site_header(body, title)
    _drop_chrome(body, in_main=False)
    _drop_link_columns(body)
    return _narrowed(body)


def _spare_replies(body: HtmlElement, is_discussion: bool) -> None:
    """Take the name "comments" off replies that are content: those in a discussion, and those on an answer."""
    for element in body.iter("div", "section", "ol", "ul"):
        if "comments" not in name_words(element):
            continue
        is_on_an_answer = any(
            name_words(outer) & {"answer", "question"} for outer in islice(element.iterancestors(), 4)
        )
        if is_on_an_answer or (is_discussion and contains(element, "p", "li")):
            element.attrib.clear()


def _main_of(body: HtmlElement) -> HtmlElement | None:
    """The element that the page marks as its main content. None if there is none, or the prose is elsewhere."""
    marked = [element for element in body.iter() if element.tag == "main" or element.get("role") == "main"]
    if not marked:
        return None
    main = max(marked, key=lambda element: (contains(element, "h1", "pre"), text_length(element)))
    if _is_only_a_splash(main) and _prose_length(body) >= _SEVERAL_PARAGRAPHS:
        return None
    for rival in marked:
        if rival is not main and main not in rival.iterancestors() and _prose_length(rival) >= SHORT:
            return None
    return main


def _is_only_a_splash(main: HtmlElement) -> bool:
    """Whether it has hardly any text, or has neither a title, nor code, nor prose."""
    if text_length(main) < SHORT:
        return True
    return not contains(main, "h1", "pre") and _prose_length(main) < SHORT


def _drop_chrome(root: HtmlElement, *, in_main: bool) -> None:
    length = text_length(root)
    unlinked = unlinked_length(root)

    def is_unwanted(element: HtmlElement) -> bool:
        if not looks_like_chrome(element, in_main=in_main):
            return False
        is_whole_index_page = unlinked < SHORT and text_length(element) > max(_NEARLY_ALL * length, SHORT)
        return not is_whole_index_page and not _holds_content(element, unlinked)

    prune(root, is_unwanted)


def _holds_content(element: HtmlElement, unlinked_in_page: float) -> bool:
    """Whether what looks like furniture wraps the content, as one named "layout-sidebar-left" does."""
    if contains(element, "pre"):
        return True
    if link_share(element) > 0.5:
        return False
    if contains(element, "h1"):
        return unlinked_length(element) > SHORT
    if "comments" in name_words(element) and unlinked_in_page - unlinked_length(element) >= SHORT:
        return False  # However long they are, the post above them is the page.
    return unlinked_length(element) > max(_NEARLY_ALL * unlinked_in_page, SHORT)


def _is_page_title(heading: HtmlElement, title: str) -> bool:
    """Whether a heading is how the page's `<title>` begins. The site's name is how that ends."""
    return letters_of(title).startswith(letters_of(heading.text_content()))


def _drop_site_name(body: HtmlElement, title: str) -> None:
    """Blank a first `<h1>` that only links to another page, above the page's own."""
    headings = list(islice(body.iter("h1"), 2))
    if len(headings) < 2:
        return
    first = headings[0]
    leads_elsewhere = any(not link.get("href", "#").startswith("#") for link in first.iter("a"))
    if leads_elsewhere and link_share(first) > 0.9 and not _is_page_title(first, title):
        blank(first)


def _drop_site_header(body: HtmlElement, title: str) -> None:
    """Blank the first header of a page that has no `<main>`. Its heading stays if that is the page's title."""
    header = next(filter(_is_outer_header, body.iter("header", "div")), None)
    if header is None or _holds_content(header, unlinked_length(body)):
        return
    own_titles = [heading for heading in header.iter("h1") if _is_page_title(heading, title)]
    if not contains(body, "h1"):  # Doxygen's pages have their title in a `<div>`.
        own_titles = header.findall(".//div[@class='title']")
    if own_titles and any(map(_is_a_short_page, header.iter("div"))):
        return
    blank(header)
    for heading in own_titles[:1]:
        heading.tag = "h1"
        header.append(heading)


def _is_outer_header(element: HtmlElement) -> bool:
    is_header = "header" in (element.tag, element.get("id"), element.get("class"))
    return is_header and not is_inside(element, "article", "section", "td")


def _is_a_short_page(part: HtmlElement) -> bool:
    return "content" in classes_of(part) and contains(part, "h1") and contains(part, "p")


def _drop_link_columns(body: HtmlElement) -> None:
    """Go down towards the text, and blank what stands beside it and is nearly all links: menus without a name."""
    holder = body
    while len(holder) and not any(child.tag in ("p", "pre", *HEADINGS) for child in holder):
        unlinked = {child: unlinked_length(child) for child in holder}
        column = max(unlinked, key=unlinked.__getitem__)
        has_most_text = unlinked[column] >= max(_SHARE_OF_THE_TEXT_COLUMN * sum(unlinked.values()), SHORT)
        if not has_most_text or not contains(column, "h1", "h2", "pre"):
            return
        for neighbour in unlinked:
            if neighbour is not column and _is_link_column(neighbour, column):
                blank(neighbour)
        holder = column


def _is_link_column(neighbour: HtmlElement, text_column: HtmlElement) -> bool:
    is_next_section = neighbour.get("class") == text_column.get("class") and contains(neighbour, *HEADINGS)
    if is_next_section or contains(neighbour, "pre", "h1"):
        return False
    return link_share(neighbour) > _LINK_SHARE_OF_A_COLUMN


def _narrowed(root: HtmlElement) -> HtmlElement:
    """The innermost part that says it is the content, and has all the code and tables and nearly all the text."""
    lengths, landmarks = _measure(root)
    best = current = root
    while len(current):
        current = max(current, key=lengths.__getitem__)
        if lengths[current] < _NEARLY_ALL * lengths[root] or landmarks[current] < landmarks[root]:
            break
        is_named_content = best.tag == "body" and name_words(current) & _CONTENT_NAMES
        if current.tag == "article" or is_named_content:
            if _is_one_of_several(current, root):
                break
            best = current
    return best


def _measure(root: HtmlElement) -> tuple[Counter[HtmlElement], Counter[HtmlElement]]:
    """For each element: the length of its text, and its number of code blocks, tables and top headings."""
    lengths: Counter[HtmlElement] = Counter()
    landmarks: Counter[HtmlElement] = Counter()
    for _, element in etree.iterwalk(root):  # Children come before their parent.
        lengths[element] += len((element.text or "").strip())
        if element.tag in ("pre", "table", "h1", "h2"):
            landmarks[element] += 1
        parent = element.getparent()
        if element is not root and parent is not None:
            lengths[parent] += lengths[element] + len((element.tail or "").strip())
            landmarks[parent] += landmarks[element]
    return lengths, landmarks


def _is_one_of_several(post: HtmlElement, root: HtmlElement) -> bool:
    """Whether the page has another post like it. The first may have nearly all the text, and a reply the answer."""
    tag = str(post.tag)
    first_class = classes_of(post)[:1]
    if not first_class and tag != "article":
        return False
    its_own = {*post.iter(tag), *post.iterancestors()}
    for other in root.iter(tag):
        is_alike = other not in its_own and classes_of(other)[:1] == first_class
        if is_alike and contains(other, "p") and link_share(other) < 0.5:
            return True
    return False


def _prose_length(element: HtmlElement) -> float:
    """The length of the text in its paragraphs and code blocks, without links."""
    return sum(unlinked_length(block) for block in element.iter("p", "pre") if not is_inside(block, "p", "a"))
