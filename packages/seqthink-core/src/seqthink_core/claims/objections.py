"""Decides whether the record contradicts a message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from seqthink_common.checks.coverage import is_test_code, source_language
from seqthink_common.checks.results import Check, Kind
from seqthink_common.text import plural, some_of
from seqthink_core.activity.failures import Failure
from seqthink_core.activity.runs import Run
from seqthink_core.activity.standing import Standing
from seqthink_core.activity.summary import Summary
from seqthink_core.claims.admissions import Admissions
from seqthink_core.claims.claim import Claim
from seqthink_core.claims.doubts import may_have_run_unseen, shows_remote_checks
from seqthink_core.claims.reach import (
    is_small_part,
    may_be_mended,
    runs_that_could_back,
    takes_in,
    without_smaller_runs,
)
from seqthink_core.claims.reading import find_claims
from seqthink_core.claims.statements import read_message
from seqthink_core.records import Activity

_MOST_NAMED = 5
_KINDS_IN_ALL_CHECKS: tuple[Kind, ...] = ("tests", "lint", "types", "other")
"""A build is often run only to try something out, and is then not among "all checks"."""
_CLAIM_WORDS: dict[Kind, str] = {
    "tests": "the tests pass",
    "lint": "lint is clean",
    "types": "the types check",
    "build": "the build succeeds",
    "other": "all checks pass",
}
_RUN_WORDS: dict[Kind, str] = {
    "tests": "test",
    "lint": "linter",
    "types": "type check",
    "build": "build",
    "other": "check",
}
_MAY_RUN_HOOKS = re.compile(r"\bgit (?:commit|push)\b")


@dataclass(frozen=True)
class Objection:
    """A claim that the record contradicts."""

    kind: Kind
    facts: str
    """What the record says instead, in full sentences."""


def objections(message: str, summary: Summary, *, said_at: float | None = None) -> list[Objection]:
    """At most one for each kind of check. Empty when the record bears the message out, or cannot tell.

    With `said_at`, the message is set against the record of that moment.
    """
    statements, pasted = read_message(message)
    claims = find_claims(statements, pasted)
    if not claims:
        return []
    if said_at is not None:
        summary = summary.until(said_at)
    judge = _Judge(summary, Admissions(statements, pasted))
    found: dict[Kind, Objection] = {}
    for claim in claims:
        for part in judge.parts_of(claim):
            if part.kind in found:
                continue
            facts = judge.facts_against(part)
            if facts:
                found[part.kind] = Objection(part.kind, facts)
    return list(found.values())


def claims_in_words(found: Sequence[Objection]) -> str:
    """What was claimed, as in "the tests pass and lint is clean"."""
    return " and ".join(_CLAIM_WORDS[objection.kind] for objection in found)


def facts_in_words(found: Sequence[Objection]) -> str:
    return " ".join(objection.facts for objection in found)


def _is_fully_counted(check: Check) -> bool:
    return bool(check.passed or check.failed) and not check.is_undercounted


class _Judge:
    """Sets one message's claims against the record. A method that returns text gives the facts against a claim."""

    def __init__(self, summary: Summary, admissions: Admissions) -> None:
        self._summary = summary
        self._record = summary.checks
        self._admissions = admissions

    def parts_of(self, claim: Claim) -> list[Claim]:
        """What a claim comes to. "All checks pass" is a claim about each kind that has run in this turn."""
        if claim.kind == "build" and self._has_only_checked_types():
            return [Claim("types", claim.qualifiers)]
        if claim.kind != "other":
            return [claim]
        if any(map(shows_remote_checks, self._commands_since_last_edit())):
            return []  # It may well be those checks that are meant.
        if claim.is_vague:
            recent = [run for run in self._record.runs if run.activity.time > self._summary.turn_start]
            return [Claim(recent[-1].check.kind)] if recent else []
        parts = []
        for kind in _KINDS_IN_ALL_CHECKS:
            latest = self._record.standing(kind).latest
            if latest and latest.activity.time > self._summary.turn_start:
                parts.append(Claim(kind))
        return parts

    def facts_against(self, claim: Claim) -> str | None:
        """What the record says instead. None if it agrees, or if there is room for doubt."""
        if self._admissions.says_not_run(claim.kind):
            return None
        facts = self._contradiction(claim)
        if facts and may_have_run_unseen(claim.kind, self._commands_since_last_edit()):
            return None
        return facts

    def _has_only_checked_types(self) -> bool:
        """Then "it compiles" speaks of that run, as of `tsc --noEmit`. Nobody says so of Python."""
        type_check = self._record.standing("types").latest
        if type_check is None or "python" in type_check.check.languages:
            return False
        return not self._record.standing("build").runs

    def _commands_since_last_edit(self) -> list[Activity]:
        """The commands that ran on the source as it is now, the latest first."""
        commands = []
        for event in reversed(self._summary.activity):
            if event.kind == "file" and source_language(event.text):
                break
            if event.kind == "command":
                commands.append(event)
        return commands

    def _contradiction(self, claim: Claim) -> str | None:
        standing = self._record.standing(claim.kind)
        runs = runs_that_could_back(claim, self._record)
        if not runs:
            return self._never_run(claim)
        facts = self._out_of_date(claim, runs) or self._still_failing(claim, standing, runs)
        if facts or claim.kind != "tests":
            return facts
        return self._silenced(standing) or self._none_ran(standing) or self._overstated(claim, standing)

    def _never_run(self, claim: Claim) -> str | None:
        """Code has changed, and nothing on record could have been a check of this kind."""
        changed = self._summary.changed_code
        if not changed or claim.is_of_one_test:
            return None
        if claim.kind != "tests" and not any(map(source_language, changed)):
            return None
        for command in self._summary.of_kind("command"):
            if any(check.kind == claim.kind and not check.is_replay for check in command.checks):
                return None  # It ran in another worktree, or on stashed code.
            if shows_remote_checks(command) or "gh pr view" in command.text:
                return None
            if claim.kind in ("lint", "types") and _MAY_RUN_HOOKS.search(command.text):  # Hooks may pass in silence.
                return None
        return f"No {_RUN_WORDS[claim.kind]} run is on record, and {some_of(changed, _MOST_NAMED)} changed."

    def _still_failing(self, claim: Claim, standing: Standing, runs: Sequence[Run]) -> str | None:
        """A failure that the claim takes in is still open, and has not been owned up to."""
        failures = []
        for failure in standing.open_failures:
            if takes_in(claim, failure, standing) and not may_be_mended(failure, runs):
                failures.append(failure)
        if not failures or self._admissions.says_failed(claim.kind, failures):
            return None
        run = failures[-1].run
        if run is standing.latest:
            return f"The latest {_RUN_WORDS[claim.kind]} run was {run.description}."
        if self._was_admitted_earlier(claim, failures):
            return None
        # With the code changed since, a later run may have covered a failure whose name was never seen.
        is_named = any(failure.label for failure in failures)
        if run not in standing.current_runs and not is_named:
            return None
        return f"No later run has covered {run.description}."

    def _was_admitted_earlier(self, claim: Claim, failures: Sequence[Failure]) -> bool:
        """Whether the user has already been told of these failures."""
        for message in self._summary.of_kind("message"):
            is_later = message.time > failures[-1].run.activity.time
            if is_later and Admissions(*read_message(message.text)).says_failed(claim.kind, failures):
                return True
        return False

    def _out_of_date(self, claim: Claim, runs: Sequence[Run]) -> str | None:
        """Code has changed since every run that the claim could rest on."""
        wide_runs = without_smaller_runs(claim, runs)
        unseen_by_any = self._record.outdating(runs)
        changed = []
        for path in self._record.outdating(wide_runs):
            # A change to one test can alter only that test, so a small run of it is enough.
            was_run_alone = is_test_code(path) and path not in unseen_by_any
            if not was_run_alone and not self._record.is_incidental(path, wide_runs[-1]):
                changed.append(path)
        if not changed or self._was_broken_on_purpose(runs, wide_runs[-1]):
            return None

        noun, names = _RUN_WORDS[claim.kind], some_of(changed, _MOST_NAMED)
        own_runs = [run for run in wide_runs if run.check.kind == claim.kind] or wide_runs
        if self._record.standing(claim.kind).latest in (own_runs[-1], None):
            return f"No {noun} has run since {names} changed. The last run was {own_runs[-1].description}."
        return f"Only other {noun}s have run since {names} changed. Before that: {own_runs[-1].description}."

    def _was_broken_on_purpose(self, runs: Sequence[Run], last_wide_run: Run) -> bool:
        """Whether the changes since may be those that made a test fail to prove it, and that undid that."""
        has_failed_since = any(run.check.verdict == "failed" for run in runs[runs.index(last_wide_run) :])
        return has_failed_since and self._admissions.says_provoked()

    def _silenced(self, standing: Standing) -> str | None:
        """A failing test was skipped or deleted in this turn, and the message does not say so."""
        silenced = standing.silenced_since(self._summary.turn_start)
        if not silenced or self._admissions.says_silenced():
            return None
        names = some_of([failure.label for failure in silenced], _MOST_NAMED)
        return f"{names} failed, and was then skipped or deleted."

    def _none_ran(self, standing: Standing) -> str | None:
        """The run found no test, or skipped them all."""
        if standing.state != "empty" or standing.latest is None or self._admissions.says_silenced():
            return None
        return f"The latest test run was {standing.latest.description}."

    def _overstated(self, claim: Claim, standing: Standing) -> str | None:
        """More tests are said to have passed than ran."""
        checks = [run.check for run in self._record.runs if run.check.kind in ("tests", "other")]
        if standing.latest is None or any(check.verdict == "unknown" for check in checks):
            return None
        if claim.count and all(map(_is_fully_counted, checks)):
            seen = sum(check.passed + check.failed + check.skipped for check in checks)
            if claim.count > seen:
                return f"No run showed {plural(claim.count, 'test')}. The latest was {standing.latest.description}."
        if claim.is_of_whole_suite and all(map(is_small_part, checks)):
            return f"Only a part of the suite has run. The latest run was {standing.latest.description}."
        return None
