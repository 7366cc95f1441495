"""Runs commands, and keeps those that outlast their call, or whose output did not fit, as jobs."""

import asyncio
import time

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
from seqthink_shell.undo.recording.tracker import Tracker

MOST_RUNNING = 32
MOST_ENDED = 16
POLL_SECONDS = 10
LONGEST_WAIT = 40
_ANSWER_SECONDS = 2
_ROOM_SECONDS = 2
_QUIET_SECONDS = 0.2
_BACKGROUND_SECONDS = 0.5
"""What has not ended this long after the shell counts as running in the background."""
_KILL_SECONDS = 7
_PROGRESS_SECONDS = 5


class OwnJobs:
    """The ids of one client's jobs. Others reach a job only by knowing its id, which cannot be guessed."""

    def __init__(self) -> None:
        self.ids: set[str] = set()


class Runner:
    """Every method raises ToolError."""

    def __init__(self, launcher: Launcher, tracker: Tracker | None) -> None:
        self._launcher = launcher
        self._tracker = tracker
        self._room = asyncio.Semaphore(MOST_RUNNING)
        self._running: dict[Job, asyncio.Task[object]] = {}
        self._kept: dict[str, Reporter] = {}

    async def start(self, command: str, cwd: str, stdin: str, *, keep_stdin_open: bool) -> Reporter:
        if len(data := stdin.encode(errors="replace")) > LARGEST_INPUT:
            raise ToolError("stdin is over 50 MB. Have the command read a file instead.")
        try:
            async with asyncio.timeout(_ROOM_SECONDS):
                await self._room.acquire()
        except TimeoutError:
            raise ToolError(
                f"{MOST_RUNNING} jobs are running, which is the limit. Wait for one, or kill one with shell_job."
            ) from None
        side_effects = SideEffects(command, self._launcher, self._tracker)
        try:
            survey = await side_effects.prepare()
            launched = self._launcher.launch(command, cwd, survey, takes_input=bool(data) or keep_stdin_open)
        except BaseException:
            self._room.release()
            side_effects.abandon()
            raise
        job = launched.job
        reporter = Reporter(launched, side_effects, others_run=any(not one.over.is_set() for one in self._running))
        self._running[job] = asyncio.create_task(self._finish_job(job, side_effects))
        job.send(data)
        if not keep_stdin_open:
            job.close_input()
        return reporter

    async def first_reply(self, reporter: Reporter, call: Call, wait_seconds: float) -> TextReply:
        job = reporter.job
        try:
            await _await_exit(job, wait_seconds, call)
            excerpt = _news(job)
            if excerpt.gap or not job.over.is_set():
                self._keep(reporter, call)
            return await reporter.reply(excerpt, *_about_gap(job, excerpt))
        except BaseException:  # Cancelled: nobody will learn this job's id.
            job.kill()
            raise
        finally:
            if job.id not in self._kept:
                job.output.close()

    def listing(self, call: Call) -> DataReply:
        own = call.connection.state(OwnJobs).ids
        jobs = [reporter.summary() for job_id, reporter in self._kept.items() if job_id in own]
        return DataReply({"jobs": jobs}, observed=Observation("the list of jobs", plural(len(jobs), "job")))

    async def poll(self, job_id: str, call: Call, wait_seconds: float | None) -> TextReply:
        """With no time given, new output ends the wait too."""
        reporter = self._find(job_id)
        if wait_seconds is None:
            return await _await_news(reporter, POLL_SECONDS)
        await _await_exit(reporter.job, wait_seconds, call)
        return await _await_news(reporter, 0)

    async def log(self, job_id: str, offset: int) -> TextReply:
        reporter = self._find(job_id)
        output = reporter.job.output
        excerpt = excerpts.page(output, offset, is_complete=reporter.job.over.is_set())
        remarks = [f"bytes {excerpt.start}-{excerpt.end} of {output.size}"]
        if excerpt.end < output.size:
            remarks[0] += f"; continue with offset={excerpt.end}"
        if excerpt.gap:
            remarks.append(f"The {excerpt.gap[1] - excerpt.gap[0]:,} bytes before these were dropped from the log.")
        return await reporter.reply(excerpt, *remarks)

    async def send(self, job_id: str, text: str | None) -> TextReply:
        """None closes the input."""
        reporter = self._find(job_id)
        job = reporter.job
        if not job.takes_input:
            cause = "it has ended" if job.over.is_set() else "its input is closed. Start it with keepStdinOpen"
            raise ToolError(f"{job_id} takes no input, because {cause}.")
        await reporter.side_effects.wake()
        if text is None:
            job.close_input()
            return await _await_news(reporter, _ANSWER_SECONDS, "Its input is now closed.")
        job.send(text.encode(errors="replace"))
        unended = ["The input did not end in a newline, which most programs wait for."] * (not text.endswith("\n"))
        return await _await_news(reporter, _ANSWER_SECONDS, *unended)

    async def kill(self, job_id: str) -> TextReply:
        reporter = self._find(job_id)
        job = reporter.job
        job.kill()
        await job.until(job.over.is_set, _KILL_SECONDS)
        return await _await_news(reporter, 0)

    async def close(self) -> None:
        for job in self._running:
            job.kill()
        if self._running:
            await asyncio.wait(self._running.values(), timeout=_KILL_SECONDS)
        for reporter in self._kept.values():
            reporter.job.output.close()
        await asyncio.to_thread(self._launcher.close)

    async def _finish_job(self, job: Job, side_effects: SideEffects) -> None:
        """What a command did is recorded even if nobody asks, as when its call was cancelled."""
        await job.over.wait()
        self._room.release()
        try:
            await side_effects.finish()
        finally:
            del self._running[job]

    def _keep(self, reporter: Reporter, call: Call) -> None:
        self._kept[reporter.job.id] = reporter
        ended = sorted((one.job for one in self._kept.values() if one.job.over.is_set()), key=lambda job: job.ended)
        for job in ended[:-MOST_ENDED]:
            del self._kept[job.id]
            job.output.close()
        own = call.connection.state(OwnJobs)
        own.ids = {reporter.job.id, *(own.ids & self._kept.keys())}

    def _find(self, job_id: str) -> Reporter:
        if (reporter := self._kept.get(job_id.strip())) is None:
            raise ToolError(
                f"There is no job {shorten(job_id, 60)}. Jobs end with the server, which also keeps only the last "
                f"{MOST_ENDED} that have ended. The action list shows yours."
            )
        return reporter


