"""Real docsify, Swagger UI, Redoc and Vite React pages, read from their sources and in the installed browser."""

import json
import shutil
import ssl
import subprocess
import time
from unittest import mock

import trustme

from tests.bench import measure
from tests.harness import Wire, command_of
from tests.web.static_site import serving

PACKAGES = ("docsify@4.13.1", "redoc@2.5.0", "swagger-ui-dist@5.27.1", "vite@8.3.4", "react@19", "react-dom@19")
CODE = "if tide:\n    moor()"
OPERATION = {
    "summary": "List the berths",
    "description": f"```\n{CODE}\n```",
    "responses": {"200": {"description": "Ok"}},
}
API = {"openapi": "3.0.0", "info": {"title": "Harbour", "version": "1"}, "paths": {"/berths": {"get": OPERATION}}}
HEAD = '<!doctype html><meta charset="utf-8">'
SWAGGER = f'{HEAD}<div id="ui"></div><script src="../swagger-ui-bundle.js"></script>'
FILES = {
    "api.json": json.dumps(API),
    "docsify/index.html": f'{HEAD}<div id="app"></div><script>window.$docsify = {{}}</script>'
    '<script src="../docsify.min.js"></script>',
    "docsify/README.md": "# Home",
    "docsify/guide.md": f"# Guide\n\nList the berths first.\n\n```python\n{CODE}\n```\n",
    "redoc/index.html": f'{HEAD}<redoc spec-url="../api.json"></redoc><script src="../redoc.standalone.js"></script>',
    "swagger/index.html": SWAGGER + '<script>SwaggerUIBundle({url: "../api.json", dom_id: "#ui"})</script>',
    "computed/index.html": SWAGGER
    + '<script>SwaggerUIBundle({url: location.origin + "/api.json", dom_id: "#ui"})</script>',
    "source/index.html": f'{HEAD}<div id="root"></div><script type="module" src="./main.jsx"></script>',
    "source/main.jsx": """
import React from "react";
import {createRoot} from "react-dom/client";
function Berths() {
  const [api, setApi] = React.useState();
  React.useEffect(() => { fetch("/api.json").then(reply => reply.json()).then(setApi) }, []);
  return api ? <main><h1>{api.paths["/berths"].get.summary}</h1><pre>{"if tide:\\n    moor()"}</pre></main> : "Loading";
}
createRoot(document.getElementById("root")).render(<Berths/>);
""",
}
# A folder without its slash is answered by a redirect.
CASES = [
    ("docsify", "/docsify#/guide", False, "guide.md"),
    ("docsify, rendered", "/docsify#/guide", True, "rendered"),
    ("Redoc", "/redoc", False, "api.json"),
    ("Redoc, rendered", "/redoc", True, "rendered"),
    ("Swagger UI", "/swagger", False, "api.json"),
    ("Swagger UI with a computed address", "/computed", False, "api.json"),
    ("Vite React", "/react", False, "rendered"),
]


def build(folder):
    modules = measure.npm_install(*PACKAGES)
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    for script in (
        "docsify/lib/docsify.min.js",
        "redoc/bundles/redoc.standalone.js",
        "swagger-ui-dist/swagger-ui-bundle.js",
    ):
        shutil.copy(modules / script, folder)
    (folder / "source/node_modules").symlink_to(modules)
    vite = [modules / ".bin/vite", "build", "--base", "./", "--outDir", folder / "react"]
    subprocess.run(vite, cwd=folder / "source", check=True, capture_output=True)


def applications(report):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with (
        measure.scratch() as folder,
        serving(folder, tls) as site,
        authority.cert_pem.tempfile() as bundle,
        mock.patch.dict("os.environ", SSL_CERT_FILE=bundle),
        Wire(command_of("web", "--allow-host", site.host)) as web,
    ):
        build(folder)
        for name, path, render, note in CASES:
            started = time.perf_counter()
            reply = web.call("read_webpage", url=site.url + path, render=render)
            is_read = "List the berths" in reply.text and CODE in reply.text and note in reply.notes
            detail = f"{time.perf_counter() - started:.1f} s" if is_read else repr(reply)
            report.figure(f"{name}, over HTTPS: read with its code", is_read, detail, at_least=1)
