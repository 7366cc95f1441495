"""Reads the checks out of a command, its output and its exit code.

The output comes first, because a pipe hides the exit code and some clients give none.
"""

import dataclasses
import re
from collections.abc import Sequence

from seqthink_common.checks.attribution import WrappedOutput, direct_results
from seqthink_common.checks.calls import Call, calls_in, launched_calls
from seqthink_common.checks.exits import settle
from seqthink_common.checks.output import tidy
from seqthink_common.checks.results import Check, Ending
from seqthink_common.checks.steps import Step, split_steps
from seqthink_common.checks.tool import Tool

_MOST_STEPS = 200
_SHOWS_FILES = frozenset({"cat", "tail", "head", "less", "grep", "egrep", "rg", "sed", "awk", "nl", "Get-Content"})
_RUNS_NO_CHECK = re.compile(
    r"""(?:git(?!\ (?:commit|push)\b)|gh|glab|ls|find|diff|wc|sort|curl|wget|jq|echo|printf|sleep|wait|rm|mv|cp
          |mkdir|touch|chmod|export|source|\.|set|which|pwd|true|test|\[+|done|fi|for|kubectl|pip\d?|seqthink-\w+
          |p?kill|killall|pgrep|ps|man|type|where(?:is)?|brew|apt(?:-get)?|uv\ (?:pip|tool)|tar|ln|du|stat|tree
        )(?:\ |$)""",
    re.VERBOSE,
)
_LOG_FILE = re.compile(r"\.(?:log|out|output|txt|jsonl?)$|/tmp/")
_LOOP = re.compile(r"\b(?:for|while) .*\bdo\b|\bxargs\b| (?:-r|--recursive|--workspaces) ", re.DOTALL)


def read_checks(
    command: str,
    output: str,
    exit_code: int | None = None,
    *,
    folder: str = "",
    root: str = "",
    ending: Ending = "finished",
) -> list[Check]:
    """The checks that `command` ran, in their order. Most commands run none.

    `folder` is where the command ran, relative to the project at `root`.

    >>> checks = read_checks("ruff check . && pytest -q | tail -1", "All checks passed!\\n1 failed, 2 passed in 0.1s")
    >>> [(check.kind, check.description) for check in checks]
    [('lint', 'passed'), ('tests', '1 failed, 2 passed')]
    """
    steps = split_steps(command, folder, root)[-_MOST_STEPS:]
    calls: list[Call] = []
    for step in steps:
        own_calls = calls_in(step, root)
        if not own_calls and may_run_checks(step) and step.program != "git":
            own_calls = launched_calls(step, root)
        calls.extend(own_calls)
    called = [call.step for call in calls]
    unknown_steps = [step for step in steps if step not in called and may_run_checks(step)]
    if not calls and not unknown_steps:
        return _replayed(steps, output)

    text = tidy(output)
    finished = _read_direct_calls(calls, text, may_repeat=bool(_LOOP.search(command)))
    tasks = [call for call in calls if call.tool is None]
    if tasks or unknown_steps:
        wrapped = WrappedOutput(text, _tools_of(calls))
        finished.extend(_read_tasks(tasks, unknown_steps, wrapped))
    finished.sort(key=lambda call: steps.index(call.step))
    return settle(finished, steps, text, exit_code, ending)


def all_passed(checks: Sequence[Check]) -> bool:
    """Whether the checks of a command include tests that ran and passed, and nothing that failed or went unseen."""
    ran = [check for check in checks if not check.is_replay]
    if any(check.verdict in ("failed", "unknown") for check in ran):
        return False
    return any(check.kind == "tests" and check.verdict == "passed" for check in ran)


def may_run_checks(step: Step) -> bool:
    """False for the programs that are known to start no check, such as `ls` and `pip`."""
    if step.program in _SHOWS_FILES or _RUNS_NO_CHECK.match(step.text):
        return False
    return not {"--collect-only", "--co", "--fixtures"}.intersection(step.words)


def _tools_of(calls: Sequence[Call]) -> list[Tool]:
    return list(dict.fromkeys(call.tool for call in calls if call.tool))


def _read_direct_calls(calls: Sequence[Call], text: str, *, may_repeat: bool) -> list[Call]:
    finished = []
    for tool in _tools_of(calls):
        own_calls = [call for call in calls if call.tool is tool]
        results = direct_results(tool, own_calls, text, may_repeat=may_repeat)
        for call, result in zip(own_calls, results, strict=True):
            finished.append(dataclasses.replace(call, check=result))
    return finished


def _read_tasks(tasks: Sequence[Call], unknown_steps: Sequence[Step], output: WrappedOutput) -> list[Call]:
    """The result of each task, and of the checks that the output shows though no task's name promised them."""
    finished = []
    counted_kinds = set()
    for call in tasks:
        check = output.result(call.check)
        if check.kind in counted_kinds:  # Two tasks of one kind share a verdict, and the first has the counts.
            check = dataclasses.replace(check, passed=0, failed=0, skipped=0)
        counted_kinds.add(check.kind)
        finished.append(dataclasses.replace(call, check=check))

    # What no task promised is put down to the step that most likely ran it.
    if tasks:
        host = next((call for call in tasks if call.check.kind == "other"), tasks[-1])
    else:
        step = unknown_steps[-1]
        host = Call(step, Check("other", "unknown", command=step.text, folder=step.folder))
    shown_kinds = output.reported_kinds
    if tasks:  # A task of checks may say no more of one than that it is starting it.
        shown_kinds += output.started_kinds
    for kind in dict.fromkeys(shown_kinds):
        if kind not in counted_kinds:
            check = output.result(dataclasses.replace(host.check, kind=kind))
            finished.append(Call(host.step, check, is_implied=True))

    if output.has_unnamed_failure:
        _blame_a_task(finished)
    return finished


def _blame_a_task(calls: list[Call]) -> None:
    """A wrapper stops at the task that fails. Mark the first that has not passed as failed, or else the last."""
    named = [call for call in calls if not call.is_implied]
    if not named:
        return
    culprit = next((call for call in named if call.check.verdict != "passed"), named[-1])
    failed = dataclasses.replace(culprit.check, verdict="failed")
    calls[calls.index(culprit)] = dataclasses.replace(culprit, check=failed)


def _replayed(steps: Sequence[Step], output: str) -> list[Check]:
    """The results in a file that a command only showed, as `tail test.log` does."""
    for step in steps:
        if step.program in _SHOWS_FILES and _LOG_FILE.search(step.words[-1]):
            shown = WrappedOutput(tidy(output))
            replay = Check("other", "unknown", command=step.text, log=step.words[-1], is_replay=True)
            return [shown.result(dataclasses.replace(replay, kind=kind)) for kind in shown.reported_kinds]
    return []
