"""Tells a secret from what else may follow a name such as `password`: a placeholder, a type, or code."""

import re

_SHORTEST_PASSWORD = 6
_SHORTEST_RANDOM = 16

_REFERENCE = r"\$[{(]|\$[A-Za-z_]+\d?$|\$[A-Z_][A-Z0-9_]*\b|\$\d$|\$env:|%[\w(]+[%)]|%[sv]$|#?\{|<.*>$|`"
_BLANKED = r"[*xX.•…_-]+$|\[|(?i:your[_ -]|redacted$)"
_PATH = r"(?:~|\.{1,2})/|/(?:[a-z]+|Users)/|[A-Z]:\\"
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
    return bool(re.match(f"{_REFERENCE}|{_BLANKED}|{_PATH}", value))


def is_code(value: str) -> bool:
    """Whether a value without quotes reads as an expression.

    >>> [is_code(value) for value in ("form.data", "read_token(", "Optional[str]", "new_value", "hunter2")]
    [True, True, True, True, False]
    """
    call_or_index = r"[&*!(]*[A-Za-z_][\w.:?>!-]*[(\[<]"
    attribute = r"[&*!]?[A-Za-z_]+\d?(?:(?:\??\.|::|->)[A-Za-z_]+\d?)+!?$"
    compound_name = r"[A-Za-z]*(?:_[A-Za-z]+)+\d?$|[A-Z]?[a-z]+(?:[A-Z][a-z]+)+$"
    return bool(re.match(f"{call_or_index}|{attribute}|{compound_name}", value))


def looks_chosen(value: str) -> bool:
    """Whether a word could be a password, and could not be a word of a sentence.

    >>> [looks_chosen(word) for word in ("hunter2", "pa$$word", "required", "well-known", "2.4.10")]
    [True, True, False, False, False]
    """
    if len(value) < _SHORTEST_PASSWORD or is_code(value):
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
    return switches_to_digits >= 3 or has_long_number
