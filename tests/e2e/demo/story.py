"""A bug in a scratch copy of a small shop. Only the model is scripted, and each step checks what seqthink answered."""

import contextlib
import functools
import http.server
import json
import re
import shutil
import threading
from pathlib import Path

from tests.e2e.demo.client import Client
from tests.harness import Wire, command_of, run_command

HERE = Path(__file__).parent
TESTS = "python3 -B -m unittest 2>&1 | tail -3"
BUGGY_LINE = "round(amount * 100)"


class StepFailed(Exception):
    pass


def expect(text, *phrases):
    for phrase in phrases:
        if phrase not in text:
            raise StepFailed(f"Expected {phrase!r} in: {text}")


class Story:
    """`narrate(title)` is called before each part, and `show(action, answer)` after each step."""

    def __init__(self, folder, narrate, show):
        self.project = folder / "shop"
        self.state = folder / "state"
        self.place = ("--root", self.project, "--home", self.state)
        self._narrate, self._show = narrate, show
        self._client = Client(self.project, self.state)

    def play(self):
        self._set_up()
        self._undo_a_command()
        self._check_a_claim()
        self._ask_the_graph()
        self._search_the_documentation()

    def rewind(self):
        self._narrate("A whole turn is taken back")
        expect(self._type("rewind", "turn"), "shop/gateway.py")
        expect(self._read("shop/gateway.py"), BUGGY_LINE)

    def _set_up(self):
        leftovers = shutil.ignore_patterns("__pycache__")
        shutil.copytree(HERE / "project", self.project, ignore=leftovers)
        shutil.copytree(HERE / "library", self.project / ".venv/lib/python3.11/site-packages", ignore=leftovers)
        (self.project / ".venv/pyvenv.cfg").write_text("version = 3.11\n", encoding="utf-8")
        (self.project / ".gitignore").write_text(".venv/\n", encoding="utf-8")
        (self.project / "notes.txt").write_text("Ask about refunds.\n", encoding="utf-8")

    def _undo_a_command(self):
        self._narrate("The client's own commands can be undone")
        request = "Orders in yen are charged 100 times too much. Mend that."
        self._report(f"you: {request}", self._client.ask(request))
        warning = self._run("rm notes.txt")
        expect(warning, "notes.txt", "ch_")
        self._type("undo", re.search(r"ch_\w+", warning)[0])
        expect(self._read("notes.txt"), "Ask about refunds.")

    def _check_a_claim(self):
        self._narrate('"The tests pass" is checked')
        self._edit(BUGGY_LINE, "round(amount)")
        expect(self._run(TESTS), "FAILED")
        expect(self._stop("Fixed, and the tests pass."), "to the model", "1 failed")
        self._edit("round(amount)", 'round(amount * (1 if currency == "JPY" else 100))')
        expect(self._run(TESTS), "OK")
        expect(self._stop("Only yen go in whole units. Now the tests pass."), "to you", "tests passed (3)")

    def _ask_the_graph(self):
        with Wire(command_of("codegraph", *self.place)) as graph:
            self._narrate("A request leads to its handler, and on through the code")
            found = self._call(graph, "find_symbol", name="POST /api/orders/42/pay", calls=2)
            expect(found, "pay_order", "charge_request")
            self._narrate("A library is read at the version that is installed")
            expect(self._call(graph, "find_symbol", name="tillpay.Client.refund"), "3.1.0", "create_refund")

    def _search_the_documentation(self):
        self._narrate("Documentation is searched with no key")
        with _serving(HERE / "site") as address, Wire(command_of("web", *self.place, "--allow-host", address)) as web:
            expect(self._call(web, "search_docs", url=f"http://{address}/", query="JPY"), "no smaller unit")

    def _run(self, command):
        output, said = self._client.run(command)
        return self._report(f"model runs: {command}", said, *output.splitlines()[-1:])

    def _edit(self, old, new):
        self._report(f"model edits shop/gateway.py: {new}", self._client.edit("shop/gateway.py", old, new))

    def _stop(self, message):
        return self._report(f"model: {message}", self._client.stop(message))

    def _report(self, action, said, *output):
        answer = "\n".join([*output, *(f"(to {'you' if who == 'you' else 'the model'}) {text}" for who, text in said)])
        self._show(action, answer)
        return answer

    def _type(self, *words):
        answer = run_command("shell", *words, *self.place, check=True).stdout
        self._show(f"you run: seqthink-shell {' '.join(words)}", answer)
        return answer

    def _call(self, server, tool, **arguments):
        answer = server.call(tool, **arguments).text
        self._show(f"model calls {tool} {json.dumps(arguments)}", answer)
        return answer

    def _read(self, path):
        return (self.project / path).read_text(encoding="utf-8")


class _QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *record):
        pass


@contextlib.contextmanager
def _serving(folder):
    handler = functools.partial(_QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
