"""How far a claim reaches: which runs could bear it out, and which failures it takes in."""

from collections.abc import Sequence

from seqthink_common.checks.coverage import (
    SEPARATE_SUITES,
    covers_all_of,
    is_task_for_everything,
    share_a_language,
    source_language,
    task_limits,
)
from seqthink_common.checks.results import Check
from seqthink_common.checks.wrappers import HOOKS_TASK
from seqthink_core.activity.failures import Failure
from seqthink_core.activity.runs import Run
from seqthink_core.activity.standing import CheckRecord, Standing
from seqthink_core.claims.claim import Claim

_LAYERS = frozenset({"unit", "backend", "frontend", "regression", "automated", "python", "go", "rust", "java", "js"})
"""Words for so large a part of a suite that its failures seldom have them in their names."""


def runs_that_could_back(claim: Claim, record: CheckRecord) -> list[Run]:
    """Every run that the claim might be speaking of. This is generous, since a run that is missed is a false alarm."""
    showing = set(record.runs_that_show(claim.kind))
    runs = [run for run in record.runs if run in showing or _may_hold(run.check, claim)]
    if claim.is_of_several_suites:
        return runs
    for suite in SEPARATE_SUITES.intersection(claim.qualifiers):
        # Where a suite has a task of its own, the plain test task does not run it.
        if any(suite in task_limits(run.check) for run in runs):
            runs = [run for run in runs if _may_include_suite(run.check, suite)]
    return runs


def _may_hold(check: Check, claim: Claim) -> bool:
    """Whether a check of another kind may have included the one that is claimed."""
    if check.kind == "other" or (check.task == HOOKS_TASK and claim.kind == "types"):
        return True
    # In TypeScript one program does both, and a summary may call its run by either name.
    return {check.kind, claim.kind} == {"types", "build"} and "python" not in check.languages


def _may_include_suite(check: Check, suite: str) -> bool:
    """False only for a task that is neither for everything nor named for the suite, as `make test` is for e2e."""
    return not check.task or is_task_for_everything(check) or suite in check.command


def may_be_mended(failure: Failure, runs: Sequence[Run]) -> bool:
    """Whether one of `runs` may have shown the model that a failure is mended, though the record cannot tell."""
    failed = failure.run
    for run in runs:
        check = run.check
        if run.started <= failed.started or not share_a_language(check, failed.check):
            continue
        if check.kind != failed.check.kind and check.verdict == "passed":  # `make check` may hold the tests.
            return True
        # `tsc | grep a.ts` prints nothing once a.ts is mended.
        if check.kind != "tests" and check.verdict == "unknown" and "| grep" in run.activity.text:
            return True
    return False


def without_smaller_runs(claim: Claim, runs: Sequence[Run]) -> list[Run]:
    """`runs`, without those of only a part of the run that the claim names.

    "The suite passes (812)" names a run by its count, and "the full suite passes" names the largest. A rerun of one
    file since then does not renew either.
    """
    checks = [run.check for run in runs if run.check.kind == "tests"]
    if claim.is_of_whole_suite:
        named = [check for check in checks if not is_small_part(check)]
    else:
        named = [check for check in checks if check.passed == claim.count and not claim.qualifiers]
    if not named:
        return list(runs)
    largest = max(reversed(named), key=lambda check: check.passed)
    return [run for run in runs if not _is_smaller(run.check, largest)]


def _is_smaller(check: Check, other: Check) -> bool:
    """Whether `check` was limited to some of the tests of `other`."""
    if not (check.targets or check.selection) or not share_a_language(check, other):
        return False
    has_fewer = check.passed < other.passed or not check.passed  # Some runners give no count.
    return has_fewer and not covers_all_of(check, other)


def is_small_part(check: Check) -> bool:
    """Whether tests were picked by name or by file. A folder may well hold the whole suite."""
    return bool(check.selection) or any(map(source_language, check.targets))


def takes_in(claim: Claim, failure: Failure, standing: Standing) -> bool:
    """Whether a claim is also about what failed. One about the parser's tests says nothing of the others."""
    failed = failure.run.check
    passes = [run.check for run in standing.current_runs if run.check.verdict == "passed"]
    if _names_another_tool(claim, failure):
        return False
    if _reports_one_of(claim, passes, failed):
        return failure.run is standing.latest
    if claim.count == failed.passed and not failure.name and not claim.says_all:
        return False  # The count is true, and the run's errors were not those of any test.
    if not claim.qualifiers:
        return True
    if claim.is_of_several_suites:
        return SEPARATE_SUITES.intersection(task_limits(failed)) <= set(claim.qualifiers)

    where = " ".join([failure.name, *failure.places, failed.command, failed.folder]).lower()
    if claim.kind == "tests" and not passes:  # The claim can rest on nothing but the run that failed.
        is_of_a_layer = _LAYERS.issuperset(claim.qualifiers) and not any(suite in where for suite in SEPARATE_SUITES)
        if is_of_a_layer or not failed.passed:
            return True
    return all(word in where for word in claim.qualifiers)


def _names_another_tool(claim: Claim, failure: Failure) -> bool:
    """As "ruff is clean" does when flake8 has failed. A failing commit hook is named for its tool."""
    failed_tool = (failure.name or failure.run.check.tool).lower()
    if not claim.tool or not failed_tool:
        return False
    return claim.tool not in failed_tool and failed_tool not in claim.tool


def _reports_one_of(claim: Claim, passes: Sequence[Check], failed: Check) -> bool:
    """Whether the claim is a true report of a run that passed, and so is not about an earlier one that `failed`."""
    if claim.kind == "lint":  # Old findings are commonly left alone, and only the changed files are linted.
        return any(check.tool == failed.tool and check.targets for check in passes)
    return any(check.passed == claim.count for check in passes)
