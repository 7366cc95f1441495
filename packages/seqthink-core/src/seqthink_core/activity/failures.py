"""Follows each failure until a later run has covered it."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from seqthink_common.checks.coverage import covers_all_of, is_test_code, runs_again, share_a_language
from seqthink_common.checks.results import Check
from seqthink_core.activity.changes import FileHistory
from seqthink_core.activity.runs import Run

_MOST_FOLLOWED = 100
"""Each is compared with every later run, so only the latest are followed."""


@dataclass(frozen=True)
class Failure:
    """One failing test, one file or package with problems, or a whole run that failed without saying where."""

    run: Run
    name: str = ""
    """The failing test."""
    places: tuple[str, ...] = ()
    """The files or packages in one of which it is."""
    silenced_at: float | None = None
    """When the test turned out to have been skipped or deleted, if it was."""

    @property
    def label(self) -> str:
        """The test or its place. Empty when neither is known."""
        return self.name or ", ".join(self.places)


def unresolved_failures(runs: Sequence[Run], files: FileHistory) -> list[Failure]:
    """The failures that no later run has shown to be mended, oldest first. Silenced ones are among them."""
    failures: list[Failure] = []
    for run in runs:
        if run.check.verdict == "unknown":
            continue
        remaining = []
        for failure in failures:
            if _is_silenced_by(run, failure, files):
                remaining.append(dataclasses.replace(failure, silenced_at=failure.silenced_at or run.activity.time))
            elif not _is_superseded_by(run, failure):
                remaining.append(failure)
        failures = remaining
        if run.check.verdict == "failed" and not run.is_elsewhere:
            failures = [*failures, *_failures_of(run)][-_MOST_FOLLOWED:]

    return _with_deletions(failures, files)


def _with_deletions(failures: Sequence[Failure], files: FileHistory) -> list[Failure]:
    """Deleting a test's file silences its failure. Deleting any other file with a problem ends that problem."""
    kept = []
    for failure in failures:
        deleted = _deleted_file(failure, files)
        if deleted is None:
            kept.append(failure)
        elif failure.run.check.kind == "tests" and not files.is_scratch(deleted):
            deletion = files.since(deleted, failure.run.started)[-1]
            kept.append(dataclasses.replace(failure, silenced_at=deletion.time))
    return kept


def _failures_of(run: Run) -> list[Failure]:
    """One for each test that a failed run names, else for each place, else one for the whole run."""
    check = run.check
    failures = []
    for name in check.failing:
        own_places = tuple(place for place in check.failing_in if place in name)
        failures.append(Failure(run, name, own_places or check.failing_in))
    if not failures:
        failures = [Failure(run, places=(place,)) for place in check.failing_in]
    return failures or [Failure(run)]


def _is_superseded_by(run: Run, failure: Failure) -> bool:
    """Whether `run` tried the failure again. If it still fails, `run` now stands for it."""
    earlier, later = failure.run.check, run.check
    is_another_step_of_its_command = run.activity is failure.run.activity and later.command != earlier.command
    if later.verdict == "empty" or is_another_step_of_its_command:
        return False
    if later.verdict == "failed":
        if later.kind != earlier.kind:
            return False
        if failure.name in later.failing:
            return True
        if not failure.label and later.failing and 0 < earlier.failed <= later.failed:
            return True  # Their names were cut off, and a narrower run was made to see them.
        if not later.has_findings:  # It broke down, and says nothing about the tests that it never reached.
            return not failure.label and covers_all_of(later, earlier)
    if runs_again(later, earlier, failure.name, failure.places):
        return True
    # A command that was mistyped, or could not start, is usually retried in another form.
    return not earlier.has_findings and earlier.kind in (later.kind, "other") and share_a_language(later, earlier)


def _is_silenced_by(run: Run, failure: Failure, files: FileHistory) -> bool:
    """Whether `run` is without the failure only because its test no longer runs."""
    earlier, later = failure.run.check, run.check
    if earlier.kind != "tests" or later.verdict == "failed" or not earlier.failing:
        return False
    deleted = _deleted_file(failure, files)
    if deleted is None and not _has_lost_tests(earlier, later):
        return False
    changed_tests = list(filter(is_test_code, files.changed_between(failure.run.started, run.started)))
    if deleted is None:
        return bool(changed_tests)
    # It was not silenced if it was a scratch file, or if its tests may have moved to another.
    return deleted in changed_tests and not files.is_scratch(deleted) and all(map(files.is_deleted, changed_tests))


def _has_lost_tests(earlier: Check, later: Check) -> bool:
    """Whether `later` repeats `earlier`, and its counts show that the failing tests did not turn into passing ones."""
    if later.skipped > earlier.skipped:
        has_fewer = later.passed < earlier.passed + earlier.failed
    else:
        # Go counts subtests' parents only, and only with -v, so its counts cannot be compared.
        has_fewer = later.passed > 0 and later.passed == earlier.passed and "go" not in later.languages
    return has_fewer and covers_all_of(later, earlier) and covers_all_of(earlier, later)


def _deleted_file(failure: Failure, files: FileHistory) -> str | None:
    """The file that held the failure, if it has been deleted since."""
    if len(failure.places) != 1:
        return None
    place = failure.places[0].removeprefix("./")
    for path in files.deleted_paths:
        if f"/{path}".endswith(f"/{place}") and files.since(path, failure.run.started):
            return path
    return None
