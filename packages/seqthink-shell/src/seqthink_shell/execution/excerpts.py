"""Output as a terminal would have left it, cut to the size of a reply."""

import re
from dataclasses import dataclass

from seqthink_shell.execution.output import OutputLog

LENGTH = 18_000
_HEAD_BYTES = 6_000
_TAIL_BYTES = LENGTH - _HEAD_BYTES - 200
# Progress bars and colours can shrink so much that output of this size is still worth trying whole.
_LARGEST_TRIED_WHOLE = 1024 * 1024
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])|\x07")
_LINE_RESTART = re.compile(r"\x1b\[[01]?G")
_RUBBED_OUT = re.compile(r"[^\x08\n]\x08")
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"} | {0x08: None}
_UNFINISHED = re.compile(
    rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2}|\x1b(?:\[[0-?]{0,30})?)\Z",
)
_CONTINUATIONS = bytes(range(0x80, 0xC0))


@dataclass(frozen=True)
class Excerpt:
    text: str
    start: int
    end: int
    gap: tuple[int, int] | None = None
    """The bytes between head and tail that were left out."""


def readable(data: bytes) -> str:
    text = _ESCAPE.sub("", _LINE_RESTART.sub("\r", data.decode(errors="replace")))
    if "\r" in text:
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    for _ in range(10):
        text, count = _RUBBED_OUT.subn("", text) if "\b" in text else (text, 0)
        if not count:
            break
    return text.translate(_CONTROL_PICTURES)


def head_and_tail(log: OutputLog, start: int, *, is_complete: bool) -> Excerpt:
    """All from `start` on, or its two ends."""
    end = log.size
    if not is_complete:
        at, last = log.read(max(end - 40, start), end)
        end = at + len(_without_unfinished(last))
    if end - start <= _LARGEST_TRIED_WHOLE:
        at, data = log.read(start, end)
        if (at, len(data)) == (start, end - start) and len(text := readable(data)) <= LENGTH:
            return Excerpt(text, start, end)
    head_start, head = log.read(start, start + _HEAD_BYTES)
    head = _to_last_line_end(head) if head_start == start else b""
    tail_start, tail = log.read(max(end - _TAIL_BYTES, start + len(head)), end)
    whole_lines = _from_first_line_start(tail)
    gap = start + len(head), tail_start + len(tail) - len(whole_lines)
    shown = readable(head).removesuffix("\n")
    return Excerpt(f"{shown}\n[... {gap[1] - gap[0]:,} bytes left out ...]\n{readable(whole_lines)}", start, end, gap)


def page(log: OutputLog, offset: int, *, is_complete: bool) -> Excerpt:
    """As much as fits from a byte offset, which counts from the end when negative."""
    offset = min(offset, log.size) if offset >= 0 else max(log.size + offset, 0)
    start, data = log.read(offset, offset + LENGTH)
    if start + len(data) < log.size:
        data = _to_last_line_end(data) or data
    elif not is_complete:
        data = _without_unfinished(data)
    return Excerpt(readable(data), start, start + len(data), (offset, start) if start > offset else None)


def _without_unfinished(data: bytes) -> bytes:
    """Hold back half a character or half an escape sequence."""
    unfinished = _UNFINISHED.search(data, max(len(data) - 40, 0))
    return data[: unfinished.start()] if unfinished else data


def _to_last_line_end(data: bytes) -> bytes:
    end = data.rfind(b"\n", len(data) // 2) + 1
    return data[:end] if end else _without_unfinished(data)


def _from_first_line_start(data: bytes) -> bytes:
    start = data.find(b"\n", 0, len(data) // 2) + 1
    return data[start:] if start else data[:3].lstrip(_CONTINUATIONS) + data[3:]
