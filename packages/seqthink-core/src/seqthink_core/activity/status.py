"""The line that tells the user, at the end of a turn, where the checks stand."""

import posixpath
from collections.abc import Sequence

from seqthink_common.checks.coverage import is_code
from seqthink_common.text import inert, one_line, plural, shorten
from seqthink_core.activity.standing import STATE_WORDS, Standing
from seqthink_core.activity.summary import Summary

LONGEST_STATUS = 240
_NAME_LENGTHS = (60, 30, 12)
"""Names are cut ever shorter until the line fits."""


def status_line(summary: Summary) -> str | None:
    """As in `seqthink: 3 files changed · tests passed (41) · lint out of date (app.py)`.

    None if the latest turn changed no code.
    """
    changed = summary.changed_this_turn
    if not any(map(is_code, changed)):
        return None
    line = ""
    for name_length in _NAME_LENGTHS:
        parts = [f"{plural(len(changed), 'file')} changed"]
        for standing in summary.checks.standings:
            parts.extend(_phrases(standing, summary.turn_start, name_length))
        line = inert("seqthink: " + " · ".join(parts))
        if len(line) <= LONGEST_STATUS:
            break
    return shorten(line, LONGEST_STATUS)


def _phrases(standing: Standing, turn_start: float, name_length: int) -> list[str]:
    """What is said of one kind of check. Tests that were silenced in this turn get a phrase of their own."""
    subject = "checks" if standing.kind == "other" else standing.kind
    phrase = f"{subject} {STATE_WORDS[standing.state]}"
    if standing.state == "failed":
        names = [failure.label for failure in standing.open_failures if failure.label]
        phrase += _in_brackets(names, name_length)
        if standing.outdated_by and not standing.current_runs:  # The failure may have been mended.
            phrase += ", not run since the last edit"
    elif standing.state == "outdated":
        phrase += _in_brackets(standing.outdated_by, name_length)
    elif standing.state == "empty":
        phrase += " (the run had none)"
    elif standing.state == "passed" and standing.kind == "tests":
        phrase += _extent_of_pass(standing, name_length)
    if standing.state == "passed" and standing.kind in ("tests", "lint") and standing.never_covered:
        phrase += f", none for {_first_of(standing.never_covered, name_length)}"

    silenced = [failure.label for failure in standing.silenced_since(turn_start)]
    if not silenced:
        return [phrase]
    return [phrase, f"{plural(len(silenced), 'failing test')} skipped or deleted{_in_brackets(silenced, name_length)}"]


def _extent_of_pass(standing: Standing, name_length: int) -> str:
    """How many tests passed, and to what they were limited if no run had them all."""
    checks = [run.check for run in standing.widest_passes]
    text = ""
    passed = sum(check.passed for check in checks)
    if passed:
        text += f" ({passed:,})"
    if standing.has_passed_in_part:
        limits: list[str] = []
        for check in checks:
            limits.extend([check.selection] if check.selection else check.targets)
        text += f" for {_first_of(limits, name_length)}"
    return text


def _in_brackets(names: Sequence[str], name_length: int) -> str:
    return f" ({_first_of(names, name_length)})" if names else ""


def _first_of(names: Sequence[str], name_length: int) -> str:
    """The first name without its folders, and how many more there are.

    >>> _first_of(["tests/test_tax.py::test_rate", "tests/test_tax.py::test_zero"], 60)
    'test_tax.py::test_rate +1'
    """
    path, separator, rest = names[0].partition("::")
    if " " not in path:  # Otherwise it is a test's title, in which a slash is no folder.
        path = posixpath.basename(path)
    first = one_line(path + separator + rest, name_length)
    others = len(set(names)) - 1
    return f"{first} +{others}" if others else first
