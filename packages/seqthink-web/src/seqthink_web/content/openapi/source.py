"""Reads an OpenAPI file into values. Real files break the specification often, so no shape is taken on trust."""

import json
import re
from functools import cache
from typing import Any
from urllib.parse import unquote

Node = dict[str, Any]

_JSON_VERSION = re.compile(r'"(?:openapi|swagger)"\s*:\s*"?[23]')
_YAML_VERSION = re.compile(r"""^["']?(?:openapi|swagger)["']? *: *["']?[23]""", re.MULTILINE)
_MOST_HOPS = 10


def load_specification(text: str) -> Node | None:
    """The file's top object. None when the text is something else, or is damaged."""
    try:
        root = mapping(_load(text))
    except (ValueError, RecursionError):
        return None
    if "openapi" not in root and "swagger" not in root:
        return None
    has_content = any(mapping(root.get(name)) for name in ("paths", "webhooks", "components", "definitions"))
    return root if has_content else None


def mapping(value: object) -> Node:
    """A copy of an object with its keys as text. Anything else counts as an empty one."""
    if not isinstance(value, dict):
        return {}
    return {str(key): item for key, item in value.items()}


def sequence(value: object) -> list[Any]:
    """A list as it is. Anything else counts as an empty one."""
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    """A text or a number as text. Anything else counts as an empty one."""
    return str(value).strip() if isinstance(value, str | int | float) else ""


def strings(value: object) -> list[str]:
    """The items of a list, each as text."""
    return [string(item) for item in sequence(value)]


def first_value(value: object) -> object:
    """The value of an object's first key, or None."""
    return next(iter(mapping(value).values()), None)


def as_json(value: object, limit: int) -> str:
    """JSON that is cut at `limit` while it is written, since YAML's aliases can make a small file a huge value."""
    text = ""
    encoder = json.JSONEncoder(ensure_ascii=False, default=str, check_circular=False, skipkeys=True)
    for piece in encoder.iterencode(value):
        text += piece
        if len(text) > limit:
            return f"{text[:limit]}…"
    return text


def resolve(root: Node, value: object) -> Node:
    """A copy of an object with its `$ref` followed. A reference to another file, or to nothing, is left in it.

    >>> resolve({"defs": {"Id": {"type": "integer"}}}, {"$ref": "#/defs/Id", "description": "Unique."})
    {'type': 'integer', 'description': 'Unique.'}
    """
    node = mapping(value)
    for _ in range(_MOST_HOPS):
        reference = string(node.get("$ref"))
        if not reference.startswith("#/"):
            break
        target: object = root
        for step in reference.removeprefix("#/").split("/"):
            target = _child(target, unquote(step).replace("~1", "/").replace("~0", "~"))
        if not isinstance(target, dict):
            break
        del node["$ref"]
        node = mapping(target) | node
    return node


def _child(parent: object, name: str) -> object:
    if isinstance(parent, dict) and name in parent:  # The usual case, which needs no copy.
        return parent[name]
    if isinstance(parent, list):
        parent = dict(enumerate(parent))
    return mapping(parent).get(name)


def _load(text: str) -> object:
    """Parse a text that names a version of OpenAPI or Swagger. Raises ValueError."""
    if text.lstrip().startswith("{"):
        return json.loads(text, strict=False) if _JSON_VERSION.search(text) else None
    if not _YAML_VERSION.search(text):
        return None
    import yaml

    try:
        return yaml.load(text, _yaml_loader())
    except yaml.YAMLError as error:
        raise ValueError from error


@cache
def _yaml_loader() -> Any:
    """A loader for YAML 1.2, which OpenAPI uses. By PyYAML's older rules the country `NO` is false."""
    import yaml

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for kind in ("bool", "int", "float", "timestamp", "value"):
        loader.add_constructor(f"tag:yaml.org,2002:{kind}", lambda _, node: _scalar(str(node.value)))
    return loader


def _scalar(text: str) -> object:
    """A number or a boolean if that loses nothing of how it was written, and otherwise the text.

    >>> _scalar("80"), _scalar("True"), _scalar("1.10"), _scalar("NO")
    (80, True, '1.10', 'NO')
    """
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        value = json.loads(text)
    except ValueError:
        return text
    return value if json.dumps(value) == text else text
