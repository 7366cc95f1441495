"""Runs one tool call: reads its arguments, bounds its time, words its errors, and keeps its receipt and metrics."""

import asyncio
import inspect
import logging
import time
from collections.abc import Mapping
from typing import Any, cast

from seqthink_common.cli.program import Program
from seqthink_common.cli.settings import RECEIPTS, Settings
from seqthink_common.errors import SeqthinkError, ToolError
from seqthink_common.files.roots import Roots
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import Origin
from seqthink_common.server.arguments import read_arguments
from seqthink_common.server.replies import DataReply, Reply, TextReply, text_blocks
from seqthink_common.server.service import CALL_SECONDS, Call, Service, Tool
from seqthink_common.state.metrics import Metrics
from seqthink_common.text import compact_json, did_you_mean, shorten

_LONGEST_ERROR = 8_000

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, program: Program, settings: Settings) -> None:
        self.program = program
        self.settings = settings
        self.service = program.build(settings)
        self._replaced_service: Service | None = None
        self.metrics = Metrics(settings.home.metrics(program.name) if self.service.uses_disk else None)
        self._ledger = Ledger(settings.home) if settings[RECEIPTS] == "on" else None
        self._tools = {tool.name: tool for tool in self.service.tools}

    async def call(self, name: str, arguments: Mapping[str, Any], call: Call) -> Reply:
        """Every failure comes back as an error reply. Only cancellation is raised."""
        if (tool := self._tools.get(name)) is None:
            listed = [tool.name for tool in self.service.tools if tool.listed]
            hint = f"{did_you_mean(name, listed)} This server has {', '.join(listed)}."
            return self._error(f"There is no tool {shorten(name, 80)}.{hint}")
        started = time.perf_counter()
        deadline = asyncio.timeout(CALL_SECONDS)
        try:
            async with deadline:
                reply = await self._run(tool, arguments, call)
        except SeqthinkError as error:
            reply = self._error(str(error))
        except Exception:
            if deadline.expired():
                reply = self._error(
                    f"{name} did not finish within {CALL_SECONDS} seconds, and may still take effect. "
                    "Check before you repeat it, or ask for less at once."
                )
            else:
                log.exception("%s failed", name)
                reply = self._error(
                    f"{name} failed because of a bug in {self.program.command}. Its log has the details."
                )
        self.metrics.record(
            name,
            seconds=time.perf_counter() - started,
            characters=sum(map(len, text_blocks(reply))),
            failed=reply.is_error,
            cache_hit=call.cache_hit,
        )
        return reply

    async def use_roots(self, roots: Roots) -> None:
        """Builds the service again. The old one may share workers with it, so it is closed only at the end."""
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
        if not (reply.observed and self._ledger):
            return
        shown = _quotable(reply.data) if isinstance(reply, DataReply) else "\n".join(text_blocks(reply))
        receipt = self._ledger.record(tool.name, reply.observed, shown, Origin(self.settings.roots.project, call.chat))
        if receipt and not reply.observed.edited:  # An edit is kept for the record, and is not worth citing.
            if isinstance(reply, DataReply):
                reply.data["receipt"] = receipt
            else:
                reply.notes.append(f"receipt: {receipt}")

    def _error(self, message: str) -> Reply:
        return TextReply(shorten(self.settings.mask_secrets(message), _LONGEST_ERROR), is_error=True)


def _quotable(data: dict[str, Any]) -> str:
    """The JSON, then each string that it had to escape: a model quotes either form."""
    pieces = [compact_json(data)]
    pending: list[object] = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list | tuple):
            pending.extend(reversed(value.values() if isinstance(value, dict) else value))
        elif isinstance(value, str) and not (value.isprintable() and '"' not in value and "\\" not in value):
            pieces.append(value)
    return "\n".join(pieces)
