"""Writes an OpenAPI file with a section for each operation, so that a query or a fragment finds one."""

from dataclasses import replace

from seqthink_common.text import fold_space, one_line
from seqthink_web.content.openapi.schemas import Schemas, indented
from seqthink_web.content.openapi.source import (
    Node,
    as_json,
    first_value,
    load_specification,
    mapping,
    resolve,
    sequence,
    string,
    strings,
)
from seqthink_web.documents.document import LONGEST_TITLE, Document
from seqthink_web.markup.inline import fenced
from seqthink_web.markup.writer import Writer

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_HEADING_PREFIXES = {"paths": "", "webhooks": "Webhook: ", "x-webhooks": "Webhook: "}
_OPERATION_LEVEL = 2
_CALLBACK_LEVEL = 3
_LONGEST_EXAMPLE = 1_500
_LONGEST_SCHEME = 5_000
_REMARK = "This is an OpenAPI file, written out by operation with one example of each body. fetch returns the file."


def read_openapi(text: str) -> Document | None:
    """The API as a manual. None when the text is not an OpenAPI or Swagger file."""
    root = load_specification(text)
    if root is None:
        return None
    info = mapping(root.get("info"))
    title = fold_space(f"{string(info.get('title')) or 'API'} {string(info.get('version'))}")
    try:
        document = _Manual(root).write(title)
    except RecursionError:  # A YAML alias that contains itself.
        return None
    return replace(document, title=one_line(title, LONGEST_TITLE), remarks=[_REMARK])


