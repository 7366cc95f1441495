"""What is looked at before and after a command: the files that it changes, and what git could not finish."""

import asyncio

from seqthink_shell.execution.launcher import Launcher
from seqthink_shell.sandbox.confinement import Survey
from seqthink_shell.sandbox.git_watch import GitWatch
from seqthink_shell.undo.tracker import Recording, Tracker


class SideEffects:
    def __init__(self, command: str, launcher: Launcher, tracker: Tracker | None) -> None:
        self._command = command
        self._launcher = launcher
        self._tracker = tracker
        self._recording: Recording | None = None
        self._git: GitWatch | None = None
        self._git_notes: list[str] = []
        self._prepared: asyncio.Future[Survey | None] | None = None
        self._finished: asyncio.Future[None] | None = None

    async def prepare(self) -> Survey | None:
        """Call before the command starts. Raises ToolError."""
        self._prepared = asyncio.get_running_loop().run_in_executor(None, self._prepare)
        return await asyncio.shield(self._prepared)

    def abandon(self) -> None:
        """The command did not start."""

        def drop(_: object) -> None:
            if self._tracker and self._recording:
                self._tracker.drop(self._recording)

        if self._prepared:
            self._prepared.add_done_callback(drop)

    async def finish(self) -> None:
        """Call once the command has ended, as often as you like."""
        self._finished = self._finished or asyncio.get_running_loop().run_in_executor(None, self._look, True)
        await asyncio.shield(self._finished)

    async def notes(self, *, has_ended: bool) -> list[str]:
        """About what has happened since the last call."""
        await (self.finish() if has_ended else asyncio.to_thread(self._look, False))
        notes, self._git_notes = self._git_notes, []
        if self._tracker and self._recording:
            notes += await asyncio.to_thread(self._tracker.notes, self._recording)
        return notes

    def _prepare(self) -> Survey | None:
        survey, confinement = self._launcher.survey(), self._launcher.surroundings().confinement
        if survey and confinement:
            self._git = GitWatch(self._command, confinement, survey[0].read_only, self._launcher.run_helper)
        if self._tracker:
            self._recording = self._tracker.begin(self._command)
        return survey

    def _look(self, has_ended: bool) -> None:
        if self._git and has_ended:
            self._git_notes = self._git.review()
        if self._tracker and self._recording:
            self._tracker.update(self._recording, has_ended=has_ended)
