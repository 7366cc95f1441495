"""Reads a session's steps back, and replaces a run of them with a summary."""

from typing import Any

from seqthink_common.errors import ToolError
from seqthink_common.server.replies import take_within, without_empty
from seqthink_common.text import compact_json, plural, shorten
from seqthink_core.context import Context
from seqthink_core.dates import iso_time
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.reasoning.staleness import Staleness
from seqthink_core.records import MAIN_LINE, Step
from seqthink_core.storage.rows import SessionRows

_ROOM_FOR_A_NOTE = 220
_LONGEST_JSON_ESCAPE = 6


def as_given(step: Step) -> dict[str, Any]:
    """The step as the arguments of a call, in snake_case."""
    numbers = {"thought_number": step.number, "total_thoughts": step.total}
    return {"thought": step.text, **numbers, "next_thought_needed": step.status == "thinking", **step.given}


def read_history(
    rows: SessionRows,
    context: Context,
    *,
    branch: str | None,
    archived: bool,
    limit: int,
    offset: int,
    max_length: int,
) -> dict[str, Any]:
    """The last `limit` steps before the last `offset`, oldest first, in as much as fits."""
    session, injection_filter = rows.session, context.injection_filter
    branches = None if branch is None else _branch_ids(rows, branch)
    latest_first = rows.steps.history(branches, archived=archived, limit=limit, offset=offset)
    labels = take_within(injection_filter.outgoing(rows.branches.labels()), max_length // 4)
    reply: dict[str, Any] = {"session_id": session.name, "branches": labels, "history_length": session.live}
    room = max_length - len(compact_json(reply)) - _ROOM_FOR_A_NOTE
    staleness = context.staleness.of(rows)
    thoughts: list[dict[str, Any]] = []
    notes = []
    for step in latest_first:
        entry = _entry(rows, step, staleness, injection_filter)
        size = len(compact_json(entry)) + 1
        if size > room:
            if not thoughts:
                thoughts.append(_cut(entry, room))
                notes.append(f"It is cut from {size:,} characters: raise maxLength, or run seqthink-core export.")
            break
        thoughts.append(entry)
        room -= size
    next_offset = offset + len(thoughts)
    earlier = rows.steps.history_length(branches, archived=archived) - next_offset
    if earlier > 0:
        notes.append(f"{plural(earlier, 'earlier thought')} not shown: call again with offset={next_offset}.")
    return reply | {"thoughts": thoughts[::-1]} | without_empty(more=" ".join(notes))


def _branch_ids(rows: SessionRows, label: str) -> list[int]:
    ids = [branch.id for branch in rows.branches.called(label) if branch.label == label]
    if not ids and label == "main":
        return [MAIN_LINE]
    return ids


def _entry(rows: SessionRows, step: Step, staleness: Staleness, injection_filter: InjectionFilter) -> dict[str, Any]:
    entry = injection_filter.outgoing(as_given(step))
    entry["session_id"] = rows.session.name
    entry["created_at"] = iso_time(step.created)
    standing = staleness.standing_in(rows, step)
    if standing != "stands":
        entry["status"] = standing
    if step.archived:
        entry["archived"] = True
    return entry


def _cut(entry: dict[str, Any], room: int) -> dict[str, Any]:
    """An entry of about `room` characters, with its small fields and as much of its text as fits."""
    kept: dict[str, Any] = {"thought": shorten(entry["thought"], max(room, 1))}
    for key, value in entry.items():
        is_small = type(value) in (int, bool) or len(compact_json(value)) <= room // 8
        if is_small and key != "thought":
            kept[key] = value
    while len(kept["thought"]) > 1:
        excess = len(compact_json(kept)) - room
        if excess <= 0:
            break
        length = len(kept["thought"]) - excess // _LONGEST_JSON_ESCAPE - 1
        kept["thought"] = shorten(kept["thought"], max(length, 1))
    return kept


def summarize(rows: SessionRows, start: int, end: int, summary: str, now: float) -> int:
    """Archive the live steps at these positions behind one new step. Returns how many they were."""
    session = rows.session
    if not start <= end <= session.live:
        raise ToolError(
            f"Cannot summarize {start} to {end}: session {session.name} has {plural(session.live, 'live step')}. "
            "Give positions among them, counted from 1, with startIndex at most endIndex."
        )
    covered = rows.steps.live(start - 1, end - start + 1)
    step = Step(
        id=session.steps + 1,
        position=covered[0].position,
        number=covered[0].number,
        total=covered[-1].total,
        created=now,
        text=f"SUMMARY [{start}-{end}]: {summary}",
        is_summary=True,
    )
    rows.steps.insert(step)
    originals = list(covered)
    for covered_step in covered:
        if covered_step.is_summary:  # The new summary takes over the steps of an earlier one.
            originals += rows.steps.summarized_by(covered_step)
    for original in originals:
        rows.steps.update(original, archived=True, summarized_by=step.id)
    rows.update_session(steps=step.id, live=session.live - len(covered) + 1, updated=now)
    return len(covered)
