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
    """Give it steps in order, from the first that made a refuted assumption or any earlier one."""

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
        return cls._for(rows, rows.assumptions.with_status("refuted", limit=-1))

    @classmethod
    def _for(cls, rows: SessionRows, refuted: Sequence[Assumption]) -> Self:
        first = min((assumption.made_by for assumption in refuted), default=None)
        return cls(refuted, rows.steps.starting_at(first) if first else ())

    def after_verdicts(self, rows: SessionRows, flipped: Sequence[Assumption]) -> Self:
        """Each assumption spreads on its own, so a new refutation reads only the steps since it was assumed."""
        if any(assumption.status != "refuted" for assumption in flipped):
            return self.of(rows)
        new = self._for(rows, flipped)
        self._made_by |= new._made_by
        self._refuted_by |= new._refuted_by
        union = functools.cache(frozenset.union)  # Long runs share one set.
        for step_id, causes in new.causes.items():
            self.causes[step_id] = union(self.causes.get(step_id, _NONE), causes)
        self._counts.update(number for step_id, number in new.stale.items() if step_id not in self.stale)
        self.stale |= new.stale
        return self

    def add(self, step: Step) -> bool:
        """Returns whether the step changed `numbers()`."""
        if not self._refuted_by or step.is_summary:
            return False
        inherited = self._on_line.get(step.parent, _NONE)
        implied = _NONE.union(
            step.assumes,
            _NONE if step.names_its_basis else inherited,
            *(self._on_line.get(tip, _NONE) for tip in step.merges),
        )
        stated = _NONE.union(step.depends_on_assumptions, *(self.causes.get(one, _NONE) for one in step.depends_on))
        if step.status == "concluded" or "selected_option" in step.given:  # Other steps may just carry a list along.
            stated |= set(step.assumes)
        causes = frozenset(
            assumption
            for assumption in filter(self._refuted_by.__contains__, implied | stated)
            if step.id < self._refuted_by[assumption]
            or step.id == self._made_by[assumption]
            or (assumption in stated and step.id > self._refuted_by[assumption])
        )
        passed_on = frozenset(one for one in inherited | causes if step.id < self._refuted_by[one])
        if passed_on:
            self._on_line[step.id] = inherited if passed_on == inherited else passed_on
        settled = self.stale.pop(step.revises, None) if step.revises else None
        was_listed = {number: self._counts[number] > 0 for number in (step.number, settled) if number}
        if settled:
            self._counts[settled] -= 1
        if causes:
            self.causes[step.id] = inherited if causes == inherited else causes  # Long runs share one set.
            self.stale[step.id] = step.number
            self._counts[step.number] += 1
        return any((self._counts[number] > 0) != listed for number, listed in was_listed.items())

    def numbers(self) -> list[int]:
        return sorted(+self._counts)

    def labels(self, step: Step) -> list[str]:
        return [f"A{assumption}" for assumption in sorted(self.causes.get(step.id, _NONE))]

    def standing(self, step: Step, branch: Branch | None, covered: Iterable[Step] = ()) -> Standing:
        """`covered` are the steps that a summary stands for."""
        if step.superseded_by:
            return "superseded"
        if any(one.id in self.stale for one in (step, *covered)):
            return "stale"
        return "ruled_out" if branch and branch.outcome == "rejected" else "stands"

    def standing_in(self, rows: SessionRows, step: Step) -> Standing:
        covered = rows.steps.summarized_by(step) if step.is_summary and self.stale else ()
        return self.standing(step, rows.branches.find(step.branch), covered)


class StalenessCache:
    """Saves reading a long session again for each call. It serves one call at a time."""

    def __init__(self) -> None:
        self._by_state: LRUCache[tuple[float, ...], Staleness] = LRUCache(32)

    def of(self, rows: SessionRows) -> Staleness:
        self.keep(rows.session, staleness := self.take(rows))
        return staleness

    def take(self, rows: SessionRows) -> Staleness:
        """For a caller that adds a step, and calls `keep` once that is committed."""
        return self._by_state.pop(_state_of(rows.session), None) or Staleness.of(rows)

    def keep(self, session: Session, staleness: Staleness) -> None:
        self._by_state[_state_of(session)] = staleness


def _state_of(session: Session) -> tuple[float, ...]:
    """With its times, because a store that was replaced gives the same ids to other sessions."""
    return session.id, session.steps, session.created, session.updated
