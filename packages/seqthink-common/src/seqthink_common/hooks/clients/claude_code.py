"""Claude Code."""

import re
from collections.abc import Mapping
from typing import ClassVar

from seqthink_common.hooks.client_files import clip_output, latest_records, read_output_file
from seqthink_common.hooks.clients.adapter import Adapter
from seqthink_common.hooks.events import Action, Ending, Event, Interests, Kind, Result

_PROMPTS_OF_THE_CLIENT = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")
_FAILURE_HEADER = re.compile(r"Exit code (\d+)\n?")
_TASK_NOTIFICATION = re.compile(r"<task-notification>(.*?)</task-notification>", re.DOTALL)
_EXIT_CODE_IN_SUMMARY = re.compile(r"exit code (\d+)\)?\s*$")


class ClaudeCode(Adapter):
    name = "claude-code"
    project_variable = "CLAUDE_PROJECT_DIR"
    kinds: ClassVar[Mapping[str, Kind]] = {
        "SessionStart": Kind.START,
        "UserPromptSubmit": Kind.REQUEST,
        "PreToolUse": Kind.BEFORE_TOOL,
        "PostToolUse": Kind.AFTER_TOOL,
        "PostToolUseFailure": Kind.AFTER_TOOL,
        "Stop": Kind.STOP,
    }
    actions: ClassVar[Mapping[str, Action]] = {
        "Bash": Action.COMMAND,
        "PowerShell": Action.COMMAND,
        "Read": Action.READ,
        "Edit": Action.EDIT,
        "MultiEdit": Action.EDIT,
        "Write": Action.EDIT,
        "NotebookEdit": Action.EDIT,
    }

    @classmethod
    def subscriptions(cls, interests: Interests) -> dict[str, str | None]:
        events = super().subscriptions(interests)
        if Kind.BACKGROUND_END in interests:
            events["UserPromptSubmit"] = None
        return events

    def events(self) -> list[Event]:
        """The end of a background command arrives as a prompt."""
        endings: list[Event] = []
        for notification in _TASK_NOTIFICATION.findall(self.payload.get("prompt") or ""):
            result = _background_result(notification)
            if result.job and self.chat():
                event = self.event(Kind.BACKGROUND_END)
                endings.append(event._replace(id=f"{event.id}-{len(endings)}", result=result))
        if self.payload.get("source") in _PROMPTS_OF_THE_CLIENT:
            return endings
        return endings + super().events()

    def command_result(self) -> Result:
        if "error" in self.payload:
            return self._failure(self.payload["error"])
        response = self.payload.get("tool_response")
        if not isinstance(response, dict):
            return Result(str(response or ""))
        # The payload has only the start of a long output.
        output = read_output_file(response.get("persistedOutputPath"))
        if output is None:
            output = "\n".join(filter(None, (response.get("stdout"), response.get("stderr"))))
        if response.get("backgroundTaskId"):
            output_file = response.get("backgroundOutputPath")
            return Result(output, ending="running", job=response["backgroundTaskId"], output_file=output_file)
        if response.get("interrupted"):
            return Result(output, ending="interrupted")
        return Result(output, exit_code=0)

    def _failure(self, error: str) -> Result:
        header = _FAILURE_HEADER.match(error)
        if header is None:  # It timed out, or was refused before it ran.
            return Result(error, ending="interrupted")
        ending: Ending = "interrupted" if self.payload.get("is_interrupt") else "finished"
        return Result(error[header.end() :], int(header[1]), ending)


def calls_in_transcript(transcript: str | None) -> list[str]:
    """The ids of a chat's last tool calls. A fork's include those that its parent made."""
    call_ids = []
    for record in latest_records(transcript, '"tool_use"'):
        for block in record.get("message", {}).get("content", []):
            if isinstance(block, dict) and block.get("type") == "tool_use":
                call_ids.append(block["id"])
    return call_ids


def _background_result(notification: str) -> Result:
    output = clip_output(read_output_file(_element(notification, "output-file")) or "")
    job = _element(notification, "task-id")
    exit_code = _EXIT_CODE_IN_SUMMARY.search(_element(notification, "summary"))
    if exit_code:
        return Result(output, int(exit_code[1]), job=job)
    if _element(notification, "status") in ("completed", "failed"):
        return Result(output, job=job)
    return Result(output, ending="interrupted", job=job)


def _element(notification: str, tag: str) -> str:
    """The text between `<tag>` and `</tag>`, or "" if there is none."""
    match = re.search(f"<{tag}>(.*?)</{tag}>", notification, re.DOTALL)
    return match[1] if match else ""
