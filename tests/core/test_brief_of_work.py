"""What the stop hook tells the user, and what the brief keeps of a chat's work."""

import pytest

from tests.core.chat import Chat, section
from tests.core.hooked import FAILS, PASSES, Hooked, printing
from tests.harness import posix_commands


@pytest.fixture
def claude(project):
    (project / "a.py").write_text("MAX = 3\n", encoding="utf-8")
    hooked = Hooked("claude-code", project)
    hooked.ask("Raise the retry limit")
    return hooked


def test_the_user_is_told_after_a_turn_that_changed_code(claude):
    claude.run("ruff check", "All checks passed!")
    claude.edit("a.py", "MAX = 4\n")
    claude.run("pytest", PASSES)
    assert "says that lint is clean. No linter has run since a.py changed" in claude.stop("Tests and lint pass.")
    assert claude.stop("The tests pass.", stop_hook_active=True) is None
    assert claude.status == "seqthink: 1 file changed · tests passed (3) · lint out of date (a.py)"
    claude.ask("Why four?")
    claude.stop("It is one more.")
    assert claude.status is None


@pytest.mark.parametrize("flags", [("--status", "off"), ("--receipts", "off")])
def test_the_status_can_be_off(project, flags):
    hooked = Hooked("claude-code", project, flags=flags)
    hooked.ask("Raise it")
    hooked.edit("a.py", "MAX = 4\n")
    hooked.stop("Done.")
    assert hooked.status is None


def test_the_brief_has_the_most_important_first_and_nothing_twice(claude):
    claude.edit("a.py", "MAX = 4\n")
    claude.run("pytest", FAILS, 1)
    claude.edit("a.py", "MAX = 3\n")
    claude.ask("Go on")
    claude.stop("I looked at many things. " * 200 + "Should I (A) wait longer, or (B) add a setting?")
    claude.ask("Go on")
    for command in ("npm install", "ls -la", "git status | head", "npm install", "pytest tests/test_b.py"):
        claude.run(command, PASSES if command.startswith("pytest") else "")
    brief = claude.start("compact")
    headings = [line[3:] for line in brief.splitlines() if line.startswith("## ")]
    assert headings == [
        *("Goal", "Later requests", "What you last said", "Open failures"),
        *("What was done", "Changed and put back", "Last commands"),
    ]
    assert "(B) add a setting?" in section(brief, "What you last said")
    assert "not run again since `pytest`: tests/test_a.py::test_limit" in section(brief, "Open failures")
    assert "a.py (while it was changed, `pytest`: 1 failed, 2 passed)" in brief
    assert [brief.count(text) for text in ("Go on", "npm install", "test_limit", "ls -la", "git")] == [1, 1, 1, 0, 0]


def test_the_brief_does_not_outdate_a_run_by_code_of_another_language(claude):
    claude.run("pytest", PASSES)
    claude.run("npx jest", "Tests: 2 passed, 2 total")
    claude.edit("a.py", "MAX = 4\n")
    assert "2 passed. Still current, but earlier runs are out of date: a.py changed since." in claude.start("compact")


def test_a_short_reply_keeps_its_question_and_a_false_claim_is_marked(claude):
    claude.stop("Shall I use five, or ten?")
    claude.ask("Five")
    claude.edit("a.py", "MAX = 5\n")
    claude.stop("All tests pass.")
    said = section(claude.start("compact"), "What you last said")
    assert "Before the last request: Shall I use five, or ten?" in said
    assert "The record does not bear this out: All tests pass." in said


@posix_commands
def test_an_unsupported_claim_is_no_decision(mount):
    chat, shell = Chat(mount("core")), mount("shell", "--sandbox", "off")
    chat.think("Raise the limit")
    shell.call("shell_execute", command=printing(FAILS))
    chat.think("I decided to raise it, and all tests pass.", nextThoughtNeeded=False)
    brief = chat.resume()
    assert "## Decisions" not in brief
    assert "(the record does not bear this out): I decided" in brief
