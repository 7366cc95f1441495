"""Finds a scrambled word that stands near a word such as `token`, whatever lies between the two."""

import re
from collections.abc import Iterator

from seqthink_common.secrets.names import Announces, announced_by
from seqthink_common.secrets.shapes import Span
from seqthink_common.secrets.values import looks_scrambled

_REACH = 80
_TRIGGERS = ("key", "token", "secret", "pass", "credential")
_LONG_WORD = r"[\w+/-]{20,}+={0,2}"
_END_OF_AN_ESCAPE = r"(?<=\\)[nrt]|(?<=[\[;])\d\d?m"  # What an escaped line break or a colour code adds to a word.
_NAME = r"[A-Za-z][\w-]*"
_NAMED_AFTERWARDS = r"""["'`]? (?:is|as) (?:my|our|the|your)(?P<words>(?: [\w-]+){1,3})"""
# What people paste that is scrambled and yet no secret.
_HARMLESS = (
    r"(?i)(?:\b|_)(?:ids?|hash|sha\d*|h1|digest|checksum|integrity|fingerprint|public|ssh|base64|https?)(?:\b|_)"
)


def find_nearby(text: str, lower_text: str) -> Iterator[Span]:
    r"""The scrambled words that a secret's name introduces, or follows.

    >>> text = "I rotated the key, the new one is\nq7Zt4Lw9Xb2Nc8Vd5Kf1"
    >>> list(find_nearby(text, text.lower()))
    [(34, 54)]
    """
    if not any(trigger in lower_text for trigger in _TRIGGERS):
        return
    for word in re.finditer(_LONG_WORD, text, re.ASCII):
        if word[0].islower() or not looks_scrambled(word[0]):
            continue
        start, end = word.span()
        escape = re.compile(_END_OF_AN_ESCAPE).match(text, start)
        if escape:
            start = escape.end()
        if _is_called_a_secret(text, start, end):
            yield start, end


def _is_called_a_secret(text: str, start: int, end: int) -> bool:
    introduction = _introduction(text, start)
    prefix = text[start:end].partition("-")[0]  # As in `sha512-`.
    if re.search(_HARMLESS, f"{introduction} {prefix}"):
        return False
    afterwards = re.compile(_NAMED_AFTERWARDS).match(text, end)
    if afterwards and _names_a_secret(afterwards["words"]):
        return True
    return _names_a_secret(introduction)


def _introduction(text: str, start: int) -> str:
    """The words before `start` on its line. If that has none, those of the line before it."""
    lines = re.split(r"\n|\\n", text[max(start - _REACH, 0) : start])
    for line in reversed(lines):
        if re.search(r"[A-Za-z]", line):
            return line
    return ""


def _names_a_secret(words: str) -> bool:
    for name in re.findall(_NAME, words):
        singular = name.lower().removesuffix("s")
        if singular in ("key", "token") or singular.endswith("_key"):
            return True
        if announced_by(name) in (Announces.CREDENTIAL, Announces.PASSWORD):
            return True
    return False