async def _await_exit(job: Job, seconds: float, call: Call) -> None:
    deadline = min(time.monotonic() + min(seconds, LONGEST_WAIT), call.deadline)
    while not await job.until(job.exited.is_set, min(deadline - time.monotonic(), _PROGRESS_SECONDS)):
        if time.monotonic() >= deadline:
            return
        await call.progress(round(job.seconds), None, f"still running; {plural(job.output.size, 'byte')} of output")
    await job.until(job.over.is_set, _BACKGROUND_SECONDS)


async def _await_news(reporter: Reporter, seconds: float, *remarks: str) -> TextReply:
    """Wait for output or the end; then, briefly, for what belongs with it."""
    job = reporter.job
    had_exited = job.exited.is_set()
    if await job.until(
        lambda: job.output.size > job.shown or job.over.is_set() or job.exited.is_set() != had_exited, seconds
    ):
        for _ in range(5):
            size = job.output.size
            if await job.until(job.over.is_set, _QUIET_SECONDS) or job.output.size == size:
                break
    excerpt = _news(job)
    nothing_new = ["No new output. The action log shows all of it."] * bool(job.output.size and not excerpt.text)
    return await reporter.reply(excerpt, *remarks, *nothing_new, *_about_gap(job, excerpt))


def _news(job: Job) -> excerpts.Excerpt:
    excerpt = excerpts.head_and_tail(job.output, job.shown, is_complete=job.over.is_set())
    job.shown = excerpt.end
    return excerpt


def _about_gap(job: Job, excerpt: excerpts.Excerpt) -> list[str]:
    if not excerpt.gap:
        return []
    left_out = plural(excerpt.gap[1] - excerpt.gap[0], "byte")
    return [
        f"{left_out} were left out. To read on, call shell_job with action=log jobId={job.id} offset={excerpt.gap[0]}"
    ]
