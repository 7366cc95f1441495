"""Works out a session's new rows for the files of one tree: what changed, in which order, and who did it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from seqthink_common.receipts.receipt import Receipt
from seqthink_common.receipts.trees import last_change
from seqthink_common.text import valid_unicode
from seqthink_core.activity.timeline import Change, Timeline, Version
from seqthink_core.activity.work import Causes, Scope, start_of
from seqthink_core.records import Activity
from seqthink_core.storage.activity import Place

_JUST_AFTER = 1e-6


class _Caused(NamedTuple):
    change: Change
    cause: Receipt | None


@dataclass(frozen=True)
class FileChanges:
    timeline: Timeline
    worktree: str | None
    scope: Scope
    causes: Causes
    earlier_rows: Sequence[Activity]
    """The session's rows for this tree's files, oldest first."""
    owns_unexplained_until: float
    """A change that no command or edit explains counts as the session's if it was made before this time."""

    def since(
        self, place: Place | None, new_work: Sequence[Receipt], request_times: Sequence[float], now: Place | None
    ) -> tuple[list[Activity], Place | None]:
        """The rows for all that has changed since `place`, and the place up to which they reach.

        `new_work` is the session's own. `now` is a look that has just been taken, if the tree could be looked at.
        """
        moments = [*request_times, *map(start_of, new_work), *(receipt.issued for receipt in new_work)]
        if now:
            moments.append(now.time)
        if not moments:
            return [], place
        start, recorded_from = place, 0.0
        if start is None or not self.timeline.has(start.state):
            # The nearest state may be much older than the session's place, so what came before that is left out.
            recorded_from = place.time if place else min(moments)
            start = Place(recorded_from, self.timeline.state_at(recorded_from))
        states = self._states_to_compare(start, moments, new_work)
        edits = list(self._edits(new_work, states))
        found = list(self._found_on_disk(start, states))
        if now:
            found += self._edits_taken_back(edits, found, now)

        caused = [*edits, *self._with_causes(found, new_work, recorded_from)]
        caused.sort(key=lambda item: item.change.time)
        reached = Place(max(start.time, *moments), states[-1] if states else None, bool(now and now.is_too_large))
        return self._rows(caused), reached

    def _states_to_compare(self, start: Place, moments: Sequence[float], new_work: Sequence[Receipt]) -> list[int]:
        """The states around the session's own work. What others did in between counts as one change to each file."""
        states = {start.state}
        states.update(self.timeline.state_at(moment) for moment in moments if moment >= start.time)
        states.update(self.timeline.state_before(edit.issued) for edit in new_work if edit.edited)
        return sorted(state for state in states if state is not None and state >= (start.state or 0))

    def _edits(self, new_work: Sequence[Receipt], states: Sequence[int]) -> Iterator[_Caused]:
        """Files outside the tree, such as a client's plans and notes, are left out."""
        for receipt in new_work:
            for full_path, digest in receipt.edited.items():
                if not Path(full_path).is_relative_to(self.timeline.folder):
                    continue
                path = Path(full_path).relative_to(self.timeline.folder).as_posix()
                after = Version(digest is not None or os.path.lexists(full_path), digest)
                before = self.timeline.version_in(states[0], path) if states else None
                if before == after:  # The first look came too late to show what was there.
                    before = None
                yield _Caused(Change(path, receipt.issued, after, before), receipt)

    def _found_on_disk(self, start: Place, states: Sequence[int]) -> Iterator[Change]:
        if states and start.state is None:
            yield from self.timeline.written_since(start.time, states[0])
            yield from self._known_files_gone(start)
        yield from self.timeline.changes_through(states)

    def _known_files_gone(self, start: Place) -> Iterator[Change]:
        for path in {row.text for row in self.earlier_rows}:
            full_path = self.timeline.folder / path
            if not os.path.lexists(full_path):
                yield Change(path, max(start.time, last_change(full_path)), Version(exists=False))

    def _edits_taken_back(self, edits: Sequence[_Caused], found: Sequence[Change], now: Place) -> list[Change]:
        """A file that was edited and then removed or put back, with no look in between, differs in no two states."""
        if now.state is None:
            return []
        last_edits = {edit.change.path: edit.change for edit in edits}
        for change in found:
            last_edits.pop(change.path, None)
        taken_back = []
        for path, edit in last_edits.items():
            full_path = self.timeline.folder / path
            present = self.timeline.version_in(now.state, path)
            is_gone = not os.path.lexists(full_path)
            if edit.time < now.time and (is_gone or present.digest):
                time = min(max(last_change(full_path), edit.time + _JUST_AFTER), now.time)
                taken_back.append(Change(path, time, present))
        return taken_back

    def _with_causes(self, found: Sequence[Change], new_work: Sequence[Receipt], since: float) -> Iterator[_Caused]:
        """Leaves out the changes that have a row from their edit's own receipt, and those from before the session."""
        new_ids = {receipt.id for receipt in new_work}
        for change in found:
            edit = self.causes.edit_behind(self.timeline.folder / change.path, change.time, change.after.digest)
            cause = edit or self.causes.command_at(change.time, change.seen)
            is_before_session = change.time < since and not (cause and cause.id in new_ids)
            if not is_before_session and not (edit and edit.id in new_ids):
                yield _Caused(change, cause)

    def _rows(self, caused: Sequence[_Caused]) -> list[Activity]:
        known = {row.text: Version(row.outcome != "deleted", row.digest) for row in self.earlier_rows}
        rows = []
        for change, cause in caused:
            path = valid_unicode(change.path)
            before = known.get(path, change.before)
            is_known_already = before == change.after and (before.digest is not None or not before.exists)
            if not is_known_already or (cause and cause.edited and path not in known):
                known[path] = change.after
                rows.append(self._row(change._replace(path=path, before=before), cause))
        return rows

    def _row(self, change: Change, cause: Receipt | None) -> Activity:
        row = Activity(0, change.time, "file", change.path, _verb(change), worktree=self.worktree)
        row.digest = change.after.digest
        row.earlier_digest = change.before.digest if change.before else None
        if cause is None:
            row.is_own = change.time <= self.owns_unexplained_until
        elif self.scope.holds(cause):
            row.receipt, row.agent = cause.id, cause.agent
        else:
            row.is_own = False
        return row


def _verb(change: Change) -> str:
    if not change.after.exists:
        return "deleted"
    if change.before and not change.before.exists:
        return "created"
    return "changed"
