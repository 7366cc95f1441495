"""Finds each value that follows a name such as `password`: in assignments, JSON, YAML, XML, calls, flags and sentences.

Whether the value is a secret is for `verdicts` to say.
"""

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

from seqthink_common.secrets.names import TRIGGERS, Announces, announced_by
from seqthink_common.secrets.shapes import Span

_LONGEST_NAME = 80
_FOLLOWING_CHARACTERS = 40

_COLOUR = r"(?:\x1b\[[\d;]{0,12}m)?"
_QUOTE = r"""\\?["'`]"""
_CLOSING = rf"(?:{_QUOTE}\]?|\*\*)?{_COLOUR}"  # As in "name", env["name"] and **name**.
_TYPE = r"(?::?[ ]&?(?:str|string|String))?"
_SIGN = rf"[ \t]{{0,40}}+(?::=|\?=|=>|=(?![=~])|:(?!:)|：|%3D)(?:\*\*(?=[ ]))?[ \t]{{0,40}}+{_COLOUR}"
_OWNER = r"(?:[ ](?:for|of)(?:[ ][\w.@-]{1,40}+){1,3})?"  # As in "the password for the admin user".
_VERB = rf"{_OWNER}(?:[ ](?:is|was|to)(?:[ ]now)?(?:[ ]set[ ]to)?:?|:|'s|[ ]-)[ ]"
_VALUE_FIELD = rf"(?:{_QUOTE})?,?\s{{1,40}}+(?:{_QUOTE})?value(?:{_QUOTE})?[ ]?[=:][ ]?"
_NEXT_ARGUMENT = rf"{_QUOTE},[ ]?(?:default=)?"
_FALLBACK = rf"{_CLOSING}\)?[ ](?:\|\||\?\?|or)[ ]"
_WRAPPED = r"[ ]?=(?:[ ]?(?:Secret\w{0,10})?\(|\r?\n)\s{0,40}+"  # As in `= SecretStr(`, or a line break.
_PAIR = rf"{_VALUE_FIELD}|(?:{_NEXT_ARGUMENT}|{_FALLBACK}|{_WRAPPED}|\()(?={_QUOTE})"
_LINK = rf"(?P<pair>{_PAIR})|{_CLOSING}(?:{_TYPE}(?P<sign>{_SIGN})|{_VERB})|[ \t]{{1,40}}+|(?P<tag>>)"
_AFTER_TRIGGER = rf"[\w.-]{{0,80}}+(?P<link>{_LINK})"

_QUOTED = rf"[bru]?(?P<quote>{_QUOTE})(?P<value>(?:(?!(?P=quote))(?:\\.|[^\n]))*+)(?P=quote)"
_SHELL_WORD = r"""(?P<value>(?:[^\s"'`\\\x1b]|\\[^nr"])++)"""
_SEPARATOR_IN_A_WORD = r"""[,;&](?![\w.-]{1,40}[=:]|[\s"']|$)"""
_WORD = rf"""(?P<value>(?:[^\s"'`\\,;&\x1b]|{_SEPARATOR_IN_A_WORD})++)"""
_ELEMENT_TEXT = r"(?P<value>[^<>\n]++)</"


class Form(enum.Enum):
    """How a name is tied to its value."""

    VARIABLE = enum.auto()
    """`DB_PASSWORD=value` or `--password=value`, where even a bare word is text and not code."""
    FLAG = enum.auto()
    """`--password value`"""
    QUERY = enum.auto()
    """`?password=value` in an address."""
    FIELD = enum.auto()
    """`password: value` or `password = value`, in a configuration or in code."""
    PAIR = enum.auto()
    """`define("PASSWORD", "value")`, `setPassword("value")` or `name="password" value="value"`"""
    ELEMENT = enum.auto()
    """`<password>value</password>`"""
    SENTENCE = enum.auto()
    """`the password is value`"""


class Labelled(NamedTuple):
    """A value, and what the text around it says about it."""

    announces: Announces
    form: Form
    value: str
    span: Span
    is_quoted: bool
    following: str
    """The first characters after the value."""


def find_labelled(text: str, lower_text: str) -> Iterator[Labelled]:
    position = 0
    for trigger in re.finditer("|".join(TRIGGERS), lower_text):
        if trigger.start() < position:
            continue
        label = re.compile(_AFTER_TRIGGER).match(text, trigger.end())
        if label is None:
            continue
        position = label.start("link")
        labelled = _read_label(text, label)
        if labelled is None:
            continue
        yield labelled
        if len(labelled.value) > _LONGEST_NAME and not labelled.is_quoted:
            position = labelled.span[1]  # Reading a long word again for each name inside it would take quadratic time.


def _read_label(text: str, label: re.Match[str]) -> Labelled | None:
    """The value after a label. None when there is none, or when the label's name announces no secret."""
    name_end = label.start("link")
    before = text[max(name_end - _LONGEST_NAME, 0) : name_end]
    name = _last_name_in(before)
    announces = announced_by(name)
    if announces is Announces.NOTHING:
        return None
    form = _form_of(name, label, is_in_query=before.removesuffix(name).endswith(("?", "&")))
    if _is_other_pass(name, form):
        return None
    found = _value_at(text, label.end(), form)
    if found is None:
        return None

    value = found["value"]
    is_quoted = "quote" in found.groupdict()
    if not is_quoted:  # Brackets and stops belong to the text around a bare word.
        value = value.rstrip(".,;:?)]}" if form is Form.SENTENCE else ".,;)]}")
    start = found.start("value")
    end = start + len(value)
    return Labelled(announces, form, value, (start, end), is_quoted, text[end : end + _FOLLOWING_CHARACTERS])


def _last_name_in(text: str) -> str:
    r"""The name that ends a text, without an escaped line break or a colour code that touches it.

    >>> _last_name_in("one\\ntoken"), _last_name_in("my API key")
    ('token', 'API_key')
    """
    *earlier, name = re.split(r"\\[nrt]|\[[\d;]+m|[^\w.-]", text)
    if text.lower().endswith(" key"):  # The word before says which kind of key it is.
        return f"{earlier[-1]}_{name}".lstrip("-")
    return name


def _form_of(name: str, label: re.Match[str], *, is_in_query: bool) -> Form:
    is_flag = name.startswith("-")
    if label["tag"]:
        return Form.ELEMENT
    if label["pair"]:
        return Form.PAIR
    if label["link"] == "=" and is_in_query:
        return Form.QUERY
    if label["link"] == "=" and (is_flag or name.isupper()):
        return Form.VARIABLE
    if label["sign"]:
        return Form.FIELD
    if is_flag and label["link"] == " ":
        return Form.FLAG
    return Form.SENTENCE


def _is_other_pass(name: str, form: Form) -> bool:
    """Whether `pass` is a test runner's verdict, or a plain word as in "a single-pass GB18030 decoder"."""
    if name == "PASS":
        return form is not Form.VARIABLE
    return form is Form.SENTENCE and bool(re.search(r"(?:^|[_-])pass$", name))


def _value_at(text: str, start: int, form: Form) -> re.Match[str] | None:
    if form is Form.ELEMENT:
        return re.compile(_ELEMENT_TEXT).match(text, start)
    bare = _SHELL_WORD if form in (Form.VARIABLE, Form.FLAG) else _WORD
    return re.compile(_QUOTED).match(text, start) or re.compile(bare).match(text, start)
