"""Which steps rest on an assumption that stands refuted. Derived from the steps, and never stored."""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, Self

from cachetools import LRUCache

from seqthink_core.records import Assumption, Branch, Session, Step
from seqthink_core.storage.rows import SessionRows

Standing = Literal["stands", "stale", "superseded", "ruled_out"]
_NONE: frozenset[int] = frozenset()


class Staleness:
    """The stale steps of one session.

    Give it steps in order, from the first that made a refuted assumption or any earlier one.
    """

    def __init__(self, refuted: Iterable[Assumption], steps: Iterable[Step] = ()) -> None:
        self._made_by: dict[int, int] = {}
        self._refuted_by: dict[int, int] = {}
        for assumption in refuted:
            self._made_by[assumption.id] = assumption.made_by
            self._refuted_by[assumption.id] = assumption.settled_by or 0
        self._on_line: dict[int | None, frozenset[int]] = {}
        """What each step passes on to the next on its line: the assumptions under it that were refuted later."""
        self.causes: dict[int, frozenset[int]] = {}
        """The refuted assumptions under each step that has any, whether or not it was revised since."""
        self.stale: dict[int, int] = {}
        """The ids of the stale steps, each with its thought number."""
        self._counts: Counter[int] = Counter()
        for step in steps:
            self.add(step)

    @classmethod
    def of(cls, rows: SessionRows) -> Self:
        """The staleness of a stored session."""
        return cls._caused_by(rows, rows.assumptions.with_status("refuted", limit=-1))

    @classmethod
    def _caused_by(cls, rows: SessionRows, refuted: Sequence[Assumption]) -> Self:
        if not refuted:
            return cls(())
        first_step = min(assumption.made_by for assumption in refuted)
        return cls(refuted, rows.steps.starting_at(first_step))

    def after_verdicts(self, rows: SessionRows, flipped: Sequence[Assumption]) -> Self:
        """The staleness once the `flipped` assumptions have been refuted, or have stopped being so.

        Each assumption spreads on its own, so a new refutation reads only the steps since it was assumed.
        """
        if any(assumption.status != "refuted" for assumption in flipped):
            return self.of(rows)
        new = self._caused_by(rows, flipped)
        self._made_by |= new._made_by
        self._refuted_by |= new._refuted_by
        union = functools.cache(frozenset.union)  # Long runs share one set.
        for step_id, causes in new.causes.items():
            self.causes[step_id] = union(self.causes.get(step_id, _NONE), causes)
        self._counts.update(number for step_id, number in new.stale.items() if step_id not in self.stale)
        self.stale |= new.stale
        return self

    def add(self, step: Step) -> bool:
        """Take in the session's next step. Returns whether that changed `numbers()`."""
        if not self._refuted_by or step.is_summary:
            return False
        inherited = self._on_line.get(step.parent, _NONE)
        causes = self._causes_of(step, inherited)
        passed_on = frozenset(filter(lambda cause: step.id < self._refuted_by[cause], inherited | causes))
        if passed_on:
            self._on_line[step.id] = _shared(passed_on, inherited)

        revised_number = self.stale.pop(step.revises, None) if step.revises else None
        touched_numbers = {step.number, revised_number}
        listed_before = self._listed_among(touched_numbers)
        if revised_number:
            self._counts[revised_number] -= 1
        if causes:
            self.causes[step.id] = _shared(causes, inherited)
            self.stale[step.id] = step.number
            self._counts[step.number] += 1
        return self._listed_among(touched_numbers) != listed_before

    def _causes_of(self, step: Step, inherited: frozenset[int]) -> frozenset[int]:
        """The refuted assumptions that a step rests on, given those that its parent passes on."""
        implied = set(step.assumes)
        if not step.names_its_basis:
            implied |= inherited
        for tip in step.merges:
            implied |= self._on_line.get(tip, _NONE)

        stated = set(step.depends_on_assumptions)
        for basis in step.depends_on:
            stated |= self.causes.get(basis, _NONE)
        if step.status == "concluded" or "selected_option" in step.given:  # Other steps may just carry a list along.
            stated.update(step.assumes)

        causes = set()
        for assumption in (implied | stated) & self._refuted_by.keys():
            refuted_by = self._refuted_by[assumption]
            did_not_know = step.id < refuted_by
            made_it = step.id == self._made_by[assumption]
            insists_on_it = step.id > refuted_by and assumption in stated
            if did_not_know or made_it or insists_on_it:
                causes.add(assumption)
        return frozenset(causes)

    def _listed_among(self, numbers: set[int | None]) -> set[int]:
        return {number for number in numbers if number and self._counts[number] > 0}

    def numbers(self) -> list[int]:
        """The thought numbers of the stale steps, in order."""
        return sorted(number for number, count in self._counts.items() if count > 0)

    def labels(self, *steps: Step) -> list[str]:
        """The labels of the refuted assumptions under these steps, such as `["A1", "A3"]`."""
        causes = _NONE.union(*(self.causes.get(step.id, _NONE) for step in steps))
        return [f"A{assumption}" for assumption in sorted(causes)]

    def standing(self, step: Step, branch: Branch | None, covered: Iterable[Step] = ()) -> Standing:
        """Whether a step on `branch` still stands. A summary is stale when one of the steps that it `covered` is."""
        if step.superseded_by:
            return "superseded"
        if step.id in self.stale or any(original.id in self.stale for original in covered):
            return "stale"
        if branch and branch.outcome == "rejected":
            return "ruled_out"
        return "stands"

    def standing_in(self, rows: SessionRows, step: Step) -> Standing:
        """Whether a stored step still stands."""
        covered = rows.steps.summarized_by(step) if step.is_summary and self.stale else ()
        return self.standing(step, rows.branches.find(step.branch), covered)


class StalenessCache:
    """Remembers the staleness of recent sessions, so that a call need not read a long one again. Not thread-safe."""

    def __init__(self) -> None:
        self._by_state: LRUCache[tuple[float, ...], Staleness] = LRUCache(32)

    def of(self, rows: SessionRows) -> Staleness:
        """A session's staleness, for a caller that only reads it."""
        staleness = self.take(rows)
        self.keep(rows.session, staleness)
        return staleness

    def take(self, rows: SessionRows) -> Staleness:
        """A session's staleness, for a caller that adds a step to it and calls `keep` once that is committed."""
        return self._by_state.pop(_state_of(rows.session), None) or Staleness.of(rows)

    def keep(self, session: Session, staleness: Staleness) -> None:
        self._by_state[_state_of(session)] = staleness


def _shared(causes: frozenset[int], inherited: frozenset[int]) -> frozenset[int]:
    """`causes`, as the very set that was inherited if they are equal, so that a long run of steps holds one copy."""
    if causes == inherited:
        return inherited
    return causes


def _state_of(session: Session) -> tuple[float, ...]:
    """A key that changes with the session. It has the times, because a replaced store gives ids out again."""
    return session.id, session.steps, session.created, session.updated
