"""The forms in which the words of a query and of a page are compared."""

import re
from functools import lru_cache

from seqthink_common.text import UNSPACED_LETTERS

WORD = re.compile(rf"[{UNSPACED_LETTERS}]+|[^\W{UNSPACED_LETTERS}]+")

_IS_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}]")
_WORD_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_FILLER = re.compile(
    "an?|and|are|can|do|does|for|from|how|i|in|is|it|my|of|on|or|should|the|this|to|what|when|where|which|why|with"
)


def query_terms(query: str, text: str) -> set[str]:
    """A name such as `ResourceWarning` is looked for by its parts only when `text` does not have it whole."""
    words = WORD.findall(query)
    terms: set[str] = set()
    for word in [word for word in words if not _FILLER.fullmatch(word.lower())] or words:
        is_whole = word.isascii() and word in text and re.search(rf"(?<!\w){word}(?!\w)", text)
        terms.update([_stem(word)] if is_whole else terms_of_word(word))
    return terms


def terms_of(text: str) -> list[str]:
    return [term for word in WORD.findall(text) for term in terms_of_word(word)]


@lru_cache(maxsize=5_000)
def terms_of_word(word: str) -> tuple[str, ...]:
    """`readFile` is also `read` and `file`. Scripts without spaces are matched by pairs of characters."""
    if _IS_UNSPACED.match(word):
        return tuple(word[index : index + 2] for index in range(max(len(word) - 1, 1)))
    parts = _WORD_PART.findall(word) if word.isascii() else []
    return tuple({_stem(form) for form in (word, *parts)})


def _stem(word: str) -> str:
    return _ENDING.sub("", (word.replace("_", "") or word).casefold())
