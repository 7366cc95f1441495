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
SESSION = "yen-overcharge"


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
            self._guess()
            self._refute(address)
            self._fix()
            self._come_back()

    def _guess(self):
        self._narrate("Map the code, assume something, decide on it, and pause")
        self._call("codegraph", "get_file_relationships", filePath="shop/checkout.py")
        self._think("Orders in yen are charged 100 times too much. Find the cause and fix it.")
        self._think(
            "Checkout converts the price, then the gateway module scales it. Euros are right, so suspect the rate.",
            assumptions=["The gateway takes every currency in hundredths"],
            options=["Correct the yen rate", "Fetch live rates"],
        )
        evaluation = {"branchFromThought": 2, "thoughtType": "evaluation"}
        self._think("One line in rates.py, and no new dependency.", branchId="correct", score=8, **evaluation)
        self._think("Always current, but checkout would need the network.", branchId="live", score=4, **evaluation)
        self._think("The smallest change wins.", thoughtType="selection", selectedOption="Correct the yen rate")
        self._think("Ready to edit rates.py.", nextThoughtNeeded=False)

    def _refute(self, address):
        self._narrate("Read the documentation, refute the assumption, and see the decision go stale")
        page = self._call("web", "read_webpage", url=f"http://{address}/amounts.html")
        self._think(
            "The gateway's documentation says otherwise: yen go in whole units.",
            refutes=["A1"],
            evidence=f'{_receipt(page)} "JPY and KRW have no smaller unit"',
        )

    def _fix(self):
        self._narrate("Edit, run the affected tests, and conclude on a receipt")
        self._think(
            "The rate is right; gateway.py multiplies every currency by 100.",
            selectedOption="Send yen and won in whole units",
            assumptions=["The fix leaves other currencies as they were"],
            dependsOn=["7"],
        )
        edit = {"oldText": "amount * 100", "newText": 'amount * (1 if currency in ("JPY", "KRW") else 100)'}
        self._call("shell", "edit_file", path="shop/gateway.py", edits=[edit])
        tests = self._call("codegraph", "get_impact", files=["shop/gateway.py"]).data["tests"]
        run = self._call("shell", "shell_execute", command=shlex.join(["python3", "-m", "unittest", *tests]))
        self._think(
            "Fixed: yen are charged correctly, and euros still are.",
            confirms=["A2"],
            evidence=f'{_receipt(run)} "Ran 2 tests" "OK"',
            nextThoughtNeeded=False,
        )

    def _come_back(self):
        self._narrate("Someone changes the file, and core is killed and restarted")
        with (self.project / "shop" / "gateway.py").open("a", encoding="utf-8") as file:
            file.write("\n\nRETRIES = 3\n")
        self._servers["core"].kill()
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
        return self._call("core", "sequentialthinking", thought=thought, **fields, sessionId=SESSION)


def _receipt(result):
    return re.search(r"ev_[a-z0-9]{12}", result.notes)[0]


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
