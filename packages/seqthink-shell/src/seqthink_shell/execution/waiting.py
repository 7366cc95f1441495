"""Waits until a job has something worth a reply."""

import time

from seqthink_common.server.service import Call
from seqthink_common.text import plural
from seqthink_shell.execution.job import Job

LONGEST_WAIT = 40
_PROGRESS_SECONDS = 5
_BACKGROUND_SECONDS = 0.5
"""What has not ended this long after the shell counts as running in the background."""
_QUIET_SECONDS = 0.2
_MOST_PAUSES = 5


async def wait_for_exit(job: Job, seconds: float, call: Call) -> None:
    """Wait up to `seconds` for the shell to exit, and report progress to the client meanwhile."""
    deadline = min(time.monotonic() + min(seconds, LONGEST_WAIT), call.deadline)
    while not await job.until(job.exited.is_set, min(deadline - time.monotonic(), _PROGRESS_SECONDS)):
        if time.monotonic() >= deadline:
            return
        await call.progress(round(job.seconds), None, f"still running; {plural(job.output.size, 'byte')} of output")
    await job.until(job.over.is_set, _BACKGROUND_SECONDS)


async def wait_for_news(job: Job, seconds: float) -> None:
    """Wait up to `seconds` for new output or the end, and then briefly for the output that belongs with it."""
    had_exited = job.exited.is_set()

    def has_news() -> bool:
        return job.output.size > job.shown or job.over.is_set() or job.exited.is_set() != had_exited

    if not await job.until(has_news, seconds):
        return
    for _ in range(_MOST_PAUSES):
        size = job.output.size
        has_ended = await job.until(job.over.is_set, _QUIET_SECONDS)
        if has_ended or job.output.size == size:
            return
