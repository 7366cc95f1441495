"""One session's rows, inside a transaction. Nothing that a single thought needs reads the whole session."""

import sqlite3
from typing import Any

from seqthink_core.records import MAIN_LINE, Progress, Record, Session, Step
from seqthink_core.storage import search_index, tables
from seqthink_core.storage.activity import ActivityRows, FollowedTrees
from seqthink_core.storage.queries import AssumptionRows, BranchRows, CitationRows, OptionRows, StepRows


class SessionRows:
    def __init__(self, sql: sqlite3.Connection, session: Session) -> None:
        self._sql = sql
        self.session = session
        self.steps = StepRows(sql, tables.STEPS, session.id)
        self.branches = BranchRows(sql, tables.BRANCHES, session.id)
        self.assumptions = AssumptionRows(sql, tables.ASSUMPTIONS, session.id)
        self.options = OptionRows(sql, tables.OPTIONS, session.id)
        self.citations = CitationRows(sql, tables.CITATIONS, session.id)
        self.activity = ActivityRows(sql, tables.ACTIVITY, session.id)
        self.followed = FollowedTrees(sql, session.id)

    def goal(self) -> str:
        """The user's first request, or the first thought if that came earlier."""
        requests = self.activity.requests()
        first_step = self.steps.find(1)
        if requests and (first_step is None or requests[0].time <= first_step.created):
            return requests[0].text
        return first_step.text if first_step else ""

    def set_status_without_thoughts(self, status: Progress) -> None:
        """Once a session has thoughts, they say how it stands."""
        self._sql.execute("UPDATE sessions SET status = ? WHERE id = ? AND steps = 0", (status, self.session.id))

    def has_too_many_files(self) -> bool:
        return any(place.is_too_large for place in self.followed.all().values())

    def update_session(self, **changes: Any) -> None:
        tables.SESSIONS.update(self._sql, self.session, changes)

    def append_step(self, step: Step) -> None:
        """Insert the step, and now and then bring the search index up to date."""
        if self.steps.insert(step) % search_index.BATCH == 0:
            search_index.catch_up(self._sql)

    def searchable_text(self, step: Step) -> str:
        """The step's text, followed by its evidence, assumptions and options."""
        query = "SELECT body FROM searchable WHERE session = ? AND id = ?"
        return str(self._sql.execute(query, (self.session.id, step.id)).fetchone()[0])

    def line_of(self, branch_id: int) -> dict[int, int]:
        """Each branch of a line, with the last of its steps that belongs to that line."""
        line = {branch_id: self.session.steps}
        while branch_id != MAIN_LINE:
            origin = self.steps.find(self.branches[branch_id].origin)
            if origin is None:
                break
            branch_id = origin.branch
            line[branch_id] = origin.id
        return line

    def record(self) -> Record:
        """The whole session. Its activity is numbered anew, in the order in which it happened."""
        record = self._with_steps(self.steps.all())
        outputs = self.activity.outputs()
        record.activity.sort(key=lambda activity: activity.time)
        for number, activity in enumerate(record.activity, start=1):
            if activity.id in outputs:
                record.outputs[number] = outputs[activity.id]
            activity.id = number
        return record

    def landmarks(self, latest: int) -> Record:
        """The record with only its latest steps, its first, and those that decided or settled something."""
        record = self._with_steps([])
        named: set[int | None] = {1}
        for assumption in record.assumptions:
            named.update((assumption.made_by, assumption.settled_by))
        named.update(option.decided_by for option in record.options)
        named.update(branch.closed_by for branch in record.branches)
        named.update(citation.step for citation in record.citations)
        record.steps = self.steps.landmarks(self.session.steps - latest, named)
        return record

    def _with_steps(self, steps: list[Step]) -> Record:
        return Record(
            self.session,
            steps,
            self.branches.all(),
            self.assumptions.all(),
            self.options.all(),
            self.citations.all(),
            self.activity.all(),
        )
