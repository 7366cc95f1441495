"""Argument models as JSON Schema, in the subset that every client accepts.

That subset has one `type` a property, descriptions, string enums, inclusive bounds, typed items and inline objects.
Pydantic's own output uses `$ref`, `anyOf` and `const`, each of which makes some client drop the tool.
"""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo

from seqthink_common.server.arguments import Arguments, shape_of

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}


def portable_schema(
    model: type[Arguments], only: Sequence[str] | None = None, *, snake_case: bool = False
) -> dict[str, Any]:
    """The schema of a model's fields, or of `only` some. A field's `json_schema_extra` overrides what is derived."""
    properties = {}
    required = []
    for name in only or model.model_fields:
        field = model.model_fields[name]
        listed_name = name if snake_case else to_camel(name)
        properties[listed_name] = _property(field, snake_case)
        if field.is_required():
            required.append(listed_name)
    schema: dict[str, Any] = {"type": "object", "properties": properties}
    if required:
        schema["required"] = required
    return schema


def _property(field: FieldInfo, snake_case: bool) -> dict[str, Any]:
    schema = _typed(field.annotation, snake_case)
    for constraint in field.metadata:
        for bound, keyword in (("ge", "minimum"), ("le", "maximum")):
            if hasattr(constraint, bound):
                schema[keyword] = getattr(constraint, bound)
    if field.description:
        schema["description"] = field.description
    if isinstance(field.json_schema_extra, dict):
        schema.update(field.json_schema_extra)
    return schema


def _typed(annotation: Any, snake_case: bool) -> dict[str, Any]:
    shape = shape_of(annotation)
    if shape.is_model:
        return portable_schema(shape.kind, snake_case=snake_case)
    if shape.kind is Literal:
        return {"type": "string", "enum": list(shape.parameters)}
    if shape.kind is list:
        return {"type": "array", "items": _typed(shape.parameters[0], snake_case)}
    return {"type": _TYPES[shape.kind]}
