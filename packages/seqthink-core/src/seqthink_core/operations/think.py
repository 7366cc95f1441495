"""Takes a thought from the call to the disk."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from seqthink_common.errors import StoreError
from seqthink_common.server.arguments import read_arguments
from seqthink_core.claims.objections import claims_in_words, facts_in_words, objections
from seqthink_core.context import Context
from seqthink_core.evidence.relevance import weight_of
from seqthink_core.evidence.upkeep import citation_entry, recall_dropped, recheck_on_stop, without_injections
from seqthink_core.operations.routing import Caller, route
from seqthink_core.reasoning import plans
from seqthink_core.reasoning.recording import begin_turn, record
from seqthink_core.reasoning.repeats import check_repeats
from seqthink_core.reasoning.staleness import Staleness
from seqthink_core.reasoning.turn import Turn
from seqthink_core.recommend.recommender import Recommender
from seqthink_core.records import Citation, Session, Step
from seqthink_core.storage.queries import RECENT
from seqthink_core.storage.sessions import Sessions
from seqthink_core.thought import Thought


@dataclass
class Outcome:
    """What a reply can say, in whichever shape."""

    session: Session
    step: Step
    branches: list[str]
    findings: dict[str, Any]
    warnings: list[dict[str, str]]
    invalid_recommendations: list[dict[str, str]] = field(default_factory=list)
    """When there are any, the step was not stored."""
    security_warnings: list[dict[str, str]] = field(default_factory=list)
    branch_count: int = 0
    """`branches` has only the latest."""
    from_cache: bool = False
    reopens: bool = False
    """Whether the session had been concluded."""


class _PlanRefusedError(Exception):
    """Rolls the transaction back."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class Thinker:
    """It serves one call at a time."""

    def __init__(self, context: Context, recommender: Recommender, clock: Callable[[], float] = time.time) -> None:
        self._context = context
        self._recommender = recommender
        self._clock = clock

    def think(self, thought: Thought, caller: Caller, deadline: float, *, as_planner: bool) -> Outcome:
        """The step is on the disk when this returns, unless its plan was invalid.

        `as_planner` is how `sequentialthinking_tools` differs: it always writes a plan, and redacts before storing.
        """
        # This reads files, so it comes before the store is locked. Quotations are compared before redaction.
        self._context.tracker.import_events()
        cited = self._context.checker.check(thought.thought, thought.evidence or "", caller.chat, deadline)
        injection_filter = self._context.injection_filter
        screened, suspicions = injection_filter.incoming(
            {"thought": thought.thought, **thought.extras}, redacts=as_planner
        )
        if suspicions and injection_filter.redacts_on_disk(as_planner):
            thought, _ = read_arguments(Thought, thought.model_dump(exclude_unset=True) | screened)
            cited = [without_injections(citation) for citation in cited]
        try:
            with self._context.store.write() as sessions:
                outcome, staleness = self._record(sessions, thought, caller, cited, as_planner)
        except _PlanRefusedError as refusal:
            return replace(refusal.outcome, security_warnings=suspicions)
        outcome.security_warnings = suspicions
        self._context.staleness.keep(outcome.session, staleness)
        caller.touch(outcome.session, outcome.step.created)
        with contextlib.suppress(StoreError):  # The thought is stored, so the reply must say so.
            if not thought.next_thought_needed:
                self._review(outcome, thought, deadline)
            elif outcome.step.id == 1 or outcome.reopens:
                self._context.tracker.update(outcome.session)  # Later changes are measured from here.
        return outcome

    def _record(
        self, sessions: Sessions, thought: Thought, caller: Caller, cited: list[Citation], always_plans: bool
    ) -> tuple[Outcome, Staleness]:
        now = self._clock()
        way = route(sessions, caller, thought, now)
        rows = sessions.rows(way.session)
        labels_before = rows.branches.labels()
        turn = begin_turn(rows, thought, self._context.injection_filter, now)
        outcome = Outcome(way.session, turn.step, labels_before, turn.findings, turn.warnings)
        outcome.reopens = way.session.status == "concluded"
        if way.rivals:
            names = ", ".join(session.name for session in (way.session, *way.rivals[:4]))
            turn.warn(
                "ambiguous_session",
                f"Several sessions are at thought {turn.step.number - 1} ({names}), and this went to the first. "
                "Pass sessionId on every call, so that tasks stay apart.",
            )
        self._plan(turn, outcome, always_plans)
        streak = check_repeats(turn)
        cited = recall_dropped(rows, cited)
        if cited:
            turn.findings["evidence"] = [citation_entry(citation) for citation in cited]
        staleness = self._context.staleness.take(rows)
        staleness = record(turn, staleness, cited, self._context.most_live, streak)
        if thought.branch_id:
            outcome.branches = rows.branches.labels()
        outcome.branch_count = rows.branches.count() if len(outcome.branches) == RECENT else len(outcome.branches)
        return outcome, staleness

    def _plan(self, turn: Turn, outcome: Outcome, always_plans: bool) -> None:
        thought, written = turn.thought, None
        available = plans.remember_tools(turn)
        if problems := plans.unavailable_tools(thought, available):
            outcome.invalid_recommendations = problems
            raise _PlanRefusedError(outcome)
        knows_tools = available or self._recommender.is_configured
        if not (thought.current_step or thought.recommended_tools) and (always_plans or knows_tools):
            recommendations, outcome.from_cache = self._recommender.recommend(thought.thought, available)
            if recommendations or always_plans:
                written = plans.written_step(turn, recommendations)
        plans.track_plan(turn, written)

    def _review(self, outcome: Outcome, thought: Thought, deadline: float) -> None:
        """Compares a stop with what really happened."""
        context = self._context
        summary = context.tracker.update(outcome.session, is_ending=True)
        with context.store.read() as sessions:
            is_hooked = sessions.chats.of(outcome.session)[1]
        # Without hooks or our shell, the model's tests ran where we cannot see them.
        sees_work = is_hooked or any(one.receipt for one in summary.activity)
        checks_claim = context.checks_claims and sees_work and not is_hooked
        found = objections(thought.thought, summary) if checks_claim else []
        if found:
            message = f"This says that {claims_in_words(found)}. {facts_in_words(found)}"
            outcome.warnings.append({"kind": "unsupported_claim", "message": message})
        outdated = recheck_on_stop(context.store, context.checker, outcome.session, deadline)
        matters = {citation.id: weight_of(citation, summary, sees_work=sees_work) for citation in outdated}
        if listed := [citation for citation in outdated if matters[citation.id] != "expected"]:
            outcome.findings.setdefault("evidence", []).extend(map(citation_entry, listed))
        sources = [citation.source for citation in outdated if matters[citation.id] == "alarming"]
        if sources:
            message = f"Out of date since it was cited: {', '.join(sources)}. Check again before you rely on it."
            outcome.warnings.append({"kind": "outdated_evidence", "message": message})
