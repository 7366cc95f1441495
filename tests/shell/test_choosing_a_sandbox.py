import json
import os
import sys
from pathlib import Path

import pytest

from seqthink_common.cli.main import parse_command_line
from seqthink_common.errors import SettingError
from seqthink_shell.processes import process
from seqthink_shell.processes.process import Invocation
from seqthink_shell.program import PROGRAM
from seqthink_shell.sandbox import confinement
from seqthink_shell.sandbox.layout import Layout
from seqthink_shell.sandbox.seatbelt import Seatbelt
from tests.shell.support import linux, posix, put

BROKEN_BUBBLEWRAPS = {
    "No permissions to create new namespace": "echo 'bwrap: No permissions to create new namespace' >&2; exit 1",
    "it let a trial write outside": 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
    "a trial ended with exit code 0": "exit 0",
    "a trial ended with exit code 143": "exec /bin/sleep 99",
}


def findings(*flags):
    return list(PROGRAM.diagnose(parse_command_line(PROGRAM, flags)[0]))


def report(*flags):
    return "\n".join(f"{finding.topic}: {finding.detail}" for finding in findings(*flags))


@linux
@pytest.mark.parametrize("cause", BROKEN_BUBBLEWRAPS)
def test_a_sandbox_that_is_installed_but_does_not_work_is_passed_over(mount, home, monkeypatch, cause):
    put(home / "bin/bwrap", f"#!/bin/sh\n{BROKEN_BUBBLEWRAPS[cause]}\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    with monkeypatch.context() as patch:
        if "143" in cause:
            patch.setattr(confinement, "_PROBE_SECONDS", 0.1)
        assert cause in mount("shell", "--sandbox", "bubblewrap").refusal("shell_execute", command="true")
    if "143" not in cause:
        assert "(Landlock)" in mount("shell").call("shell_execute", command="touch ~/file").notes


@linux
@pytest.mark.parametrize(("version", "network", "cause"), [(2, "on", "Linux 6.2"), (3, "off", "Linux 6.7")])
def test_with_no_sandbox_commands_are_refused_and_files_work(mount, project, monkeypatch, version, network, cause):
    monkeypatch.setattr("seqthink_shell.sandbox.bubblewrap.find_program", lambda name, roots: None)
    monkeypatch.setattr("seqthink_shell.sandbox.landlock.kernel_version", lambda: version)
    shell = mount("shell", "--network", network)
    refusal = shell.refusal("shell_execute", command="touch ran")
    assert all(part in refusal for part in ("not installed", cause, "--sandbox off"))
    shell.call("write_file", path="file", content="")
    assert os.listdir(project) == ["file"]
    assert "--sandbox off" in findings("--network", network)[-1].fix


def python_without(function, monkeypatch):
    script = f"import os, runpy; vars(os).pop({function!r}, None); "
    script += "runpy.run_module('seqthink_shell.processes.supervisor', run_name='__main__')"
    monkeypatch.setattr(process, "SUPERVISOR", [sys.executable, "-I", "-c", script])


@linux
def test_a_python_built_for_old_systems_can_use_the_sandbox(mount, monkeypatch, sandbox):
    python_without("memfd_create", monkeypatch)  # As conda's is.
    assert mount("shell", "--sandbox", sandbox).call("shell_execute", command="echo ran").text == "ran\n"


@posix
def test_any_fault_before_the_command_starts_is_named(mount, monkeypatch, sandbox):
    python_without("setsid", monkeypatch)
    assert "setsid" in mount("shell", "--sandbox", sandbox).refusal("shell_execute", command="true")


@linux
def test_an_older_landlock_still_confines_and_says_what_it_cannot(mount, project, monkeypatch):
    monkeypatch.setattr("seqthink_shell.sandbox.landlock.kernel_version", lambda: 4)
    flags = ("--sandbox", "landlock", "--network", "off", "--home", str(project / "state"))
    result = mount("shell", *flags).call("shell_execute", command="touch ~/file beside-the-state")
    assert (result.text.count("Permission denied"), "cannot add or remove" in result.notes) == (2, True)
    assert all(gap in report(*flags) for gap in (".git/hooks", "Docker", "UDP", "cannot add or remove"))


@posix
def test_doctor_names_the_sandbox_and_what_is_withheld(monkeypatch, sandbox):
    monkeypatch.setenv("MY_TOKEN", "hush")
    text = report("--sandbox", sandbox)
    assert f"sandbox: {sandbox}, with the network on" in text.lower()
    assert ("MY_TOKEN" in text, "hush" in text) == (True, False)


def test_doctor_without_a_sandbox_or_a_journal(home):
    assert "sandbox: off" in report("--sandbox", "off")
    assert "read-only" in report("--read-only")
    put(home / "seqthink/data/shell-journal.db", "not a database" * 100)
    assert "damaged" in findings("--sandbox", "off")[0].fix


def test_state_that_cannot_be_made_is_named(mount, home):
    shell = mount("shell", "--home", put(home / "file", "") / "state")
    assert "SEQTHINK_HOME" in shell.refusal("shell_execute", command="true")


def test_settings_that_cannot_hold_are_refused():
    with pytest.raises(SettingError, match="needs a sandbox"):
        PROGRAM.build(parse_command_line(PROGRAM, ["--sandbox", "off", "--network", "off"])[0])
    with pytest.raises(SettingError, match="without a value"):
        parse_command_line(PROGRAM, ["--pass-env", "A=b"])


@posix
def test_a_seatbelt_profile_has_deeper_rules_later_and_no_path_in_its_text():
    root, state = Path('/a") (allow default'), Path("/state")
    layout = Layout((root, state / "cache"), (state,), (root / ".git/config",), network=False)
    with Seatbelt().confine(Invocation(["sh"], root, {}), layout) as confined:
        _, _, profile, *parameters, _, program = confined.arguments
    rules = {
        parameter.partition("=")[2]: next(line for line in profile.splitlines() if f'"P{number}"' in line).split()[:2]
        for number, parameter in enumerate(parameters)
    }
    assert list(rules.items()) == [
        (str(root), ["(allow", "file-read-data"]),
        ("/state", ["(deny", "file-read-data"]),
        ("/state/cache", ["(allow", "file-read-data"]),
        (f"{root}/.git/config", ["(deny", "file-write*"]),
        (f"{root}/.git", ["(deny", "file-write-unlink"]),
    ]
    assert (program, str(root) in profile, '(remote ip "*:*")' in profile) == ("sh", False, True)


@pytest.mark.parametrize("flags", [(), ("--network", "off")])
def test_the_definitions_fit_their_budget(mount, flags):
    assert len(json.dumps(mount("shell", *flags).tools(), separators=(",", ":"))) <= 5500
