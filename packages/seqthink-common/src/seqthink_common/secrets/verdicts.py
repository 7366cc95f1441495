"""Decides whether a labelled value is a secret. The less its name and its form say so, the more its looks have to."""

import re

from seqthink_common.secrets import values
from seqthink_common.secrets.labels import Form, Labelled
from seqthink_common.secrets.names import Announces, has_secret_word

_SHORTEST_WORD = 4
_SHORTEST_CREDENTIAL = 8
_SHORTEST_IN_A_SENTENCE = 12
_SHORTEST_PLAIN_TEXT = 16

_TYPE_NAME = r"[\w.]*[a-z](?:Key|Token|Secret|Password)(?:[\w.]*[a-z])?"  # As in `private_key: Ed25519PrivateKey`.
_NAME_WITH_PARTS = r"[A-Za-z]+\d*(?:[._][A-Za-z]+\d*)+"  # As in `argon2_hash`, but not `s3cret_42`.
_PASSWORD_WORD = r"(?i:passw(?:or)?[dt]|passphrase)"
_END_OF_A_SETTING = r"\r?$|\r?\n|&|[ ]+#|[ ]\w+="  # The line's end, a comment, or the next setting.


def is_secret(labelled: Labelled) -> bool:
    value = labelled.value
    if values.is_placeholder(value) or _is_part_of_code(labelled):
        return False
    if values.looks_random(value):
        return not _may_be_hash(labelled)
    if labelled.announces is Announces.PASSWORD:
        return _is_password(labelled)
    if labelled.announces is Announces.CREDENTIAL:
        return _is_credential(labelled)
    if labelled.announces is Announces.SHORT_FOR_PASSWORD:
        return labelled.form in (Form.VARIABLE, Form.QUERY, Form.FIELD) and values.looks_chosen(value)
    return labelled.form is Form.VARIABLE and values.looks_chosen(value)


def _is_part_of_code(labelled: Labelled) -> bool:
    """Whether the value is a type, a variable that is passed on, or the code between two strings."""
    if labelled.is_quoted:
        return labelled.value[0].isspace()  # As in `"TOKEN=" + token + "!"`.
    if labelled.form is Form.FIELD and re.fullmatch(_TYPE_NAME, labelled.value):
        return True
    if labelled.form is Form.SENTENCE:
        return labelled.value[0] in ")]}"  # As in `json({ user, token }).status(200)`.
    is_operand = labelled.following.startswith((",", ")", ";\n", ";\r"))
    is_name = bool(re.fullmatch(_NAME_WITH_PARTS, labelled.value))
    return is_operand and is_name and not values.looks_scrambled(labelled.value)


def _may_be_hash(labelled: Labelled) -> bool:
    """A bare `key` also labels the hashes of caches and objects, though seldom in a variable or an address."""
    if labelled.announces is not Announces.MAYBE or labelled.form in (Form.VARIABLE, Form.QUERY):
        return False
    return bool(re.fullmatch(r"[0-9a-f-]+", labelled.value))


def _is_password(labelled: Labelled) -> bool:
    value, form = labelled.value, labelled.form
    if form in (Form.VARIABLE, Form.ELEMENT):
        return True
    if form is Form.FLAG:
        return not value.startswith("-") and (labelled.is_quoted or _could_be_password(value))
    if form is Form.PAIR:
        return _is_second_of_a_pair(value)
    if form is Form.SENTENCE:
        if labelled.is_quoted:
            return " " not in value and _could_be_password(value)
        return values.looks_chosen(value) or bool(re.fullmatch(r"\d{6,}", value))
    if labelled.is_quoted:
        return len(value) >= _SHORTEST_WORD and not _is_caption(value)
    if re.match(_END_OF_A_SETTING, labelled.following):  # In code, a comma or a bracket would follow a plain word.
        return _could_be_password(value)
    return values.looks_chosen(value)


def _is_credential(labelled: Labelled) -> bool:
    """Whether a value that does not look random is a secret even so. A lexer's `token = "name"` is none."""
    value, form = labelled.value, labelled.form
    if form is Form.VARIABLE:
        return len(value) >= (_SHORTEST_CREDENTIAL if value.isdecimal() else _SHORTEST_WORD)
    if " " in value or not value.isascii():
        return False
    if form is Form.SENTENCE:
        return len(value) >= _SHORTEST_IN_A_SENTENCE and values.looks_chosen(value)
    if form is Form.PAIR:
        return len(value) >= _SHORTEST_IN_A_SENTENCE and _is_second_of_a_pair(value)
    if labelled.is_quoted and len(value) >= _SHORTEST_PLAIN_TEXT and not values.is_code(value):
        return True
    return len(value) >= _SHORTEST_CREDENTIAL and values.looks_chosen(value)


def _is_second_of_a_pair(value: str) -> bool:
    """Whether a string is the value of the name before it, and not one more name as in `("password1", "password2")`."""
    is_name = has_secret_word(value) and re.fullmatch(r"[A-Za-z_]+\d?", value)
    return " " not in value and not is_name and values.looks_chosen(value)


def _is_caption(value: str) -> bool:
    """Whether a quoted value is what a form shows beside its password field, in any language.

    >>> [_is_caption(value) for value in ("Your password", "Mot de passe", "パスワード", "two words", "Größe-99")]
    [True, True, True, False, False]
    """
    if re.search(r"[\d@#$%^&]", value):
        return False
    is_phrase = " " in value and value[0].isupper()
    return is_phrase or not value.isascii() or _is_name_of_a_password(value)


def _is_name_of_a_password(value: str) -> bool:
    """Whether a value names a field or a variable. People also choose passwords that have the word in them.

    >>> [_is_name_of_a_password(value) for value in ("new-password", "userPassword", "mypassword", "my-secret-pw")]
    [True, True, False, False]
    """
    if "secret" in value.lower():
        return False
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", value)
    return any(re.fullmatch(_PASSWORD_WORD, word) for word in words)


def _could_be_password(word: str) -> bool:
    if values.looks_chosen(word):
        return True
    if values.is_code(word) or _is_name_of_a_password(word) or word in ("secret", "credentials"):
        return False
    return bool(re.fullmatch(r"[\w-]{6,}", word, re.ASCII))
