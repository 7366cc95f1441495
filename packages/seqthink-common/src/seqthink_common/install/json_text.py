"""Changes one value in JSON text, which may have comments and trailing commas, and leaves the rest as it is."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from seqthink_common.files.jsonc import as_plain_json, load, without_comments

__all__ = ["assign", "load", "remove"]  # The same three as toml_text.

_GAP = re.compile(r"[\s,:]*")
_FIRST_INDENTED_KEY = re.compile(r'^([ \t]+)"', re.MULTILINE)
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    """A key and its value, with their offsets in the text."""

    key: str
    start: int
    value_start: int
    end: int


@dataclass(frozen=True)
class _Object:
    opening: int
    closing: int
    """The offsets of its two braces."""
    members: list[_Member]

    def member(self, key: str) -> _Member | None:
        """Of two members with one key the last counts, as it does for a parser."""
        for member in reversed(self.members):
            if member.key == key:
                return member
        return None


class _Cut(NamedTuple):
    start: int
    end: int


def assign(text: str, path: Sequence[str], value: object) -> str:
    """Sets the value at a path of keys, and makes the objects that lead to it."""
    if not as_plain_json(text).strip():
        if text and not text.endswith("\n"):
            text += "\n"
        text += "{}\n"
    plain = as_plain_json(text)
    container = _object_at(plain, plain.index("{"))
    key, *inner_keys = path
    member = container.member(key)
    while inner_keys and member and plain[member.value_start] == "{":
        container = _object_at(plain, member.value_start)
        key, *inner_keys = inner_keys
        member = container.member(key)
    for inner_key in reversed(inner_keys):
        value = {inner_key: value}
    if member is None:
        return _append_member(text, container, key, value)
    rendered = _render(value, _indent_at(text, member.start), _indent_unit(text))
    return text[: member.value_start] + rendered + text[member.end :]


def remove(text: str, path: Sequence[str]) -> str:
    """Removes the member at a path of keys, which must exist."""
    plain = as_plain_json(text)
    opening = plain.index("{")
    for key in path:
        container = _object_at(plain, opening)
        member = container.member(key)
        assert member
        opening = member.value_start
    assert member
    for cut in sorted(_cuts_for(text, container, member), reverse=True):
        text = text[: cut.start] + text[cut.end :]
    return text


def _append_member(text: str, container: _Object, key: str, value: object) -> str:
    """Adds a last member. It goes after any comments, so that each stays beside what it describes."""
    unit = _indent_unit(text)
    outer_indent = _indent_at(text, container.opening)
    place = len(text[: container.closing].rstrip())
    indent, end_of_members = outer_indent + unit, place
    if container.members:
        last_member = container.members[-1]
        indent, end_of_members = _indent_at(text, last_member.start), last_member.end

    added = f"\n{indent}{json.dumps(key)}: {_render(value, indent, unit)}"
    separator = "," if container.members else ""
    has_trailing_comma = "," in without_comments(text[end_of_members : container.closing])
    if has_trailing_comma:
        separator = ""
        added += ","
    if "\n" not in text[place : container.closing]:
        added += f"\n{outer_indent}"
    return text[:end_of_members] + separator + text[end_of_members:place] + added + text[place:]


def _cuts_for(text: str, container: _Object, member: _Member) -> list[_Cut]:
    """What must go with a member: its lines if it has them to itself, and one comma."""
    start, end = member.start, member.end
    starts_line = re.search(r"\n[ \t]*\Z", text[:start])
    ends_line = re.match(r"[ \t]*,?[ \t]*\n", text[end:])
    if starts_line and ends_line:
        start = starts_line.start()
        rest_of_object = text[container.opening + 1 : start] + text[end : container.closing]
        if not rest_of_object.strip():
            return [_Cut(container.opening + 1, container.closing)]

    cuts = [_Cut(start, end)]
    bare = without_comments(text)
    comma_after = re.match(r"\s*,", bare[end:])
    comma_before = re.search(r",\s*\Z", bare[:start])
    if comma_after:
        cuts.append(_Cut(end + comma_after.end() - 1, end + comma_after.end()))
    elif comma_before:
        cuts.append(_Cut(comma_before.start(), comma_before.start() + 1))
    return cuts


def _object_at(plain: str, opening: int) -> _Object:
    members = []
    position = _after_gap(plain, opening + 1)
    while plain[position] != "}":
        key, key_end = _DECODER.raw_decode(plain, position)
        value_start = _after_gap(plain, key_end)
        _, end = _DECODER.raw_decode(plain, value_start)
        members.append(_Member(key, position, value_start, end))
        position = _after_gap(plain, end)
    return _Object(opening, position, members)


def _after_gap(plain: str, position: int) -> int:
    gap = _GAP.match(plain, position)
    return gap.end() if gap else position


def _indent_unit(text: str) -> str:
    """The file's own step of indentation, or two spaces."""
    first_key = _FIRST_INDENTED_KEY.search(text)
    return first_key[1] if first_key else "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _render(value: object, indent: str, unit: str) -> str:
    return json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", "\n" + indent)
