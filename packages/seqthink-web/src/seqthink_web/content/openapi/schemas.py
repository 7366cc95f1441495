"""Writes the JSON Schemas of an OpenAPI file as lists of fields."""

from collections.abc import Iterator
from urllib.parse import unquote

from seqthink_common.text import fold_space
from seqthink_web.content.openapi.source import Node, as_json, mapping, resolve, sequence, string

_DEEPEST = 6
_LONGEST_VALUE = 2_000
_FLAGS = {"deprecated": "deprecated", "nullable": "nullable", "readOnly": "read-only", "writeOnly": "write-only"}
_CONSTRAINTS = (
    *("enum", "const", "default", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "minItems", "maxItems", "uniqueItems", "example"),
)


class Schemas:
    """A named schema is spelled out where an operation uses it directly. Deeper down, only its name is given."""

    def __init__(self, root: Node) -> None:
        self._root = root

    def type_of(self, value: object, depth: int = 0) -> str:
        schema = mapping(value)
        if reference := string(schema.get("$ref")):
            return unquote(reference.rpartition("/")[2]) if reference.startswith("#/") else reference
        if depth > _DEEPEST:
            return "…"
        for key, conjunction in (("oneOf", " or "), ("anyOf", " or "), ("allOf", " and ")):
            names = dict.fromkeys(self.type_of(part, depth + 2) for part in sequence(schema.get(key)))
            if joined := conjunction.join(filter(None, names)):
                return joined
        if "items" in schema:
            return f"array of {self.type_of(schema['items'], depth + 1) or 'anything'}"
        if values := self.type_of(schema.get("additionalProperties"), depth + 1) if schema else "":
            return f"map of {values}"
        name = " or ".join(map(string, sequence(schema.get("type")))) or string(schema.get("type"))
        name = name or ("object" if "properties" in schema else "")
        return f"{name} as {form}" if (form := string(schema.get("format"))) else name

    def facts(self, value: object) -> list[str]:
        """Its type, and the limits on its values."""
        schema = resolve(self._root, value)
        limits = resolve(self._root, schema.get("items")) | schema
        facts = [self.type_of(value), *(word for key, word in _FLAGS.items() if schema.get(key) is True)]
        facts += [f"{key} {as_json(limits[key], _LONGEST_VALUE)}" for key in _CONSTRAINTS if key in limits]
        return list(filter(None, facts))

    def field(self, name: str, value: object, notes: list[str], description: str = "") -> str:
        """An item of a list."""
        facts = ", ".join([*notes, *self.facts(value)])
        description = fold_space(description or string(resolve(self._root, value).get("description")))
        return (
            f"- `{fold_space(name)}`" + (f" ({facts})" if facts else "") + (f": {description}" if description else "")
        )

    def fields(self, value: object, depth: int = 0) -> Iterator[str]:
        """The lines of a nested list."""
        if depth > _DEEPEST:
            yield "- …"
            return
        parts = list(self._parts(value, set(), follow=depth == 0))
        required = {string(name) for part in parts for name in sequence(part.get("required"))}
        for part in parts:
            for name, child in mapping(part.get("properties")).items():
                yield self.field(name, child, ["required"] if name in required else [])
                yield from (f"  {line}" for line in self.fields(child, depth + 1))
            for number, choice in enumerate(sequence(part.get("oneOf") or part.get("anyOf")), 1):
                if lines := list(self.fields(choice, depth + 1)):
                    yield f"- Choice {number}: {fold_space(string(mapping(choice).get('title')))}".rstrip()
                    yield from (f"  {line}" for line in lines)

    def _parts(self, value: object, seen: set[int], *, follow: bool) -> Iterator[Node]:
        """The schema, what it is made of, and what it is a list or a map of."""
        if not isinstance(value, dict) or id(value) in seen:
            return
        seen.add(id(value))
        schema = resolve(self._root, value) if follow else mapping(value)
        for part in (*sequence(schema.get("allOf")), schema.get("items"), schema.get("additionalProperties")):
            yield from self._parts(part, seen, follow=follow)
        yield schema
