"""The words of queries and of indexed text, as far as SQLite's tokenizer does not find them itself."""

import re

from seqthink_common.text import UNSPACED_LETTERS

TOKENIZER = "porter unicode61 remove_diacritics 2 tokenchars '_'"
WORD = re.compile(rf"[{UNSPACED_LETTERS}]+|[^\W{UNSPACED_LETTERS}]+")

_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}]")
_COMPOUND = re.compile(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_MOST_TERMS = 24
_FILLERS = frozenset(
    WORD.findall(
        "a about an and any are as at be been but by can could did do does doing for from had has have how i if in "
        "into is it its just me my of on or our s should so some t than that the their them then there these they "
        "this those to too us was we were what when where which who why will with would you your"
    )
)


def parts_of(word: str) -> list[str]:
    """`readFile` is also `read` and `file`. Scripts without spaces are matched by pairs of characters."""
    if _UNSPACED.match(word):
        return [word[index : index + 2] for index in range(max(len(word) - 1, 1))]
    return _PART.findall(word) if _COMPOUND.search(word) else []


def parts_in(text: str) -> str:
    """What is indexed beside a text, so that a part of a name finds it."""
    extra = []
    for word in WORD.findall(text):
        extra += parts_of(word)
    if _UNSPACED.search(text):  # The tokenizer does not set a Latin word apart from the letters around it.
        extra += [word for word in WORD.findall(text) if word.isascii()]
    return " ".join(extra)


def with_parts(text: str) -> str:
    return f"{text} {parts_in(text)}"


def query_words(query: str) -> list[str]:
    words: list[str] = []
    for word in WORD.findall(query):
        words += parts_of(word) if _UNSPACED.match(word) else [word]
    telling = [word for word in words if word.lower() not in _FILLERS]
    return list(dict.fromkeys(telling or words))[:_MOST_TERMS]
