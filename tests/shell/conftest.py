import os
import sys

import pytest

from seqthink_shell.processes import process

SANDBOXES = {"linux": ["bubblewrap", "landlock"], "darwin": ["seatbelt"]}.get(sys.platform, [])


@pytest.fixture(autouse=True)
def _no_login_shell(monkeypatch):
    """The system's profile can take a second to run."""
    monkeypatch.setenv("SHELL", "/usr/bin/true")


@pytest.fixture
def shell(mount):
    """For the file tools, and for what commands do in any sandbox or none."""
    return mount("shell", "--sandbox", "off")


@pytest.fixture(params=SANDBOXES)
def sandbox(request):
    return request.param


@pytest.fixture(params=[*SANDBOXES, "off"])
def any_sandbox(request):
    return request.param


@pytest.fixture(autouse=True)
def _measured_supervisor(monkeypatch):
    """Coverage starts from `site`, which the supervisor goes without for speed."""
    if "COVERAGE_PROCESS_CONFIG" in os.environ:
        monkeypatch.setattr(process, "SUPERVISOR", [sys.executable, "-I", "-m", "seqthink_shell.processes.supervisor"])
