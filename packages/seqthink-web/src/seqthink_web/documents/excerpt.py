"""Writes the passages that a query found as one text."""

import re
from collections.abc import Iterator

from seqthink_common.ranking.words import WORD
from seqthink_web.documents.document import Document, Heading
from seqthink_web.documents.markdown import code_blocks, plain_links
from seqthink_web.documents.passages import Passage
from seqthink_web.documents.terms import terms_of, terms_of_word

_GAP = "…"
_LONG_LIST = 800
_LONGEST_HEADER = 2_000
_SHORTEST_VIEW = 100
"""A shorter piece says little wherever it starts."""

_ROW_OR_ITEM = r"^ *(?:\||[-*+] |\d+[.)] ).*(?:\n|\Z)"
_LIST_OR_TABLE = re.compile(rf"(?:{_ROW_OR_ITEM})+", re.MULTILINE)
_TABLE_RULE = re.compile(r" *\|[-:| ]+$")
_LINK_ADDRESS = re.compile(r"(?<=\]\()[^()\s]*")


def excerpt(document: Document, passages: list[Passage]) -> str:
    """The passages, each under those of its headings that the one before it does not share."""
    parts: list[str] = []
    shown: tuple[Heading, ...] = ()
    for passage in passages:
        new_headings = [heading for heading in passage.under if heading not in shown]
        text = _text_of(document, passage)
        if parts and not new_headings:
            if not passage.title and not parts[-1].endswith(_GAP):
                parts.append(_GAP)
            if parts[-1].endswith(_GAP):
                text = text.removeprefix(_GAP).lstrip("\n")
        parts += [f"{'#' * heading.level} {heading.title}" for heading in new_headings]
        parts.append(text)
        shown = passage.under
    return "\n\n".join(parts) + "\n"


def start_of_view(document: Document, best: Passage, length: int) -> int:
    """Where in the excerpt a first piece of `length` characters has to start in order to hold the best match."""
    text = excerpt(document, [best])
    without_addresses = _LINK_ADDRESS.sub(lambda address: " " * len(address[0]), text)
    start, end = _best_match(without_addresses, best)
    if end <= length or length < _SHORTEST_VIEW:
        return 0
    earliest = max(end - length // 2, 0)
    line_break = text.find("\n", earliest, start)
    if line_break >= 0:
        return line_break + 1
    return min(earliest, start)


def _best_match(text: str, passage: Passage) -> tuple[int, int]:
    """The start and end of the first place of the rarest term that matched."""
    for term in sorted(passage.matched, key=passage.matched.__getitem__, reverse=True):
        if _is_operator(term) and term in text:
            start = text.index(term)
            return start, start + len(term)
        for word in WORD.finditer(text):
            if term in terms_of_word(word[0]):
                return word.span()
    return 0, 0


def _text_of(document: Document, passage: Passage) -> str:
    """A passage's text. A part of a code block gets the fences that it lacks, and a part of a table its header."""
    text = document.text[passage.start : passage.end].strip("\n")
    if passage.opening or passage.closing:
        return f"{passage.opening}\n{text}\n{passage.closing}".strip("\n")
    text = _table_header(document.text, passage.start) + text
    own_heading = passage.title
    if not own_heading and len(passage.under) > 1:  # The first is the title of the whole page.
        own_heading = passage.under[-1].title
    if _matches(own_heading, passage):
        return text
    return _with_long_lists_thinned(text, passage).strip("\n")


def _table_header(text: str, start: int) -> str:
    """The first two lines of the table that has a later row at `start`. Empty if no such row is there."""
    if not text.startswith("|", start):
        return ""
    table_start = text.rfind("\n\n", 0, start) + 1
    lines = text[table_start : min(start, table_start + _LONGEST_HEADER)].lstrip("\n").split("\n", 2)
    if len(lines) < 3 or not _TABLE_RULE.match(lines[1]):
        return ""
    return f"{lines[0]}\n{lines[1]}\n"


def _with_long_lists_thinned(text: str, passage: Passage) -> str:
    """Keep only the matching rows of an index or a long table, unless the sentence before it matches."""
    code = code_blocks(text, 0, len(text))

    def thinned(rows: re.Match[str]) -> str:
        is_code = any(block.start <= rows.start() < block.end for block in code)
        introduction = text[: rows.start()].rstrip().rpartition("\n")[2]
        if len(rows[0]) < _LONG_LIST or is_code or _matches(introduction, passage):
            return rows[0]
        return "".join(f"{row}\n" for row in _matching_rows(rows[0].splitlines(), passage))

    return _LIST_OR_TABLE.sub(thinned, text)


def _matching_rows(rows: list[str], passage: Passage) -> Iterator[str]:
    """The rows that are wanted, moved to the left as far as they go, with a mark for each gap."""
    indents = [len(row) - len(row.lstrip()) for row in rows]
    kept = _wanted_rows(rows, indents, passage)
    margin = min((indents[index] for index in kept), default=0)
    for index, row in enumerate(rows):
        if index in kept:
            yield row[margin:]
        elif index == 0 or index - 1 in kept:
            yield _GAP


def _wanted_rows(rows: list[str], indents: list[int], passage: Passage) -> set[int]:
    """The numbers of the rows that match, of the items around and directly in those, and of a table's header."""
    matching = {index for index, row in enumerate(rows) if _matches(row, passage)}
    kept = set()
    if len(rows) > 1 and _TABLE_RULE.match(rows[1]):
        if 0 in matching:
            return set(range(len(rows)))
        kept = {0, 1}
    path: list[int] = []  # The current item, after those that it is nested in.
    for index, indent in enumerate(indents):
        path = [outer for outer in path if indents[outer] < indent]
        path.append(index)
        if not matching.isdisjoint(path[-2:]):
            kept.update(path)
    return kept


def _matches(text: str, passage: Passage) -> bool:
    """Whether a text has one of the terms by which the passage was found."""
    text = plain_links(text)
    if terms_of(text).intersection(passage.matched):
        return True
    return any(_is_operator(term) and term in text for term in passage.matched)


def _is_operator(term: str) -> bool:
    return not WORD.match(term)
