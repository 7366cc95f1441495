"""Finds the body of a private key: whole or cut off, plain, indented, numbered, in a diff or in a JSON string."""

import re
from collections.abc import Iterator

from seqthink_common.secrets.shapes import Span

_KIND = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_BASE64 = r"[A-Za-z0-9+/=]"
# A leading plus may be a diff's, and the letter after a backslash is an escape.
_LINE_START = r"(?:(?<![A-Za-z0-9/=\\])|(?<=\\[nr]))(?![+=])"
_LINE_NUMBER = r"\d{1,6}[\t:→|]"
_BETWEEN_LINES = rf"""(?:\\{{1,2}}[nr]|{_LINE_NUMBER}|[\s"',+>#]|-(?!----[BE])){{1,80}}+"""

_OPENING_LINES = rf"-----BEGIN {_KIND}(?P<lines>(?:(?:{_BETWEEN_LINES})?{_BASE64}{{8,}}+)++)"
_LAST_LINE = rf"(?:\n|\\n)(?:{_BETWEEN_LINES})?(?![+])(?P<line>{_BASE64}++)(?={_BETWEEN_LINES}-----END {_KIND})"
_FULL_LINE = rf"(?<![.]){_LINE_START}{_BASE64}{{40,}}+"


def find_key_bodies(text: str) -> Iterator[Span]:
    """Each line of each key. The lines that say BEGIN and END stay, so that a reader sees what was there."""
    if "PRIVATE KEY" not in text or not re.search(_KIND, text):
        return
    for opening in re.finditer(_OPENING_LINES, text):
        for line in re.compile(rf"{_LINE_START}{_BASE64}{{8,}}+").finditer(text, *opening.span("lines")):
            yield line.span()
    for line in re.finditer(_FULL_LINE, text):
        is_hash = line[0].islower()
        if not is_hash:
            yield line.span()
    for last in re.finditer(_LAST_LINE, text):
        yield last.span("line")
