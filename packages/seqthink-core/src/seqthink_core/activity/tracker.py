"""Brings a session's activity up to date from the ledger and the disk.

Nothing watches in between. A file's own time says when it changed, so looking late loses only what was changed twice.
"""

import contextlib
import math
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.files.roots import Roots
from seqthink_common.files.trees import Stamp, scan_tree, stamp_at
from seqthink_common.receipts.ledger import Ledger, Receipt
from seqthink_common.receipts.snapshots import Snapshot
from seqthink_common.state.home import Home
from seqthink_common.text import valid_unicode
from seqthink_core.activity.native import import_events
from seqthink_core.activity.runs import read_run
from seqthink_core.activity.summary import Summary
from seqthink_core.hooks.inbox import Inbox
from seqthink_core.records import Activity, Session
from seqthink_core.storage.rows import SessionRows
from seqthink_core.storage.sessions import Sessions
from seqthink_core.storage.store import Store

MOST_FILES = 50_000
_LEAD_SECONDS = 1800
"""A model often works for a while before its first thought."""
_EDIT_SECONDS = 10
"""How long after an edit its receipt may be issued."""


@dataclass(frozen=True)
class _Scope:
    """Which work is a session's: that of its chats, or without hooks, the project's for a stretch of time."""

    chats: Mapping[str, float]
    is_hooked: bool
    start: float
    end: float

    def holds(self, receipt: Receipt) -> bool:
        if receipt.chat and receipt.chat in self.chats:
            return receipt.issued >= self.chats[receipt.chat]
        is_anyones = receipt.chat is None or not self.chats
        return is_anyones and not self.is_hooked and self.start <= receipt.issued <= self.end


class Tracker:
    def __init__(self, store: Store, ledger: Ledger | None, inbox: Inbox | None, roots: Roots, home: Home) -> None:
        self._home = home
        self._store = store
        self._ledger = ledger
        self._inbox = inbox
        self._roots = roots

    def import_events(self) -> None:
        """What cannot be imported now stays for the next time."""

        def projects_of(chat: str) -> list[str]:
            with self._store.read() as sessions:
                return sessions.chats.projects_of(chat)

        if self._ledger and self._inbox:
            with contextlib.suppress(StoreError):
                import_events(self._inbox.events(), self._ledger, projects_of)

    def update(self, session: Session, *, is_ending: bool = False) -> Summary:
        """The record of a concluded session stays as it is, unless its chat goes on. Raises StoreError."""
        self.import_events()
        # Another project's root is known only by name, and is not ours to read.
        root = self._roots.first if self._roots.folders and session.project == self._roots.project else None
        with self._store.write() as sessions:
            rows = sessions.rows(sessions.by_id(session.id) or session)
            scope = _scope(sessions, rows.session)
            if scope.is_hooked or is_ending or rows.session.status != "concluded":
                self._catch_up(sessions, rows, scope, root)
            activity = rows.activity.all()
        summary = Summary(activity)
        run = summary.latest_run
        return Summary(activity, self._changed_since(run.activity, summary)) if run and root else summary

    def _catch_up(self, sessions: Sessions, rows: SessionRows, scope: _Scope, root: Path | None) -> None:
        looked, before = rows.last_look()
        work: list[Receipt] = []
        with contextlib.suppress(StoreError):
            work = self._ledger.work_since(rows.session.project, scope.start) if self._ledger else []
        taken = sessions.recorded_receipts([receipt.id for receipt in work])
        files = _Files(root, before, rows.activity.all())
        news: list[Activity] = []
        for receipt in work:
            if receipt.id not in taken and scope.holds(receipt):
                news += [_command(receipt)] if receipt.is_command else files.edited(receipt)
        if root and (looked == 0 or before is not None):
            now, stamps = time.time(), self._scan(root)
            after = Snapshot.take(root, stamps, before) if len(stamps) < MOST_FILES else None
            if after and before:
                for change in files.on_disk(stamps, after, looked):
                    self._attribute(change, root, work, scope)
                    news.append(change)
            if looked == 0 or after != before:
                rows.save_look(now, after)
        for activity in sorted(news, key=lambda one: one.time):
            rows.activity.append(activity)
        if own := [one for one in news if one.is_own]:
            changes_files = any(one.kind == "file" for one in own)
            rows.update_session(is_provisional=rows.session.is_provisional and not changes_files)
            if scope.is_hooked:
                rows.update_session(updated=max(rows.session.updated, *(one.time for one in own)))

    def _scan(self, root: Path) -> dict[str, Stamp]:
        state = self._state_folders(root)
        return {path: stamp for path, stamp in scan_tree(root, 2 * MOST_FILES).items() if not path.startswith(state)}

    def _state_folders(self, root: Path) -> tuple[str, ...]:
        """SEQTHINK_HOME may be inside the project, and our own stores change all the time."""
        inside = (folder for folder in (self._home.data, self._home.cache) if folder.is_relative_to(root))
        return tuple(folder.relative_to(root).as_posix() + "/" for folder in inside)

    def _attribute(self, change: Activity, root: Path, work: Sequence[Receipt], scope: _Scope) -> None:
        """A change belongs to the edit that names its file, else to the first command that ended after it."""
        later = [receipt for receipt in work if receipt.issued >= change.time]
        path = str(root / change.text)
        edits = (one for one in later if path in one.edited and one.issued - change.time < _EDIT_SECONDS)
        cause = next(edits, None) or next((one for one in later if one.is_command), None)
        if cause:
            change.is_own = scope.holds(cause)
            change.receipt = cause.id if change.is_own else None
        else:
            sees_all_work = scope.is_hooked and self._ledger is not None
            change.is_own = not sees_all_work and change.time <= scope.end

    def _changed_since(self, run: Activity, summary: Summary) -> list[str] | None:
        """A snapshot is more exact than the files' times. Only our shell takes one."""
        with contextlib.suppress(StoreError):
            receipt = self._ledger.find(run.receipt or "") if self._ledger else None
            if self._ledger and receipt and receipt.snapshot and receipt.tree == self._roots.first:
                changed = self._ledger.snapshot(receipt.snapshot).changes(receipt.tree, scan_tree(receipt.tree))
                changed = [path for path in changed if not path.startswith(self._state_folders(receipt.tree))]
                deleted = {path for path, verb in summary.changed_after(0).items() if verb == "deleted"}
                return [path for path in changed if path in deleted or os.path.exists(receipt.tree / path)]
        return None


