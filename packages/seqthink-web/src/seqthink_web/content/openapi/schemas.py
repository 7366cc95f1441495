"""Writes the JSON Schemas of an OpenAPI file as lists of fields."""

from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote

from seqthink_common.text import fold_space
from seqthink_web.content.openapi.source import Node, as_json, mapping, resolve, sequence, string, strings

_DEEPEST = 6
_LONGEST_VALUE = 2_000
_CONJUNCTIONS = {"oneOf": " or ", "anyOf": " or ", "allOf": " and "}
_FLAGS = {"deprecated": "deprecated", "nullable": "nullable", "readOnly": "read-only", "writeOnly": "write-only"}
_CONSTRAINTS = (
    *("enum", "const", "default", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "minItems", "maxItems", "uniqueItems", "example"),
)


def indented(lines: Iterable[str]) -> list[str]:
    """The lines of a list, nested in the item before them."""
    return [f"  {line}" for line in lines]


class Schemas:
    """A named schema is spelled out where an operation uses it directly. Deeper down, only its name is given."""

    def __init__(self, root: Node) -> None:
        self._root = root

    def type_of(self, value: object, depth: int = 0) -> str:
        """A schema's type in a few words.

        >>> Schemas({}).type_of({"items": {"type": "string", "format": "date"}})
        'array of string as date'
        """
        schema = mapping(value)
        reference = string(schema.get("$ref"))
        if reference.startswith("#/"):
            return unquote(reference.rpartition("/")[2])
        if reference:
            return reference
        if depth > _DEEPEST:
            return "…"
        for key, conjunction in _CONJUNCTIONS.items():
            names = dict.fromkeys(self.type_of(part, depth + 2) for part in sequence(schema.get(key)))
            if any(names):
                return conjunction.join(filter(None, names))
        if "items" in schema:
            return f"array of {self.type_of(schema['items'], depth + 1) or 'anything'}"
        if "additionalProperties" in schema:
            type_of_values = self.type_of(schema["additionalProperties"], depth + 1)
            if type_of_values:
                return f"map of {type_of_values}"
        return _simple_type(schema)

    def facts(self, value: object) -> list[str]:
        """A schema's type, its flags, and the limits on its values or on those of its items."""
        schema = resolve(self._root, value)
        limits = resolve(self._root, schema.get("items")) | schema
        facts = [self.type_of(value)]
        facts += [word for key, word in _FLAGS.items() if schema.get(key) is True]
        facts += [f"{key} {as_json(limits[key], _LONGEST_VALUE)}" for key in _CONSTRAINTS if key in limits]
        return list(filter(None, facts))

    def field(self, name: str, value: object, notes: Sequence[str] = (), description: str = "") -> str:
        """One item of a list. Without a `description`, the schema's own is used.

        >>> Schemas({}).field("port", {"type": "integer", "description": "Where to listen."}, ["required"])
        '- `port` (required, integer): Where to listen.'
        """
        line = f"- `{fold_space(name)}`"
        facts = [*notes, *self.facts(value)]
        if facts:
            line += f" ({', '.join(facts)})"
        description = fold_space(description or string(resolve(self._root, value).get("description")))
        if description:
            line += f": {description}"
        return line

    def fields(self, value: object, depth: int = 0) -> Iterator[str]:
        """The lines of a nested list of a schema's properties and choices."""
        if depth > _DEEPEST:
            yield "- …"
            return
        parts = list(self._parts(value, set(), follows_references=depth == 0))
        required = {name for part in parts for name in strings(part.get("required"))}
        for part in parts:
            for name, child in mapping(part.get("properties")).items():
                yield self.field(name, child, ["required"] if name in required else [])
                yield from indented(self.fields(child, depth + 1))
            for number, choice in enumerate(sequence(part.get("oneOf") or part.get("anyOf")), 1):
                lines = indented(self.fields(choice, depth + 1))
                if lines:
                    title = fold_space(string(mapping(choice).get("title")))
                    yield f"- Choice {number}: {title}".rstrip()
                    yield from lines

    def _parts(self, value: object, seen: set[int], *, follows_references: bool) -> Iterator[Node]:
        """What a schema is made of, what it is a list or a map of, and last the schema itself."""
        if not isinstance(value, dict) or id(value) in seen:
            return
        seen.add(id(value))
        schema = resolve(self._root, value) if follows_references else mapping(value)
        for part in (*sequence(schema.get("allOf")), schema.get("items"), schema.get("additionalProperties")):
            yield from self._parts(part, seen, follows_references=follows_references)
        yield schema


def _simple_type(schema: Node) -> str:
    name = " or ".join(strings(schema.get("type"))) or string(schema.get("type"))
    if not name and "properties" in schema:
        name = "object"
    form = string(schema.get("format"))
    return f"{name} as {form}" if form else name
