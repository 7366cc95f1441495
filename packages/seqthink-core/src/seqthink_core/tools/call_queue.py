"""Where every call's work is done."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from seqthink_common.cli.settings import Settings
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
        self._last_job: Future[Reply] | None = None

    def serve(
        self,
        work: Callable[[A, Call], Reply],
        *,
        writes: bool = False,
        delay: float = 0,
        is_quick: Callable[[A], bool] = lambda arguments: False,
    ) -> Callable[[A, Call], Coroutine[Any, Any, Reply]]:
        """`work` as the `run` of a tool. A quick call skips the thread when that is idle, which saves a tenth of it."""

        def attend(arguments: A, call: Call) -> Reply:
            if self.mirror:
                self.mirror.open()
            reply = work(arguments, call)
            if self.mirror and writes:
                self.mirror.changed()
            return reply

        async def run(arguments: A, call: Call) -> Reply:
            if delay:
                await asyncio.sleep(delay)
            if self._is_idle() and is_quick(arguments):
                return attend(arguments, call)
            self._last_job = self._worker.submit(attend, arguments, call)
            # A cancelled job would count as done while the one before it still runs.
            return await asyncio.shield(asyncio.wrap_future(self._last_job))

        return run

    def _is_idle(self) -> bool:
        """False until the first job has run, since that one opens the store and may import a file."""
        return self._last_job is not None and self._last_job.done()

    async def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
        if self.mirror:
            self.mirror.close()
        self.context.close()


def caller_of(call: Call) -> Caller:
    caller = call.connection.state(Caller)
    caller.shares_server = call.connection.shares_server
    return caller
