"""Decides, file by file, what a rewind restores and what it leaves alone."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seqthink_common.history.entries import Role, StateGone
from seqthink_shell.journal.records import Change, FileChange, Version, is_version
from seqthink_shell.undo.copies import possible_copies
from seqthink_shell.undo.saving import Saver
from seqthink_shell.undo.steps import present_version, renamed_in_case, split_blocked
from seqthink_shell.undo.trails import Trail


@dataclass
class Plan:
    goal: str
    """The moment that it goes back to, in words."""
    changes: Sequence[Change]
    """Those that it takes back, the latest first."""
    steps: list[FileChange] = field(default_factory=list)
    as_last_saved: list[FileChange] = field(default_factory=list)
    """The steps that bring a file back as the user saved it, after the moment that the others go back to."""

    # The files that are left alone, by reason.
    changed_by_both: list[FileChange] = field(default_factory=list)
    may_be_the_users: list[FileChange] = field(default_factory=list)
    may_be_copies: list[FileChange] = field(default_factory=list)
    renamed_in_case: list[FileChange] = field(default_factory=list)
    blocked: list[FileChange] = field(default_factory=list)


def plan_rewind(
    saver: Saver, goal: str, changes: Sequence[Change], *, force: bool, only: Container[Path] | None = None
) -> Plan:
    """The plan that takes back some changes, which are given with the latest first, or `only` some of their files."""
    by_path: dict[Path, list[FileChange]] = defaultdict(list)
    for change in changes:
        for file in change.files:
            if saver.access.roots.holding(file.path) and (only is None or file.path in only):
                by_path[file.path].append(file)
    return _Planner(saver, Plan(goal, changes), by_path, force=force).run()


class _Planner:
    def __init__(self, saver: Saver, plan: Plan, by_path: dict[Path, list[FileChange]], *, force: bool) -> None:
        self._saver = saver
        self._plan = plan
        self._by_path = by_path
        self._force = force
        self._copies = possible_copies(plan.changes, saver.recorder)
        self._renamed = renamed_in_case(by_path)
        self._users_contents: set[bytes] = set()
        """The digests of what the user saved since the first change, and the agent then replaced or removed."""

    def run(self) -> Plan:
        plan = self._plan
        for path, files in self._by_path.items():
            if not self._is_in_agents_own_repository(files[-1]):
                self._decide(path, files)
        at_risk = self._users_contents - {step.after.digest for step in plan.steps if step.after}
        safe = []
        for step in plan.steps:
            if step.before and step.before.digest in at_risk:  # The agent moved the user's work here.
                plan.changed_by_both.append(step)
            else:
                safe.append(step)
        plan.steps, plan.blocked = split_blocked(safe)
        plan.as_last_saved = [step for step in plan.as_last_saved if step not in plan.blocked]
        return plan

    def _decide(self, path: Path, files: Sequence[FileChange]) -> None:
        """Add one file to the steps, or to one of the lists of what is left alone. `files` has the latest first."""
        plan = self._plan
        present = present_version(self._saver.access, path)
        by_agent = [file for file in files if not file.may_be_the_users]
        if not by_agent:
            if not is_version(present, files[-1].before):
                plan.may_be_the_users.append(files[0])
            return
        trail = Trail(by_agent)
        if not self._force:
            self._users_contents.update(self._saved_since_start(trail))
            if self._rescue_users_save(trail, present):
                return
        if trail.cancels_out() or is_version(present, trail.earliest.before):
            return

        step = FileChange(path, present, trail.first_version(), role=trail.role)
        # A possible copy that only grew may be restored by force. One that is new is never deleted.
        if path in self._copies and present and not (self._force and step.after):
            plan.may_be_copies.append(step)
        elif path in self._renamed:
            plan.renamed_in_case.append(step)
        elif self._force or self._is_agents_alone(step, trail):
            plan.steps.append(step)
        else:
            plan.changed_by_both.append(step)

    def _saved_since_start(self, trail: Trail) -> list[bytes]:
        """The digests of the contents that the user gave a file since the first change began."""
        digests = [saved.digest for saved in trail.saves_by_user()]
        found = trail.earliest.before
        if found and found.digest and self._was_saved_before_agent(trail):
            digests.append(found.digest)
        return digests

    def _rescue_users_save(self, trail: Trail, present: Version | None) -> bool:
        """If the agent removed or moved a file after the user saved it, bring that save back, and return True."""
        saves = trail.saves_by_user()
        if not saves or present or trail.latest.after:
            return False
        step = FileChange(trail.latest.path, None, saves[0], role=trail.role)
        self._plan.steps.append(step)
        self._plan.as_last_saved.append(step)
        return True

    def _is_in_agents_own_repository(self, file: FileChange) -> bool:
        """Whether this is git's data in a folder that these changes made, such as a clone that was removed again."""
        if file.role != Role.GIT:
            return False
        for folder in file.path.parents:
            changes = self._by_path.get(folder)
            if changes and changes[-1].before is None and not changes[-1].may_be_the_users:
                return True
        return False

    def _is_agents_alone(self, step: FileChange, trail: Trail) -> bool:
        """Whether the agent's changes account for all that has happened to a file since the first change began."""
        if not trail.is_unbroken_up_to(step.before):
            return False
        # A file that is gone comes back as it was when the agent first touched it. That takes nobody's work.
        if step.before is None or step.is_folder:
            return True
        return not self._was_saved_before_agent(trail)

    def _was_saved_before_agent(self, trail: Trail) -> bool:
        """Whether the user changed a file after the first change began, but before the agent touched that file."""
        if trail.earliest.stacked:  # The server's file tools also reach files that the history does not list.
            return False
        first = self._plan.changes[-1]
        path, found_by_agent = trail.earliest.path, trail.earliest.before
        if first.state is None or first.project is None or not path.is_relative_to(first.project):
            return False
        history = self._saver.recorder.history(first.project)
        try:
            at_start = history.entry(first.state, path.relative_to(first.project).as_posix())
        except StateGone:
            return False
        if at_start is None:
            return found_by_agent is not None and found_by_agent.kind != "folder"
        if at_start.digest is None:
            return False
        return found_by_agent is None or found_by_agent.digest != at_start.digest
