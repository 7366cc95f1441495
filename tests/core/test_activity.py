"""What the record knows without hooks: from our shell, our code graph and the disk."""

import re
import time

import pytest

from tests.core.chat import section, warnings
from tests.core.hooked import FAILS, PASSES, printing
from tests.harness import posix_commands


@pytest.fixture(autouse=True)
def source(project):
    (project / "app.py").write_text("def total(items):\n    return sum(items) + 1\n", encoding="utf-8")
    (project / "test_app.py").write_text("import app\n", encoding="utf-8")
    (project / "old.py").touch()


@pytest.fixture
def shell(mount):
    return mount("shell", "--sandbox", "off")


def run_tests(shell, output):
    return re.search(r"ev_\w+", shell.call("shell_execute", command=printing(output)).notes)[0]


def edit(shell, path, old, new):
    return shell.call("edit_file", path=path, edits=[{"oldText": old, "newText": new}])


def test_core_alone_knows_the_files_and_accuses_nobody(chat, start, project):
    chat.think("The total is off", remainingSteps=["Drop the 1"])
    (project / "old.py").unlink()
    time.sleep(0.02)
    chat.think()
    time.sleep(0.02)
    (project / "app.py").write_text("total = sum\n", encoding="utf-8")
    (project / "test_app.py").touch()
    brief = start().resume()
    assert section(brief, "What was done").split("\n- ")[1:] == [
        "Files changed: old.py (deleted)",
        "Changed since the last thought: app.py\n",
    ]
    assert "files have changed since" in section(brief, "What remains")
    assert "warnings" not in chat.stop("All tests pass.")
    (project / "later.py").touch()
    assert "later.py" not in chat.resume()


@posix_commands
def test_a_concluding_claim_is_checked(chat, start, shell):
    chat.think("The total is off")
    assert "receipt" not in edit(shell, "app.py", " + 1", "").notes
    assert "No test run is on record" in warnings(chat.stop("The tests pass.", sessionId=None))["unsupported_claim"]
    run_tests(shell, FAILS)
    assert "test_limit" in warnings(chat.stop("So the tests pass."))["unsupported_claim"]
    assert "warnings" not in start("--claim-check", "off").stop("Yes, the tests pass.")
    run_tests(shell, PASSES)
    assert "warnings" not in chat.stop("Now all tests pass.")


@posix_commands
def test_a_concluded_session_does_not_vouch_for_later_code(chat, shell, project):
    chat.think("The total is off")
    run_tests(shell, PASSES)
    chat.stop("The tests pass.")
    assert "Still current" in chat.resume()
    (project / "app.py").write_text("total = None\n", encoding="utf-8")
    assert "Out of date: app.py changed since" in chat.resume()


@posix_commands
def test_a_failed_run_is_followed_after_the_conclusion_too(chat, shell, project):
    chat.think("The total is off")
    shell.call("shell_execute", command=printing(FAILS) + "; exit 1")
    chat.stop("One test still fails.")
    (project / "app.py").unlink()
    assert "Out of date: app.py changed since" in chat.resume()


@posix_commands
def test_a_false_claim_is_no_decision_once_the_work_has_gone_on(chat, shell, cli):
    chat.think("The total is off", sessionId="total")
    run_tests(shell, FAILS)
    chat.stop("Fixed, and the tests pass.", sessionId="total")
    run_tests(shell, PASSES)
    chat.stop("The limit was wrong too. Now the tests pass.", sessionId="total")
    chat.stop("Nothing else is left.", sessionId="total")
    brief = chat.resume()
    assert "The limit was wrong too" in section(brief, "Decisions") and "Fixed, and" not in brief
    assert "superseded by 3" in cli("show")


@posix_commands
def test_a_fixed_bug_is_no_news_and_an_overtaken_run_is(chat, shell):
    shell.call("read_file", path="app.py")
    assert chat.think(evidence='"sum(items) + 1"')["evidence"][0]["status"] == "verified"
    edit(shell, "app.py", " + 1", "")
    passing = run_tests(shell, PASSES)
    chat.think(evidence=passing, sessionId=None)
    shell.call("write_file", path="NOTES.md", content="Done")
    assert not section(chat.resume(), "Outdated evidence")
    edit(shell, "app.py", "sum", "max")
    reply = chat.stop()
    assert [one["id"] for one in reply["evidence"]] == [passing]
    assert passing in warnings(reply)["outdated_evidence"]


def test_a_change_by_someone_else_is_news(chat, shell, project):
    edit(shell, "test_app.py", "app", "app, os")
    chat.think(evidence='app.py:2 "sum(items) + 1"')
    (project / "app.py").write_text("", encoding="utf-8")
    assert "app.py:2" in warnings(chat.stop())["outdated_evidence"]


@pytest.mark.parametrize(
    ("tool", "arguments", "path", "text", "status"),
    [
        (
            "search_code",
            {"pattern": "sum("},
            "app.py",
            "# Adds.\ndef total(items):\n    return sum(items) + 1\n",
            "verified",
        ),
        ("search_code", {"pattern": "sum("}, "app.py", "def total(items):\n    return sum(items)\n", "outdated"),
        ("search_code", {"pattern": "sum("}, "old.py", "x = 1\n", "verified"),
        ("search_code", {"pattern": "sum("}, "old.py", "x = sum([])\n", "outdated"),
        ("search_code", {"pattern": "sum(", "glob": "app.*"}, "old.py", "x = sum([])\n", "verified"),
        ("find_symbol", {"name": "total", "references": True}, "old.py", "# in total\n", "verified"),
        ("find_symbol", {"name": "total", "references": True}, "old.py", "import app\napp.total([])\n", "outdated"),
        ("get_file_relationships", {"filePath": "app.py"}, "test_app.py", "import app\nx = 1\n", "verified"),
        ("get_file_relationships", {"filePath": "app.py"}, "test_app.py", "x = 1\n", "outdated"),
        ("get_impact", {"files": ["app.py"]}, "old.py", "x = 1\n", "verified"),
    ],
)
def test_a_query_holds_while_what_it_found_does(chat, mount, project, tool, arguments, path, text, status):
    receipt = mount("codegraph").call(tool, **arguments).data["receipt"]
    (project / path).write_text(text, encoding="utf-8")
    assert chat.think(evidence=receipt)["evidence"][0]["status"] == status


def test_our_own_state_inside_the_project_is_no_change(start):
    chat = start("--home", "state")
    chat.think("Look around")
    chat.think()
    assert not section(chat.resume(), "What was done")
