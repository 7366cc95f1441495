"""What a release stored opens whole. The files in `formats/` are never rewritten, only added to."""

import contextlib
import gzip
from pathlib import Path

import pytest

from seqthink_common.history.contents import digest_of
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import Observation
from seqthink_common.state.home import Home
from seqthink_common.state.metrics import Metrics

FORMATS = Path(__file__).with_name("formats")


def unpack(sample, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.decompress((FORMATS / sample).read_bytes()))
    return path


@pytest.fixture
def ledger(home, cleanup):
    folders = Home.locate(home)
    unpack("receipts-1.db.gz", folders.data / "receipts.db")
    return cleanup.enter_context(contextlib.closing(Ledger(folders)))


def test_receipts_of_format_1_open_whole(ledger):
    page, file, run = map(ledger.find, ("ev_vdnrxohdy6gs", "ev_3022v7d3q66o", "ev_pubf9o1luggt"))
    assert (page.tool, page.subject, page.outcome) == ("read_webpage", "https://example.com/", "HTTP 200")
    assert page.shown == "Café prices"
    assert (file.file.path.name, file.file.codec, file.file.span) == ("cart.py", "utf-8", (0, 5))
    assert file.file.digest == digest_of(b"total = 0\n")
    assert (run.subject, run.outcome, run.shown, run.tree.name) == (
        "pytest",
        "exit code 0",
        "3 passed in 0.01s",
        "shop",
    )
    digests = {path: entry.digest for path, entry in ledger.trees.history(run.tree).files(run.snapshot).items()}
    assert digests == {"cart.py": digest_of(b"total = 0\n"), "tax.py": digest_of(b"RATE = 20\n")}


def test_receipts_of_format_2_open_whole_and_are_masked(home):
    folders = Home.locate(home)
    unpack("receipts-2.db.gz", folders.data / "receipts.db")
    with contextlib.closing(Ledger(folders)) as ledger:
        edit, failed, passed = ledger.work_since("/srv/shop", 0)
        assert list(ledger.trees.history(passed.tree).files(passed.snapshot)) == ["cart.py"]
    assert (edit.chat, edit.run, edit.edited) == (
        "chat-1",
        None,
        {"/srv/shop/cart.py": digest_of(b"total = 1\n").hex()},
    )
    assert (failed.subject, failed.run.exit_code, passed.run.exit_code) == ("PGPASSWORD=[masked] pytest -q", 1, 0)
    assert failed.shown.startswith("PGPASSWORD=[masked]\nFAILED test_cart.py")


def test_a_ledger_of_format_1_takes_new_receipts(ledger):
    receipt = ledger.record("fetch", Observation("https://example.com/", "HTTP 200"), "new")
    assert ledger.find(receipt).shown == "new"


def test_metrics_of_format_1_open_whole(home):
    with contextlib.closing(Metrics(unpack("metrics-1.db.gz", home / "metrics.db"))) as metrics:
        metrics.record("fetch", seconds=0.1, characters=50, failed=False, cache_hit=False)
        fetch = metrics.report()["tools"]["fetch"]
    assert (fetch["calls"], fetch["errors"], fetch["cacheHits"], fetch["replyCharacters"]["total"]) == (2, 1, 1, 150)
