"""Writes an OpenAPI file with a section for each operation, so that a query or a fragment finds one."""

from seqthink_common.text import fold_space, one_line
from seqthink_web.content.openapi.schemas import Schemas
from seqthink_web.content.openapi.source import Node, as_json, load_specification, mapping, resolve, sequence, string
from seqthink_web.documents.document import Document
from seqthink_web.markup.inline import fenced
from seqthink_web.markup.writer import Writer

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_LONGEST_EXAMPLE = 1_500
_REMARK = "This is an OpenAPI file, written out by operation with one example of each body. fetch returns the file."


def read_openapi(text: str) -> Document | None:
    """None when the text is not an OpenAPI or Swagger file."""
    if (root := load_specification(text)) is None:
        return None
    info = mapping(root.get("info"))
    title = fold_space(f"{string(info.get('title')) or 'API'} {string(info.get('version'))}")
    manual = _Manual(root)
    try:
        manual.write(title)
    except RecursionError:  # A YAML alias that contains itself.
        return None
    out = manual.out
    return Document(out.text, one_line(title, 200), None, out.headings, out.anchors, remarks=[_REMARK])


class _Manual:
    def __init__(self, root: Node) -> None:
        self.out = Writer()
        self._root = root
        self._schemas = Schemas(root)

    def write(self, title: str) -> None:
        root, components = self._root, mapping(self._root.get("components"))
        self.out.heading(1, title)
        self._description(mapping(root.get("info")), 1)
        self._list("Servers", self._servers(root))
        schemes = mapping(components.get("securitySchemes") or root.get("securityDefinitions"))
        self._list("Authentication", [self._scheme(name, scheme) for name, scheme in schemes.items()])
        tags = [tag for tag in map(mapping, sequence(root.get("tags"))) if tag.get("description")]
        self._list("Tags", [self._schemas.field(string(tag.get("name")), tag, []) for tag in tags])
        for key, prefix in (("paths", ""), ("webhooks", "Webhook: "), ("x-webhooks", "Webhook: ")):
            for path, item in mapping(root.get(key)).items():
                self._path(prefix, path, item, 2)
        for name, schema in mapping(components.get("schemas") or root.get("definitions")).items():
            self.out.anchor(f"/components/schemas/{name}")
            self.out.anchor(f"/definitions/{name}")
            self.out.heading(2, f"Schema {fold_space(name)}")
            self._description(mapping(schema), 2)
            self.out.block(", ".join(self._schemas.facts(schema)))
            self.out.block("\n".join(self._schemas.fields(schema)))

    def _path(self, prefix: str, path: str, value: object, level: int) -> None:
        item = resolve(self._root, value)
        if "$ref" in item:
            self.out.heading(level, fold_space(f"{prefix}{path}"))
            self.out.block(f"Defined in {string(item['$ref'])}")
        for method in (key for key in item if key in _METHODS):
            operation = {key: item.get(key) for key in ("summary", "description", "servers")} | mapping(item[method])
            self._anchors(operation)
            self.out.heading(level, fold_space(f"{prefix}{method.upper()} {path}"))
            self._operation(operation, sequence(item.get("parameters")), level)

    def _anchors(self, operation: Node) -> None:
        """The fragments that Swagger UI and Redoc give it."""
        name = string(operation.get("operationId"))
        for tag in map(string, sequence(operation.get("tags")) or ["default"]):
            for anchor in (name, f"/{tag}/{name}", f"operation/{name}", f"tag/{tag}/operation/{name}", f"tag/{tag}"):
                self.out.anchor(anchor)

    def _operation(self, operation: Node, inherited: list[object], level: int) -> None:
        self.out.block(fold_space(string(operation.get("summary"))))
        facts = {
            "Deprecated": "yes" if operation.get("deprecated") is True else "",
            "Operation": string(operation.get("operationId")),
            "Tags": ", ".join(map(string, sequence(operation.get("tags")))),
            "Authentication": _security(operation.get("security", self._root.get("security"))),
            "Defined in": string(operation.get("$ref")),
        }
        self.out.block(" · ".join(f"{name}: {value}" for name, value in facts.items() if value))
        self._description(operation, level)
        self._list("Servers", self._servers(operation))
        self._parameters(operation, inherited)
        if body := resolve(self._root, operation.get("requestBody")):
            self._body("Request body", body, spell_out=True)
        for status, response in mapping(operation.get("responses")).items():
            self._body(f"Response {status}", resolve(self._root, response), spell_out=status.startswith("2"))
        for callback in mapping(operation.get("callbacks")).values() if level == 2 else ():
            for path, item in resolve(self._root, callback).items():
                self._path("Callback: ", path, item, 3)

    def _parameters(self, operation: Node, inherited: list[object]) -> None:
        listed = (resolve(self._root, value) for value in (*inherited, *sequence(operation.get("parameters"))))
        by_place = {(string(one.get("name") or one.get("$ref")), string(one.get("in"))): one for one in listed}
        lines = []
        for (name, place), parameter in by_place.items():
            if place != "body":
                notes = [f"in {place}"] if place else []
                lines += self._parameter(name, parameter, notes)
        self._list("Parameters", lines)
        for parameter in by_place.values():
            if parameter.get("in") == "body":  # Swagger 2.
                self._body("Request body", parameter, spell_out=True)

    def _parameter(self, name: str, parameter: Node, notes: list[str]) -> list[str]:
        content = next(iter(mapping(parameter.get("content")).values()), None)
        schema = parameter.get("schema") or mapping(content).get("schema") or parameter
        notes = [*notes, *(flag for flag in ("required", "deprecated") if parameter.get(flag) is True)]
        first = self._schemas.field(name, schema, notes, string(parameter.get("description")))
        return [first, *(f"  {line}" for line in self._schemas.fields(schema))]

    def _body(self, label: str, body: Node, *, spell_out: bool) -> None:
        """The shape of an error is much the same in every operation, so a named one is not spelled out."""
        label += " (required)" if body.get("required") is True else ""
        self.out.block(f"**{label}:** {string(body.get('description') or body.get('$ref'))}".rstrip())
        headers = mapping(body.get("headers")).items()
        lines = (self._parameter(name, resolve(self._root, header), ["header"]) for name, header in headers)
        self.out.block("\n".join(line for group in lines for line in group))
        forms = mapping(body.get("content")) or ({"": body} if "schema" in body else {})
        types_by_shape: dict[tuple[str, str], list[str]] = {}
        for media_type, form in forms.items():
            schema = mapping(form).get("schema")
            fields = "\n".join(self._schemas.fields(schema, 0 if spell_out else 1))
            types_by_shape.setdefault((self._schemas.type_of(schema), fields), []).append(media_type)
        for (name, fields), media_types in types_by_shape.items():
            self.out.block(": ".join(filter(None, [", ".join(media_types), name])))
            self.out.block(fields)
        self._example(mapping(next(iter(forms.values()), None)))

    def _example(self, form: Node) -> None:
        first = next(iter(mapping(form.get("examples")).values()), None)
        example = form.get("example", resolve(self._root, first).get("value", first))
        if isinstance(example, str):
            self.out.block(fenced(example))
        elif example is not None:
            self.out.block(fenced(as_json(example, _LONGEST_EXAMPLE), "json"))

    def _servers(self, node: Node) -> list[str]:
        lines = []
        for server in map(mapping, sequence(node.get("servers"))):
            lines.append(self._schemas.field(string(server.get("url")), server, []))
            lines += [f"  {self._schemas.field(*pair, [])}" for pair in mapping(server.get("variables")).items()]
        if address := string(node.get("host")) + string(node.get("basePath")):  # Swagger 2.
            schemes = [f"{string(scheme)}://" for scheme in sequence(node.get("schemes")) if node.get("host")]
            lines += [f"- `{scheme}{address}`" for scheme in schemes or [""]]
        return lines

    def _scheme(self, name: str, value: object) -> str:
        scheme = resolve(self._root, value)
        details = {key: item for key, item in scheme.items() if key != "description"}
        return self._schemas.field(name, None, [as_json(details, 5_000)], string(scheme.get("description")))

    def _description(self, node: Node, level: int) -> None:
        self.out.markdown(string(node.get("description")), below=level)
        if address := string(mapping(node.get("externalDocs")).get("url")):
            self.out.block(f"See {address}")

    def _list(self, label: str, lines: list[str]) -> None:
        if lines:
            self.out.block(f"**{label}:**")
            self.out.block("\n".join(lines))


def _security(requirements: object) -> str:
    def scheme(name: str, scopes: object) -> str:
        return f"{name} ({', '.join(map(string, sequence(scopes)))})" if sequence(scopes) else name

    choices = [" and ".join(scheme(*pair) for pair in mapping(choice).items()) for choice in sequence(requirements)]
    return "none" if requirements == [] else " or ".join(choice or "none" for choice in choices)
