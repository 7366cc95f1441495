"""Changes one value in TOML text and leaves the rest as it is.

Round-trip libraries count a comment as part of the table above it, so removing that table would take the heading of
the next one with it.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

_BASIC_STRING = r'''"(?:[^"\\]|\\.)*"'''
_LITERAL_STRING = r"'[^']*'"
_BARE_KEY_CHARACTER = r"""[^"'=\]]"""
_DOTTED_KEY = re.compile(rf"\s*\[*((?:{_BASIC_STRING}|{_LITERAL_STRING}|{_BARE_KEY_CHARACTER})+)")


@dataclass(frozen=True)
class _Statement:
    text: str
    path: tuple[str, ...] = ()
    """Empty for a comment or a blank line."""
    is_header: bool = False

    def is_under(self, path: Sequence[str]) -> bool:
        return self.path[: len(path)] == tuple(path)


def load(text: str) -> Any:
    """Raises ValueError."""
    return tomllib.loads(text)


def assign(text: str, path: Sequence[str], value: object) -> str:
    """Sets the value at a path of keys. It becomes the last line of its table, which is made if need be."""
    *table, key = path
    if text and not text.endswith("\n"):
        text += "\n"
    statements = list(_statements(remove(text, path)))
    lines = [statement.text for statement in statements]
    new_line = f"{_key(key)} = {_render(value)}\n"
    place = _end_of_table(statements, tuple(table))
    if place is not None:
        lines.insert(place, new_line)
        return "".join(lines)
    if lines:
        lines.append("\n")
    header = "[" + ".".join(map(_key, table)) + "]\n"
    return "".join([*lines, header, new_line])


def remove(text: str, path: Sequence[str]) -> str:
    """Removes a value or a table, with the blank line above each header."""
    kept: list[str] = []
    for statement in _statements(text):
        if not statement.is_under(path):
            kept.append(statement.text)
        elif statement.is_header and kept and kept[-1].isspace():
            kept.pop()
    return "".join(kept)


def prepend_line(text: str, line: str) -> str:
    """A top-level key must stand above the first table. Only directives such as `#:schema` stay above it."""
    directives = ""
    for old_line in text.splitlines(keepends=True):
        if not old_line.startswith("#:"):
            break
        directives += old_line
    return directives + line + text[len(directives) :]


def remove_line(text: str, line: str) -> str:
    return "".join(statement.text for statement in _statements(text) if statement.text != line)


def _end_of_table(statements: Sequence[_Statement], table: tuple[str, ...]) -> int | None:
    """The position after a table's last value, above any comments on the next table. None if it has no header."""
    end = None
    for position, statement in enumerate(statements):
        if end is None:
            if statement.is_header and statement.path == table:
                end = position + 1
        elif statement.is_header:
            break
        elif statement.path:
            end = position + 1
    return end


def _statements(text: str) -> Iterator[_Statement]:
    """A statement is the fewest lines that parse alone, so nothing inside a long string or array is taken for one."""
    table: tuple[str, ...] = ()
    pending = ""
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        pending += line
        try:
            has_content = bool(tomllib.loads(pending))
        except tomllib.TOMLDecodeError:
            continue
        if not has_content:
            yield _Statement(pending)
        elif pending.lstrip().startswith("["):
            table = _path_of(pending)
            yield _Statement(pending, table, is_header=True)
        else:
            yield _Statement(pending, table + _path_of(pending))
        pending = ""


def _path_of(statement: str) -> tuple[str, ...]:
    """The keys that a header or an assignment begins with.

    >>> _path_of('[mcp_servers."a.b"]  # mine')
    ('mcp_servers', 'a.b')
    """
    dotted_key = _DOTTED_KEY.findall(statement)[0]
    nested = tomllib.loads(f"{dotted_key} = 0")
    path = []
    while nested:
        [(key, nested)] = nested.items()
        path.append(key)
    return tuple(path)


def _key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else _render(name)


def _render(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(name)} = {_render(inner)}" for name, inner in value.items()) + " }"
    # JSON's strings, and arrays of them, are valid TOML but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
