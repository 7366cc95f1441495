"""What is looked at before and after a command: the files that it changes, and what git could not finish."""

import asyncio
from pathlib import Path

from seqthink_shell.execution.launcher import Launcher
from seqthink_shell.recording.recordings import Phase
from seqthink_shell.recording.tracker import TrackedCommand, Tracker
from seqthink_shell.sandbox.confinement import Survey
from seqthink_shell.sandbox.git_watch import GitWatch


class SideEffects:
    """The work is done in threads, and goes on even if the call that awaits it is cancelled."""

    def __init__(self, command: str, launcher: Launcher, tracker: Tracker | None) -> None:
        self._command = command
        self._launcher = launcher
        self._tracker = tracker
        self._tracked: TrackedCommand | None = None
        self._git: GitWatch | None = None
        self._git_notes: list[str] = []
        self._prepared: asyncio.Future[Survey | None] | None = None
        self._finished: asyncio.Future[None] | None = None

    async def prepare(self) -> Survey | None:
        """Call before the command starts. Raises ToolError."""
        self._prepared = asyncio.get_running_loop().run_in_executor(None, self._prepare)
        return await asyncio.shield(self._prepared)

    def abandon(self) -> None:
        """Call when the command did not start after all."""

        def discard(_: object) -> None:
            if self._tracked:
                self._tracked.discard()

        if self._prepared:
            self._prepared.add_done_callback(discard)

    async def wake(self) -> None:
        """Call before a job is sent input. What changes from then until the reply is its work, and not the user's."""
        if self._tracked:
            await asyncio.to_thread(self._tracked.update, then=Phase.AWAITED)

    async def finish(self) -> None:
        """Call once the command has ended, as often as you like."""
        if self._finished is None:
            self._finished = asyncio.get_running_loop().run_in_executor(None, self._finish)
        await asyncio.shield(self._finished)

    async def notes(self, *, has_ended: bool) -> list[str]:
        """The notes for a reply, about what has happened since the last one."""
        if has_ended:
            await self.finish()
        elif self._tracked:
            await asyncio.to_thread(self._tracked.update, then=Phase.BACKGROUND)
        notes, self._git_notes = self._git_notes, []
        if self._tracked:
            notes += await asyncio.to_thread(self._tracked.notes)
        return notes

    async def note_success(self, root: Path, output: str, *, in_background: bool) -> None:
        """Call when the command has exited with 0, so that a passing test run can be rewound to."""
        if self._tracked:
            await asyncio.to_thread(self._tracked.note_success, root, output, in_background=in_background)

    def state_of(self, root: Path) -> int | None:
        """The state of a root's history at the latest look for this command."""
        return self._tracked.states.get(root) if self._tracked else None

    def _prepare(self) -> Survey | None:
        survey = self._launcher.survey()
        confinement = self._launcher.surroundings().confinement
        if survey and confinement:
            self._git = GitWatch(self._command, confinement, survey.layout.read_only, self._launcher.run_helper)
        if self._tracker:
            self._tracked = self._tracker.begin(self._command)
        return survey

    def _finish(self) -> None:
        if self._git:
            self._git_notes = self._git.review()
        if self._tracked:
            self._tracked.update(then=None)
