"""What a hook is told and what it may answer, in the same form for every client."""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import Literal, NamedTuple

Ending = Literal["finished", "running", "interrupted"]
"""`running` is a command that goes on in the background. `interrupted` is one that was cancelled or timed out."""


class Kind(StrEnum):
    START = "start"
    """A chat begins, or goes on after a compaction, a resumption or a fork."""
    REQUEST = "request"
    """The user has asked for something. A subagent's task and a client's own messages are no requests."""
    BEFORE_TOOL = "before_tool"
    """The client waits for the hook. If the call is denied or cancelled, no AFTER_TOOL follows."""
    AFTER_TOOL = "after_tool"
    BACKGROUND_END = "background_end"
    """A command has ended that was still running at its AFTER_TOOL. Only Claude Code and Copilot CLI report this."""
    STOP = "stop"
    """The model has ended its turn. A subagent's end is no stop."""


class Action(StrEnum):
    COMMAND = "command"
    EDIT = "edit"
    READ = "read"
    SEQTHINK = "seqthink"
    """A tool of one of our own servers, other than core."""
    CORE = "core"


Interests = Mapping[Kind, Collection[Action]]
"""The kinds of event that a server's hooks want, and for the two kinds around a tool, which tools."""


STAND_IN = "stand-in-"


class ToolCall(NamedTuple):
    id: str
    """The same before and after the call. Where the client gives none, it is a hash of the call's arguments, which
    two equal calls of one agent share."""
    tool: str
    action: Action
    command: str = ""
    paths: tuple[str, ...] = ()
    """The real paths that an edit or a read names."""
    thought: str = ""
    """The `thought` argument of a call to core."""

    @property
    def has_stand_in_id(self) -> bool:
        return self.id.startswith(STAND_IN)


class Result(NamedTuple):
    output: str = ""
    """A command's output, with the middle of a long one left out. For our own tools, their reply."""
    exit_code: int | None = None
    ending: Ending = "finished"
    has_failed: bool = False
    """Whether the client refused an edit or a read, or could not carry it out."""
    job: str | None = None
    """Names a background command: the same in its AFTER_TOOL and in its BACKGROUND_END."""
    output_file: str | None = None
    """Where a background command's output goes on growing."""
    seconds: float | None = None
    """How long a command ran, without the wait for the user's approval. Only Claude Code says."""


class Start(NamedTuple):
    cause: Literal["new", "continued", "fork"]
    parent_chat: str | None = None
    """For a fork, the chat that it was copied from, where the client names it."""


class Event(NamedTuple):
    """Every event has the fields up to `transcript`. The others belong to some kinds only."""

    kind: Kind
    id: str
    """The same for all the hooks that are told of this event, if anything in the payload tells it from others."""
    time: float
    client: str
    """The client that really sent it, which may not be the one that the hook was installed for."""
    chat: str
    """A subagent has the chat of its parent."""
    agent: str | None
    """The subagent, or None for the chat's own model."""
    project: str
    """The folder that the chat was started in, or the server's root."""
    root: str
    """The tree that is being worked on: `project`, or its counterpart in a git worktree."""
    folder: str
    """The working folder, which follows the model's `cd`."""
    transcript: str | None
    text: str = ""
    """For REQUEST, the user's own words. For STOP, the model's last message."""
    is_retry: bool = False
    """For STOP, whether a hook has already sent the model back in this turn."""
    start: Start | None = None
    call: ToolCall | None = None
    """For BEFORE_TOOL and AFTER_TOOL."""
    result: Result | None = None
    """For AFTER_TOOL and BACKGROUND_END."""


class Reply(NamedTuple):
    context: str = ""
    """For the model. Every client passes it on after START and AFTER_TOOL."""
    notice: str = ""
    """For the user. The model does not see it."""
    block: str = ""
    """After STOP, sends the model back with this reason."""
