"""What a reply says about a job, and what its receipt rests on."""

from collections.abc import Sequence
from typing import Any, Literal

from seqthink_common.files.trees import repository_of
from seqthink_common.hooks.events import Ending
from seqthink_common.receipts import observation
from seqthink_common.receipts.observation import Observation, SeenTree
from seqthink_common.server.replies import TextReply, without_empty
from seqthink_common.text import one_line, shorten
from seqthink_shell.execution.excerpts import Excerpt
from seqthink_shell.execution.hints import Run, hints
from seqthink_shell.execution.job import Job
from seqthink_shell.execution.launcher import Launched
from seqthink_shell.execution.side_effects import SideEffects


class Reporter:
    """Writes the replies about one job, and remembers what they have said."""

    def __init__(self, launched: Launched, side_effects: SideEffects, *, others_run: bool) -> None:
        self.side_effects = side_effects
        self._others_run = others_run
        self.job = launched.job
        self._launched = launched
        self._has_reported = False
        self._has_reported_exit = False

    async def reply(self, excerpt: Excerpt, remarks: Sequence[str]) -> TextReply:
        """A reply with some of the output. Its notes give the job's state, the `remarks`, and what else happened."""
        job, launched = self.job, self._launched
        state = _state(job)
        is_silent = job.over.is_set() and not job.output.size
        notes = [f"{state}, with no output" if is_silent else state, *remarks]
        if not job.over.is_set():
            notes.append(f"Follow it or end it with shell_job, jobId={job.id}")
        if job.output.fault:
            notes.append(f"Later output was lost, because the log could not be written: {job.output.fault}.")
        run = Run(job.command, launched.folder, excerpt.text, failed=bool(job.exit_code), others_run=self._others_run)
        notes += hints(run, launched.surroundings.environment, launched.surroundings.confinement)
        notes += self._about_changed_controls()
        notes += await self.side_effects.notes(has_ended=job.over.is_set())
        if job.exit_code == 0 and not self._has_reported_exit:
            await self.side_effects.note_success(launched.root, excerpt.text, in_background=self._has_reported)
        return TextReply(excerpt.text, notes, observed=self._observation(state))

    def summary(self) -> dict[str, Any]:
        """The job's entry in the list of jobs."""
        job = self.job
        facts = {"jobId": job.id, "command": one_line(job.command, 200), "status": _status(job)}
        return facts | without_empty(exitCode=job.exit_code, seconds=round(job.seconds))

    def _about_changed_controls(self) -> list[str]:
        watch = self._launched.watch
        changed = watch.changed() if watch else []
        if not changed:
            return []
        return [
            f"Warning: {shorten(', '.join(changed), 300)} changed while this ran. Such files decide which programs "
            "git or an MCP client runs, and the sandbox could not keep them read-only. Tell the user."
        ]

    def _observation(self, state: str) -> Observation:
        """What this reply's receipt records. The run itself is recorded until its exit has been reported once."""
        job, launched = self.job, self._launched
        tree = self._tree_it_passed_on()
        run = None
        if not self._has_reported_exit:
            run = observation.Run(
                exit_code=job.exit_code,
                ending=_ending(job),
                started=job.start_time,
                ended=job.exit_time,
                folder=str(launched.folder),
                is_background=self._has_reported,
                continues_output=True,
            )
        self._has_reported = True
        self._has_reported_exit = job.exited.is_set()
        return Observation(job.command, state, tree, run=run)

    def _tree_it_passed_on(self) -> SeenTree | None:
        """The files that a successful command vouches for. None for one that failed or still runs."""
        job, launched = self.job, self._launched
        if job.exit_code != 0:
            return None
        if self._has_reported:  # A later look at a job must rest on the files as they were when the command ended.
            return SeenTree(launched.folder, launched.root, as_of=job.exit_time)
        watched = repository_of(launched.folder) or launched.root
        return SeenTree(watched, launched.root, state=self.side_effects.state_of(watched))


def _ending(job: Job) -> Ending:
    if job.exit_code is not None:
        return "finished"
    return "interrupted" if job.exited.is_set() else "running"


def _status(job: Job) -> Literal["running", "killed", "ended"]:
    if not job.over.is_set():
        return "running"
    return "killed" if job.was_killed else "ended"


def _state(job: Job) -> str:
    """The first note of a reply."""
    if job.exit_code is None:
        progress = "killed" if job.over.is_set() else "still running"
        return f"{progress} after {job.seconds:.0f} s"
    if not job.over.is_set():
        return f"exit code {job.exit_code}, but what it started in the background is still running"
    if job.was_killed:
        return f"exit code {job.exit_code}, and what it started in the background was killed"
    return f"exit code {job.exit_code}"
