"""Settles what the output left open, from the exit code and the shape of the command line."""

import dataclasses
import itertools
import re
from collections.abc import Sequence

from seqthink_common.checks.calls import Call
from seqthink_common.checks.reports import BREAKDOWN, NO_START
from seqthink_common.checks.results import Check, Ending, Verdict
from seqthink_common.checks.steps import Step
from seqthink_common.checks.wrappers import ECHOED_COMMAND, TASK_MENDED

_SELDOM_FAILS = frozenset({"echo", "printf", "export", "source", ".", "set", "true", "sleep", "mkdir", "touch", "done"})
_SEARCHES = frozenset({"grep", "egrep", "rg", "Select-String", "findstr"})
_KEEPS_THE_END = frozenset({"tail", "tee", "cat"})
_PRINTED_EXIT_CODE = re.compile(r"(?P<label>.*?)\$(?:\?|\{PIPESTATUS\[0\]\}|LASTEXITCODE)")
_DEFAULT_LINES = 10
_BLANK_LINES_AT_THE_ENDS = 2
"""Cargo sets its summary between blank lines, which a client strips from the output."""


def settle(
    calls: Sequence[Call], steps: Sequence[Step], text: str, exit_code: int | None, ending: Ending
) -> list[Check]:
    """The final result of each call, which so far has only what the output `text` says.

    Calls that were never reached, because an earlier step of an `&&` chain failed, are left out.
    """
    codes = _exit_codes(calls, steps, text, exit_code if ending == "finished" else None)
    checks: list[Check] = []
    stopped_at: Step | None = None
    for call in calls:
        if stopped_at and _is_chained(steps, stopped_at, call.step) and not _was_reached(call, checks):
            continue
        code = codes.get(steps.index(call.step))
        siblings = [other for other in calls if other.step is call.step]
        verdict = _verdict(call, siblings, text, code, ending)
        if ending != "finished" and call.step is steps[-1]:
            verdict = _cut_short(call, verdict, ending)
        if verdict == "failed" and not call.step.filters and stopped_at is None:
            stopped_at = call.step
        # A task such as `make check` is not listed as failing beside the part of it that failed.
        is_explained = call.check.kind == "other" and verdict != "passed" and _has_failed_part(siblings)
        if not is_explained and not (call.is_implied and verdict == "unknown"):
            checks.append(_settled(call, verdict, text))
    return checks


def _settled(call: Call, verdict: Verdict, text: str) -> Check:
    return dataclasses.replace(
        call.check,
        verdict=verdict,
        log=_log_of(call.step),
        is_undercounted=_is_undercounted(call),
        did_not_start=verdict == "failed" and not call.check.has_findings and bool(NO_START.search(text)),
    )


def _is_chained(steps: Sequence[Step], first: Step, last: Step) -> bool:
    """Whether `last` runs only if `first` succeeds."""
    between = steps[steps.index(first) : steps.index(last)]
    return bool(between) and all(step.joined_by == "&&" for step in between)


def _was_reached(call: Call, earlier: Sequence[Check]) -> bool:
    """Whether the output has a result for `call`, other than one that it shares with an earlier call of its kind."""
    return call.check.verdict != "unknown" and all(check.kind != call.check.kind for check in earlier)


def _has_failed_part(calls: Sequence[Call]) -> bool:
    return any(call.check.verdict == "failed" and call.check.kind != "other" for call in calls)


