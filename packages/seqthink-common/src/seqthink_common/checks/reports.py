"""Finds what tools and wrappers reported in tidied output."""

import dataclasses
import re
from collections import Counter
from collections.abc import Sequence

from seqthink_common.checks.results import Check, Verdict, distinct_names
from seqthink_common.checks.tool import Tool
from seqthink_common.checks.wrappers import TASK_FAILED, TASK_PASSED, kind_of_hook, kind_of_task

_LONGEST_NAME = 200
_COUNT = re.compile(r"(?P<number>\d+)\s+(?P<word>[a-z]+)|(?P<key>[a-z]+(?: [a-z]+)?)=(?P<value>\d+)")
"""A count such as `3 passed` or `failures=1`."""
_COUNTED_AS = {
    **dict.fromkeys(("passed", "passing", "pass"), "passed"),
    **dict.fromkeys(("failed", "failing", "fail", "failure", "failures", "unexpected successes", "timed"), "failed"),
    **dict.fromkeys(("error", "errors", "exception", "exceptions"), "errors"),
    **dict.fromkeys(("skipped", "skip", "skips", "ignored", "pending", "todo"), "skipped"),
    **dict.fromkeys(("xfailed", "xpassed"), "fine"),
}

NO_START = re.compile(
    r"""^(?:ERROR:\ (?:file\ or\ directory\ )?not\ found
          | ERROR:\ usage:
          | \S+:\ (?:No\ module\ named|can't\ open\ file)
          | error:\ (?:Failed\ to\ spawn|Script\ not\ found|unexpected\ argument|no\ such\ command)
          | error:\ [Jj]ustfile\ does\ not\ contain\ recipe
          | task:\ Task\ "\S+"\ does\ not\ exist
          | g?make:\ \*\*\*\ No\ rule\ to\ make\ target\ \S+\ +Stop
          | go:\ (?:cannot\ find\ main\ module|go\.mod\ file\ not\ found))
      | \ Missing\ script:
      | (?<!--):\ (?:command\ )?not\ found$
      | :\ command\ not\ found:
      | cd:.*[Nn]o\ such\ file""",
    re.MULTILINE | re.VERBOSE,
)
"""A line which shows that a command named a program, a task, a path or an option that does not exist."""

BREAKDOWN = re.compile(
    r"""^(?:Traceback\ \(most\ recent\ call\ last\):
          | \w*(?:Syntax|Indentation|Import|ModuleNotFound|Reference)Error\b
          | INTERNALERROR>
          | error:\ could\ not\ compile
          | Error:\ Cannot\ find\ module
          | Oops!\ Something\ went\ wrong
          | go:\ updates\ to\ go\.mod\ needed
          | panic:\ test\ timed\ out
          | (?:Segmentation\ fault|Killed|Terminated)\b)""",
    re.MULTILINE | re.VERBOSE,
)
"""A line which shows that a tool did not get to its end."""


def summaries_of(tool: Tool, text: str) -> list[Check]:
    """One result for each run of `tool` that `text` has a summary of."""
    if not tool.summary:
        return []
    found = list(re.finditer(tool.summary, text, re.MULTILINE))
    if not found:
        return []
    if tool.adds_up:
        return [_result(tool, found, text)]
    results = []
    start = 0
    for summary in found:
        end = len(text) if summary is found[-1] else summary.end()
        results.append(_result(tool, [summary], text[start:end]))
        start = end
    return results


def without_summary(tool: Tool, text: str) -> Check | None:
    """What `text` says of a run whose summary is missing: that it failed, that it found no test, or nothing."""
    names, places, lines = _failures(tool, text)
    if lines:
        failed = len(names) if tool.kind == "tests" else lines
        result = dataclasses.replace(_blank(tool, "failed"), failed=failed, failing=names, failing_in=places)
        return dataclasses.replace(result, passed=_ticks(tool, text))
    if tool.last_line and re.search(tool.last_line, text, re.MULTILINE):
        return dataclasses.replace(_blank(tool, "passed"), passed=_ticks(tool, text))
    if tool.nothing and re.search(tool.nothing, text, re.MULTILINE):
        return _blank(tool, "empty")
    return None


