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
    """Try again after a 429 or a fault of the server's, as soon as its Retry-After header allows."""
    status = response.head.status
    is_transient = status == 429 or (status >= 500 and status != 501)
    if not is_transient:
        return None
    return retry_after(response.head.headers.get("retry-after", ""), time.time())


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
    """Make attempts, and give the last one's response or fault. A wait that would pass the deadline is not begun."""

    def least_wait(state: tenacity.RetryCallState) -> float | None:
        """The seconds before another attempt, or None when there must be none."""
        assert state.outcome
        fault = state.outcome.exception()
        if fault:
            return 0 if _is_safe_to_retry(request, fault) else None
        response: Response = state.outcome.result()
        # 429 turns a request away. After a 5xx, nobody knows how far it got.
        if request.can_be_repeated or response.head.status == 429:
            return advice(response)
        return None

    def wait(state: tenacity.RetryCallState) -> float:
        """Twice as long each time. Half of it is random, so that requests that failed together part."""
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


def _is_safe_to_retry(request: Request, fault: BaseException) -> bool:
    if not isinstance(fault, NetworkError) or not fault.transient:
        return False
    return request.can_be_repeated or not fault.sent
