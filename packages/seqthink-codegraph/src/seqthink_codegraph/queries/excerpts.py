"""Shows lines and chains of files in a reply, however long they are."""

from seqthink_codegraph.queries.paging import size_of
from seqthink_common.secrets import mask

ELLIPSIS = "…"
_LONGEST_LINE = 240
_BEFORE_THE_COLUMN = _LONGEST_LINE // 4
_LONGEST_CHAIN = 12
_MASKED_AROUND = 2000
"""How many bytes on each side of a place are searched for secrets. It is far more than an excerpt shows."""
_KEY_MARK = b"PRIVATE KEY"
_LONGEST_KEY = 16_000


def excerpt(line: bytes, column: int = 0) -> str:
    """A whole line, or the part of a long one around a column."""
    if len(line) <= _LONGEST_LINE:
        return line.decode()
    last_start = len(line) - _LONGEST_LINE
    start = max(min(column - _BEFORE_THE_COLUMN, last_start), 0)
    shown = line[start : start + _LONGEST_LINE].decode(errors="ignore")
    if start > 0:
        shown = ELLIPSIS + shown
    if start < last_start:
        shown += ELLIPSIS
    return shown


def line_around(text: bytes, offset: int) -> tuple[bytes, int]:
    r"""The line of `text` that holds an offset, and the offset's column in it.

    >>> line_around(b"first\nsecond\n", 8)
    (b'second', 2)
    """
    start = text.rfind(b"\n", 0, offset) + 1
    end = text.find(b"\n", offset)
    if end < 0:
        end = len(text)
    return text[start:end], offset - start


def excerpt_at(text: bytes, offset: int) -> str:
    """The line of `text` that holds an offset, without its indentation."""
    return excerpt(*line_around(text, offset)).strip()


def masked_excerpt_at(text: bytes, offset: int) -> str:
    """Like `excerpt_at`, with secrets masked. It is for lines that the caller did not ask for, such as a config's."""
    line, column = line_around(text, offset)
    start = max(offset - _LONGEST_KEY, 0)
    if _KEY_MARK in text[start:offset]:  # Only the lines above tell that this one is part of a key.
        masked_lines = mask(text[start : offset + _LONGEST_KEY].decode(errors="ignore")).split("\n")
        return excerpt(masked_lines[text.count(b"\n", start, offset)].encode(), column).strip()
    start = max(column - _MASKED_AROUND, 0)
    nearby = line[start : column + _MASKED_AROUND].decode(errors="ignore")
    return excerpt(mask(nearby).encode(), column - start).strip()


def source_lines(text: bytes, first_line: int, last_line: int, room: int) -> dict[str, str]:
    """`body`, with as many of some lines as fit in `room` bytes, and `bodyCut` if that is not all."""
    shown: list[str] = []
    for encoded in text.split(b"\n")[first_line - 1 : last_line]:
        line = encoded.decode(errors="replace")
        room -= size_of(line)
        if room < 0:
            missing = f"{first_line + len(shown)}-{last_line}"
            cut = f"Lines {missing} are not shown. Raise maxLength, or read them in the file."
            return {"body": "\n".join(shown), "bodyCut": cut}
        shown.append(line)
    return {"body": "\n".join(shown)}


def abridged(chain: list[str]) -> list[str]:
    """A chain of files, with the middle of a long one replaced by a count."""
    if len(chain) <= _LONGEST_CHAIN:
        return chain
    kept = _LONGEST_CHAIN // 2 - 1
    return [*chain[:kept], f"{ELLIPSIS} {len(chain) - 2 * kept:,} more", *chain[-kept:]]


class LineCounter:
    r"""Gives the line numbers of offsets that come in rising order, reading the text only once.

    >>> lines = LineCounter(b"a\nb\nc")
    >>> lines.at(0), lines.at(4)
    (1, 3)
    """

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._line = 1
        self._counted_to = 0

    def at(self, offset: int) -> int:
        self._line += self._text.count(b"\n", self._counted_to, offset)
        self._counted_to = offset
        return self._line
