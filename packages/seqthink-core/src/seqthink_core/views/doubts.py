"""Follows faulty evidence from the steps that cited it to the steps that rest on those."""

from collections.abc import Collection
from dataclasses import replace

from seqthink_core.reasoning.staleness import Staleness
from seqthink_core.records import Assumption, EvidenceStatus, Record

WORST_FIRST: tuple[EvidenceStatus, ...] = ("misquoted", "unknown", "outdated")
"""The statuses of faulty evidence."""

_THE_EVIDENCE = 0
"""The id of an imagined assumption. Real ones count from 1."""


def steps_resting_on(record: Record, citing: Collection[int]) -> list[int]:
    """The ids of the steps that rest on the evidence which the `citing` steps gave, those steps included.

    They are the steps that would be stale if that evidence were an assumption, and were refuted now. The assumptions
    that it confirmed would fall with it.
    """
    fallen = [_THE_EVIDENCE]
    for assumption in record.assumptions:
        if assumption.status == "confirmed" and assumption.settled_by in citing:
            fallen.append(assumption.id)
    now = record.session.steps + 1
    premises = [Assumption(premise, "", "", made_by=0, status="refuted", settled_by=now) for premise in fallen]

    staleness = Staleness(premises)
    first_citing = min(citing)
    for step in record.steps:
        if step.id in citing:
            staleness.add(replace(step, assumes=[_THE_EVIDENCE]))
        elif step.id > first_citing or step.depends_on_assumptions:
            staleness.add(replace(step, assumes=[]))
    return list(staleness.stale)
