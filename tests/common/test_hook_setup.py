"""`install --hooks`, `uninstall` and `doctor`, beside the user's own hooks."""

import json
import shlex
import subprocess

import pytest

from seqthink_common.install.clients import CLIENTS
from seqthink_common.install.hook_commands import command_line, write_hook
from seqthink_common.install.hooks import hook_file
from seqthink_core.program import PROGRAM as CORE
from seqthink_shell.program import PROGRAM as SHELL
from tests.common.terminal import enter, posix_only

EVENTS = CORE.hooks.events
FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
USERS = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "say hello"}]}], "Other": []}, "theme": 1}


def settings_of(home, client):
    return json.loads((home / FILES[client]).read_text(encoding="utf-8"))


def hook_words(home, client):
    """The hook's command from `hook` on. What comes before it, and its form, differ from system to system."""
    words = shlex.split(command_line(settings_of(home, client)["hooks"]["SessionStart"][-1]["hooks"][0]))
    return words[words.index("hook") :]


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
    assert hook_words(home, client) == ["hook", client, "--home", state, "--receipts", "off"]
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
    path.write_text(text.replace("Bash|", ""), encoding="utf-8")
    assert "for other tools than this release needs" in enter("doctor", "codex", program=CORE).out


def test_hooks_are_refused_where_there_are_none(home):
    assert enter("install", "cursor", "--hooks", program=CORE).status == 2
    assert enter("install", "codex", "--hooks").status == 2
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("client", [*FILES, "copilot"])
def test_core_and_shell_keep_their_hooks_apart(client):
    for program in (CORE, SHELL):
        enter("install", client, "--hooks", program=program)
    enter("uninstall", client, program=CORE)
    client = CLIENTS[client]
    assert hook_file(CORE, client, client.locate()).installed() == {}
    assert hook_file(SHELL, client, client.locate()).installed().keys() == SHELL.hooks.events[client.name].keys()


@posix_only
def test_copilots_hook_succeeds_even_when_seqthink_is_gone(home):
    enter("install", "copilot", "--hooks", program=SHELL)
    settings = json.loads((home / ".copilot/hooks/seqthink.json").read_bytes())
    (hook,) = settings["hooks"]["PreToolUse"]
    assert settings["version"] == 1 and "Bash" in hook["matcher"] and hook["powershell"].endswith("exit 0")
    assert subprocess.run(["sh", "-c", "/gone" + hook["bash"]], capture_output=True).returncode == 0


def test_hooks_on_windows_need_no_git_bash():
    words = [r"C:\Sam's tools\seqthink-core.exe", "hook", "claude-code"]
    direct = write_hook(words, CLIENTS["claude-code"], "win32")
    assert [direct["command"], *direct["args"]] == shlex.split(command_line(direct)) == words
    in_powershell = write_hook(words, CLIENTS["gemini"], "win32")
    assert shlex.split(command_line(in_powershell)) == ["C:/Sam's tools/seqthink-core.exe", *words[1:]]
