"""Gemini CLI. It gives no call ids, and reports how a command ended in the text that the model gets."""

import os
import re
from collections.abc import Mapping
from typing import Any, ClassVar

from seqthink_common.hooks.client_files import latest_records
from seqthink_common.hooks.clients.adapter import Adapter
from seqthink_common.hooks.events import Action, Kind, Result

_TRAILER_LINE = re.compile(r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_IN_BACKGROUND = re.compile(r"Command (?:moved to|is running in(?: the)?) background\W+PID: (\d+)")
_CANCELLED = re.compile(r"Command was (?:automatically )?cancelled")


class Gemini(Adapter):
    name = "gemini"
    project_variable = "GEMINI_PROJECT_DIR"
    kinds: ClassVar[Mapping[str, Kind]] = {
        "SessionStart": Kind.START,
        "BeforeAgent": Kind.REQUEST,
        "BeforeTool": Kind.BEFORE_TOOL,
        "AfterTool": Kind.AFTER_TOOL,
        "AfterAgent": Kind.STOP,
    }
    actions: ClassVar[Mapping[str, Action]] = {
        "run_shell_command": Action.COMMAND,
        "read_file": Action.READ,
        "write_file": Action.EDIT,
        "replace": Action.EDIT,
    }

    def last_message(self) -> str:
        """The payload joins all that the model said in the turn. The transcript shows where the last message began."""
        whole_turn = str(self.payload.get("prompt_response") or "").strip()
        for record in latest_records(self.transcript, '"gemini"'):
            message = record.get("content")
            if record.get("type") != "gemini" or not isinstance(message, str) or not message.strip():
                continue
            if whole_turn.endswith(message.strip()):
                return message.strip()
            # The transcript lags behind, so the last message is whatever follows this one.
            return whole_turn.rpartition(message.strip())[2].strip()
        return whole_turn

    def command_folder(self) -> str:
        subfolder = self.payload["tool_input"].get("dir_path") or ""
        return os.path.realpath(os.path.join(self.folder, subfolder))

    def command_result(self) -> Result:
        text = str(self._response().get("llmContent", ""))
        text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
        background = _IN_BACKGROUND.match(text)
        if background:
            return Result(ending="running", job=background[1])
        if _CANCELLED.match(text):
            return Result(text, ending="interrupted")
        output, trailer = _split_trailer(text.removeprefix("Output: "))
        if trailer.get("Exit Code", "").isdecimal():
            return Result(output, int(trailer["Exit Code"]))
        if "Signal" in trailer or self.tool_has_failed():
            return Result(output, ending="interrupted")
        return Result(output, exit_code=0)  # It names every exit code but this one.

    def tool_has_failed(self) -> bool:
        return bool(self._response().get("error"))

    def _response(self) -> dict[str, Any]:
        return self.payload.get("tool_response") or {}


def _split_trailer(text: str) -> tuple[str, dict[str, str]]:
    r"""A command's output, and the lines that Gemini CLI added after it.

    >>> _split_trailer("1 failed\nExit Code: 1\nProcess Group PGID: 7")
    ('1 failed', {'Process Group PGID': '7', 'Exit Code': '1'})
    """
    trailer: dict[str, str] = {}
    while True:
        rest, _, last_line = text.rpartition("\n")
        field = _TRAILER_LINE.fullmatch(last_line)
        if field is None or field[1] in trailer:
            return text, trailer
        trailer[field[1]] = field[2]
        text = rest
