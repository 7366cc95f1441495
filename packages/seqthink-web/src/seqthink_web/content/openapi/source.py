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
    """None when the text is something else, or is damaged."""
    try:
        if text.lstrip().startswith("{"):
            root = json.loads(text, strict=False) if _JSON_VERSION.search(text) else None
        else:
            root = _load_yaml(text) if _YAML_VERSION.search(text) else None
    except (ValueError, RecursionError):
        return None
    root = mapping(root)
    has_content = any(mapping(root.get(name)) for name in ("paths", "webhooks", "components", "definitions"))
    return root if has_content and ("openapi" in root or "swagger" in root) else None


def mapping(value: object) -> Node:
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""


def as_json(value: object, limit: int, indent: int | None = None) -> str:
    """Cut at `limit` while it is written, since YAML's aliases can make a small file into a huge value."""
    text = ""
    encoder = json.JSONEncoder(ensure_ascii=False, indent=indent, default=str, check_circular=False, skipkeys=True)
    for piece in encoder.iterencode(value):
        text += piece
        if len(text) > limit:
            return f"{text[:limit]}…"
    return text


def resolve(root: Node, value: object) -> Node:
    """Follows `$ref` within the file. A reference to another file, or to nothing, is left in the result."""
    node = mapping(value)
    for _ in range(_MOST_HOPS):
        reference = string(node.get("$ref"))
        if not reference.startswith("#/"):
            break
        target: Any = root
        for step in reference[2:].split("/"):
            target = _child(target, unquote(step).replace("~1", "/").replace("~0", "~"))
        if not isinstance(target, dict):
            break
        node = mapping(target) | {key: item for key, item in node.items() if key != "$ref"}
    return node


def _child(parent: object, name: str) -> object:
    if isinstance(parent, dict) and name in parent:
        return parent[name]
    if isinstance(parent, list):
        return {str(index): item for index, item in enumerate(parent)}.get(name)
    return mapping(parent).get(name)


def _load_yaml(text: str) -> object:
    import yaml

    try:
        return yaml.load(text, _loader())
    except yaml.YAMLError:
        return None


@cache
def _loader() -> Any:
    """OpenAPI is YAML 1.2. By the older rules the country `NO` is false, and version `1.10` is 1.1."""
    import yaml

    def as_written(loader: object, node: Any) -> object:
        try:
            value = json.loads(node.value)
        except (ValueError, TypeError):
            return {"true": True, "false": False}.get(str(node.value).lower(), str(node.value))
        return value if json.dumps(value) == node.value else node.value

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for kind in ("bool", "int", "float", "timestamp", "value"):
        loader.add_constructor(f"tag:yaml.org,2002:{kind}", as_written)
    return loader
