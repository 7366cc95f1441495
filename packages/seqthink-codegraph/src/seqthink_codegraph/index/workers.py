"""The worker processes that parse files and run callers' regular expressions."""

import gc
import os

from seqthink_common.server.workers import Workers

MOST_WORKERS = min(os.cpu_count() or 1, 4)
# The parsers load before the first job, which a worker that starts early has time for.
_PREPARATION = f"import {__package__}.parser, {__name__}; {__name__}.collect_garbage_rarely()"


def new_workers() -> Workers:
    return Workers(_PREPARATION, MOST_WORKERS)


def collect_garbage_rarely() -> None:
    """Slow the garbage collector down.

    A graph is millions of small objects that all stay in use. At its usual pace the collector visits them over and
    over, which makes a large build slower than linear.
    """
    gc.set_threshold(100_000, 50, 100)
