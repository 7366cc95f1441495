"""Runs a server's event loop, and closes its service however that ends."""

import asyncio
import signal
import sys
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import anyio

from seqthink_common.server.dispatch import Dispatcher
from seqthink_common.server.logs import logging_to_stderr

T = TypeVar("T")

_THREADS = 40
"""For blocking tools. With asyncio's default, six slow calls on a small machine would hold up every other."""


def run_until_stopped(dispatcher: Dispatcher, work: Coroutine[Any, Any, T]) -> T | None:
    """The result of `work`, or None when a signal ended it."""

    async def supervise() -> T | None:
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(_THREADS))
        # Not `Task.cancel`: that stops the SDK's tasks one by one, and the later ones fail on closed streams.
        scope = anyio.CancelScope()
        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                loop.add_signal_handler(number, scope.cancel)
        try:
            with scope:
                return await work
            return None
        finally:
            await dispatcher.close()

    with logging_to_stderr(dispatcher.program.command, dispatcher.settings.mask_secrets):
        return asyncio.run(supervise())
