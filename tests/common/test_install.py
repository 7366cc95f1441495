import codecs
import json
import os
import sys
import tomllib
from pathlib import Path
from urllib.parse import unquote

import pytest

from seqthink_common.install import clients, config_file, executable
from seqthink_common.install.clients import CLIENTS
from seqthink_core.program import PROGRAM as CORE
from tests.common.terminal import enter, not_as_root, posix_only
from tests.harness import Wire

NAME = "seqthink-common"


@pytest.fixture(autouse=True)
def no_client_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("WSL_", "CLINE_", "SEQTHINK_"))]:
        monkeypatch.delenv(name)


def written(client, data):
    path = CLIENTS[client].locate()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def servers_of(client):
    text = CLIENTS[client].locate().read_text(encoding="utf-8")
    return (tomllib if client == "codex" else json).loads(text)[CLIENTS[client].section]


def backups_of(path):
    return [backup.read_bytes() for backup in sorted(path.parent.glob(f"{path.name}.*.bak"))]


@pytest.mark.parametrize("client", CLIENTS)
def test_install_twice_then_uninstall(client, home, project):
    assert enter("install", client, "--root", ".").out.startswith(f"Added {NAME} to {home}")
    path, entry = CLIENTS[client].locate(), servers_of(client)[NAME]
    assert entry["command" if client == "opencode" else "args"][-2:] == ["--root", str(project)]
    assert entry.get("type") == {"vscode": "stdio", "claude-code": "stdio", "opencode": "local"}.get(client)
    installed = path.read_bytes()
    assert "Nothing was changed" in enter("install", client, "--root", ".").out
    assert (path.read_bytes(), backups_of(path)) == (installed, [])
    assert enter("uninstall", client).out.startswith(f"Removed {NAME} from")
    assert (NAME.encode() in path.read_bytes(), backups_of(path)) == (False, [installed])
    assert "Nothing was changed" in enter("uninstall", client).out


@posix_only
def test_the_entry_starts_from_the_file_system_root_with_a_bare_path(home):
    enter("install", "claude-desktop", "--home", "state", program=CORE)
    entry = servers_of("claude-desktop")["seqthink-core"]
    command = ["/usr/bin/env", "-i", f"HOME={home}", "PATH=/nowhere", entry["command"], *entry["args"]]
    with Wire(command, cwd="/") as server:
        assert server.greeting["serverInfo"]["name"] == "seqthink-core"


@pytest.mark.parametrize(
    ("platform", "folder"),
    [("linux", ".config"), ("darwin", "Library/Application Support"), ("win32", "AppData/Roaming")],
)
def test_where_each_system_keeps_the_files(home, platform, folder):
    assert clients.claude_desktop_file(platform) == home / folder / "Claude/claude_desktop_config.json"
    assert clients.vscode_file(platform) == home / folder / "Code/User/mcp.json"


def test_claude_desktop_from_the_msix_package(home):
    package = home / "AppData/Local/Packages/Claude_pzs8sxrjxfjjc"
    package.mkdir(parents=True)
    assert clients.claude_desktop_file("win32") == package / "LocalCache/Roaming/Claude/claude_desktop_config.json"


def test_clines_older_file_is_used_only_when_it_is_the_only_one(home):
    shared = home / ".cline/data/settings/cline_mcp_settings.json"
    older = clients.vscode_file().parent / "globalStorage/saoudrizwan.claude-dev/settings" / shared.name
    assert clients.cline_file() == shared
    older.parent.mkdir(parents=True)
    assert clients.cline_file() == older
    shared.parent.mkdir(parents=True)
    shared.touch()
    assert clients.cline_file() == shared


def test_another_file_can_be_named(project, monkeypatch):
    enter("install", "claude-code", "--config", ".mcp.json")
    assert NAME in json.loads((project / ".mcp.json").read_bytes())["mcpServers"]
    monkeypatch.setenv("CODEX_HOME", str(project))
    enter("install", "codex")
    assert (project / "config.toml").exists()


