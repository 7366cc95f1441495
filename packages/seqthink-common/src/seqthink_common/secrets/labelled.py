"""Finds the secrets that a name announces: in assignments, JSON, YAML, XML, headers, flags and sentences."""

import enum
import re
from collections.abc import Iterator

from seqthink_common.secrets import values
from seqthink_common.secrets.names import TRIGGERS, Announces, announced_by, has_secret_word
from seqthink_common.secrets.shapes import Span

_LONGEST_NAME = 80
# The less its place says that a value is a secret, the longer it has to be.
_SHORTEST_WORD = 4
_SHORTEST_CREDENTIAL = 8
_SHORTEST_IN_A_SENTENCE = 12
_SHORTEST_PLAIN_TEXT = 16

_NAME_END = r"[\w.-]{0,80}+"
_CLOSING = r"""(?:\\?["'`]\]?|\*\*)?"""  # As in "name", env["name"] and **name**.
_TYPE = r"(?::[ ]&?(?:str|string|String))?"
_SIGN = r"[ \t]{0,40}+(?::=|=>|=(?![=~])|:(?!:)|：)(?:\*\*(?=[ ]))?[ \t]{0,40}+"
_VERB = r"(?:[ ](?:for|of)(?:[ ][\w.@-]{1,40}+){1,3})?[ ](?:is|was|to)(?:[ ]now)?:?[ ]"
_AFTER_NAME = rf"{_NAME_END}(?P<link>{_CLOSING}(?:{_TYPE}(?P<sign>{_SIGN})|{_VERB})|[ ]|(?P<tag>>))"

_QUOTED = r"""[bru]?(?P<quote>\\?["'`])(?P<value>(?:(?!(?P=quote))(?:\\.|[^\n]))*+)(?P=quote)"""
_SHELL_WORD = r"""(?P<value>(?:[^\s"'`\\]|\\[^nr"])++)"""
_WORD = r"""(?P<value>(?:[^\s"'`\\,;&]|[,;&](?![\w-]{1,40}=|[\s"']|$))++)"""
_ELEMENT_TEXT = r"(?P<value>[^<>\n]++)</"


class _Form(enum.Enum):
    """How a name is tied to its value."""

    VARIABLE = enum.auto()
    """`DB_PASSWORD=value` or `--password=value`, where even a bare word is text and not code."""
    FLAG = enum.auto()
    """`--password value`"""
    FIELD = enum.auto()
    """`password: value` or `password = value`, in a configuration or in code."""
    ELEMENT = enum.auto()
    """`<password>value</password>`"""
    SENTENCE = enum.auto()
    """`the password is value`"""


def find_labelled(text: str, lower_text: str) -> Iterator[Span]:
    """The values that follow a name such as `password`, and that are neither code nor placeholders."""
    position = 0
    for trigger in re.finditer("|".join(TRIGGERS), lower_text):
        if trigger.start() < position:
            continue
        label = re.compile(_AFTER_NAME).match(text, trigger.end())
        if label is None:
            continue
        position = label.start("link")
        name = _name_before(text, position)
        announces = announced_by(name)
        if announces is Announces.NOTHING:
            continue
        form = _form_of(name, label)
        if name == "PASS" and form is not _Form.VARIABLE:  # A test runner's verdict, before the name of a test.
            continue
        if form is _Form.SENTENCE and name.lower() == "key" and lower_text.endswith("api key", 0, position):
            announces = Announces.CREDENTIAL
        found = _value_at(text, label.end(), form)
        if found is None:
            continue
        is_quoted = "quote" in found.groupdict()
        value = found["value"] if is_quoted else _without_punctuation(found["value"], form)
        if _is_secret(value, announces, form, is_quoted=is_quoted) or _is_plain_password(found, announces, form):
            yield found.start("value"), found.start("value") + len(value)
            position = found.end()
        elif len(value) > _LONGEST_NAME and not is_quoted:
            position = found.end()  # Reading a long word again for each name inside it would take quadratic time.


def _name_before(text: str, end: int) -> str:
    """The name that ends at `end`, without an escaped line break or a colour code that touches it."""
    before = text[max(end - _LONGEST_NAME, 0) : end]
    return re.split(r"\\[nrt]|\[[\d;]+m|[^\w.-]", before)[-1]


