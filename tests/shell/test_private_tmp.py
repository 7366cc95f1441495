"""The /tmp that bubblewrap gives to commands. Each test touches only entries of the real one that it has made."""

import os
import secrets
import shutil
import socket
from pathlib import Path

import pytest

from tests.shell.support import PYTHON, linux, put

pytestmark = linux


@pytest.fixture
def path():
    """A free name in the real /tmp."""
    path = Path(f"/tmp/test-{secrets.token_hex(6)}.log")
    yield path
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


@pytest.fixture
def shell(mount):
    return mount("shell", "--sandbox", "bubblewrap")


@pytest.fixture
def run(shell):
    return lambda command: shell.call("shell_execute", command=command)


def test_a_log_in_tmp_is_there_for_later_calls_and_nobody_else(shell, run, path):
    assert "Hint" not in run(f"echo passed > {path} 2>&1").notes
    assert run(f"cat {path}").text == shell.call("read_file", path=str(path)).text == "passed\n"
    assert not path.exists()


def test_the_users_file_is_readable_for_as_long_as_it_is_there(shell, run, path):
    put(path, "one")
    assert run(f"cat {path}").text == "one"
    put(path, "two")
    assert run(f"cat {path}").text == "two"
    assert "only inside the roots" in run(f"echo more >> {path}").notes
    assert "A new name works" in run(f"rm -f {path}; true").notes
    assert "outside" in shell.refusal("read_file", path=str(path))
    path.unlink()
    assert "No such file" in run(f"cat {path}").text


def test_overwriting_a_name_that_the_user_has_leaves_their_file_alone(run, path):
    put(path, "theirs")
    assert run(f"cat {path}").text == "theirs"
    run(f"echo ours | tee {path}")
    assert (run(f"cat {path}").text, path.read_bytes()) == ("ours\n", b"theirs")


def test_what_a_script_misses_is_there_on_the_next_try(run, project, path):
    put(path / "data", "found")
    put(project / "script", f"cat {path}/data")
    assert "try again" in run("sh script").notes
    assert run("sh script").text == "found"
    assert "its own /tmp" in run("ls /tmp").notes


def test_a_link_in_tmp_leads_where_it_would_in_the_sandbox(run, home, path):
    put(home / ".aws/credentials", "hush")
    path.symlink_to(home / ".aws")
    assert run(f"cat {path}/credentials 2>/dev/null; readlink {path}").text == f"{home}/.aws\n"


def test_a_databases_socket_needs_no_naming(run, project, path):
    put(project / "connect.py", f"import socket; socket.socket(socket.AF_UNIX).connect('{path}'); print('reached')")
    with socket.socket(socket.AF_UNIX) as database:
        database.bind(str(path))
        database.listen()
        assert run(f"{PYTHON} connect.py").text == "reached\n"


def test_a_root_right_in_tmp_is_the_real_one(mount, path):
    path.mkdir()
    mount("shell", "--sandbox", "bubblewrap", "--root", path).call("shell_execute", command="touch made")
    assert os.listdir(path) == ["made"]
