"""Every call that a release listed as valid is still valid. `released/` holds the latest release's snapshots."""

import json
import math
from pathlib import Path

import pytest

from tests.e2e.generated import service_of

RELEASED = sorted(Path(__file__).with_name("released").glob("*.json"))


def narrowings(then, now, place):
    """Each way in which the schema `now` refuses what the schema `then` allowed."""
    if now["type"] != then["type"]:
        yield f"{place} has another type"
        return
    if "enum" in now and not ("enum" in then and set(then["enum"]) <= set(now["enum"])):
        yield f"{place} has lost values"
    if now.get("minimum", -math.inf) > then.get("minimum", -math.inf):
        yield f"{place} has a higher minimum"
    if now.get("maximum", math.inf) < then.get("maximum", math.inf):
        yield f"{place} has a lower maximum"
    for name in sorted(set(now.get("required", ())) - set(then.get("required", ()))):
        yield f"{place}.{name} has become required"
    if "items" in then:
        yield from narrowings(then["items"], now["items"], f"{place}[]")
    for name, field in then.get("properties", {}).items():
        if name in now.get("properties", {}):
            yield from narrowings(field, now["properties"][name], f"{place}.{name}")
        else:
            yield f"{place}.{name} is gone"


@pytest.mark.parametrize("snapshot", RELEASED, ids=lambda path: path.stem)
def test_the_released_definitions_are_a_subset_of_todays(snapshot):
    today = {tool["name"]: tool["inputSchema"] for tool in service_of(snapshot.stem).definitions()}
    for tool in json.loads(snapshot.read_bytes()):
        assert tool["name"] in today
        assert list(narrowings(tool["inputSchema"], today[tool["name"]], tool["name"])) == []


def arguments(required=(), **properties):
    return {"type": "object", "properties": properties, "required": required}


TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


@pytest.mark.parametrize(
    ("wide", "narrow", "finding"),
    [
        (arguments(a=TEXT), arguments(), "tool.a is gone"),
        (arguments(a=TEXT), arguments(["a"], a=TEXT), "tool.a has become required"),
        (TEXT | {"enum": ["a", "b"]}, TEXT | {"enum": ["a"]}, "tool has lost values"),
        (NUMBER, NUMBER | {"minimum": 1}, "tool has a higher minimum"),
        (
            {"type": "array", "items": NUMBER},
            {"type": "array", "items": NUMBER | {"maximum": 1}},
            "tool[] has a lower maximum",
        ),
    ],
)
def test_narrowing_is_found_and_widening_is_allowed(wide, narrow, finding):
    assert list(narrowings(wide, narrow, "tool")) == [finding]
    assert list(narrowings(narrow, wide, "tool")) == []
