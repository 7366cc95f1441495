"""The commands and edits in a project's ledger, and which of them are a session's."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from seqthink_common.hooks.worktrees import working_root
from seqthink_common.receipts.receipt import Receipt
from seqthink_common.receipts.trees import FILE_CLOCK_SECONDS
from seqthink_core.records import Session
from seqthink_core.storage.chats import SessionChats
from seqthink_core.storage.sessions import Sessions

_MARGIN_SECONDS = 30 * 60
"""A model often works for a while before its first thought, and after its last."""
EDIT_SECONDS = 10
"""How long after an edit its receipt may be issued."""


@dataclass(frozen=True)
class Scope:
    """Which work is a session's: that of its chats, or without hooks, the project's for a stretch of time."""

    chats: SessionChats
    start: float
    end: float

    @classmethod
    def of(cls, sessions: Sessions, session: Session) -> "Scope":
        chats = sessions.chats.of(session)
        start = session.created - _MARGIN_SECONDS
        if chats.is_hooked:
            return cls(chats, start, math.inf)
        end_of_earlier_work, start_of_later_work = sessions.neighbours(session)
        end = start_of_later_work or math.inf
        if session.status == "concluded":
            end = min(end, session.updated + _MARGIN_SECONDS)
        return cls(chats, max(start, end_of_earlier_work or 0), end)

    def holds(self, receipt: Receipt) -> bool:
        if receipt.chat is not None and receipt.chat in self.chats.since:
            return receipt.issued >= self.chats.since[receipt.chat]
        if self.chats.is_hooked or self.chats.are_subagents:
            return False
        may_be_anyones = receipt.chat is None or not self.chats.since
        return may_be_anyones and self.start <= receipt.issued <= self.end


def tree_of(receipt: Receipt, project: Path) -> Path:
    """The project or the worktree in which a command or an edit worked."""
    if receipt.worktree:
        return receipt.worktree
    place = receipt.run.folder if receipt.run else next(iter(receipt.edited))
    return Path(working_root(str(project), place)) if place else project


def start_of(receipt: Receipt) -> float:
    """When a command started. Where that is not known, and for an edit, when its receipt was issued."""
    if receipt.run and receipt.run.started:
        return receipt.run.started
    return receipt.issued


def end_of(receipt: Receipt) -> float:
    if receipt.run and receipt.run.ended:
        return receipt.run.ended
    return receipt.issued


class _Command(NamedTuple):
    started: float
    receipt: Receipt


class Causes:
    """Tells which command or edit made a change, among all those in one tree, whoever's they are."""

    def __init__(self, work: Sequence[Receipt], request_times: Sequence[float]) -> None:
        """`work` is oldest first."""
        self._commands: list[_Command] = []
        self._edits: dict[str, list[Receipt]] = {}
        last_of_chat: dict[str | None, float] = {}
        for receipt in work:
            for path in receipt.edited:
                self._edits.setdefault(path, []).append(receipt)
            if receipt.run and not receipt.run.is_background:
                # Without a hook before the command, all that is known is that it started after the chat's last event.
                earlier_events = [time for time in request_times if time < receipt.issued]
                earlier_events.append(last_of_chat.get(receipt.chat, 0))
                self._commands.append(_Command(receipt.run.started or max(earlier_events), receipt))
            last_of_chat[receipt.chat] = receipt.issued

    def edit_behind(self, path: Path, time: float, digest: str | None) -> Receipt | None:
        """The edit that gave a file this content at about this time."""
        for edit in self._edits.get(str(path), ()):
            if not -FILE_CLOCK_SECONDS <= edit.issued - time < EDIT_SECONDS:
                continue
            written = edit.edited[str(path)]
            if written == digest or (written is None and edit.issued >= time):
                return edit
        return None

    def command_at(self, time: float, seen: float) -> Receipt | None:
        """The first to end of the commands that were running when a file changed, and had started when it was seen."""
        latest_start = min(time + FILE_CLOCK_SECONDS, seen)
        first_to_end_later = bisect.bisect_left(self._commands, time, key=lambda command: command.receipt.issued)
        for started, receipt in self._commands[first_to_end_later:]:
            if started <= latest_start:
                return receipt
        return None
