"""What every view of a session says: its decisions, its dead ends, and what no longer stands."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from seqthink_common.checks.results import Check
from seqthink_core.activity.summary import Summary
from seqthink_core.claims.objections import objections
from seqthink_core.evidence.relevance import weight_of
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.reasoning.decision_cues import dead_end_of, decision_of, takes_back
from seqthink_core.reasoning.matching import best_match
from seqthink_core.reasoning.ruled_out import reason_given
from seqthink_core.reasoning.staleness import Staleness, Standing
from seqthink_core.records import Assumption, Citation, Record, Step


@dataclass(frozen=True)
class Decision:
    step: Step
    text: str
    standing: Standing


@dataclass(frozen=True)
class DeadEnd:
    step: Step
    """The step that closed it."""
    verdict: str
    text: str
    reason: str = ""


class Digest:
    def __init__(self, record: Record, staleness: Staleness, activity: Summary | None = None) -> None:
        self.record = record
        self.session = record.session
        self.staleness = staleness
        self.steps = {step.id: step for step in record.steps}
        self.branches = {branch.id: branch for branch in record.branches}
        self.activity = activity or Summary(record.activity)
        self.requests = [request.text for request in self.activity.of_kind("request")]
        """Those after the goal."""
        first_step = record.steps[0] if record.steps else None
        first_request = next(iter(self.activity.of_kind("request")), None)
        if first_request and not (first_step and first_step.created < first_request.time):
            self.goal = self.requests.pop(0)
        else:
            self.goal = first_step.text if first_step else "(No request was recorded.)"
        self._is_unsupported: dict[tuple[str, float], bool] = {}
        self.covered: dict[int | None, list[Step]] = defaultdict(list)
        for step in record.steps:
            if step.summarized_by:
                self.covered[step.summarized_by].append(step)
        self.citations: dict[int | None, list[Citation]] = defaultdict(list)
        for citation in record.citations:
            self.citations[citation.step].append(citation)

    def screened(self, injection_filter: InjectionFilter) -> "Digest":
        """A copy to show to a model."""
        record, clean = self.record, injection_filter.outgoing
        screened = Record(
            replace(record.session, plan=clean(record.session.plan)),
            [
                replace(step, text=clean(step.text), decision=clean(step.decision), given=clean(step.given))
                for step in record.steps
            ],
            [replace(branch, name=clean(branch.name), label=clean(branch.label)) for branch in record.branches],
            [replace(assumption, text=clean(assumption.text)) for assumption in record.assumptions],
            [replace(option, text=clean(option.text)) for option in record.options],
            [replace(one, source=clean(one.source), summary=clean(one.summary)) for one in record.citations],
            [
                replace(
                    one,
                    text=clean(one.text),
                    checks=[Check.from_json(clean(check.to_json())) for check in one.checks],
                )
                for one in record.activity
            ],
        )
        activity = Summary(screened.activity, sees_disk=self.activity.sees_disk)
        return Digest(screened, self.staleness, activity)

    @property
    def remaining_steps(self) -> list[str]:
        return [] if self.session.status == "concluded" else list(self.session.plan.get("remaining_steps", []))

    def standing(self, step: Step) -> Standing:
        return self.staleness.standing(step, self.branches.get(step.branch), self.covered.get(step.id, ()))

    def doubt(self, step: Step) -> str | None:
        """The worst status among the step's evidence, unless it all holds or this work's own fix outdated it."""
        statuses = {one.status for one in self.citations.get(step.id, ()) if not self.is_expected(one)}
        return next((status for status in ("misquoted", "unknown", "outdated") if status in statuses), None)

    def is_expected(self, citation: Citation) -> bool:
        if citation.status != "outdated":
            return False
        return weight_of(citation, self.activity, sees_work=self._sees_work) == "expected"

    def number(self, step_id: int | None) -> int | None:
        return step.number if (step := self.steps.get(step_id or 0)) else None

    def verdict(self, assumption: Assumption) -> str:
        """`open`, `refuted`, `confirmed, verified` or `confirmed, unchecked`; or with evidence that is out of date."""
        if assumption.status != "confirmed":
            return assumption.status
        cited = self.citations.get(assumption.settled_by, ())
        if any(citation.status == "outdated" and not self.is_expected(citation) for citation in cited):
            return "confirmed, evidence outdated"
        return "confirmed, verified" if assumption.verified else "confirmed, unchecked"

    @cached_property
    def decisions(self) -> list[Decision]:
        """All of them, whether or not they stand."""
        return [
            Decision(step, text, "superseded" if step.id in self.taken_back else self.standing(step))
            for step in self.record.steps
            if (text := self._decided.get(step.id))
        ]

    @cached_property
    def _decided(self) -> dict[int, str]:
        """What each deciding step decided, by its id."""
        return {step.id: text for step in self.record.steps if (text := decision_of(step))}

    @cached_property
    def taken_back(self) -> dict[int, int]:
        """For each unmarked decision that the next one replaces, the ids of the two steps."""
        return {
            earlier.id: later.id
            for earlier, later in pairwise(self.steps[step_id] for step_id in self._decided)
            if not earlier.decision and (takes_back(later) or self._claimed_too_much(earlier))
        }

    def _claimed_too_much(self, step: Step) -> bool:
        """Whether it concluded that a check passed when the record of that moment disagreed."""
        return step.status == "concluded" and self.is_unsupported(step.text, step.created)

    def is_unsupported(self, text: str, said_at: float) -> bool:
        """Whether a text claims that a check passed, against the record of the moment when it was said."""
        if (text, said_at) not in self._is_unsupported:
            found = self._sees_work and objections(text, self.activity, said_at=said_at)
            self._is_unsupported[text, said_at] = bool(found)
        return self._is_unsupported[text, said_at]

    @cached_property
    def _sees_work(self) -> bool:
        """Without hooks or our shell, the model's commands and edits happened where we cannot see them."""
        return any(event.receipt for event in self.activity.activity)

    @cached_property
    def dead_ends(self) -> list[DeadEnd]:
        record = self.record
        ends = [
            self._closed(one.settled_by, "refuted", f"{one.label}: {one.text}")
            for one in record.assumptions
            if one.status == "refuted"
        ]
        options = [option for option in record.options if option.outcome == "rejected"]
        ends += [self._closed(option.decided_by, "ruled out", option.text) for option in options]
        for branch in record.branches:
            named = [option.text for option in options if option.decided_by == branch.closed_by]
            if branch.outcome == "rejected" and best_match(branch.name, named) is None:
                ends.append(self._closed(branch.closed_by, "ruled out", f"branch {branch.label}"))
        closers = {end.step.id for end in ends}
        ends += [
            DeadEnd(step, "ruled out", text)
            for step in record.steps
            if step.id not in closers and (text := dead_end_of(step))
        ]
        standing = (end for end in ends if end.verdict == "refuted" or not end.step.superseded_by)
        return sorted(standing, key=lambda end: end.step.id)

    @cached_property
    def stale_landmarks(self) -> list[tuple[Step, str]]:
        """The stale decisions and explicit dependants, each with the text that says what it was."""
        return [
            (step, text or step.text)
            for step in self.record.steps
            if self.standing(step) == "stale" and ((text := self._decided.get(step.id)) or step.names_its_basis)
        ]

    @cached_property
    def outdated(self) -> list[tuple[Citation, list[Step]]]:
        """Each piece of evidence that is out of date, with the steps that cited it."""
        by_source: dict[str, list[Citation]] = defaultdict(list)
        for citation in self.record.citations:
            if citation.status == "outdated":
                by_source[citation.source].append(citation)
        return [(cited[-1], [self.steps[one.step] for one in cited]) for cited in by_source.values()]

    def resting_on(self, citing: list[Step]) -> list[int]:
        """The numbers of these steps, and of the decisions and explicit dependants that rest on them."""
        cited_by = {step.id for step in citing}
        confirmed = {
            one.id for one in self.record.assumptions if one.status == "confirmed" and one.settled_by in cited_by
        }
        # What would go stale if the evidence were an assumption of these steps, and were refuted now.
        end = self.session.steps + 1
        premises = [Assumption(one, "", "", 0, "refuted", end) for one in (0, *confirmed)]
        steps = (
            replace(step, assumes=[0] * (step.id in cited_by))
            for step in self.record.steps
            if step.id >= min(cited_by) or step.depends_on_assumptions
        )
        deciding = {decision.step.id for decision in self.decisions}
        resting = Staleness(premises, steps).stale
        return sorted(
            {step.number for step in citing}
            | {number for one, number in resting.items() if one in deciding or self.steps[one].names_its_basis}
        )

    def _closed(self, step_id: int | None, verdict: str, text: str) -> DeadEnd:
        step = self.steps[step_id or 0]
        if verdict == "ruled out" and step.id in self.staleness.stale:
            verdict = "ruled out by a stale decision"
        return DeadEnd(step, verdict, text, reason_given(step))
