"""The data that the scripts in `page/` draw. Every judgement, such as a row's tone, is made before it gets there."""

import sys
from collections import Counter
from typing import Any

from seqthink_common.server.replies import without_empty
from seqthink_common.text import inert, shorten
from seqthink_core.activity.changes import describe_files, net_changes
from seqthink_core.activity.diffs import FileDiff
from seqthink_core.dates import iso_time
from seqthink_core.records import Activity, ActivityKind, Assumption, Option, Step
from seqthink_core.views.digest import Decision, Digest
from seqthink_core.views.labels import Mark, joined, standing_marks, step_marks, step_tone
from seqthink_core.views.prose import Piece, pieces_of
from seqthink_core.views.review import WITHHELD_OUTPUT, CheckReport, Event, check_reports, events_of

Data = dict[str, Any]

_WHOLE = sys.maxsize
_MOST_FILES_IN_A_ROW = 20
_EVENT_LABELS: dict[ActivityKind, str] = {
    "request": "Request",
    "command": "Command",
    "file": "Changed",
    "message": "Reply",
    "objection": "Sent back",
}
_SEE_THE_EXPORT = "seqthink-core export has all of it."


def page_data(digest: Digest, longest: int = _WHOLE) -> Data:
    """What the page draws. With `longest`, each text is cut to that length, and commands have no output."""
    return _Page(digest, longest).data()


