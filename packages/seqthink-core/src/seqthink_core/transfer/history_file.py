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
        thought = entry.thought
        if not tasks or (thought.thought_number == 1 and not (thought.revised_number or thought.branch_id)):
            tasks.append([])
        tasks[-1].append(entry)
    return tasks


def store_task(sessions: Sessions, context: Context, name: str, task: Sequence[Entry], now: float) -> Session:
    rows = sessions.rows(sessions.create(name, now))
    staleness = Staleness(())
    for entry in task:
        turn = begin_turn(rows, entry.thought, context.injection_filter, now)
        if entry.unread:
            turn.step.given[_UNREAD] = entry.unread
        staleness = record(turn, staleness, (), context.most_live, streak=1)
    return rows.session


def as_entry(step: Step) -> dict[str, Any]:
    given = as_given(step)
    unread = given.pop(_UNREAD, {})
    return {to_camel(name): value for name, value in given.items()} | (unread if isinstance(unread, dict) else {})


def _read_entry(given: dict[str, Any]) -> Entry:
    if thought := _read(given):
        return Entry(thought, {})
    text = {"thought": "(empty)" if str(given.get("thought")).strip() == "" else given.get("thought")}
    valid = {key: value for key, value in given.items() if _read(text | {key: value})}
    thought, _ = read_arguments(Thought, valid | text)
    return Entry(thought, {key: value for key, value in given.items() if key not in valid})


def _read(given: dict[str, Any]) -> Thought | None:
    try:
        thought, unknown = read_arguments(Thought, given)
    except ToolError:
        return None
    return None if unknown else thought
