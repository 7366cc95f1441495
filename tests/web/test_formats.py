"""Things at an address that are not ordinary pages: OpenAPI files, notebooks, and views of a file."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from seqthink_web.content.conversion import convert
from seqthink_web.documents.document import Download
from seqthink_web.documents.fragments import Fragments
from tests.web.mocks import Reply, html
from tests.web.pages import PROSE

API = """
openapi: 3.1.0
info: {title: Harbour, version: 1.10, description: "Berths.\\n\\n# Limits\\n\\nTen a second."}
servers: [{url: "https://{region}.example.org", variables: {region: {default: eu}}}]
security: [{key: []}]
paths:
  /boats/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getBoat
      summary: Look a boat up
      security: []
      responses:
        200:
          description: The boat
          headers: {ETag: {schema: {type: string}}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Boat"}, examples: {a: {value: {name: Tern}}}}
            application/xml: {schema: {$ref: "#/components/schemas/Boat"}}
        404: {$ref: "errors.yaml#/Missing"}
    put:
      operationId: moorBoat
      tags: [berths]
      deprecated: true
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {title: Quay, properties: {berth: {type: [integer, "null"], minimum: 1}}}
                - {$ref: "#/components/schemas/Boat"}
  /tides: {$ref: tides.yaml}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  parameters: {id: {name: id, in: path, required: true, schema: {type: string, format: uuid}}}
  schemas:
    Named: {properties: {name: {type: string, description: On the bow}}}
    Boat:
      required: [name]
      allOf: [{$ref: "#/components/schemas/Named"}]
      properties:
        flag: {type: string, enum: [NO, SE]}
        tenders: {type: array, items: {$ref: "#/components/schemas/Boat"}}
"""
GET_BOAT = """## GET /boats/{id}

Look a boat up

Operation: getBoat · Authentication: none

**Parameters:**

- `id` (in path, required, string as uuid)

**Response 200:** The boat

- `ETag` (header, string)

application/json, application/xml: Boat

- `name` (required, string): On the bow
- `flag` (string, enum ["NO", "SE"])
- `tenders` (array of Boat)

```json
{"name": "Tern"}
```

**Response 404:** errors.yaml#/Missing
"""


def plain(text):
    return Reply(text, headers={"Content-Type": "text/plain"})


def read(text):
    return convert(Download("https://example.org/file", text.encode()))


def test_an_openapi_file_is_written_by_operation():
    document = read(API)
    assert GET_BOAT in document.text
    assert [heading.title for heading in document.headings] == [
        *("Harbour 1.10", "Limits", "GET /boats/{id}", "PUT /boats/{id}", "/tides", "Schema Named", "Schema Boat")
    ]
    assert "- Choice 1: Quay\n  - `berth` (integer or null, minimum 1)" in document.text
    assert "X-Key" in document.text
    assert document.text[Fragments(document).locate("/berths/moorBoat") :].startswith("## PUT")


@pytest.mark.parametrize("source", [API, json.dumps(yaml.safe_load(API))], ids=["yaml", "json"])
def test_a_query_finds_one_operation_and_fetch_gives_the_file(web, site, source):
    url = site.serve("/openapi", plain(source))
    found = web.call("read_webpage", url=url, query="moorBoat")
    assert "## PUT /boats/{id}\n\nDeprecated: yes" in found.text
    assert "## GET" not in found.text
    assert "OpenAPI" in found.notes
    assert web.call("fetch", url=url).text == source


def test_swagger_2_has_its_own_places_for_things():
    body = {"in": "body", "name": "b", "schema": {"additionalProperties": {"type": "integer"}}}
    post = {"parameters": [body, {"in": "query", "name": "dry", "type": "boolean", "default": False}]}
    root = {
        "swagger": "2.0",
        "host": "h.test",
        "basePath": "/v1",
        "schemes": ["https"],
        "paths": {"/a": {"post": post}},
    }
    text = read(json.dumps(root)).text
    assert "`https://h.test/v1`" in text
    assert "- `dry` (in query, boolean, default false)\n\n**Request body:**\n\nmap of integer\n" in text


@pytest.mark.parametrize(
    "text",
    [
        '{"dependencies": {"swagger": "2.1"}, "paths": {"a": 1}}',
        '{"openapi": "3.0.0", "paths": {',
        "openapi: 3.0.0\npaths: [",
        '{"nbformat": 4, "cells": [1]}',
    ],
)
def test_what_is_damaged_or_only_similar_is_left_as_it_is(text):
    assert read(text).text == text


KEYS = "get parameters responses content schema items properties allOf oneOf $ref requestBody example security type"
VALUES = st.recursive(
    st.sampled_from([None, True, 2, "x", "#/paths", "#/paths/a/get", "#/paths/a/parameters/0"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
)


@given(VALUES)
def test_any_shape_of_openapi_file_is_read(value):
    operation = dict.fromkeys(KEYS.split(), value) | {"callbacks": {"c": {"u": {"post": value}}}}
    root = {"openapi": "3.0.0", "paths": {"a": {"get": operation}, "b": value}, "definitions": {"S": value}}
    assert "## GET a" in read(json.dumps(root)).text


def test_a_notebook_is_its_cells_without_pictures():
    picture = "iVBORw0KGgo" * 50
    outputs = [
        {"output_type": "stream", "text": ["10%\r100%\n"]},
        {"output_type": "display_data", "data": {"image/png": picture, "text/plain": ["<Figure>"]}},
        {"output_type": "display_data", "data": {"text/html": ["<b>High</b> water"]}},
        {"output_type": "error", "ename": "KeyError", "evalue": "'a'", "traceback": ["\x1b[31mKeyError\x1b[0m: 'a'"]},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Tides\n", f"![](data:image/png;base64,{picture})"]},
        {"cell_type": "code", "source": ["for a in b:\n", "    plot(a)"], "outputs": outputs},
        {"cell_type": "code", "source": []},
    ]
    document = read(json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4}))
    assert document.title == "Tides"
    assert document.text == (
        "# Tides\n\n![](data:image/png;base64,…)\n\n```python\nfor a in b:\n    plot(a)\n```\n\n"
        "Output:\n\n```\n100%\n<Figure>\n[image/png]\n**High** water\nKeyError: 'a'\n```\n"
    )


SOURCE = "<html>\n  <p>one\n  <p>two\n"


@pytest.mark.parametrize("project", ["/ann/tides", "/group/team/tides/-"])
def test_a_view_of_a_file_gives_the_file(web, site, project):
    site.serve(f"{project}/raw/main/a.html", plain(SOURCE))
    url = site.serve(f"{project}/blob/main/a.html", html("<p>The viewer"))
    assert web.call("read_webpage", url=url).text == SOURCE
    assert web.call("read_webpage", url=f"{url}#L3-L4").text == "  <p>two\n"
    assert "#L4 is not in the text" in web.call("read_webpage", url=f"{url}#L4").notes
    assert web.call("read_webpage", url=url, full=True).text == "The viewer\n"
    assert web.call("fetch", url=url).text == "<p>The viewer"


@pytest.mark.parametrize("raw", [html("Sign in"), Reply(b"", 404)])
def test_without_the_raw_file_a_view_is_read_from_its_page(web, site, raw):
    data = json.dumps({"payload": {"blob": {"rawLines": ["if a:", "    b()"]}}})
    for name, page, text in (("a", f"<script>{data}</script>", "if a:\n    b()\n"), ("b", "<p>Other", "Other\n")):
        site.serve(f"/ann/tides/raw/main/{name}", raw)
        assert web.call("read_webpage", url=site.serve(f"/ann/tides/blob/main/{name}", html(page))).text == text


def test_full_gives_the_whole_page_and_is_cached_apart(web, site):
    url = site.serve("/", html(f"<nav>Menu</nav><main>{PROSE}</main><footer>Small print</footer>"))
    content = web.call("read_webpage", url=url).text
    assert web.call("read_webpage", url=url, full=True).text == f"Menu\n\n{content}\nSmall print\n"
    assert web.call("read_webpage", url=url).text == content
