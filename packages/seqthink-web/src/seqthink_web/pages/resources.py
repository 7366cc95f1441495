"""Gets what an address holds, as a page or as it was sent: from memory when that is right, else from the network."""

import asyncio
import hashlib
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from seqthink_common.errors import ToolError
from seqthink_common.server.service import Call
from seqthink_common.text import one_line
from seqthink_web.browser.renderer import Renderer
from seqthink_web.content.converter import Converter
from seqthink_web.content.file_view import raw_address
from seqthink_web.content.media import decode, describe_binary, kind_of
from seqthink_web.content.sources import is_route
from seqthink_web.documents.document import Document, Download
from seqthink_web.documents.injection import warning_about
from seqthink_web.net.bodies import LARGEST_BODY
from seqthink_web.net.cache import Cache, lifetime
from seqthink_web.net.client import Client
from seqthink_web.net.messages import Head, Request, Response
from seqthink_web.net.urls import origin_of, parse_url, without_credentials
from seqthink_web.pages.scripted import ScriptedPages

PAGE_TYPES = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, text/plain;q=0.8, */*;q=0.7"

_HTML_FIRST = "text/html, application/xhtml+xml, */*;q=0.7"
_HELD_SECONDS = 900
_HELD_BYTES = 5 * LARGEST_BODY  # Python stores a character in up to four bytes.
_MOST_HELD = 16
_MOST_REFRESHES = 3
_BYTES_PER_PLACE = 200


@dataclass(frozen=True)
class Resource:
    origin: str
    """Where it was asked for. `head.url` is where it was found."""
    head: Head
    document: Document
    age: int | None = None
    """In seconds, when it came from memory."""

    @property
    def address(self) -> str:
        route = self.document.route
        return without_credentials(self.head.url.copy_with(fragment=None)) + (f"#{route}" if route else "")

    @property
    def fragment(self) -> str:
        """The section that a redirect pointed to."""
        return self.head.url.fragment

    @property
    def size(self) -> int:
        places = len(self.document.anchors) + len(self.document.headings) + len(self.document.entries)
        return sys.getsizeof(self.document.text) + _BYTES_PER_PLACE * places


@dataclass(frozen=True)
class _Form:
    """Which of the documents that one download can give is wanted."""

    full: bool
    render: bool
    route: str


