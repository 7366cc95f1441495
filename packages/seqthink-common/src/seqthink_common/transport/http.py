"""Serves many clients over streamable HTTP."""

import asyncio
import contextlib
import socket
import weakref

import anyio
import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seqthink_common.errors import SettingError
from seqthink_common.server.dispatch import Dispatcher
from seqthink_common.server.logs import raw_log
from seqthink_common.server.service import Connection
from seqthink_common.state.addresses import Address
from seqthink_common.transport.endpoint import PATH, Endpoint, Refusal
from seqthink_common.transport.requests import without_lone_surrogates
from seqthink_common.transport.server import Context, build_server

_LARGEST_BODY = 64 * 1024 * 1024
"""Room for the largest argument that a tool accepts."""
_GRACE_SECONDS = 1


def listen(address: Address) -> socket.socket:
    """Open the listening socket. Raises SettingError."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        raise SettingError(f"Cannot listen on {address}: {error.strerror}. Give --http another address.") from error
    # Connections inherit this. asyncio leaves it unset on a socket that it is handed, at 40 ms a reply.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve_http(dispatcher: Dispatcher, endpoint: Endpoint, listener: socket.socket) -> None:
    """Serve until cancelled."""
    sessions = StreamableHTTPSessionManager(
        build_server(dispatcher, _Connections().of), max_request_body_size=_LARGEST_BODY
    )
    config = uvicorn.Config(
        _guarded(sessions.handle_request, endpoint),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = _Uvicorn(config)
    address = Address(endpoint.address.host, listener.getsockname()[1])
    serving = asyncio.create_task(server.serve([listener]))
    try:
        async with sessions.run():
            raw_log.info("%s is serving http://%s%s", dispatcher.program.command, address, PATH)
            await asyncio.shield(serving)
    finally:
        # The sessions end first, because their open streams would hold up the web server's end.
        server.should_exit = True
        with anyio.CancelScope(shield=True):
            await serving


class _Uvicorn(uvicorn.Server):
    def capture_signals(self) -> contextlib.nullcontext[None]:  # type: ignore[override]
        """Signals belong to `lifetime`, which closes the service."""
        return contextlib.nullcontext()


class _Connections:
    """The open connections: one for each handshake session, and a new one for each stateless request.

    The SDK does not say when a session ends. But it keeps one `client_params` object for just as long as the session,
    or the stateless request, lasts; so a connection is tied to the life of that.
    """

    def __init__(self) -> None:
        self._open: dict[int, Connection] = {}

    def of(self, context: Context) -> Connection:
        greeting = context.session.client_params
        if greeting is None:
            return Connection(shares_server=True)
        if id(greeting) not in self._open:
            self._open[id(greeting)] = Connection(shares_server=True)
            weakref.finalize(greeting, self._open.pop, id(greeting))
        return self._open[id(greeting)]


def _guarded(handle: ASGIApp, endpoint: Endpoint) -> ASGIApp:
    """Let through to `handle` only the requests that `endpoint` accepts.

    The SDK's own Host check needs every address listed, which a server bound to all of them cannot do.
    """

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = endpoint.refusal(scope["headers"], arrived_at=scope["server"][0])
        if refusal is None and scope["path"].rstrip("/") != PATH:
            refusal = Refusal(404, f"MCP is served at {PATH}.")
        if refusal is None:
            await handle(scope, _with_mended_body(receive), send)
        else:
            challenge = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
            await JSONResponse({"error": refusal.reason}, refusal.status, challenge)(scope, receive, send)

    return application


def _with_mended_body(receive: Receive) -> Receive:
    """Make `receive` give a request's body in one piece, without the escapes that the SDK's parser refuses."""

    async def receive_whole() -> Message:
        # An escape can lie across two chunks. Past the limit, the SDK refuses what has come so far.
        body = bytearray()
        while True:
            message = await receive()
            if message["type"] != "http.request":
                return message
            body += message.get("body", b"")
            if not message.get("more_body") or len(body) > _LARGEST_BODY:
                return {**message, "body": without_lone_surrogates(bytes(body))}

    return receive_whole
