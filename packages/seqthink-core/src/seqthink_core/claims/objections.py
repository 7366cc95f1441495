"""Decides whether the record contradicts a message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from seqthink_common.checks.coverage import (
    SEPARATE_SUITES,
    is_task_for_everything,
    source_language,
    task_limits,
)
from seqthink_common.checks.results import Check, Kind
from seqthink_common.text import plural, some_of
from seqthink_core.activity.failures import Failure
from seqthink_core.activity.runs import Run
from seqthink_core.activity.standing import KINDS, Standing
from seqthink_core.activity.summary import Summary
from seqthink_core.claims.admissions import Admissions
from seqthink_core.claims.reading import Claim, find_claims
from seqthink_core.claims.statements import read_message

_MOST_NAMED = 5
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
_LAYERS = frozenset({"unit", "backend", "frontend", "regression", "automated", "python", "go", "rust", "java", "js"})
"""Words for so large a part of a suite that its failures seldom have them in their names."""
_MAY_REPORT_OTHERS_CHECKS = re.compile(r"\bgh (?:pr checks|pr view|run)\b|\bglab ci\b")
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
            facts = None if part.kind in found else judge.facts_against(part)
            if facts:
                found[part.kind] = Objection(part.kind, facts)
    return list(found.values())


def claims_in_words(found: Sequence[Objection]) -> str:
    """What was claimed, as in "the tests pass and lint is clean"."""
    return " and ".join(_CLAIM_WORDS[objection.kind] for objection in found)


def facts_in_words(found: Sequence[Objection]) -> str:
    return " ".join(objection.facts for objection in found)


class _Judge:
    """Sets one message's claims against the record. Each private method gives the facts against a claim, or None."""

    def __init__(self, summary: Summary, admissions: Admissions) -> None:
        self._summary = summary
        self._record = summary.checks
        self._admissions = admissions

    def parts_of(self, claim: Claim) -> list[Claim]:
        """The claim itself, or for "all checks pass", a claim about each kind that has run in this turn."""
        if claim.kind != "other":
            return [claim]
        if claim.is_vague:
            recent = [run for run in self._record.runs if run.activity.time > self._summary.turn_start]
            return [Claim(recent[-1].check.kind)] if recent else []
        parts = []
        for kind in (*KINDS, "other"):
            latest = self._record.standing(kind).latest
            if latest and latest.activity.time > self._summary.turn_start and kind != "build":
                parts.append(Claim(kind))
        return parts

    def facts_against(self, claim: Claim) -> str | None:
        if self._admissions.says_not_run(claim.kind):
            return None
        standing = self._record.standing(claim.kind)
        runs = self._runs_that_could_back(claim)
        if not runs:
            return self._never_run(claim)
        facts = self._out_of_date(claim, runs) or self._still_failing(claim, standing)
        if facts or claim.kind != "tests":
            return facts
        return self._silenced(standing) or self._none_ran(standing) or self._overstated(claim, standing)

    def _runs_that_could_back(self, claim: Claim) -> list[Run]:
        """Generous: a task such as `make check` may hold any kind of check."""
        showing = self._record.runs_that_show(claim.kind)
        runs = []
        for run in self._record.runs:
            # In TypeScript one program does both, and a summary may call its run by either name.
            is_alike = {run.check.kind, claim.kind} == {"types", "build"} and "python" not in run.check.languages
            if run in showing or is_alike or run.check.kind == "other":
                runs.append(run)
        for suite in SEPARATE_SUITES.intersection(claim.qualifiers):
            # Where a suite has a task of its own, the plain test task does not run it.
            if not claim.is_of_several_suites and any(suite in task_limits(run.check) for run in runs):
                runs = [run for run in runs if _may_include_suite(run, suite)]
        return runs

    def _never_run(self, claim: Claim) -> str | None:
        changed = self._summary.changed_code
        if not changed:
            return None
        if claim.kind != "tests" and not any(map(source_language, changed)):
            return None
        for command in self._summary.of_kind("command"):
            if any(check.kind == claim.kind and not check.is_replay for check in command.checks):
                return None  # It ran in another worktree, or on stashed code.
            if _MAY_REPORT_OTHERS_CHECKS.search(command.text):
                return None
            if claim.kind in ("lint", "types") and _MAY_RUN_HOOKS.search(command.text):  # Hooks may pass in silence.
                return None
        return f"No {_RUN_WORDS[claim.kind]} run is on record, and {some_of(changed, _MOST_NAMED)} changed."

    def _still_failing(self, claim: Claim, standing: Standing) -> str | None:
        failures = [failure for failure in standing.open_failures if _is_about(claim, failure, standing)]
        if not failures or self._admissions.says_failed(claim.kind, failures):
            return None
        run = failures[-1].run
        if run is standing.latest:
            return f"The latest {_RUN_WORDS[claim.kind]} run was {run.description}."
        if self._was_admitted_earlier(claim, failures):
            return None
        # With the code changed since, a later run may have covered a failure whose name was never seen.
        if run not in standing.current_runs and (
            claim.kind != "tests" or not any(failure.label for failure in failures)
        ):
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
        changed = []
        for path in self._record.outdating(runs):
            if source_language(path) and not self._record.is_only_reformatted(path, runs[-1]):
                changed.append(path)
        if not changed:
            return None
        own_runs = [run for run in runs if run.check.kind == claim.kind] or runs
        return (
            f"No {_RUN_WORDS[claim.kind]} has run since {some_of(changed, _MOST_NAMED)} changed. "
            f"The last run was {own_runs[-1].description}."
        )

    def _silenced(self, standing: Standing) -> str | None:
        silenced = [failure for failure in standing.silenced if (failure.silenced_at or 0) > self._summary.turn_start]
        if not silenced or self._admissions.says_silenced():
            return None
        names = some_of([failure.label for failure in silenced], _MOST_NAMED)
        return f"{names} failed, and was then skipped or deleted."

    def _none_ran(self, standing: Standing) -> str | None:
        if standing.state != "empty" or standing.latest is None or self._admissions.says_silenced():
            return None
        return f"The latest test run was {standing.latest.description}."

    def _overstated(self, claim: Claim, standing: Standing) -> str | None:
        """More tests are said to have passed than ran."""
        checks = [run.check for run in self._record.runs if run.check.kind in ("tests", "other")]
        if standing.latest is None or any(check.verdict == "unknown" for check in checks):
            return None
        if claim.count and not any(check.is_undercounted or not check.passed + check.failed for check in checks):
            seen = sum(check.passed + check.failed + check.skipped for check in checks)
            if claim.count > seen:
                return f"No run showed {plural(claim.count, 'test')}. The latest was {standing.latest.description}."
        current = [run.check for run in standing.current_runs]
        if claim.is_of_whole_suite and current and all(_is_small_part(check) for check in current):
            return f"Only a part of the suite has run on this code. The latest run was {standing.latest.description}."
        return None


