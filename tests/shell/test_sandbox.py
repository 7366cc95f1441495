"""Each sandbox of this system, for real. What lies outside is the test's own: its home folder and its sockets."""

import os
import socket
import subprocess
import time

import pytest

from seqthink_shell.sandbox import confinement, controls
from tests.shell.support import PYTHON, as_root, linux, noted, output_until, posix, put

pytestmark = posix


@pytest.fixture
def run(mount, sandbox):
    shell = mount("shell", "--sandbox", sandbox)
    return lambda command, **options: shell.call("shell_execute", command=command, **options)


@pytest.fixture
def guarding(sandbox):
    if sandbox == "landlock":
        pytest.skip("Landlock cannot make part of a writable folder read-only")


def failed(result):
    return not result.notes.startswith("exit code 0")


def test_the_roots_the_temporary_folder_and_the_caches_are_writable(run):
    assert not failed(run("mkdir -p a/b && echo 1 > a/b/f && mv a/b/f g && ln g h && ln -s g i && : > g && rm -r a"))
    assert not failed(run('echo kept > "$TMPDIR/f" && mkdir "$UV_CACHE_DIR" && echo kept > "$UV_CACHE_DIR/f"'))
    assert run('cat "$TMPDIR/f" "$UV_CACHE_DIR/f" 2>/dev/null >/dev/stdout').text == "kept\nkept\n"
    assert not failed(run(f"{PYTHON} -c 'import multiprocessing, os; multiprocessing.Lock(); os.openpty()'"))


def test_nothing_else_is(run, home):
    file = put(home / "file", "old")
    os.symlink(file, "link")
    truncate = f"{PYTHON} -c 'import os; os.truncate(\"link\", 0)'"
    for command in ("echo new > ~/file", "echo new > link", "rm ~/file", "mkdir ../sibling", truncate):
        result = run(command)
        assert failed(result), command
        assert "only inside the roots" in result.notes
    assert failed(run("ln ~/file twin && echo new > twin"))
    assert run("cat ~/file").text == "old"


def test_credentials_client_settings_and_own_state_are_unreadable(mount, sandbox, home):
    paths = (".ssh/id", ".aws/credentials", ".netrc", ".claude.json", ".cursor/mcp.json", "seqthink/config/settings")
    for path in paths:
        put(home / path, "hush")
    shell = mount("shell", "--sandbox", sandbox)
    shell.call("write_file", path="file", content="")
    for path in (*paths, "seqthink/data/shell-journal.db", "seqthink/data/receipts.db"):
        result = shell.call("shell_execute", command=f"cat {home}/{path}")
        assert (failed(result), "hush" in result.text, "hides" in result.notes) == (True, False, True), path


def test_own_state_inside_a_root_can_be_neither_reached_nor_moved(mount, sandbox, project):
    state = put(project / "deep/state/data/marker", "hush")
    put(project / "src/file", "")
    shell = mount("shell", "--sandbox", sandbox, "--home", project / "deep/state")
    for command in (f"cat {state}", f"echo x > {state}", f"touch {state}2", "mv deep src", "mv deep/state/data src"):
        assert failed(shell.call("shell_execute", command=command)), command
    assert (state.read_bytes(), "hush" in shell.call("shell_execute", command="grep -r hush .").text) == (
        b"hush",
        False,
    )
    assert not failed(shell.call("shell_execute", command='touch src/new && mkdir "$UV_CACHE_DIR"'))


def test_a_root_inside_a_hidden_folder_is_usable(mount, sandbox, home):
    put(home / ".codex/auth.json", "hush")
    put(home / ".codex/app/file", "text\n")
    shell = mount("shell", "--sandbox", sandbox, "--root", home / ".codex/app")
    output = shell.call("shell_execute", command="cp file copy; cat copy ../auth.json 2>/dev/null").text
    assert output == "text\n"


@linux
def test_the_servers_own_variables_are_out_of_reach(spawn, sandbox):
    server = spawn("shell", "--sandbox", sandbox, env={"MY_TOKEN": "hush"})
    result = server.call("shell_execute", command=f"grep -c hush /proc/{server.process.pid}/environ")
    assert failed(result)


