"""Changes one value in JSON text, which may have comments and trailing commas, and leaves the rest as it is."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from seqthink_common.files.jsonc import as_plain_json, load, without_comments

__all__ = ["assign", "load", "remove"]  # The same three as toml_text.

_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    key: str
    start: int
    value_start: int
    end: int


def assign(text: str, path: Sequence[str], value: object) -> str:
    plain = as_plain_json(text)
    if not plain.strip():
        text += ("\n" if text and not text.endswith("\n") else "") + "{}\n"
        plain = as_plain_json(text)
    unit = match[1] if (match := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    opening = plain.index("{")
    for depth, key in enumerate(path):
        members, closing = _members(plain, opening)
        member = next((member for member in reversed(members) if member.key == key), None)
        if member is None or depth == len(path) - 1 or plain[member.value_start] != "{":
            break
        opening = member.value_start
    for inner in reversed(path[depth + 1 :]):
        value = {inner: value}
    if member:
        return text[: member.value_start] + _render(value, _indent_at(text, member.start), unit) + text[member.end :]

    outer = _indent_at(text, opening)
    indent = _indent_at(text, members[-1].start) if members else outer + unit
    added = f"\n{indent}{json.dumps(key)}: {_render(value, indent, unit)}"
    # After any comments, so that each stays beside what it describes.
    place = len(text[:closing].rstrip())
    last = members[-1].end if members else place
    had_comma = "," in without_comments(text[last:closing])
    return (
        text[:last]
        + ("," if members and not had_comma else "")
        + text[last:place]
        + added
        + ("," if had_comma else "")
        + ("" if "\n" in text[place:closing] else f"\n{outer}")
        + text[place:]
    )


def remove(text: str, path: Sequence[str]) -> str:
    """The path must exist."""
    plain = as_plain_json(text)
    opening = plain.index("{")
    for key in path:
        members, closing = _members(plain, opening)
        member = next(member for member in reversed(members) if member.key == key)
        container, opening = opening, member.value_start
    bare = without_comments(text)
    start, end = member.start, member.end
    if own_lines := re.search(r"\n[ \t]*\Z", text[:start]) and re.match(r"[ \t]*,?[ \t]*\n", text[end:]):
        start = text.rindex("\n", 0, start)
    cuts = [(start, end)]
    if comma := re.match(r"\s*,", bare[end:]):
        cuts.append((end + comma.end() - 1, end + comma.end()))
    elif comma := re.search(r",\s*\Z", bare[:start]):
        cuts.append((comma.start(), comma.start() + 1))
    if own_lines and not (text[container + 1 : start] + text[end:closing]).strip():
        cuts = [(container + 1, closing)]
    for cut_start, cut_end in sorted(cuts, reverse=True):
        text = text[:cut_start] + text[cut_end:]
    return text


def _members(plain: str, opening: int) -> tuple[list[_Member], int]:
    """The members of the object that opens here, and where it closes."""

    def after_gap(position: int) -> int:
        gap = _GAP.match(plain, position)
        return gap.end() if gap else position

    members = []
    position = after_gap(opening + 1)
    while plain[position] != "}":
        key, key_end = _DECODER.raw_decode(plain, position)
        _, end = _DECODER.raw_decode(plain, after_gap(key_end))
        members.append(_Member(key, position, after_gap(key_end), end))
        position = after_gap(end)
    return members, position


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _render(value: object, indent: str, unit: str) -> str:
    return json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", "\n" + indent)
