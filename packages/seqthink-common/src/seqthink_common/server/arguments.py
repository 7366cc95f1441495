"""Tool arguments, read leniently. `schema.py` advertises the same models strictly."""

import json
import types
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from seqthink_common.errors import ToolError
from seqthink_common.text import did_you_mean, shorten, valid_unicode

_MOST_PROBLEMS = 5
_CLIENT_ARGUMENTS = ("wait_for_previous",)
"""Gemini CLI adds this to every tool for its own scheduling, and then passes it on."""


class Arguments(BaseModel):
    """Fields are snake_case, and typed as str, int, float, bool, Literal, list, dict or another such model."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    other_names: ClassVar[Mapping[str, str]] = {}
    """Further spellings that callers use, each with its field."""
    shorthand: ClassVar[str | None] = None
    """The field that a bare string stands for, when this model is nested in another."""


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Shape:
    """An annotation without its `| None` and `Annotated` wrappers."""

    kind: Any
    parameters: tuple[Any, ...]

    @property
    def is_model(self) -> bool:
        return isinstance(self.kind, type) and issubclass(self.kind, Arguments)


def shape_of(annotation: Any) -> Shape:
    origin, parameters = get_origin(annotation), get_args(annotation)
    if origin is Annotated or (origin in (Union, types.UnionType) and parameters[1:] == (types.NoneType,)):
        return shape_of(parameters[0])
    return Shape(origin or annotation, parameters)


def read_arguments(model: type[A], given: Mapping[str, Any]) -> tuple[A, list[str]]:
    """The validated arguments, and a sentence about each one that is unknown. Raises ToolError."""
    unknown: list[str] = []
    given = {key: value for key, value in given.items() if key not in _CLIENT_ARGUMENTS}
    try:
        return model.model_validate(_read_object(model, given, "", unknown)), unknown[:_MOST_PROBLEMS]
    except ValidationError as error:
        problems = [_describe(problem) for problem in error.errors()[:_MOST_PROBLEMS]]
        raise ToolError(" ".join(problems + unknown[:_MOST_PROBLEMS])) from None


def _describe(problem: Mapping[str, Any]) -> str:
    place = ".".join(to_camel(part) if isinstance(part, str) else str(part) for part in problem["loc"])
    if problem["type"] == "missing":
        return f"{place} is required."
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "model_type":
        message = "Input should be an object"
    return f"{place}: {message}." if place else f"{message}."


def _fold(name: str) -> str:
    return name.replace("_", "").replace("-", "").lower()


@cache
def _fields(model: type[Arguments]) -> dict[str, tuple[str, Shape, bool]]:
    """By folded spelling: the field's name, its shape and whether it is required."""
    fields = {
        _fold(name): (name, shape_of(field.annotation), field.is_required())
        for name, field in model.model_fields.items()
    }
    return fields | {_fold(other): fields[_fold(name)] for other, name in model.other_names.items()}


def _read_object(model: type[Arguments], given: Mapping[str, Any], place: str, unknown: list[str]) -> dict[str, Any]:
    fields = _fields(model)
    values: dict[str, Any] = {}
    for key, raw in given.items():
        if (field := fields.get(_fold(key))) is None:
            suggestion = did_you_mean(key, map(to_camel, model.model_fields))
            unknown.append(f"Unknown argument {place}{shorten(key, 60)}.{suggestion}")
            continue
        name, shape, required = field
        if raw is None or (not required and _stands_for_absent(shape, raw)):
            continue
        value = _read_value(shape, raw, f"{place}{key}.", unknown)
        if values.setdefault(name, value) != value:
            raise ToolError(f"{place}{to_camel(name)} was given twice, in two spellings and with different values.")
    return values


def _stands_for_absent(shape: Shape, value: Any) -> bool:
    """Some clients write every value as text. Where text is wanted, "None" may be just what the caller meant."""
    if shape.kind in (int, float, bool) and isinstance(value, str):
        return value.strip().lower() in ("", "none", "null")
    return bool(value == "")


def _read_value(shape: Shape, value: Any, place: str, unknown: list[str]) -> Any:
    """Bring a value towards its shape. Pydantic converts numbers and booleans, and rejects what is still wrong."""
    if shape.kind is str:
        is_whole = type(value) is int or (type(value) is float and value.is_integer())
        return str(int(value)) if is_whole else valid_unicode(value) if isinstance(value, str) else value
    if shape.kind in (int, float, bool):
        return value.strip() if isinstance(value, str) else value
    if shape.kind is Literal and isinstance(value, str):
        return next((option for option in shape.parameters if option.lower() == value.strip().lower()), value)
    if shape.kind is list:
        items = _decoded(value, list)
        item_shape = shape_of(shape.parameters[0])
        return [
            _read_value(item_shape, item, f"{place}{index}.", unknown)
            for index, item in enumerate(items if isinstance(items, list) else [items])
            if item is not None
        ]
    if shape.kind is dict or shape.is_model:
        return _read_mapping(shape, _decoded(value, dict), place, unknown)
    return value


def _read_mapping(shape: Shape, value: Any, place: str, unknown: list[str]) -> Any:
    if shape.is_model and shape.kind.shorthand and isinstance(value, str):
        return {shape.kind.shorthand: value}
    if not isinstance(value, dict):
        return value
    if shape.is_model:
        return _read_object(shape.kind, value, place, unknown)
    return {key: _read_value(shape_of(shape.parameters[1]), item, place, unknown) for key, item in value.items()}


def _decoded(value: Any, kind: type) -> Any:
    """The list or object that a JSON string holds; anything else as it is."""
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    try:
        decoded = json.loads(value)
    except (ValueError, RecursionError):
        return value
    return decoded if isinstance(decoded, kind) else value
