"""Articles, where the task is to tell prose from what surrounds it.

An article is what trafilatura picks, unless that is only a fragment of the page. The picked lines stay in the page and
all others are emptied, so that one renderer writes every page, and an article keeps its links, ids and subheadings.
"""

import copy
from collections import Counter
from itertools import islice, pairwise

from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.text import fold_space
from seqthink_web.markup.chrome import is_in_a_comment
from seqthink_web.markup.elements import HEADINGS, blank, class_words, is_inside
from seqthink_web.markup.lines import Line, common_ancestor, keep_only, length_of, lines_inside, lines_of, prose_length
from seqthink_web.markup.metadata import Metadata
from seqthink_web.markup.parsing import parse
from seqthink_web.markup.picking import picked_lines
from seqthink_web.markup.region import content_of
from seqthink_web.markup.widgets import DIAGRAM_MARK

# In characters of prose.
_PARAGRAPH_LENGTH = 200
_TEASER_LENGTH = 300
_STORY_LENGTH = 1_000

# The least that a whole article has of its page. It takes stronger evidence against a page that says it is one.
_SHARE_OF_PROSE = 0.5
_SHARE_OF_PROSE_WHEN_DECLARED = 0.3
_SHARE_OF_TEXT = 0.05
_SHARE_OF_TEXT_FOR_A_TEASER = 0.3

_HEADLINE_LENGTH = 25
_LEAST_SHARE_WITHOUT_ASIDES = 0.6
_CAPTION_WORDS = {"caption", "credit", "figcaption"}


def isolate_article(body: HtmlElement, about: Metadata, url: str) -> HtmlElement | None:
    """The element that holds the article, emptied of all else. None, with nothing changed, if there is no article."""
    lines = lines_of(body)
    picked = picked_lines(body, lines, url)
    if not picked:
        return None
    if not about.says_it_is_an_article and _is_one_post_of_several(picked[0]):
        return None
    picked = _with_missed_parts(picked, lines)
    if _is_fragment(picked, lines, about):  # Measured against the whole body, which is quick and mostly enough.
        content = {line.text for line in lines_of(content_of(copy.deepcopy(body), about.title or ""))}
        rivals = [line for line in lines if line in picked or line.text in content]
        if _is_fragment(picked, rivals, about):
            return None
    root = common_ancestor(picked[0], picked[-1])
    lines = lines_inside(root, lines)
    kept = _without_asides(picked)
    if kept[0].block.tag == "h1":
        del kept[0]  # The headline is given as the title.
    keep_only(_with_their_structure(set(kept), lines), lines)
    for image in list(root.iter("img")):
        blank(image)
    return root


def stated_article(body: HtmlElement, stated_text: str) -> HtmlElement | None:
    """The text that the page's metadata gives, as paragraphs, if the page itself shows under a third of it."""
    if len(stated_text) < 2 * _PARAGRAPH_LENGTH or len(stated_text) < 3 * prose_length(lines_of(body)):
        return None
    root = body.makeelement("div")
    for line in parse(stated_text).root.text_content().splitlines():
        etree.SubElement(root, "p").text = "".join(filter(str.isprintable, fold_space(line)))
    return root


def _is_one_post_of_several(line: Line) -> bool:
    """Whether a line is in an `<article>` that another with prose follows, as an answer follows a question."""
    post = next(line.block.iterancestors("article"), None)
    if post is None:
        return False
    return any(prose_length(lines_of(reply)) for reply in post.itersiblings("article"))


def _is_fragment(picked: list[Line], lines: list[Line], about: Metadata) -> bool:
    """Whether the picked lines are only a small part of `lines`, as one card of a listing is."""
    picked_prose = prose_length(picked)
    share_of_text = length_of(picked) / length_of(lines)
    if picked_prose >= _STORY_LENGTH:
        if about.says_it_is_an_article:
            return False
        # However much follows a whole story, only what shares an element with its headline can be more of it.
        lines = _under_the_headline(picked, lines)
    elif share_of_text < _SHARE_OF_TEXT:
        return True
    if about.says_it_is_a_product:  # Its description need not be prose.
        return False
    authors_prose = prose_length(line for line in lines if line.is_prose and not is_in_a_comment(line.block))
    if about.says_it_is_an_article:
        return picked_prose < _SHARE_OF_PROSE_WHEN_DECLARED * authors_prose
    is_a_teaser = picked_prose < _TEASER_LENGTH and share_of_text < _SHARE_OF_TEXT_FOR_A_TEASER
    return is_a_teaser or picked_prose < _SHARE_OF_PROSE * authors_prose