def _exit_codes(calls: Sequence[Call], steps: Sequence[Step], text: str, exit_code: int | None) -> dict[int, int]:
    """The exit codes that can be told, by the step's place in the command."""
    sees_pipes = any("pipefail" in step.words for step in steps)
    codes: dict[int, int] = {}
    if exit_code is not None:
        codes.update(_codes_in_chain(calls, steps, exit_code, sees_pipes=sees_pipes))
    for index, (previous, step) in enumerate(itertools.pairwise(steps), start=1):
        echoed_code = _code_shown_by_echo(step, previous.joined_by, text)
        if echoed_code is not None:
            sees_pipe = sees_pipes or "PIPESTATUS" in step.text
            codes.update(_codes_in_chain(calls, steps[:index], echoed_code, sees_pipes=sees_pipe))
    # A step with a result of its own was reached, so those that it depends on succeeded.
    for call in calls:
        is_only_one = sum(other.check.kind == call.check.kind for other in calls) == 1
        if call.check.verdict != "unknown" and is_only_one and not call.is_implied:
            for index, step in enumerate(steps):
                if not step.filters and _is_chained(steps, step, call.step):
                    codes.setdefault(index, 0)
    return codes


def _code_shown_by_echo(step: Step, operator_before: str, text: str) -> int | None:
    """The exit code of what came before `step`, as told by `; echo "exit: $?"`, `&& echo OK` or `|| echo BAD`."""
    if step.program != "echo":
        return None
    words = " ".join(step.words[1:])
    printed = _PRINTED_EXIT_CODE.match(words)
    if printed:
        line = re.search(rf"^{re.escape(printed['label'])}(\d+)\b", text, re.MULTILINE)
        return int(line[1]) if line else None
    # A blank line or a rule may have been printed by anything.
    if any(map(str.isalnum, words)) and words in text.splitlines():
        return {"&&": 0, "||": 1}.get(operator_before)
    return None


def _codes_in_chain(calls: Sequence[Call], steps: Sequence[Step], code: int, *, sees_pipes: bool) -> dict[int, int]:
    """What `code`, with which `steps` ended, says about the steps of their last `&&` chain."""
    start = len(steps) - 1
    while start > 0 and steps[start - 1].joined_by == "&&":
        start -= 1
    if steps[-1].joined_by == "&" or (start > 0 and steps[start - 1].joined_by == "||"):
        return {}
    chain = range(start, len(steps))
    visible = [index for index in chain if sees_pipes or not steps[index].filters]
    if code == 0:
        return dict.fromkeys(visible, 0)

    for index in visible:
        if any(call.step is steps[index] and call.check.verdict == "failed" for call in calls):
            return {index: code}
    # No output shows a failure, so the code is put down to a step only if no other could have failed.
    suspects: list[int] = []
    for index in chain:
        step = steps[index]
        if any(call.step is step and call.check.verdict != "unknown" for call in calls):
            suspects = []  # This step was reached.
        is_searched = any(words[0] in _SEARCHES for words in step.filters)
        if is_searched or (index in visible and step.program not in _SELDOM_FAILS):
            suspects.append(index)
    if len(suspects) == 1 and suspects[0] in visible:
        return {suspects[0]: code}
    return {}


def _verdict(call: Call, siblings: Sequence[Call], text: str, code: int | None, ending: Ending) -> Verdict:
    """How a call ended. `siblings` are all the calls of the same step, and `code` is that step's exit code."""
    verdict = call.check.verdict
    if code == 0:
        return _verdict_after_success(call.check)
    if code is not None:
        return _verdict_after_failure(call, siblings, text)
    if verdict == "passed" and call.check.kind == "tests" and _may_hide_failures(call, text):
        return "unknown"
    if verdict == "empty" and _may_hide_earlier_packages(call, text):
        # These runners end with a word of any failure. Only a filter by name makes it likely that nothing ran.
        return "unknown" if call.check.selection else "passed"
    if verdict != "unknown" or call.is_implied:
        return verdict
    # A task fails with any check that it holds, as `npm test` does with the linter that it runs first.
    if _has_failed_part([other for other in siblings if other.is_implied]):
        return "failed"
    if BREAKDOWN.search(text) or NO_START.search(text):
        return "failed"
    was_watched = ending == "finished" and call.step.joined_by != "&" and not call.step.log
    if was_watched and not _has_failed_part(siblings) and _silence_is_a_pass(call, text):
        return "passed"
    return "unknown"


