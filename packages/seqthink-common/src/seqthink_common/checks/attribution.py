"""Shares out one command's output among the checks that it started."""

import dataclasses
from collections.abc import Sequence

from seqthink_common.checks.calls import TOOLS, Call, calls_in
from seqthink_common.checks.output import Stream, split_streams
from seqthink_common.checks.reports import summaries_of, task_results, without_summary
from seqthink_common.checks.results import Check, Kind, Language, combine, distinct_names
from seqthink_common.checks.steps import split_steps
from seqthink_common.checks.tool import Tool
from seqthink_common.checks.wrappers import ECHOED_COMMAND, kind_of_task

_UNMISTAKABLE = frozenset(
    {"pytest", "unittest", "Vitest", "bun test", "cargo test", "Surefire", "Gradle's tests"}
    | {"golangci-lint", "ruff", "ESLint", "mypy", "tsc"}
)
"""The tools whose lines about a single failure, or about finding no test, are like no other tool's."""


def with_result(check: Check, results: Sequence[Check]) -> Check:
    """`check`, which says what was asked for, with the sum of `results`. It stays as it is if there are none."""
    if not results:
        return check
    total = combine(results)
    return dataclasses.replace(
        check,
        verdict=total.verdict,
        passed=total.passed,
        failed=total.failed,
        skipped=total.skipped,
        failing=total.failing,
        failing_in=total.failing_in,
        languages=tuple(dict.fromkeys(check.languages + total.languages)),
    )


def direct_results(tool: Tool, calls: Sequence[Call], text: str, *, may_repeat: bool) -> list[Check]:
    """The result of each of `calls`, which all call `tool` directly.

    `may_repeat` says that one call may have run several times, as in a loop.
    """
    summaries = summaries_of(tool, text)
    if not summaries:
        for stream in split_streams(text)[1:]:
            summaries.extend(summaries_of(tool, stream.text))
            may_repeat = True
    if not summaries:
        partial = without_summary(tool, text)
        return [with_result(call.check, [partial] if partial else []) for call in calls]

    if tool.adds_up or may_repeat:
        # There is no telling which call a line came from. All share the verdict, and the first has the counts.
        total = combine(summaries)
        uncounted = dataclasses.replace(total, passed=0, failed=0, skipped=0)
        return [with_result(call.check, [total if call is calls[0] else uncounted]) for call in calls]
    # Summaries beyond one for each call come from runs that the tests themselves started.
    summaries = summaries[-len(calls) :]
    return [with_result(call.check, summaries[index : index + 1]) for index, call in enumerate(calls)]


class WrappedOutput:
    """The output of tasks and scripts, in which any tool may have reported."""

    def __init__(self, text: str, called_directly: Sequence[Tool] = ()) -> None:
        """The reports of tools that the command also `called_directly` are left to those calls."""
        self._streams = split_streams(text)
        self._tools = [tool for tool in TOOLS if tool not in called_directly]
        self._tasks = task_results(text)
        self._summaries: list[Check] = []
        self._echoed: list[Call] = []
        for stream in self._streams:
            self._summaries.extend(self._summaries_in(stream))
            for command in distinct_names(ECHOED_COMMAND.findall(stream.text)):
                for step in split_steps(command):
                    self._echoed.extend(calls_in(step))

    def _summaries_in(self, stream: Stream) -> list[Check]:
        summaries = []
        for tool in self._tools:
            for summary in summaries_of(tool, stream.text):
                if summary.verdict == "failed" and stream.package:
                    summary = dataclasses.replace(summary, failing_in=(stream.package,))
                summaries.append(summary)
        # gotestsum repeats some of the lines of `go test`, and a pretty `tsc` ends as ruff does.
        for repeater, repeated in (("gotestsum", "go test"), ("tsc", "ruff"), ("Biome", "ruff")):
            if any(summary.tool == repeater for summary in summaries):
                summaries = [summary for summary in summaries if summary.tool != repeated]
        return summaries

    @property
    def reported_kinds(self) -> list[Kind]:
        """The kinds of check of which a tool or a wrapper gave a result."""
        kinds = [result.kind for result in self._summaries + self._tasks]
        return [kind for kind in dict.fromkeys(kinds) if kind != "other"]

    @property
    def started_kinds(self) -> list[Kind]:
        """The kinds of check that a wrapper said it was starting."""
        kinds = [call.check.kind for call in self._echoed]
        for stream in self._streams:
            kinds.append(kind_of_task(stream.task) or "other")
        return [kind for kind in dict.fromkeys(kinds) if kind != "other"]

    @property
    def has_unnamed_failure(self) -> bool:
        """Whether a wrapper reported a failure, and nothing says which kind of check it was."""
        failed_kinds = {result.kind for result in self._summaries + self._tasks if result.verdict == "failed"}
        return failed_kinds == {"other"}

    @property
    def has_failure(self) -> bool:
        return any(result.verdict == "failed" for result in self._summaries + self._tasks)

    @property
    def ends_well(self) -> bool:
        """Whether a wrapper reported that all its tasks passed."""
        is_praised = any(result.verdict == "passed" and not result.task for result in self._tasks)
        return is_praised and not self.has_failure

    def result(self, check: Check) -> Check:
        """`check`, with what the output says about its kind."""
        check = dataclasses.replace(check, languages=check.languages or self._languages(check.kind))
        results = [summary for summary in self._summaries if summary.kind == check.kind]
        if not results:
            results = self._without_summaries(check)
        for task in self._tasks:
            # A wrapper's word that all went well adds nothing to a runner's word that it found no test.
            if task.kind == check.kind != "other" and (task.verdict == "failed" or not results):
                results.append(task)
        if results or not self.ends_well:
            return with_result(check, results)
        return dataclasses.replace(check, verdict="passed")

    def _languages(self, kind: Kind) -> tuple[Language, ...]:
        languages: list[Language] = []
        for call in self._echoed:
            if call.check.kind == kind:
                languages.extend(call.check.languages)
        return tuple(dict.fromkeys(languages))

    def _without_summaries(self, check: Check) -> list[Check]:
        """Single lines are too alike to identify a tool, so only the tools that are likely to have run are tried."""
        echoed = [call.tool for call in self._echoed if call.tool and call.tool.kind == check.kind]
        likely = echoed or [tool for tool in self._tools if tool.kind == check.kind and tool.name in _UNMISTAKABLE]
        results = []
        for stream in self._streams:
            for tool in dict.fromkeys(likely):
                result = without_summary(tool, stream.text)
                if result:
                    results.append(result)
        return results
