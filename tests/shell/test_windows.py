import os
import subprocess
import sys

import pytest

from seqthink_shell.processes.process import Invocation, ProcessTree
from seqthink_shell.processes.shells import Shell
from tests.shell.support import noted

windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


def test_a_powershell_command_goes_in_as_it_is():
    command = """Write-Output "é {0}" '& |'"""
    *_, flag, script = Shell("PowerShell", "pwsh").invocation(command)[0]
    assert (flag, command in script.splitlines()) == ("-Command", True)


@windows
def test_commands_are_refused_until_the_sandbox_is_off(mount):
    assert "--sandbox off" in mount("shell").refusal("shell_execute", command="exit 0")


@windows
def test_a_program_may_end_before_it_joins_its_job(project, monkeypatch):
    def start_and_wait(*arguments, **options):
        process = start(*arguments, **options)
        process.wait()
        return process

    start = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", start_and_wait)
    tree = ProcessTree(Invocation([sys.executable, "-c", "exit(3)"], project, os.environ))
    with tree.output:
        assert tree.wait_for_program() == 3


@windows
def test_powershell_runs_and_is_killed(shell):
    result = shell.call("shell_execute", command="Write-Output é; cmd /c exit 3")
    assert (result.text, result.notes.splitlines()[0]) == ("é\n", "exit code 3")
    started = shell.call("shell_execute", command="Start-Sleep 99", waitSeconds=0)
    assert "killed" in shell.call("shell_job", jobId=noted("jobId", started), action="kill").notes
