"""Builds a session's activity in memory, for the rules that need no store."""

from seqthink_common.checks.reading import read_checks
from seqthink_core.activity.status import status_line
from seqthink_core.activity.summary import Summary
from seqthink_core.claims.objections import objections
from seqthink_core.records import Activity

GREEN = "3 passed in 0.10s"
RED = "FAILED tests/test_div.py::test_half - assert 0 == 0.5\n1 failed, 2 passed in 0.10s"


class Work:
    """Each step happens one second after the last, and returns the work, so that steps can be chained."""

    def __init__(self):
        self.activity = []
        self._contents = {}
        self.ask("Fix the division")

    def _add(self, kind, text, outcome="", **fields):
        number = len(self.activity) + 1
        self.activity.append(Activity(number, number, kind, text, outcome, **fields))
        return self

    def ask(self, request="Go on"):
        return self._add("request", request)

    def say(self, message):
        return self._add("message", message)

    def edit(self, path="calc.py", content=None, outcome="changed", **fields):
        """Without `content`, the file gets one that it never had. It starts as `original`."""
        earlier = self._contents.get(path, "original")
        digest = None if outcome == "deleted" else content or f"version {len(self.activity)}"
        self._contents[path] = digest
        return self._add("file", path, outcome, digest=digest, earlier_digest=earlier, **fields)

    def run(self, command, output="", exit_code=0, ending="finished", **fields):
        checks = read_checks(command, output, exit_code, ending=ending)
        outcome = f"exit code {exit_code}"
        return self._add("command", command, outcome, exit_code=exit_code, ending=ending, checks=checks, **fields)

    def green(self, command="pytest"):
        return self.run(command, GREEN)

    def red(self, command="pytest"):
        return self.run(command, RED, 1)

    @property
    def summary(self):
        return Summary(self.activity)

    @property
    def status(self):
        return status_line(self.summary)

    def objections(self, message):
        return {objection.kind: objection.facts for objection in objections(message, self.summary)}
