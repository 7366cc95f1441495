import os

import pytest

from seqthink_shell.execution import environment
from seqthink_shell.processes import shells
from tests.shell.support import PYTHON, noted, posix, put

pytestmark = posix


def test_output_and_errors_come_in_order_with_the_exit_code(mount, project, any_sandbox):
    (project / "my app").mkdir()
    shell = mount("shell", "--sandbox", any_sandbox)
    result = shell.call("shell_execute", command="pwd; echo é >&2; echo '$3'; exit 3", cwd="my app")
    assert result.text == f"{project}/my app\né\n$3\n"
    assert result.notes.startswith("exit code 3\n")
    assert "exit code 143" in shell.call("shell_execute", command="kill $$").notes
    assert shell.call("shell_execute", command="yes | head -1").text == "y\n"
    assert shell.call("shell_job", action="list").data["jobs"] == []


def test_input_is_closed_and_large_input_does_not_deadlock(shell):
    assert "exit code 0, with no output" in shell.call("shell_execute", command="cat").notes
    assert shell.call("shell_execute", command="test -p /dev/stdin || echo null").text == "null\n"
    large = "".join(f"{number:08}\n" for number in range(100_000))
    echoed = shell.call("shell_execute", command="cat", stdin=large).text
    assert (echoed[:18], echoed[-18:]) == (large[:18], large[-18:])
    assert "exit code 0" in shell.call("shell_execute", command="true", stdin=large).notes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"command": "touch ran", "cwd": "nowhere"}, "folder that exists"),
        ({"command": "touch ran\0"}, "NUL"),
        ({"command": "touch ran #" + "x" * 200_000}, "120,000 bytes"),
        ({"command": "touch ran", "waitSeconds": -1}, "waitSeconds"),
        ({"command": "touch ran", "stdin": "x" * (50 * 1024 * 1024 + 1)}, "50 MB"),
        ({"command": "touch ran", "wait": 1}, "Did you mean waitSeconds?"),
    ],
    ids=range(6),
)
def test_bad_arguments_run_nothing(shell, project, arguments, message):
    assert message in shell.refusal("shell_execute", **arguments)
    assert os.listdir(project) == []


def test_a_command_that_cannot_start_says_why(shell, monkeypatch):
    monkeypatch.setattr("seqthink_shell.processes.process.SUPERVISOR", ("/no/such/python",))
    assert "could not be started" in shell.refusal("shell_execute", command="true")


def test_a_flood_of_output_keeps_its_head_and_tail_and_a_capped_log(shell):
    result = shell.call("shell_execute", command="echo first; yes 123456789 | head -c 200000000; echo last")
    assert (result.text[:16], result.text[-15:]) == ("first\n123456789\n", "123456789\nlast\n")
    assert len(result.text) + len(result.notes) <= 20_000
    job = noted("jobId", result)
    assert shell.call("shell_job", jobId=job, action="log", offset=-5).text == "last\n"
    assert "dropped from the log" in shell.call("shell_job", jobId=job, action="log", offset=100_000_000).notes


def test_the_log_holds_what_the_reply_left_out(shell):
    result = shell.call("shell_execute", command="seq 20000")
    job, offset = noted("jobId", result), noted("offset", result)
    text = result.text.partition("[...")[0]
    while offset:
        page = shell.call("shell_job", jobId=job, action="log", offset=offset)
        text, offset = text + page.text, noted("offset", page)
    assert text.split() == [str(number) for number in range(1, 20_001)]


def test_colours_progress_bars_and_bad_bytes_are_made_readable(shell):
    bar = "for n in range(5000): print(f'\\r\\033[32m{n:>40}\\033[0m', end='')"
    result = shell.call("shell_execute", command=f"{PYTHON} -c \"{bar}\"; printf '\\r\\nbad \\377\\n'")
    assert result.text == f"{4999:>40}\nbad \ufffd\n"


