import os
import time
from contextlib import closing

import pytest

from seqthink_common.receipts.ledger import Ledger
from seqthink_common.state.home import Home
from tests.shell.support import eventually, noted, posix, put, receipt_of


@pytest.fixture
def ledger(home):
    with closing(Ledger(Home.locate(home / "seqthink"))) as ledger:
        yield ledger


def changes_since(ledger, result):
    receipt = ledger.find(receipt_of(result))
    return ledger.trees.changed_since(receipt, ledger.trees.look(receipt.tree))


def test_a_read_rests_on_the_bytes_that_were_shown(shell, ledger, project):
    file = put(project / "file", "one\ntwo\nthree\n".encode("utf-16"))
    whole = ledger.find(receipt_of(shell.call("read_file", path="file")))
    assert (whole.subject, whole.outcome, whole.file.path, whole.file.span) == ("file", "lines 1-3 of 3", file, None)
    seen = ledger.find(receipt_of(shell.call("read_file", path="file", offset=1, limit=1))).file
    assert file.read_bytes()[slice(*seen.span)].decode(seen.codec) == "two\n"


@posix
def test_only_a_command_that_succeeded_rests_on_the_tree(shell, ledger, project):
    passed = shell.call("shell_execute", command="echo made > file; echo fine")
    receipt = ledger.find(receipt_of(passed))
    assert (receipt.subject, receipt.outcome, receipt.tree) == ("echo made > file; echo fine", "exit code 0", project)
    assert changes_since(ledger, passed) == []
    put(project / "file", "edited")
    assert changes_since(ledger, passed) == ["file"]

    failed = ledger.find(receipt_of(shell.call("shell_execute", command="exit 1")))
    running = ledger.find(receipt_of(shell.call("shell_execute", command="sleep 99", waitSeconds=0)))
    assert (failed.outcome, failed.tree, running.tree) == ("exit code 1", None, None)


@posix
@pytest.mark.parametrize("action", ["poll", "log", "kill"])
def test_a_late_look_at_a_job_does_not_vouch_for_later_edits(shell, ledger, project, action):
    put(project / "file", "as tested")
    put(project / "other", "untouched")
    os.mkfifo("gate")
    job = noted("jobId", shell.call("shell_execute", command="cat gate", waitSeconds=0))
    (project / "gate").write_bytes(b"")
    eventually(lambda: shell.call("shell_job", action="list").data["jobs"][0]["status"] == "ended")
    time.sleep(0.02)  # A file's time is coarser than the clock.
    put(project / "file", "edited afterwards")
    assert changes_since(ledger, shell.call("shell_job", jobId=job, action=action)) == ["file"]


@posix
def test_receipts_can_be_switched_off(mount, home):
    shell = mount("shell", "--receipts", "off", "--sandbox", "off")
    assert "ev_" not in shell.call("shell_execute", command="seq 20000").notes
    assert not (home / "seqthink/data/receipts.db").exists()
