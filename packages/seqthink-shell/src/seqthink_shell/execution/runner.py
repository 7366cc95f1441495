"""Runs commands, and keeps those that outlast their call, or whose output did not fit, as jobs."""

import asyncio
from collections.abc import Sequence

from seqthink_common.errors import ToolError
from seqthink_common.receipts.observation import Observation
from seqthink_common.server.replies import DataReply, TextReply
from seqthink_common.server.service import Call
from seqthink_common.text import plural, shorten
from seqthink_shell.execution import excerpts
from seqthink_shell.execution.job import LARGEST_INPUT, Job
from seqthink_shell.execution.launcher import Launcher
from seqthink_shell.execution.reports import Reporter
from seqthink_shell.execution.side_effects import SideEffects
from seqthink_shell.execution.waiting import wait_for_exit, wait_for_news
from seqthink_shell.recording.tracker import Tracker

MOST_RUNNING = 32
MOST_ENDED = 16
POLL_SECONDS = 10
_ANSWER_SECONDS = 2
"""How long a reply waits for a job's answer to input."""
_ROOM_SECONDS = 2
"""How long a new command waits for one of the running ones to end."""
_KILL_SECONDS = 7


class OwnJobs:
    """The ids of one client's jobs. Others reach a job only by knowing its id, which cannot be guessed."""

    def __init__(self) -> None:
        self.ids: set[str] = set()


