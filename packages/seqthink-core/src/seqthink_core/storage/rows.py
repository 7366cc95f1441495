"""One session's rows, inside a transaction. Nothing that a single thought needs reads the whole session."""

import sqlite3
from typing import Any

from seqthink_core.records import MAIN_LINE, Record, Session, Step
from seqthink_core.storage import search_index, tables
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
        while branch_id != MAIN_LINE and (origin := self.steps.find(self.branches[branch_id].origin)):
            branch_id = origin.branch
            line[branch_id] = origin.id
        return line

    def record(self) -> Record:
        return self._with_steps(self.steps.all())

    def landmarks(self, latest: int) -> Record:
        """The record with only its latest steps, its first, and those that decided or settled something."""
        record = self._with_steps([])
        named = {step for one in record.assumptions for step in (one.made_by, one.settled_by)}
        named |= {one.decided_by for one in record.options} | {one.closed_by for one in record.branches}
        named |= {one.step for one in record.citations} | {1}
        record.steps = self.steps.landmarks(self.session.steps - latest, named)
        return record

    def _with_steps(self, steps: list[Step]) -> Record:
        return Record(
            self.session, steps, self.branches.all(), self.assumptions.all(), self.options.all(), self.citations.all()
        )
