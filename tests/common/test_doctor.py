import json
import os
import shutil
import sys
from types import SimpleNamespace

import pytest

from seqthink_common.doctor import trial
from seqthink_common.install.clients import CLIENTS
from seqthink_core.program import PROGRAM as CORE
from tests.common.sample_server import COMMAND
from tests.common.terminal import enter, not_as_root


def listed(client, **entry):
    path = CLIENTS[client].locate()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({CLIENTS[client].section: {"seqthink-common": entry}}), encoding="utf-8")


def doctor(*words, **options):
    ended = enter("doctor", *words, **options)
    return ended.status, " ".join((ended.out + ended.err).split())


def inside(*flags):
    """The findings of the server's own process, by topic."""
    return {topic: rest for topic, *rest in json.loads(enter("doctor", "--inside", "plain", *flags).out)}


def test_each_client_that_lists_the_server_is_tried_in_its_own_way(project, monkeypatch):
    monkeypatch.setenv("FROM_TERMINAL", "seen")
    monkeypatch.setenv("SAMPLE_KEY", "k-123")
    for client in ("claude-desktop", "claude-code"):
        listed(client, command=COMMAND[0], args=COMMAND[1:])
    status, shown = doctor()
    desktop, code = shown.split("seqthink-common in Claude Code")
    assert "listed 9 tools" in desktop and "ok terminal unseen" in desktop
    assert "FAULT roots none, since it starts in" in desktop and "Fix: Start the server with --root DIR" in desktop
    assert "FAULT key none Fix: Set SAMPLE_KEY." in desktop
    assert f"ok roots {project} (the working directory)" in code and "ok key is [secret] ok terminal seen" in code
    assert (status, "FAULT" in code, shown.endswith("2 faults found.")) == (1, False, True)


def test_a_fresh_install_has_no_faults(project):
    enter("install", "codex", "--root", ".", program=CORE)
    status, shown = doctor("codex", program=CORE)
    assert (status, f"ok roots {project} ok storage" in shown) == (0, True), shown


def test_with_no_client_it_tries_this_installation():
    status, shown = doctor(program=CORE)
    assert (status, shown.startswith("seqthink-core in this terminal ok start")) == (0, True), shown
    assert "No client lists it yet" in shown


def test_flags_are_tried_in_place_of_the_clients(project):
    enter("install", "cursor", program=CORE)
    (project / "file").touch()
    status, shown = doctor("--home", "file", program=CORE)
    assert (status, "Cursor" in shown) == (1, False)
    assert "FAULT storage" in shown and "set SEQTHINK_HOME to another folder" in shown


def python(code):
    return {"command": sys.executable, "args": ["-c", code]}


ANSWERS = """import json, sys, time
if "doctor" in sys.argv:
    {}
greeting = dict(protocolVersion="2025-11-25", capabilities=dict(), serverInfo=dict(name="other", version="9"))
answers = dict([("initialize", dict(result=greeting)), ("tools/list", dict(result=dict(tools=[])))])
for request in map(json.loads, sys.stdin):
    answer = answers.get(request["method"], dict(error=dict(code=-32601, message="no such method")))
    if "id" in request:
        print(json.dumps(dict(jsonrpc="2.0", id=request["id"], **answer)), flush=True)"""


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({"command": "/gone/seqthink"}, "FAULT start it cannot be started"),
        ({"command": COMMAND[0], "args": [*COMMAND[1:], "--root", "/gone"]}, "--root is '/gone': no such folder"),
        (python("print('Welcome!')"), "it answered with something else: Welcome!"),
        (python(ANSWERS.format("sys.exit('no such command')")), "could not run its checks. Its log ends: no such"),
        ({"command": "x", "args": "--root ."}, "has the wrong form"),
        ({"command": "/gone/seqthink", "disabled": True}, "FAULT entry it is switched off"),
    ],
)
def test_an_entry_that_does_not_start(entry, problem):
    listed("cursor", **entry)
    status, shown = doctor()
    assert (status, problem in shown, "Fix: Run `seqthink-common install cursor` again" in shown) == (1, True, True)


@pytest.mark.parametrize("code", ["import time; time.sleep(60)", ANSWERS.format("time.sleep(60)")])
def test_a_server_that_hangs_is_ended(monkeypatch, code):
    monkeypatch.setattr(trial, "PATIENCE_SECONDS", 1)
    listed("cursor", **python(code))
    assert "within 1 seconds" in doctor()[1]


@pytest.mark.parametrize("entry", [{"url": "http://localhost/mcp"}, {"command": "x", "args": ["${workspaceFolder}"]}])
def test_what_only_the_client_can_start_is_not_tried(entry):
    listed("vscode", **entry)
    assert "ok entry not tried" in doctor()[1]


def test_a_missing_entry_and_a_broken_file_are_faults(project):
    assert "FAULT entry there is none Fix: Run `seqthink-common install cursor`." in doctor("cursor")[1]
    (project / "mcp.json").write_bytes(b"{")
    assert "is not valid JSON" in doctor("cursor", "--config", "mcp.json")[1]


@pytest.mark.parametrize("words", [["--config", "mcp.json"], ["cursor", "--loud"]])
def test_contradictory_words_are_refused(words):
    assert doctor(*words)[0] == 2


def test_checks_write_nothing(home, monkeypatch):
    monkeypatch.chdir(os.path.abspath(os.sep))
    findings = inside("--receipts", "off")
    assert (findings["roots"], findings["receipts"]) == (["none; its tools need none", ""], ["off", ""])
    assert list(home.iterdir()) == []


def test_a_damaged_ledger_a_full_disk_and_a_failing_check(home, monkeypatch):
    (home / "seqthink/data").mkdir(parents=True)
    (home / "seqthink/data/receipts.db").write_bytes(b"not a database" * 100)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    findings = inside("--mood", "broken")
    assert "is damaged" in findings["receipts"][1]
    assert findings["storage"][1].startswith("Free some space")
    assert findings["common"] == ["its own checks failed", "Calm it down."]


@not_as_root
def test_an_unreadable_root(project):
    (project / "locked").mkdir(mode=0)
    assert "cannot be read" in inside("--root", "locked")["roots"][0]
