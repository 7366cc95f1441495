"""Takes a thought from the call to the disk, and gathers what the reply will say."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from seqthink_common.errors import StoreError
from seqthink_common.server.arguments import read_arguments
from seqthink_core.activity.summary import Summary
from seqthink_core.claims.objections import claims_in_words, facts_in_words, objections
from seqthink_core.context import Context
from seqthink_core.evidence.relevance import weight_of
from seqthink_core.evidence.upkeep import citation_entry, recall_dropped, recheck_on_stop, without_injections
from seqthink_core.operations.routing import Caller, Route, route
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

_MOST_RIVALS_NAMED = 4


@dataclass
class Outcome:
    """What came of a thought. Each thinking tool shapes its own reply from this."""

    session: Session
    step: Step
    branches: list[str]
    """The labels of the session's latest branches."""
    findings: dict[str, Any]
    """More keys for the reply."""
    warnings: list[dict[str, str]]
    invalid_recommendations: list[dict[str, str]] = field(default_factory=list)
    """When there are any, the step was not stored."""
    security_warnings: list[dict[str, str]] = field(default_factory=list)
    branch_count: int = 0
    """The number of all its branches."""
    from_cache: bool = False
    """Whether the recommendations had been worked out before."""
    reopens: bool = False
    """Whether the session had been concluded."""


class _PlanRefusedError(Exception):
    """A plan names tools that are not available. Raising this rolls the thought's transaction back."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class Thinker:
    """Checks a thought's evidence, stores it, and collects the reply's warnings. Not thread-safe."""

    def __init__(self, context: Context, recommender: Recommender, clock: Callable[[], float] = time.time) -> None:
        self._context = context
        self._recommender = recommender
        self._clock = clock

    def think(self, thought: Thought, caller: Caller, deadline: float, *, as_planner: bool) -> Outcome:
        """Store a thought. It is on the disk when this returns, unless its plan was invalid.

        No more evidence is checked after the monotonic `deadline`. `as_planner` is how `sequentialthinking_tools`
        differs: it always writes a plan, and redacts before storing.
        """
        context = self._context
        # These read files, so they come before the store is locked. Quotations are compared before redaction.
        context.tracker.import_events()
        cited = context.checker.check(thought.thought, thought.evidence or "", caller.chat, deadline)

        texts = {"thought": thought.thought, **thought.extras}
        screened, suspicions = context.injection_filter.incoming(texts, redacts=as_planner)
        if suspicions and context.injection_filter.redacts_on_disk(as_planner):
            thought, _ = read_arguments(Thought, thought.model_dump(exclude_unset=True) | screened)
            cited = [without_injections(citation) for citation in cited]

        try:
            with context.store.write() as sessions:
                outcome, staleness = self._record(sessions, thought, caller, cited, always_plans=as_planner)
        except _PlanRefusedError as refusal:
            return replace(refusal.outcome, security_warnings=suspicions)
        outcome.security_warnings = suspicions
        context.staleness.keep(outcome.session, staleness)
        caller.touch(outcome.session, outcome.step.created)

        with contextlib.suppress(StoreError):  # The thought is stored, so the reply must say so.
            if not thought.next_thought_needed:
                self._review_stop(outcome, thought, deadline)
            elif outcome.step.id == 1 or outcome.reopens:
                context.tracker.update(outcome.session)  # Later changes are measured from here.
        return outcome

    def _record(
        self, sessions: Sessions, thought: Thought, caller: Caller, cited: list[Citation], *, always_plans: bool
    ) -> tuple[Outcome, Staleness]:
        """Write a thought into its session. The staleness may be kept only once the transaction has committed."""
        now = self._clock()
        destination = route(sessions, caller, thought, now)
        session = destination.session
        rows = sessions.rows(session)
        labels_before = rows.branches.labels()
        turn = begin_turn(rows, thought, self._context.injection_filter, now)
        # The outcome shares the turn's findings and warnings, which go on growing below.
        outcome = Outcome(session, turn.step, labels_before, turn.findings, turn.warnings)
        outcome.reopens = session.status == "concluded"
        if destination.rivals:
            _warn_of_rivals(turn, destination)

        self._plan(turn, outcome, always_plans=always_plans)
        repeat_streak = check_repeats(turn)
        cited = recall_dropped(rows, cited)
        if cited:
            turn.findings["evidence"] = [citation_entry(citation) for citation in cited]
        staleness = self._context.staleness.take(rows)
        staleness = record(turn, staleness, cited, self._context.most_live, repeat_streak)

        if thought.branch_id:
            outcome.branches = rows.branches.labels()
        outcome.branch_count = len(outcome.branches)
        if outcome.branch_count == RECENT:  # The list is full, so there may be more.
            outcome.branch_count = rows.branches.count()
        return outcome, staleness

    def _plan(self, turn: Turn, outcome: Outcome, *, always_plans: bool) -> None:
        """Keep the thought's own plan, or recommend tools if it has none. Raises _PlanRefusedError."""
        thought = turn.thought
        available = plans.remember_tools(turn)
        outcome.invalid_recommendations = plans.unavailable_tools(thought, available)
        if outcome.invalid_recommendations:
            raise _PlanRefusedError(outcome)

        has_own_plan = thought.current_step or thought.recommended_tools
        knows_tools = available or self._recommender.is_configured
        written_step = None
        if not has_own_plan and (always_plans or knows_tools):
            recommendations, outcome.from_cache = self._recommender.recommend(thought.thought, available)
            if recommendations or always_plans:
                written_step = plans.written_step(turn, recommendations)
        plans.track_plan(turn, written_step)

    def _review_stop(self, outcome: Outcome, thought: Thought, deadline: float) -> None:
        """Set a last thought against what really happened, and warn of false claims and outdated evidence."""
        context = self._context
        summary = context.tracker.update(outcome.session, is_ending=True)
        with context.store.read() as sessions:
            is_hooked = sessions.chats.of(outcome.session).is_hooked
        # Without hooks or our shell, the model's tests ran where we cannot see them.
        sees_work = is_hooked or any(event.receipt for event in summary.activity)
        # With hooks, it is the stop hook that checks claims.
        if context.checks_claims and sees_work and not is_hooked:
            _warn_of_false_claims(outcome, thought, summary)
        outdated = recheck_on_stop(context.store, context.checker, outcome.session, deadline)
        _report_outdated(outcome, outdated, summary, sees_work=sees_work)


