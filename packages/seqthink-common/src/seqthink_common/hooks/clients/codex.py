"""Codex. Its payloads have no exit code, and only the last part of a slow command's output."""

import re
from collections.abc import Mapping
from typing import ClassVar

from seqthink_common.hooks.client_files import clip_output, first_record, latest_records
from seqthink_common.hooks.clients.adapter import Adapter, plain_id
from seqthink_common.hooks.events import Action, Kind, Result, Start

_PATCH_FAILURE = re.compile(r"Exit code: [1-9]|apply_patch verification failed")


class Codex(Adapter):
    name = "codex"
    kinds: ClassVar[Mapping[str, Kind]] = {
        "SessionStart": Kind.START,
        "UserPromptSubmit": Kind.REQUEST,
        "PreToolUse": Kind.BEFORE_TOOL,
        "PostToolUse": Kind.AFTER_TOOL,
        "Stop": Kind.STOP,
    }
    actions: ClassVar[Mapping[str, Action]] = {"Bash": Action.COMMAND, "apply_patch": Action.EDIT}

    def start(self) -> Start:
        if self.payload.get("source") != "fork":
            return super().start()
        parent = first_record(self.transcript).get("payload", {}).get("forked_from_id")
        return Start("fork", parent_chat=plain_id(parent) or None)

    def command_result(self) -> Result:
        whole = result_in_transcript(self.transcript, self.payload.get("tool_use_id"))
        return whole or Result(str(self.payload.get("tool_response") or ""))

    def tool_has_failed(self) -> bool:
        return _PATCH_FAILURE.match(str(self.payload.get("tool_response"))) is not None


def result_in_transcript(transcript: str | None, call_id: str | None) -> Result | None:
    """A command's whole output and its exit code. None until Codex has written them down."""
    if not call_id:
        return None
    for record in latest_records(transcript, call_id):
        item = record.get("payload", {}).get("item", {})
        if item.get("type") == "CommandExecution" and item.get("id") == call_id and item.get("exit_code") is not None:
            return Result(clip_output(item.get("aggregated_output") or ""), item["exit_code"])
    return None
