"""Splits text into words, and reduces a word to the stem that its other forms share."""

import functools
import re

from seqthink_common.text import UNSPACED_LETTERS

STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could d did do does for from had has have he her
    here his how i if in into is it its just let ll m may me might my of on or our re s she should so some such t than
    that the their them then there these they this those to us ve was we were what when where which while who why will
    with would you your""".split()  # noqa: SIM905
)
"""English words that say nothing about a text's subject, and what is left of contractions such as "we'll"."""

UNSPACED_LETTER = re.compile(f"[{UNSPACED_LETTERS}]")
"""One letter of a script that puts no spaces between its words, such as Chinese or Thai."""

WORD = re.compile(rf"[{UNSPACED_LETTERS}]+|[^\W{UNSPACED_LETTERS}]+")
"""A word as it is written: a whole identifier such as `read_file`, or a run of unspaced letters."""

_LONGEST_PLAIN_WORD = 40
_PLAIN_WORD = re.compile(rf"[{UNSPACED_LETTERS}]|[^\W_{UNSPACED_LETTERS}]{{1,{_LONGEST_PLAIN_WORD}}}")

_BEFORE_A_CAPITAL = r"(?<=[a-z\d])(?=[A-Z])"
_AFTER_AN_ACRONYM = r"(?<=[A-Z])(?=[A-Z][a-z]{2})"  # Two small letters, so that "URLs" stays whole.
_CAMEL_HUMP = re.compile(f"{_BEFORE_A_CAPITAL}|{_AFTER_AN_ACRONYM}")


def words(text: str) -> list[str]:
    """The plain words of `text`, in lower case. Each letter of an unspaced script counts as a word.

    >>> words("Call read_file twice.")
    ['call', 'read', 'file', 'twice']
    """
    return _PLAIN_WORD.findall(text.casefold())


def split_names(text: str) -> str:
    """Put a space at each hump of the camel-case names in `text`.

    >>> split_names("WebSearch finds HTTPServer's URLs")
    "Web Search finds HTTP Server's URLs"
    """
    return _CAMEL_HUMP.sub(" ", text)


def parts_of(word: str) -> list[str]:
    """The pieces by which a `WORD` may also be found. A simple word has none.

    A run of unspaced letters has no marked pieces, so each pair of neighbours stands in for one.

    >>> parts_of("readFile"), parts_of("MAX_SIZE"), parts_of("plain")
    (['read', 'File'], ['MAX', 'SIZE'], [])
    >>> parts_of("数据库")
    ['数据', '据库']
    """
    if UNSPACED_LETTER.match(word):
        pair_count = max(len(word) - 1, 1)
        return [word[start : start + 2] for start in range(pair_count)]
    parts = split_names(word).replace("_", " ").split()
    if parts == [word]:
        return []
    return parts


@functools.lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The English Snowball stem of a word in lower case.

    >>> stem("logging"), stem("installation") == stem("install")
    ('log', True)
    """
    import snowballstemmer  # type: ignore[import-untyped]

    stemmer = snowballstemmer.stemmer("english")  # A stemmer cannot be shared between threads.
    return str(stemmer.stemWord(word))


def content_stems(text: str) -> set[str]:
    """The stems of the words that tell what `text` is about.

    >>> sorted(content_stems("We are caching the rates"))
    ['cach', 'rate']
    """
    return {stem(word) for word in words(text) if word not in STOP_WORDS}
