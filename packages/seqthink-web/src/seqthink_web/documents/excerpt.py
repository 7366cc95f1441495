"""Writes the passages that a query found as one text."""

import re
from collections.abc import Iterator

from seqthink_web.documents.document import Document, Heading
from seqthink_web.documents.outline import code_blocks, plain_links
from seqthink_web.documents.passages import Passage
from seqthink_web.documents.terms import WORD, terms_of, terms_of_word

_GAP = "…"
_LONG_LIST = 800
_SHORTEST_VIEW = 100
"""A shorter piece says little wherever it starts."""
_ROWS = re.compile(r"(?:^ *(?:\||[-*+] |\d+[.)] ).*(?:\n|\Z))+", re.MULTILINE)
_TABLE_RULE = re.compile(r" *\|[-:| ]+$")
_ADDRESS = re.compile(r"(?<=\]\()[^()\s]*")


def excerpt(document: Document, passages: list[Passage]) -> str:
    """The passages, each under those of its headings that the one before it does not share."""
    pieces: list[str] = []
    shown: tuple[Heading, ...] = ()
    for passage in passages:
        above = [heading for heading in passage.under if heading not in shown]
        text = _text_of(document, passage)
        if pieces and not above and not passage.title and not pieces[-1].endswith(_GAP):
            pieces.append(_GAP)
        if pieces and not above and pieces[-1].endswith(_GAP):
            text = text.removeprefix(_GAP).lstrip("\n")
        pieces += [f"{'#' * heading.level} {heading.title}" for heading in above]
        pieces.append(text)
        shown = passage.under
    return "\n\n".join(pieces) + "\n"


def start_of_view(document: Document, best: Passage, length: int) -> int:
    """Where in the excerpt a first piece of `length` characters has to start in order to hold the best match."""
    text = excerpt(document, [best])
    start, end = _best_match(_ADDRESS.sub(lambda address: " " * len(address[0]), text), best)
    if end <= length or length < _SHORTEST_VIEW:
        return 0
    earliest = max(end - length // 2, 0)
    line_break = text.find("\n", earliest, start)
    return line_break + 1 if line_break >= 0 else min(earliest, start)


def _best_match(text: str, passage: Passage) -> tuple[int, int]:
    """The first place of the rarest of the words that matched."""
    for term in sorted(passage.matched, key=lambda term: -passage.matched[term]):
        if not WORD.match(term) and (start := text.find(term)) >= 0:  # An operator.
            return start, start + len(term)
        for word in WORD.finditer(text):
            if term in terms_of_word(word[0]):
                return word.span()
    return 0, 0


def _text_of(document: Document, passage: Passage) -> str:
    """A part of a code block gets the fences that it lacks, and a part of a table its header."""
    text = document.text[passage.start : passage.end].strip("\n")
    if passage.opening or passage.closing:
        return f"{passage.opening}\n{text}\n{passage.closing}".strip("\n")
    text = _table_header(document.text, passage.start) + text
    own_heading = passage.title or "".join(heading.title for heading in passage.under[1:][-1:])
    if _matches(own_heading, passage):
        return text
    return _with_long_lists_thinned(text, passage).strip("\n")


def _table_header(text: str, start: int) -> str:
    if not text.startswith("|", start):
        return ""
    table = text.rfind("\n\n", 0, start) + 1
    rows = text[table : min(start, table + 2000)].lstrip("\n").split("\n", 2)
    return f"{rows[0]}\n{rows[1]}\n" if len(rows) == 3 and _TABLE_RULE.match(rows[1]) else ""


def _with_long_lists_thinned(text: str, passage: Passage) -> str:
    """Of an index or a long table only the rows that match are wanted, unless the sentence before it matches."""
    code = code_blocks(text, 0, len(text))

    def thinned(rows: re.Match[str]) -> str:
        is_code = any(block.start <= rows.start() < block.end for block in code)
        introduction = text[: rows.start()].rstrip().rpartition("\n")[2]
        if len(rows[0]) < _LONG_LIST or is_code or _matches(introduction, passage):
            return rows[0]
        return "".join(f"{row}\n" for row in _matching_rows(rows[0].splitlines(), passage))

    return _ROWS.sub(thinned, text)


def _matching_rows(rows: list[str], passage: Passage) -> Iterator[str]:
    """With the items that they are nested in and that are nested in them, or the header of their table."""
    depths = [len(row) - len(row.lstrip()) for row in rows]
    has_header = len(rows) > 1 and _TABLE_RULE.match(rows[1])
    matching = {index for index, row in enumerate(rows) if _matches(row, passage)}
    if has_header and 0 in matching:
        matching = set(range(len(rows)))
    kept = {0, 1} if has_header else set()
    outer: list[int] = []
    for index, depth in enumerate(depths):
        outer = [*(other for other in outer if depths[other] < depth), index]
        if not matching.isdisjoint(outer[-2:]):
            kept.update(outer)
    margin = min((depths[index] for index in kept), default=0)
    for index, row in enumerate(rows):
        if index in kept:
            yield row[min(margin, depths[index]) :]
        elif index == 0 or index - 1 in kept:
            yield _GAP


def _matches(text: str, passage: Passage) -> bool:
    text = plain_links(text)
    terms = set(terms_of(text))
    return any(term in terms if WORD.match(term) else term in text for term in passage.matched)
