"""Renders pages one at a time, in a browser that starts on first need and stops when it is idle."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

from seqthink_common.errors import ToolError
from seqthink_common.text import plural, valid_unicode
from seqthink_web.browser.installed import find_browser
from seqthink_web.browser.process import BrowserProcess
from seqthink_web.browser.protocol import BrowserError, Connection
from seqthink_web.browser.relay import Relay
from seqthink_web.net.bodies import LARGEST_BODY
from seqthink_web.net.client import Client
from seqthink_web.net.messages import Head, Response

IDLE_SECONDS = 60
SETTLING_SECONDS = 15
_QUIET_SECONDS = 0.5
_QUIET_SECONDS_WHEN_BARE = 2
_BARE = 200
"""With less text than this, a page may be waiting on a timer."""
_POLL_SECONDS = 0.1
_LEFT_FOR_THE_REST = 3
"""Seconds before the deadline at which settling ends, so that the page can still be read and converted."""
_LOADING = -1
_LATE = "The browser did not finish with the page in time."
_TEXT_LENGTH = f"document.readyState == 'loading' || !document.body ? {_LOADING} : document.body.innerText.length"
# It gives the page's HTML with its shadow trees, and whether the page is a viewer of an OpenAPI file.
_SNAPSHOT = f"""(() => {{
  const shadowRoots = [];
  const visit = root => root.querySelectorAll('*').forEach(({{shadowRoot}}) => {{
    if (shadowRoot) {{ shadowRoots.push(shadowRoot); visit(shadowRoot); }}
  }});
  visit(document);
  document.querySelectorAll('noscript').forEach(element => element.remove());
  const root = document.documentElement;
  const html = root.getHTML ? root.getHTML({{shadowRoots}}) : root.innerHTML;
  return [html.slice(0, {LARGEST_BODY} + 1), !!document.querySelector('.swagger-ui, .redoc-wrap')];
}})()"""


@dataclass(frozen=True)
class Rendered:
    head: Head
    html: str
    remarks: list[str]
    api_file: Response | None
    """What the page loaded, when it is a viewer of an OpenAPI file."""


class Renderer:
    def __init__(self, client: Client, chosen_browser: str | None) -> None:
        self._client = client
        self._chosen = chosen_browser
        self._connection: Connection | None = None
        self._turn = asyncio.Lock()
        self._idle_stop: asyncio.Task[None] | None = None

    async def render(self, page: Response, route: str, deadline: float) -> Rendered:
        """Run the scripts of a downloaded page, with `route` as its fragment. Raises NoBrowser or ToolError."""
        program = find_browser(self._chosen)
        try:
            async with asyncio.timeout_at(deadline - 1), self._turn:
                if self._idle_stop:
                    self._idle_stop.cancel()
                try:
                    connection = await self._started(program)
                    return await self._render(connection, page, route, deadline)
                except (BrowserError, asyncio.CancelledError):
                    await self._stop()  # A script may be holding it.
                    raise
                finally:
                    self._idle_stop = asyncio.create_task(self._stop_when_idle())
        except TimeoutError:
            raise ToolError(_LATE) from None

    async def close(self) -> None:
        if self._idle_stop:
            self._idle_stop.cancel()
        await self._stop()

    async def _started(self, program: str) -> Connection:
        if self._connection is None or not self._connection.is_open:
            await self._stop()
            try:
                self._connection = Connection(BrowserProcess(program))
            except OSError as error:
                raise BrowserError(f"The browser {program} could not be started: {error}") from error
            # On the browser itself, and not on a tab, this also catches what workers ask for.
            await self._connection.call("Fetch.enable", patterns=[{"urlPattern": "*"}])
        return self._connection

    async def _stop(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await asyncio.shield(connection.close())

    async def _stop_when_idle(self) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        await self._stop()

    async def _render(self, connection: Connection, page: Response, route: str, deadline: float) -> Rendered:
        context = await connection.call("Target.createBrowserContext")  # Cookies and storage last for this page.
        await connection.call("Browser.setDownloadBehavior", behavior="deny", **context)
        target = await connection.call("Target.createTarget", url="about:blank", **context)
        attached = await connection.call("Target.attachToTarget", flatten=True, **target)
        tab = attached["sessionId"]
        relay = Relay(self._client, connection, page, target["targetId"], deadline)
        connection.on_event = relay.on_event
        try:
            await connection.call("Page.enable", tab)
            await connection.call("Page.navigate", tab, url=str(page.head.url.copy_with(fragment=route or None)))
            until = min(time.monotonic() + SETTLING_SECONDS, deadline - _LEFT_FOR_THE_REST)
            has_settled = await _settle(connection, tab, relay, until)
            snapshot = await _evaluate(connection, tab, _SNAPSHOT)
        finally:
            connection.on_event = None
            await relay.close()
        await connection.call("Target.disposeBrowserContext", **context)
        return _rendered(snapshot, relay, has_settled)


async def _settle(connection: Connection, tab: str, relay: Relay, until: float) -> bool:
    """Wait until nothing is being fetched and the text has stopped changing. False if `until` comes first."""
    length = _LOADING
    changed_at = time.monotonic()
    while time.monotonic() < until and connection.is_open:
        await asyncio.sleep(_POLL_SECONDS)
        latest = await _text_length(connection, tab)
        if latest != length or latest == _LOADING:
            length = latest
            changed_at = time.monotonic()
            continue
        needed = _QUIET_SECONDS_WHEN_BARE if length < _BARE else _QUIET_SECONDS
        if min(time.monotonic() - changed_at, relay.quiet_seconds) >= needed:
            return True
    return False


async def _text_length(connection: Connection, tab: str) -> int:
    try:
        length = await _evaluate(connection, tab, _TEXT_LENGTH)
    except BrowserError:  # It is on its way to another page.
        return _LOADING
    return length if isinstance(length, int) else _LOADING


async def _evaluate(connection: Connection, tab: str, script: str) -> Any:
    reply = await connection.call("Runtime.evaluate", tab, expression=script, returnByValue=True)
    return reply["result"].get("value")


def _rendered(snapshot: object, relay: Relay, has_settled: bool) -> Rendered:
    if relay.document_failure:
        raise ToolError(f"The page's script leads to another page. {relay.document_failure}")
    if not (isinstance(snapshot, list) and isinstance(snapshot[0], str)):
        raise ToolError("The browser could not give the page's text." if has_settled else _LATE)
    html, is_api_viewer = snapshot
    if len(html) > LARGEST_BODY:
        raise ToolError(f"The rendered page is larger than {LARGEST_BODY // 2**20} MB.")
    remarks = ["The page was rendered in a browser."]
    if not has_settled:
        remarks[0] += " It was still loading or changing."
    if relay.failures:
        remarks.append(f"{plural(len(relay.failures), 'request')} of the page failed. The first: {relay.failures[0]}")
    return Rendered(relay.document.head, valid_unicode(html), remarks, relay.api_file if is_api_viewer else None)
