"""Small operations on text that is about to be shown."""

import json
import os
import re
from collections.abc import Iterable, Sequence

UNSPACED_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
"""For a character class: the scripts whose words are not set apart by spaces, or carry their particles with them."""

_SURROGATE = re.compile("[\ud800-\udfff]")

_CONTROL_CODES = "\x00-\x08\x0b-\x1f\x7f-\x9f"
_DIRECTION_OVERRIDES = "\u202a-\u202e\u2066-\u2069"
_CONTROL = re.compile(f"[{_CONTROL_CODES}{_DIRECTION_OVERRIDES}]")

# What follows the escape character in each kind of sequence that ECMA-48 defines.
_COLOUR_OR_CURSOR = r"\[[0-?]*[ -/]*[@-~]"
_TITLE_OR_LINK = r"[\]P_^][^\x07\x1b\n]*(?:\x07|\x1b\\)"
_SHORT_ESCAPE = r"[ -/]*[0-~]"
_BELL = r"\x07"
_TERMINAL_CODE = re.compile(rf"\x1b(?:{_COLOUR_OR_CURSOR}|{_TITLE_OR_LINK}|{_SHORT_ESCAPE})|{_BELL}")

_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)

_ID_ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789"
_ID_LENGTH = 12
_LONGEST_NAME_COMPARED = 200


def compact_json(value: object) -> str:
    """`value` as JSON with no spaces, and with letters outside ASCII as they are."""
    return _COMPACT.encode(value)


def new_id(prefix: str) -> str:
    """`prefix`, followed by twelve letters and digits that cannot be guessed."""
    number = int.from_bytes(os.urandom(_ID_LENGTH))
    characters = []
    for _ in range(_ID_LENGTH):
        number, digit = divmod(number, len(_ID_ALPHABET))
        characters.append(_ID_ALPHABET[digit])
    return prefix + "".join(characters)


def some_of(names: Sequence[str], most: int) -> str:
    """The first `most` names, and how many more there are.

    >>> some_of(["a.py", "b.py", "c.py"], 2)
    'a.py, b.py and 1 more'
    """
    listed = ", ".join(names[:most])
    if len(names) <= most:
        return listed
    return f"{listed} and {len(names) - most:,} more"


def valid_unicode(text: str) -> str:
    """Replace lone surrogates, which undecodable file names produce and UTF-8 cannot carry."""
    if text.isascii():
        return text
    return _SURROGATE.sub("\ufffd", text)


def inert(text: str) -> str:
    """Spell out the control characters that a terminal would obey. Tabs and line breaks stay."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def without_terminal_codes(text: str) -> str:
    r"""Remove the colours, cursor movements, links and bells from a program's output.

    >>> without_terminal_codes("\x1b[1;32m3 passed\x1b[0m in \x1b]8;;file:///a.py\x07a.py\x1b]8;;\x07")
    '3 passed in a.py'
    """
    return _TERMINAL_CODE.sub("", text)


def fold_space(text: str) -> str:
    """Turn each run of white space, line breaks included, into one space."""
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """Cut `text` to at most `limit` characters, ending in an ellipsis if it was cut."""
    if len(text) <= limit:
        return text
    return text[: max(limit - 1, 0)].rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    """`text` on a single line of at most `limit` characters."""
    return shorten(fold_space(text), limit)


def plural(count: int, noun: str) -> str:
    """A count with its noun: "1 file", "1,200 files"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"


def nearest_name(name: str, candidates: Iterable[str], cutoff: float = 0.5) -> str | None:
    """The candidate that a mistyped name most likely meant, if one is at least `cutoff` alike, from 0 to 1."""
    import difflib  # Hooks import this module, and must start quickly.

    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = difflib.get_close_matches(name[:_LONGEST_NAME_COMPARED].casefold(), by_folded, n=1, cutoff=cutoff)
    if not matches:
        return None
    return by_folded[matches[0]]


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """A sentence, with its leading space, that suggests the nearest candidate; empty when none is near."""
    nearest = nearest_name(name, candidates)
    if nearest is None:
        return ""
    return f" Did you mean {nearest}?"
