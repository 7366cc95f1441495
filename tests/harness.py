"""Two clients with one interface: `Wire` speaks to a process over its pipes; `Mounted` runs a server in this one."""

import contextlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib import import_module

import pytest

HANDSHAKE = "2025-11-25"
STATELESS = "2026-07-28"
GENERATIONS = (HANDSHAKE, STATELESS)

posix_commands = pytest.mark.skipif(sys.platform == "win32", reason="its commands are written for a POSIX shell")


@dataclass
class Result:
    """A tool result as it is on the wire."""

    raw: dict

    @property
    def is_error(self):
        return self.raw.get("isError", False)

    @property
    def text(self):
        return self.raw["content"][0]["text"]

    @property
    def notes(self):
        return "\n".join(block["text"] for block in self.raw["content"][1:])

    @property
    def data(self):
        return json.loads(self.text)


class ProtocolError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


class _Calls:
    def call(self, tool, /, **arguments):
        """A call that must succeed."""
        result = self.attempt(tool, **arguments)
        assert not result.is_error, result.text
        return result

    def refusal(self, tool, /, **arguments):
        """The text of a call that must fail."""
        result = self.attempt(tool, **arguments)
        assert result.is_error, result.raw
        return result.text


def command_of(server, *words):
    return [sys.executable, "-m", f"seqthink_{server}", *map(str, words)]


def run_command(server, *words, env=None, **options):
    """Run a server's command line to its end."""
    environment = os.environ | (env or {})
    return subprocess.run(
        command_of(server, *words), capture_output=True, encoding="utf-8", env=environment, timeout=120, **options
    )


class Wire(_Calls):
    """Any stdio MCP server, as a process. A context manager."""

    def __init__(self, command, *, generation=HANDSHAKE, env=None, capabilities=None, **options):
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 - `close` closes it.
        options = {"stderr": self._stderr, "env": os.environ | (env or {}), **options}
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self.notifications = []
        self._ids = itertools.count(1)
        self._replies = {}
        self._meta = {}
        client = {"name": "tests", "version": "0"}
        if generation == STATELESS:
            facts = {"protocolVersion": generation, "clientInfo": client, "clientCapabilities": capabilities or {}}
            self._meta = {f"io.modelcontextprotocol/{key}": value for key, value in facts.items()}
            self.greeting = self.request("server/discover")
        else:
            self.greeting = self.request(
                "initialize", protocolVersion=generation, clientInfo=client, capabilities=capabilities or {}
            )
            self.notify("notifications/initialized")

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def notify(self, method, /, **params):
        self.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def send(self, method, /, **params):
        """Send a request without waiting, and return its id for `receive`."""
        request_id = next(self._ids)
        if self._meta:
            params["_meta"] = self._meta | params.get("_meta", {})
        self.write(json.dumps({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}).encode())
        return request_id

    def receive(self, request_id):
        while request_id not in self._replies:
            if not (line := self.process.stdout.readline()).endswith(b"\n"):
                raise EOFError(f"The server ended.\n{self.log}")
            message = json.loads(line.decode())
            if "id" in message:
                self._replies[message["id"]] = message
            else:
                self.notifications.append(message)
        reply = self._replies.pop(request_id)
        if "error" in reply:
            raise ProtocolError(reply["error"])
        return reply["result"]

    def request(self, method, /, **params):
        return self.receive(self.send(method, **params))

    def start(self, tool, /, **arguments):
        """Begin a call, and return its id for `finish`."""
        return self.send("tools/call", name=tool, arguments=arguments)

    def finish(self, request_id):
        return Result(self.receive(request_id))

    def attempt(self, tool, /, **arguments):
        return self.finish(self.start(tool, **arguments))

    def tools(self):
        return self.request("tools/list")["tools"]

    @property
    def log(self):
        self._stderr.seek(0)
        return self._stderr.read().decode(errors="replace")

    def stop(self):
        """End the input, as a client does, and return the exit status."""
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        return self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        try:
            self.stop()
        finally:
            self.kill()
            for stream in filter(None, (self.process.stdout, self.process.stderr, self._stderr)):
                stream.close()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()


class Mounted(_Calls):
    """One of our servers behind the SDK's own client, without the second that a process takes to start."""

    def __init__(self, server, *flags, generation=STATELESS):
        import anyio.from_thread

        self._stack = contextlib.ExitStack()
        with self._stack:
            self._portal = self._stack.enter_context(anyio.from_thread.start_blocking_portal())
            connected = self._connected(server, [*map(str, flags)], generation)
            self._client = self._stack.enter_context(self._portal.wrap_async_context_manager(connected))
            self._stack = self._stack.pop_all()

    @contextlib.asynccontextmanager
    async def _connected(self, server, flags, generation):
        import mcp

        from seqthink_common.cli.main import parse_command_line
        from seqthink_common.server.dispatch import Dispatcher
        from seqthink_common.server.service import Connection
        from seqthink_common.transport.server import build_server

        program = import_module(f"seqthink_{server}.program").PROGRAM
        dispatcher = Dispatcher(program, parse_command_line(program, flags)[0])
        connection = Connection()
        options = {"mode": "legacy"} if generation == HANDSHAKE else {}
        try:
            async with mcp.Client(build_server(dispatcher, lambda context: connection), **options) as client:
                yield client
        finally:
            await dispatcher.close()

    def ask(self, method, *arguments):
        """Call a method of the SDK's client, and return the result as it is on the wire."""
        result = self._portal.call(getattr(self._client, method), *arguments)
        return result.model_dump(mode="json", by_alias=True, exclude_none=True)

    def attempt(self, tool, /, **arguments):
        return Result(self.ask("call_tool", tool, arguments))

    def tools(self):
        return self.ask("list_tools")["tools"]

    def close(self):
        self._stack.close()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()
