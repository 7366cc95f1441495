"""What a reply says about a job, and what its receipt rests on."""

import asyncio
from typing import Any

from seqthink_common.files.trees import repository_of, scan_tree
from seqthink_common.receipts.observation import Observation, SeenTree
from seqthink_common.receipts.snapshots import LARGEST_TREE
from seqthink_common.server.replies import TextReply, without_empty
from seqthink_common.text import one_line, shorten
from seqthink_shell.execution.excerpts import Excerpt
from seqthink_shell.execution.hints import Run, hints
from seqthink_shell.execution.job import Job
from seqthink_shell.execution.launcher import Launched
from seqthink_shell.execution.side_effects import SideEffects


class Reporter:
    def __init__(self, launched: Launched, side_effects: SideEffects, *, others_run: bool) -> None:
        self._side_effects = side_effects
        self._others_run = others_run
        self.job = launched.job
        self._launched = launched
        self._has_reported_exit = False
        self._tree_at_exit: asyncio.Task[SeenTree | None] | None = None

    def remember_tree_at_exit(self) -> None:
        """A receipt that is issued later must rest on the files as they were when the command ended."""
        self._tree_at_exit = asyncio.create_task(self._scan_at_exit())

    async def reply(self, excerpt: Excerpt, *remarks: str) -> TextReply:
        job, launched = self.job, self._launched
        state, succeeded = _state(job), job.exit_code == 0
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
        notes += await self._side_effects.notes(has_ended=job.over.is_set())
        tree = None
        if succeeded and self._tree_at_exit:
            tree = await asyncio.shield(self._tree_at_exit)
        elif succeeded:
            folder = repository_of(launched.folder) or launched.root
            tree = SeenTree(folder, launched.root, self._side_effects.files_of(folder))
        is_news = job.exit_code is not None and not self._has_reported_exit
        self._has_reported_exit |= is_news
        return TextReply(excerpt.text, notes, observed=Observation(job.command, state, tree, is_command=is_news))

    def summary(self) -> dict[str, Any]:
        job = self.job
        status = "running" if not job.over.is_set() else "killed" if job.was_killed else "ended"
        facts = {"jobId": job.id, "command": one_line(job.command, 200), "status": status}
        return facts | without_empty(exitCode=job.exit_code, seconds=round(job.seconds))

    async def _scan_at_exit(self) -> SeenTree | None:
        await self.job.exited.wait()
        if self.job.exit_code != 0:
            return None
        tree = repository_of(self._launched.folder) or self._launched.root
        return SeenTree(tree, self._launched.root, await asyncio.to_thread(scan_tree, tree, LARGEST_TREE))


def _state(job: Job) -> str:
    if job.exit_code is None:
        return f"{'killed' if job.over.is_set() else 'still running'} after {job.seconds:.0f} s"
    if not job.over.is_set():
        return f"exit code {job.exit_code}, but what it started in the background is still running"
    return f"exit code {job.exit_code}" + ", and what it started in the background was killed" * job.was_killed
