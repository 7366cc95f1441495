"""Sessions in the terminal, as Markdown and Mermaid, and as resources."""

import re
import subprocess

import pytest

from seqthink_common.cli.main import parse_command_line
from seqthink_core.program import PROGRAM
from tests.core.chat import section, store_of, tell_a_story
from tests.harness import ProtocolError, command_of

HOSTILE = '# x\n</details><script>alert(1)</script> | [a](b) `c` *d* "]; click s1 \x1b[2J %%{init}%% snake_case'


@pytest.fixture
def story(chat):
    tell_a_story(chat)
    return chat


@pytest.fixture
def hostile(chat):
    chat.think(HOSTILE, assumptions=[HOSTILE, "y"], options=[HOSTILE, "z"], branchId=HOSTILE, sessionId=HOSTILE)
    chat.think(HOSTILE, selectedOption="z", confirms=["A1"], evidence=HOSTILE, remainingSteps=[HOSTILE, "1. one"])


def test_show_draws_branches_revisions_scores_and_staleness(story, cli, monkeypatch):
    tree = cli("show")
    for text in ("├─redis (rejected)", "│ ● 4  score 5.5, stale: rests on A1", "● 9  revises 8", "merges batch", "◆ 5"):
        assert text in tree
    assert tree.index("├─index") < tree.index("├─redis") < tree.index("◆ 5")
    assert "\x1b" not in tree
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[33m◆ 5" in cli("show", "story")


def test_sessions_of_other_projects_can_be_named(start, cli, tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        start("--root", tmp_path / name).think(f"In {name}", sessionId="twin")
    start("--root", tmp_path / "one").think("Walrus", sessionId="single")
    assert "Other projects have 3 sessions" in cli("sessions")
    assert "no sessions" in cli("show", status=2)
    assert cli("sessions", "--all-projects").count("twin") == 2
    assert "Walrus" in cli("show", "single")
    assert "Pick one with --root" in cli("show", "twin", status=2)
    assert "In two" in cli("show", "twin", "--root", tmp_path / "two")
    assert "Did you mean single?" in cli("show", "singel", status=2)
    assert cli("search", "walrus") == "No thought matches.\n"
    assert "single  thought 1  stands" in cli("search", "walrus", "--all-projects")


def test_follow_prints_thoughts_as_they_come(chat):
    with subprocess.Popen(command_of("core", "show", "--follow"), stdout=subprocess.PIPE, encoding="utf-8") as follower:

        def prints(text):
            return any(text in line for line in follower.stdout)

        try:
            chat.think("First", assumptions=["x"])
            assert prints("First")
            chat.think("Second", refutes=["A1"])
            assert prints("Second") and prints("stale now: 1")
            chat.think("New task", 1)
            assert prints("New task")
        finally:
            follower.terminate()


def test_markdown_is_a_decision_record(story, cli):
    record = cli("export")
    assert record.startswith("# Why is checkout slow?\n")
    assert "No test run" in section(record, "What was done")
    assert section(record, "Decisions").strip() == "- **We'll go with batching the tax calls.** (thought 11)"
    assert "Add an index" in section(record, "No longer stands")
    assert "| A1 | The database is the bottleneck | refuted | Thought 6: Queries take 4 ms of 900 |" in record
    assert "**unknown** ev_000000000000" in section(record, "Evidence")


def test_mermaid_has_every_step_and_link(story, cli):
    chart = cli("export", "--format", "mermaid")
    assert len(re.findall(r'^    s\d+\["', chart, re.MULTILINE)) == 12
    for link in ("s2 --> s4", "s8 -. revised by .-> s9", "s10 == merged ==> s11", "a2 -. supports .-> s10"):
        assert link in chart


def test_text_stays_text_in_every_view(hostile, cli):
    for words in (["show"], ["sessions"], ["search", "alert"], ["export"], ["export", "--format", "mermaid"]):
        assert "\x1b" not in cli(*words)
    record = cli("export")
    assert (record.count("</details>"), record.count("\n# "), "snake_case" in record) == (1, 0, True)
    assert not re.search(r"<script|(?<!\\)[\[`]|^- 1\. ", record, re.MULTILINE)
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in record.splitlines() if line.startswith("|")} == {5}
    for label in re.findall(r'\["(.*)"\]', cli("export", "--format", "mermaid")):
        assert not re.search(r'["<>\[\]`%|*]', label.replace("<br/>", ""))


def test_sessions_are_resources(chat, spawn):
    chat.think("Goal " + "x" * 120_000, sessionId="a/b c")
    server = spawn("core")
    uri = server.request("resources/list")["resources"][-1]["uri"]
    assert uri == "seqthink://sessions/a%2Fb%20c"
    text = server.request("resources/read", uri=uri)["contents"][0]["text"]
    assert text.startswith("# Goal") and len(text) <= 100_000 and "This is a part" in text
    with pytest.raises(ProtocolError):
        server.request("resources/read", uri="seqthink://sessions/none")


def test_doctor_reports_the_store_and_the_history_file(story, home, project):
    def findings(*flags):
        return list(PROGRAM.diagnose(parse_command_line(PROGRAM, flags)[0]))

    (healthy,) = findings()
    assert (healthy.fix, "1 session of this project" in healthy.detail) == (None, True)
    story.server.close()
    store_of(home).write_bytes(b"garbage" * 500)
    (project / "h.json").write_bytes(b"[")
    assert [bool(finding.fix) for finding in findings("--thoughts-storage-path", "h.json")] == [True, True]