def _form_of(name: str, label: re.Match[str]) -> _Form:
    is_flag = name.startswith("-")
    if label["tag"]:
        return _Form.ELEMENT
    if label["link"] == "=" and (is_flag or name.isupper()):
        return _Form.VARIABLE
    if label["sign"]:
        return _Form.FIELD
    if is_flag and label["link"] == " ":
        return _Form.FLAG
    return _Form.SENTENCE


def _value_at(text: str, start: int, form: _Form) -> re.Match[str] | None:
    if form is _Form.ELEMENT:
        return re.compile(_ELEMENT_TEXT).match(text, start)
    bare = _SHELL_WORD if form in (_Form.VARIABLE, _Form.FLAG) else _WORD
    return re.compile(_QUOTED).match(text, start) or re.compile(bare).match(text, start)


def _without_punctuation(word: str, form: _Form) -> str:
    """A bare word without the brackets and stops that belong to the text around it."""
    return word.rstrip(".,;:?)]}" if form is _Form.SENTENCE else ".,;)]}")


def _is_secret(value: str, announces: Announces, form: _Form, *, is_quoted: bool) -> bool:
    if values.is_placeholder(value):
        return False
    is_type_name = form is _Form.FIELD and not is_quoted and re.search(r"[a-z](?:Key|Token|Secret|Password)", value)
    if is_type_name and re.fullmatch(r"[\w.]+[a-z]", value):  # As in `private_key: Ed25519PrivateKey`.
        return False
    if values.looks_random(value):
        # `key` also labels the hashes of caches and objects, but in a variable it is seldom that.
        is_hash = bool(re.fullmatch(r"[0-9a-f-]+", value))
        return announces is not Announces.MAYBE or form is _Form.VARIABLE or not is_hash
    if announces is Announces.MAYBE:
        return form is _Form.VARIABLE and values.looks_chosen(value)
    if announces is Announces.PASSWORD:
        return _is_password(value, form, is_quoted=is_quoted)
    return _is_credential(value, form, is_quoted=is_quoted)


def _is_password(value: str, form: _Form, *, is_quoted: bool) -> bool:
    if form in (_Form.VARIABLE, _Form.ELEMENT):
        return True
    if form is _Form.FLAG:
        return not value.startswith("-") and (is_quoted or _could_be_password(value))
    if form is _Form.FIELD and is_quoted:
        is_label = has_secret_word(value) and not values.looks_chosen(value)  # As in "password": "Your password".
        return len(value) >= _SHORTEST_WORD and not is_label and not value[0].isspace()
    if form is _Form.SENTENCE and is_quoted:
        return " " not in value and _could_be_password(value)
    return values.looks_chosen(value)


def _is_credential(value: str, form: _Form, *, is_quoted: bool) -> bool:
    """Whether a value that does not look random is a secret even so. A lexer's `token = "name"` is none."""
    if form is _Form.VARIABLE:
        return len(value) >= (_SHORTEST_CREDENTIAL if value.isdecimal() else _SHORTEST_WORD)
    if " " in value:
        return False
    if form is _Form.SENTENCE:
        return len(value) >= _SHORTEST_IN_A_SENTENCE and values.looks_chosen(value)
    is_long_text = is_quoted and len(value) >= _SHORTEST_PLAIN_TEXT and not values.is_code(value)
    return is_long_text or (len(value) >= _SHORTEST_CREDENTIAL and values.looks_chosen(value))


def _is_plain_password(found: re.Match[str], announces: Announces, form: _Form) -> bool:
    """Whether a bare word ends a line such as `password: swordfish`. In code, a comma or a bracket would follow."""
    if announces is not Announces.PASSWORD or form is not _Form.FIELD:
        return False
    ends_line = found.string[found.end() : found.end() + 1] in ("", "\r", "\n", "&")
    return ends_line and _could_be_password(found["value"])


def _could_be_password(word: str) -> bool:
    if values.is_placeholder(word):
        return False
    if values.looks_chosen(word):
        return True
    return bool(re.fullmatch(r"[\w-]{6,}", word)) and not values.is_code(word) and not has_secret_word(word)
