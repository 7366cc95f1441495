"""Loopback servers for the tests: a site, an HTTP proxy and a SOCKS proxy."""

import contextlib
import http.server
import json
import selectors
import socket
import socketserver
import threading
from dataclasses import dataclass, field
from email.message import Message
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Seen:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def parameters(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: object = b""
    """Bytes, text, JSON data, or an iterator of chunks."""
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG_UP = object()


def html(text, status=200, **headers):
    return Reply(text, status, {"Content-Type": "text/html", **{k.replace("_", "-"): v for k, v in headers.items()}})


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]
        self.host = f"127.0.0.1:{self.port}"
        self.seen = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in many tests."""


class Site(_Server):
    """Named as the proxy, it is an HTTP proxy too: it answers for any host, and tunnels to `tunnel_to`."""

    def __init__(self, tls=None):
        super().__init__(_Handler)
        self.routes = {}
        self.tunnel_to = None
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def serve(self, path, *replies):
        """Replies, or functions of the request, are given in turn, the last for ever. Returns the address."""
        self.routes[path] = list(replies)
        return self.url + path


class _Handler(http.server.BaseHTTPRequestHandler):
    def respond(self):
        seen = Seen(self.command, self.path, self.headers, self.rfile.read(int(self.headers.get("Content-Length", 0))))
        self.server.seen.append(seen)
        replies = self.server.routes.get(seen.path, [Reply("no such route", 404)])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(seen) if callable(reply) else reply
        if reply is HANG_UP:
            return
        body, headers = reply.body, reply.headers
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json", **headers}
        body = body.encode() if isinstance(body, str) else body
        self.send_response_only(reply.status)
        for name, value in ({"Content-Length": len(body), **headers} if isinstance(body, bytes) else headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in () if self.command == "HEAD" else [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def do_CONNECT(self):
        self.server.seen.append(Seen("CONNECT", self.path, self.headers, b""))
        self.send_response_only(200 if self.server.tunnel_to else 403)
        self.end_headers()
        if self.server.tunnel_to:
            _relay(self.connection, self.server.tunnel_to)

    def log_message(self, *parts):
        pass


class SocksProxy(_Server):
    """Notes the name that it is asked for, and connects to one site whatever that is."""

    def __init__(self, site):
        super().__init__(_SocksHandler)
        self.site = site


class _SocksHandler(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.recv(16)
        self.request.sendall(b"\x05\x00")
        request = self.request.recv(512)
        self.server.seen.append((request[5:-2].decode(), int.from_bytes(request[-2:])))
        self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
        _relay(self.request, self.server.site)


def _relay(client, site):
    with socket.socket() as upstream, selectors.DefaultSelector() as selector, contextlib.suppress(OSError):
        upstream.connect(site.server_address)
        selector.register(client, selectors.EVENT_READ, upstream)
        selector.register(upstream, selectors.EVENT_READ, client)
        while True:
            for key, _ in selector.select():
                if not (data := key.fileobj.recv(65536)):
                    return
                key.data.sendall(data)
