"""One round of adding to a session what has happened since the last, inside a transaction."""

import contextlib
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from seqthink_common.errors import StoreError
from seqthink_common.receipts.receipt import Receipt
from seqthink_common.receipts.trees import Trees
from seqthink_common.text import valid_unicode
from seqthink_core.activity.command_rows import command_row
from seqthink_core.activity.file_changes import FileChanges
from seqthink_core.activity.timeline import Timeline
from seqthink_core.activity.work import EDIT_SECONDS, Causes, Scope, start_of, tree_of
from seqthink_core.records import Activity
from seqthink_core.storage.activity import Place
from seqthink_core.storage.rows import SessionRows
from seqthink_core.storage.sessions import Sessions


class Look(NamedTuple):
    """A look at the tree that a session works in, which has just been taken."""

    tree: Path
    place: Place


class _NewRow(NamedTuple):
    activity: Activity
    output: str = ""


class CatchUp:
    def __init__(
        self, sessions: Sessions, rows: SessionRows, scope: Scope, trees: Trees, work: Sequence[Receipt]
    ) -> None:
        """`work` is the project's recent work, whoever's it is."""
        self._sessions = sessions
        self._rows = rows
        self._scope = scope
        self._trees = trees
        self._work = work
        self._earlier = rows.activity.all()
        self._request_times = [activity.time for activity in self._earlier if activity.kind == "request"]
        taken = sessions.recorded_receipts([receipt.id for receipt in work])
        self._new_ids = {receipt.id for receipt in work if receipt.id not in taken and scope.holds(receipt)}
        self._new_rows: list[_NewRow] = []

    def run(self, root: Path | None, look: Look | None, *, is_ending: bool, has_ledger: bool) -> None:
        if root is None:
            self._add_commands(self._work, None, None)
        else:
            owns_until = self._owns_unexplained_until(is_ending=is_ending, has_ledger=has_ledger)
            look = look if self._follows_the_disk(is_ending=is_ending) else None
            for tree, work in self._work_by_tree(root, look).items():
                worktree = None if tree == root else valid_unicode(str(tree))
                now = look.place if look and look.tree == tree else None
                self._add_tree(tree, worktree, work, now, owns_until)
        self._store_new_rows()
        self._sessions.chats.note_caught_up(self._rows.session)

    def _owns_unexplained_until(self, *, is_ending: bool, has_ledger: bool) -> float:
        """With hooks, all the model's work has receipts. Without, a change during the session is taken for its own."""
        session = self._rows.session
        if self._scope.chats.is_hooked:
            return -math.inf if has_ledger else math.inf
        if session.status == "concluded" and not is_ending:
            return session.updated
        return self._scope.end

    def _follows_the_disk(self, *, is_ending: bool) -> bool:
        """Once a session is over, later changes matter only because they put its checks out of date."""
        if self._scope.chats.is_hooked or self._rows.session.status != "concluded" or is_ending or self._new_ids:
            return True
        return any(activity.checks for activity in self._earlier)

    def _work_by_tree(self, root: Path, look: Look | None) -> dict[Path, list[Receipt]]:
        """Everyone's work, in each tree that the session has news of."""
        by_tree: dict[Path, list[Receipt]] = {look.tree: []} if look else {}
        trees_with_news = set(by_tree)
        for receipt in self._work:
            tree = tree_of(receipt, root)
            by_tree.setdefault(tree, []).append(receipt)
            if receipt.id in self._new_ids:
                trees_with_news.add(tree)
        return {tree: work for tree, work in by_tree.items() if tree in trees_with_news}

    def _add_tree(
        self, tree: Path, worktree: str | None, work: Sequence[Receipt], now: Place | None, owns_until: float
    ) -> None:
        timeline = Timeline(self._trees.history(tree))
        self._add_commands(work, timeline, worktree)
        causes = Causes(work, self._request_times)
        earlier_rows = [row for row in self._earlier if row.kind == "file" and row.worktree == worktree]
        new_work = [receipt for receipt in work if receipt.id in self._new_ids]
        self._claim_changes_seen_early(earlier_rows, new_work, causes, tree)

        place = self._rows.followed.all().get(worktree)
        changes = FileChanges(timeline, worktree, self._scope, causes, earlier_rows, owns_until)
        with contextlib.suppress(StoreError):
            file_rows, reached = changes.since(place, new_work, self._request_times if worktree is None else (), now)
            self._new_rows += map(_NewRow, file_rows)
            if reached and reached != place:
                self._rows.followed.save(worktree, reached)

    def _add_commands(self, work: Sequence[Receipt], timeline: Timeline | None, worktree: str | None) -> None:
        for receipt in work:
            if receipt.run and receipt.id in self._new_ids:
                row, output = command_row(receipt, work, timeline)
                row.worktree = worktree
                self._new_rows.append(_NewRow(row, output))

    def _claim_changes_seen_early(
        self, earlier_rows: Sequence[Activity], new_work: Sequence[Receipt], causes: Causes, tree: Path
    ) -> None:
        """A change may have been recorded while its command still ran, and so before that had a receipt."""
        if not new_work:
            return
        earliest = min(map(start_of, new_work)) - EDIT_SECONDS
        for row in earlier_rows:
            if row.receipt is not None or row.time < earliest:
                continue
            cause = causes.edit_behind(tree / row.text, row.time, row.digest) or causes.command_at(row.time, row.time)
            if cause and cause.id in self._new_ids:
                self._rows.activity.update(row, receipt=cause.id, agent=cause.agent, is_own=True)
                self._rows.update_session(is_provisional=False)

    def _store_new_rows(self) -> None:
        session = self._rows.session
        is_provisional, updated = session.is_provisional, session.updated
        for activity, output in sorted(self._new_rows, key=lambda row: row.activity.time):
            stored = self._rows.activity.append(activity)
            if output:
                self._rows.activity.keep_output(stored.id, output)
            if activity.is_own and activity.kind == "file":
                is_provisional = False
            if activity.is_own and self._scope.chats.is_hooked:
                updated = max(updated, activity.time)
        if (is_provisional, updated) != (session.is_provisional, session.updated):
            self._rows.update_session(is_provisional=is_provisional, updated=updated)
