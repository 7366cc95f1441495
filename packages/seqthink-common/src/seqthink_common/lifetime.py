"""Runs a server's event loop, and closes its service however that ends."""

import asyncio
import contextlib
import signal
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

from seqthink_common.dispatch import Dispatcher
from seqthink_common.logs import logging_to_stderr

T = TypeVar("T")


def run_until_stopped(dispatcher: Dispatcher, work: Coroutine[Any, Any, T]) -> T | None:
    """The result of `work`, or None when a signal ended it."""

    async def supervise() -> T | None:
        task = asyncio.ensure_future(work)
        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        try:
            with contextlib.suppress(asyncio.CancelledError):
                return await task
            return None
        finally:
            await dispatcher.close()

    with logging_to_stderr(dispatcher.program.command, dispatcher.settings.mask_secrets):
        return asyncio.run(supervise())
