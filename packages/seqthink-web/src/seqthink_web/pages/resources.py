"""Gets what an address holds, as a page or as it was sent: from memory when that is right, else from the network."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from seqthink_common.errors import ToolError
from seqthink_common.server.service import Call
from seqthink_web.content.sources import is_route
from seqthink_web.net.bodies import LARGEST_BODY
from seqthink_web.net.cache import Cache, lifetime
from seqthink_web.net.client import Client
from seqthink_web.net.messages import Request
from seqthink_web.net.urls import origin_of
from seqthink_web.pages.downloads import Downloads, Form, Resource

PAGE_TYPES = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, text/plain;q=0.8, */*;q=0.7"

_HELD_SECONDS = 900
_HELD_BYTES = 5 * LARGEST_BODY  # Python stores a character in up to four bytes.
_MOST_HELD = 16


class Paging(Cache[Resource]):
    """One client's latest answers, cacheable or not, so that their later pieces come from the same download."""

    def __init__(self) -> None:
        super().__init__(_HELD_BYTES)

    def hold(self, key: bytes, resource: Resource) -> None:
        self.put(key, resource, max(resource.size, _HELD_BYTES // _MOST_HELD), _HELD_SECONDS)


class Resources:
    """In each method, `continues` says that the call asks for a later piece of a reply that it has had."""

    def __init__(self, client: Client, cache_seconds: int, chosen_browser: str | None) -> None:
        self._cache_seconds = cache_seconds
        self._cache: Cache[Resource] = Cache()
        self._downloads = Downloads(client, chosen_browser)

    async def page(
        self, request: Request, call: Call, *, continues: bool, full: bool = False, render: bool = False
    ) -> Resource:
        """The address as a document to read. Raises SeqthinkError."""
        fragment = str(request.url).partition("#")[2]
        form = Form(full, render, route=fragment if is_route(fragment) else "")
        download = partial(self._downloads.page, form=form)
        return await self._get(replace(request, accept=PAGE_TYPES), form, download, call, continues)

    async def as_sent(self, request: Request, call: Call, *, continues: bool) -> Resource:
        """The reply to a request, decoded and no more. Raises SeqthinkError."""
        return await self._get(request, None, self._downloads.as_sent, call, continues)

    async def close(self) -> None:
        await self._downloads.close()

    async def _get(
        self,
        request: Request,
        form: Form | None,
        download: Callable[[Request, float], Awaitable[Resource]],
        call: Call,
        continues: bool,
    ) -> Resource:
        request = replace(request, url=request.url.copy_with(fragment=None))
        key = _key_of(request, form)
        paging = call.connection.state(Paging)
        remembered = self._from_memory(request, key, paging, continues)
        if remembered:
            return remembered
        if continues and request.changes_things:
            raise ToolError(
                f"Nothing was sent: startIndex continues the reply to an earlier, identical {request.method}, and none "
                "is held. Leave startIndex out to send the request, with a larger maxLength to see more at once."
            )
        paging.remove(key)
        try:
            resource = await download(request, call.deadline)
        finally:
            if request.changes_things:  # Even a request that failed may have had its effect.
                origin = origin_of(request.url)
                self._cache.drop(lambda kept: origin in (kept.origin, origin_of(kept.head.url)))
        paging.hold(key, resource)
        if _is_the_same_for_everyone(request) and resource.head.status == 200:
            seconds = lifetime(resource.head.headers.get("cache-control", ""), self._cache_seconds)
            self._cache.put(key, resource, resource.size, seconds)
        return resource

    def _from_memory(self, request: Request, key: bytes, paging: Paging, continues: bool) -> Resource | None:
        """The reply that this client is paging through, else a fresh one from the cache."""
        held = paging.get(key) if continues else None
        if held:
            resource, seconds_held = held
            return replace(resource, age=(resource.age or 0) + seconds_held)
        cached = self._cache.get(key) if _is_the_same_for_everyone(request) else None
        if not cached:
            return None
        resource, age = cached
        resource = replace(resource, age=age)
        paging.hold(key, resource)
        return resource


def _is_the_same_for_everyone(request: Request) -> bool:
    return request.method == "GET" and not request.headers and not request.url.userinfo


def _key_of(request: Request, form: Form | None) -> bytes:
    headers = sorted((name.lower(), value) for name, value in request.headers.items())
    facts = request.method, str(request.url), request.accept, headers, request.body, form
    return hashlib.sha256(ascii(facts).encode()).digest()
