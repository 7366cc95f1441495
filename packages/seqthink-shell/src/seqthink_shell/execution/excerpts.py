"""Output as a terminal would have left it, cut to the size of a reply."""

import re
from dataclasses import dataclass

from seqthink_common.text import without_terminal_codes
from seqthink_shell.execution.output import OutputLog

LENGTH = 18_000
_HEAD_BYTES = 6_000
_TAIL_BYTES = LENGTH - _HEAD_BYTES - 200
# Progress bars and colours can shrink so much that output of this size is still worth trying whole.
_LARGEST_TRIED_WHOLE = 1024 * 1024

_CURSOR_TO_LINE_START = re.compile(r"\x1b\[[01]?G")
_RUBBED_OUT = re.compile(r"[^\x08\n]\x08")
_MOST_BACKSPACES_IN_A_ROW = 10
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"} | {ord("\b"): None}
"""For `str.translate`: control characters become their visible symbols, such as ␀."""

_UNFINISHED_CHARACTER = rb"[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2}"
_UNFINISHED_ESCAPE = rb"\x1b(?:\[[0-?]{0,30})?"
_UNFINISHED = re.compile(rb"(?:%b|%b)\Z" % (_UNFINISHED_CHARACTER, _UNFINISHED_ESCAPE))
_LONGEST_UNFINISHED = 40
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


@dataclass(frozen=True)
class Excerpt:
    text: str
    start: int
    end: int
    """Like `start`, a byte offset in the output."""
    gap: range = range(0)
    """The bytes that were asked for and are left out."""


def readable(data: bytes) -> str:
    r"""What a terminal would show of some output, without colours.

    >>> readable(b"\x1b[32m 10%\r100%\x1b[0m\r\ndonw\x08e")
    '100%\ndone'
    """
    text = _CURSOR_TO_LINE_START.sub("\r", data.decode(errors="replace"))
    text = without_terminal_codes(text)
    if "\r" in text:
        text = "\n".join(map(_last_state, text.split("\n")))
    for _ in range(_MOST_BACKSPACES_IN_A_ROW):
        if "\b" not in text:
            break
        text = _RUBBED_OUT.sub("", text)
    return text.translate(_CONTROL_PICTURES)


def head_and_tail(log: OutputLog, start: int, *, is_complete: bool) -> Excerpt:
    """All the output from the byte `start` on, or its two ends. `is_complete` says that no more will come."""
    end = log.size
    if not is_complete:
        last = log.read(max(end - _LONGEST_UNFINISHED, start), end)
        end = last.start + len(_without_unfinished(last.data))
    text = _whole_text(log, start, end)
    if text is not None:
        return Excerpt(text, start, end)

    first = log.read(start, start + _HEAD_BYTES)
    head = _to_last_line_end(first.data) if first.start == start else b""
    last = log.read(max(end - _TAIL_BYTES, start + len(head)), end)
    tail = _from_first_line_start(last.data)
    gap = range(start + len(head), last.end - len(tail))
    head_text = readable(head).removesuffix("\n")
    return Excerpt(f"{head_text}\n[... {len(gap):,} bytes left out ...]\n{readable(tail)}", start, end, gap)


def page(log: OutputLog, offset: int, *, is_complete: bool) -> Excerpt:
    """As much output as fits in a reply from a byte offset, which counts from the end when negative."""
    if offset < 0:
        offset = max(log.size + offset, 0)
    offset = min(offset, log.size)
    start, data = log.read(offset, offset + LENGTH)
    if start + len(data) < log.size:
        data = _to_last_line_end(data) or data
    elif not is_complete:
        data = _without_unfinished(data)
    return Excerpt(readable(data), start, start + len(data), gap=range(offset, start))


def _last_state(line: str) -> str:
    """What follows a line's last carriage return. A progress bar draws itself again after each."""
    return line.rstrip("\r").rpartition("\r")[2]


def _whole_text(log: OutputLog, start: int, end: int) -> str | None:
    """The text of a range of bytes, if the log still has them all and they fit in a reply."""
    if end - start > _LARGEST_TRIED_WHOLE:
        return None
    stretch = log.read(start, end)
    if stretch.start != start or stretch.end != end:
        return None
    text = readable(stretch.data)
    return text if len(text) <= LENGTH else None


def _without_unfinished(data: bytes) -> bytes:
    """Hold back half a character or half an escape sequence at the end."""
    unfinished = _UNFINISHED.search(data, max(len(data) - _LONGEST_UNFINISHED, 0))
    return data[: unfinished.start()] if unfinished else data


def _to_last_line_end(data: bytes) -> bytes:
    """End with a whole line, unless that would lose over half."""
    end = data.rfind(b"\n", len(data) // 2) + 1
    return data[:end] if end else _without_unfinished(data)


def _from_first_line_start(data: bytes) -> bytes:
    """Start with a whole line, unless that would lose over half. Then start with a whole character."""
    start = data.find(b"\n", 0, len(data) // 2) + 1
    if start:
        return data[start:]
    return data[:3].lstrip(_CONTINUATION_BYTES) + data[3:]
