"""Runs one tool call: reads its arguments, bounds its time, words its errors, and keeps its receipt and metrics."""

import asyncio
import inspect
import logging
import threading
import time
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from seqthink_common.errors import SeqthinkError, ToolError
from seqthink_common.files.roots import Roots
from seqthink_common.receipts.observation import Origin
from seqthink_common.server.arguments import read_arguments
from seqthink_common.server.program import Program
from seqthink_common.server.replies import DataReply, Reply, TextReply, text_blocks
from seqthink_common.server.service import CALL_SECONDS, Call, Service, Tool
from seqthink_common.state.metrics import Metrics
from seqthink_common.state.settings import RECEIPTS, Settings
from seqthink_common.text import did_you_mean, shorten

if TYPE_CHECKING:
    from seqthink_common.receipts.ledger import Ledger

_LONGEST_ERROR = 8_000

log = logging.getLogger(__name__)


class Dispatcher:
    """Holds a program's service, and runs its tools for every transport and for the command line."""

    def __init__(self, program: Program, settings: Settings) -> None:
        self.program = program
        self.settings = settings
        self.service = program.build(settings)
        self._replaced_service: Service | None = None
        self.metrics = Metrics(settings.home.metrics(program.name) if self.service.uses_disk else None)
        self._ledger: Ledger | None = None
        self._loading_ledger = threading.Lock()
        self._tools = {tool.name: tool for tool in self.service.tools}

    async def call(self, name: str, arguments: Mapping[str, Any], call: Call) -> Reply:
        """Run the tool called `name`. Every failure comes back as an error reply; only cancellation is raised."""
        tool = self._tools.get(name)
        if tool is None:
            listed = [tool.name for tool in self.service.tools if tool.listed]
            hint = f"{did_you_mean(name, listed)} This server has {', '.join(listed)}."
            return self._error(f"There is no tool {shorten(name, 80)}.{hint}")
        started = time.perf_counter()
        reply = await self._run_in_time(tool, arguments, call)
        self.metrics.record(
            name,
            seconds=time.perf_counter() - started,
            characters=sum(map(len, text_blocks(reply))),
            failed=reply.is_error,
            cache_hit=call.cache_hit,
        )
        return reply

    async def use_roots(self, roots: Roots) -> None:
        """Build the service again for other roots.

        The old one may share workers with it, so it stays open until the end.
        """
        self.settings.roots = roots
        self._replaced_service = self.service
        self.service = await asyncio.to_thread(self.program.build, self.settings)
        self._tools = {tool.name: tool for tool in self.service.tools}

    async def close(self) -> None:
        try:
            await self.service.close()
            if self._replaced_service:
                await self._replaced_service.close()
        finally:
            self.metrics.close()
            if self._ledger:
                self._ledger.close()

    async def _run_in_time(self, tool: Tool[Any], arguments: Mapping[str, Any], call: Call) -> Reply:
        deadline = asyncio.timeout(CALL_SECONDS)
        try:
            async with deadline:
                return await self._run(tool, arguments, call)
        except SeqthinkError as error:
            return self._error(str(error))
        except Exception:
            if deadline.expired():
                return self._error(
                    f"{tool.name} did not finish within {CALL_SECONDS} seconds, and may still take effect. "
                    "Check before you repeat it, or ask for less at once."
                )
            log.exception("%s failed", tool.name)
            command = self.program.command
            return self._error(f"{tool.name} failed because of a bug in {command}. Its log has the details.")

    async def _run(self, tool: Tool[Any], given: Mapping[str, Any], call: Call) -> Reply:
        arguments, unknown = read_arguments(tool.arguments, given)
        if unknown and tool.refuses_unknown_arguments:
            raise ToolError(" ".join([*unknown, "Nothing was done."]))
        reply: Reply
        if inspect.iscoroutinefunction(tool.run):
            reply = await tool.run(arguments, call)
            if reply.observed:
                await asyncio.to_thread(self._add_receipt, tool, reply, call)
        else:
            reply = await asyncio.to_thread(self._run_blocking, tool, arguments, call)
        for sentence in unknown:
            message = f"{sentence} It was ignored."
            if isinstance(reply, DataReply):
                reply.data.setdefault("warnings", []).append({"kind": "unknown_argument", "message": message})
            else:
                reply.notes.append(message)
        return reply

    def _run_blocking(self, tool: Tool[Any], arguments: object, call: Call) -> Reply:
        reply = cast(Reply, tool.run(arguments, call))
        self._add_receipt(tool, reply, call)
        return reply

    def _add_receipt(self, tool: Tool[Any], reply: Reply, call: Call) -> None:
        """Store what the tool observed in the ledger, and put the receipt's id in the reply."""
        if reply.observed is None or self.settings[RECEIPTS] == "off":
            return
        origin = Origin(self.settings.roots.project, call.chat)
        receipt = self._open_ledger().record(tool.name, reply.observed, _quotable(reply), origin)
        if not receipt or reply.observed.edited:  # An edit is kept for the record, and is not worth citing.
            return
        if isinstance(reply, DataReply):
            reply.data["receipt"] = receipt
        else:
            reply.notes.append(f"receipt: {receipt}")

    def _open_ledger(self) -> "Ledger":
        """It is loaded for the first receipt, so that a client need not wait for it to list the tools."""
        with self._loading_ledger:
            if self._ledger is None:
                from seqthink_common.receipts.ledger import Ledger

                self._ledger = Ledger(self.settings.home)
            return self._ledger

    def _error(self, message: str) -> Reply:
        return TextReply(shorten(self.settings.mask_secrets(message), _LONGEST_ERROR), is_error=True)


def _quotable(reply: Reply) -> str:
    """The text that a model may quote from a reply.

    For data, that is the JSON and then each string that it had to escape, since a model quotes either form.
    """
    pieces = text_blocks(reply)
    if isinstance(reply, DataReply):
        pieces += filter(_needs_escapes, _strings_in(reply.data))
    return "\n".join(pieces)


def _strings_in(data: object) -> Iterator[str]:
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            pending.extend(reversed(value.values()))
        elif isinstance(value, list | tuple):
            pending.extend(reversed(value))


def _needs_escapes(text: str) -> bool:
    return '"' in text or "\\" in text or not text.isprintable()
