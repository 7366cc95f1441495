"""What the shell server's tests share."""

import os
import re
import shlex
import subprocess
import sys
import time

import psutil
import pytest

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX system")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
as_root = pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs root")

PYTHON = f"env -u COVERAGE_PROCESS_CONFIG {shlex.quote(sys.executable)}"
"""Without coverage, whose data file a sandboxed command cannot write."""


def edit(old, new, **options):
    return {"oldText": old, "newText": new, **options}


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def noted(name, result):
    """The value that a reply's notes give as `name=value`, or None."""
    found = re.search(rf"\b{name}=(\S+)", result.notes)
    return found and found[1]


def receipt_of(result):
    return re.search(r"receipt: (ev_\w{12})", result.notes)[1]


def output_until(shell, started, text):
    """Poll a job until its output holds some text, and return the output."""
    output = started.text
    while text not in output:
        polled = shell.call("shell_job", jobId=noted("jobId", started), action="poll")
        output += polled.text
        assert text in output or "still running" in polled.notes, output
    return output


def processes_in(folder):
    """The live processes whose working directory is this folder."""
    return [
        process
        for process in psutil.process_iter(["cwd", "status"])
        if process.info["cwd"] == str(folder) and process.info["status"] != psutil.STATUS_ZOMBIE
    ]


def eventually(condition):
    """For what other processes do, which sends this one no event."""
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def change_of(result):
    return re.search(r"change: (ch_\w{12})", result.notes)[1]


def tree_of(folder):
    """Each path's mode and content, or a link's target."""
    paths = [path for path in folder.rglob("*") if ".git" not in path.parts]
    return {
        path.relative_to(folder).as_posix(): (
            os.readlink(path) if path.is_symlink() else (path.stat().st_mode, path.is_file() and path.read_bytes())
        )
        for path in paths
    }


def git(script):
    """Run git commands outside any sandbox."""
    identity = {f"GIT_{role}_{key}": "t@example.org" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    return subprocess.run(
        script, shell=True, check=True, capture_output=True, text=True, env=os.environ | identity
    ).stdout