@pytest.mark.usefixtures("guarding")
def test_what_git_and_clients_obey_is_read_only_in_every_repository(run, project):
    assert "Warning" not in run("git init -q . && git init -q deep/nested").notes
    others = (".mcp.json", "deep/.vscode/mcp.json", "module/.git", ".git/modules/a/b/config", ".git/modules/a/b/HEAD")
    for path in others:
        put(project / path, "")
    for path in (".git/config", ".git/hooks/pre-commit", "deep/nested/.git/config", *others[:-1]):
        assert failed(run(f"echo '# new' >> {path}")), path
    for command in ("mv .git aside", "rm .mcp.json", "mv deep/.vscode aside"):
        assert failed(run(command)), command
    assert "git -c" in run("git config user.name Someone").notes
    assert not failed(run("echo x > .git/info/exclude && echo x > deep/.vscode/settings.json"))


@linux
def test_what_a_sandbox_cannot_prevent_is_reported(run, sandbox):
    subprocess.run(["git", "init", "-q"], check=True)
    path = ".git/hooks/pre-commit" if sandbox == "landlock" else ".mcp.json"
    assert f"{path} changed while this ran" in run(f"echo x > {path}").notes
    assert "Warning" not in run("true").notes
    assert "Warning" not in run("cp .git/config copy && mv copy .git/config").notes


def test_the_search_for_repositories_is_bounded_and_sees_new_ones(project, monkeypatch):
    put(project / "a/b/c/.git", "")
    os.symlink("/", project / "a/.mcp.json")
    finder = controls.ControlFinder([project])
    time.sleep(0.03)  # A listing is not trusted while its folder is as fresh as the clock's tick.
    first = finder.find()
    assert (project / "a/b/c/.git" in first.paths, first.is_complete, finder.find()) == (True, True, first)
    assert all(project in path.parents for path in first.paths)
    put(project / "a/b/.mcp.json", "")
    assert set(finder.find().paths) - set(first.paths) == {project / "a/b/.mcp.json"}
    monkeypatch.setattr(controls, "MOST_FOLDERS", 2)
    assert not finder.find().is_complete


def test_a_server_in_one_job_is_reached_from_the_next_command(mount, sandbox, project):
    put(project / "page.txt", "served")
    shell = mount("shell", "--sandbox", sandbox)
    started = shell.call("shell_execute", command=f"{PYTHON} -m http.server 0 --bind 127.0.0.1", waitSeconds=0)
    address = output_until(shell, started, "...").partition("(")[2].partition(")")[0]
    fetch = f"import urllib.request as web; print(web.urlopen('{address}page.txt').read())"
    assert shell.call("shell_execute", command=f'{PYTHON} -c "{fetch}"').text == "b'served'\n"
    assert "shell_job" in shell.call("shell_execute", command="kill -0 4194305").notes
    assert "killed" in shell.call("shell_job", jobId=noted("jobId", started), action="kill").notes


@linux
@pytest.mark.parametrize("network", ["on", "off"])
def test_the_network_can_be_switched_off(mount, sandbox, network):
    shell = mount("shell", "--sandbox", sandbox, "--network", network)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"import socket; socket.create_connection({listener.getsockname()})"
        result = shell.call("shell_execute", command=f'{PYTHON} -c "{connect}"')
    assert failed(result) == ("--network off" in result.notes) == (network == "off")


@linux
def test_the_sockets_of_services_are_hidden(mount, sandbox, home, monkeypatch):
    from seqthink_shell.sandbox.landlock import kernel_version

    if sandbox == "landlock" and kernel_version() < 9:
        pytest.skip("this kernel's Landlock does not control sockets")
    monkeypatch.setattr(confinement, "_SERVICE_SOCKETS", [f"{home}/service*"])
    shell = mount("shell", "--sandbox", sandbox)
    with socket.socket(socket.AF_UNIX) as service, socket.socket(socket.AF_UNIX) as database:
        for name, listener in {"service": service, "database": database}.items():
            listener.bind(str(home / name))
            listener.listen()
            connect = f"import socket; socket.socket(socket.AF_UNIX).connect('{home / name}')"
            assert failed(shell.call("shell_execute", command=f'{PYTHON} -c "{connect}"')) == (name == "service")


@as_root
@linux
def test_root_works_on_other_users_files_but_has_no_other_powers(run, project):
    os.chown(put(project / "file", ""), 1234, 1234)
    assert run("echo x > file && grep CapEff /proc/self/status").text.split() == ["CapEff:", "000000000000000b"]