COMMENTED = {
    "vscode": """// Mine, café.
{
\t"inputs": [1.50, "// no comment",],
\t"servers": {
\t\t/* first */
\t\t"other": { "command": "x" } // beside other
\t\t// "old": {}
\t}
}
""",
    "codex": '''# Mine, café.
notes = """
[mcp_servers.seqthink-common]
"""

[mcp_servers.other]  # beside other
command = "x"

# Profiles
[profiles.fast]
limit = nan
''',
}
SAVED_AS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("client", COMMENTED)
def test_everything_else_in_the_file_stays(client, save):
    path = written(client, COMMENTED[client])
    enter("install", client)
    with_entry = path.read_text(encoding="utf-8")
    assert config_file.ConfigFile(CLIENTS[client], path).entry(NAME)
    original = save(COMMENTED[client])
    path.write_bytes(original)
    enter("install", client)
    assert path.read_bytes() == save(with_entry)
    enter("uninstall", client)
    assert path.read_bytes() == original
    assert backups_of(path)[1:] == [original, save(with_entry)]


@pytest.mark.parametrize("text", ["", " \n", "// nothing yet", "{}", '{"mcpServers": null}', '{"mcpServers":{}}'])
def test_a_file_with_no_servers_yet(text):
    path = written("cursor", text)
    assert enter("install", "cursor").status == 0
    assert config_file.ConfigFile(CLIENTS["cursor"], path).entry(NAME)["command"] == sys.executable


@pytest.mark.parametrize("verb", ["install", "uninstall"])
@pytest.mark.parametrize(
    ("client", "data", "problem"),
    [
        ("cursor", b'/* a\nb */ {"mcpServers": {\n"a": {} "b": {}}}', "line 3 column 9"),
        ("cursor", b'{"mcpServers": {', "is not valid JSON"),
        ("cursor", b"\0\1\2", "is not valid JSON"),
        ("cursor", b"[]", "does not hold its servers by name"),
        ("cursor", b'{"mcpServers": [{}]}', "does not hold its servers by name"),
        ("codex", b"model = \n", "is not valid TOML"),
        ("codex", b'mcp_servers = { seqthink-common = { command = "x" } }\n', "cannot be changed safely"),
    ],
)
def test_a_file_that_cannot_be_understood_is_left_alone(verb, client, data, problem):
    path = written(client, data)
    ended = enter(verb, client)
    assert ended.status == 2
    assert problem in ended.err and str(path) in ended.err
    assert (path.read_bytes(), list(path.parent.iterdir())) == (data, [path])


def test_a_second_install_keeps_what_the_user_added():
    mine = {"autoApprove": ["echo"], "transport": {"type": "stdio", "command": "old", "env": {"A": "1", "B": "2"}}}
    written("cline", json.dumps({"mcpServers": {NAME: mine}}))
    assert enter("install", "cline", "--env", "B=", "--env", "C=x=y").out.startswith("Updated")
    entry = servers_of("cline")[NAME]
    assert (entry["autoApprove"], entry["env"], entry["command"]) == (["echo"], {"A": "1", "C": "x=y"}, sys.executable)
    assert "transport" not in entry


def test_a_new_key_replaces_the_old_one_under_any_of_its_names():
    enter("install", "cursor", "--key", "old")
    enter("install", "cursor", "--env", "SAMPLE_KEY=new")
    assert servers_of("cursor")[NAME]["env"] == {"SAMPLE_KEY": "new"}


def test_a_codex_entry_written_by_hand_is_updated_in_place():
    path = written(
        "codex",
        f'[mcp_servers."{NAME}"]\nurl = "http://localhost"\ntool_timeout_sec = 90  # slow\n'
        f'[mcp_servers.{NAME}.env]\nA = "1"\n\n# Next\n[next]',
    )
    enter("install", "codex", "--env", 'B="\\\x7f😀')
    entry = servers_of("codex")[NAME]
    assert (entry.keys(), entry["env"]) == (
        {"tool_timeout_sec", "command", "args", "env"},
        {"A": "1", "B": '"\\\x7f😀'},
    )
    assert "90  # slow\n" in path.read_text(encoding="utf-8")
    enter("uninstall", "codex")
    assert path.read_text(encoding="utf-8") == "\n# Next\n[next]\n"


def test_flags_are_carried_over_with_absolute_paths_and_secrets_as_variables(project, home):
    flags = ["--tag=-a", "--tag", "b", "--key", "k-123", "--farewell", "bye", "--env", "SEQTHINK_ROOTS=~"]
    enter("--loud", "install", "cursor", *flags)
    entry = servers_of("cursor")[NAME]
    assert entry["args"][3:] == ["--loud", "--tag=-a", "--tag", "b", "--farewell", str(project / "bye")]
    assert entry["env"] == {"SEQTHINK_KEY": "k-123", "SEQTHINK_ROOTS": str(home.resolve())}


