"""Tells a caller whose text is not in a file, or is there too often, where to look."""

import difflib
import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from seqthink_common.text import fold_space, shorten

MOST_LISTED_LINES = 10
MOST_COMPARED_CHARACTERS = 4_000_000
_MOST_COMPARED_LINES = 50_000
_LONGEST_COMPARED_LINE = 1000
_LONGEST_QUOTATION = 1500

_MOST_VOTING_LINES = 200
_MOST_VOTES_OF_A_LINE = 100
_SHORTEST_TELLING_LINE = 4
_SHORTLIST = 30


def list_lines(numbers: Sequence[int]) -> str:
    """Name the first few of some line numbers.

    >>> list_lines([3, 7])
    'lines 3, 7'
    """
    noun = "line" if len(numbers) == 1 else "lines"
    listed = ", ".join(map(str, numbers[:MOST_LISTED_LINES]))
    if len(numbers) > MOST_LISTED_LINES:
        return f"{noun} {listed} and further on"
    return f"{noun} {listed}"


def nearest_match(text: str, wanted: str) -> str:
    """A sentence that quotes the passage of `text` that is most like `wanted`, which is not in it."""
    lines = text[:MOST_COMPARED_CHARACTERS].split("\n", _MOST_COMPARED_LINES)[:_MOST_COMPARED_LINES]
    numbers_by_line = defaultdict(list)
    for number, line in enumerate(lines):
        numbers_by_line[fold_space(line[:_LONGEST_COMPARED_LINE])].append(number)

    wanted = wanted.strip("\n")
    wanted_lines = [fold_space(line) for line in wanted.split("\n")]
    start = _start_by_equal_lines(numbers_by_line, wanted_lines)
    if start is None:
        start = _start_by_similar_line(numbers_by_line, wanted_lines)
    if start is None:
        return "Nothing like it was found; read the file again."

    passage = "\n".join(lines[start : start + len(wanted_lines)])
    remark = ""
    if "".join(wanted.split()) in "".join(passage.split()):
        remark = ", and differs only in white space or indentation"
    remark += _unseen_difference(passage, wanted)
    return f"The nearest match starts at line {start + 1}{remark}:\n{shorten(passage, _LONGEST_QUOTATION)}"


def _start_by_equal_lines(numbers_by_line: Mapping[str, list[int]], wanted: Sequence[str]) -> int | None:
    """Each wanted line that the file has votes for the start that it implies. Longer lines count for more."""
    votes: Counter[int] = Counter()
    for position, line in enumerate(wanted[:_MOST_VOTING_LINES]):
        if len(line) < _SHORTEST_TELLING_LINE:
            continue
        for number in numbers_by_line.get(line, [])[:_MOST_VOTES_OF_A_LINE]:
            votes[number - position] += len(line)
    if not votes:
        return None
    start, _ = votes.most_common(1)[0]
    return max(start, 0)


def _start_by_similar_line(numbers_by_line: Mapping[str, list[int]], wanted: Sequence[str]) -> int | None:
    """The start that is implied by the file's line that is most like the longest wanted one."""
    longest = max(wanted, key=len)
    # difflib is slow, so it gets only the lines that share the most three-letter pieces with the wanted one.
    pieces = {longest[index : index + 3] for index in range(0, min(len(longest), 80), 2)}
    shortlist = heapq.nlargest(_SHORTLIST, numbers_by_line, key=lambda line: sum(piece in line for piece in pieces))
    alike = [line for line in shortlist if longest and longest in line]
    if not alike:
        alike = difflib.get_close_matches(longest[:_LONGEST_COMPARED_LINE], filter(None, shortlist), n=1, cutoff=0.5)
    if not alike:
        return None
    return max(numbers_by_line[alike[0]][0] - wanted.index(longest), 0)


def _unseen_difference(passage: str, wanted: str) -> str:
    """Name the first differing characters, if one is a special space, a curly quote or the like."""
    wanted, passage = wanted[:_LONGEST_QUOTATION], passage[:_LONGEST_QUOTATION]
    for kind, in_wanted, _, in_passage, _ in difflib.SequenceMatcher(None, wanted, passage).get_opcodes():
        if kind != "replace":
            continue
        typed, found = wanted[in_wanted], passage[in_passage]
        if (typed + found).isascii():
            return ""
        return f" (where yours has U+{ord(typed):04X}, the file has U+{ord(found):04X})"
    return ""
