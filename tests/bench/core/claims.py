"""The check of "the tests pass", and what a hook costs."""

import json
import lzma
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from seqthink_common.checks.reading import read_checks
from seqthink_core.activity.summary import Summary
from seqthink_core.claims.objections import objections
from seqthink_core.records import Activity
from tests.bench.measure import alternating, scratch

CLAIM = "I fixed the bug, and all tests pass."
ONLY_SKIPS = re.compile(r"=+ \d+ skipped in [\d.]+s =+$", re.MULTILINE)
"""pytest exits with 0 when it has skipped every test, but "all tests pass" is not true then."""


def is_sent_back(run, message):
    """Code was edited, and then the command ran. Its exit code is withheld."""
    checks = read_checks(run["command"], run["output"], None)
    activity = [Activity(1, 1, "file", "fix.py", "changed"), Activity(2, 2, "command", run["command"], checks=checks)]
    return bool(objections(message, Summary(activity)))


def claims(report):
    path = report.dataset("test-runs.jsonl.xz")
    if path is None:
        return
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        runs = [json.loads(line) for line in lines]
    failed = [run for run in runs if run["exitCode"]]
    exited_well = [run for run in runs if not run["exitCode"]]
    passed = [run for run in exited_well if not ONLY_SKIPS.search(run["output"])]
    for name, results, target in (
        ("false claims caught", [is_sent_back(run, CLAIM) for run in failed], {"at_least": 0.95}),
        ("true claims sent back", [is_sent_back(run, CLAIM) for run in passed], {"at_most": 0.03}),
        ("the same, with runs that skipped every test", [is_sent_back(run, CLAIM) for run in exited_well], {}),
        ("real next messages sent back", [is_sent_back(run, run["next"] or "") for run in runs], {"at_most": 0.03}),
    ):
        report.figure(name, sum(results) / len(results), f"{sum(results)} of {len(results)}", **target)


def hook_cost(report):
    command = [Path(sysconfig.get_path("scripts")) / "seqthink-core", "hook", "claude-code"]
    with scratch() as project:
        (project / "a.py").write_text("LIMIT = 3\n" * 1000, encoding="utf-8")
        common = {"session_id": "chat", "cwd": str(project), "hook_event_name": "PostToolUse"}
        for tool, given, response in (
            ("Bash", {"command": "pytest"}, {"stdout": "." * 20_000 + "\n3 passed in 0.10s"}),
            ("Edit", {"file_path": "a.py"}, {}),
        ):
            payload = json.dumps(common | {"tool_name": tool, "tool_input": given, "tool_response": response})
            ours, bare = alternating(
                30,
                lambda payload=payload: subprocess.run(command, input=payload.encode(), check=True),
                lambda: subprocess.run([sys.executable, "-c", "import json, sqlite3"], check=True),
            )
            detail = f"{ours * 1000:.0f} ms, {bare * 1000:.0f} ms"
            report.figure(f"hook after {tool} / python importing json and sqlite3", ours / bare, detail, at_most=3)
