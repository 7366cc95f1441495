"""A server as a process on loopback, and a plain streamable HTTP client for it."""

import contextlib
import http.client
import itertools
import json
import os
import subprocess
import threading
from urllib.parse import urlsplit

from tests.harness import HANDSHAKE, STATELESS, ProtocolError, Result, _Calls


class HttpServer:
    """A context manager."""

    def __init__(self, command, *, env=None, **options):
        self.process = subprocess.Popen(
            [*command, "--http", "0"], stderr=subprocess.PIPE, encoding="utf-8", env=os.environ | (env or {}), **options
        )
        self.log = []
        for line in self.process.stderr:
            if " is serving " in line:
                self.url = line.split()[-1]
                break
            self.log.append(line)
        else:
            raise EOFError(f"The server ended with {self.process.wait()}.\n{''.join(self.log)}")
        self._reader = threading.Thread(target=self.log.extend, args=[self.process.stderr])
        self._reader.start()

    def stop(self):
        self.process.terminate()
        status = self.process.wait(30)
        self._reader.join()
        return status

    def __enter__(self):
        return self

    def __exit__(self, *error):
        try:
            self.stop()
        finally:
            self.process.kill()
            self.process.stderr.close()


class HttpClient(_Calls):
    def __init__(self, url, generation=HANDSHAKE, headers=None):
        self._url = urlsplit(url)
        self._ids = itertools.count(1)
        self._generation = generation
        self._hello = {"protocolVersion": generation, "clientInfo": {"name": "tests", "version": "0"}}
        self.headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        self.headers |= {"MCP-Protocol-Version": generation, **(headers or {})}

    def greet(self):
        """The stateless protocol needs no greeting, and its stand-in changes nothing."""
        if self._generation == STATELESS:
            self.request("server/discover")
        else:
            self.request("initialize", capabilities={}, **self._hello)
            self.exchange("POST", {"jsonrpc": "2.0", "method": "notifications/initialized"})
        return self

    @contextlib.contextmanager
    def open(self, verb, message=None, headers=None):
        with contextlib.closing(http.client.HTTPConnection(self._url.netloc, timeout=120)) as connection:
            connection.request(verb, self._url.path, message and json.dumps(message), self.headers | (headers or {}))
            with connection.getresponse() as response:
                yield response

    def exchange(self, verb, message=None, headers=None):
        with self.open(verb, message, headers) as response:
            if session := response.headers["Mcp-Session-Id"]:
                self.headers["Mcp-Session-Id"] = session
            return response.status, response.read().decode()

    def message(self, method, /, **params):
        """A request, and the headers that go with it."""
        if self._generation == STATELESS:
            facts = self._hello | {"clientCapabilities": {}}
            params["_meta"] = {f"io.modelcontextprotocol/{key}": value for key, value in facts.items()}
        headers = {"Mcp-Method": method} | ({"Mcp-Name": params["name"]} if "name" in params else {})
        return {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}, headers

    def request(self, method, /, **params):
        status, body = self.exchange("POST", *self.message(method, **params))
        if status != 200:
            raise ProtocolError({"code": status, "message": body})
        events = [line.removeprefix("data:") for line in body.split("\n") if line.startswith("data:")]
        reply = json.loads(events[-1] if events else body)
        if "error" in reply:
            raise ProtocolError(reply["error"])
        return reply["result"]

    def attempt(self, tool, /, **arguments):
        return Result(self.request("tools/call", name=tool, arguments=arguments))
