"""Finds the pieces from which code puts a name together at run time, as in `getattr(self, f"visit_{kind}")`."""

import re
from typing import NamedTuple

_SIGNS_OF_REFLECTION = (b"getattr", b"globals()", b"[`", b"forName(", b"etMethod(", b"GetProperty(", b"ByName(")

_QUOTE = rb"""["'`]"""
_PIECE = rb"[A-Za-z_]\w{2,}+"
_BEFORE_A_VALUE = rb"""\$?\{|%s|["'] *\+"""
_AFTER_A_VALUE = rb"""\}|%s|\+ *["']"""
_FIRST_PIECE = re.compile(rb"%b(?P<piece>%b)(?:%b)" % (_QUOTE, _PIECE, _BEFORE_A_VALUE))
_LAST_PIECE = re.compile(rb"(?:%b)(?P<piece>%b)%b" % (_AFTER_A_VALUE, _PIECE, _QUOTE))


class Piece(NamedTuple):
    start: int
    text: str
    is_first: bool

    def fits(self, name: str) -> bool:
        """Whether a name starts or ends with this piece, and is cut there between two of its words.

        >>> [Piece(0, "get", is_first=True).fits(name) for name in ("getName", "getter", "get")]
        [True, False, False]
        """
        if self.is_first and name.startswith(self.text):
            return _is_between_words(name, len(self.text))
        if not self.is_first and name.endswith(self.text):
            return _is_between_words(name, len(name) - len(self.text))
        return False


def pieces_of_names(text: bytes) -> list[Piece]:
    """The words that a value is joined to in a string, in order, if the text looks anything up by name.

    >>> [piece.text for piece in pieces_of_names(b'getattr(x, f"visit_{a}"), getattr(x, b + "Form")')]
    ['visit_', 'Form']
    """
    if not any(sign in text for sign in _SIGNS_OF_REFLECTION):
        return []
    pieces = []
    for pattern in (_FIRST_PIECE, _LAST_PIECE):
        for match in pattern.finditer(text):
            pieces.append(Piece(match.start("piece"), match["piece"].decode(), is_first=pattern is _FIRST_PIECE))
    return sorted(pieces)


def _is_between_words(name: str, index: int) -> bool:
    if not 0 < index < len(name):
        return False
    return name[index].isupper() or "_" in name[index - 1 : index + 1]
