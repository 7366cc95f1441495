"""Reads a page whose text comes from its scripts: from the file that they would show, else in a browser."""

import contextlib
from dataclasses import replace

from seqthink_common.errors import SeqthinkError, ToolError
from seqthink_common.text import shorten
from seqthink_web.browser.installed import NoBrowser
from seqthink_web.browser.renderer import Renderer
from seqthink_web.content.converter import Converter
from seqthink_web.content.media import decode
from seqthink_web.content.sources import api_file, docsify_file, swagger_initializer
from seqthink_web.documents.document import Document, Download
from seqthink_web.net.client import Client
from seqthink_web.net.messages import Head, Request, Response
from seqthink_web.net.urls import parse_url, without_credentials

_SHELL_TEXT = 1_000
_SHELL_BYTES = 500_000


class ScriptedPages:
    def __init__(self, client: Client, converter: Converter, renderer: Renderer) -> None:
        self._client = client
        self._converter = converter
        self._renderer = renderer

    async def completed(
        self, page: Response, static: Document, route: str, deadline: float, *, full: bool
    ) -> tuple[Head, Document]:
        """`static` is what the page says without scripts, which is usually all. Raises SeqthinkError."""
        may_be_shell = len(static.text) < _SHELL_TEXT and len(page.body) < _SHELL_BYTES and not static.is_verbatim
        if may_be_shell and (source := await self._from_source(page, route, deadline)):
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
        """Raises SeqthinkError."""
        rendered = await self._renderer.render(page, route, deadline)
        head = rendered.head
        if not head.is_success:
            raise ToolError(f"Its script leads to {without_credentials(head.url)}, which answered {head.status_line}.")
        if prefers_source and rendered.api_file:
            return head, await self._read_source(rendered.api_file, deadline)
        download = Download(str(head.url), rendered.html.encode(), "text/html", "utf-8", full, is_rendered=True)
        document = await self._converter.convert(download, deadline)
        if not document.text:
            raise ToolError(" ".join(["It stayed empty in a browser too.", *rendered.remarks[1:]]))
        return head, replace(document, remarks=[*rendered.remarks, *document.remarks], route=route)

    async def _from_source(self, page: Response, route: str, deadline: float) -> Document | None:
        url, text = str(page.head.url), _text_of(page)
        with contextlib.suppress(SeqthinkError, ValueError):  # The browser may still find it.
            if address := docsify_file(text, url, route):
                file = await self._download(address, deadline)
                return replace(await self._read_source(file, deadline, "text/markdown"), route=route)
            if not api_file(text, url) and (initializer := swagger_initializer(text, url)):
                text = _text_of(await self._download(initializer, deadline))
            if address := api_file(text, url):
                return await self._read_source(await self._download(address, deadline), deadline)
        return None

    async def _download(self, address: str, deadline: float) -> Response:
        response = await self._client.send(Request(parse_url(address).copy_with(username="", password="")), deadline)
        if not response.head.is_success or response.body[:100].lstrip().lower().startswith((b"<!doctype", b"<html")):
            raise ToolError("There is no such file.")  # Such sites answer any address with their one page.
        return response

    async def _read_source(self, file: Response, deadline: float, media_type: str = "text/plain") -> Document:
        download = Download(str(file.head.url), file.body, media_type, file.head.charset)
        document = await self._converter.convert(download, deadline)
        remark = f"This is the file that the page's script shows: {shorten(without_credentials(file.head.url), 500)}"
        return replace(document, remarks=[remark, *document.remarks])


def _text_of(response: Response) -> str:
    return decode(response.body, response.head.media_type, response.head.charset)
