"""Finds the commands that may have run a check without the record knowing. Nobody is sent back after one."""

import re
from collections.abc import Sequence

from seqthink_common.checks.reading import may_run_checks
from seqthink_common.checks.results import Kind
from seqthink_common.checks.steps import Step, split_steps
from seqthink_core.activity.runs import FORMATTER
from seqthink_core.records import Activity

_SHOWS_REMOTE_CHECKS = re.compile(r"\bgh (?:pr checks|run)\b|\bglab ci\b")
_DEFAULT_TASKS = ("make", "just", "task")
_SHELL_SCRIPTS = (".sh", ".bash", ".ps1")
_HINTS: dict[Kind, str] = {
    "tests": r"(?<!la)test|\bspecs?\b",
    "lint": r"lint",
    "types": r"type-?check",
    "build": r"build|compile",
    "other": r"check",
}
_WORDS_READ = 6
"""A program's name and its first arguments say what it does. Later ones are data."""


def shows_remote_checks(command: Activity) -> bool:
    return bool(_SHOWS_REMOTE_CHECKS.search(command.text))


def may_have_run_unseen(kind: Kind, commands: Sequence[Activity]) -> bool:
    """Whether a step that was not recognised has succeeded, and might be a newer check of this kind than any on record.

    `commands` come latest first.
    """
    for command in commands:
        if any(check.kind == kind for check in command.checks):
            return False
        if command.exit_code:
            continue
        recognised = {check.command for check in command.checks}
        for step in split_steps(command.text):
            if step.text in _DEFAULT_TASKS or (step.text not in recognised and _might_be(kind, step)):
                return True
    return False


def _might_be(kind: Kind, step: Step) -> bool:
    """Whether a step is a shell script, which could do anything, or has the check's name in it.

    >>> [_might_be("tests", step) for step in split_steps("cargo xtask test; ./all.sh; python seed.py; ls tests")]
    [True, True, False, False]
    """
    if step.program == "git" or not may_run_checks(step):
        return False
    if step.program.endswith(_SHELL_SCRIPTS):
        return True
    if FORMATTER.search(step.text):  # In `ruff format tests`, the check's name is only that of a folder.
        return False
    names = [word for word in step.words[:_WORDS_READ] if len(word.split()) == 1]
    return any(re.search(_HINTS[kind], name, re.IGNORECASE) for name in names)
