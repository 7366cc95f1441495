"""Finds the lines that hold a text or match a regular expression."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from seqthink_codegraph.disk.sources import Binary, Texts, Unreadable
from seqthink_common.errors import ToolError
from seqthink_common.files.trees import Stamp

_LONGEST_LINE = 240
_MAY_CROSS_LINES = re.compile(r"\[\^|\\[sWDx0]|\(\?[a-zA-Z]*s")

_Matcher = Callable[[bytes], Iterator[tuple[int, int]]]
"""Gives the index of each matching line of a text, and about where in it the first match is."""


@dataclass(frozen=True)
class Pattern:
    text: str
    is_regex: bool
    ignore_case: bool
    context: int
    """How many lines to show on each side of a match."""
    files_only: bool = False


@dataclass
class Found:
    matches: list[dict[str, Any]] = field(default_factory=list)
    match_count: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    """Matching lines, by file."""
    binary_count: int = 0
    skipped: list[dict[str, str]] = field(default_factory=list)


def search_texts(texts: Texts, files: Mapping[str, Stamp], pattern: Pattern, wanted: range) -> Found:
    """Spells out the `wanted` matches and counts the rest. A regular expression may never end, so needs a worker."""
    matcher = _matcher(pattern)
    found = Found()
    for path in sorted(files):
        try:
            text = texts.get(path, files[path])
        except Binary:
            found.binary_count += 1
            continue
        except Unreadable as reason:
            found.skipped.append({"file": path, "reason": str(reason)})
            continue
        if places := list(matcher(text)):
            before = found.match_count
            if shown := places[max(wanted.start - before, 0) : max(wanted.stop - before, 0)]:
                lines = text.removesuffix(b"\n").split(b"\n")
                found.matches += [_match(path, lines, *place, pattern.context) for place in shown]
            found.match_count += len(places)
            found.counts[path] = len(places)
    return found


def search_folder(folder: Path, files: Mapping[str, Stamp], pattern: Pattern, wanted: range) -> Found:
    return search_texts(Texts(folder, kept_bytes=0), files, pattern, wanted)


def excerpt(line: bytes, column: int = 0) -> str:
    """A line, or the part of a long one around a column."""
    if len(line) <= _LONGEST_LINE:
        return line.decode()
    start = max(min(column - _LONGEST_LINE // 4, len(line) - _LONGEST_LINE), 0)
    end = start + _LONGEST_LINE
    return "…" * (start > 0) + line[start:end].decode(errors="ignore") + "…" * (end < len(line))


def _match(path: str, lines: list[bytes], index: int, column: int, context: int) -> dict[str, Any]:
    around = {"before": lines[max(index - context, 0) : index], "after": lines[index + 1 : index + 1 + context]}
    match = {"file": path, "line": index + 1, "text": excerpt(lines[index], column)}
    return match | {side: list(map(excerpt, near)) for side, near in around.items() if near}


def _matcher(search: Pattern) -> _Matcher:
    pattern = search.text.replace("\r\n", "\n")
    if not search.is_regex:
        needle = pattern.encode(errors="replace")
        fold = (bytes.lower if pattern.isascii() else _fold_case) if search.ignore_case else bytes
        needle = fold(needle)
        return lambda text: _literal_lines(needle, fold(text))
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled = re.compile(pattern, re.MULTILINE | (re.IGNORECASE if search.ignore_case else 0))
    except (re.error, RecursionError, OverflowError) as error:
        raise ToolError(
            f"pattern is not a valid Python regular expression: {error}. "
            "Escape it, or leave out regex to find it as text."
        ) from None
    spans_lines = "\n" in pattern or "\\n" in pattern.replace("^\\n", "")
    if _MAY_CROSS_LINES.search(pattern) and not spans_lines:
        return partial(_regex_line_by_line, compiled)
    return partial(_regex_lines, compiled, spans_lines)


def _fold_case(text: bytes) -> bytes:
    return text.decode().casefold().encode()


def _literal_lines(needle: bytes, text: bytes) -> Iterator[tuple[int, int]]:
    index = start = 0
    while (offset := text.find(needle, start)) >= 0:
        index += text.count(b"\n", start, offset)
        yield index, offset - text.rfind(b"\n", 0, offset) - 1
        index, start = index + 1, text.find(b"\n", offset) + 1 or len(text)


def _regex_line_by_line(pattern: re.Pattern[str], data: bytes) -> Iterator[tuple[int, int]]:
    """Given the whole text, `^[^#]*x` would run on to the end of the file from every line."""
    lines = data.decode().removesuffix("\n").split("\n") if data else []
    for index, match in enumerate(map(pattern.search, lines)):
        if match:
            yield index, len(lines[index][: match.start()].encode())


def _regex_lines(pattern: re.Pattern[str], spans_lines: bool, data: bytes) -> Iterator[tuple[int, int]]:
    """A match stays within one line, unless the pattern itself asks for a line break."""
    text = data.decode().removesuffix("\n")
    index = start = 0
    while data and start <= len(text) and (match := pattern.search(text, start)):
        index += text.count("\n", start, match.start())
        begin, end = text.rfind("\n", 0, match.start()) + 1, text.find("\n", match.start())
        end = len(text) if end < 0 else end
        if within := match if spans_lines or match.end() <= end else pattern.search(text, begin, end):
            yield index, len(text[begin : within.start()].encode())
        index, start = index + 1, end + 1
