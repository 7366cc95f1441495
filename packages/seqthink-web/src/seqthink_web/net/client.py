"""Sends a request: checks each hop, follows redirects, retries, and ends at the deadline."""

import asyncio
import contextlib
import time
from dataclasses import replace
from functools import partial

import httpx

from seqthink_common.errors import ToolError
from seqthink_web.net.exchange import Exchanger
from seqthink_web.net.faults import NetworkError
from seqthink_web.net.guard import Guard
from seqthink_web.net.messages import Request, Response
from seqthink_web.net.proxies import Proxies
from seqthink_web.net.redirects import redirected, with_basic_authorization
from seqthink_web.net.retries import RetryAdvice, usual_advice, with_retries
from seqthink_web.net.session import Session
from seqthink_web.net.urls import origin_of

MOST_REDIRECTS = 10

_CONNECT_SECONDS = 12
_CONNECT_SECONDS_WITH_AN_ALTERNATIVE = 4


class Client:
    def __init__(self, guard: Guard, user_agent: str) -> None:
        self._guard = guard
        self._proxies = Proxies()
        self._exchanger = Exchanger(user_agent)

    async def send(
        self, request: Request, deadline: float, advice: RetryAdvice = usual_advice, session: Session | None = None
    ) -> Response:
        """The final response, whatever its status. `deadline` is on the monotonic clock. Raises SeqthinkError."""
        allowance = deadline - time.monotonic()
        caution = ""
        if request.changes_things and not request.to_provider:
            caution = " The request may have taken effect: check before you repeat it."
        try:
            async with asyncio.timeout(allowance):
                return await self._follow(request, deadline, advice, session)
        except TimeoutError:
            message = f"{request.url.host} did not finish answering within {max(allowance, 0):.0f} seconds."
            raise ToolError(message + caution) from None
        except NetworkError as error:
            raise ToolError(f"{error}{caution if error.sent else ''}") from error

    async def check(self, url: httpx.URL) -> None:
        """Raise SeqthinkError if the guard refuses this address. Being offline is no refusal."""
        with contextlib.suppress(NetworkError):
            await self._guard.addresses_for(url, proxied=bool(self._proxies.for_url(url)))

    async def _follow(self, first: Request, deadline: float, advice: RetryAdvice, session: Session | None) -> Response:
        """Send a request, and then each that a redirect leads to."""
        cookies = httpx.Cookies()  # Some sites redirect until they get theirs back. They last for this call.

        async def send_hop(request: Request) -> Response:
            attempt = partial(self._attempt_in_turn, request, cookies, session)
            return await with_retries(attempt, request, advice, deadline)

        request = with_basic_authorization(first)
        response = await send_hop(request)
        if not request.follows_redirects:
            return response
        has_withheld_headers = False
        for _ in range(MOST_REDIRECTS):
            if not response.head.is_redirect:
                break
            status = response.head.status
            try:
                following = redirected(request, response.head)
                response = await send_hop(following)
            except ToolError as error:
                raise ToolError(f"{first.url.host} answered with a redirect (HTTP {status}). {error}") from error
            if request.headers and origin_of(request.url) != origin_of(following.url):
                has_withheld_headers = True
            request = following
        if response.head.is_redirect:
            raise ToolError(f"{first.url.host} redirected more than {MOST_REDIRECTS} times.")
        return replace(response, head=replace(response.head, withheld_headers=has_withheld_headers))

    async def _attempt_in_turn(self, request: Request, cookies: httpx.Cookies, session: Session | None) -> Response:
        """One attempt, at the session's pace."""
        if session is None:
            return await self._attempt(request, cookies, None)
        started = await session.pace.wait_turn()
        response = await self._attempt(request, cookies, session)
        if response.head.status == 429:
            session.pace.slow_down(started)
        return response

    async def _attempt(self, request: Request, cookies: httpx.Cookies, session: Session | None) -> Response:
        """Go through the proxy, or try the host's addresses in turn until one can be reached."""
        exchange = self._exchanger.exchange
        proxy = self._proxies.for_url(request.url)
        addresses = await self._guard.addresses_for(request.url, proxied=bool(proxy), trusted=request.to_provider)
        if proxy:
            return await exchange(request, cookies, session, proxy, _CONNECT_SECONDS)
        *earlier, last = addresses
        for address in earlier:
            try:
                return await exchange(request, cookies, session, address, _CONNECT_SECONDS_WITH_AN_ALTERNATIVE)
            except NetworkError as error:
                if error.sent or not error.transient:
                    raise
        return await exchange(request, cookies, session, last, _CONNECT_SECONDS)