def test_secrets_are_withheld_unless_passed(mount, monkeypatch, any_sandbox):
    for name, value in {"MY_API_KEY": "hush", "NPM_TOKEN": "wanted", "PLAIN": "visible"}.items():
        monkeypatch.setenv(name, value)
    shell = mount("shell", "--sandbox", any_sandbox, "--pass-env", "NPM_TOKEN")
    result = shell.call("shell_execute", command='echo "[$MY_API_KEY] $NPM_TOKEN $PLAIN"')
    assert result.text == "[] wanted visible\n"
    assert "MY_API_KEY looks like a secret" in result.notes


@pytest.mark.parametrize(
    ("variable", "is_secret"),
    [
        *[(f"{name}=x", True) for name in ("GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "MYSQL_PWD")],
        *[(f"{name}=x", True) for name in ("SSH_AUTH_SOCK", "openai_apikey", "STRIPE_KEY", "SENTRY_DSN", "DB_PASS")],
        ("DATABASE_URL=postgres://me:pw@db/app", True),
        ("ANYTHING=ghp_" + "a" * 36, True),
        *[(f"{name}=x", False) for name in ("PWD", "OLDPWD", "PATH", "KEYMAP", "GIT_AUTHOR_NAME", "GIT_CONFIG_KEY_0")],
        ("TOKENIZERS_PARALLELISM=false", False),
        ("HTTPS_PROXY=http://proxy:3128/", False),
        ("REMOTE=ssh://git@example.test/app", False),
    ],
)
def test_what_looks_like_a_secret(variable, is_secret):
    assert environment.is_secret_variable(*variable.split("=")) == is_secret


def test_the_login_profile_gives_its_path_and_nothing_else(mount, home, monkeypatch, any_sandbox):
    put(home / "tools/node", "#!/bin/sh\necho v99\n").chmod(0o755)
    profile = put(home / ".profile", 'echo Welcome; PATH="$HOME/tools:$PATH"; export MY_TOKEN=hush OTHER=hush\n')
    for name, value in {"PATH": "/usr/bin:/bin", "SHELL": "/bin/sh", "BASH_ENV": str(profile)}.items():
        monkeypatch.setenv(name, value)
    put(home / ".bashrc", ". ~/.profile\n")
    monkeypatch.setenv("SSH_CLIENT", "makes bash read its .bashrc")
    monkeypatch.delenv("SHLVL", raising=False)
    shell = mount("shell", "--sandbox", any_sandbox)
    assert shell.call("shell_execute", command="node -v; env | grep hush").text == "v99\n"


def test_a_chosen_path_stays_in_front():
    assert environment.merged_path(["/app/bin", "/bin"], ["/mine", "/bin"]) == "/app/bin:/bin:/mine"


@pytest.mark.parametrize("script", ["#!/bin/sh\nsleep 99\n", "not a program"])
def test_a_login_shell_that_hangs_or_is_broken_is_passed_over(mount, home, monkeypatch, script):
    put(home / "login", script).chmod(0o755)
    monkeypatch.setenv("SHELL", str(home / "login"))
    monkeypatch.setattr(environment, "_LOGIN_SECONDS", 0.1)
    assert mount("shell", "--sandbox", "off").call("shell_execute", command="echo ok").text == "ok\n"


def test_the_shell_is_named_and_never_taken_from_a_root(mount, project, monkeypatch):
    put(project / "bin/bash", "#!/bin/sh\necho planted\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{project}/bin:{os.environ['PATH']}")
    shell = mount("shell", "--sandbox", "off")
    assert "Run a bash command" in shell.tools()[5]["description"]
    assert shell.call("shell_execute", command="[[ a == a ]] && echo real").text == "real\n"
    monkeypatch.setattr(shells, "find_program", lambda name, roots: None)
    plain = mount("shell", "--sandbox", "off")
    assert "Run a sh command" in plain.tools()[5]["description"]
    assert plain.call("shell_execute", command="echo $0").text == "/bin/sh\n"
