"""Tool arguments, read leniently. `schema.py` advertises the same models strictly."""

import json
import types
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from seqthink_common.errors import ToolError
from seqthink_common.text import did_you_mean, shorten, valid_unicode

_MOST_PROBLEMS = 5
_LONGEST_NAME_SHOWN = 60
_PLAIN_VALUES = (int, float, bool)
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


class _Field(NamedTuple):
    name: str
    shape: Shape
    is_required: bool


def shape_of(annotation: Any) -> Shape:
    """What an annotation asks for, once it is known that a value is given.

    >>> shape_of(list[str] | None)
    Shape(kind=<class 'list'>, parameters=(<class 'str'>,))
    """
    origin = get_origin(annotation)
    parameters = get_args(annotation)
    is_optional = origin in (Union, types.UnionType) and parameters[1:] == (types.NoneType,)
    if origin is Annotated or is_optional:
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
    """One of pydantic's errors as a sentence, with the argument spelled as it is advertised."""
    place = ".".join(to_camel(str(part)) for part in problem["loc"])
    if problem["type"] == "missing":
        return f"{place} is required."
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "model_type":
        message = "Input should be an object"
    if not place:
        return f"{message}."
    return f"{place}: {message}."


def _fold(name: str) -> str:
    """The form that `maxLength`, `max_length` and `max-length` have in common."""
    return name.replace("_", "").replace("-", "").lower()


@cache
def _fields(model: type[Arguments]) -> dict[str, _Field]:
    """A model's fields, by the folded form of each name that callers may use."""
    fields = {}
    for name, field in model.model_fields.items():
        fields[_fold(name)] = _Field(name, shape_of(field.annotation), field.is_required())
    for other_name, name in model.other_names.items():
        fields[_fold(other_name)] = fields[_fold(name)]
    return fields


def _read_object(model: type[Arguments], given: Mapping[str, Any], place: str, unknown: list[str]) -> dict[str, Any]:
    """The values in `given`, by the names of the model's fields. Adds a sentence to `unknown` for each other key.

    `place` says where this object is within the arguments, such as "edits.0.".
    """
    fields = _fields(model)
    values: dict[str, Any] = {}
    for key, raw in given.items():
        field = fields.get(_fold(key))
        if field is None:
            suggestion = did_you_mean(key, map(to_camel, model.model_fields))
            unknown.append(f"Unknown argument {place}{shorten(key, _LONGEST_NAME_SHOWN)}.{suggestion}")
            continue
        if raw is None:
            continue
        if not field.is_required and _stands_for_absent(field.shape, raw):
            continue
        value = _read_value(field.shape, raw, f"{place}{key}.", unknown)
        if values.setdefault(field.name, value) != value:
            name = place + to_camel(field.name)
            raise ToolError(f"{name} was given twice, in two spellings and with different values.")
    return values


def _stands_for_absent(shape: Shape, value: Any) -> bool:
    """Whether `value` is a client's way to leave an argument out.

    Some clients write every value as text. Where text is wanted, though, "None" may be just what the caller meant.
    """
    if shape.kind in _PLAIN_VALUES and isinstance(value, str):
        return value.strip().lower() in ("", "none", "null")
    return bool(value == "")


def _read_value(shape: Shape, value: Any, place: str, unknown: list[str]) -> Any:
    """Bring a value towards its shape. Pydantic converts numbers and booleans, and rejects what is still wrong."""
    if shape.kind is str:
        return _read_text(value)
    if shape.kind in _PLAIN_VALUES and isinstance(value, str):
        return value.strip()
    if shape.kind is Literal and isinstance(value, str):
        return _read_option(shape.parameters, value)
    if shape.kind is list:
        return _read_list(shape, _decoded(value, list), place, unknown)
    if shape.kind is dict or shape.is_model:
        return _read_mapping(shape, _decoded(value, dict), place, unknown)
    return value


def _read_text(value: Any) -> Any:
    """A whole number is taken as its digits, since callers send ids that way."""
    if isinstance(value, str):
        return valid_unicode(value)
    if type(value) is int:  # Not `isinstance`, which would take in True and False.
        return str(value)
    if type(value) is float and value.is_integer():
        return str(int(value))
    return value


def _read_option(options: tuple[str, ...], value: str) -> str:
    for option in options:
        if option.lower() == value.strip().lower():
            return option
    return value


def _read_list(shape: Shape, given: Any, place: str, unknown: list[str]) -> list[Any]:
    """A single item is taken as a list of one."""
    if not isinstance(given, list):
        given = [given]
    item_shape = shape_of(shape.parameters[0])
    items = []
    for index, item in enumerate(given):
        if item is not None:
            items.append(_read_value(item_shape, item, f"{place}{index}.", unknown))
    return items


def _read_mapping(shape: Shape, value: Any, place: str, unknown: list[str]) -> Any:
    if shape.is_model and shape.kind.shorthand and isinstance(value, str):
        return {shape.kind.shorthand: value}
    if not isinstance(value, dict):
        return value
    if shape.is_model:
        return _read_object(shape.kind, value, place, unknown)
    item_shape = shape_of(shape.parameters[1])
    return {key: _read_value(item_shape, item, place, unknown) for key, item in value.items()}


def _decoded(value: Any, kind: type) -> Any:
    """The list or object that a JSON string holds; anything else as it is."""
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    try:
        decoded = json.loads(value)
    except (ValueError, RecursionError):
        return value
    return decoded if isinstance(decoded, kind) else value