class Paging(Cache[Resource]):
    """One client's latest answers, cacheable or not, so that their later pieces come from the same download."""

    def __init__(self) -> None:
        super().__init__(_HELD_BYTES)

    def hold(self, key: bytes, resource: Resource) -> None:
        self.put(key, resource, max(resource.size, _HELD_BYTES // _MOST_HELD), _HELD_SECONDS)


class Resources:
    def __init__(self, client: Client, cache_seconds: int, chosen_browser: str | None) -> None:
        self._client = client
        self._cache_seconds = cache_seconds
        self._cache: Cache[Resource] = Cache()
        self._converter = Converter()
        self._renderer = Renderer(client, chosen_browser)
        self._scripted = ScriptedPages(client, self._converter, self._renderer)

    async def page(
        self, request: Request, call: Call, *, continues: bool, full: bool = False, render: bool = False
    ) -> Resource:
        fragment = str(request.url).partition("#")[2]
        form = _Form(full, render, route=fragment if is_route(fragment) else "")
        download = partial(self._download_page, form=form)
        return await self._get(replace(request, accept=PAGE_TYPES), download, call, continues, ascii(form).encode())

    async def as_sent(self, request: Request, call: Call, *, continues: bool) -> Resource:
        return await self._get(request, self._download_as_sent, call, continues)

    async def close(self) -> None:
        self._converter.close()
        await self._renderer.close()

    async def _get(
        self,
        request: Request,
        download: Callable[[Request, float], Awaitable[Resource]],
        call: Call,
        continues: bool,
        form: bytes = b"",
    ) -> Resource:
        """`form` tells apart the documents that one request can give."""
        request = replace(request, url=request.url.copy_with(fragment=None))
        key, paging = _key_of(request) + form, call.connection.state(Paging)
        is_shared = request.method == "GET" and not (request.headers or request.url.userinfo)
        if continues and (held := paging.get(key)):
            return replace(held[0], age=(held[0].age or 0) + held[1])
        if is_shared and (cached := self._cache.get(key)):
            resource = replace(cached[0], age=cached[1])
            paging.hold(key, resource)
            return resource
        if continues and request.changes_things:
            raise ToolError(
                f"Nothing was sent: startIndex continues the reply to an earlier, identical {request.method}, and none "
                "is held. Leave startIndex out to send the request, with a larger maxLength to see more at once."
            )
        paging.remove(key)
        try:
            resource = await download(request, call.deadline)
        finally:
            if request.changes_things:
                origin = origin_of(request.url)
                self._cache.drop(lambda kept: origin in (kept.origin, origin_of(kept.head.url)))
        paging.hold(key, resource)
        if is_shared and resource.head.status == 200:
            seconds = lifetime(resource.head.headers.get("cache-control", ""), self._cache_seconds)
            self._cache.put(key, resource, resource.size, seconds)
        return resource

    async def _download_page(self, first: Request, deadline: float, *, form: _Form) -> Resource:
        request, full = replace(first, accept=_HTML_FIRST) if form.render else first, form.full
        self._converter.warm_up()
        if not (full or form.render) and (file := await self._viewed_file(first, deadline)):
            return file
        for _ in range(_MOST_REFRESHES + 1):
            response = await self._client.send(request, deadline)
            head = response.head
            download = Download(str(head.url), response.body, head.media_type, head.charset, full)
            if not head.is_success:
                raise await self._failure(head, download, deadline)
            document = await self._converter.convert(download, deadline)
            if not document.moved_to:
                if form.render and kind_of(response.body, head.media_type, head.charset, head.url.path) == "html":
                    found = await self._scripted.rendered(response, form.route, deadline, full=full)
                else:
                    found = await self._scripted.completed(response, document, form.route, deadline, full=full)
                return Resource(origin_of(first.url), *found)
            url = parse_url(document.moved_to, head.url)
            request = replace(request, url=url.copy_with(username="", password=""))
        raise ToolError(f"{first.url.host} sent more than {_MOST_REFRESHES} pages in a row that only lead to another.")

    async def _viewed_file(self, view: Request, deadline: float) -> Resource | None:
        """The file behind a code host's page. Without one, the page is read like any other."""
        if not (address := raw_address(str(view.url))):
            return None
        try:
            response = await self._client.send(replace(view, url=parse_url(address), accept="*/*"), deadline)
        except ToolError:
            return None
        head = response.head
        if not head.is_success or head.media_type == "text/html":  # These hosts send even an HTML file as plain text.
            return None
        download = Download(str(head.url), response.body, head.media_type, head.charset, is_viewed_file=True)
        return Resource(origin_of(view.url), head, await self._converter.convert(download, deadline))

    async def _failure(self, head: Head, download: Download, deadline: float) -> ToolError:
        try:
            said = one_line((await self._converter.convert(download, deadline)).text, 300)
        except ToolError:
            said = ""
        sentences = [f"{without_credentials(head.url)} answered {head.status_line}."]
        if wait := head.headers.get("retry-after"):
            sentences.append(f"It asks for a wait: Retry-After is {one_line(wait, 40)}.")
        elif head.status in (401, 403):
            sentences.append("It needs a login or turns programs away. fetch can send headers of your own.")
        if said:
            sentences += [*warning_about(said, "Its page"), f"Its page says: {said}"]
        return ToolError(" ".join(sentences))

    async def _download_as_sent(self, request: Request, deadline: float) -> Resource:
        response = await self._client.send(request, deadline)
        return Resource(origin_of(request.url), response.head, await asyncio.to_thread(_as_sent, response))


def _as_sent(response: Response) -> Document:
    media_type, charset = response.head.media_type, response.head.charset
    kind = kind_of(response.body, media_type, charset)
    if kind in ("pdf", "binary"):
        remark = "The body is binary, so it is described." + (" read_webpage gives its text." if kind == "pdf" else "")
        return Document(f"[{describe_binary(response.body, media_type)}]", remarks=[remark])
    return Document(decode(response.body, media_type, charset))


def _key_of(request: Request) -> bytes:
    headers = sorted((name.lower(), value) for name, value in request.headers.items())
    facts = request.method, str(request.url), request.accept, headers, request.body
    return hashlib.sha256(ascii(facts).encode()).digest()