def _scope(sessions: Sessions, session: Session) -> _Scope:
    chats, is_hooked = sessions.chats.of(session)
    earlier, later = sessions.neighbours(session)
    start = session.created - _LEAD_SECONDS
    return _Scope(chats, is_hooked, start if is_hooked else max(start, earlier or 0), later or math.inf)


def _command(receipt: Receipt) -> Activity:
    code = re.match(r"exit code (\d+)", receipt.outcome)
    tests = read_run(receipt.subject, receipt.shown, int(code[1]) if code else None)
    return Activity(0, receipt.issued, "command", receipt.subject, receipt.outcome, receipt.id, tests=tests)


class _Files:
    """Each file's latest known state, from which the next change to it is described."""

    def __init__(self, root: Path | None, before: Snapshot | None, activity: Sequence[Activity]) -> None:
        self._root = root
        self._before = before
        self._latest = {one.text: one for one in activity if one.kind == "file"}
        self._edited: set[str] = set()

    def edited(self, receipt: Receipt) -> Iterator[Activity]:
        """Files outside the project, such as a client's plans and notes, are left out."""
        for full_path, digest in receipt.edited.items():
            if self._root is None or Path(full_path).is_relative_to(self._root):
                path = Path(full_path).relative_to(self._root).as_posix() if self._root else full_path
                is_gone = digest is None and not os.path.lexists(full_path)
                self._edited.add(path)
                yield self._change(path, receipt.issued, digest, is_gone=is_gone, receipt=receipt.id)

    def on_disk(self, stamps: Mapping[str, Stamp], after: Snapshot, looked: float) -> Iterator[Activity]:
        assert self._root and self._before
        # An edit may have made a file that is gone again, or that was put back as it was.
        for path in dict.fromkeys([*self._before.changes(self._root, stamps), *sorted(self._edited)]):
            latest, digest = self._latest.get(path), _hex(after.digests.get(path))
            is_gone = path not in stamps
            if is_gone and os.path.lexists(self._root / path):  # It is ignored.
                continue
            changed = max(looked, _last_change(self._root / path))
            if latest and path in self._edited and not is_gone and changed <= latest.time:
                latest.digest = latest.digest or digest
            elif not latest or (latest.outcome != "deleted" if is_gone else not digest or digest != latest.digest):
                yield self._change(path, max(changed, latest.time + 1e-6 if latest else 0), digest, is_gone=is_gone)

    def _change(
        self, path: str, when: float, digest: str | None, *, is_gone: bool, receipt: str | None = None
    ) -> Activity:
        latest, before = self._latest.get(path), self._before
        existed = latest.outcome != "deleted" if latest else before is None or path in before.stamps
        earlier = latest.digest if latest else before and _hex(before.digests.get(path))
        verb = "deleted" if is_gone else "changed" if existed else "created"
        change = Activity(
            0, when, "file", valid_unicode(path), verb, receipt, digest=digest, earlier_digest=earlier or None
        )
        self._latest[path] = change
        return change


def _hex(digest: bytes | None) -> str | None:
    return digest.hex() if digest else None


def _last_change(path: Path) -> float:
    """For a file that is gone, the last change to the folder that held it."""
    now = time.time_ns()
    stamp = next(filter(None, (stamp_at(str(place)) for place in (path, *path.parents))))
    return max((one for one in stamp[1:] if one <= now), default=0) / 1e9