def _warn_of_rivals(turn: Turn, destination: Route) -> None:
    sessions = [destination.session, *destination.rivals[:_MOST_RIVALS_NAMED]]
    names = ", ".join(session.name for session in sessions)
    turn.warn(
        "ambiguous_session",
        f"Several sessions are at thought {turn.step.number - 1} ({names}), and this went to the first. "
        "Pass sessionId on every call, so that tasks stay apart.",
    )


def _warn_of_false_claims(outcome: Outcome, thought: Thought, summary: Summary) -> None:
    found = objections(thought.thought, summary)
    if found:
        message = f"This says that {claims_in_words(found)}. {facts_in_words(found)}"
        outcome.warnings.append({"kind": "unsupported_claim", "message": message})


def _report_outdated(outcome: Outcome, outdated: list[Citation], summary: Summary, *, sees_work: bool) -> None:
    """List the outdated evidence unless the work itself was bound to outdate it, and warn of what is alarming."""
    alarming = []
    for citation in outdated:
        weight = weight_of(citation, summary, sees_work=sees_work)
        if weight != "expected":
            outcome.findings.setdefault("evidence", []).append(citation_entry(citation))
        if weight == "alarming":
            alarming.append(citation.source)
    if alarming:
        message = f"Out of date since it was cited: {', '.join(alarming)}. Check again before you rely on it."
        outcome.warnings.append({"kind": "outdated_evidence", "message": message})
