"""What holds for all four packages alike."""

import subprocess
import sys
import tomllib

import pytest

from tests.e2e.generated import program_of
from tests.e2e.jobs import REPOSITORY, SERVERS
from tests.harness import run_command


def test_there_is_one_version():
    files = [REPOSITORY / "pyproject.toml", *REPOSITORY.glob("packages/*/pyproject.toml")]
    declared = {tomllib.loads(file.read_text(encoding="utf-8"))["project"]["version"] for file in files}
    assert len(declared | {program_of(server).version for server in SERVERS}) == 1


def test_the_copies_of_the_build_hook_are_the_same():
    assert len({(REPOSITORY / f"packages/seqthink-{server}/hatch_build.py").read_bytes() for server in SERVERS}) == 1


@pytest.mark.parametrize("flag", ["--help", "--version"])
@pytest.mark.parametrize("server", SERVERS)
def test_help_and_version_import_nothing_heavy(server, flag):
    command = [sys.executable, "-X", "importtime", "-m", f"seqthink_{server}", flag]
    ended = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.split("|")[-1].strip() for line in ended.stderr.splitlines()}
    assert f"seqthink-{server}" in ended.stdout and "argparse" in imported
    assert not imported & {"mcp", "pydantic", "httpx", "lxml", "libcst", "tree_sitter", "uvicorn"}


def test_core_lists_its_tools_without_importing_what_answers_them():
    command = [sys.executable, "-X", "importtime", "-m", "seqthink_core", "tools"]
    ended = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.split("|")[-1].strip() for line in ended.stderr.splitlines()}
    assert "resume_thinking" in ended.stdout and "seqthink_core.tools.definitions" in imported
    assert not imported & {f"seqthink_core.{folder}" for folder in ("storage", "activity", "views", "recommend")}


def test_shell_serves_no_http_without_a_token():
    ended = run_command("shell", "--http", "0")
    assert (ended.returncode, "needs a bearer token" in ended.stderr) == (2, True)


@pytest.mark.parametrize(("server", "topic"), [("web", "search"), ("shell", "sandbox")])
def test_doctor_reports_what_a_server_depends_on(server, topic):
    assert f"  {topic}  " in run_command(server, "doctor").stdout
