"""What the clients' hooks have in common. All of them follow Claude Code's, with other names and other results."""

import hashlib
import json
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any, ClassVar

from seqthink_common.hooks.client_files import clip_output
from seqthink_common.hooks.events import STAND_IN, Action, Event, Interests, Kind, Reply, Result, Start, ToolCall
from seqthink_common.hooks.requests import users_words
from seqthink_common.hooks.worktrees import working_root

_LONGEST_CHAT_ID = 200
_DISTINCT_FIELDS = ("tool_use_id", "prompt_id", "turn_id", "timestamp")
"""A payload with none of these may equal that of another event."""
_PATH_FIELDS = ("file_path", "notebook_path", "absolute_path", "path")
_FILE_IN_PATCH = re.compile(r"^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+?)\s*$", re.MULTILINE)


class Adapter(ABC):
    """Reads one payload of one client, and writes the reply to it."""

    name: ClassVar[str]
    kinds: ClassVar[Mapping[str, Kind]]
    """The client's names for its events."""
    actions: ClassVar[Mapping[str, Action]]
    """The client's names for those of its tools that run commands, or edit or read files."""
    our_tools: ClassVar[str] = "mcp_.*seqthink.*"
    core_tools: ClassVar[str] = "mcp_.*seqthink.core.*"
    """Patterns for the client's names for our own tools."""
    project_variable: ClassVar[str] = ""
    """The variable that names the folder in which the chat was started."""

    def __init__(self, payload: dict[str, Any], server_root: str | None) -> None:
        self.payload = payload
        self.transcript: str | None = payload.get("transcript_path")
        started_in = server_root or os.environ.get(self.project_variable)
        self.folder = os.path.realpath(payload.get("cwd") or started_in or os.getcwd())
        self.project = os.path.realpath(started_in or self.folder)

    @classmethod
    def subscriptions(cls, interests: Interests) -> dict[str, str | None]:
        """The client's events that a hook must be installed for, each with a pattern for its tools if it has any."""
        events = {}
        for event_name, kind in cls.kinds.items():
            if kind in interests:
                events[event_name] = "|".join(cls.tool_patterns(interests[kind])) or None
        return events

    @classmethod
    def tool_patterns(cls, actions: Collection[Action]) -> list[str]:
        patterns = [tool for tool, action in cls.actions.items() if action in actions]
        if Action.SEQTHINK in actions:
            patterns.append(cls.our_tools)
        elif Action.CORE in actions:
            patterns.append(cls.core_tools)
        return patterns

    def events(self) -> list[Event]:
        """What the payload reports. That is nothing when it is of no interest, as for a search tool."""
        kind = self.kinds.get(self.payload["hook_event_name"])
        if kind is None or not self.chat():
            return []
        if kind in (Kind.BEFORE_TOOL, Kind.AFTER_TOOL):
            return self._tool_events(kind)
        if self.agent() is not None:
            return []
        if kind is Kind.START:
            return [self.event(kind)._replace(start=self.start())]
        if kind is Kind.STOP:
            is_retry = bool(self.payload.get("stop_hook_active"))
            return [self.event(kind)._replace(text=self.last_message(), is_retry=is_retry)]
        words = users_words(self.payload.get("prompt") or "")
        if not words:
            return []
        return [self.event(kind)._replace(text=words)]

    def write_reply(self, reply: Reply) -> str:
        """What the hook prints."""
        answer: dict[str, Any] = {}
        if reply.block:
            answer["decision"] = "block"
            answer["reason"] = reply.block
        if reply.notice:
            answer["systemMessage"] = reply.notice
        if reply.context:
            event_name = self.payload["hook_event_name"]
            answer["hookSpecificOutput"] = {"hookEventName": event_name, "additionalContext": reply.context}
        return json.dumps(answer)

    def chat(self) -> str:
        return plain_id(self.payload.get("session_id"))

    def agent(self) -> str | None:
        return plain_id(self.payload.get("agent_id")) or None

    def start(self) -> Start:
        if self.payload.get("source") in ("compact", "resume"):
            return Start("continued")
        if self.payload.get("source") == "fork":
            return Start("fork")
        return Start("new")

    def last_message(self) -> str:
        return str(self.payload.get("last_assistant_message") or "")

    @abstractmethod
    def command_result(self) -> Result:
        """How the command of an AFTER_TOOL payload ended."""

    def tool_has_failed(self) -> bool:
        """Whether the edit or read of an AFTER_TOOL payload was not carried out."""
        return "error" in self.payload

    def tool_reply(self) -> str:
        """What one of our own tools answered, in whatever wrapping the client gives it."""
        return str(self.payload.get("tool_response"))

    def command_folder(self) -> str:
        return self.folder

    def event(self, kind: Kind, place: str | None = None) -> Event:
        """An event with the fields that every kind has. `place` decides its worktree, in place of the folder."""
        now = time.time()
        identity: object = self.payload
        if not any(field in self.payload for field in _DISTINCT_FIELDS):
            identity = [now, os.getpid()]
        return Event(
            kind=kind,
            id=_short_hash(identity),
            time=now,
            client=self.name,
            chat=self.chat(),
            agent=self.agent(),
            project=self.project,
            root=working_root(self.project, place or self.folder),
            folder=self.folder,
            transcript=self.transcript,
        )

    def _tool_events(self, kind: Kind) -> list[Event]:
        call = self._call()
        if call is None:
            return []
        if call.action is Action.COMMAND:
            self.folder = self.command_folder()
        place = call.paths[0] if call.paths else None
        event = self.event(kind, place)._replace(call=call)
        if kind is Kind.AFTER_TOOL:
            event = event._replace(result=self._result(call))
        return [event]

    def _call(self) -> ToolCall | None:
        tool = self.payload["tool_name"]
        arguments = self.payload.get("tool_input") or {}
        call_id = plain_id(self.payload.get("tool_use_id"))
        if not call_id:
            call_id = STAND_IN + _short_hash([self.chat(), self.agent(), tool, arguments])
        if re.fullmatch(self.core_tools, tool):
            return ToolCall(call_id, tool, Action.CORE, thought=str(arguments.get("thought") or ""))
        if re.fullmatch(self.our_tools, tool):
            return ToolCall(call_id, tool, Action.SEQTHINK)
        action = self.actions.get(tool)
        if action is None:
            return None
        if action is Action.COMMAND:
            command = arguments["command"]
            return ToolCall(call_id, tool, action, command if isinstance(command, str) else " ".join(command))
        paths = tuple(os.path.realpath(os.path.join(self.folder, name)) for name in _named_files(arguments))
        return ToolCall(call_id, tool, action, paths=paths)

    def _result(self, call: ToolCall) -> Result:
        if call.action is Action.COMMAND:
            result = self.command_result()
            milliseconds = self.payload.get("duration_ms")
            seconds = milliseconds / 1000 if isinstance(milliseconds, int | float) else None
            return result._replace(output=clip_output(result.output), seconds=seconds)
        if call.action is Action.SEQTHINK:
            return Result(self.tool_reply())
        return Result(has_failed=self.tool_has_failed())


def plain_id(value: object) -> str:
    """An id from a payload, made safe to store. Empty when it is no text."""
    if not isinstance(value, str):
        return ""
    return value[:_LONGEST_CHAT_ID].encode(errors="replace").decode()


def _named_files(arguments: dict[str, Any] | str) -> list[str]:
    """The file in an edit's or a read's arguments, or all the files of a patch in Codex's format."""
    if isinstance(arguments, str):
        return _FILE_IN_PATCH.findall(arguments)
    for field in _PATH_FIELDS:
        if arguments.get(field):
            return [arguments[field]]
    return _FILE_IN_PATCH.findall(arguments.get("command") or arguments.get("input") or "")


def _short_hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]