def task_results(text: str) -> list[Check]:
    """What wrappers said of their tasks. The kind is `other` where a line names no task that is a check."""
    results = []
    verdicts: tuple[tuple[Verdict, Sequence[str]], ...] = (("failed", TASK_FAILED), ("passed", TASK_PASSED))
    for verdict, patterns in verdicts:
        for pattern in patterns:
            for line in re.finditer(pattern, text, re.MULTILINE):
                named = _groups(line)
                task = named.get("task") or named.get("hook", "")
                kind = kind_of_hook(task) if "hook" in named else kind_of_task(task)
                places = (named["place"],) if "place" in named else ()
                hooks = (task,) if "hook" in named and verdict == "failed" and kind != "tests" else ()
                results.append(Check(kind or "other", verdict, task=task, failing=hooks, failing_in=places))
    return results


def _blank(tool: Tool, verdict: Verdict) -> Check:
    return Check(tool.kind, verdict, tool=tool.name, languages=(tool.language,) if tool.language else ())


def _ticks(tool: Tool, text: str) -> int:
    return len(re.findall(tool.tick, text, re.MULTILINE)) if tool.tick else 0


def _result(tool: Tool, summaries: Sequence[re.Match[str]], text: str) -> Check:
    """The result of one run, from its summaries and from the failures that its output `text` reports."""
    counts: Counter[str] = Counter()
    for summary in summaries:
        counts.update(_counts_in(summary))
    failed = counts["failed"] + counts["errors"]
    passed = counts["passed"] or max(counts["total"] - failed - counts["skipped"], 0)
    # One package may pass, and the next not compile.
    rest = text[summaries[-1].end() :]
    broke_later = tool.adds_up and (BREAKDOWN.search(rest) or NO_START.search(rest))
    only_skipped = counts["skipped"] and not passed
    verdict: Verdict = "empty"
    if failed or counts["broken"] or broke_later:
        verdict = "failed"
    elif tool.kind != "tests" or passed or (counts["fine"] and not only_skipped):
        verdict = "passed"
    result = dataclasses.replace(_blank(tool, verdict), passed=passed, failed=failed, skipped=counts["skipped"])
    if verdict != "failed":
        return result
    names, places, _ = _failures(tool, text)
    return dataclasses.replace(result, passed=passed or _ticks(tool, text), failing=names, failing_in=places)


def _groups(match: re.Match[str]) -> dict[str, str]:
    """The groups that matched, without the numbers that tell alternatives apart."""
    return {name.rstrip("0123456789"): value for name, value in match.groupdict().items() if value}


def _counts_in(summary: re.Match[str]) -> Counter[str]:
    groups = _groups(summary)
    counts: Counter[str] = Counter()
    for phrase in _COUNT.finditer(groups.pop("counts", "")):
        meaning = _COUNTED_AS.get(phrase["word"] or phrase["key"], "other")
        counts[meaning] += int(phrase["number"] or phrase["value"])
    for name, value in groups.items():
        counts[name] += int(value) if value.isdecimal() else 1
    return counts


def _failures(tool: Tool, text: str) -> tuple[tuple[str, ...], tuple[str, ...], int]:
    """The failing tests, the places that have failures, and the number of lines that report them."""
    names, places, lines = [], [], 0
    if tool.failure:
        for line in re.finditer(tool.failure, text, re.MULTILINE):
            groups = _groups(line)
            lines += 1
            if "name" in groups:
                names.append(groups["name"][:_LONGEST_NAME])
            if "place" in groups:
                places.append(groups["place"])
    return distinct_names(names), distinct_names(places), lines