def test_a_value_that_may_be_a_name_or_a_file(project):
    enter("install", "cursor", "--catalog", "codex", "--catalog", "mine.toml", program=CORE)
    arguments = servers_of("cursor")["seqthink-core"]["args"]
    assert arguments[arguments.index("--catalog") :] == ["--catalog", "codex", "--catalog", str(project / "mine.toml")]


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--root", "gone"], "--root is 'gone': no such folder"),
        (["--env", "SEQTHINK_SIZE=big"], "SEQTHINK_SIZE is 'big'"),
        (["--env", "k-123"], "--env takes KEY=VALUE"),
        (["--http", "8000"], "Leave out --http"),
        (["--env", "SEQTHINK_HTTP=8000"], "Leave out --http"),
    ],
)
def test_an_entry_that_would_not_start_is_not_written(home, flags, problem):
    ended = enter("install", "cursor", *flags)
    assert (ended.status, list(home.iterdir())) == (2, [])
    assert problem in ended.err and "k-123" not in ended.err


def test_notes_say_what_the_server_will_lack(monkeypatch):
    assert "Note" not in enter("install", "claude-code").out
    monkeypatch.setenv("SAMPLE_KEY", "k-123")
    shown = enter("install", "claude-desktop").out
    assert 'add --env SAMPLE_KEY="$SAMPLE_KEY"' in shown and "need --root DIR" in shown and "k-123" not in shown
    assert "Note" not in enter("install", "claude-desktop", "--root", ".", "--env", "SAMPLE_KEY=k-123").out


def test_print_shows_what_would_be_written_and_writes_nothing(home):
    shown = {client: enter("install", client, "--env", "A=a&b é", "--print") for client in ("codex", "vscode")}
    assert list(home.iterdir()) == []
    for client, ended in shown.items():
        enter("install", client, "--env", "A=a&b é")
        shared_line = CLIENTS[client].shared_line or ""
        assert CLIENTS[client].locate().read_text(encoding="utf-8") == shared_line + ended.out
        assert shared_line in ended.err
    link = shown["vscode"].err.split()[-1]
    assert json.loads(unquote(link.removeprefix("vscode:mcp/install?"))) == {"name": NAME, **servers_of("vscode")[NAME]}


def test_inside_wsl_print_adds_an_entry_for_windows(monkeypatch):
    monkeypatch.setenv("WSL_DISTRO_NAME", "Ubuntu")
    shown = enter("install", "claude-desktop", "--env", "A=1", "--print").err
    entry = json.loads(shown[shown.index("{") :])["mcpServers"][NAME]
    assert entry["command"] == "wsl.exe"
    assert entry["args"][:8] == [
        "--distribution",
        "Ubuntu",
        "--cd",
        "/",
        "--exec",
        "/usr/bin/env",
        "A=1",
        sys.executable,
    ]
    assert "outside WSL" in enter("install", "claude-desktop").out


@posix_only
def test_a_linked_file_stays_a_link_with_its_mode_and_a_private_backup(project):
    (target := project / "dotfile.json").write_text("{}", encoding="utf-8")
    target.chmod(0o640)
    (link := CLIENTS["claude-code"].locate()).symlink_to(target)
    enter("install", "claude-code")
    assert link.is_symlink() and NAME in servers_of("claude-code")
    assert [path.stat().st_mode & 0o777 for path in (target, *link.parent.glob("*.bak"))] == [0o640, 0o600]


@not_as_root
def test_a_read_only_file_is_refused():
    written("cursor", "{}").chmod(0o444)
    assert "is read-only" in enter("install", "cursor").err


@posix_only
def test_a_path_that_is_no_file_is_named(project):
    assert "cannot be read (Is a directory)" in enter("install", "cursor", "--config", ".").err
    (project / "gone").symlink_to("nowhere")
    (CLIENTS["claude-code"].locate()).symlink_to(project / "gone" / "file")
    assert "cannot be written (No such file or directory)" in enter("install", "claude-code").err


def test_a_change_by_the_client_meanwhile_is_not_lost():
    path = written("cursor", "{}")
    file = config_file.ConfigFile(CLIENTS["cursor"], path)
    path.write_bytes(b'{"theirs": 1}')
    with pytest.raises(config_file.SettingError, match="Another program changed"):
        file.save(NAME, {"command": "x"})
    assert path.read_bytes() == b'{"theirs": 1}'