class _Manual:
    def __init__(self, root: Node) -> None:
        self._out = Writer()
        self._root = root
        self._components = mapping(root.get("components"))
        self._schemas = Schemas(root)

    def write(self, title: str) -> Document:
        self._out.heading(1, title)
        self._introduction()
        for key, prefix in _HEADING_PREFIXES.items():
            for path, item in mapping(self._root.get(key)).items():
                self._path(prefix, path, item, _OPERATION_LEVEL)
        named_schemas = mapping(self._components.get("schemas") or self._root.get("definitions"))
        for name, schema in named_schemas.items():
            self._named_schema(name, schema)
        return self._out.document()

    def _introduction(self) -> None:
        root = self._root
        self._description(mapping(root.get("info")), below=1)
        self._list("Servers", self._servers(root))
        schemes = mapping(self._components.get("securitySchemes") or root.get("securityDefinitions"))
        self._list("Authentication", [self._security_scheme(name, scheme) for name, scheme in schemes.items()])
        tags = [tag for tag in map(mapping, sequence(root.get("tags"))) if tag.get("description")]
        self._list("Tags", [self._schemas.field(string(tag.get("name")), tag) for tag in tags])

    def _named_schema(self, name: str, schema: object) -> None:
        self._out.anchor(f"/components/schemas/{name}")
        self._out.anchor(f"/definitions/{name}")
        self._out.heading(_OPERATION_LEVEL, f"Schema {fold_space(name)}")
        self._description(mapping(schema), below=_OPERATION_LEVEL)
        self._out.block(", ".join(self._schemas.facts(schema)))
        self._out.block("\n".join(self._schemas.fields(schema)))

    def _path(self, prefix: str, path: str, value: object, level: int) -> None:
        """Write each operation of one path, with what it inherits from the path."""
        item = resolve(self._root, value)
        if "$ref" in item:
            self._out.heading(level, fold_space(f"{prefix}{path}"))
            self._out.block(f"Defined in {string(item['$ref'])}")
        inherited = {key: item.get(key) for key in ("summary", "description", "servers")}
        for method in item:
            if method in _METHODS:
                operation = inherited | mapping(item[method])
                self._anchors(operation)
                self._out.heading(level, fold_space(f"{prefix}{method.upper()} {path}"))
                self._operation(operation, sequence(item.get("parameters")), level)

    def _anchors(self, operation: Node) -> None:
        """Give an operation the fragments that Swagger UI and Redoc give it."""
        name = string(operation.get("operationId"))
        for tag in strings(operation.get("tags")) or ["default"]:
            for anchor in (name, f"/{tag}/{name}", f"operation/{name}", f"tag/{tag}/operation/{name}", f"tag/{tag}"):
                self._out.anchor(anchor)

    def _operation(self, operation: Node, inherited_parameters: list[object], level: int) -> None:
        self._out.block(fold_space(string(operation.get("summary"))))
        facts = {
            "Deprecated": "yes" if operation.get("deprecated") is True else "",
            "Operation": string(operation.get("operationId")),
            "Tags": ", ".join(strings(operation.get("tags"))),
            "Authentication": _security(operation.get("security", self._root.get("security"))),
            "Defined in": string(operation.get("$ref")),
        }
        self._out.block(" · ".join(f"{name}: {value}" for name, value in facts.items() if value))
        self._description(operation, below=level)
        self._list("Servers", self._servers(operation))
        self._parameters([*inherited_parameters, *sequence(operation.get("parameters"))])
        request_body = resolve(self._root, operation.get("requestBody"))
        if request_body:
            self._body("Request body", request_body, spell_out=True)
        for status, response in mapping(operation.get("responses")).items():
            # The shape of an error is much the same in every operation, so a named one is not spelled out.
            self._body(f"Response {status}", resolve(self._root, response), spell_out=status.startswith("2"))
        if level == _CALLBACK_LEVEL:
            return
        for callback in mapping(operation.get("callbacks")).values():
            for path, item in resolve(self._root, callback).items():
                self._path("Callback: ", path, item, _CALLBACK_LEVEL)

    def _parameters(self, values: list[object]) -> None:
        """List parameters. Of two with the same name and place, the later overrides the one that was inherited."""
        parameters = {}
        for value in values:
            parameter = resolve(self._root, value)
            name = string(parameter.get("name") or parameter.get("$ref"))
            parameters[name, string(parameter.get("in"))] = parameter
        lines = []
        bodies = []
        for (name, place), parameter in parameters.items():
            if place == "body":  # Swagger 2.
                bodies.append(parameter)
            else:
                lines += self._parameter(name, parameter, [f"in {place}"] if place else [])
        self._list("Parameters", lines)
        for body in bodies:
            self._body("Request body", body, spell_out=True)

    def _parameter(self, name: str, parameter: Node, notes: list[str]) -> list[str]:
        """The lines that describe one parameter or header."""
        content = mapping(first_value(parameter.get("content")))
        schema = parameter.get("schema") or content.get("schema") or parameter
        flags = [flag for flag in ("required", "deprecated") if parameter.get(flag) is True]
        first_line = self._schemas.field(name, schema, notes + flags, string(parameter.get("description")))
        return [first_line, *indented(self._schemas.fields(schema))]

    def _body(self, label: str, body: Node, *, spell_out: bool) -> None:
        """Write a request or a response. Without `spell_out`, a schema that has a name is only named."""
        if body.get("required") is True:
            label += " (required)"
        self._out.block(f"**{label}:** {string(body.get('description') or body.get('$ref'))}".rstrip())
        header_lines = []
        for name, header in mapping(body.get("headers")).items():
            header_lines += self._parameter(name, resolve(self._root, header), ["header"])
        self._out.block("\n".join(header_lines))
        forms = mapping(body.get("content"))
        if not forms and "schema" in body:  # Swagger 2.
            forms = {"": body}
        media_types_of_shape: dict[tuple[str, str], list[str]] = {}
        for media_type, form in forms.items():
            schema = mapping(form).get("schema")
            fields = "\n".join(self._schemas.fields(schema, depth=0 if spell_out else 1))
            media_types_of_shape.setdefault((self._schemas.type_of(schema), fields), []).append(media_type)
        for (type_name, fields), media_types in media_types_of_shape.items():
            self._out.block(": ".join(filter(None, [", ".join(media_types), type_name])))
            self._out.block(fields)
        self._example(mapping(first_value(forms)))

    def _example(self, form: Node) -> None:
        first = first_value(form.get("examples"))
        example = form.get("example", resolve(self._root, first).get("value", first))
        if isinstance(example, str):
            self._out.block(fenced(example))
        elif example is not None:
            self._out.block(fenced(as_json(example, _LONGEST_EXAMPLE), "json"))

    def _servers(self, node: Node) -> list[str]:
        lines = []
        for server in map(mapping, sequence(node.get("servers"))):
            lines.append(self._schemas.field(string(server.get("url")), server))
            variables = mapping(server.get("variables"))
            lines += indented(self._schemas.field(name, variable) for name, variable in variables.items())
        host = string(node.get("host"))  # Swagger 2.
        address = host + string(node.get("basePath"))
        schemes = strings(node.get("schemes"))
        if host and schemes:
            lines += [f"- `{scheme}://{address}`" for scheme in schemes]
        elif address:
            lines.append(f"- `{address}`")
        return lines

    def _security_scheme(self, name: str, value: object) -> str:
        details = resolve(self._root, value)
        description = string(details.pop("description", None))
        return self._schemas.field(name, None, [as_json(details, _LONGEST_SCHEME)], description)

    def _description(self, node: Node, below: int) -> None:
        self._out.markdown(string(node.get("description")), below)
        address = string(mapping(node.get("externalDocs")).get("url"))
        if address:
            self._out.block(f"See {address}")

    def _list(self, label: str, lines: list[str]) -> None:
        if lines:
            self._out.block(f"**{label}:**")
            self._out.block("\n".join(lines))


def _security(requirements: object) -> str:
    """The ways in which a request may be authenticated.

    >>> _security([{"key": [], "oauth": ["read"]}, {}])
    'key and oauth (read) or none'
    """
    if requirements == []:
        return "none"
    choices = []
    for choice in sequence(requirements):
        schemes = [_with_scopes(name, strings(scopes)) for name, scopes in mapping(choice).items()]
        choices.append(" and ".join(schemes) or "none")
    return " or ".join(choices)


def _with_scopes(scheme: str, scopes: list[str]) -> str:
    if not scopes:
        return scheme
    return f"{scheme} ({', '.join(scopes)})"
