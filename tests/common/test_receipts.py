"""The ledger stays bounded, keeps no copies of files, and never fails a tool."""

import contextlib
import itertools
import random
import re
import shutil
import sys
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqthink_common.history.contents import digest_of
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import Observation, SeenFile, SeenTree
from seqthink_common.receipts.patches import ProposedPatch
from seqthink_common.state.home import Home

PAGE = Observation("https://a.test", "HTTP 200")
_folders = itertools.count()


@pytest.fixture
def open_ledger(home, cleanup):
    return lambda **options: cleanup.enter_context(contextlib.closing(Ledger(Home.locate(home), **options)))


def test_another_process_finds_what_was_shown(open_ledger):
    receipt = open_ledger().record("fetch", PAGE, "caf\udce9 text")
    assert re.fullmatch(r"ev_[a-z0-9]{12}", receipt)
    found = open_ledger().find(receipt)
    assert (found.tool, found.subject, found.outcome, found.shown) == (
        "fetch",
        "https://a.test",
        "HTTP 200",
        "caf\ufffd text",
    )


def test_another_process_reads_an_attached_patch_whole(open_ledger, project):
    assert open_ledger().patch("ev_000000000000") is None
    patch = ProposedPatch(project, "-caf\xe9\r\n+th\xe9\r\n" * 50_000, {"src/\udcff.py": digest_of(b"old")})
    with_patch = open_ledger().record("plan_rename", Observation("old", "1 file", patch=patch), "the first lines")
    without = open_ledger().record("search_code", Observation("old", "1 file"), "a line")
    assert open_ledger().patch(with_patch) == patch
    assert open_ledger().patch(without) is None


def test_a_file_is_kept_as_a_hash(open_ledger, project):
    (path := project / "a").write_bytes(b"private")
    seen = SeenFile.of(path, path.stat(), codec="utf-8", span=(0, 3))
    ledger = open_ledger()
    found = ledger.find(ledger.record("read_file", Observation("a", "read", seen), "private"))
    assert (found.file, found.shown) == (seen, "")


def test_old_receipts_are_dropped(open_ledger, project, monkeypatch):
    (project / "a").touch()
    ledger = open_ledger()
    old = ledger.record("run", Observation("true", "exit code 0", SeenTree(project, project)), "")
    later = time.time() + 31 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    new = open_ledger().record("fetch", PAGE, "")
    assert ledger.find(old) is None
    assert ledger.find(new)


def test_the_ledger_keeps_to_its_size(open_ledger, home):
    ledger, chance = open_ledger(kept_bytes=200_000), random.Random(0)
    receipts = [ledger.record("fetch", PAGE, chance.randbytes(2000).hex()) for _ in range(1000)]
    assert ledger.find(receipts[0]) is None
    assert ledger.find(receipts[-1])
    ledger.close()
    assert (home / "data" / "receipts.db").stat().st_size < 1_200_000


def test_a_fault_gives_no_receipt_and_one_log_line(open_ledger, home, caplog):
    (home / "data").touch()
    ledger = open_ledger()
    assert [ledger.record("fetch", PAGE, "") for _ in range(3)] == [None] * 3
    assert len(caplog.records) == 1


@settings(max_examples=25)
@given(
    states=st.lists(
        st.dictionaries(st.sampled_from("abc"), st.sampled_from([b"1", b"2", b"22"])), min_size=1, max_size=5
    )
)
def test_every_snapshot_knows_exactly_what_differs_now(open_ledger, tmp_path, states):
    (folder := tmp_path / f"tree{next(_folders)}").mkdir()
    ledgers, receipts = itertools.cycle([open_ledger(), open_ledger()]), []
    for state in states:
        for name in "abc":
            (folder / name).write_bytes(state[name]) if name in state else (folder / name).unlink(missing_ok=True)
        receipts.append(next(ledgers).record("run", Observation("x", "ok", SeenTree(folder, folder)), ""))
    for state, receipt, ledger in zip(states, receipts, ledgers, strict=False):
        changes = ledger.trees.changed_since(ledger.find(receipt), ledger.trees.look(folder))
        assert sorted(changes) == [name for name in "abc" if state.get(name) != states[-1].get(name)]


@pytest.mark.skipif(sys.platform == "win32", reason="An open file cannot be deleted there")
def test_a_deleted_ledger_is_started_anew_with_whole_snapshots(open_ledger, home, project):
    (project / "a.py").touch()
    ledger, run = open_ledger(), Observation("pytest", "exit code 0", SeenTree(project, project))
    ledger.record("shell_execute", run, "")
    shutil.rmtree(Home.locate(home).data)
    (project / "b.py").touch()
    open_ledger().record("shell_execute", run, "")
    (project / "b.py").unlink()
    found = open_ledger().find(ledger.record("shell_execute", run, ""))
    assert list(ledger.trees.history(project).files(found.snapshot)) == ["a.py"]


@pytest.mark.parametrize("has_history", [True, False])
def test_a_result_from_a_while_ago_rests_on_the_files_as_they_were_then(open_ledger, project, has_history):
    ledger = open_ledger()
    for name in ("kept", "edited", "deleted"):
        (project / name).touch()
    if has_history:
        ledger.trees.look(project)
    ended = time.time()
    time.sleep(0.02)  # A file's time is coarser than the clock.
    (project / "edited").write_bytes(b"later")
    (project / "deleted").unlink()
    receipt = ledger.find(ledger.record("job", Observation("x", "ok", SeenTree(project, project, as_of=ended)), ""))
    changed = ledger.trees.changed_since(receipt, ledger.trees.look(project))
    assert changed == ["edited", "deleted"][: 1 + has_history]
