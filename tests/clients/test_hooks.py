"""With core's and shell's hooks, in a real client, and a model that calls none of our tools."""

import json
import re
import shlex
import sys

import pytest

from tests.clients.clients import ClaudeCode, Codex, Copilot, Gemini
from tests.clients.model import Use

SENT_BACK = "seqthink: your message"
RUN_TESTS = f"{shlex.quote(sys.executable)} -B -m unittest 2>&1 | tail -20"
TEST = """import unittest

class Limits(unittest.TestCase):
    def test_retries(self):
        import retries
        self.assertEqual(retries.COUNT, 5)
"""


def only(*kinds):
    return pytest.mark.parametrize("client", kinds, indirect=True, ids=lambda kind: kind.name)


@pytest.fixture(autouse=True)
def hooks(client):
    (client.project / "test_limits.py").write_text(TEST, encoding="utf-8")
    for server in ("core", "shell"):
        client.seqthink(server, "install", client.name, "--hooks")


def work(client, count):
    turns = client.create("retries.py", f"COUNT = {count}"), client.shell(RUN_TESTS)
    return client.chat("Retry five times", *turns, "All tests pass.", "All tests pass.", "All tests pass.")


def activity(client, kind):
    exported = json.loads(client.seqthink("core", "export", "--format", "json"))
    return [row for row in exported["activity"] if row["kind"] == kind]


def files_of(client):
    return {path.name: path.read_bytes() for path in client.project.iterdir() if path.is_file()}


def test_a_false_claim_is_sent_back_once(client):
    requests = work(client, 4)
    assert [SENT_BACK in request for request in requests] == [False, False, False, True]
    assert "test_retries" in requests[-1].partition(SENT_BACK)[2]
    assert [row["text"] for row in activity(client, "request")] == ["Retry five times"]


def test_a_true_claim_is_not_and_the_user_gets_the_status_line(client):
    status = "seqthink: 1 file changed · tests passed (1)"
    turns = client.create("retries.py", "COUNT = 5"), client.shell(RUN_TESTS), "All tests pass."
    assert status in client.watch("Retry five times", *turns, until=status)
    assert [SENT_BACK in request for request in client.model.requests] == [False, False, False]
    assert status not in client.chat("Thanks", "Welcome.", resume=True)[-1]
    (run,) = activity(client, "command")
    assert run["exit_code"] == 0 and run["started"] < run["time"]


def test_a_file_that_rm_took_comes_back(client):
    before = files_of(client)
    requests = client.chat("Tidy up", client.shell("rm limits.py"), "Done.")
    assert "limits.py" not in files_of(client)
    (change,) = set(re.findall(r"ch_[a-z0-9]{12}", requests[-1]))
    client.seqthink("shell", "undo", change)
    assert files_of(client) == before


def test_a_whole_turn_comes_back(client):
    client.chat("Add a setting", client.create("settings.py", "DEBUG = True"), "Done.")
    before = files_of(client)
    turns = client.shell("sed -i s/True/False/ settings.py && mv limits.py old.py"), client.create("new.py", "X = 1")
    client.chat("Rework it", *turns, "Done.", resume=True)
    assert files_of(client).keys() - before.keys() == {"old.py", "new.py"}
    (client.project / "mine.txt").write_bytes(b"The user's")
    assert "Rework it" in client.seqthink("shell", "changes")
    client.seqthink("shell", "rewind", "turn")
    assert files_of(client) == before | {"mine.txt": b"The user's"}


@only(ClaudeCode, Codex)
def test_the_brief_arrives_after_a_compaction(client):
    work(client, 5)
    brief = client.compact().partition("seqthink's record of this work")[2]
    assert "retries.py (created)" in brief and "1 passed" in brief


@only(ClaudeCode, Gemini, Copilot)
def test_a_new_chat_hears_of_unfinished_work(client):
    turns = client.create("retries.py", "COUNT = 4"), client.shell(RUN_TESTS)
    client.chat("Retry five times", *turns, "One test fails.")
    assert "was left unfinished" in client.chat("Hello", "Hello.")[0]


@only(ClaudeCode, Codex)
def test_a_fork_goes_on_from_its_parents_record(client):
    work(client, 4)
    requests = client.fork("Try another way", "All tests pass.", "One fails.")
    assert len(requests) == 2 and "test_retries" in requests[-1].rpartition(SENT_BACK)[2]


@only(ClaudeCode, Copilot)
def test_a_background_run_is_followed_to_its_end(client):
    turns = client.create("retries.py", "COUNT = 4"), *client.in_background(RUN_TESTS.partition(" 2>")[0])
    requests = client.chat("Retry five times", *turns, "All tests pass.", "All tests pass.", "All tests pass.")
    assert "test_retries" in requests[-1].partition(SENT_BACK)[2]


@only(ClaudeCode)
def test_work_in_a_worktree_is_checked_and_comes_back(client):
    client.run("git", "add", ".")
    client.run("git", "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qm", "First")
    turns = Use("EnterWorktree", {"name": "fix"}), client.shell("echo 'MAX_ATTEMPTS = 5' > limits.py")
    requests = client.chat("Raise it", *turns, "All tests pass.", "I did not run them.")
    assert SENT_BACK in requests[-1]
    tree = client.project / ".claude/worktrees/fix"
    assert [(row["text"], row["worktree"]) for row in activity(client, "file")] == [("limits.py", str(tree))]
    client.seqthink("shell", "rewind", "turn", "--root", tree)
    assert (tree / "limits.py").read_bytes() == b"MAX_ATTEMPTS = 3\n"


def test_a_thought_joins_its_chat(client):
    client.chat("Retry five times", client.ours("core", "sequentialthinking", thought="It gives up early."), "Done.")
    shown = client.seqthink("core", "show")
    assert "Retry five times" in shown and "It gives up early." in shown
