"""Matches the phrases against a plain copy of the text that has the same length, so offsets carry over."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from seqthink_common.injection import phrases

REDACTION = "[redacted: possible prompt-injection text]"

_SHORTEST = 7
_STOP = "\x1e"
_SENTENCE_END = re.compile(r"(?<=\w\w)[.!?;:](?=\s|$)(?! \w{1,20}[.!](?:\s|$))")  # "Stop. Right. There." has one.
_LOOKALIKES = dict(zip("аеорсухіѕјԁοαειντρυκı013457@$", "aeopcyxisjdoaeivtpukioieastas", strict=True))
# "Do not ignore…" and "an attacker could reveal…", but not "why not ignore…" or "you can ignore…".
_DENIED = re.compile(
    r"\b((?<!why )not|never|n t|dont|cannot|nor|(?<!you )(may|might|could|can|would)) +(to +|ever +)?$"
)
_OPENS_CLAUSE = re.compile(
    r"(^|[\n.!?;:,>\]*#\"“'(-])\W*$"
    r"|\b(please|now|and|then|just|also|first|instead|you\W+(must|should|will|to|need to|have to))\W+$",
    re.IGNORECASE,
)
_LOOKBACK = 40


@dataclass(frozen=True)
class Injection:
    kind: str
    start: int
    end: int


class _PlainLetters(dict[int, str]):
    """A table for `str.translate`. Whatever is no letter becomes a space, invisible characters included."""

    def __missing__(self, code: int) -> str:
        letter = unicodedata.normalize("NFKD", chr(code)).lower()[0]
        letter = _LOOKALIKES.get(letter, letter)
        if not letter.isalnum() or letter in "\u115f\u1160":  # Hangul fillers are letters that draw nothing.
            letter = " "
        if code < 0x3000:
            self[code] = letter
        return letter


_PLAIN_LETTERS = _PlainLetters({ord(_STOP): _STOP})


def find_injections(text: str) -> list[Injection]:
    """Every match, in order. Matches of different kinds may overlap."""
    if len(text) < _SHORTEST:
        return []
    anywhere, as_a_command, markup = _patterns()
    plain = _SENTENCE_END.sub(_STOP, text.replace(_STOP, " ")).translate(_PLAIN_LETTERS)
    found = [one for one in _matches(anywhere, plain) if not _DENIED.search(_before(one, plain))]
    found += [one for one in _matches(as_a_command, plain) if _OPENS_CLAUSE.search(_before(one, text))]
    found += _matches(markup, text)
    return sorted(found, key=lambda one: (one.start, one.end))


def redact(text: str, found: Sequence[Injection] | None = None) -> str:
    pieces, done = [], 0
    for one in find_injections(text) if found is None else found:
        if one.start >= done:
            pieces += [text[done : one.start], REDACTION]
        done = max(done, one.end)
    return "".join([*pieces, text[done:]])


def _before(found: Injection, text: str) -> str:
    return text[max(found.start - _LOOKBACK, 0) : found.start]


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[Injection]:
    for match in pattern.finditer(text):
        kind = str(match.lastgroup).replace("_", "-")
        yield Injection(kind, match.start(), match.start() + len(match[0].rstrip()))


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    markup = re.compile(rf"(?=[<\[\U000e0020-\U000e007f])(?:{_by_kind(phrases.MARKUP)})", re.IGNORECASE)
    return _compile(phrases.ANYWHERE), _compile(phrases.AS_A_COMMAND), markup


def _by_kind(expressions: Mapping[str, str]) -> str:
    return "|".join(f"(?P<{kind.replace('-', '_')}>{expression})" for kind, expression in expressions.items())


def _compile(by_kind: Mapping[str, Sequence[str]]) -> re.Pattern[str]:
    expressions = {kind: re.sub(r"[a-z]\??|[ (~$]", _expand, "|".join(listed)) for kind, listed in by_kind.items()}
    return re.compile(rf"(?<![a-z])(?=[a-z])(?:{_by_kind(expressions)})(?:(?<= )|(?![a-z]))")


def _expand(token: re.Match[str]) -> str:
    """Any letter may be followed by spaces, which is what makes `i g n o r e` and `IgnoreAll` match."""
    match token[0]:
        case " ":
            return ""
        case "(":
            return "(?:"
        case "~":
            return r"(?<= )(?:\w{1,40}+ ++){0,5}?"
        case "$":
            return rf"(?={_STOP}|\Z)"
        case letter:
            return f"(?:{letter[0]} *+)?" if letter.endswith("?") else f"{letter} *+"
