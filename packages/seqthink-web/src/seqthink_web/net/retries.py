"""When to try a request again, and how long to wait."""

import email.utils
import random
import time
from asyncio import sleep
from collections.abc import Awaitable, Callable
from datetime import UTC

import tenacity

from seqthink_web.net.faults import NetworkError
from seqthink_web.net.messages import Request, Response

ATTEMPTS = 4
FIRST_WAIT_SECONDS = 0.5
_TIME_FOR_AN_ATTEMPT = 1

RetryAdvice = Callable[[Response], float | None]
"""The least number of seconds to wait before another attempt, or None when the response is final."""


def usual_advice(response: Response) -> float | None:
    status = response.head.status
    is_transient = status == 429 or (status >= 500 and status != 501)
    return retry_after(response.head.headers.get("retry-after", ""), time.time()) if is_transient else None


def retry_after(value: str, now: float) -> float:
    """The seconds that a Retry-After header asks for, as a number or as a date; 0 when it is neither."""
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return float(value)
    try:
        moment = email.utils.parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return 0
    return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - now)


async def with_retries(
    attempt: Callable[[], Awaitable[Response]], request: Request, advice: RetryAdvice, deadline: float
) -> Response:
    """The last response, or the last fault. A wait that would pass the deadline is not begun."""

    def least_wait(state: tenacity.RetryCallState) -> float | None:
        assert state.outcome
        if fault := state.outcome.exception():
            is_safe = (
                isinstance(fault, NetworkError) and fault.transient and (request.can_be_repeated or not fault.sent)
            )
            return 0 if is_safe else None
        response: Response = state.outcome.result()
        # 429 turns a request away. After a 5xx, nobody knows how far it got.
        return advice(response) if request.can_be_repeated or response.head.status == 429 else None

    def wait(state: tenacity.RetryCallState) -> float:
        backoff: float = FIRST_WAIT_SECONDS * 2 ** (state.attempt_number - 1)
        return max(least_wait(state) or 0, backoff / 2) + random.uniform(0, backoff / 2)

    def gives_up(state: tenacity.RetryCallState) -> bool:
        is_too_late = time.monotonic() + state.upcoming_sleep + _TIME_FOR_AN_ATTEMPT > deadline
        return is_too_late or state.attempt_number >= ATTEMPTS

    retrying = tenacity.AsyncRetrying(
        retry=lambda state: least_wait(state) is not None,
        wait=wait,
        sleep=sleep,
        stop=gives_up,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    return await retrying(attempt)
