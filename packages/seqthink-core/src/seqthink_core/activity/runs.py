"""Recognises a test run by its output, since a pipe hides the exit code and some clients give none."""

import re
from collections import Counter

from seqthink_common.text import shorten
from seqthink_core.activity.runners import RUNNERS, Runner
from seqthink_core.records import RunResult

_READ_CHARACTERS = 200_000
_LONGEST_LINE = 500
_MOST_NAMED = 50
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_COUNT = re.compile(r"(?P<number>\d+)\s+(?P<word>[a-z]+)|(?P<key>[a-z]+(?: [a-z]+)?)=(?P<value>\d+)")
_MEANINGS = {
    **dict.fromkeys(("passed", "passing"), "passed"),
    **dict.fromkeys(("failed", "failing", "failure", "failures", "unexpected successes"), "failed"),
    **dict.fromkeys(("error", "errors", "exception", "exceptions"), "errors"),
    **dict.fromkeys(("skipped", "ignored", "pending", "todo"), "skipped"),
}
_VIEWERS = re.compile(r"(?:cat|tail|head|less|grep|egrep|rg|sed|awk|nl|git|gh|ls|find|diff|wc|cd|sort|curl)\b")
_STARTS_TESTS = re.compile(
    r"""(?:\w+=\S*\s+|(?:time|env|timeout\s+\S+|npx|bunx|xvfb-run|(?:uv|poetry|pipenv|pdm|hatch|coverage)\s+run
           |(?:pnpm|yarn|bundle)(?:\s+exec)?|(?:ba)?sh|\S*python[\d.]*|node)\s+(?:-\S+\s+)*)*
        (?:\S*/)?
        (?:py\.?test|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|(?:run_?tests?|test_\w+|\w+_test|tests?)\.\w+
          |(?<=/)test|(?:npm|pnpm|yarn|bun|deno)\s+(?:run\s+)?t(?:est\S*)?
          |(?:go|cargo|dotnet|swift|mix|make|just|bazel|mvnw?|gradlew?|manage\.py|django|django-admin)
           \s(?:\S+\s+){0,6}?(?:\S*:)?(?:tests?|nextest|check|verify)
          |--test)(?![\w./-])""",
    re.VERBOSE,
)
_RUNS_NOTHING = re.compile(
    r"\s(?:--version|--help|-h|--collect-only|--co|--list\w*|--no-run|-DskipTests)\b|cargo check"
)
_BREAKDOWN = re.compile(
    r"^(?:Traceback \(most recent call last\):|\w*(?:Syntax|Indentation|Import|ModuleNotFound)Error\b|INTERNALERROR>"
    r"|ERROR: (?:file or directory )?not found|ERROR: usage:|error(?:\[E\d+\])?: could not compile|npm (?:ERR!|error)"
    r"|(?:\[\w+\] )?BUILD FAIL(?:ED|URE)|make(?:\[\d+\])?: \*\*\*|\S+: No module named |\S+: can't open file )"
    r"|: (?:command )?not found$",
    re.MULTILINE,
)


def read_run(command: str, output: str, exit_code: int | None) -> RunResult | None:
    """None when the command was no test run."""
    parts = [part.strip("( \t") for part in re.split(r"&&|\|\|?|[;\n]", _without_documents(command)[:4000])]
    if all(_VIEWERS.match(part) for part in parts if part):  # Old output, shown again.
        return None
    if any(_STARTS_TESTS.match(part) and re.search(r" --(?:fixtures|collect-only|co)\b", part) for part in parts[-1:]):
        return None
    lines = _COLOUR.sub("", output[-_READ_CHARACTERS:]).splitlines()
    text = "\n".join(line[:_LONGEST_LINE].rstrip() for line in lines)
    reports = [report for runner in RUNNERS if (report := _report_of(runner, text))]
    if reports:
        return max(reports, key=lambda report: report[0])[1]
    if not any(_STARTS_TESTS.match(part) and not _RUNS_NOTHING.search(part) for part in parts):
        return None
    # The summary may have been cut off, as by `head`.
    failing = [name for runner in RUNNERS if runner.name != "Mocha" for name in _failing(runner, text)]
    if exit_code or failing or (exit_code is None and _BREAKDOWN.search(text)) or _BREAKDOWN.search(text[-600:]):
        return RunResult("failed", failed=len(failing), failing=failing)
    return RunResult("unknown")


def _without_documents(command: str) -> str:
    """The lines of a here-document are a file's content, not commands."""
    return re.sub(r"""<<-?\s*['"]?(\w+)['"]?(.*\n)(?s:.*?)^\s*\1$""", r"\2", command[:100_000], flags=re.MULTILINE)


def _report_of(runner: Runner, text: str) -> tuple[int, RunResult] | None:
    """With the place of its last summary, since a runner's own tests print summaries of other runs."""
    summaries = list(re.finditer(runner.summary, text, re.MULTILINE))
    if not summaries:
        return None
    counts: Counter[str] = Counter()
    for summary in summaries if runner.adds_up else summaries[-1:]:
        counts.update(_counts_in(summary))
    failed = counts["failed"] + counts["errors"]
    passed = counts["passed"] or max(counts["total"] - failed - counts["skipped"], 0)
    # One package may pass, and the next not compile.
    is_broken = counts["broken"] or (runner.adds_up and _BREAKDOWN.search(text, summaries[-1].end()))
    if failed or is_broken:
        result = RunResult("failed", passed, failed, counts["skipped"], _failing(runner, text))
    else:
        ran_any = passed or counts["skipped"] or runner.name == "Gradle" or "xfailed" in summaries[-1][0]
        result = RunResult("passed" if ran_any else "empty", passed, 0, counts["skipped"])
    return summaries[-1].end(), result


def _counts_in(summary: re.Match[str]) -> Counter[str]:
    groups = {name: value for name, value in summary.groupdict().items() if value}
    counts: Counter[str] = Counter()
    for phrase in _COUNT.finditer(groups.pop("counts", "")):
        counts[_MEANINGS.get(phrase["word"] or phrase["key"], "other")] += int(phrase["number"] or phrase["value"])
    for name, value in groups.items():
        counts[name] += int(value) if value.isdecimal() else 1
    return counts


def _failing(runner: Runner, text: str) -> list[str]:
    names = (next(filter(None, found.groups())) for found in re.finditer(runner.failure, text, re.MULTILINE))
    return list(dict.fromkeys(shorten(name, 200) for name in names))[:_MOST_NAMED]
