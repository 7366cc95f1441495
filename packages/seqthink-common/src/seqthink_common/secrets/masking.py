"""Replaces the secrets in a text, and picks out the variables that hold one."""

import re
from collections.abc import Iterator

from seqthink_common.secrets.labels import find_labelled
from seqthink_common.secrets.names import has_secret_word
from seqthink_common.secrets.nearby import find_nearby
from seqthink_common.secrets.places import PLACES, URL_PASSWORD
from seqthink_common.secrets.private_keys import find_key_bodies
from seqthink_common.secrets.shapes import TOKENS, Span
from seqthink_common.secrets.values import is_placeholder
from seqthink_common.secrets.verdicts import is_secret

MASK = "[masked]"
_MOST_PASSES = 5


def mask(text: str) -> str:
    """Replace what looks like a secret. Line breaks stay where they are, and masking again changes nothing.

    Mask a text before shortening it, since half a secret may not be recognised.

    >>> mask("PGPASSWORD=swordfish psql postgres://app:hunter2@db/shop")
    'PGPASSWORD=[masked] psql postgres://app:[masked]@db/shop'
    >>> mask("--- PASS: TestLogin (0.01s)")
    '--- PASS: TestLogin (0.01s)'
    """
    for _ in range(_MOST_PASSES):  # Replacing one secret can uncover another that touched it.
        masked = _replace(text, sorted(_find_secrets(text)))
        if masked == text:
            break
        text = masked
    return text


def is_secret_variable(name: str, value: str) -> bool:
    """Whether to keep an environment variable from commands. In doubt it is kept back, as the user can pass it."""
    is_git_setting = re.fullmatch(r"GIT_CONFIG_KEY_\d+", name)  # git refuses to run when one of the set is missing.
    if has_secret_word(name) and not is_git_setting:
        return True
    if "PRIVATE KEY-----" in value or re.fullmatch(r"eyJ[\w.-]{16,}", value):
        return True
    lower_value = value.lower()
    return any(any(shape.find(value, lower_value)) for shape in (*TOKENS, URL_PASSWORD))


def _find_secrets(text: str) -> Iterator[Span]:
    lower_text = text.replace("İ", "I").lower()  # Any other letter keeps its length, so the offsets agree.
    yield from find_key_bodies(text)
    for shape in TOKENS:
        yield from shape.find(text, lower_text)
    yield from find_nearby(text, lower_text)
    for labelled in find_labelled(text, lower_text):
        if is_secret(labelled) and not _is_masked(labelled.value):
            yield labelled.span
    for shape in PLACES:
        for start, end in shape.find(text, lower_text):
            value = text[start:end]
            if not is_placeholder(value) and not _is_masked(value):
                yield start, end


def _is_masked(value: str) -> bool:
    return MASK.removesuffix("]") in value  # A bare value has lost its closing brackets.


def _replace(text: str, spans: list[Span]) -> str:
    """Put one mask in the place of each run of overlapping spans, which are sorted."""
    pieces = []
    position = 0
    for start, end in spans:
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    pieces.append(text[position:])
    return "".join(pieces)
