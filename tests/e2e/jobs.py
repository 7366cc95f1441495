"""Each server's main job on a tiny project: a call to every listed tool, with text that its reply must hold."""

import contextlib
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.harness import Result

SERVERS = ("core", "web", "codegraph", "shell")
REPOSITORY = Path(__file__).resolve().parents[2]

_FILES = {
    "app.py": "from prices import total\n\nprint(total([1, 2]))\n",
    "prices.py": "def total(items):\n    return sum(items)\n",
    "ui/main.ts": 'import { label } from "./label";\n\nconsole.log(label);\n',
    "ui/label.ts": 'export const label = "total";\n',
}
_PAGE = """<!doctype html><title>Totals</title><body><main><h1>Totals</h1>
<p>A total adds up the prices of all the items in an order, and is zero for an order with none.</p>
<pre><code class="language-python">if items:
    total(items)</code></pre></main>"""


@dataclass(frozen=True)
class Job:
    settings: dict
    """By flag name."""
    calls: list
    """The tool, its arguments, and what the reply holds."""

    @property
    def flags(self):
        return [f"--{name}={value}" for name, value in self.settings.items()]

    def check(self, results):
        for (tool, _, expected), raw in zip(self.calls, results, strict=True):
            result = Result(raw)
            assert not result.is_error and expected in f"{result.text}\n{result.notes}", (tool, raw)

    def do(self, server):
        self.check([server.attempt(tool, **arguments).raw for tool, arguments, _ in self.calls])


def write_project(folder):
    for name, text in _FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


class _Site(BaseHTTPRequestHandler):
    """A page of documentation, and a SearXNG instance that finds it."""

    def do_GET(self):
        hit = {"title": "Totals", "url": "https://docs.test/totals", "content": "A total adds up the prices."}
        is_search = self.path.startswith("/search")
        body = (json.dumps({"results": [hit]}) if is_search else _PAGE).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if is_search else "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def job_of(server, folder):
    write_project(folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Site) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield _job(server, folder, f"127.0.0.1:{site.server_port}")
        finally:
            site.shutdown()


def _job(server, folder, site):
    if server == "web":
        calls = [
            ("web_search", {"query": "totals"}, "https://docs.test/totals"),
            ("search_docs", {"url": f"http://{site}/totals", "query": "items"}, "total(items)"),
            ("read_webpage", {"url": f"http://{site}/totals"}, "```python\nif items:\n    total(items)\n```"),
            ("fetch", {"url": f"http://{site}/totals"}, "<title>Totals</title>"),
        ]
        return Job({"allow-host": site, "searxng-url": f"http://{site}"}, calls)
    # Windows has no sandbox, so commands run there only when the user says so.
    settings = {"root": folder} | ({"sandbox": "off"} if server == "shell" and folder.drive else {})
    return Job(settings, _CALLS[server])


_CALLS = {
    "core": [
        ("sequentialthinking", {"thought": "Rounding loses a cent.", "assumptions": ["Prices are floats"]}, '"A1"'),
        ("sequentialthinking", {"thought": "Keep prices in cents."}, '"thoughtHistoryLength":2'),
        ("get_thinking_history", {}, "Keep prices in cents."),
        ("search_thoughts", {"query": "rounding"}, "loses a cent"),
        ("resume_thinking", {}, "Prices are floats"),
        ("summarize_history", {"startIndex": 1, "endIndex": 2, "summary": "Use whole cents."}, '"sessionId"'),
        ("get_thinking_history", {}, "Use whole cents."),
        ("clear_thought_history", {}, "cleared"),
    ],
    "codegraph": [
        ("build_project_graph", {}, '"fileCount":4,"edgeCount":2'),
        ("get_project_graph_summary", {}, '"file":"prices.py"'),
        ("get_file_relationships", {"filePath": "ui/main.ts"}, "ui/label.ts"),
        ("search_code", {"pattern": "sum("}, "prices.py"),
        ("find_symbol", {"name": "total", "references": True}, "app.py"),
        ("get_impact", {"files": ["prices.py"]}, "app.py"),
        ("get_repo_map", {}, "total(items)"),
        ("plan_rename", {"name": "total", "newName": "amount"}, "+def amount"),
    ],
    "shell": [
        ("write_file", {"path": "note.txt", "content": "first\n"}, "note.txt"),
        ("edit_file", {"path": "note.txt", "edits": [{"oldText": "first", "newText": "second"}]}, "+second"),
        ("shell_execute", {"command": "cat note.txt"}, "second"),
        ("undo_edit", {"path": "note.txt"}, "note.txt"),
        ("read_file", {"path": "note.txt"}, "first\n"),
        ("apply_patch", {"patch": "--- a/note.txt\n+++ b/note.txt\n@@ -1 +1 @@\n-first\n+third\n"}, "note.txt"),
        ("shell_execute", {"command": "sleep 30", "waitSeconds": 0}, "job"),
        ("shell_job", {"action": "list"}, "sleep 30"),
    ],
}
