"""Where every call's work is done."""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from seqthink_common.errors import ToolError
from seqthink_common.server.replies import Reply
from seqthink_common.server.service import Call
from seqthink_common.state.settings import Settings

if TYPE_CHECKING:
    from seqthink_core.tools.handlers import Handlers

A = TypeVar("A")


class CallQueue:
    """Does one call at a time, in the order that they came, on a thread that leaves the event loop free."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._worker = ThreadPoolExecutor(1, "core")
        self._loading = threading.Lock()
        self._handlers: Handlers | None = None

    @property
    def handlers(self) -> Handlers:
        """Loaded on first use: they import most of this package, and many chats never call a tool."""
        with self._loading:
            if self._handlers is None:
                from seqthink_core.tools.handlers import Handlers

                self._handlers = Handlers(self._settings)
            return self._handlers

    def serve(
        self, pick: Callable[[Handlers], Callable[[A, Call], Reply]], *, writes: bool = False, delay: float = 0
    ) -> Callable[[A, Call], Coroutine[Any, Any, Reply]]:
        """The `run` of a tool, which after `delay` seconds queues the handler that `pick` chooses."""

        def attend(arguments: A, call: Call) -> Reply:
            if time.monotonic() > call.deadline + delay:
                raise ToolError("Nothing was done, because the calls before this one took all its time. Send it again.")
            handlers = self.handlers
            if handlers.mirror:
                handlers.mirror.open()
            # A hook knows the chat best. Gemini CLI gives its calls no id, so there the thought stands for one.
            key = call.client_call_id or getattr(arguments, "thought", "")
            call.chat = handlers.context.inbox.chat_of_call(key) or call.chat
            reply = pick(handlers)(arguments, call)
            if handlers.mirror and writes:
                handlers.mirror.changed()
            return reply

        async def run(arguments: A, call: Call) -> Reply:
            if delay:
                await asyncio.sleep(delay)
            # A call that was cancelled still takes its turn, since the calls after it may build on it.
            return await asyncio.shield(asyncio.wrap_future(self._worker.submit(attend, arguments, call)))

        return run

    async def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
        if self._handlers:
            self._handlers.close()
