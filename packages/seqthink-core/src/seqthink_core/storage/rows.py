"""One session's rows, inside a transaction. Nothing that a single thought needs reads the whole session."""

import json
import sqlite3
import zlib
from typing import Any

from seqthink_common.receipts.snapshots import Snapshot
from seqthink_core.records import MAIN_LINE, Progress, Record, Session, Step
from seqthink_core.storage import search_index, tables
from seqthink_core.storage.queries import ActivityRows, AssumptionRows, BranchRows, CitationRows, OptionRows, StepRows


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

    def goal(self) -> str:
        """The user's first request, or the first thought if that came earlier."""
        request, step = next(iter(self.activity.requests()), None), self.steps.find(1)
        first = step if step and (request is None or step.created < request.time) else request
        return first.text if first else ""

    def set_status_without_thoughts(self, status: Progress) -> None:
        """Once a session has thoughts, they say how it stands."""
        self._sql.execute("UPDATE sessions SET status = ? WHERE id = ? AND steps = 0", (status, self.session.id))

    def last_look(self) -> tuple[float, Snapshot | None]:
        """When the files were last looked at, or 0, and what they were."""
        row = self._sql.execute("SELECT time, files FROM looks WHERE session = ?", (self.session.id,)).fetchone()
        if row is None or row[1] is None:
            return row[0] if row else 0, None
        stamps, digests = json.loads(zlib.decompress(row[1]))
        return row[0], Snapshot(
            {path: tuple(stamp) for path, stamp in stamps.items()},
            {path: bytes.fromhex(digest) for path, digest in digests.items()},
        )

    def save_look(self, time: float, snapshot: Snapshot | None) -> None:
        files = None
        if snapshot:
            digests = {path: digest.hex() for path, digest in snapshot.digests.items() if digest}
            files = zlib.compress(json.dumps([snapshot.stamps, digests]).encode(), 1)
        self._sql.execute("REPLACE INTO looks VALUES (?, ?, ?)", (self.session.id, time, files))

    def has_too_many_files(self) -> bool:
        query = "SELECT 1 FROM looks WHERE session = ? AND files IS NULL"
        return self._sql.execute(query, (self.session.id,)).fetchone() is not None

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
            self.session,
            steps,
            self.branches.all(),
            self.assumptions.all(),
            self.options.all(),
            self.citations.all(),
            self.activity.all(),
        )
