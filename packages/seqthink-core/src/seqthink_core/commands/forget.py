"""`forget`: erases all that core and its hooks have stored about a project."""

import argparse
import contextlib
from dataclasses import dataclass
from pathlib import Path

from seqthink_common.cli import forgetting
from seqthink_common.files.roots import Roots
from seqthink_common.history import places
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.state.home import Home
from seqthink_common.state.settings import Settings
from seqthink_common.text import plural
from seqthink_core.commands.manage import changing_sessions
from seqthink_core.context import Context


def run_forget(settings: Settings, options: argparse.Namespace) -> int:
    folders = forgetting.folders_to_forget(settings)
    # The ledger is opened even with --receipts off, because it may hold something from before.
    with changing_sessions(settings) as context, contextlib.closing(Ledger(settings.home)) as ledger:
        projects = [_StoredProject(folder, context, ledger, settings.home) for folder in folders]
        for project in projects:
            forgetting.print_stored(project.folder, project.describe())
        if not forgetting.is_confirmed(options):
            return 1
        for project in projects:
            project.erase()
    print(forgetting.ERASED)
    return 0


@dataclass(frozen=True)
class _StoredProject:
    """What the stores hold about a folder, and about the folders in it."""

    folder: Path
    context: Context
    ledger: Ledger
    home: Home

    @property
    def _name(self) -> str:
        return Roots((self.folder,)).project

    def describe(self) -> list[str]:
        with self.context.store.read() as sessions:
            stored = sessions.all_within(self._name)
        thoughts = sum(session.steps for session in stored)
        history_bytes = sum(places.stored_bytes(self.home, tree) for tree in self._trees())
        return [
            f"{plural(len(stored), 'session')}, with {plural(thoughts, 'thought')} and their requests and commands",
            f"{plural(self.ledger.count_about(self.folder), 'receipt')}, with the output of commands",
            f"{plural(len(self.context.inbox.files_about(str(self.folder))), 'note')} that hooks have left",
            f"{forgetting.megabytes(history_bytes)} of file history, with copies of its files",
        ]

    def erase(self) -> None:
        """The sessions go last, because only they know the worktrees, should this fail and be run again."""
        for path in self.context.inbox.files_about(str(self.folder)):
            self.context.inbox.discard(path)
        self.ledger.erase_about(self.folder)
        for tree in self._trees():
            places.erase(self.home, tree)
        with self.context.store.write() as sessions:
            sessions.erase(sessions.all_within(self._name))
        self.context.store.database.erase_free_space()

    def _trees(self) -> set[Path]:
        """The folder, and the worktrees outside it that its chats have worked in."""
        trees = {self.folder}
        with self.context.store.read() as sessions:
            for session in sessions.all_within(self._name):
                worktrees = map(Path, filter(None, sessions.rows(session).followed.all()))
                trees.update(worktree for worktree in worktrees if not worktree.is_relative_to(self.folder))
        return trees
