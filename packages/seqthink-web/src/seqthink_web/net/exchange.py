"""One request and its response, over a connection to an address that has been checked or to a proxy."""

import contextlib
import json
import os
import ssl
from functools import cached_property

import httpx
import socksio
import truststore

from seqthink_common.errors import SettingError
from seqthink_web.net.bodies import ACCEPTED_ENCODINGS, read_body
from seqthink_web.net.faults import network_error
from seqthink_web.net.hosts import IPAddress
from seqthink_web.net.messages import Head, Request, Response
from seqthink_web.net.session import Session
from seqthink_web.net.urls import origin_of


class Exchanger:
    def __init__(self, user_agent: str) -> None:
        self._user_agent = user_agent

    async def exchange(
        self,
        request: Request,
        cookies: httpx.Cookies,
        session: Session | None,
        through: IPAddress | httpx.Proxy,
        connect_seconds: float,
    ) -> Response:
        """Send a request once, with `cookies`, and add the response's to them. Raises SeqthinkError."""
        by_name = httpx.Request(request.method, request.url, headers=self._headers(request), content=request.body)
        cookies.set_cookie_header(by_name)
        extensions: dict[str, object] = {"timeout": {"connect": connect_seconds}}
        place = request.url.netloc.decode()
        if isinstance(through, httpx.Proxy):
            url, proxy = request.url, through
            place += f" through the proxy {through.url.netloc.decode()}"
        else:
            # The socket goes to the address that was checked. Host and the certificate still go by the name.
            url, proxy = request.url.copy_with(host=str(through)), None
            extensions["sni_hostname"] = request.url.raw_host.decode().rstrip(".")
        outgoing = httpx.Request(
            request.method, url, headers=by_name.headers, stream=by_name.stream, extensions=extensions
        )
        try:
            async with (
                self._transport(request, proxy, session) as transport,
                contextlib.aclosing(await transport.handle_async_request(outgoing)) as incoming,
            ):
                incoming.request = by_name  # Cookies belong to the name too.
                cookies.extract_cookies(incoming)
                head = Head(request.url, incoming.status_code, incoming.headers)
                body = b"" if head.is_redirect else await read_body(incoming)
                return Response(head, body)
        except (httpx.TransportError, OSError, socksio.SOCKSError) as error:
            raise network_error(error, place) from error

    def _transport(
        self, request: Request, proxy: httpx.Proxy | None, session: Session | None
    ) -> contextlib.AbstractAsyncContextManager[httpx.AsyncHTTPTransport]:
        """A pool of connections. It closes with the `with` block, unless the session keeps it."""
        if session is None or not session.keeps_connections:
            return self._new_pool(proxy)
        origin = origin_of(request.url)
        if origin not in session.pools:
            session.pools[origin] = self._new_pool(proxy)
        return contextlib.nullcontext(session.pools[origin])

    def _new_pool(self, proxy: httpx.Proxy | None) -> httpx.AsyncHTTPTransport:
        return httpx.AsyncHTTPTransport(verify=self._certificates, proxy=proxy)

    def _headers(self, request: Request) -> httpx.Headers:
        """Our usual headers, and the request's own in place of any of them."""
        headers = httpx.Headers(encoding="utf-8")
        headers["User-Agent"] = self._user_agent
        headers["Accept"] = request.accept
        headers["Accept-Language"] = "en-US,en;q=0.9"
        headers["Accept-Encoding"] = ACCEPTED_ENCODINGS
        if request.body:
            headers["Content-Type"] = _media_type_of(request.body)
        for name, value in request.headers.items():
            headers[name] = value
        return headers

    @cached_property
    def _certificates(self) -> ssl.SSLContext:
        return trusted_certificates()


def trusted_certificates() -> ssl.SSLContext:
    """The system's store, and SSL_CERT_FILE on every system, not only where OpenSSL reads it. Raises SettingError."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    bundle = os.environ.get("SSL_CERT_FILE")
    if bundle:
        try:
            context.load_verify_locations(bundle)
        except OSError as error:
            raise SettingError(f"SSL_CERT_FILE names {bundle}, which cannot be loaded: {error}") from error
    return context


def _media_type_of(body: bytes) -> str:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(json.loads(body), dict | list):
            return "application/json"
    return "text/plain; charset=utf-8"
