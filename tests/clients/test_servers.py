"""After `install`, a real client tells its model of the servers at once, and their tools work."""

import json
import os
import shutil

import pytest

from tests.clients.clients import ClaudeCode
from tests.clients.model import Use
from tests.e2e.jobs import REPOSITORY, SERVERS

claude_code_only = pytest.mark.parametrize("client", [ClaudeCode], indirect=True)
OPENINGS = ("resume_thinking", "read_webpage", "Use instead of grep", "Use instead of your own edit")


def test_the_first_request_tells_of_every_server_and_a_call_to_each_works(client):
    for server in SERVERS:
        client.seqthink(server, "install", client.name, *["--allow-host", "127.0.0.1"] * (server == "web"))
    requests = client.chat(
        "Raise the limit",
        client.ours("core", "sequentialthinking", thought="It gives up too early."),
        client.ours("web", "read_webpage", url=client.model.url + "/page"),
        client.ours("codegraph", "search_code", pattern="MAX_"),
        client.ours("shell", "edit_file", path="limits.py", edits=[{"oldText": "3", "newText": "5"}]),
        client.ours("shell", "shell_execute", command="echo $((6 * 7))nd"),
        "Done.",
    )
    assert [opening for opening in OPENINGS if opening not in requests[0]] == []
    replies = ["thoughtHistoryLength", "allows three attempts", "matchCount", "change: ch_", "42nd"]
    for turn, reply in enumerate(replies):
        assert (reply in requests[turn], reply in requests[turn + 1]) == (False, True), reply


def test_a_broken_server_does_not_lock_the_user_out(client):
    (client.project / "gone").mkdir()
    client.seqthink("codegraph", "install", client.name, "--root", "gone")
    (client.project / "gone").rmdir()
    assert client.chat("Hello", "Hello.")


@claude_code_only
def test_a_long_reply_arrives_whole(client):
    lines = "".join(f"def function_{number:04}(): return 'needle {'x' * 60}'\n" for number in range(900))
    (client.project / "long.py").write_text(lines, encoding="utf-8")
    client.seqthink("codegraph", "install", client.name)
    search = client.ours("codegraph", "search_code", pattern="needle", maxLength=90_000)
    first, second = client.chat("Search", search, "Done.")
    assert len(second) - len(first) > 60_000
    assert "nextOffset" in json.dumps(json.loads(second)["messages"])


@claude_code_only
def test_the_thinking_tool_is_loaded_up_front(client):
    client.seqthink("core", "install", client.name)
    (first,) = client.chat("Hello", "Hello.")
    loaded = [tool["name"] for tool in json.loads(first)["tools"] if not tool.get("defer_loading")]
    assert "mcp__seqthink-core__sequentialthinking" in loaded


def install_plugins(client, clone, servers):
    client.run("git", "clone", "--quiet", REPOSITORY, clone)
    client.environment["PATH"] += os.pathsep + os.path.dirname(shutil.which("uv"))
    client.environment |= {"UV_CACHE_DIR": os.environ["UV_CACHE_DIR"], "UV_OFFLINE": "1"}
    client.environment["UV_PYTHON"] = os.path.realpath(shutil.which("python"))
    client.run(client.program, "plugin", "validate", clone)
    client.run(client.program, "plugin", "marketplace", "add", clone)
    for server in servers:
        client.run(client.program, "plugin", "install", f"seqthink-{server}@seqthink")
    # The first start installs the servers, and may take longer than the client waits. Their hooks must let it pass.
    assert len(client.chat("Hello", client.shell("true"), "Hello.")) == 2


@claude_code_only
def test_the_marketplace_is_valid_and_each_plugin_runs_from_a_clone(client, tmp_path):
    install_plugins(client, tmp_path / "clone", SERVERS)
    read = Use("mcp__plugin_seqthink-shell_shell__read_file", {"path": "limits.py"})
    requests = client.chat("Read it", read, "Done.")
    assert [opening for opening in OPENINGS if opening not in requests[0]] == []
    assert "MAX_ATTEMPTS = 3" in requests[1]


@claude_code_only
def test_the_plugins_bring_their_hooks_and_a_rewind_command(client, tmp_path):
    install_plugins(client, tmp_path / "clone", ["core", "shell"])
    requests = client.chat("Add one", client.create("new.py", "X = 1"), "All tests pass.", "I did not run them.")
    assert "No test run is on record" in requests[-1]
    client.chat("Tidy up", client.shell("rm limits.py"), "Done.", resume=True)
    (request,) = client.chat("/seqthink-shell:rewind", "It is back.", resume=True)
    assert (client.project / "limits.py").exists() and (client.project / "new.py").exists()
    assert "limits.py" in request.partition("The user ran seqthink's rewind")[2]
