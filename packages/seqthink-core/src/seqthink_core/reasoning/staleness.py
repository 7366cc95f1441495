"""Which steps rest on an assumption that stands refuted. Derived from the steps, and never stored."""

from collections.abc import Iterable
from typing import Literal, Self

from seqthink_core.records import Assumption, Branch, Step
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
        self._last_refutation = max(self._refuted_by.values(), default=0)
        self._on_line: dict[int | None, frozenset[int]] = {}
        self.causes: dict[int, frozenset[int]] = {}
        """The refuted assumptions under each step that has any, whether or not it was revised since."""
        self.stale: dict[int, int] = {}
        """The ids of the stale steps, each with its thought number."""
        for step in steps:
            self.add(step)

    @classmethod
    def of(cls, rows: SessionRows) -> Self:
        refuted = list(rows.with_status("refuted"))
        first = min((assumption.made_by for assumption in refuted), default=None)
        return cls(refuted, rows.steps.where("id >= ? ORDER BY id", first) if first else ())

    def add(self, step: Step) -> None:
        if not self._refuted_by or step.is_summary:
            return
        inherited = self._on_line.get(step.parent, _NONE)
        implied = _NONE.union(
            step.assumes,
            _NONE if step.names_its_basis else inherited,
            *(self._on_line.get(tip, _NONE) for tip in step.merges),
        )
        stated = _NONE.union(step.depends_on_assumptions, *(self.causes.get(one, _NONE) for one in step.depends_on))
        causes = frozenset(
            assumption
            for assumption in (implied | stated) & self._refuted_by.keys()
            if step.id < self._refuted_by[assumption]
            or step.id == self._made_by[assumption]
            or (assumption in stated and step.id > self._refuted_by[assumption])
        )
        if step.id < self._last_refutation and (causes or inherited):
            self._on_line[step.id] = inherited if causes <= inherited else inherited | causes
        if causes:
            self.causes[step.id] = inherited if causes == inherited else causes  # Long runs share one set.
            self.stale[step.id] = step.number
        if step.revises:
            self.stale.pop(step.revises, None)

    def numbers(self) -> list[int]:
        return sorted(set(self.stale.values()))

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
        covered = rows.steps.where("summarized_by = ?", step.id) if step.is_summary and self.stale else ()
        return self.standing(step, rows.branches.find(step.branch), covered)
