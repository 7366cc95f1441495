"""Finds the site that an address is on, and keeps a crawler for each site in use."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

import httpx

from seqthink_common.errors import ToolError
from seqthink_web.net.cache import Cache
from seqthink_web.net.client import MOST_REDIRECTS, Client
from seqthink_web.net.messages import Response
from seqthink_web.net.urls import origin_of, parse_url, without_credentials
from seqthink_web.sites.crawler import Crawler, Limits, download_of
from seqthink_web.sites.frontier import Target
from seqthink_web.sites.host import Forbidden, Host
from seqthink_web.sites.index import Index, index_path, note_start, scope_from
from seqthink_web.sites.parsers import Parsers
from seqthink_web.sites.records import Content, Kind
from seqthink_web.sites.scope import Scope, is_edition
from seqthink_web.sites.writer import Writer

_MOST_OPEN = 8
_MOST_PARENTS = 4
_LISTINGS = (Kind.SPHINX, Kind.MKDOCS, Kind.LLMS, Kind.LLMS_FULL, Kind.SITEMAP)
_LISTINGS_OF_A_HOST = (Kind.LLMS, Kind.LLMS_FULL, Kind.SITEMAP)


class _MissingError(ToolError):
    """There is no page at the address."""


class Library:
    def __init__(self, client: Client, user_agent: str, folder: Path, limits: Limits) -> None:
        self._client = client
        self._user_agent = user_agent
        self._folder = folder
        self._limits = limits
        self._parsers = Parsers()
        self._hosts: dict[str, Host] = {}
        self._crawlers: dict[str, Crawler] = {}
        self._detours: Cache[Scope] = Cache()
        """The sites of addresses that led elsewhere, which they may not do for long."""

    @contextlib.asynccontextmanager
    async def site_of(self, url: httpx.URL, deadline: float) -> AsyncIterator[Crawler]:
        """Raises SeqthinkError."""
        await self._client.check(url)  # What another process indexed is no way round the guard.
        async with contextlib.AsyncExitStack() as held:
            if scope := await self._known_scope(url):
                crawler = await self._crawler(scope)
            else:
                held.enter_context(self._parsers.in_use())
                try:
                    async with asyncio.timeout_at(deadline):
                        crawler = await self._discover(url, held)
                except TimeoutError:
                    raise ToolError(f"{url.host} did not answer in time, or asked for a long wait.") from None
            crawler.index.note_use()
            yield crawler

    async def close(self) -> None:
        await asyncio.gather(*(crawler.close() for crawler in self._crawlers.values()))

    async def _known_scope(self, url: httpx.URL) -> Scope | None:
        if detour := self._detours.get(str(url)):
            return detour[0] if index_path(self._folder, detour[0].root).exists() else None
        for folder in _folders_above(url.copy_with(path=f"{url.path.rstrip('/')}/")):
            if (path := index_path(self._folder, str(folder))).exists():
                with contextlib.closing(Index(path)) as index:
                    if scope := await index.read(scope_from, str(url)):
                        return scope
        return None

    async def _discover(self, url: httpx.URL, held: contextlib.AsyncExitStack) -> Crawler:
        response, scope, content = await self._nearest_page(url, held)
        crawler = await self._crawler(scope)
        crawler.start = address = str(response.head.url)
        named = await self._host(scope.origin).sitemaps()
        sitemaps = [scope.origin + parts.path for parts in map(scope.on_this_host, named) if parts]

        def seed(writer: Writer) -> int | None:
            for kind in [*_LISTINGS, Kind.SIDEBAR] if address.endswith(".md") else _LISTINGS:
                writer.add(scope.origin + scope.prefix + kind, 0, kind)
            for kind in _LISTINGS_OF_A_HOST:
                writer.add(f"{scope.origin}/{kind}", 0, kind)
            for sitemap in sitemaps:
                writer.add(sitemap, 1, Kind.SITEMAP)
            page = scope.page_address(address)
            number = writer.add(page, 0) if page else None
            writer.add(scope.root, 0)
            return number

        if page := await crawler.write(seed):
            await crawler.keep(Target(page, scope.page_address(address) or address, Kind.PAGE, 0), response, content)
        await crawler.index.write(note_start, address, scope)
        self._detours.put(str(url), scope, 0, self._limits.fresh_seconds)
        await asyncio.to_thread(crawler.index.make_room)
        return crawler

    async def _nearest_page(self, url: httpx.URL, held: contextlib.AsyncExitStack) -> tuple[Response, Scope, Content]:
        """A model guesses addresses. Where there is no such page, a folder above it still tells which site is meant."""
        errors: list[ToolError] = []
        parents = [folder for folder in _folders_above(url) if folder != url]
        for candidate in [url, *parents[:_MOST_PARENTS]]:
            try:
                return await self._follow(candidate, held)
            except (_MissingError, Forbidden) as error:
                errors.append(error)
            if _names_an_edition(candidate):
                break  # Further up is another version, which was not asked for.
        advice = (
            "read_webpage can still read single pages." if isinstance(errors[0], Forbidden) else "Check the address."
        )
        raise ToolError(f"{errors[0]} {advice}")

    async def _follow(self, url: httpx.URL, held: contextlib.AsyncExitStack) -> tuple[Response, Scope, Content]:
        for _ in range(MOST_REDIRECTS):
            host = self._host(origin_of(url))
            await held.enter_async_context(host.connected())
            response = await host.get(url, {})
            head = response.head
            if head.is_redirect:
                location = head.headers["location"]
            elif not head.is_success:
                kind = _MissingError if head.status in (403, 404, 410) else ToolError
                raise kind(f"{without_credentials(url)} answered {head.status_line}.")
            else:
                scope, content = await self._parsers.survey(download_of(response))
                if not content.moved_to:
                    return response, scope, content
                location = content.moved_to
            url = parse_url(location, url).copy_with(username="", password="", fragment=None)
        raise ToolError(f"{url.host} redirected more than {MOST_REDIRECTS} times.")

    def _host(self, origin: str) -> Host:
        if origin not in self._hosts:
            self._hosts[origin] = Host(origin, self._client, self._user_agent)
        return self._hosts[origin]

    async def _crawler(self, scope: Scope) -> Crawler:
        crawler = self._crawlers.pop(scope.root, None)
        if crawler is None:
            index = Index(index_path(self._folder, scope.root))
            crawler = Crawler(scope, index, self._host(scope.origin), self._parsers, self._limits)
        self._crawlers[scope.root] = crawler
        if len(self._crawlers) > _MOST_OPEN:  # The one that was used longest ago goes on at its next search.
            await self._crawlers.pop(next(iter(self._crawlers))).close()
        return crawler


def _folders_above(url: httpx.URL) -> Iterator[httpx.URL]:
    """The deepest first."""
    path = url.raw_path.partition(b"?")[0]
    for slash in reversed(list(re.finditer(b"/", path))):
        yield url.copy_with(raw_path=path[: slash.end()])


def _names_an_edition(url: httpx.URL) -> bool:
    return is_edition(url.path.rstrip("/").rpartition("/")[2])
