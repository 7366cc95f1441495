"""Restores what a PDF says only by position: the indentation of code, and the gaps between a table's columns."""

import ctypes
import re
from itertools import groupby
from statistics import median
from typing import NamedTuple

import pypdfium2  # type: ignore[import-untyped]

from seqthink_web.markup.inline import fenced

_LINE = re.compile(r"[^\r\n]+")
_GAP = re.compile(r"(?<=\S) +(?=\S)")
_FIXED_PITCH_NAME = re.compile(rb"(?i)mono|courier|consol|menlo|typewriter|cmtt|sftt|txtt|code")
_FIXED_PITCH_FLAG = 1
_MOST_SPACES = 100
_COLUMN_GAP = 1.0
"""In heights of a line. No space between words is as wide, even in justified text."""


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class _Line(NamedTuple):
    text: str
    left: float
    pitch: float
    """The width of each character, in a line of code. Otherwise 0."""


def laid_out(page: pypdfium2.PdfTextPage) -> str:
    """A page's text, with runs of lines in a fixed-pitch font fenced, and `|` between columns."""
    text = str(page.get_text_range())
    if len(text) != page.count_chars():  # Then a place in the text says nothing about a place on the page.
        return text.replace("\r\n", "\n")
    lines = [_read_line(page, line) for line in _LINE.finditer(text) if not line[0].isspace()]
    written = []
    for is_code, group in groupby(lines, lambda line: line.pitch > 0):
        run = list(group)
        if is_code and len(run) > 1:
            written.append(_code_block(run))
        else:
            written += [line.text for line in run]
    return "\n".join(written)


def _read_line(page: pypdfium2.PdfTextPage, line: re.Match[str]) -> _Line:
    text = line[0].strip()
    start = line.start() + line[0].index(text)
    first = _box_of(page, start)
    word_starts = [start + gap.end() for gap in _GAP.finditer(text)]
    pitch = 0.0
    if all(_is_fixed_pitch(page, place) for place in (start, *word_starts, start + len(text) - 1)):
        pitch = max(first.right - first.left, 0)

    def spacing(gap: re.Match[str]) -> str:
        width = _box_of(page, start + gap.end()).left - _box_of(page, start + gap.start() - 1).right
        if pitch:
            return _spaces(width, pitch) or " "
        if width > _COLUMN_GAP * (first.top - first.bottom) > 0:
            return " | "
        return gap[0]

    return _Line(_GAP.sub(spacing, text), first.left, pitch)


def _box_of(page: pypdfium2.PdfTextPage, place: int) -> _Box:
    return _Box(*page.get_charbox(place, loose=True))


def _is_fixed_pitch(page: pypdfium2.PdfTextPage, place: int) -> bool:
    name = ctypes.create_string_buffer(128)
    flags = ctypes.c_int()
    pypdfium2.raw.FPDFText_GetFontInfo(page, place, name, len(name), flags)
    return bool(flags.value & _FIXED_PITCH_FLAG or _FIXED_PITCH_NAME.search(name.value))


def _code_block(lines: list[_Line]) -> str:
    margin = min(line.left for line in lines)
    pitch = median(line.pitch for line in lines)
    return fenced("\n".join(_spaces(line.left - margin, pitch) + line.text for line in lines))


def _spaces(width: float, pitch: float) -> str:
    return " " * min(round(width / pitch), _MOST_SPACES)
