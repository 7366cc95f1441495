"""`install --hooks`, `uninstall` and `doctor`, beside the user's own hooks."""

import json
import shlex

import pytest

from seqthink_core.program import PROGRAM as CORE
from tests.common.terminal import enter
from tests.e2e.jobs import REPOSITORY

EVENTS = CORE.hooks.events
FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
USERS = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "say hello"}]}], "Other": []}, "theme": 1}


def settings_of(home, client):
    return json.loads((home / FILES[client]).read_text(encoding="utf-8"))


def command_in(home, client):
    return shlex.split(settings_of(home, client)["hooks"]["SessionStart"][-1]["hooks"][0]["command"])


@pytest.mark.parametrize("client", FILES)
def test_install_follow_and_uninstall(client, home, tmp_path):
    (home / FILES[client]).parent.mkdir()
    (home / FILES[client]).write_text(json.dumps(USERS), encoding="utf-8")
    assert "add --hooks" in enter("install", client, program=CORE).out
    assert "Set up its hooks" in enter("install", client, "--hooks", program=CORE).out
    assert "hooks" not in enter("install", client, "--hooks", program=CORE).out.replace(str(home), "")
    hooks = settings_of(home, client)["hooks"]
    assert (hooks.keys() - {"Other"}, len(hooks["SessionStart"])) == (EVENTS[client].keys(), 2)

    state = str(tmp_path.resolve() / "my $tate")
    enter("install", client, "--receipts", "off", "--env", f"SEQTHINK_HOME={state}", program=CORE)
    assert command_in(home, client)[1:] == ["hook", client, "--home", state, "--receipts", "off"]
    enter("uninstall", client, program=CORE)
    left = settings_of(home, client)
    assert {key: left[key] for key in USERS} == USERS


def test_doctor_finds_a_broken_or_missing_hook(home):
    enter("install", "codex", "--hooks", program=CORE)
    path = home / FILES["codex"]
    assert "5 in " in enter("doctor", "codex", program=CORE).out
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace('"command": "', '"command": "/gone'), encoding="utf-8")
    assert "the command does not run" in enter("doctor", "codex", program=CORE).out
    path.write_text(text.replace('"Stop"', '"Later"'), encoding="utf-8")
    assert "none for Stop" in enter("doctor", "codex", program=CORE).out


def test_hooks_are_refused_where_there_are_none(home):
    assert enter("install", "cursor", "--hooks", program=CORE).status == 2
    assert enter("install", "codex", "--hooks").status == 2
    assert list(home.iterdir()) == []


def test_the_plugin_has_the_same_events():
    marketplace = json.loads((REPOSITORY / ".claude-plugin/marketplace.json").read_text(encoding="utf-8"))
    hooks = marketplace["plugins"][0]["hooks"]
    assert {event: groups[0].get("matcher") for event, groups in hooks.items()} == EVENTS["claude-code"]
