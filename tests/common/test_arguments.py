"""Arguments are advertised strictly and read leniently."""

from typing import ClassVar, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field

from seqthink_common.errors import ToolError
from seqthink_common.server.arguments import Arguments, read_arguments
from seqthink_common.server.schema import portable_schema


class Part(Arguments):
    shorthand = "old_text"

    old_text: str
    replace_all: bool = False


class Example(Arguments):
    other_names: ClassVar = {"file": "file_path"}

    file_path: str = Field(description="Where")
    count: int | None = Field(None, ge=1, le=9)
    note: str | None = None
    mode: Literal["fast", "slow"] = "fast"
    parts: list[Part] = Field([])
    headers: dict[str, str] | None = None


def read(**given):
    return read_arguments(Example, {"filePath": "a", **given})[0]


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("count", " 2 ", 2),
        ("count", 2.0, 2),
        ("count", "", None),
        ("count", None, None),
        ("count", "None", None),
        ("count", " null", None),
        ("parts", {"oldText": "None", "replaceAll": "null"}, [Part(old_text="None")]),
        ("note", 7, "7"),
        ("note", "caf\udce9", "caf\ufffd"),
        ("mode", "SLOW", "slow"),
        ("parts", '[{"oldText": "x", "replace_all": "True"}]', [Part(old_text="x", replace_all=True)]),
        ("parts", {"oldText": ""}, [Part(old_text="")]),
        ("parts", "[not json", [Part(old_text="[not json")]),
        ("headers", '{"Retry": 3}', {"Retry": "3"}),
    ],
)
def test_a_value_is_read_as_it_was_meant(name, given, value):
    assert getattr(read(**{name: given}), name) == value


@given(st.text(min_size=1) | st.sampled_from(["null", "[1]", '{"a": 1}', " true ", "2.0"]))
def test_free_text_is_never_reinterpreted(text):
    assert read(note=text).note == text


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"count": 2.5}, "count: Input should be a valid integer"),
        ({"count": 10}, "count: Input should be less than or equal to 9"),
        ({"parts": [5]}, "parts.0: Input should be an object"),
        ({"parts": [{}]}, "parts.0.oldText is required"),
        ({"file": "b"}, "filePath was given twice"),
        ({"filePath": None, "filPath": "a"}, "filePath is required. Unknown argument filPath. Did you mean filePath?"),
    ],
)
def test_a_bad_value_is_named(given, message):
    with pytest.raises(ToolError) as refusal:
        read(**given)
    assert message in str(refusal.value)


def test_unknown_arguments_are_reported_at_any_depth():
    _, unknown = read_arguments(Example, {"file": "a", "zzz": 1, "parts": [{"oldText": "x", "replaceAl": True}]})
    assert unknown == ["Unknown argument zzz.", "Unknown argument parts.0.replaceAl. Did you mean replaceAll?"]


def test_the_schema_is_inline_with_one_type_a_property():
    part = {"oldText": {"type": "string"}, "replaceAll": {"type": "boolean"}}
    assert portable_schema(Example, ["file_path", "count", "mode", "parts"]) == {
        "type": "object",
        "properties": {
            "filePath": {"type": "string", "description": "Where"},
            "count": {"type": "integer", "minimum": 1, "maximum": 9},
            "mode": {"type": "string", "enum": ["fast", "slow"]},
            "parts": {"type": "array", "items": {"type": "object", "properties": part, "required": ["oldText"]}},
        },
        "required": ["filePath"],
    }
