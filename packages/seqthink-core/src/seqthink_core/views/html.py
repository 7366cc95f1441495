"""A session as one page that needs no network. Without a session in it, the same page is the MCP App."""

import base64
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import Any

from seqthink_common.server.replies import without_empty
from seqthink_common.text import compact_json, inert, shorten
from seqthink_core.dates import iso_time
from seqthink_core.evidence.upkeep import citation_entry
from seqthink_core.records import Step
from seqthink_core.views.digest import Digest
from seqthink_core.views.labels import step_marks

_PARTS = Path(__file__).with_name("page")
_SCRIPTS = ("dom.js", "graph.js", "panels.js", "main.js", "host.js")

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
        number=step.number,
        text=show(step.text),
        branch=step.branch,
        standing=digest.standing(step),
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


def _part(name: str) -> str:
    return (_PARTS / name).read_text(encoding="utf-8")
