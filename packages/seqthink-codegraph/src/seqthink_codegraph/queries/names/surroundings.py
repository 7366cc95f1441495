"""Tells what kind of text a place stands in, from a file's name and a quick look at its quotes and comments.

It only labels and orders mentions, and never drops one, so an odd file that misleads it costs little.
"""

import enum
import re
from bisect import bisect_right
from posixpath import basename, splitext

from seqthink_codegraph.languages import language_of


class Surrounding(enum.Enum):
    """The likeliest to matter come first. Each value is the `reason` that a reply gives."""

    CODE = "in code that the graph could not bind"
    OTHER_FILE = "in a template, config or script that is not graphed"
    STRING = "in a string"
    COMMENT = "in a comment"
    DOCUMENTATION = "in documentation"


_DOCUMENT_SUFFIXES = (".md", ".markdown", ".rst", ".adoc", ".asciidoc", ".po", ".pot", ".tex")
_DOCUMENT_NAME = re.compile(r"(?:^|/)(?:README|CHANGE|HISTORY|NEWS|LICEN[CS]E|AUTHORS|NOTICE)[^/]*$")
_DOCUMENT_IN_DOCS = re.compile(r"(?:^|/)docs?/.*\.(?:txt|html|mdx)$")
_IN_TEMPLATES = re.compile(r"(?:^|/)templates?/")

_DOUBLE_QUOTED = rb'"(?:[^"\\\n]|\\.)*+"'
_SINGLE_QUOTED = rb"'(?:[^'\\\n]|\\.)*+'"
_TRIPLE_QUOTED = rb'""".*?"""' + rb"|'''.*?'''"
_BACKTICKED = rb"`[^`]*+`"
_WITH_HASH_COMMENTS = re.compile(b"|".join([rb"#[^\n]*+", _TRIPLE_QUOTED, _DOUBLE_QUOTED, _SINGLE_QUOTED]), re.DOTALL)
_WITH_SLASH_COMMENTS = re.compile(
    b"|".join([rb"//[^\n]*+", rb"/\*.*?(?:\*/|\Z)", _TRIPLE_QUOTED, _DOUBLE_QUOTED, _SINGLE_QUOTED, _BACKTICKED]),
    re.DOTALL,
)
_COMMENT_LINE_OF_CODE = re.compile(rb"[ \t]*(?:\* |//|# )")
_COMMENT_LINE_OF_A_CONFIG = re.compile(rb"[ \t]*(?:#[ #]|// |<!--|\{#)")


class Surroundings:
    r"""Answers for the places of one file.

    >>> surroundings = Surroundings("a.py", b'f("x")  # y\n')
    >>> [surroundings.at(offset).name for offset in (0, 3, 10)]
    ['CODE', 'STRING', 'COMMENT']
    """

    def __init__(self, path: str, text: bytes) -> None:
        self._text = text
        language = language_of(path)
        self._is_code = language is not None
        self._is_document = not self._is_code and is_document(path)
        pattern = _WITH_SLASH_COMMENTS
        if language and language.has_hash_comments:
            pattern = _WITH_HASH_COMMENTS
        self._unread_tokens = pattern.finditer(text)
        self._starts: list[int] = []
        self._ends: list[int] = []

    def at(self, offset: int) -> Surrounding:
        if self._is_document:
            return Surrounding.DOCUMENTATION
        if not self._is_code:
            if _COMMENT_LINE_OF_A_CONFIG.match(self._text, self._line_start(offset)):
                return Surrounding.COMMENT
            return Surrounding.OTHER_FILE
        if _COMMENT_LINE_OF_CODE.match(self._text, self._line_start(offset), offset):  # This spares most reading.
            return Surrounding.COMMENT
        start = self._token_start(offset)
        if start is None:
            return Surrounding.CODE
        if self._text.startswith((b"#", b"/"), start) or self._is_docstring(start):
            return Surrounding.COMMENT
        return Surrounding.STRING

    def _token_start(self, offset: int) -> int | None:
        """Where the string or comment around an offset starts. The file is read only as far as is needed."""
        if not self._ends or self._ends[-1] <= offset:
            for token in self._unread_tokens:
                self._starts.append(token.start())
                self._ends.append(token.end())
                if token.end() > offset:
                    break
        index = bisect_right(self._starts, offset) - 1
        if index < 0 or self._ends[index] <= offset:
            return None
        return self._starts[index]

    def _is_docstring(self, start: int) -> bool:
        before_on_its_line = self._text[self._line_start(start) : start]
        return self._text.startswith((b'"""', b"'''"), start) and before_on_its_line.strip() in (b"", b"r")

    def _line_start(self, offset: int) -> int:
        return self._text.rfind(b"\n", 0, offset) + 1


def is_document(path: str) -> bool:
    """Whether a file that is not source code is only there to be read.

    >>> [is_document(path) for path in ("README.md", "docs/api.txt", "templates/mail.md", "mail.txt")]
    [True, True, False, False]
    """
    if _IN_TEMPLATES.search(path):
        return False
    if splitext(basename(path))[1].lower() in _DOCUMENT_SUFFIXES:
        return True
    return bool(_DOCUMENT_NAME.search(path) or _DOCUMENT_IN_DOCS.search(path))
