"""Where every call's work is done."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from seqthink_common.replies import Reply
from seqthink_common.service import Call
from seqthink_common.settings import Settings
from seqthink_core.notebook import Notebook
from seqthink_core.routing import Caller
from seqthink_core.settings import THOUGHTS_STORAGE_PATH
from seqthink_core.transfer.mirror import Mirror

A = TypeVar("A")


class Desk:
    """One thread does it all, so calls take effect in the order that they came, and the event loop stays free."""

    def __init__(self, settings: Settings) -> None:
        self.notebook = Notebook(settings)
        path = settings[THOUGHTS_STORAGE_PATH]
        self.mirror = Mirror(self.notebook, path) if path else None
        self._worker = ThreadPoolExecutor(1, "core")

    def serve(
        self, work: Callable[[A, Call], Reply], *, writes: bool = False, delay: float = 0
    ) -> Callable[[A, Call], Coroutine[Any, Any, Reply]]:
        """`work` as the `run` of a tool."""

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
            return await asyncio.get_running_loop().run_in_executor(self._worker, attend, arguments, call)

        return run

    async def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
        if self.mirror:
            self.mirror.close()
        self.notebook.close()


def caller_of(call: Call) -> Caller:
    caller = call.connection.state(Caller)
    caller.shares_server = call.connection.shares_server
    return caller
