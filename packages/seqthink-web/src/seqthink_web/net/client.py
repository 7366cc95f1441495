"""Sends a request: checks each hop, follows redirects, retries, and ends at the deadline."""

import asyncio
import base64
import contextlib
import json
import os
import ssl
import time
from dataclasses import replace
from functools import cached_property, partial

import httpx
import socksio
import truststore

from seqthink_common.errors import SettingError, ToolError
from seqthink_web.net.bodies import ACCEPTED_ENCODINGS, read_body
from seqthink_web.net.faults import NetworkError, network_error
from seqthink_web.net.guard import Guard
from seqthink_web.net.hosts import IPAddress
from seqthink_web.net.messages import Head, Request, Response
from seqthink_web.net.proxies import Proxies
from seqthink_web.net.retries import RetryAdvice, usual_advice, with_retries
from seqthink_web.net.session import Session
from seqthink_web.net.urls import origin_of, parse_url

MOST_REDIRECTS = 10

_CONNECT_SECONDS = 12
_CONNECT_SECONDS_WITH_AN_ALTERNATIVE = 4


class Client:
    def __init__(self, guard: Guard, user_agent: str) -> None:
        self._guard = guard
        self._user_agent = user_agent
        self._proxies = Proxies()

    async def send(
        self, request: Request, deadline: float, advice: RetryAdvice = usual_advice, session: Session | None = None
    ) -> Response:
        """The final response, whatever its status. Raises SeqthinkError."""
        allowance = deadline - time.monotonic()
        caution = " The request may have taken effect: check before you repeat it."
        caution = caution if request.changes_things and not request.to_provider else ""
        try:
            async with asyncio.timeout(allowance):
                return await self._follow(request, deadline, advice, session)
        except TimeoutError:
            message = f"{request.url.host} did not finish answering within {max(allowance, 0):.0f} seconds."
            raise ToolError(message + caution) from None
        except NetworkError as error:
            raise ToolError(f"{error}{caution if error.sent else ''}") from error

    async def check(self, url: httpx.URL) -> None:
        """Raises SeqthinkError if the guard refuses this address. Being offline is no refusal."""
        with contextlib.suppress(NetworkError):
            await self._guard.addresses_for(url, proxied=bool(self._proxies.for_url(url)))

    async def _follow(self, first: Request, deadline: float, advice: RetryAdvice, session: Session | None) -> Response:
        request = _with_basic_authorization(first)
        withheld = False
        cookies = httpx.Cookies()  # Some sites redirect until they get theirs back. They last for this call.
        attempt = partial(self._attempt_in_turn, session, cookies)
        response = await with_retries(partial(attempt, request), request, advice, deadline)
        if not request.follows_redirects:
            return response
        for _ in range(MOST_REDIRECTS):
            if not response.head.is_redirect:
                break
            status = response.head.status
            try:
                previous, request = request, _redirected(request, response.head)
                withheld |= bool(previous.headers) and origin_of(previous.url) != origin_of(request.url)
                response = await with_retries(partial(attempt, request), request, advice, deadline)
            except ToolError as error:
                raise ToolError(f"{first.url.host} answered with a redirect (HTTP {status}). {error}") from error
        if response.head.is_redirect:
            raise ToolError(f"{first.url.host} redirected more than {MOST_REDIRECTS} times.")
        return replace(response, head=replace(response.head, withheld_headers=withheld))

    async def _attempt_in_turn(self, session: Session | None, cookies: httpx.Cookies, request: Request) -> Response:
        if session is None:
            return await self._attempt(request, cookies, None)
        started = await session.pace.wait_turn()
        response = await self._attempt(request, cookies, session)
        if response.head.status == 429:
            session.pace.slow_down(started)
        return response

    async def _attempt(self, request: Request, cookies: httpx.Cookies, session: Session | None) -> Response:
        proxy = self._proxies.for_url(request.url)
        addresses = await self._guard.addresses_for(request.url, proxied=bool(proxy), trusted=request.to_provider)
        for address in addresses[:-1]:
            try:
                return await self._exchange(request, cookies, session, address, _CONNECT_SECONDS_WITH_AN_ALTERNATIVE)
            except NetworkError as error:
                if error.sent or not error.transient:
                    raise
        return await self._exchange(request, cookies, session, proxy or addresses[-1], _CONNECT_SECONDS)

    async def _exchange(
        self,
        request: Request,
        cookies: httpx.Cookies,
        session: Session | None,
        through: IPAddress | httpx.Proxy,
        connect_seconds: float,
    ) -> Response:
        named = httpx.Request(request.method, request.url, headers=self._headers(request), content=request.body)
        cookies.set_cookie_header(named)
        extensions: dict[str, object] = {"timeout": {"connect": connect_seconds}}
        place, url, proxy = request.url.netloc.decode(), request.url, None
        if isinstance(through, httpx.Proxy):
            place, proxy = f"{place} through the proxy {through.url.netloc.decode()}", through
        else:
            # The socket goes to the address that was checked. Host and the certificate still go by the name.
            url, extensions["sni_hostname"] = url.copy_with(host=str(through)), url.raw_host.decode().rstrip(".")
        outgoing = httpx.Request(request.method, url, headers=named.headers, stream=named.stream, extensions=extensions)
        try:
            async with (
                self._transport(request, proxy, session) as transport,
                contextlib.aclosing(await transport.handle_async_request(outgoing)) as incoming,
            ):
                incoming.request = named
                cookies.extract_cookies(incoming)
                head = Head(request.url, incoming.status_code, incoming.headers)
                return Response(head, b"" if head.is_redirect else await read_body(incoming))
        except (httpx.TransportError, OSError, socksio.SOCKSError) as error:
            raise network_error(error, place) from error

    def _transport(
        self, request: Request, proxy: httpx.Proxy | None, session: Session | None
    ) -> contextlib.AbstractAsyncContextManager[httpx.AsyncHTTPTransport]:
        new_pool = partial(httpx.AsyncHTTPTransport, verify=self._certificates, proxy=proxy)
        if session is None or not session.keeps_connections:
            return new_pool()
        origin = origin_of(request.url)
        if origin not in session.pools:
            session.pools[origin] = new_pool()
        return contextlib.nullcontext(session.pools[origin])

    def _headers(self, request: Request) -> httpx.Headers:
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
    if bundle := os.environ.get("SSL_CERT_FILE"):
        try:
            context.load_verify_locations(bundle)
        except OSError as error:
            raise SettingError(f"SSL_CERT_FILE names {bundle}, which cannot be loaded: {error}") from error
    return context


def _redirected(request: Request, head: Head) -> Request:
    url = parse_url(head.headers["location"], request.url).copy_with(username="", password="")
    request = replace(request, url=url)
    if origin_of(url) != origin_of(head.url):
        if request.to_provider:
            raise ToolError(f"It leads to {origin_of(url)}, and a search never leaves the configured address.")
        request = replace(request, headers={})
    if (head.status == 303 and request.method != "HEAD") or (head.status in (301, 302) and request.method == "POST"):
        headers = {name: value for name, value in request.headers.items() if not name.lower().startswith("content-")}
        request = replace(request, method="GET", body=None, headers=headers)
    return request


def _with_basic_authorization(request: Request) -> Request:
    """Credentials in the address become a header, which then stays at its origin like any other."""
    url = request.url
    if not url.userinfo:
        return request
    token = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    headers = {"Authorization": f"Basic {token}", **request.headers}
    return replace(request, url=url.copy_with(username="", password=""), headers=headers)


def _media_type_of(body: bytes) -> str:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(json.loads(body), dict | list):
            return "application/json"
    return "text/plain; charset=utf-8"
