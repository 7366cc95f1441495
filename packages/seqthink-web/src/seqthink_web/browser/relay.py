"""Answers a page's requests with our own client, so that each one passes the address guard."""

import asyncio
import base64
import contextlib
import re
import time

from seqthink_common.errors import SeqthinkError, ToolError
from seqthink_web.browser.protocol import BrowserError, Connection, Message
from seqthink_web.net.client import Client
from seqthink_web.net.messages import Request, Response
from seqthink_web.net.session import Session
from seqthink_web.net.urls import origin_of, parse_url

MOST_REQUESTS = 500
MOST_BYTES = 100 * 1024 * 1024
_AT_ONCE = 8
# The browser's names for kinds of request.
_DATA = ("XHR", "Fetch")
_MAY_BRING_TEXT = ("Document", "Script", *_DATA)
_WANTED = (*_MAY_BRING_TEXT, "Stylesheet", "Preflight", "Other")
"""A worker's script counts as Other."""
_OPENAPI = re.compile(rb"""(?:openapi|swagger)["']? *: *["']?[23]""")
_READING = ("GET", "HEAD", "OPTIONS")
_OUR_HEADERS = ("user-agent", "accept-encoding", "host", "connection")
_ABOUT_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding")


class Relay:
    """Answers the requests of one page. `first` is that page, which has been downloaded already."""

    def __init__(self, client: Client, connection: Connection, first: Response, frame: str, deadline: float) -> None:
        self.document = first
        """The latest answer for the page itself. A script may lead to another."""
        self.document_failure: str | None = None
        self.failures: list[str] = []
        """Why requests that might have brought text were not answered."""
        self.api_file: Response | None = None
        """The first OpenAPI file that the page loaded."""
        self._client = client
        self._connection = connection
        self._unsent: Response | None = first
        self._frame = frame
        self._deadline = deadline
        self._session = Session(keeps_connections=True)
        self._room = asyncio.Semaphore(_AT_ONCE)
        self._tasks: set[asyncio.Task[None]] = set()
        self._requests = 0
        self._bytes = 0
        self._in_flight = 0
        self._last_answer = time.monotonic()

    @property
    def quiet_seconds(self) -> float:
        """For how long no request has been under way."""
        return 0 if self._in_flight else time.monotonic() - self._last_answer

    def on_event(self, event: Message) -> None:
        if event["method"] in ("Fetch.requestPaused", "Page.javascriptDialogOpening"):
            task = asyncio.create_task(self._handle(event))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._session.close()

    async def _handle(self, event: Message) -> None:
        with contextlib.suppress(BrowserError):  # The page no longer wants it.
            if event["method"] == "Page.javascriptDialogOpening":
                await self._connection.call("Page.handleJavaScriptDialog", event["sessionId"], accept=False)
            else:
                await self._answer(event["params"])

    async def _answer(self, paused: Message) -> None:
        response = await self._response_to(paused)
        if response:
            await self._fulfil(paused["requestId"], response)
        else:
            await self._connection.call(
                "Fetch.failRequest", requestId=paused["requestId"], errorReason="BlockedByClient"
            )

    async def _response_to(self, paused: Message) -> Response | None:
        """The response for a request that the browser has paused, or None to block it."""
        kind = paused["resourceType"]
        is_page = kind == "Document" and paused.get("frameId") == self._frame
        if is_page and self._unsent:
            first, self._unsent = self._unsent, None
            return first
        if kind not in _WANTED:
            return None
        try:
            response = await self._send(paused["request"])
        except SeqthinkError as error:
            if is_page:
                self.document_failure = str(error)
            if kind in _MAY_BRING_TEXT:
                self.failures.append(str(error))
            return None
        if response is None:
            return None
        if is_page and not response.head.is_redirect:
            self.document = response
        elif kind in _DATA and self.api_file is None and _OPENAPI.search(response.body):
            self.api_file = response
        return response

    async def _send(self, asked: Message) -> Response | None:
        """Send the page's request, if it only reads. None drops it in silence. Raises SeqthinkError."""
        url, method = parse_url(asked["url"]), asked["method"]
        if method not in _READING:
            if origin_of(url) != origin_of(self.document.head.url):
                return None  # Nearly always analytics, and not worth a note.
            raise ToolError(f"Reading a page sends no {method}.")
        self._requests += 1
        if self._requests > MOST_REQUESTS or self._bytes > MOST_BYTES:
            raise ToolError(f"A page gets {MOST_REQUESTS} requests and {MOST_BYTES // 2**20} MB.")
        headers = {name: value for name, value in asked["headers"].items() if name.lower() not in _OUR_HEADERS}
        # The browser follows redirects itself, so that it knows each document's origin and keeps its cookies.
        request = Request(url, method, headers=headers, follows_redirects=False)
        self._in_flight += 1
        try:
            async with self._room:
                response = await self._client.send(request, self._deadline, session=self._session)
        finally:
            self._in_flight -= 1
            self._last_answer = time.monotonic()
        self._bytes += len(response.body)
        return response

    async def _fulfil(self, request_id: str, response: Response) -> None:
        headers = response.head.headers.multi_items()
        await self._connection.call(
            "Fetch.fulfillRequest",
            requestId=request_id,
            responseCode=response.head.status,
            responsePhrase="Relayed",  # Without one, a status that the browser does not know is refused.
            responseHeaders=[
                {"name": name, "value": value} for name, value in headers if name not in _ABOUT_THE_TRANSFER
            ],
            body=base64.b64encode(response.body).decode(),
        )
