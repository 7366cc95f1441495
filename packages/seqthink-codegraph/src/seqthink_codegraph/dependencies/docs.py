"""Finds the comment that documents a definition."""

import re
from inspect import cleandoc

_BETWEEN_COMMENT_AND_NAME = re.compile(r"@\w|#\[|\[[A-Z]")
"""A decorator, an annotation or an attribute."""
_LINE_MARK = re.compile(r"^(?://[/!]?|#)")
_LONGEST_ATTRIBUTE = 12


def comment_above(source: bytes, first_line: int, line_marks: tuple[str, ...] = ("//",)) -> str:
    """The comment that ends just above a line, without its marks.

    >>> comment_above(b"/**\\n * Adds.\\n */\\n@pure\\nfunction add() {}", 5)
    'Adds.'
    """
    above = [line.strip() for line in source.decode(errors="replace").split("\n", first_line)[: first_line - 1]]
    _drop_attributes(above)
    lines: list[str] = []
    if above and above[-1].endswith("*/"):
        while above and not (lines and "/*" in lines[-1]):
            lines.append(above.pop())
        if not lines[-1].startswith("/*"):  # It trails the code before it.
            return ""
        block = "\n".join(reversed(lines)).removeprefix("/*").removesuffix("*/")
        return cleandoc(re.sub(r"(?m)^\*+", "", block)).strip()
    while above and above[-1].startswith(line_marks):
        lines.append(_LINE_MARK.sub("", above.pop()))
        _drop_attributes(above)
    return cleandoc("\n".join(["", *reversed(lines)])).strip()


def _drop_attributes(above: list[str]) -> None:
    """Takes those off the end of some lines. One may span several."""
    while above:
        reach = _LONGEST_ATTRIBUTE if above[-1] in (")", ")]", "})", "))]") else 1
        starts = [
            back for back, line in enumerate(above[: -reach - 1 : -1], 1) if _BETWEEN_COMMENT_AND_NAME.match(line)
        ]
        if not starts or above[-1].endswith((";", "}")):
            return
        del above[-starts[0] :]


def cut(text: str, length: int) -> str:
    """At the end of a paragraph or a line where it can be.

    >>> cut("First.\\n\\nSecond paragraph.", 12)
    'First. …'
    """
    if len(text) <= length:
        return text
    head = text[: max(length - 2, 0)]
    for separator in ("\n\n", "\n", " "):
        if head.rfind(separator) >= length // 3:
            return f"{head[: head.rfind(separator)].rstrip()} …"
    return f"{head} …"