def _verdict_after_success(check: Check) -> Verdict:
    """A linter that exits with 0 has only warned. But a task can swallow its tests' failure, and gofmt never fails."""
    if check.verdict != "unknown" and (check.kind == "tests" or check.tool == "gofmt"):
        return check.verdict
    return "passed"


def _verdict_after_failure(call: Call, siblings: Sequence[Call], text: str) -> Verdict:
    """The verdict of one of the calls of a step whose exit code was not 0."""
    verdict = call.check.verdict
    if verdict == "empty" or call.is_implied:
        return verdict
    has_several_tasks = sum(not other.is_implied for other in siblings) > 1
    if _has_failed_part(siblings) and (verdict == "passed" or has_several_tasks):
        return verdict  # The exit code is that of another check.
    if verdict != "failed" and TASK_MENDED.search(text):
        return "unknown"
    return "failed"


def _cut_short(call: Call, verdict: Verdict, ending: Ending) -> Verdict:
    """The verdict of a command's last step, which has not come to its end."""
    if ending == "interrupted":
        return "failed" if verdict != "unknown" else verdict
    is_complete = call.tool is not None and not call.tool.adds_up
    return verdict if verdict == "failed" or is_complete else "unknown"


def _is_undercounted(call: Call) -> bool:
    if call.check.kind != "tests":
        return False
    if "go" in call.check.languages:  # Subtests are not counted, and without -v no passing test is.
        return True
    if call.tool is None:  # A wrapper may hide the output of a task that passed.
        return True
    return call.tool.adds_up and bool(call.step.filters)


def _may_hide_failures(call: Call, text: str) -> bool:
    """Whether `head` cut off a run that reports package by package."""
    if call.tool and not call.tool.adds_up:
        return False
    return _was_cut_by("head", call.step, text)


def _may_hide_earlier_packages(call: Call, text: str) -> bool:
    """Whether `tail` kept only the last packages of a run, such as Cargo's doc tests, of which there may be none."""
    if call.check.tool == "cargo test":
        return _was_cut_by("tail", call.step, text, lost_lines=_BLANK_LINES_AT_THE_ENDS)
    return call.check.tool == "go test" and _was_cut_by("tail", call.step, text)


def _was_cut_by(program: str, step: Step, text: str, *, lost_lines: int = 0) -> bool:
    """Whether a step's output went through `head` or `tail`, and has as many lines as that lets through."""
    for words in step.filters:
        if words[0] == program:
            number = re.search(r"\d+", " ".join(words))
            limit = int(number[0]) if number else _DEFAULT_LINES
            return text.count("\n") + 1 + lost_lines >= limit
    return False


def _silence_is_a_pass(call: Call, text: str) -> bool:
    """Whether a failure would have shown in the output, in which none was found."""
    for words in call.step.filters:
        if words[0] in _SEARCHES:
            looks_for_failures = re.search("fail" if call.check.kind == "tests" else "error", " ".join(words), re.I)
            if "-v" in words:  # It took out the lines that say all is well, and none is left.
                return not looks_for_failures and not text.strip()
            if "-c" in words:
                return bool(looks_for_failures) and text.strip() == "0"
            return bool(looks_for_failures) and "-q" not in words
        if words[0] == "wc":
            return call.check.kind != "tests" and text.strip() == "0"
        if words[0] != "head" and words[0] not in _KEEPS_THE_END:
            return False
    if call.tool:
        return call.tool.is_quiet
    is_end_seen = all(words[0] in _KEEPS_THE_END for words in call.step.filters)
    if call.wrapper and call.wrapper.says_when_it_fails and is_end_seen and text.strip():
        return True
    return call.check.kind != "tests" and not ECHOED_COMMAND.sub("", text).strip()


def _log_of(step: Step) -> str:
    for words in step.filters:
        if words[0] == "tee" and words[1:]:
            return words[-1]
    return step.log
