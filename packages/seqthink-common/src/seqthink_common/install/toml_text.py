"""Changes one value in TOML text and leaves the rest as it is.

Round-trip libraries count a comment as part of the table above it, so removing that table would take the heading of
the next one with it.
"""

import itertools
import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

_KEY = re.compile(r"""\s*\[*((?:"(?:[^"\\]|\\.)*"|'[^']*'|[^"'=\]])+)""")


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
    *table, key = path
    statements = list(_statements(remove(text, path) + ("\n" if text and not text.endswith("\n") else "")))
    lines = [statement.text for statement in statements]
    line = f"{_key(key)} = {_render(value)}\n"
    header = next((at for at, one in enumerate(statements) if one.is_header and one.path == tuple(table)), None)
    if header is None:
        return "".join([*lines, "\n" if lines else "", f"[{'.'.join(map(_key, table))}]\n", line])
    end = next((at for at, one in enumerate(statements) if at > header and one.is_header), len(statements))
    lines.insert(max(at for at in range(header, end) if statements[at].path) + 1, line)
    return "".join(lines)


def remove(text: str, path: Sequence[str]) -> str:
    kept: list[str] = []
    for statement in _statements(text):
        if not statement.is_under(path):
            kept.append(statement.text)
        elif statement.is_header and kept and kept[-1].isspace():
            kept.pop()
    return "".join(kept)


def prepend_line(text: str, line: str) -> str:
    """A top-level key must stand above the first table. Only directives such as `#:schema` stay above it."""
    lines = text.splitlines(keepends=True)
    directives = "".join(itertools.takewhile(lambda one: one.startswith("#:"), lines))
    return directives + line + text[len(directives) :]


def remove_line(text: str, line: str) -> str:
    return "".join(statement.text for statement in _statements(text) if statement.text != line)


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
    nested = tomllib.loads(f"{_KEY.findall(statement)[0]} = 0")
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
