import contextlib
import os
import re

import hypothesis
import pytest

from tests.harness import Mounted, Wire, command_of

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(hypothesis.HealthCheck)
)
hypothesis.settings.load_profile("seeded")

_USER_SETTINGS = re.compile(
    r"(SEQTHINK|XDG|BRAVE|EXA|GOOGLE|TAVILY|SEARXNG|THOUGHTS?|GIT|CODEX|CLAUDE)_.*|.*_PROXY"
    r"|MAX_HISTORY_SIZE|DISABLE_THOUGHT_LOGGING|NO_COLOR|FORCE_COLOR",
    re.IGNORECASE,
)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A home folder of the test's own, and none of the user's settings. Our state is under `home / "seqthink"`."""
    folder = tmp_path_factory.mktemp("home")
    for name in filter(_USER_SETTINGS.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("APPDATA", str(folder / "AppData" / "Roaming"))
    monkeypatch.setenv("LOCALAPPDATA", str(folder / "AppData" / "Local"))
    monkeypatch.setenv("SEQTHINK_HOME", str(folder / "seqthink"))
    return folder


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty folder that is the working directory, and so the default root."""
    folder = tmp_path.resolve() / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def cleanup(home, project):
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def mount(cleanup):
    """`mount("core", "--profile", "tools")` runs a server in this process."""
    return lambda server, *flags, **options: cleanup.enter_context(Mounted(server, *flags, **options))


@pytest.fixture
def spawn(cleanup):
    """`spawn("core", "--profile", "tools", generation=..., env=...)` runs a server as a process."""
    return lambda server, *flags, **options: cleanup.enter_context(Wire(command_of(server, *flags), **options))
