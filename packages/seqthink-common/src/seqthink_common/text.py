"""Small operations on text that is about to be shown."""

import difflib
import json
import re
import secrets
import string
from collections.abc import Iterable, Sequence

UNSPACED_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
"""For a character class: the scripts whose words are not set apart by spaces, or carry their particles with them."""

_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)


def compact_json(value: object) -> str:
    return _COMPACT.encode(value)


def new_id(prefix: str) -> str:
    """Twelve letters and digits that cannot be guessed."""
    alphabet, number = string.ascii_lowercase + string.digits, secrets.randbits(96)
    return prefix + "".join(alphabet[number // 36**place % 36] for place in range(12))


def some_of(names: Sequence[str], most: int) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def valid_unicode(text: str) -> str:
    """Replace lone surrogates, which undecodable file names produce and UTF-8 cannot carry."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def inert(text: str) -> str:
    """Spell out the control characters that a terminal would obey. Tabs and line breaks stay."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def fold_space(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - 1, 0)].rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    return shorten(fold_space(text), limit)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def nearest_name(name: str, candidates: Iterable[str], cutoff: float = 0.5) -> str | None:
    """The candidate that a mistyped name most likely meant."""
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = difflib.get_close_matches(name[:200].casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """A sentence, with its leading space, that suggests the nearest candidate; empty when none is near."""
    nearest = nearest_name(name, candidates)
    return f" Did you mean {nearest}?" if nearest else ""
