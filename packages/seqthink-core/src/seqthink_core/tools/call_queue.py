"""Where every call's work is done."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from seqthink_common.cli.settings import Settings
from seqthink_common.errors import ToolError
from seqthink_common.server.replies import Reply
from seqthink_common.server.service import Call
from seqthink_core.context import Context
from seqthink_core.operations.routing import Caller
from seqthink_core.settings import THOUGHTS_STORAGE_PATH
from seqthink_core.transfer.mirror import Mirror

A = TypeVar("A")


class CallQueue:
    """Does one call at a time, in the order that they came, on a thread that leaves the event loop free."""

    def __init__(self, settings: Settings) -> None:
        self.context = Context(settings)
        path = settings[THOUGHTS_STORAGE_PATH]
        self.mirror = Mirror(self.context, path) if path else None
        self._worker = ThreadPoolExecutor(1, "core")

    def serve(
        self, work: Callable[[A, Call], Reply], *, writes: bool = False, delay: float = 0
    ) -> Callable[[A, Call], Coroutine[Any, Any, Reply]]:
        """`work` as the `run` of a tool."""

        def attend(arguments: A, call: Call) -> Reply:
            if time.monotonic() > call.deadline + delay:
                raise ToolError("Nothing was done, because the calls before this one took all its time. Send it again.")
            if self.mirror:
                self.mirror.open()
            # A hook knows the chat best. Gemini CLI gives its calls no id, so there the thought stands for one.
            key = call.client_call_id or getattr(arguments, "thought", "")
            call.chat = self.context.inbox.chat_of_call(key) or call.chat
            reply = work(arguments, call)
            if self.mirror and writes:
                self.mirror.changed()
            return reply

        async def run(arguments: A, call: Call) -> Reply:
            if delay:
                await asyncio.sleep(delay)
            # A call that was cancelled still takes its turn, since the calls after it may build on it.
            return await asyncio.shield(asyncio.wrap_future(self._worker.submit(attend, arguments, call)))

        return run

    async def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
        if self.mirror:
            self.mirror.close()
        self.context.close()


def caller_of(call: Call) -> Caller:
    caller = call.connection.state(Caller)
    caller.shares_server = call.connection.shares_server
    caller.chat = call.chat
    return caller
