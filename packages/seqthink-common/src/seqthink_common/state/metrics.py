"""Counts of calls by tool, kept on this machine."""

import logging
import math
import threading
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from seqthink_common.errors import StoreError
from seqthink_common.state.database import Database

_FLUSH_SECONDS = 2
# A latency is counted in a bucket 10% wider than the one before, so the store stays small however many calls it sees.
_BUCKET_GROWTH = 1.1
_SCHEMA = """
CREATE TABLE counts (
    tool TEXT, measure TEXT, bucket INTEGER, count INTEGER NOT NULL, PRIMARY KEY (tool, measure, bucket)
) WITHOUT ROWID;
"""

log = logging.getLogger(__name__)


class _Tally(NamedTuple):
    """What one row of the store counts. Only latencies have more than one bucket."""

    tool: str
    measure: str
    bucket: int = 0


class Metrics:
    """Counts gather in memory and are added to the store off the call's path."""

    def __init__(self, path: Path | None) -> None:
        self._database = Database(path, [_SCHEMA], durable=False, patience=2)
        self._lock = threading.Lock()
        self._pending: Counter[_Tally] = Counter()
        self._timer: threading.Timer | None = None
        self._reported_fault = False

    def record(self, tool: str, *, seconds: float, characters: int, failed: bool, cache_hit: bool) -> None:
        bucket = round(math.log(max(seconds * 1e6, 1), _BUCKET_GROWTH))
        with self._lock:
            self._pending[_Tally(tool, "microseconds", bucket)] += 1
            self._pending[_Tally(tool, "characters")] += characters
            self._pending[_Tally(tool, "errors")] += failed
            self._pending[_Tally(tool, "cache_hits")] += cache_hit
            if self._timer is None:
                self._timer = threading.Timer(_FLUSH_SECONDS, self._flush)
                self._timer.daemon = True
                self._timer.start()

    def report(self) -> dict[str, Any]:
        """Each tool's figures over every process that has used this store, as `stats --json` prints them."""
        self._flush()
        counts: dict[str, dict[str, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
        with self._database.read() as sql:
            for tool, measure, bucket, count in sql.execute("SELECT * FROM counts ORDER BY tool, measure, bucket"):
                counts[tool][measure][bucket] = count
        return {"tools": {tool: _summarize(measures) for tool, measures in counts.items()}}

    def close(self) -> None:
        self._flush()
        self._database.close()

    def _flush(self) -> None:
        with self._lock:
            pending, self._pending = self._pending, Counter()
            if self._timer:
                self._timer.cancel()
                self._timer = None
        if not pending:
            return
        try:
            with self._database.write() as sql:
                sql.executemany(
                    "INSERT INTO counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
                    [(*key, count) for key, count in pending.items()],
                )
        except StoreError as error:
            if not self._reported_fault:
                log.warning("Metrics are not being kept. %s", error)
            self._reported_fault = True


def _summarize(measures: dict[str, dict[int, int]]) -> dict[str, Any]:
    latencies = measures["microseconds"]
    calls = sum(latencies.values())
    return {
        "calls": calls,
        "errors": measures["errors"][0],
        "cacheHits": measures["cache_hits"][0],
        "latencyMs": {f"p{rank}": _percentile(latencies, calls * rank / 100) for rank in (50, 95, 99)},
        "replyCharacters": {"total": measures["characters"][0], "mean": round(measures["characters"][0] / calls)},
    }


def _percentile(calls_by_bucket: dict[int, int], position: float) -> float:
    """The latency in milliseconds of the call at `position`, counting from the quickest."""
    calls_so_far = 0
    for bucket, calls in calls_by_bucket.items():
        calls_so_far += calls
        if calls_so_far >= position:
            return round(_BUCKET_GROWTH**bucket / 1000, 2)
    raise ValueError(f"There are fewer than {position} calls.")
