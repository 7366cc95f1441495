"""The format of THOUGHTS_STORAGE_PATH: a bare JSON array of camelCase calls, with no ids, times or sessions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic.alias_generators import to_camel

from seqthink_common.errors import ToolError
from seqthink_common.server.arguments import read_arguments
from seqthink_core.context import Context
from seqthink_core.operations.history import as_given
from seqthink_core.reasoning.recording import begin_turn, record
from seqthink_core.reasoning.staleness import Staleness
from seqthink_core.records import Session, Step
from seqthink_core.storage.sessions import Sessions
from seqthink_core.thought import Thought

_UNREAD = "unread"


@dataclass(frozen=True)
class Entry:
    thought: Thought
    unread: dict[str, Any]
    """Fields that are unknown or not valid, which the other server stored unchecked. They are kept as they are."""


def read_tasks(entries: Sequence[object], context: Context) -> list[list[Entry]]:
    """The entries, split where a new task starts at thought 1. Raises ValueError."""
    tasks: list[list[Entry]] = []
    for position, given in enumerate(entries, 1):
        if not isinstance(given, dict):
            raise ValueError(f"entry {position} is not an object")
        try:
            entry = _read_entry(context.injection_filter.incoming(given)[0])
        except ToolError as error:
            raise ValueError(f"entry {position}: {str(error).rstrip('.')}") from None
        if not tasks or _starts_a_task(entry.thought):
            tasks.append([])
        tasks[-1].append(entry)
    return tasks


def store_task(sessions: Sessions, context: Context, name: str, task: Sequence[Entry], now: float) -> Session:
    """Replay a task's thoughts into a new session called `name`."""
    rows = sessions.rows(sessions.create(name, now))
    staleness = Staleness(())
    for entry in task:
        turn = begin_turn(rows, entry.thought, context.injection_filter, now)
        if entry.unread:
            turn.step.given[_UNREAD] = entry.unread
        staleness = record(turn, staleness, (), context.most_live, streak=1)
    return rows.session


def as_entry(step: Step) -> dict[str, Any]:
    """A step as an entry of the file, with any fields that it came with and we could not read."""
    given = as_given(step)
    unread = given.pop(_UNREAD, {})
    entry = {to_camel(name): value for name, value in given.items()}
    if isinstance(unread, dict):
        entry |= unread
    return entry


def _starts_a_task(thought: Thought) -> bool:
    return thought.thought_number == 1 and not thought.revised_number and not thought.branch_id


def _read_entry(given: dict[str, Any]) -> Entry:
    """Read what is valid of an entry, and set its other fields aside. Raises ToolError when it has no text."""
    thought = _read(given)
    if thought:
        return Entry(thought, unread={})
    text = given.get("thought")
    if str(text).strip() == "":
        text = "(empty)"
    valid, unread = {}, {}
    for key, value in given.items():
        if _read({"thought": text, key: value}):
            valid[key] = value
        else:
            unread[key] = value
    thought, _ = read_arguments(Thought, valid | {"thought": text})
    return Entry(thought, unread)


def _read(given: dict[str, Any]) -> Thought | None:
    """The thought, if every one of these fields is known and valid."""
    try:
        thought, unknown = read_arguments(Thought, given)
    except ToolError:
        return None
    return None if unknown else thought
