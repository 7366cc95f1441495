"""The four servers work through a bug in a scratch copy of a small project. Only the calls are scripted."""

import contextlib
import functools
import http.server
import re
import shlex
import shutil
import threading
from pathlib import Path

from tests.harness import Wire, command_of

HERE = Path(__file__).parent


class Story:
    """`narrate(title)` is called at each turn, and `observe(server, tool, arguments, result)` after each call."""

    def __init__(self, folder, narrate, observe):
        self.project = folder / "shop"
        self.state = folder / "state"
        self._narrate, self._observe = narrate, observe
        self._running = contextlib.ExitStack()
        self._servers = {}

    def play(self):
        shutil.copytree(HERE / "project", self.project, ignore=shutil.ignore_patterns("__pycache__"))
        with self._running, _serving(HERE / "site") as address:
            for name in ("core", "codegraph", "shell"):
                self._start(name)
            self._start("web", "--allow-host", address)
            self._guess_and_look_up(address)
            tests = self._find_callers_and_tests()
            self._claim_too_early(tests)
            self._undo_a_command()
            self._come_back()

    def _guess_and_look_up(self, address):
        self._narrate("Documentation is searched with no key")
        self._think(
            "Orders in yen are charged 100 times too much. I suspect the rate.",
            assumptions=["The gateway takes hundredths"],
            sessionId="yen",
        )
        found = self._call("web", "search_docs", url=f"http://{address}/", query="JPY")
        self._think(
            "The rate is not the cause. I'll go with sending yen in whole units.",
            refutes=["A1"],
            evidence=f'{found.data["receipt"]} "JPY and KRW have no smaller unit"',
        )

    def _find_callers_and_tests(self):
        self._narrate("Callers and tests are found")
        self._call("codegraph", "find_symbol", name="charge_request", references=True)
        return self._call("codegraph", "get_impact", symbols=["charge_request"]).data["tests"]

    def _claim_too_early(self, tests):
        self._narrate('"The tests pass" is checked')
        command = shlex.join(["python3", "-B", "-m", "unittest", *tests]) + " 2>&1 | tail -3"
        self._edit("amount * 100", "amount")
        self._call("shell", "shell_execute", command=command)
        self._think("Fixed, and the tests pass.", nextThoughtNeeded=False)
        self._edit("round(amount)", 'round(amount * (1 if currency == "JPY" else 100))')
        self._call("shell", "shell_execute", command=command)
        self._think("Only yen go in whole units. Now the tests pass.", nextThoughtNeeded=False, sessionId="yen")

    def _undo_a_command(self):
        self._narrate("A command is undone")
        removal = self._call("shell", "shell_execute", command="rm shop/rates.py")
        self._call("shell", "undo_edit", change=re.search(r"ch_\w+", removal.notes)[0])

    def _come_back(self):
        self._narrate("Work survives a lost context: core is killed, and someone edits the code")
        self._servers["core"].kill()
        with (self.project / "shop" / "checkout.py").open("a", encoding="utf-8") as file:
            file.write("\n\nRETRIES = 3\n")
        self._start("core")
        self._call("core", "resume_thinking")

    def _start(self, name, *flags):
        command = command_of(name, "--root", self.project, "--home", self.state, *flags)
        self._servers[name] = self._running.enter_context(Wire(command))

    def _call(self, server, tool, **arguments):
        result = self._servers[server].call(tool, **arguments)
        self._observe(server, tool, arguments, result)
        return result

    def _think(self, thought, **fields):
        self._call("core", "sequentialthinking", thought=thought, **fields)

    def _edit(self, old, new):
        self._call("shell", "edit_file", path="shop/gateway.py", edits=[{"oldText": old, "newText": new}])


class _QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *record):
        pass


@contextlib.contextmanager
def _serving(folder):
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(_QuietHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