class _Page:
    def __init__(self, digest: Digest, longest: int) -> None:
        self._digest = digest
        self._longest = longest

    def data(self) -> Data:
        digest, session = self._digest, self._digest.session
        notes = []
        if not digest.activity.sees_disk:
            notes.append("What commands did to files is not recorded, since the project has too many to watch.")
        addresses = _addresses(digest.record.steps)
        return {
            "name": inert(session.name),
            "status": session.status,
            "updated": iso_time(session.updated),
            "stepCount": session.steps,
            "goal": self._text(digest.goal),
            "requests": [self._prose(request) for request in (digest.goal, *digest.requests)],
            "checks": [self._check(report) for report in check_reports(digest.activity)],
            "files": [self._file(diff, number) for number, diff in enumerate(digest.diffs, 1)],
            "notes": notes,
            "steps": [self._step(step, addresses[step.id]) for step in digest.record.steps],
            "events": [self._event(event) for event in events_of(digest)],
            "decisions": [self._decision(decision) for decision in digest.decisions],
            "assumptions": [self._assumption(assumption) for assumption in digest.record.assumptions],
            "deadEnds": self._dead_ends(),
        }

    def _text(self, text: str) -> str:
        return inert(shorten(text, self._longest))

    def _prose(self, text: str) -> list[Data]:
        if not text:
            return []
        return [without_empty(**piece._asdict()) for piece in pieces_of(self._text(text))]

    def _tags(self, marks: list[Mark]) -> list[Data]:
        return [{"text": self._text(mark.text), "tone": mark.tone} for mark in marks]

    def _check(self, report: CheckReport) -> Data:
        runs = []
        for run in report.runs:
            command = self._text(run.check.command or run.activity.text)
            runs.append({"address": _event_address(run.activity), "command": command, "result": run.check.description})
        lists = []
        for heading, items in report.lists.items():
            lists.append({"label": heading, "items": list(map(self._text, items))})
        return without_empty(label=report.name, state=report.state.text, tone=report.state.tone, runs=runs, lists=lists)

    def _file(self, diff: FileDiff, number: int) -> Data:
        notes = list(diff.notes)
        if len(diff.text) > self._longest:
            notes.append(f"The diff is cut. {_SEE_THE_EXPORT}")
        return without_empty(
            address=f"file-{number}",
            path=inert(diff.path),
            verb=diff.verb,
            isTest=diff.is_test,
            added=diff.added,
            removed=diff.removed,
            foldedAs=diff.folded_as,
            note=inert(" ".join(notes)),
            diff=self._text(diff.text),
        )

    def _step(self, step: Step, address: str) -> Data:
        digest = self._digest
        citations = []
        for citation in digest.citations.get(step.id, ()):
            source, summary = self._text(citation.source), self._text(citation.summary)
            citations.append({"id": source, "status": citation.status, "summary": summary})
        doubts = []
        for citation in digest.faulty_evidence(step):
            cause = f"{citation.source} is {citation.status}, in thought {digest.number(citation.step)}"
            doubts.append(self._text(f"{cause}: {citation.summary}"))
        options = [option for option in digest.record.options if step.id in (option.offered_by, option.decided_by)]
        refuted_bases = digest.refuted_bases(step)
        return without_empty(
            id=step.id,
            address=address,
            order=step.created,
            number=step.number,
            title="Summary" if step.is_summary else f"Thought {step.number}",
            text=self._prose(step.text),
            tone=step_tone(digest, step),
            tags=self._tags(step_marks(digest, step)),
            decides=digest.decides(step),
            decision=self._prose(step.decision or "") if step.decision != step.text else None,
            options=[self._option(option) for option in options],
            evidence=self._prose(str(step.given.get("evidence", ""))),
            citations=citations,
            doubts=doubts,
            isStale=bool(refuted_bases),
            refutedBases=refuted_bases,
            restsOn=[f"A{assumption}" for assumption in (*step.assumes, *step.depends_on_assumptions)],
            supersededBy=digest.successor(step),
            branch=step.branch,
            parent=step.parent,
            revises=step.revises,
            merges=step.merges,
            dependsOn=step.depends_on,
        )

    def _option(self, option: Option) -> Data:
        return {"text": self._prose(option.text), "outcome": option.outcome}

    def _event(self, event: Event) -> Data:
        activity = event.activity
        data = without_empty(
            kind=activity.kind,
            address=_event_address(activity),
            order=event.order,
            time=iso_time(event.order),
            label=_EVENT_LABELS[activity.kind],
            tone=_tone_of(event.marks),
            tags=self._tags(event.marks),
        )
        if activity.kind == "command":
            return data | self._command(activity)
        if activity.kind != "file":
            return data | {"text": self._prose(activity.text)}
        verbs = net_changes(event.changes)
        data["text"] = [Piece("text", self._text(describe_files(verbs, _MOST_FILES_IN_A_ROW)))._asdict()]
        data["paths"] = list(map(inert, verbs))
        if not activity.is_own:
            data["label"] = "Someone else changed"
        return data

    def _command(self, command: Activity) -> Data:
        failing: list[str] = []
        for check in command.checks:
            failing += map(self._text, check.failing or check.failing_in)
        output = self._digest.record.outputs.get(command.id, "")
        if command.output_withheld:
            note = WITHHELD_OUTPUT
        elif self._longest != _WHOLE:
            note = f"Output is not shown here. {_SEE_THE_EXPORT}"
        else:
            note = "" if output else "No output is on record."
        text = [Piece("block", self._text(command.text))._asdict()]
        return without_empty(text=text, failing=failing, output=inert(output), note=note)

    def _decision(self, decision: Decision) -> Data:
        return {
            "step": decision.step.id,
            "text": self._prose(decision.text),
            "stands": decision.standing == "stands",
            "status": self._text(joined(standing_marks(self._digest, decision.step))) or "stands",
            "rejected": list(map(self._text, decision.rejected)),
        }

    def _assumption(self, assumption: Assumption) -> Data:
        is_outdated = self._digest.is_confirmation_outdated(assumption)
        return {
            "label": assumption.label,
            "text": self._prose(assumption.text),
            "verdict": self._digest.verdict(assumption),
            "tone": "outdated" if is_outdated else assumption.status,
            "madeBy": assumption.made_by,
            "settledBy": assumption.settled_by,
        }

    def _dead_ends(self) -> list[Data]:
        ends = []
        for end in self._digest.dead_ends:
            if end.verdict != "refuted":  # A refuted assumption has its own card.
                text, reason = self._prose(end.text), self._text(end.reason)
                ends.append({"step": end.step.id, "text": text, "verdict": end.verdict, "reason": reason})
        return ends


def _addresses(steps: list[Step]) -> dict[int, str]:
    """Each step's address, by its id: `thought-14` for the first of that number, and `thought-14-2` for the next."""
    counts: Counter[str] = Counter()
    addresses = {}
    for step in steps:
        address = f"summary-{step.number}" if step.is_summary else f"thought-{step.number}"
        counts[address] += 1
        if counts[address] > 1:
            address += f"-{counts[address]}"
        addresses[step.id] = address
    return addresses


def _event_address(activity: Activity) -> str:
    return f"event-{activity.id}"


def _tone_of(marks: list[Mark]) -> str:
    """The worst tone among an event's marks."""
    tones = {mark.tone for mark in marks}
    for tone in ("failed", "outdated", "passed"):
        if tone in tones:
            return tone
    return "plain"
