"""Brings a session's activity up to date from the hooks' notes, the ledger and the history of the files.

Nothing watches in between. Hooks and our shell look at the files around each command and edit, and those looks are
kept, so a session can catch up at any later time.
"""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.files.roots import Roots
from seqthink_common.history.entries import TreeTooLarge
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.receipt import Receipt
from seqthink_common.receipts.trees import Trees
from seqthink_core.activity.catching_up import CatchUp, Look
from seqthink_core.activity.native import import_notes
from seqthink_core.activity.summary import Summary
from seqthink_core.activity.work import Scope
from seqthink_core.records import Session
from seqthink_core.storage.activity import Place
from seqthink_core.storage.inbox import Inbox
from seqthink_core.storage.rows import SessionRows
from seqthink_core.storage.store import Store

_OVERLAP_SECONDS = 24 * 60 * 60
"""A receipt may become a session's well after it was issued, as when a chat moves to that session."""


class Tracker:
    def __init__(self, store: Store, ledger: Ledger | None, inbox: Inbox | None, roots: Roots, trees: Trees) -> None:
        self._store = store
        self._ledger = ledger
        self._inbox = inbox
        self._roots = roots
        self._trees = trees
        self._assumed_states: dict[Path, int] = {}

    def import_events(self) -> None:
        """Takes in the notes that hooks have left. What cannot be stored now stays for the next time."""
        if self._inbox:
            with contextlib.suppress(StoreError):
                import_notes(self._inbox, self._store, self._ledger)

    def catch_up_with_hooks(self) -> None:
        """Call before sessions are listed or searched. A chat that was killed never reached the stop that does this."""
        self.import_events()
        with contextlib.suppress(StoreError):
            with self._store.read() as sessions:
                behind = sessions.with_news()
            for session in behind:
                self._catch_up(session, look=None, is_ending=False)

    def assume_current(self, tree: str, state: int) -> None:
        """Spares the next update a look at a tree that this process has just looked at."""
        self._assumed_states[Path(tree)] = state

    def update(self, session: Session, *, is_ending: bool = False) -> Summary:
        """`is_ending` is for the thought that has just concluded the session. Raises StoreError."""
        self.import_events()
        return self._catch_up(session, self._look(session), is_ending=is_ending)

    def _look(self, session: Session) -> Look | None:
        """Looks at the tree that the session works in. That may be slow, so it is done before the store is locked."""
        # Another project's root is known only by name, and is not ours to read.
        if not self._roots.folders or session.project != self._roots.project:
            return None
        with self._store.read() as sessions:
            worktree = sessions.chats.of(session).worktree
        tree = Path(worktree) if worktree else self._roots.first
        if not tree.is_dir():
            return None
        try:
            state = self._assumed_states.pop(tree, None) or self._trees.look(tree)
        except TreeTooLarge:
            return Look(tree, Place(time.time(), is_too_large=True))
        except StoreError:
            return None
        return Look(tree, Place(time.time(), state))

    def _catch_up(self, session: Session, look: Look | None, *, is_ending: bool) -> Summary:
        with self._store.write() as all_sessions:
            sessions = all_sessions.in_project(session.project)
            current = sessions.by_id(session.id)
            rows = sessions.rows(current or session)
            if current:
                scope = Scope.of(sessions, current)
                catch_up = CatchUp(sessions, rows, scope, self._trees, self._recent_work(scope, rows))
                catch_up.run(self._root_of(current), look, is_ending=is_ending, has_ledger=self._ledger is not None)
            return Summary(rows.activity.all(), sees_disk=not rows.has_too_many_files())

    def _recent_work(self, scope: Scope, rows: SessionRows) -> Sequence[Receipt]:
        """The project's commands and edits, as far back as the session may have missed any."""
        if self._ledger is None:
            return []
        caught_up = max((place.time for place in rows.followed.all().values()), default=0)
        try:
            return self._ledger.work_since(rows.session.project, max(scope.start, caught_up - _OVERLAP_SECONDS))
        except StoreError:
            return []

    def _root_of(self, session: Session) -> Path | None:
        if not session.project:
            return None
        return self._roots.first if session.project == self._roots.project else Path(session.project)
