"""The protocol's own tools, against all four servers. `make conformance` installs them and runs this."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.e2e.installing import run
from tests.e2e.jobs import SERVERS, job_of
from tests.harness import GENERATIONS, HANDSHAKE, STATELESS, command_of
from tests.http_harness import HttpServer

HERE = Path(__file__).parent

# The other scenarios call tools, prompts and resources that only the suite's own sample server has.
_BOTH = ("tools-list", "resources-list", "prompts-list", "server-sse-multiple-streams", "dns-rebinding-protection")
SCENARIOS = {
    HANDSHAKE: (*_BOTH, "server-initialize", "server-session-lifecycle", "ping"),
    STATELESS: (*_BOTH, "server-stateless", "caching", "http-header-validation", "sep-2164-resource-not-found"),
}
NEED_A_SAMPLE_TOOL = ("sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400")

# The suite cannot send a token, which shell always asks for.
SERVE_WITHOUT_A_TOKEN = """
from dataclasses import replace
from seqthink_common.cli.main import run
from seqthink_{}.program import PROGRAM
run(replace(PROGRAM, always_needs_token=False))
"""


@pytest.mark.parametrize("generation", GENERATIONS)
@pytest.mark.parametrize("server", SERVERS)
def test_the_official_scenarios(server, generation, tmp_path):
    suite = HERE / "node_modules/@modelcontextprotocol/conformance/dist/index.js"
    with HttpServer([sys.executable, "-c", SERVE_WITHOUT_A_TOKEN.format(server)]) as serving:
        options = ["--url", serving.url, "--suite", "all", "--spec-version", generation, "--output-dir", tmp_path]
        ended = subprocess.run(["node", suite, "server", *options], capture_output=True, encoding="utf-8")
    reports = {
        re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", path.parent.name): json.loads(path.read_bytes())
        for path in tmp_path.glob("*/checks.json")
    }
    assert reports.keys() >= set(SCENARIOS[generation]), ended.stderr
    for scenario in SCENARIOS[generation]:
        checks = [check for check in reports[scenario] if check["id"] not in NEED_A_SAMPLE_TOOL]
        assert [check for check in checks if check["status"] in ("FAILURE", "WARNING")] == [], scenario
        assert any(check["status"] == "SUCCESS" for check in checks), scenario


@pytest.mark.parametrize("generation", GENERATIONS)
@pytest.mark.parametrize("server", SERVERS)
def test_the_typescript_client_calls_every_listed_tool(server, generation, project):
    with job_of(server, project) as job:
        command, *arguments = command_of(server, *job.flags)
        calls = [{"name": tool, "arguments": given} for tool, given, _ in job.calls]
        plan = {"command": command, "args": arguments, "stateless": generation == STATELESS, "calls": calls}
        seen = json.loads(run("node", HERE / "client.mjs", input=json.dumps(plan), env=None).stdout)
    assert seen["generation"] == generation
    assert {tool["name"] for tool in seen["tools"]} == {call["name"] for call in calls}
    job.check(seen["results"])
