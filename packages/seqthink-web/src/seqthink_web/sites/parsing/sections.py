"""A document's sections as plain text for the index, each with the fragment that opens it."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from seqthink_common.text import fold_space, one_line
from seqthink_web.documents.document import Document, letters_of
from seqthink_web.documents.fragments import Fragments
from seqthink_web.documents.markdown import CodeBlock, code_blocks, plain_links, plain_words, without_links
from seqthink_web.documents.sections import pieces_of
from seqthink_web.sites.parsing.records import Section

LONGEST_HEADING = 150

_USUAL_LENGTH = 1_500
_MOST_SECTIONS = 10_000
_LINKS_OF_A_LIST = 3
_LINE_MARKUP = re.compile(r"^ *(?:\|[-:| ]+|#{1,6} |>+ ?)", re.MULTILINE)
_FENCE = re.compile(r"^[ >]*(?:[-*] |\d+\. )?(?:```|~~~).*", re.MULTILINE)
_TABLE_ROW = re.compile(r"^ *\|.*", re.MULTILINE)


def searchable_sections(document: Document) -> list[Section]:
    """One for each heading and each entry of a reference, and several for a long one. Lists of links are left out."""
    text = document.text
    fragments = Fragments(document)
    sections = fragments.sections[:_MOST_SECTIONS]
    found = []
    for section in sections:
        end = len(text) if section is sections[-1] else section.end
        # The first line of an item or a row is more than its title.
        is_item = section.heading is None and text[section.start : section.body_start].lstrip().startswith(("- ", "|"))
        pieces = _plain_pieces(text, section.start if is_item else section.body_start, end)
        texts = list(filter(None, pieces))
        had_only_links = not pieces and bool(section.under)
        if section.title and not texts and not had_only_links:
            texts = [""]
        if texts:
            fragment = fragments.name_of(section)
            heading = one_line(section.title, LONGEST_HEADING)
            above = " ".join(outer.title for outer in section.under)
            found += [Section(fragment, heading, above, piece) for piece in texts]
    return found


def _plain_pieces(text: str, start: int, end: int) -> list[str]:
    """The pieces of a part of the text, each on one line, without those that are navigation."""
    blocks = code_blocks(text, start, end)
    pieces = []
    for piece in pieces_of(text, start, end, _USUAL_LENGTH):
        if not _is_navigation(text[piece.start : piece.end]):
            pieces.append(_plain_text(text, piece.start, piece.end, blocks))
    return pieces


def _plain_text(text: str, start: int, end: int, blocks: Sequence[CodeBlock]) -> str:
    """A part of the text on one line. Its prose loses its markup, and its code only the fences."""
    parts = []
    ended_before = bisect_right(blocks, start, key=lambda block: block.end)
    for block in blocks[ended_before:]:
        if block.start >= end:
            break
        code = text[max(start, block.start) : min(end, block.end)]
        parts += [_plain_prose(text[start : block.start]), _FENCE.sub("", code)]
        start = block.end
    parts.append(_plain_prose(text[start:end]))
    return fold_space(" ".join(parts))


def _plain_prose(markdown: str) -> str:
    markdown = _TABLE_ROW.sub(lambda row: row[0].replace("\\|", "|"), markdown)  # A cell escapes these even in code.
    return plain_words(_LINE_MARKUP.sub("", markdown))


def _is_navigation(markdown: str) -> bool:
    """Whether a text is mostly links. A table of contents mentions everything, and answers nothing."""
    if markdown.count("](") < _LINKS_OF_A_LIST:
        return False
    return len(letters_of(without_links(markdown))) < len(letters_of(plain_links(markdown))) / 2
