"""With hooks, in a real client, and a model that calls none of our tools."""

import shlex
import sys

import pytest

from tests.clients.clients import ClaudeCode, Codex

SENT_BACK = "your message says that the tests pass"
RUN_TESTS = f"{shlex.quote(sys.executable)} -B -m unittest 2>&1 | tail -20"
TEST = """import unittest

class Limits(unittest.TestCase):
    def test_retries(self):
        import retries
        self.assertEqual(retries.COUNT, 5)
"""


@pytest.fixture(autouse=True)
def hooks(client):
    (client.project / "test_limits.py").write_text(TEST, encoding="utf-8")
    client.seqthink("core", "install", client.name, "--hooks")


def work(client, count):
    turns = client.create("retries.py", f"COUNT = {count}"), client.shell(RUN_TESTS)
    return client.chat("Retry five times", *turns, "All tests pass.", "All tests pass.", "All tests pass.")


def test_a_false_claim_is_sent_back_once(client):
    requests = work(client, 4)
    assert [SENT_BACK in request for request in requests] == [False, False, False, True]
    assert "failing: test_retries" in requests[-1]


def test_a_true_claim_is_not(client):
    assert [SENT_BACK in request for request in work(client, 5)] == [False, False, False]
    assert "retries.py (created)" in client.seqthink("core", "show")


@pytest.mark.parametrize("client", [ClaudeCode, Codex], indirect=True)
def test_the_brief_arrives_after_a_compaction(client):
    work(client, 5)
    request = client.compact()
    assert "Files changed: retries.py (created)" in request and "1 passed. Still current." in request


def test_a_thought_joins_its_chat(client):
    client.chat("Retry five times", client.ours("core", "sequentialthinking", thought="It gives up early."), "Done.")
    shown = client.seqthink("core", "show")
    assert "Request: Retry five times" in shown and "It gives up early." in shown
