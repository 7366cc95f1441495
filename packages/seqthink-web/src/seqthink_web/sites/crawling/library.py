"""Finds the site that an address is on, and keeps a crawler for each site in use."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import NamedTuple

import httpx

from seqthink_common.errors import ToolError
from seqthink_web.net.cache import Cache
from seqthink_web.net.client import MOST_REDIRECTS, Client
from seqthink_web.net.messages import Response
from seqthink_web.net.urls import origin_of, parse_url, without_credentials
from seqthink_web.sites.addresses.scope import Scope, is_edition
from seqthink_web.sites.crawling.crawler import Crawler, Limits, download_of
from seqthink_web.sites.crawling.host import Forbidden, Host
from seqthink_web.sites.parsing.parsers import Parsers
from seqthink_web.sites.parsing.records import Content, Kind
from seqthink_web.sites.store.frontier import Target
from seqthink_web.sites.store.index import Index, index_path, note_start, scope_from
from seqthink_web.sites.store.writer import Writer

_MOST_OPEN = 8
_MOST_PARENTS = 4
_LISTINGS_OF_A_SITE = (Kind.SPHINX, Kind.MKDOCS, Kind.LLMS, Kind.LLMS_FULL, Kind.SITEMAP)
_LISTINGS_OF_A_HOST = (Kind.LLMS, Kind.LLMS_FULL, Kind.SITEMAP)


class _MissingError(ToolError):
    """There is no page at the address."""


class _FirstPage(NamedTuple):
    response: Response
    scope: Scope
    content: Content


class Library:
    def __init__(self, client: Client, user_agent: str, folder: Path, limits: Limits) -> None:
        self._client = client
        self._user_agent = user_agent
        self._folder = folder
        self._limits = limits
        self._parsers = Parsers()
        self._hosts: dict[str, Host] = {}
        self._crawlers: dict[str, Crawler] = {}
        """By the site's root. The one that was used longest ago is first."""
        self._detours: Cache[Scope] = Cache()
        """The sites of addresses that led elsewhere, which they may not do for long."""

    @contextlib.asynccontextmanager
    async def site_of(self, url: httpx.URL, deadline: float) -> AsyncIterator[Crawler]:
        """The crawler for the site that `url` is on. A new site's first page is read. Raises SeqthinkError."""
        await self._client.check(url)  # What another process indexed is no way round the guard.
        # What the first page needs is held on to, so that the crawl finds its processes and connections ready.
        async with contextlib.AsyncExitStack() as held:
            scope = await self._known_scope(url)
            if scope:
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
        """The scope that an earlier search from this address found, if its index is still there."""
        detour = self._detours.get(str(url))
        if detour:
            scope, _age = detour
            return scope if index_path(self._folder, scope.root).exists() else None
        as_a_folder = url.copy_with(path=f"{url.path.rstrip('/')}/")
        for folder in _folders_above(as_a_folder):
            path = index_path(self._folder, str(folder))
            if not path.exists():
                continue
            with contextlib.closing(Index(path)) as index:
                stored = await index.read(scope_from, str(url))
            if stored:
                return stored
        return None

    async def _discover(self, url: httpx.URL, held: contextlib.AsyncExitStack) -> Crawler:
        """Read the page at `url`, and begin or extend the index of its site with it."""
        response, scope, content = await self._nearest_page(url, held)
        address = str(response.head.url)
        crawler = await self._crawler(scope)
        crawler.start = address
        sitemaps = await self._host(scope.origin).sitemaps()
        target = await crawler.write(lambda writer: _seed(writer, scope, address, sitemaps))
        if target:
            await crawler.keep(target, response, content)
        await crawler.index.write(note_start, address, scope)
        self._detours.put(str(url), scope, 0, self._limits.fresh_seconds)
        await asyncio.to_thread(crawler.index.make_room)
        return crawler

    async def _nearest_page(self, url: httpx.URL, held: contextlib.AsyncExitStack) -> _FirstPage:
        """The page at `url`. A model guesses addresses, and a folder above a missing page still tells the site."""
        errors: list[ToolError] = []
        parents = [folder for folder in _folders_above(url) if folder != url]
        for candidate in [url, *parents[:_MOST_PARENTS]]:
            try:
                return await self._follow(candidate, held)
            except (_MissingError, Forbidden) as error:
                errors.append(error)
            if is_edition(candidate.path.rstrip("/").rpartition("/")[2]):
                break  # Further up is another version, which was not asked for.
        if isinstance(errors[0], Forbidden):
            raise ToolError(f"{errors[0]} read_webpage can still read single pages.")
        raise ToolError(f"{errors[0]} Check the address.")

    async def _follow(self, url: httpx.URL, held: contextlib.AsyncExitStack) -> _FirstPage:
        """The page that `url` leads to, through redirects and refreshes, on any host."""
        for _ in range(MOST_REDIRECTS):
            host = self._host(origin_of(url))
            await held.enter_async_context(host.connected())
            response = await host.get(url, {})
            head = response.head
            if head.is_redirect:
                location = head.headers["location"]
            elif head.is_success:
                scope, content = await self._parsers.survey(download_of(response))
                if not content.moved_to:
                    return _FirstPage(response, scope, content)
                location = content.moved_to
            else:
                error_type = _MissingError if head.status in (403, 404, 410) else ToolError
                raise error_type(f"{without_credentials(url)} answered {head.status_line}.")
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
        if len(self._crawlers) > _MOST_OPEN:
            oldest = self._crawlers.pop(next(iter(self._crawlers)))
            await oldest.close()  # It goes on at its next search.
        return crawler


def _seed(writer: Writer, scope: Scope, address: str, sitemaps: list[str]) -> Target | None:
    """Add the listings that a site may have, its front page, and the page at `address`, which is returned."""
    for kind in _LISTINGS_OF_A_SITE:
        writer.add(scope.folder + kind, depth=0, kind=kind)
    if address.endswith(".md"):  # It may be docsify's.
        writer.add(scope.folder + Kind.SIDEBAR, depth=0, kind=Kind.SIDEBAR)
    for kind in _LISTINGS_OF_A_HOST:
        writer.add(f"{scope.origin}/{kind}", depth=0, kind=kind)
    for path in scope.paths_on_this_host(sitemaps):
        writer.add(scope.origin + path, depth=1, kind=Kind.SITEMAP)
    target = None
    page_address = scope.page_address(address)
    if page_address:
        page = writer.add(page_address, depth=0)
        target = Target(page, page_address, Kind.PAGE, depth=0) if page else None
    writer.add(scope.root, depth=0)
    return target


def _folders_above(url: httpx.URL) -> Iterator[httpx.URL]:
    """The folders that an address is in, the deepest first."""
    path = url.raw_path.partition(b"?")[0]
    for slash in reversed(list(re.finditer(b"/", path))):
        yield url.copy_with(raw_path=path[: slash.end()])
