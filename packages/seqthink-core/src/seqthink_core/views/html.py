"""A session as one page that needs no network. Without a session in it, the same page is the MCP App."""

import base64
import bisect
import hashlib
import sys
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from string import Template
from typing import Any

from seqthink_common.checks.results import combine
from seqthink_common.server.replies import without_empty
from seqthink_common.text import compact_json, inert, shorten
from seqthink_core.activity.changes import describe_files, net_changes
from seqthink_core.dates import iso_time
from seqthink_core.evidence.upkeep import citation_entry
from seqthink_core.records import Activity, Step
from seqthink_core.views.digest import Digest
from seqthink_core.views.labels import TEST_RUN, activity_facts, step_marks

_PARTS = Path(__file__).with_name("page")
_MOST_FILES = 20
_SCRIPTS = ("dom.js", "graph.js", "details.js", "findings.js", "main.js", "host.js")

Show = Callable[[str], str]


def as_html(digest: Digest | None) -> str:
    script = "\n".join(_part(name) for name in _SCRIPTS)
    data = compact_json(page_data(digest) if digest else None)
    return Template(_part("page.html")).substitute(
        style=_part("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=data.replace("<", "\\u003c"),  # So that no text can close its element.
    )


def page_data(digest: Digest, longest: int = sys.maxsize) -> dict[str, Any]:
    """What the page draws, with each text shortened to `longest`."""

    def show(text: str) -> str:
        return inert(shorten(text, longest))

    session, record = digest.session, digest.record
    deciding = {decision.step.id for decision in digest.decisions}
    return {
        "name": inert(session.name),
        "status": session.status,
        "updated": iso_time(session.updated),
        "stepCount": session.steps,
        "goal": show(digest.goal),
        "steps": [_step(digest, step, step.id in deciding, show) for step in record.steps],
        "events": list(_events(digest, show)),
        "facts": [
            {"label": label, "text": show(text), "tone": _run_tone(digest) if label == TEST_RUN else "plain"}
            for label, text in activity_facts(digest, _MOST_FILES).items()
        ],
        "branches": [{"id": one.id, "label": show(one.label), "outcome": one.outcome} for one in record.branches],
        "decisions": [
            {"step": one.step.id, "text": show(one.text), "standing": one.standing} for one in digest.decisions
        ],
        "deadEnds": [
            {"step": end.step.id, "text": show(end.text), "verdict": end.verdict, "reason": show(end.reason)}
            for end in digest.dead_ends
        ],
        "assumptions": [
            {
                "label": one.label,
                "text": show(one.text),
                "status": one.status,
                "verdict": digest.verdict(one),
                "madeBy": one.made_by,
                "settledBy": one.settled_by,
            }
            for one in record.assumptions
        ],
    }


def _step(digest: Digest, step: Step, decides: bool, show: Show) -> dict[str, Any]:
    citations = [citation_entry(citation) for citation in digest.citations.get(step.id, ())]
    return without_empty(
        id=step.id,
        address=f"thought-{step.id}",
        order=step.created,
        number=step.number,
        decision=show(step.decision or ""),
        doubt=digest.doubt(step),
        supersededBy=step.superseded_by or digest.taken_back.get(step.id),
        refutedBases=digest.staleness.labels(step),
        assumed=[show(one.text) for one in digest.record.assumptions if one.made_by == step.id],
        text=show(step.text),
        branch=step.branch,
        standing="superseded" if step.id in digest.taken_back else digest.standing(step),
        decides=decides,
        marks=[show(mark) for mark in step_marks(digest, step)],
        parent=step.parent,
        revises=step.revises,
        merges=step.merges,
        dependsOn=step.depends_on,
        restsOn=[f"A{one}" for one in (*step.assumes, *step.depends_on_assumptions)],
        evidence=show(str(step.given.get("evidence", ""))),
        citations=[{key: show(value) for key, value in entry.items()} for entry in citations],
        options=[
            {"text": show(one.text), "outcome": one.outcome}
            for one in digest.record.options
            if one.offered_by == step.id
        ],
    )


def _events(digest: Digest, show: Show) -> Iterator[dict[str, Any]]:
    """Requests, test runs and changes to files. Changes with no thought or run between them make one row."""
    told = [one for one in digest.activity.activity if one.is_own and (one.kind != "command" or one.checks)]
    times = sorted(step.created for step in digest.record.steps)

    def row_of(activity: Activity) -> tuple[int, int]:
        return bisect.bisect(times, activity.time), 0 if activity.kind == "file" else activity.id

    for _, group in groupby(told, row_of):
        first, *others = group
        event = {"kind": first.kind, "address": f"event-{first.id}", "order": first.time, "time": iso_time(first.time)}
        if first.kind == "file":
            verbs = net_changes([first, *others])
            lines = [show(f"{verb}  {path}") for path, verb in verbs.items()]
            if lines:
                yield event | {"label": "Changed", "text": show(describe_files(verbs, _MOST_FILES)), "lines": lines}
        elif first.checks:
            result = combine(first.checks)
            failing = [show(name) for name in result.failing]
            facts = {"label": result.kind.capitalize(), "verdict": result.verdict, "outcome": result.description}
            yield event | facts | without_empty(text=show(first.text), lines=failing)
        else:
            yield event | {"label": "Request" if first.kind == "request" else "Sent back", "text": show(first.text)}


def _run_tone(digest: Digest) -> str:
    state = digest.activity.checks.standing("tests").state
    return state if state in ("passed", "failed") else "outdated"


def _part(name: str) -> str:
    return (_PARTS / name).read_text(encoding="utf-8")
