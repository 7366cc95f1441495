"""Requests files from one host. It obeys robots.txt, and sends a few at a time over connections that stay open."""

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncIterator, Mapping
from typing import TYPE_CHECKING

import httpx

from seqthink_common.errors import ToolError
from seqthink_web.net.client import Client
from seqthink_web.net.messages import Request, Response
from seqthink_web.net.retries import usual_advice
from seqthink_web.net.session import Session

if TYPE_CHECKING:
    from protego import Protego

ROBOT_NAME = "seqthink-web"
MOST_IN_FLIGHT = 4
INTERVAL_SECONDS = 0.1

_ACCEPT = "text/html, application/xhtml+xml, text/markdown;q=0.9, */*;q=0.7"
_REQUEST_SECONDS = 30
_RULES_SECONDS = 3600
_LONGEST_RULES = 512 * 1024
_LONGEST_WAIT = 3600
_AGENT_LINE = re.compile(r"(?P<field>user[- ]?agent[ \t]*:?[ \t]*)(?P<name>[\w*-]+)[^\r\n]*", re.IGNORECASE)


class Forbidden(ToolError):
    """The site's robots.txt forbids the request."""


class Host:
    def __init__(self, origin: str, client: Client, user_agent: str) -> None:
        self._origin = origin
        self._client = client
        self._identity = {"User-Agent": user_agent}
        self._session = Session(INTERVAL_SECONDS, keeps_connections=True)
        self._room = asyncio.Semaphore(MOST_IN_FLIGHT)
        self._users = 0
        self._rules: Protego | None = None
        self._rules_read_at = 0.0
        self._reading_rules = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Keep connections open for as long as any of these blocks lasts."""
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            if not self._users:
                await self._session.close()

    async def get(self, url: httpx.URL, headers: Mapping[str, str]) -> Response:
        """Request a file. No redirect is followed, since robots.txt may forbid where it leads. Raises SeqthinkError."""
        rules = await self._current_rules()
        if not rules.can_fetch(str(url), ROBOT_NAME):
            raise Forbidden(f"The robots.txt of {url.host} forbids programs to crawl {url.path}.")
        request = Request(url, accept=_ACCEPT, headers={**self._identity, **headers}, follows_redirects=False)
        return await self._send(request)

    async def sitemaps(self) -> list[str]:
        """The sitemaps that robots.txt names. Raises SeqthinkError."""
        rules = await self._current_rules()
        return list(rules.sitemaps)

    async def _send(self, request: Request) -> Response:
        async with self._room:
            deadline = time.monotonic() + _REQUEST_SECONDS + self._session.pace.longest_wait(MOST_IN_FLIGHT)
            return await self._client.send(request, deadline, self._advice, self._session)

    def _advice(self, response: Response) -> float | None:
        """The wait before a request is sent again. One that the server asks of one request holds for all."""
        wait = usual_advice(response)
        if wait:
            self._session.pace.pause(min(wait, _LONGEST_WAIT))
        return wait

    async def _current_rules(self) -> "Protego":
        async with self._reading_rules:
            if self._rules is None or time.time() - self._rules_read_at > _RULES_SECONDS:
                self._rules = await asyncio.to_thread(_parse_rules, await self._robots_text())
                self._rules_read_at = time.time()
                delay = self._rules.crawl_delay(ROBOT_NAME) or 0
                self._session.pace.set_interval(min(max(INTERVAL_SECONDS, delay), _LONGEST_WAIT))
            return self._rules

    async def _robots_text(self) -> str:
        """Fetch robots.txt. By RFC 9309 a missing one allows everything, and one that the server fails at, nothing."""
        response = await self._send(Request(httpx.URL(f"{self._origin}/robots.txt"), headers=self._identity))
        head = response.head
        if head.status >= 500 or head.status == 429:
            raise ToolError(f"{head.url} answered {head.status_line}, so the site may not be crawled now. Try later.")
        if not head.is_success:
            return ""
        return response.body[:_LONGEST_RULES].decode("utf-8-sig", "replace")


def _parse_rules(robots_text: str) -> "Protego":
    """Parse robots.txt. Protego gives us any group whose name only begins ours, so other robots are renamed first."""
    from protego import Protego

    return Protego.parse("\n".join(map(_with_exact_name, robots_text.splitlines())))


def _with_exact_name(line: str) -> str:
    """A line of robots.txt in which a robot is named `*`, as we are, or as nobody is.

    >>> _with_exact_name("User-agent: seq"), _with_exact_name("User-agent: Seqthink-Web/1.0")
    ('User-agent: another-robot', 'User-agent: seqthink-web')
    """
    agent = _AGENT_LINE.match(line.strip())
    if not agent:
        return line
    name = agent["name"].lower()
    return agent["field"] + (name if name in ("*", ROBOT_NAME) else "another-robot")
