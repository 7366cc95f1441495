"""Restores what a PDF says only by position: the indentation of code, and the gaps between a table's columns."""

import ctypes
import re
from statistics import median
from typing import NamedTuple

import pypdfium2  # type: ignore[import-untyped]

from seqthink_web.markup.inline import fenced

_LINE = re.compile(r"[^\r\n]+")
_GAP = re.compile(r"(?<=\S) +(?=\S)")
_FIXED_PITCH = re.compile(rb"(?i)mono|courier|consol|menlo|typewriter|cmtt|sftt|txtt|code")
_COLUMN_GAP = 1.0
"""In heights of a line. No space between words is as wide, even in justified text."""


class _Line(NamedTuple):
    text: str
    left: float
    pitch: float
    """The width of each character, in a line of code. Otherwise 0."""


def laid_out(page: pypdfium2.PdfTextPage) -> str:
    text = page.get_text_range()
    if len(text) != page.count_chars():  # Then a place in the text says nothing about a place on the page.
        return str(text).replace("\r\n", "\n")
    blocks: list[list[_Line]] = []
    for line in (_read_line(page, one) for one in _LINE.finditer(text) if not one[0].isspace()):
        if blocks and line.pitch and blocks[-1][-1].pitch:
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return "\n".join(_code(block) if len(block) > 1 else block[0].text for block in blocks)


def _read_line(page: pypdfium2.PdfTextPage, line: re.Match[str]) -> _Line:
    text = line[0].strip()
    start = line.start() + line[0].index(text)
    left, bottom, right, top = page.get_charbox(start, loose=True)
    samples = {start, start + len(text) - 1, *(start + gap.end() for gap in _GAP.finditer(text))}
    pitch = right - left if all(_is_fixed_pitch(page, place) for place in sorted(samples)) else 0

    def spacing(gap: re.Match[str]) -> str:
        before, after = (page.get_charbox(start + place, loose=True) for place in (gap.start() - 1, gap.end()))
        width = after[0] - before[2]
        if pitch > 0:
            return " " * min(max(round(width / pitch), 1), 100)
        return " | " if width > _COLUMN_GAP * (top - bottom) > 0 else gap[0]

    return _Line(_GAP.sub(spacing, text), left, max(pitch, 0))


def _is_fixed_pitch(page: pypdfium2.PdfTextPage, place: int) -> bool:
    name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
    pypdfium2.raw.FPDFText_GetFontInfo(page, place, name, len(name), flags)
    return bool(flags.value & 1 or _FIXED_PITCH.search(name.value))


def _code(lines: list[_Line]) -> str:
    margin, pitch = min(line.left for line in lines), median(line.pitch for line in lines)
    return fenced("\n".join(" " * min(round((line.left - margin) / pitch), 100) + line.text for line in lines))
