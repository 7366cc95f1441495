"""Where each kind of check stands now."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from seqthink_common.checks.coverage import COMPILED, could_cover, covers_all_of, is_code, is_settings, source_language
from seqthink_common.checks.results import Check, Kind
from seqthink_core.activity.changes import FileHistory
from seqthink_core.activity.failures import Failure, unresolved_failures
from seqthink_core.activity.runs import Run
from seqthink_core.records import Activity

State = Literal["passed", "failed", "outdated", "unknown", "empty", "not_run"]

KINDS: tuple[Kind, ...] = ("tests", "lint", "types", "build")
STATE_WORDS: dict[State, str] = {
    "passed": "passed",
    "failed": "failed",
    "outdated": "out of date",
    "unknown": "result not seen",
    "empty": "not run",
    "not_run": "not run",
}
_MOST_RUNS = 300
"""Only the latest runs are compared with each other and with the files, so that a long chat stops quickly."""
_REWRITES_LAYOUT = re.compile(
    r"\b(?:\w*fmt|format\w*|prettier|black|isort|goimports|pre-commit|prek|git commit)\b|--fix\b"
)


@dataclass(frozen=True)
class Standing:
    """What the record says about one kind of check."""

    kind: Kind
    runs: Sequence[Run]
    """All of its runs, oldest first."""
    current_runs: Sequence[Run]
    """The runs since which nothing has changed that they could cover."""
    open_failures: Sequence[Failure]
    silenced: Sequence[Failure]
    """Failing tests that were skipped or deleted."""
    outdated_by: Sequence[str]
    """The files that have changed since every run that could cover them, the latest change first."""
    never_covered: Sequence[str]
    """The changed source files that none of its runs could cover, as those of another language."""

    @property
    def latest(self) -> Run | None:
        return self.runs[-1] if self.runs else None

    @property
    def state(self) -> State:
        if self.open_failures:
            return "failed"
        if not self.runs:
            return "not_run"
        if self.outdated_by:
            return "outdated"
        verdicts = [run.check.verdict for run in self.current_runs or self.runs[-1:]]
        if verdicts[-1] == "unknown":
            return "unknown"
        if "passed" in verdicts:
            return "passed"
        # What failed has been mended, as a run of another kind showed, or it has been deleted.
        return "not_run" if verdicts[-1] == "failed" else verdicts[-1]

    def silenced_since(self, time: float) -> list[Failure]:
        return [failure for failure in self.silenced if failure.silenced_at and failure.silenced_at > time]

    @property
    def widest_passes(self) -> list[Run]:
        """The current runs that passed, without those that another of them includes."""
        widest: list[Run] = []
        for run in self.current_runs:
            if run.check.verdict != "passed":
                continue
            widest = [other for other in widest if not covers_all_of(run.check, other.check)]
            if not any(covers_all_of(other.check, run.check) for other in widest):
                widest.append(run)
        return widest

    @property
    def has_passed_in_part(self) -> bool:
        """Whether each current run that passed was limited to some files or names."""
        checks = [run.check for run in self.widest_passes]
        return bool(checks) and all(check.selection or check.targets for check in checks)


class CheckRecord:
    """A session's runs of checks, set against the changes to its files."""

    def __init__(self, runs: Sequence[Run], files: FileHistory, commands: Sequence[Activity]) -> None:
        self.runs = runs[-_MOST_RUNS:]
        self._files = files
        self._paths = [path for path in files.paths if is_code(path) and not files.is_scratch(path)]
        self._commands = {command.receipt: command for command in commands if command.receipt}
        self._failures = unresolved_failures(self.runs, files)
        self._paths_by_family: dict[Check, list[str]] = {}
        self._standings: dict[Kind, Standing] = {}

    def standing(self, kind: Kind) -> Standing:
        if kind not in self._standings:
            self._standings[kind] = self._work_out(kind)
        return self._standings[kind]

    @property
    def standings(self) -> list[Standing]:
        """The standings that are worth reporting: that of the tests, and of each other kind that has run.

        A task of unknown content, such as `make check`, is among them if it failed, or if nothing else has run.
        """
        listed = [self.standing(kind) for kind in KINDS if kind == "tests" or self.standing(kind).runs]
        unexplained = self.standing("other")
        if unexplained.open_failures or (unexplained.runs and not any(standing.runs for standing in listed)):
            listed.append(unexplained)
        return listed

    def changed_since(self, run: Run) -> list[str]:
        """The files that make one run out of date, the latest change first."""
        return list(self._outdating_one(run))

    def outdating(self, runs: Sequence[Run]) -> list[str]:
        """The files that some of `runs` could cover, but that none of those has seen as they are now."""
        unseen, seen = set(), set()
        for path, covering in self._covering_runs(runs):
            for run in covering:
                if not self._changes_since(run, path):
                    seen.add(path)
                    break
                unseen.add(path)
                # An older run can have seen what a later one has not only if the file is back at an earlier content.
                if not self._files.has_come_back(path):
                    break
        return [path for path in self._paths if path in unseen and path not in seen]

    def is_incidental(self, path: str, run: Run) -> bool:
        """Whether the changes to a file since `run` are unlikely to alter its result.

        That goes for settings, which are mostly changed for a version or for another tool, for the work of formatters
        and commit hooks, and for any other files than source that commands wrote.
        """
        if is_settings(path) and not source_language(path):
            return True
        for change in self._changes_since(run, path):
            command = self._commands.get(change.receipt or "")
            if command is None or (source_language(path) and not _REWRITES_LAYOUT.search(command.text)):
                return False
        return True

    def runs_that_show(self, kind: Kind) -> list[Run]:
        """The runs of a kind, and those of other kinds whose pass implies it, as Go's tests imply its build."""
        runs = []
        for run in self.runs:
            check = run.check
            is_compiled = check.verdict == "passed" and bool(COMPILED.intersection(check.languages))
            if check.kind == kind or (kind in ("build", "types") and is_compiled):
                runs.append(run)
        return runs

    def _changes_since(self, run: Run, path: str) -> Sequence[Activity]:
        """The changes to a file that `run` has not seen."""
        changes = self._files.since(path, run.started)
        # What the run's own command wrote, as in `ruff format && pytest`, it has most likely seen.
        if run.activity.receipt and all(change.receipt == run.activity.receipt for change in changes):
            return []
        return changes

    def _work_out(self, kind: Kind) -> Standing:
        runs = [run for run in self.runs_that_show(kind) if not run.is_elsewhere]
        own_runs = [run for run in runs if run.check.kind == kind]
        if not own_runs:  # A kind that was only implied by others is not reported.
            runs = []
        current = [run for run in runs if not any(self._outdating_one(run))]
        has_current_pass = any(run.check.verdict == "passed" for run in current)
        open_failures, silenced = [], []
        for failure in self._failures:
            if failure.run.check.kind != kind or _was_provoked(failure, current):
                continue
            if failure.run.check.did_not_start and has_current_pass:
                continue
            if failure.silenced_at is None:
                open_failures.append(failure)
            else:
                silenced.append(failure)
        return Standing(
            kind, own_runs, current, open_failures, silenced, self.outdating(runs), self._never_covered(runs)
        )

    def _never_covered(self, runs: Sequence[Run]) -> list[str]:
        covered = {path for path, covering in self._covering_runs(runs) if any(covering)}
        return [path for path in self._paths if source_language(path) not in (None, "shell") and path not in covered]

    def _outdating_one(self, run: Run) -> Iterator[str]:
        """As `changed_since`, but lazily, since the first file is often enough."""
        for path in self._paths_within_reach(_unlimited(run.check)):
            if self._changes_since(run, path) and could_cover(run.check, path):
                yield path

    def _covering_runs(self, runs: Sequence[Run]) -> Iterator[tuple[str, Iterator[Run]]]:
        """Each changed file with the runs that could cover it, latest first, once for each family of runs.

        A family is the runs of one kind and language. A branch switch changes thousands of files, so those of other
        languages are ruled out once for each family, and not for each run.
        """
        families: dict[Check, list[Run]] = {}
        for run in reversed(runs):
            families.setdefault(_unlimited(run.check), []).append(run)
        for family, members in families.items():
            for path in self._paths_within_reach(family):
                yield path, _that_could_cover(members, path)

    def _paths_within_reach(self, family: Check) -> list[str]:
        if family not in self._paths_by_family:
            self._paths_by_family[family] = [path for path in self._paths if could_cover(family, path)]
        return self._paths_by_family[family]


def _unlimited(check: Check) -> Check:
    """A check of the same kind and languages that is limited to no folder or target."""
    return Check(check.kind, "unknown", languages=check.languages)


def _that_could_cover(runs: Sequence[Run], path: str) -> Iterator[Run]:
    return (run for run in runs if could_cover(run.check, path))


def _was_provoked(failure: Failure, current_runs: Sequence[Run]) -> bool:
    """Whether the code was broken for the failing run, and has since been put back to a state that passed."""
    if failure.run in current_runs:
        return False
    earlier = [run.check for run in current_runs if run.started < failure.run.started]
    return any(check.verdict == "passed" and covers_all_of(check, failure.run.check) for check in earlier)
