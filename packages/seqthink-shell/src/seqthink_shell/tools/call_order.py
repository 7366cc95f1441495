"""Makes the calls of one connection take effect in the order in which they were sent."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from seqthink_common.server.replies import Reply
from seqthink_common.server.service import Call

Given = TypeVar("Given")


class _Order:
    def __init__(self) -> None:
        self.lock = asyncio.Lock()  # It serves its waiters first come, first served.


def turn_of(call: Call) -> asyncio.Lock:
    """The lock that the calls of one connection hold in turn. A command holds it only until it has started."""
    return call.connection.state(_Order).lock


def in_order(work: Callable[[Given, Call], Reply]) -> Callable[[Given, Call], Coroutine[Any, Any, Reply]]:
    """Make blocking `work` the `run` of a tool: it waits for its turn, and then runs in a thread."""

    async def run(arguments: Given, call: Call) -> Reply:
        turn = turn_of(call)
        await turn.acquire()
        # A thread cannot be cancelled, so the turn lasts until it ends, whatever becomes of the call.
        running = asyncio.get_running_loop().run_in_executor(None, work, arguments, call)
        running.add_done_callback(lambda _: turn.release())
        return await asyncio.shield(running)

    return run
