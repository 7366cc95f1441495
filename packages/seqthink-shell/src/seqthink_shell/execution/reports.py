"""What a reply says about a job, and what its receipt rests on."""

from typing import Any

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
    def __init__(self, launched: Launched, side_effects: SideEffects, *, others_run: bool) -> None:
        self.side_effects = side_effects
        self._others_run = others_run
        self.job = launched.job
        self._launched = launched
        self._has_reported = False
        self._has_reported_exit = False

    async def reply(self, excerpt: Excerpt, *remarks: str) -> TextReply:
        job, launched = self.job, self._launched
        state = _state(job)
        notes = [state + ", with no output" * (job.over.is_set() and not job.output.size), *remarks]
        if not job.over.is_set():
            notes.append(f"Follow it or end it with shell_job, jobId={job.id}")
        if job.output.fault:
            notes.append(f"Later output was lost, because the log could not be written: {job.output.fault}.")
        environment, confinement = launched.surroundings.environment, launched.surroundings.confinement
        run = Run(job.command, launched.folder, excerpt.text, bool(job.exit_code), self._others_run)
        notes += hints(run, environment, confinement)
        if launched.watch and (changed := launched.watch.changed()):
            notes.append(
                f"Warning: {shorten(', '.join(changed), 300)} changed while this ran. Such files decide which programs "
                "git or an MCP client runs, and the sandbox could not keep them read-only. Tell the user."
            )
        notes += await self.side_effects.notes(has_ended=job.over.is_set())
        if job.exit_code == 0 and not self._has_reported_exit:
            await self.side_effects.note_success(launched.root, excerpt.text, in_background=self._has_reported)
        return TextReply(excerpt.text, notes, observed=self._observation(state))

    def summary(self) -> dict[str, Any]:
        job = self.job
        status = "running" if not job.over.is_set() else "killed" if job.was_killed else "ended"
        facts = {"jobId": job.id, "command": one_line(job.command, 200), "status": status}
        return facts | without_empty(exitCode=job.exit_code, seconds=round(job.seconds))

    def _observation(self, state: str) -> Observation:
        job, launched = self.job, self._launched
        tree = None
        if job.exit_code == 0 and self._has_reported:
            # A later look at a job must rest on the files as they were when the command ended.
            tree = SeenTree(launched.folder, launched.root, as_of=job.exit_time)
        elif job.exit_code == 0:
            watched = repository_of(launched.folder) or launched.root
            tree = SeenTree(watched, launched.root, state=self.side_effects.state_of(watched))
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


def _ending(job: Job) -> Ending:
    if job.exit_code is not None:
        return "finished"
    return "interrupted" if job.exited.is_set() else "running"


def _state(job: Job) -> str:
    if job.exit_code is None:
        return f"{'killed' if job.over.is_set() else 'still running'} after {job.seconds:.0f} s"
    if not job.over.is_set():
        return f"exit code {job.exit_code}, but what it started in the background is still running"
    return f"exit code {job.exit_code}" + ", and what it started in the background was killed" * job.was_killed
