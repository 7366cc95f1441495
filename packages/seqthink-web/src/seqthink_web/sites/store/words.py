"""The words of queries and of indexed text, as far as SQLite's tokenizer does not find them itself."""

from seqthink_common.ranking.words import UNSPACED_LETTER, WORD, parts_of
from seqthink_web.documents.terms import telling_words

_MOST_QUERY_WORDS = 24


def parts_in(text: str) -> str:
    """What is indexed beside a text, so that a part of a name finds it.

    >>> parts_in("Call readFile or max_size")
    'read File max size'
    """
    words = WORD.findall(text)
    parts = [part for word in words for part in parts_of(word)]
    if UNSPACED_LETTER.search(text):  # The tokenizer does not set a Latin word apart from the letters around it.
        parts += filter(str.isascii, words)
    return " ".join(parts)


def with_parts(text: str) -> str:
    return f"{text} {parts_in(text)}"


def query_words(query: str) -> list[str]:
    """The distinct words to search for, as they were written.

    >>> query_words("How do I copy a read_only file?")
    ['copy', 'read_only', 'file']
    """
    words: list[str] = []
    for word in WORD.findall(query):
        words += parts_of(word) if UNSPACED_LETTER.match(word) else [word]
    return list(dict.fromkeys(telling_words(words)))[:_MOST_QUERY_WORDS]