@pytest.fixture
def uv(project, monkeypatch):
    """Puts this installation in a cache, and a stand-in for uv on PATH."""
    environment, uv = project / "cache/archive/abc", project / "bin/uv"
    for file in (project / "cache/CACHEDIR.TAG", environment / "pyvenv.cfg", uv):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o755)
    uv.write_text('#!/bin/sh\nif [ "$2" = dir ]; then echo /tools; else echo "$@" > asked; fi\n', encoding="utf-8")
    monkeypatch.setattr(sys, "prefix", str(environment))
    monkeypatch.delenv("UV", raising=False)
    monkeypatch.setenv("PATH", str(uv.parent))
    return uv


@posix_only
def test_a_copy_in_a_cache_is_never_named(uv, project):
    requirement = f"{NAME} @ {Path(executable.__file__).parents[3].as_uri()}"
    entry = json.loads(enter("install", "cursor", "--print").out)["mcpServers"][NAME]
    assert [entry["command"], *entry["args"]] == [str(uv), "tool", "run", "--from", requirement, NAME]
    assert not (project / "asked").exists()
    enter("install", "cursor")
    assert (project / "asked").read_text(encoding="utf-8") == f"tool install --quiet {requirement}\n"
    assert servers_of("cursor")[NAME] == {"command": f"/tools/{NAME}/bin/{NAME}", "args": []}


@posix_only
def test_a_copy_in_a_cache_is_refused_when_uv_fails_or_is_missing(uv):
    uv.write_text("#!/bin/sh\nexit 1\n", encoding="utf-8")
    assert "may be gone tomorrow. Mend what uv reports" in enter("install", "cursor").err
    uv.unlink()
    assert "may be gone tomorrow. Install it from its folder" in enter("install", "cursor").err
    assert not CLIENTS["cursor"].locate().exists()


def test_the_source_of_a_cached_copy_is_a_commit_or_a_folder_but_never_an_index():
    git = {"url": "https://git.test/r", "vcs_info": {"vcs": "git", "commit_id": "abc"}, "subdirectory": "packages/x"}
    assert executable.source_of(json.dumps(git)) == "git+https://git.test/r@abc#subdirectory=packages/x"
    assert executable.source_of(json.dumps({"url": "file:///x.whl", "archive_info": {}})) is None
    assert executable.source_of(None) is None


def test_claude_code_is_made_to_wait_unless_the_user_said_otherwise():
    enter("install", "claude-code")
    assert servers_of("claude-code")[NAME]["alwaysLoad"] is True
    written("claude-code", json.dumps({"mcpServers": {NAME: {"command": "old", "alwaysLoad": False}}}))
    enter("install", "claude-code")
    assert servers_of("claude-code")[NAME]["alwaysLoad"] is False


def test_codex_waits_for_as_long_as_one_of_our_servers_is_listed():
    original = 'model = "m"\n\n[features]\napps = false\n'
    path = written("codex", original)
    assert "One that fails does not stop it" in enter("install", "codex").out
    enter("install", "codex", program=CORE)
    enter("uninstall", "codex")
    assert tomllib.loads(path.read_text(encoding="utf-8"))["mcp_optional_startup_grace_ms"] == 0
    assert "required" not in servers_of("codex")["seqthink-core"]
    enter("uninstall", "codex", program=CORE)
    assert path.read_text(encoding="utf-8") == original


def test_the_users_own_grace_in_codex_stays():
    path = written("codex", "mcp_optional_startup_grace_ms = 5000\n")
    enter("install", "codex")
    enter("uninstall", "codex")
    assert tomllib.loads(path.read_text(encoding="utf-8")) == {"mcp_optional_startup_grace_ms": 5000}


def test_a_vscode_entry_follows_the_workspace_unless_it_has_a_root():
    enter("install", "vscode")
    assert servers_of("vscode")[NAME]["cwd"] == "${workspaceFolder}"
    enter("install", "vscode", "--root", ".")
    assert "cwd" not in servers_of("vscode")[NAME]


def test_opencode_keeps_its_variables_under_its_own_key():
    enter("install", "opencode", "--env", "A=1")
    enter("install", "opencode", "--env", "B=2")
    assert servers_of("opencode")[NAME]["environment"] == {"A": "1", "B": "2"}
