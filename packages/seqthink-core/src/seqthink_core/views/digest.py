"""What every view of a session says: its decisions, its dead ends, and what no longer stands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from seqthink_core.activity.diffs import FileDiff
from seqthink_core.activity.summary import Summary
from seqthink_core.claims.objections import objections
from seqthink_core.evidence.relevance import weight_of
from seqthink_core.reasoning.decision_cues import dead_end_of, decision_of, takes_back
from seqthink_core.reasoning.matching import best_match
from seqthink_core.reasoning.ruled_out import reason_given
from seqthink_core.reasoning.staleness import Staleness, Standing
from seqthink_core.records import Assumption, Citation, EvidenceStatus, Record, Step
from seqthink_core.views.doubts import WORST_FIRST, steps_resting_on
from seqthink_core.views.screening import Clean, cleaned_record

_NO_GOAL = "(No request was recorded.)"


@dataclass(frozen=True)
class Decision:
    step: Step
    text: str
    standing: Standing
    rejected: Sequence[str]
    """The options and branches that it ruled out."""


@dataclass(frozen=True)
class DeadEnd:
    step: Step
    """The step that closed it."""
    verdict: str
    text: str
    reason: str = ""


class Digest:
    """A session's record, with all that can be worked out from it. It does no I/O."""

    def __init__(self, record: Record, staleness: Staleness, activity: Summary, diffs: Sequence[FileDiff] = ()) -> None:
        """`diffs` are given only for the views that show them."""
        self.record = record
        self.session = record.session
        self.staleness = staleness
        self.activity = activity
        self.diffs = diffs
        self.steps = {step.id: step for step in record.steps}
        self.branches = {branch.id: branch for branch in record.branches}
        asked = _goal_and_later_requests(record.steps, activity)
        self.goal = asked[0]
        self.requests = asked[1:]
        """The user's requests after the goal."""
        self.citations: dict[int | None, list[Citation]] = defaultdict(list)
        """By the id of the step that gave them."""
        for citation in record.citations:
            self.citations[citation.step].append(citation)
        self._covered: dict[int, list[Step]] = defaultdict(list)
        for step in record.steps:
            if step.summarized_by:
                self._covered[step.summarized_by].append(step)
        self._is_unsupported: dict[tuple[str, float], bool] = {}

    def cleaned(self, clean: Clean) -> "Digest":
        """A copy in which every free text has gone through `clean`."""
        record = cleaned_record(self.record, clean)
        activity = Summary(record.activity, sees_disk=self.activity.sees_disk)
        diffs = [replace(diff, text=clean(diff.text)) for diff in self.diffs]
        return Digest(record, self.staleness, activity, diffs)

    @property
    def remaining_steps(self) -> list[str]:
        """What the plan says is left to do."""
        if self.session.status == "concluded":
            return []
        return list(self.session.plan.get("remaining_steps", []))

    def number(self, step_id: int | None) -> int | None:
        """The thought number of a step, if the record has that step."""
        step = self.steps.get(step_id or 0)
        return step.number if step else None

    # How a step stands.

    def standing(self, step: Step) -> Standing:
        if self.successor(step):
            return "superseded"
        return self.staleness.standing(step, self.branches.get(step.branch), self._covered.get(step.id, ()))

    def successor(self, step: Step) -> int | None:
        """The id of the step that revised this one, or took its decision back."""
        return step.superseded_by or self._taken_back.get(step.id)

    def refuted_bases(self, step: Step) -> list[str]:
        """The labels of the refuted assumptions under a step, even a superseded one, or under what it summarizes."""
        originals = self._covered.get(step.id, ())
        stale_originals = [original for original in originals if original.id in self.staleness.stale]
        return self.staleness.labels(step, *stale_originals)

    def is_unsupported(self, text: str, said_at: float) -> bool:
        """Whether a text claims that a check passed, against the record of the moment when it was said."""
        if (text, said_at) not in self._is_unsupported:
            found = self._sees_work and objections(text, self.activity, said_at=said_at)
            self._is_unsupported[text, said_at] = bool(found)
        return self._is_unsupported[text, said_at]

    def claims_too_much(self, step: Step) -> bool:
        """Whether a step concluded that a check passed when the record of that moment disagreed."""
        return step.status == "concluded" and self.is_unsupported(step.text, step.created)

    @cached_property
    def _sees_work(self) -> bool:
        """Without hooks or our shell, the model's commands and edits happened where we cannot see them."""
        return any(event.receipt for event in self.activity.activity)

    # Evidence.

    def faulty_evidence(self, step: Step) -> list[Citation]:
        """What is wrong with a step's own evidence and, for a landmark, with that under it. The worst comes first."""
        own = filter(self._is_faulty, self.citations.get(step.id, ()))
        faulty = [*own, *self._inherited_faults.get(step.id, ())]
        return sorted(faulty, key=lambda citation: WORST_FIRST.index(citation.status))

    def doubt(self, step: Step) -> EvidenceStatus | None:
        """The worst status in `faulty_evidence`."""
        faulty = self.faulty_evidence(step)
        return faulty[0].status if faulty else None

    def is_expected(self, citation: Citation) -> bool:
        """Whether evidence is outdated only because this work went on to change what it showed."""
        if citation.status != "outdated":
            return False
        return weight_of(citation, self.activity, sees_work=self._sees_work) == "expected"

    def verdict(self, assumption: Assumption) -> str:
        """`open`, `refuted`, `confirmed, verified` or `confirmed, unchecked`; or with evidence that is out of date."""
        if assumption.status != "confirmed":
            return assumption.status
        if self.is_confirmation_outdated(assumption):
            return "confirmed, evidence outdated"
        return "confirmed, verified" if assumption.verified else "confirmed, unchecked"

    def is_confirmation_outdated(self, assumption: Assumption) -> bool:
        if assumption.status != "confirmed":
            return False
        cited = self.citations.get(assumption.settled_by, ())
        return any(citation.status == "outdated" and self._is_faulty(citation) for citation in cited)

    @cached_property
    def outdated(self) -> list[tuple[Citation, list[Step]]]:
        """Each piece of evidence that is out of date, with the steps that cited it."""
        by_source: dict[str, list[Citation]] = defaultdict(list)
        for citation in self.record.citations:
            if citation.status == "outdated":
                by_source[citation.source].append(citation)
        pieces = []
        for citations in by_source.values():
            citing_steps = [self.steps[citation.step] for citation in citations]
            pieces.append((citations[-1], citing_steps))
        return pieces

    def resting_on(self, citing: list[Step]) -> list[int]:
        """The numbers of these steps, and of the landmarks that rest on them."""
        return sorted({step.number for step in [*citing, *self._landmarks_resting_on(citing)]})

    def _is_faulty(self, citation: Citation) -> bool:
        return citation.status in WORST_FIRST and not self.is_expected(citation)

    def _is_landmark(self, step: Step) -> bool:
        """Whether a step is worth naming when its ground gives way: it decides, or says what it depends on."""
        return step.id in self._decided or step.names_its_basis

    def _landmarks_resting_on(self, citing: Sequence[Step]) -> list[Step]:
        resting = steps_resting_on(self.record, {step.id for step in citing})
        return [self.steps[step_id] for step_id in resting if self._is_landmark(self.steps[step_id])]

    @cached_property
    def _inherited_faults(self) -> dict[int, list[Citation]]:
        """For each landmark, the faulty evidence that other steps gave and that it rests on."""
        # A source that is cited again stands as it did the last time, so a corrected quotation leaves no doubt.
        latest = {citation.source: citation for citation in self.record.citations}
        faults: dict[int, list[Citation]] = defaultdict(list)
        for citation in filter(self._is_faulty, latest.values()):
            citing = self.steps[citation.step]
            if citing.superseded_by:
                continue
            for landmark in self._landmarks_resting_on([citing]):
                if landmark is not citing:
                    faults[landmark.id].append(citation)
        return faults

    # Decisions and dead ends.

    @cached_property
    def decisions(self) -> list[Decision]:
        """Every decision, whether or not it stands."""
        decisions = []
        for step_id, text in self._decided.items():
            step = self.steps[step_id]
            decisions.append(Decision(step, text, self.standing(step), self._rejected.get(step_id, [])))
        return decisions

    def decides(self, step: Step) -> bool:
        return step.id in self._decided

    @cached_property
    def dead_ends(self) -> list[DeadEnd]:
        """What was refuted, and what was ruled out by a step that has not been revised, in order."""
        ends = []
        for assumption in self.record.assumptions:
            if assumption.status == "refuted":
                step = self.steps[assumption.settled_by or 0]
                ends.append(DeadEnd(step, "refuted", f"{assumption.label}: {assumption.text}", reason_given(step)))
        for step_id, texts in self._rejected.items():
            step = self.steps[step_id]
            verdict = "ruled out by a stale decision" if step_id in self.staleness.stale else "ruled out"
            ends += [DeadEnd(step, verdict, text, reason_given(step)) for text in texts]

        closing_steps = {end.step.id for end in ends}
        for step in self.record.steps:
            sentence = None if step.id in closing_steps else dead_end_of(step)
            if sentence:
                ends.append(DeadEnd(step, "ruled out", sentence))
        standing = [end for end in ends if end.verdict == "refuted" or not end.step.superseded_by]
        return sorted(standing, key=lambda end: end.step.id)

    @cached_property
    def stale_landmarks(self) -> list[tuple[Step, str]]:
        """The stale decisions and explicit dependants, each with the text that says what it was."""
        landmarks = []
        for step in filter(self._is_landmark, self.record.steps):
            if self.standing(step) == "stale":
                landmarks.append((step, self._decided.get(step.id, step.text)))
        return landmarks

    @cached_property
    def _decided(self) -> dict[int, str]:
        """What each deciding step decided, by its id."""
        decided = {}
        for step in self.record.steps:
            text = decision_of(step)
            if text:
                decided[step.id] = text
        return decided

    @cached_property
    def _taken_back(self) -> dict[int, int]:
        """For each unmarked decision that the next one replaces, the ids of the two steps."""
        successors = {}
        for earlier, later in pairwise(self.steps[step_id] for step_id in self._decided):
            if earlier.decision:
                continue
            if takes_back(later) or self.claims_too_much(earlier):
                successors[earlier.id] = later.id
        return successors

    @cached_property
    def _rejected(self) -> dict[int, list[str]]:
        """The options and branches that each step ruled out, by its id.

        A branch that stands for an option is left out.
        """
        options: dict[int, list[str]] = defaultdict(list)
        for option in self.record.options:
            if option.outcome == "rejected" and option.decided_by:
                options[option.decided_by].append(option.text)
        rejected = {step_id: list(texts) for step_id, texts in options.items()}
        for branch in self.record.branches:
            if branch.outcome != "rejected" or not branch.closed_by:
                continue
            if best_match(branch.name, options[branch.closed_by]) is None:
                rejected.setdefault(branch.closed_by, []).append(f"branch {branch.label}")
        return rejected


def _goal_and_later_requests(steps: Sequence[Step], activity: Summary) -> list[str]:
    """The goal is the user's first request, or the first thought if that came earlier."""
    requests = activity.of_kind("request")
    texts = [request.text for request in requests]
    if steps and (not requests or steps[0].created < requests[0].time):
        return [steps[0].text, *texts]
    return texts or [_NO_GOAL]
