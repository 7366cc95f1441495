"""A whole session as JSON. Its keys are the fields of `records.py`."""

import dataclasses
import json
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from seqthink_core.records import Record
from seqthink_core.storage import old_exports

FORMAT = "seqthink-session"
VERSION = 3
_LOCAL_FIELDS = {"id": 0, "project": "", "cleared": None, "is_provisional": False}
_LARGEST_NUMBER = 10**11


def as_json(record: Record) -> str:
    document = dataclasses.asdict(record)
    document["session"] = {key: value for key, value in document["session"].items() if key not in _LOCAL_FIELDS}
    return json.dumps({"format": FORMAT, "version": VERSION, **document}, ensure_ascii=False, indent=1) + "\n"


def from_json(document: dict[str, Any]) -> Record:
    """The record in an export of any format version. Raises ValueError with what is wrong."""
    if document.get("format") != FORMAT or not isinstance(document.get("session"), dict):
        raise ValueError("it is neither an exported session nor a list of thoughts")
    if document.get("version") not in range(1, VERSION + 1):
        raise ValueError(f"it has format version {document.get('version')}, and this release reads up to {VERSION}")
    document = old_exports.upgrade(document)
    try:
        record = TypeAdapter(Record).validate_python(document | {"session": document["session"] | _LOCAL_FIELDS})
    except ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    _check_counts(record)
    _check_values(record)
    _check_links(record)
    _check_plan(record)
    return record


def _check_counts(record: Record) -> None:
    for name in ("steps", "branches", "assumptions", "options", "citations", "activity"):
        ids = [row.id for row in getattr(record, name)]
        if ids != list(range(1, len(ids) + 1)):
            raise ValueError(f"the ids of its {name} do not count from 1")
    session, steps = record.session, record.steps
    live_count = sum(not step.archived for step in steps)
    is_empty = not steps and not record.activity
    if is_empty or session.steps != len(steps) or session.live != live_count:
        raise ValueError("its counts do not fit its steps")
    if len({assumption.folded for assumption in record.assumptions}) < len(record.assumptions):
        raise ValueError("it has the same assumption twice")


def _check_values(record: Record) -> None:
    session = record.session
    figures = [session.created, session.updated, session.last_number, session.total, session.streak]
    for step in record.steps:
        figures += [step.position, step.number, step.total, step.created, step.score or 0]
    for event in record.activity:
        figures += [event.time, event.started or 0]
    figures += [branch.origin_number or 0 for branch in record.branches]
    are_in_range = all(0 <= figure < _LARGEST_NUMBER for figure in figures)
    have_text = all(step.text.strip() for step in record.steps)
    if not are_in_range or not have_text:
        raise ValueError("it has a number out of range, or a step without text")


def _check_links(record: Record) -> None:
    """Refuse a link that leads nowhere, which would otherwise fail later, in the middle of a call."""
    steps = record.steps
    for step in steps:
        _require([step.parent, step.revises, *step.depends_on, *step.merges], step.id - 1, "earlier step")
        _require([step.superseded_by, step.summarized_by], len(steps), "step")
        _require([*step.assumes, *step.depends_on_assumptions], len(record.assumptions), "assumption")
        _require([step.branch or None], len(record.branches), "branch")

    named = [record.session.main_tip, record.session.tools_step]
    named += [citation.step for citation in record.citations]
    for assumption in record.assumptions:
        named += [assumption.made_by, _closer(assumption.settled_by, is_closed=assumption.status != "open")]
    for option in record.options:
        named += [option.offered_by, _closer(option.decided_by, is_closed=option.outcome == "rejected")]
    for branch in record.branches:
        named += [branch.origin, branch.tip, _closer(branch.closed_by, is_closed=branch.outcome != "open")]
    _require(named, len(steps), "step")

    for branch in record.branches:
        if branch.origin:
            _require([steps[branch.origin - 1].branch or None], branch.id - 1, "earlier branch")


def _closer(step_id: int | None, *, is_closed: bool) -> int | None:
    """The link to the step that closed something. What is closed must have one, so a missing link is step 0."""
    if is_closed:
        return step_id or 0
    return step_id or None


def _require(links: Iterable[int | None], last: int, what: str) -> None:
    for link in links:
        if link is not None and not 1 <= link <= last:
            raise ValueError(f"it refers to {what} {link}, which it does not have")


class _Plan(BaseModel, strict=True):
    current_step: dict[str, Any] | None = None
    previous_steps: list[dict[str, Any]] = Field(default_factory=list)
    remaining_steps: list[str] = Field(default_factory=list)


class _Tool(BaseModel, strict=True):
    name: str
    description: str = ""


def _check_plan(record: Record) -> None:
    try:
        _Plan.model_validate(record.session.plan)
        if record.session.tools_step:
            step = record.steps[record.session.tools_step - 1]
            TypeAdapter(list[_Tool]).validate_python(step.given.get("available_tools"))
    except ValidationError as error:
        raise ValueError(f"its plan is not valid ({error.errors()[0]['msg']})") from None
