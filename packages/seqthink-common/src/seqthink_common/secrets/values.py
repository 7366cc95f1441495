"""Tells a secret from what else may follow a name such as `password`: a placeholder, a type, or code."""

import re

_SHORTEST_PASSWORD = 6
_SHORTEST_GENERATED = 12
_SHORTEST_RANDOM = 16
# As shares of a scrambled word's length.
_FEWEST_CHANGES_OF_CASE = 0.1
_MOST_READABLE = 0.45
_READABLE_WORD = r"(?=[A-Z]?[a-z]{0,3}[aeiouy]|[AEIOU])(?:[A-Z][a-z]{2,}|[a-z]{4,})"

_SHELL_VARIABLE = r"\$[{(]|\$[A-Za-z_]+\d?$|\$[A-Z_][A-Z0-9_]*\b|\$\d$|\$env:|`"
_FORMAT_FIELD = r"%[\w(]+[%)]|%[sv]$|#?\{|\}\}|<.*>$|&lt;"
_BLANKED = r":?[*xX.•…_-]+$|\[|(?i:your[_ -]|redacted$)"
_PATH = r"(?:~|\.{1,2})/|/(?:[a-z]+|Users)/|[A-Z]:\\"
_MARKUP = r"\]\(|&(?:amp|lt|gt|quot);|\{[%{]"
_VERSION = r"^(?:v|[a-z][\w-]*:)?\d+\.\d+\.\d"  # As in `v1.2.3` and `jjwt-api:0.11.2`.
_KEYWORDS = frozenset(
    """
    true false yes no on off none null nil undefined empty unset required optional missing invalid incorrect
    str string bytes bool boolean int number any text object unknown value default inherit passed failed skipped error
    option options argument parameter
    """.split()  # noqa: SIM905 - As a list, it would take a line for each word.
)


def is_placeholder(value: str) -> bool:
    """Whether a value only stands for a secret, or says where one is.

    >>> all(map(is_placeholder, ["$TOKEN", "${{ secrets.KEY }}", "<your key>", "****", "None", "/run/secrets/db"]))
    True
    """
    if not value or value.lower() in _KEYWORDS:
        return True
    return bool(re.match(f"{_SHELL_VARIABLE}|{_FORMAT_FIELD}|{_BLANKED}|{_PATH}", value))


def is_code(value: str) -> bool:
    """Whether a value without quotes reads as an expression.

    >>> [is_code(value) for value in ("form.data", "read_token(", "Optional[str]", "new_value", "hunter2")]
    [True, True, True, True, False]
    """
    call_or_index = r"[&*!(]*[A-Za-z_][\w.:?>!$-]*[(\[<{](?!.*\)[A-Za-z0-9])"
    pointer = r"[&*][a-z][A-Za-z]*$"
    attribute = r"[&*!]?[A-Za-z_]+\d?(?:(?:\??\.|::|->)[A-Za-z_]+\d?)+!?$"
    compound_name = r"[A-Za-z]*(?:_[A-Za-z]+)+\d?$|[A-Z]?[a-z]+(?:[A-Z][a-z]+)+$"
    return bool(re.match(f"{call_or_index}|{pointer}|{attribute}|{compound_name}", value))


def looks_chosen(value: str) -> bool:
    """Whether a word could be a password, and could not be a word of a sentence.

    >>> [looks_chosen(word) for word in ("hunter2", "pa$$word", "required", "well-known", "2.4.10")]
    [True, True, False, False, False]
    """
    if len(value) < _SHORTEST_PASSWORD or re.search(f"{_MARKUP}|{_VERSION}", value):
        return False
    if len(value) >= _SHORTEST_GENERATED and looks_scrambled(value):
        return True
    if is_code(value):
        return False
    if re.fullmatch(r"[a-z]+!|String!", value):  # The end of a sentence, or a type in GraphQL.
        return False
    if re.fullmatch(r"[a-z]{4,}(?:-[a-z]{4,}){2,}", value):  # As in correct-horse-battery.
        return True
    return bool(re.search(r"[A-Za-z]", value) and re.search(r"[\d!@#$%^&]", value))


def looks_random(value: str) -> bool:
    """Whether a word is long and mixed enough to have been made by a machine.

    >>> [looks_random(word) for word in ("9f8a7b6c5d4e3f2a1b0c", "user_profile_cache_v2", "TestLoginWithOAuth2")]
    [True, False, False]
    """
    if len(value) < _SHORTEST_RANDOM or not re.fullmatch(r"[\w+/=.~%:-]+", value):
        return False
    switches_to_digits = len(re.findall(r"[A-Za-z]\d", value))
    has_long_number = bool(re.search(r"[A-Za-z]{4}\d{4}|\d{4}[A-Za-z]{4}", value))
    return switches_to_digits >= 3 or has_long_number or looks_scrambled(value)


def looks_scrambled(value: str) -> bool:
    """Whether a word changes between capitals and small letters all the time, as neither a name nor a hash does.

    >>> [looks_scrambled(word) for word in ("wJalrXUtnFEMIxKdMDENGbPx", "getOAuth2TokenForURL", "9f8a7b6c5d4e3f2a1b0c")]
    [True, False, False]
    """
    changes = len(re.findall(r"[a-z]\d*[A-Z]|[A-Z]\d+[a-z]|[A-Z]{2}[a-z]", value))
    if changes < len(value) * _FEWEST_CHANGES_OF_CASE:
        return False
    letters_in_words = sum(map(len, re.findall(_READABLE_WORD, value)))
    return letters_in_words < len(value) * _MOST_READABLE
