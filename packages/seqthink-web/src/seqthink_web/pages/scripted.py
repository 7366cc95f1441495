"""Reads a page whose text comes from its scripts: from the file that they would show, else in a browser."""

import contextlib
from dataclasses import replace

from seqthink_common.errors import SeqthinkError, ToolError
from seqthink_common.text import shorten
from seqthink_web.browser.installed import NoBrowser
from seqthink_web.browser.renderer import Renderer
from seqthink_web.content.media import decode
from seqthink_web.content.pool import ParserPool
from seqthink_web.content.sources import api_file, docsify_file, swagger_initializer
from seqthink_web.documents.document import Document, Download
from seqthink_web.net.client import Client
from seqthink_web.net.messages import Head, Request, Response
from seqthink_web.net.urls import parse_url, without_credentials

# The most that a page has if it is only a shell around a viewer.
_SHELL_TEXT = 1_000
_SHELL_BYTES = 500_000


class ScriptedPages:
    """Its methods also return the head of the page that was read, since a script may lead to another."""

    def __init__(self, client: Client, pool: ParserPool, renderer: Renderer) -> None:
        self._client = client
        self._pool = pool
        self._renderer = renderer

    async def completed(
        self, page: Response, static: Document, route: str, deadline: float, *, full: bool
    ) -> tuple[Head, Document]:
        """The page with whatever text it lacks without scripts. `static` is usually all. Raises SeqthinkError."""
        may_be_shell = len(static.text) < _SHELL_TEXT and len(page.body) < _SHELL_BYTES and not static.is_verbatim
        if may_be_shell:
            with contextlib.suppress(SeqthinkError, ValueError):  # The browser may still find the file.
                source = await self._shown_file(page, route, deadline)
                if source:
                    return page.head, source
        if not static.needs_scripts:
            return page.head, static
        try:
            return await self.rendered(page, route, deadline, full=full, prefers_source=True)
        except (NoBrowser, ToolError) as error:
            if static.text:
                return page.head, replace(static, remarks=[*static.remarks, str(error)])
            raise ToolError(
                f"The page needs JavaScript: it has no text of its own. {error} "
                "Look for a static, Markdown or API form of it."
            ) from error

    async def rendered(
        self, page: Response, route: str, deadline: float, *, full: bool, prefers_source: bool = False
    ) -> tuple[Head, Document]:
        """The page as a browser shows it, or with `prefers_source` any OpenAPI file it loads. Raises SeqthinkError."""
        rendered = await self._renderer.render(page, route, deadline)
        head = rendered.head
        if not head.is_success:
            raise ToolError(f"Its script leads to {without_credentials(head.url)}, which answered {head.status_line}.")
        if prefers_source and rendered.api_file:
            return head, await self._read_file(rendered.api_file, deadline)
        download = Download(str(head.url), rendered.html.encode(), "text/html", "utf-8", full, is_rendered=True)
        document = await self._pool.convert(download, deadline)
        if not document.text:
            _how_it_was_read, *troubles = rendered.remarks
            raise ToolError(" ".join(["It stayed empty in a browser too.", *troubles]))
        return head, replace(document, remarks=[*rendered.remarks, *document.remarks], route=route)

    async def _shown_file(self, page: Response, route: str, deadline: float) -> Document | None:
        """The file that docsify, Swagger UI or Redoc would show on this page. Raises SeqthinkError."""
        url = str(page.head.url)
        html = _text_of(page)
        address = docsify_file(html, url, route)
        if address:
            file = await self._download(address, deadline)
            return replace(await self._read_file(file, deadline, "text/markdown"), route=route)
        address = api_file(html, url)
        initializer = swagger_initializer(html, url)
        if initializer and not address:
            address = api_file(_text_of(await self._download(initializer, deadline)), url)
        if not address:
            return None
        return await self._read_file(await self._download(address, deadline), deadline)

    async def _download(self, address: str, deadline: float) -> Response:
        url = parse_url(address).copy_with(username="", password="")
        response = await self._client.send(Request(url), deadline)
        is_a_page = response.body[:100].lstrip().lower().startswith((b"<!doctype", b"<html"))
        if not response.head.is_success or is_a_page:  # Such sites answer any address with their one page.
            raise ToolError("There is no such file.")
        return response

    async def _read_file(self, file: Response, deadline: float, media_type: str = "text/plain") -> Document:
        download = Download(str(file.head.url), file.body, media_type, file.head.charset)
        document = await self._pool.convert(download, deadline)
        remark = f"This is the file that the page's script shows: {shorten(without_credentials(file.head.url), 500)}"
        return replace(document, remarks=[remark, *document.remarks])


def _text_of(response: Response) -> str:
    return decode(response.body, response.head.media_type, response.head.charset)