def _under_the_headline(picked: list[Line], lines: list[Line]) -> list[Line]:
    """The lines of the element that holds both the picked ones and the `<h1>` before them. All, if there is no such."""
    for line in reversed(lines[: lines.index(picked[0]) + 1]):
        if line.block.tag == "h1":
            return lines_inside(common_ancestor(line, picked[-1]), lines)
    return lines


def _with_missed_parts(picked: list[Line], lines: list[Line]) -> list[Line]:
    """Add what trafilatura misses in the same `<article>` or `<main>`, since it settles for one block of text."""
    container = next(picked[0].block.iterancestors("article", "main"), None)
    if container is None:
        return picked
    nearby = lines_inside(container, lines)
    start = nearby.index(picked[0])
    wanted = {*picked, *_earlier_sections(nearby[:start]), *_later_blocks(picked, nearby[start:])}
    return [line for line in lines if line in wanted]


def _earlier_sections(before: list[Line]) -> list[Line]:
    """The paragraphs directly under subheadings. A short post has these, and may lose to the small print below it."""
    paragraphs = []
    for heading, line in pairwise(before):
        is_subheading = heading.block.tag in HEADINGS[1:] and not heading.is_mostly_a_link
        if is_subheading and line.is_prose and line.block.tag == "p":
            paragraphs.append(line)
    return paragraphs


def _later_blocks(picked: list[Line], after: list[Line]) -> list[Line]:
    """The prose of further blocks that the template of a picked block wrote, as when adverts split a story."""
    picked_length: Counter[tuple[object, ...]] = Counter()
    for line in picked:
        picked_length[_template_of(line.block)] += len(line.text)
    picked_blocks = {line.block.getparent() for line in picked}
    seen = {line.text for line in picked}
    found = []
    for line in after:
        block = line.block.getparent()
        if block is None or block in picked_blocks or not block.get("class") or line.text in seen:
            continue
        if line.is_prose and picked_length[_template_of(line.block)] > _PARAGRAPH_LENGTH:
            found.append(line)
            seen.add(line.text)
    return found


def _template_of(paragraph: HtmlElement) -> tuple[object, ...]:
    """The tags and classes of a paragraph and of the two elements around it."""
    elements = (paragraph, *islice(paragraph.iterancestors(), 2))
    return tuple((element.tag, element.get("class")) for element in elements)


def _without_asides(lines: list[Line]) -> list[Line]:
    """Leave out captions and plugs for other articles, unless they are the article, as in a gallery."""
    prose = [line for line in lines if not _is_caption(line) and not _is_plug(line)]
    if length_of(prose) > _LEAST_SHARE_WITHOUT_ASIDES * length_of(lines):
        return prose
    return list(lines)


def _is_caption(line: Line) -> bool:
    if line.block.tag == "figcaption" or is_inside(line.block, "figcaption"):
        return True
    holders = (line.block, *islice(line.block.iterancestors(), 1))
    return any(class_words(holder) & _CAPTION_WORDS for holder in holders)


def _is_plug(line: Line) -> bool:
    """Whether a paragraph is only the linked headline of another article."""
    if not line.is_mostly_a_link or line.block.tag not in ("p", "div"):
        return False
    return line.linked > _HEADLINE_LENGTH and "://" not in line.text and not _is_linked_sentence(line)


def _is_linked_sentence(line: Line) -> bool:
    """Whether a paragraph is a sentence that is all one link. Unlike a headline, that ends with a full stop."""
    if not line.is_mostly_a_link or line.block.tag not in ("p", "div"):
        return False
    return line.is_sentence and line.text.rstrip("\"'”’").endswith(".")


def _with_their_structure(kept: set[Line], lines: list[Line]) -> set[Line]:
    """Add what trafilatura drops from among the kept lines: subheadings, linked sentences, diagrams and cells."""
    first = next((index for index, line in enumerate(lines) if line in kept), len(lines))
    for following, line in pairwise(reversed(lines[first:])):  # Backwards, since a heading may lead to another.
        if following not in kept:
            continue
        if _is_heading_of(following, line) or _is_linked_sentence(line) or DIAGRAM_MARK in line.block.attrib:
            kept.add(line)
    cells = [line for line in kept if line.block.tag in ("td", "th") and len(line.text) < _PARAGRAPH_LENGTH]
    rows = {cell.block.getparent() for cell in cells}
    return kept | {line for line in lines if line.block.getparent() in rows}


def _is_heading_of(text: Line, line: Line) -> bool:
    """Whether `line` is the heading of the `text` below it. A linked one counts only in the same element."""
    if line.block.tag not in HEADINGS and not is_inside(line.block, *HEADINGS):
        return False
    return not line.is_mostly_a_link or line.block.getparent() is text.block.getparent()
