"""Judges `#[cfg(...)]` for the usual build: 64-bit Linux, with tests and every feature."""

import re
from collections.abc import Iterator

_START = re.compile(r"#\[cfg\(")
_TOKEN = re.compile(r'(\w+)\s*(?:(\()|=\s*"([^"]*)")?|\)')
_SET = ("unix", "test", "debug_assertions")
_VALUES = ("linux", "unix", "x86_64", "gnu", "64", "32", "16", "8", "ptr", "little", "unwind")


def is_left_out(attributes: str) -> bool:
    return any(not all(_arguments(_TOKEN.finditer(attributes, one.end()))) for one in _START.finditer(attributes))


def _arguments(tokens: Iterator[re.Match[str]]) -> list[bool]:
    """Up to the closing bracket."""
    found = []
    for token in tokens:
        name, bracket, value = token.groups()
        if not name:
            break
        if bracket:
            inner = _arguments(tokens)
            found.append(all(inner) if name == "all" else any(inner) != (name == "not"))
        elif name == "target_pointer_width":
            found.append(value == "64")
        else:
            found.append(name in _SET if value is None else name == "feature" or value in _VALUES)
    return found
