"""Fetches an address and converts what comes back."""

import asyncio
import sys
from dataclasses import dataclass, replace

from seqthink_common.errors import ToolError
from seqthink_common.text import one_line
from seqthink_web.browser.renderer import Renderer
from seqthink_web.content.file_view import raw_address
from seqthink_web.content.media import decode, describe_binary, kind_of
from seqthink_web.content.pool import ParserPool
from seqthink_web.documents.document import Document, Download
from seqthink_web.documents.injection import warning_about
from seqthink_web.net.client import Client
from seqthink_web.net.messages import Head, Request, Response
from seqthink_web.net.urls import origin_of, parse_url, without_credentials
from seqthink_web.pages.scripted import ScriptedPages

_HTML_FIRST = "text/html, application/xhtml+xml, */*;q=0.7"
_PROCESSES = 4
_MOST_REFRESHES = 3
_BYTES_PER_PLACE = 200
_LONGEST_ERROR_TEXT = 300


@dataclass(frozen=True)
class Form:
    """Which of the documents that one address can give is wanted."""

    full: bool
    render: bool
    route: str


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
        """Where it was found, in a form that is safe to show."""
        address = without_credentials(self.head.url.copy_with(fragment=None))
        if self.document.route:
            return f"{address}#{self.document.route}"
        return address

    @property
    def size(self) -> int:
        """Roughly the bytes that it takes in memory."""
        places = len(self.document.anchors) + len(self.document.headings) + len(self.document.entries)
        return sys.getsizeof(self.document.text) + _BYTES_PER_PLACE * places


class Downloads:
    def __init__(self, client: Client, chosen_browser: str | None) -> None:
        self._client = client
        self._pool = ParserPool(_PROCESSES)
        self._renderer = Renderer(client, chosen_browser)
        self._scripted = ScriptedPages(client, self._pool, self._renderer)

    async def page(self, first: Request, deadline: float, *, form: Form) -> Resource:
        """Download a page and convert it, following any `<meta>` refresh. Raises SeqthinkError."""
        self._pool.warm_up()
        if not form.full and not form.render:
            file = await self._viewed_file(first, deadline)
            if file:
                return file
        request = replace(first, accept=_HTML_FIRST) if form.render else first
        for _ in range(_MOST_REFRESHES + 1):
            response = await self._client.send(request, deadline)
            head = response.head
            download = Download(str(head.url), response.body, head.media_type, head.charset, form.full)
            if not head.is_success:
                raise await self._failure(head, download, deadline)
            document = await self._pool.convert(download, deadline)
            if not document.moved_to:
                head, document = await self._with_scripts(response, document, form, deadline)
                return Resource(origin_of(first.url), head, document)
            url = parse_url(document.moved_to, head.url)
            request = replace(request, url=url.copy_with(username="", password=""))
        raise ToolError(f"{first.url.host} sent more than {_MOST_REFRESHES} pages in a row that only lead to another.")

    async def as_sent(self, request: Request, deadline: float) -> Resource:
        """Send a request and decode the reply, whatever its status. Raises SeqthinkError."""
        response = await self._client.send(request, deadline)
        document = await asyncio.to_thread(_decoded, response)
        return Resource(origin_of(request.url), response.head, document)

    async def close(self) -> None:
        self._pool.close()
        await self._renderer.close()

    async def _with_scripts(
        self, response: Response, static: Document, form: Form, deadline: float
    ) -> tuple[Head, Document]:
        """The page as its scripts leave it, if that was asked for or is needed. Otherwise `static`."""
        head = response.head
        if form.render and kind_of(response.body, head.media_type, head.charset, head.url.path) == "html":
            return await self._scripted.rendered(response, form.route, deadline, full=form.full)
        return await self._scripted.completed(response, static, form.route, deadline, full=form.full)

    async def _viewed_file(self, view: Request, deadline: float) -> Resource | None:
        """The file behind a code host's page. Without one, the page is read like any other."""
        address = raw_address(str(view.url))
        if not address:
            return None
        try:
            response = await self._client.send(replace(view, url=parse_url(address), accept="*/*"), deadline)
        except ToolError:
            return None
        head = response.head
        if not head.is_success or head.media_type == "text/html":  # These hosts send even an HTML file as plain text.
            return None
        download = Download(str(head.url), response.body, head.media_type, head.charset, is_viewed_file=True)
        return Resource(origin_of(view.url), head, await self._pool.convert(download, deadline))

    async def _failure(self, head: Head, download: Download, deadline: float) -> ToolError:
        """The error for a status that is no success, with the start of what its page says."""
        try:
            error_page = (await self._pool.convert(download, deadline)).text
        except ToolError:
            error_page = ""
        sentences = [f"{without_credentials(head.url)} answered {head.status_line}."]
        wait = head.headers.get("retry-after")
        if wait:
            sentences.append(f"It asks for a wait: Retry-After is {one_line(wait, 40)}.")
        elif head.status in (401, 403):
            sentences.append("It needs a login or turns programs away. fetch can send headers of your own.")
        said = one_line(error_page, _LONGEST_ERROR_TEXT)
        if said:
            sentences += [*warning_about(said, "Its page"), f"Its page says: {said}"]
        return ToolError(" ".join(sentences))


def _decoded(response: Response) -> Document:
    """A body as text, or if it is binary a description of it."""
    head = response.head
    kind = kind_of(response.body, head.media_type, head.charset)
    if kind not in ("pdf", "binary"):
        return Document(decode(response.body, head.media_type, head.charset))
    remark = "The body is binary, so it is described."
    if kind == "pdf":
        remark += " read_webpage gives its text."
    return Document(f"[{describe_binary(response.body, head.media_type)}]", remarks=[remark])