class Runner:
    """The jobs of one server. Every method may raise ToolError."""

    def __init__(self, launcher: Launcher, tracker: Tracker | None) -> None:
        self._launcher = launcher
        self._tracker = tracker
        self._room = asyncio.Semaphore(MOST_RUNNING)
        self._running: dict[Job, asyncio.Task[object]] = {}
        """Each job that is not finished, with the task that awaits its end."""
        self._kept: dict[str, Reporter] = {}
        """The jobs that a client has been given the id of."""

    async def start(self, command: str, cwd: str, stdin: str, *, keep_stdin_open: bool) -> Reporter:
        """Start a command. `first_reply` must follow."""
        data = stdin.encode(errors="replace")
        if len(data) > LARGEST_INPUT:
            raise ToolError("stdin is over 50 MB. Have the command read a file instead.")
        await self._take_room()
        side_effects = SideEffects(command, self._launcher, self._tracker)
        try:
            survey = await side_effects.prepare()
            launched = self._launcher.launch(command, cwd, survey, takes_input=bool(data) or keep_stdin_open)
        except BaseException:
            self._room.release()
            side_effects.abandon()
            raise
        job = launched.job
        others_run = any(not other.over.is_set() for other in self._running)
        reporter = Reporter(launched, side_effects, others_run=others_run)
        self._running[job] = asyncio.create_task(self._finish_job(job, side_effects))
        job.send(data)
        if not keep_stdin_open:
            job.close_input()
        return reporter

    async def first_reply(self, reporter: Reporter, call: Call, wait_seconds: float) -> TextReply:
        """Wait for a new command, and reply. It is kept as a job if it goes on, or if its output did not fit."""
        job = reporter.job
        try:
            await wait_for_exit(job, wait_seconds, call)
            excerpt = _take_new_output(job)
            if excerpt.gap or not job.over.is_set():
                self._keep(reporter, call)
            return await reporter.reply(excerpt, _about_gap(job, excerpt))
        except BaseException:  # Cancelled: nobody will learn this job's id.
            job.kill()
            raise
        finally:
            if job.id not in self._kept:
                job.output.close()

    def listing(self, call: Call) -> DataReply:
        """The jobs of the calling client."""
        own = call.connection.state(OwnJobs).ids
        jobs = [reporter.summary() for job_id, reporter in self._kept.items() if job_id in own]
        return DataReply({"jobs": jobs}, observed=Observation("the list of jobs", plural(len(jobs), "job")))

    async def poll(self, job_id: str, call: Call, wait_seconds: float | None) -> TextReply:
        """Reply with a job's new output. Wait `wait_seconds` for its end, or with None a while for any news."""
        reporter = self._find(job_id)
        if wait_seconds is None:
            return await _reply_with_news(reporter, POLL_SECONDS)
        await wait_for_exit(reporter.job, wait_seconds, call)
        return await _reply_with_news(reporter, 0)

    async def log(self, job_id: str, offset: int) -> TextReply:
        """Reply with a page of a job's output, from a byte offset."""
        reporter = self._find(job_id)
        output = reporter.job.output
        excerpt = excerpts.page(output, offset, is_complete=reporter.job.over.is_set())
        extent = f"bytes {excerpt.start}-{excerpt.end} of {output.size}"
        if excerpt.end < output.size:
            extent += f"; continue with offset={excerpt.end}"
        remarks = [extent]
        if excerpt.gap:
            remarks.append(f"The {len(excerpt.gap):,} bytes before these were dropped from the log.")
        return await reporter.reply(excerpt, remarks)

    async def send(self, job_id: str, text: str | None) -> TextReply:
        """Send text to a job, or with None close its input, and reply with its answer."""
        reporter = self._find(job_id)
        job = reporter.job
        if not job.takes_input:
            cause = "it has ended" if job.over.is_set() else "its input is closed. Start it with keepStdinOpen"
            raise ToolError(f"{job_id} takes no input, because {cause}.")
        await reporter.side_effects.wake()
        if text is None:
            job.close_input()
            return await _reply_with_news(reporter, _ANSWER_SECONDS, ["Its input is now closed."])
        job.send(text.encode(errors="replace"))
        remarks = []
        if not text.endswith("\n"):
            remarks.append("The input did not end in a newline, which most programs wait for.")
        return await _reply_with_news(reporter, _ANSWER_SECONDS, remarks)

    async def kill(self, job_id: str) -> TextReply:
        reporter = self._find(job_id)
        job = reporter.job
        job.kill()
        await job.until(job.over.is_set, _KILL_SECONDS)
        return await _reply_with_news(reporter, 0)

    async def close(self) -> None:
        """End every job, and wait until what each did is recorded."""
        for job in self._running:
            job.kill()
        if self._running:
            await asyncio.wait(self._running.values(), timeout=_KILL_SECONDS)
        for reporter in self._kept.values():
            reporter.job.output.close()
        await asyncio.to_thread(self._launcher.close)

    async def _take_room(self) -> None:
        try:
            async with asyncio.timeout(_ROOM_SECONDS):
                await self._room.acquire()
        except TimeoutError:
            raise ToolError(
                f"{MOST_RUNNING} jobs are running, which is the limit. Wait for one, or kill one with shell_job."
            ) from None

    async def _finish_job(self, job: Job, side_effects: SideEffects) -> None:
        """Record what a command did when it ends, even if nobody asks, as when its call was cancelled."""
        await job.over.wait()
        self._room.release()
        try:
            await side_effects.finish()
        finally:
            del self._running[job]

    def _keep(self, reporter: Reporter, call: Call) -> None:
        """Make a job reachable by its id, and drop the oldest of those that have ended."""
        self._kept[reporter.job.id] = reporter
        ended = [kept.job for kept in self._kept.values() if kept.job.over.is_set()]
        ended.sort(key=lambda job: job.ended)
        for job in ended[:-MOST_ENDED]:
            del self._kept[job.id]
            job.output.close()
        own = call.connection.state(OwnJobs)
        own.ids = {reporter.job.id, *(own.ids & self._kept.keys())}

    def _find(self, job_id: str) -> Reporter:
        reporter = self._kept.get(job_id.strip())
        if reporter is None:
            raise ToolError(
                f"There is no job {shorten(job_id, 60)}. Jobs end with the server, which also keeps only the last "
                f"{MOST_ENDED} that have ended. The action list shows yours."
            )
        return reporter


async def _reply_with_news(reporter: Reporter, seconds: float, remarks: Sequence[str] = ()) -> TextReply:
    """Wait up to `seconds` for news, and reply with the output since the last reply."""
    job = reporter.job
    await wait_for_news(job, seconds)
    excerpt = _take_new_output(job)
    notes = list(remarks)
    if job.output.size and not excerpt.text:
        notes.append("No new output. The action log shows all of it.")
    return await reporter.reply(excerpt, notes + _about_gap(job, excerpt))


def _take_new_output(job: Job) -> excerpts.Excerpt:
    excerpt = excerpts.head_and_tail(job.output, job.shown, is_complete=job.over.is_set())
    job.shown = excerpt.end
    return excerpt


def _about_gap(job: Job, excerpt: excerpts.Excerpt) -> list[str]:
    if not excerpt.gap:
        return []
    way_on = f"call shell_job with action=log jobId={job.id} offset={excerpt.gap.start}"
    return [f"{plural(len(excerpt.gap), 'byte')} were left out. To read on, {way_on}"]