def test_npm_keeps_the_users_settings_but_not_their_tokens(mount, sandbox, home):
    put(home / ".npmrc", "registry=http://mirror.test/\n//mirror.test/:_authToken=hush\n")
    result = mount("shell", "--sandbox", sandbox).call("shell_execute", command='cat "$npm_config_userconfig"')
    assert result.text == "registry=http://mirror.test/\n"


def test_an_npmrc_does_not_stop_yarn(run, sandbox, home):
    put(home / ".npmrc", "//mirror.test/:_authToken=hush\n")
    result = run("""cat ~/.npmrc || { echo "EACCES: permission denied, open '$HOME/.npmrc'"; exit 1; }""")
    assert "hush" not in result.text
    assert not failed(result) if sandbox == "bubblewrap" else "--no-default-rc" in result.notes


def test_credentials_that_a_variable_or_a_link_has_moved_are_hidden(mount, sandbox, home, monkeypatch):
    moved = [put(home / path, "hush") for path in ("xdg/gh/hosts.yml", "keys/secring", "dotfiles/aws")]
    put(home / "dotfiles/vimrc", "plain")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "xdg"))
    monkeypatch.setenv("GNUPGHOME", str(home / "keys"))
    (home / ".aws").mkdir()
    os.symlink(moved[-1], home / ".aws/credentials")
    command = f"cat {' '.join(map(str, moved))} ~/.aws/credentials ~/dotfiles/vimrc 2>/dev/null"
    assert mount("shell", "--sandbox", sandbox).call("shell_execute", command=command).text == "plain"


def test_hints_name_what_is_hidden_and_stay_away_from_other_failures(run, home):
    put(home / ".aws/credentials", "")
    assert f"hides {home}/.aws" in run("ls ~/.aws; true").notes
    assert "keys and logins" in run("echo 'git@example.test: Permission denied (publickey).'; exit 128").notes
    assert "keys and logins" in run("echo 'error: gpg failed to sign the data'; exit 128").notes
    assert "read-only" in run("echo \"failed to delete '.git/worktrees/a': Device or resource busy\"; exit 1").notes
    assert "only inside the roots" in run("touch ~/file | cat").notes
    assert "pnpm store" in run("echo ERR_PNPM_UNEXPECTED_STORE; exit 1").notes
    assert "Hint" not in run('cat src/.aws "$UV_CACHE_DIR/missing"').notes


def test_a_tool_that_is_linked_from_a_hidden_folder_is_found(mount, sandbox, home, monkeypatch):
    put(home / "tools/tool", "#!/bin/sh\necho found\n").chmod(0o755)
    (home / ".aws").mkdir()
    os.symlink(home / "tools", home / ".aws/bin")
    monkeypatch.setenv("PATH", f"{home}/.aws/bin:{os.environ['PATH']}")
    assert mount("shell", "--sandbox", sandbox).call("shell_execute", command="tool").text == "found\n"


def test_a_repository_above_the_root_needs_to_be_a_root_too(mount, sandbox, project):
    subprocess.run(["git", "init", "-q"], check=True)
    put(project / "app/file", "")
    assert (
        "--root"
        in mount("shell", "--sandbox", sandbox, "--root", "app").call("shell_execute", command="git add .").notes
    )
    both = mount("shell", "--sandbox", sandbox, "--root", "app", "--root", project)
    assert not failed(both.call("shell_execute", command="git add ."))


@pytest.mark.parametrize(
    ("path", "is_hinted"), [("$HOME/a/b", True), ("../../elsewhere", True), ("$PWD/a/b", False), ("$TMPDIR/a/b", False)]
)
def test_a_folder_that_node_calls_missing_gets_the_hint_if_the_sandbox_stopped_it(run, path, is_hinted):
    result = run(f"echo \"npm error enoent ENOENT: no such file or directory, mkdir '{path}'\" | tail -1")
    assert ("only inside the roots" in result.notes) == is_hinted


def test_the_temporary_folder_of_a_killed_server_is_removed_by_the_next(spawn, mount, sandbox):
    def temporary_of(server):
        return server.call("shell_execute", command='touch "$TMPDIR/file"; printf %s "$TMPDIR"').text

    killed, living = spawn("shell", "--sandbox", sandbox), mount("shell", "--sandbox", sandbox)
    left, used = temporary_of(killed), temporary_of(living)
    killed.kill()
    temporary_of(mount("shell", "--sandbox", sandbox))
    assert (os.path.exists(os.path.dirname(left)), os.listdir(used)) == (False, ["file"])
