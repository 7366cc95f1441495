"""GitHub Copilot CLI. Hooks that are installed under Claude Code's event names get Claude Code's tool names too."""

import json
import os
import re
import time
from collections.abc import Mapping
from typing import Any, ClassVar

from seqthink_common.hooks.client_files import clip_output, latest_records, read_output_file
from seqthink_common.hooks.clients.adapter import Adapter, plain_id
from seqthink_common.hooks.events import Action, Event, Interests, Kind, Reply, Result

_OUTPUT_READERS = ("read_bash", "read_powershell")
"""The tools with which the model asks how a background command is going."""

_TRANSCRIPT_SECONDS = 2
_POLL_SECONDS = 0.05
_COMPLETED = re.compile(r"\n?<shellId: (?P<job>[^>]+) completed with exit code (?P<code>-?\d+)>\s*\Z")
_STILL_RUNNING = re.compile(r"\n?<command [^>]*?shellId: (?P<job>[^\s>]+)[^>]*>\s*\Z")
_SAVED_TO_FILE = re.compile(r"Output too large to read at once \(.*?\)\. Saved to: (.+)")
_NOTIFIED_END = re.compile(r"\(shellId: (?P<job>[^)]+)\) has (?:exited with exit code (?P<code>-?\d+)|completed)")


class Copilot(Adapter):
    name = "copilot"
    project_variable = "COPILOT_PROJECT_DIR"
    our_tools = "seqthink-.*"
    core_tools = "seqthink-core-.*"
    kinds: ClassVar[Mapping[str, Kind]] = {
        "SessionStart": Kind.START,
        "UserPromptSubmit": Kind.REQUEST,
        "PreToolUse": Kind.BEFORE_TOOL,
        "PostToolUse": Kind.AFTER_TOOL,
        "PostToolUseFailure": Kind.AFTER_TOOL,
        "Notification": Kind.BACKGROUND_END,
        "Stop": Kind.STOP,
    }
    actions: ClassVar[Mapping[str, Action]] = {
        "Bash": Action.COMMAND,
        "Read": Action.READ,
        "Edit": Action.EDIT,
        "Write": Action.EDIT,
        "apply_patch": Action.EDIT,
    }

    @classmethod
    def subscriptions(cls, interests: Interests) -> dict[str, str | None]:
        events = super().subscriptions(interests)
        if Kind.BACKGROUND_END in interests:
            events["Notification"] = "shell_completed|shell_detached_completed"
            events["PostToolUse"] = "|".join([*cls.tool_patterns(interests.get(Kind.AFTER_TOOL, ())), *_OUTPUT_READERS])
        return events

    def events(self) -> list[Event]:
        """A background command's end is reported twice: at once without its output, and when the model reads that."""
        event_name = self.payload["hook_event_name"]
        if event_name == "Notification":
            return self._background_end(_notified_result(self.payload.get("message") or ""))
        if event_name == "PostToolUse" and self.payload["tool_name"] in _OUTPUT_READERS:
            return self._background_end(self.command_result())
        return super().events()

    def write_reply(self, reply: Reply) -> str:
        """Copilot CLI has no `systemMessage`. A progress line, printed before the answer, stays in its timeline."""
        answer: dict[str, Any] = json.loads(super().write_reply(reply._replace(notice="")))
        if reply.context:
            answer["additionalContext"] = reply.context
        if not reply.notice:
            return json.dumps(answer)
        return json.dumps({"type": "progress", "message": reply.notice}) + "\n" + json.dumps(answer)

    def chat(self) -> str:
        """A subagent has a session id of its own."""
        payload = self.payload
        return plain_id(payload.get("parent_agent_id") or payload.get("session_id") or payload.get("sessionId"))

    def last_message(self) -> str:
        """The payload has none. The transcript does, but is written a moment later."""
        deadline = time.monotonic() + _TRANSCRIPT_SECONDS
        while self.transcript and not self._transcript_has_this_stop() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        for record in latest_records(self.transcript, '"assistant.message"'):
            if record.get("type") == "assistant.message" and "agentId" not in record:
                return str(record["data"].get("content") or "")
        return ""

    def tool_reply(self) -> str:
        return str(self.payload.get("tool_result", {}).get("text_result_for_llm", ""))

    def command_result(self) -> Result:
        if "error" in self.payload:
            return Result(str(self.payload["error"]), ending="interrupted")
        text = self.tool_reply()
        completed = _COMPLETED.search(text)
        if completed:
            return Result(_whole_output(text[: completed.start()]), int(completed["code"]), job=completed["job"])
        running = _STILL_RUNNING.search(text)
        if running:
            return Result(text[: running.start()], ending="running", job=running["job"])
        return Result(text)

    def _transcript_has_this_stop(self) -> bool:
        """Both times are in ISO format, and so compare as text."""
        latest_stop = next(latest_records(self.transcript, '"agentStop"'), {})
        return str(latest_stop.get("timestamp", "")) >= str(self.payload.get("timestamp", ""))

    def _background_end(self, result: Result | None) -> list[Event]:
        if result is None or result.job is None or result.ending == "running" or not self.chat():
            return []
        return [self.event(Kind.BACKGROUND_END)._replace(result=result._replace(output=clip_output(result.output)))]


def _notified_result(message: str) -> Result | None:
    ended = _NOTIFIED_END.search(message)
    if ended is None:
        return None
    return Result(exit_code=int(ended["code"] or 0), job=ended["job"])


def _whole_output(shown: str) -> str:
    """The model is shown only the start of a long output, and where the rest was saved."""
    saved = _SAVED_TO_FILE.match(shown)
    # A command could print these words itself, to have us store some other file.
    if saved is None or "copilot-tool-output" not in os.path.basename(saved[1]):
        return shown
    return read_output_file(saved[1].strip()) or shown
