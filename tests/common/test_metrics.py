import contextlib

import pytest

from seqthink_common.state.metrics import Metrics


def test_counts_add_up_across_runs(tmp_path):
    for _ in range(2):
        with contextlib.closing(Metrics(tmp_path / "metrics.db")) as metrics:
            for n in range(1, 101):
                metrics.record("tool", seconds=n / 1000, characters=10, failed=n > 97, cache_hit=n == 1)
            report = metrics.report()["tools"]["tool"]
    assert report.pop("latencyMs") == pytest.approx({"p50": 50, "p95": 95, "p99": 99}, rel=0.05)
    assert report == {"calls": 200, "errors": 6, "cacheHits": 2, "replyCharacters": {"total": 2000, "mean": 10}}


def test_a_store_that_cannot_be_written_costs_one_log_line(tmp_path, caplog):
    (tmp_path / "file").touch()
    metrics = Metrics(tmp_path / "file" / "metrics.db")
    for _ in range(2):
        metrics.record("tool", seconds=0, characters=0, failed=False, cache_hit=False)
        metrics.close()
    assert len(caplog.records) == 1
