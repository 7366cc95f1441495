"""The forms in which the words of a query and of a page are compared."""

import re
from functools import lru_cache

from seqthink_common.ranking.words import STOP_WORDS, UNSPACED_LETTER, WORD, parts_of, stem


def telling_words(words: list[str]) -> list[str]:
    """The words without those that say nothing about a subject, unless there are no others.

    >>> telling_words(["how", "do", "I", "log"]), telling_words(["with"])
    (['log'], ['with'])
    """
    return [word for word in words if word.lower() not in STOP_WORDS] or words


def query_terms(query: str, text: str) -> set[str]:
    """The terms to look for in `text`. A name is looked for by its parts only when `text` does not have it whole.

    >>> sorted(query_terms("readFile", "Call readFile.")), sorted(query_terms("readFile", "Read a file."))
    (['readfil'], ['file', 'read', 'readfil'])
    """
    terms: set[str] = set()
    for word in telling_words(WORD.findall(query)):
        if word.isascii() and word in text and re.search(rf"(?<!\w){word}(?!\w)", text):
            terms.add(_term(word))
        else:
            terms.update(terms_of_word(word))
    return terms


def terms_of(text: str) -> set[str]:
    """The terms of all the words in a text."""
    terms: set[str] = set()
    for word in WORD.findall(text):
        terms.update(terms_of_word(word))
    return terms


@lru_cache(maxsize=5_000)
def terms_of_word(word: str) -> frozenset[str]:
    """The stems of a word and of its parts.

    >>> sorted(terms_of_word("max_retries"))
    ['max', 'maxretri', 'retri']
    """
    if UNSPACED_LETTER.match(word):
        return frozenset(parts_of(word))
    return frozenset(map(_term, (word, *parts_of(word))))


def _term(word: str) -> str:
    """A word's stem, which is the same for `read_file` and `readFile`."""
    joined = word.replace("_", "") or word
    return stem(joined.casefold())