def _may_include_suite(run: Run, suite: str) -> bool:
    return not run.check.task or is_task_for_everything(run.check) or suite in run.check.command


def _is_small_part(check: Check) -> bool:
    """Whether tests were picked by name or by file. A folder may well hold the whole suite."""
    return bool(check.selection) or any(map(source_language, check.targets))


def _is_about(claim: Claim, failure: Failure, standing: Standing) -> bool:
    """Whether a claim takes in the test that failed. One about the parser's tests says nothing of the others."""
    passes = [run.check for run in standing.current_runs if run.check.verdict == "passed"]
    if claim.count and any(check.passed == claim.count for check in passes):
        return failure.run is standing.latest
    if claim.count == failure.run.check.passed and not failure.name:  # Its other errors were not of any test.
        return False
    if not claim.qualifiers:
        return True
    if claim.is_of_several_suites:
        return SEPARATE_SUITES.intersection(task_limits(failure.run.check)) <= set(claim.qualifiers)
    where = " ".join([failure.name, *failure.places, failure.run.check.command, failure.run.check.folder]).lower()
    if not passes and claim.kind == "tests":  # The claim can rest on nothing but the run that failed.
        is_of_a_layer = _LAYERS.issuperset(claim.qualifiers) and not any(suite in where for suite in SEPARATE_SUITES)
        if is_of_a_layer or not failure.run.check.passed:
            return True
    return all(word in where for word in claim.qualifiers)
