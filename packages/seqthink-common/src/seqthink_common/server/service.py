"""What a server offers: tools, prompts and resources, described without the MCP SDK."""

import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

from seqthink_common.server.arguments import A
from seqthink_common.server.replies import MAX_LENGTH, Reply
from seqthink_common.server.schema import portable_schema

T = TypeVar("T")

CALL_SECONDS = 45
"""A call that is still running after this long gets an error, because clients drop it at 60 seconds."""
_REPLY_SECONDS = 5
"""The part of that which is kept for writing the reply and its receipt."""
_LONGEST_REPLY = MAX_LENGTH + 20_000
"""With room for the notes. Unless told, Claude Code shows its model only 2 KB of a reply of 60,000 characters."""
ALWAYS_LOAD = "anthropic/alwaysLoad"


class Connection:
    """One client. Over stdio that is the whole process; a stateless HTTP request is a connection of its own."""

    def __init__(self, *, shares_server: bool = False) -> None:
        self.shares_server = shares_server
        """Other clients use this process too, so nothing of theirs may stand in for what this one leaves out."""
        self._state: dict[type, object] = {}

    def state(self, kind: type[T]) -> T:
        """This connection's one instance of a class, made on first use."""
        if kind not in self._state:
            self._state.setdefault(kind, kind())  # Another thread may have been quicker.
        return cast(T, self._state[kind])


async def _no_progress(done: float, total: float | None, message: str) -> None:
    pass


@dataclass
class Call:
    """What a tool knows about one call, besides its arguments."""

    connection: Connection
    progress: Callable[[float, float | None, str], Awaitable[None]] = _no_progress
    draws_apps: bool = False
    """Whether the client can draw an MCP App."""
    chat: str | None = None
    """The client's id for the conversation, where it tells us."""
    client_call_id: str | None = None
    """The id by which the client's hooks know this call."""
    cache_hit: bool = False
    """A tool sets this, for the metrics, when a cache answered."""
    deadline: float = field(default_factory=lambda: time.monotonic() + CALL_SECONDS - _REPLY_SECONDS)
    """When work must stop and the tool must answer with what it has, on the clock of `time.monotonic`."""


@dataclass(frozen=True)
class Effects:
    """A tool's annotations. None has a default, because the protocol's defaults are rarely true."""

    read_only: bool
    destructive: bool
    idempotent: bool
    open_world: bool


READS_LOCALLY = Effects(read_only=True, destructive=False, idempotent=True, open_world=False)


@dataclass(frozen=True)
class Tool(Generic[A]):
    """One tool: how it is advertised, and the function that runs it."""

    name: str
    description: str
    arguments: type[A]
    run: Callable[[A, Call], Reply | Awaitable[Reply]]
    """An `async def` runs on the event loop and can be cancelled. A plain `def` runs to its end on a thread."""
    effects: Effects
    refuses_unknown_arguments: bool = False
    """For tools that change files, run commands or send a request body. The others go on and warn."""
    listed: bool = True
    listed_fields: Sequence[str] | None = None
    snake_case: bool = False
    app_uri: str | None = None
    """The resource that draws this tool's result as an MCP App."""
    always_loaded: bool = False
    """Asks Claude Code to give its model this definition up front, where it would give only the name."""

    def definition(self) -> dict[str, Any]:
        """The entry in `tools/list`."""
        annotations = {
            "readOnlyHint": self.effects.read_only,
            "openWorldHint": self.effects.open_world,
            "destructiveHint": self.effects.destructive,
            "idempotentHint": self.effects.idempotent,
        }
        definition = {
            "name": self.name,
            "description": self.description,
            "inputSchema": portable_schema(self.arguments, self.listed_fields, snake_case=self.snake_case),
            "annotations": annotations,
        }
        meta: dict[str, Any] = {}
        if self.app_uri:
            meta["ui"] = {"resourceUri": self.app_uri}
        if self.always_loaded:
            meta[ALWAYS_LOAD] = True
        if "max_length" in self.arguments.model_fields:
            meta["anthropic/maxResultSizeChars"] = _LONGEST_REPLY
        if meta:
            definition["_meta"] = meta
        return definition


@dataclass(frozen=True)
class Prompt:
    name: str
    description: str
    arguments: Mapping[str, str]
    """Each optional argument, with its description."""
    render: Callable[[Mapping[str, str]], str]


@dataclass(frozen=True)
class Resource:
    uri: str
    name: str
    description: str
    media_type: str
    read: Callable[[], str]


@dataclass(frozen=True)
class ResourceFamily:
    """Resources that come and go, addressed as `prefix` and an id."""

    prefix: str
    name: str
    description: str
    media_type: str
    recent: Callable[[], Mapping[str, str]]
    """The ids worth listing, each with a description."""
    read: Callable[[str], str | None]


async def _nothing_to_close() -> None:
    pass


@dataclass(frozen=True)
class Service:
    """All that one running server offers to its clients."""

    tools: Sequence[Tool[Any]]
    instructions: str | None = None
    prompts: Sequence[Prompt] = ()
    resources: Sequence[Resource] = ()
    resource_families: Sequence[ResourceFamily] = ()
    close: Callable[[], Coroutine[Any, Any, None]] = _nothing_to_close
    """Runs on the event loop when the server ends, whether by end of input or by a signal."""
    uses_disk: bool = True
    """False keeps the metrics in memory."""

    def definitions(self) -> list[dict[str, Any]]:
        return [tool.definition() for tool in self.tools if tool.listed]
