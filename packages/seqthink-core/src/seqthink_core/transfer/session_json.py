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
    """Raises ValueError with what is wrong."""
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
    _check_links(record)
    _check_plan(record)
    return record


def _check_links(record: Record) -> None:
    """A link that leads nowhere would only fail later, in the middle of a call."""
    session, steps = record.session, record.steps
    for name in ("steps", "branches", "assumptions", "options", "citations", "activity"):
        if [one.id for one in getattr(record, name)] != list(range(1, len(getattr(record, name)) + 1)):
            raise ValueError(f"the ids of its {name} do not count from 1")
    if not (steps or record.activity) or (session.steps, session.live) != (
        len(steps),
        sum(not step.archived for step in steps),
    ):
        raise ValueError("its counts do not fit its steps")
    figures = [session.created, session.updated, session.last_number, session.total, session.streak]
    figures += [
        one for step in steps for one in (step.position, step.number, step.total, step.created, step.score or 0)
    ]
    figures += [one.time for one in record.activity]
    figures += [branch.origin_number or 0 for branch in record.branches]
    if not all(0 <= figure < _LARGEST_NUMBER for figure in figures) or not all(step.text.strip() for step in steps):
        raise ValueError("it has a number out of range, or a step without text")
    for step in steps:
        _require([step.parent, step.revises, *step.depends_on, *step.merges], step.id - 1, "earlier step")
        _require([step.superseded_by, step.summarized_by], len(steps), "step")
        _require([*step.assumes, *step.depends_on_assumptions], len(record.assumptions), "assumption")
        _require([step.branch or None], len(record.branches), "branch")
    named = [session.main_tip, session.tools_step, *(citation.step for citation in record.citations)]
    for assumption in record.assumptions:
        named += [assumption.made_by, assumption.settled_by or (None if assumption.status == "open" else 0)]
    for option in record.options:
        named += [option.offered_by, option.decided_by or (0 if option.outcome == "rejected" else None)]
    for branch in record.branches:
        named += [branch.origin, branch.tip, branch.closed_by or (None if branch.outcome == "open" else 0)]
    _require(named, len(steps), "step")
    for branch in record.branches:
        _require([branch.origin and (steps[branch.origin - 1].branch or None)], branch.id - 1, "earlier branch")
    if len({assumption.folded for assumption in record.assumptions}) < len(record.assumptions):
        raise ValueError("it has the same assumption twice")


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
        if step := record.session.tools_step:
            TypeAdapter(list[_Tool]).validate_python(record.steps[step - 1].given.get("available_tools"))
    except ValidationError as error:
        raise ValueError(f"its plan is not valid ({error.errors()[0]['msg']})") from None
