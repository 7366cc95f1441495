"""Finds the lines that hold a text or match a regular expression."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from seqthink_codegraph.disk.sources import Binary, Texts, Unreadable
from seqthink_codegraph.queries.excerpts import excerpt
from seqthink_common.errors import ToolError
from seqthink_common.files.trees import Stamp

_NEGATED_CLASS = r"\[\^"
_ESCAPE_THAT_FITS_A_BREAK = r"\\[sWDx0]"
_DOT_ALL_FLAG = r"\(\?[a-zA-Z]*s"
_MAY_CROSS_LINES = re.compile(f"{_NEGATED_CLASS}|{_ESCAPE_THAT_FITS_A_BREAK}|{_DOT_ALL_FLAG}")

_Matcher = Callable[[bytes], Iterator[tuple[int, int]]]
"""Gives the index of each matching line of a text, and about where in that line the first match is."""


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
    """The wanted matches, as a reply shows them."""
    match_count: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    """The number of matching lines, by file."""
    binary_count: int = 0
    skipped: list[dict[str, str]] = field(default_factory=list)


def search_texts(texts: Texts, files: Mapping[str, Stamp], pattern: Pattern, wanted: range) -> Found:
    """Count the matching lines of some files, and spell out those whose numbers are `wanted`.

    A regular expression may never end, so run that in a worker, through `search_folder`.
    """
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
        places = list(matcher(text))
        if not places:
            continue
        first = max(wanted.start - found.match_count, 0)
        stop = max(wanted.stop - found.match_count, 0)
        if places[first:stop]:
            lines = text.removesuffix(b"\n").split(b"\n")
            for index, column in places[first:stop]:
                found.matches.append(_describe(path, lines, index, column, pattern.context))
        found.match_count += len(places)
        found.counts[path] = len(places)
    return found


def search_folder(folder: Path, files: Mapping[str, Stamp], pattern: Pattern, wanted: range) -> Found:
    """Like `search_texts`, for a worker process, which keeps no text in memory."""
    return search_texts(Texts(folder, kept_bytes=0), files, pattern, wanted)


def _describe(path: str, lines: list[bytes], index: int, column: int, context: int) -> dict[str, Any]:
    match = {"file": path, "line": index + 1, "text": excerpt(lines[index], column)}
    before = lines[max(index - context, 0) : index]
    after = lines[index + 1 : index + 1 + context]
    if before:
        match["before"] = [excerpt(line) for line in before]
    if after:
        match["after"] = [excerpt(line) for line in after]
    return match


def _matcher(pattern: Pattern) -> _Matcher:
    wanted = pattern.text.replace("\r\n", "\n")
    if pattern.is_regex:
        return _regex_matcher(wanted, ignore_case=pattern.ignore_case)
    needle = wanted.encode(errors="replace")
    if not pattern.ignore_case:
        return partial(_literal_lines, needle)
    fold = bytes.lower if wanted.isascii() else _fold_case
    folded_needle = fold(needle)
    return lambda text: _literal_lines(folded_needle, fold(text))


def _regex_matcher(expression: str, *, ignore_case: bool) -> _Matcher:
    flags = re.MULTILINE
    if ignore_case:
        flags |= re.IGNORECASE
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled = re.compile(expression, flags)
    except (re.error, RecursionError, OverflowError) as error:
        raise ToolError(
            f"pattern is not a valid Python regular expression: {error}. "
            "Escape it, or leave out regex to find it as text."
        ) from None
    # The `\n` in `[^\n]` asks for no line break.
    spans_lines = "\n" in expression or "\\n" in expression.replace("^\\n", "")
    if _MAY_CROSS_LINES.search(expression) and not spans_lines:
        return partial(_regex_line_by_line, compiled)
    return partial(_regex_lines, compiled, spans_lines)


def _fold_case(text: bytes) -> bytes:
    return text.decode().casefold().encode()


def _literal_lines(needle: bytes, text: bytes) -> Iterator[tuple[int, int]]:
    index = 0
    start = 0  # Of the line at `index`.
    while (offset := text.find(needle, start)) >= 0:
        index += text.count(b"\n", start, offset)
        line_start = text.rfind(b"\n", 0, offset) + 1
        yield index, offset - line_start
        line_end = text.find(b"\n", offset)
        if line_end < 0:
            return
        index += 1
        start = line_end + 1


def _regex_line_by_line(pattern: re.Pattern[str], data: bytes) -> Iterator[tuple[int, int]]:
    """Match each line alone. Given the whole text, `^[^#]*x` would run on to the end of the file from every line."""
    if not data:
        return
    lines = data.decode().removesuffix("\n").split("\n")
    for index, match in enumerate(map(pattern.search, lines)):
        if match:
            yield index, len(lines[index][: match.start()].encode())


def _regex_lines(pattern: re.Pattern[str], spans_lines: bool, data: bytes) -> Iterator[tuple[int, int]]:
    """Match the whole text, which is quicker. A match must stay within its line, unless it `spans_lines`."""
    if not data:
        return
    text = data.decode().removesuffix("\n")
    index = 0
    start = 0  # Of the line at `index`.
    while start <= len(text):
        match = pattern.search(text, start)
        if not match:
            return
        index += text.count("\n", start, match.start())
        line_start = text.rfind("\n", 0, match.start()) + 1
        line_end = text.find("\n", match.start())
        if line_end < 0:
            line_end = len(text)
        if match.end() > line_end and not spans_lines:
            match = pattern.search(text, line_start, line_end)
        if match:
            yield index, len(text[line_start : match.start()].encode())
        index += 1
        start = line_end + 1
