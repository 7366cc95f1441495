"""Judges `#[cfg(...)]` for the usual build: 64-bit Linux, with tests and every feature."""

import re
from collections.abc import Iterator

_START = re.compile(r"#\[cfg\(")
_TOKEN = re.compile(r'(?P<name>\w+)\s*(?:(?P<opens>\()|=\s*"(?P<value>[^"]*)")?|\)')
_SET_NAMES = ("unix", "test", "debug_assertions")
# Those of `target_os`, `target_has_atomic` and the like, whichever key has them.
_SET_VALUES = ("linux", "unix", "x86_64", "gnu", "64", "32", "16", "8", "ptr", "little", "unwind")


def is_left_out(attributes: str) -> bool:
    """Whether some text has a `#[cfg]` that the usual build fails.

    >>> is_left_out('#[cfg(all(unix, feature = "net"))]'), is_left_out("#[inline] #[cfg(not(unix))]")
    (False, True)
    """
    for start in _START.finditer(attributes):
        if not all(_read_conditions(_TOKEN.finditer(attributes, start.end()))):
            return True
    return False


def _read_conditions(tokens: Iterator[re.Match[str]]) -> list[bool]:
    """Whether each condition up to the next closing bracket holds."""
    results = []
    for token in tokens:
        name, value = token["name"], token["value"]
        if name is None:
            break
        if token["opens"]:
            results.append(_combined(name, _read_conditions(tokens)))
        elif value is None:
            results.append(name in _SET_NAMES)
        elif name == "target_pointer_width":
            results.append(value == "64")
        else:
            results.append(name == "feature" or value in _SET_VALUES)
    return results


def _combined(operator: str, results: list[bool]) -> bool:
    if operator == "all":
        return all(results)
    if operator == "not":
        return not any(results)
    return any(results)
