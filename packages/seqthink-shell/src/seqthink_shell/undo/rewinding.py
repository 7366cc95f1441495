"""Takes back all that the agent has changed since some moment, as one change. Raises ToolError or StoreError."""

import math
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from seqthink_common.errors import ToolError
from seqthink_common.history.entries import StateGone
from seqthink_common.history.git import head_of
from seqthink_common.text import one_line
from seqthink_shell.journal.records import Change, Claim, FileChange, Version, is_version
from seqthink_shell.journal.summary import change_note, describe_head, names, summary, uncovered_note
from seqthink_shell.recording.naming import CommandText
from seqthink_shell.undo.copies import possible_copies
from seqthink_shell.undo.saving import Saver
from seqthink_shell.undo.steps import (
    RENAMED_IN_CASE,
    Outcome,
    present_version,
    remove_new_folders,
    renamed_in_case,
    require_change,
    split_blocked,
)

_LONGEST_QUOTATION = 80


@dataclass
class _Plan:
    goal: str
    """The moment that it goes back to, in words."""
    changes: Sequence[Change]
    """Those that it takes back, the latest first."""
    steps: list[FileChange] = field(default_factory=list)
    changed_by_both: list[FileChange] = field(default_factory=list)
    may_be_the_users: list[FileChange] = field(default_factory=list)
    may_be_copies: list[FileChange] = field(default_factory=list)
    renamed_in_case: list[FileChange] = field(default_factory=list)
    blocked: list[FileChange] = field(default_factory=list)


def rewind(saver: Saver, goal: str, *, force: bool, dry_run: bool) -> Outcome:
    """`goal` is `turn`, `passing` or a change's id. With `force`, files that the user also changed are restored too."""
    if not saver.access.roots.folders:
        raise ToolError("This folder is no project, so nothing was done. Run this in one, or name it with --root.")
    with saver.exclusively():
        saver.recorder.catch_up(saver.access.roots.folders)
        planner = _Planner(saver, force=force)
        if goal == "turn":
            plan = planner.before_last_turn()
        elif goal == "passing":
            plan = planner.to_last_passing_run()
        else:
            plan = planner.before_change(goal)

        notes = _notes(saver, plan)
        if not plan.steps:
            reason = "" if notes else " The agent's changes since then are taken back already, or there were none."
            return Outcome(f"Nothing was done to go back to {plan.goal}.{reason}", notes, [])
        done = summary(plan.steps, saver.access.name_of)
        if dry_run:
            return Outcome(f"Dry run. Going back to {plan.goal} would have {done}.", notes, plan.steps)
        change_id = saver.save(f"rewind {goal}", plan.steps, {}, rewinds_to=plan.changes[-1].made, by_user=True)
        removed = {step.path for step in plan.steps if step.after is None}
        for change in plan.changes:
            remove_new_folders(saver.access, [file for file in change.files if file.path in removed])
    return Outcome(f"Went back to {plan.goal}. This {done}.", [*notes, change_note(change_id)], plan.steps)


class _Planner:
    def __init__(self, saver: Saver, *, force: bool) -> None:
        self._saver = saver
        self._roots = saver.access.roots
        self._force = force
        self._changes = list(saver.journal.recent(self._roots.folders))

    def before_change(self, change_id: str) -> _Plan:
        change = require_change(self._saver.journal, change_id)
        for file in change.files:
            self._saver.access.to_restore(file.path)  # It refuses a change of another project.
        return self._plan(f"just before {change.id}", self._since(change.made))

    def to_last_passing_run(self) -> _Plan:
        run = self._saver.journal.milestones.last_passing_run(self._roots.first)
        if run is None:
            raise ToolError("No passing test run is recorded in this project, so nothing was done.")
        goal = f"the last passing test run ({one_line(run.command, _LONGEST_QUOTATION)})"
        return self._plan(goal, [change for change in self._changes if change.made > run.moment])

    def before_last_turn(self) -> _Plan:
        """Turns whose changes are all taken back are passed over, so that a second rewind goes further."""
        for request_id, start in _turns_in_effect(self._changes).items():
            request = self._saver.journal.milestones.request(request_id)
            if request is None:
                continue
            changes = self._since(start)
            # What only another chat has changed meanwhile is not this turn's to take back.
            own = [change for change in changes if change.request and change.chat in (None, request.chat)]
            paths = {file.path for change in own for file in change.files}
            plan = self._plan(f'before "{one_line(request.text, _LONGEST_QUOTATION)}"', changes, paths)
            # That a turn's files are all left alone is no reason to take back an earlier turn.
            if plan.steps or plan.changed_by_both or plan.may_be_copies or plan.renamed_in_case or plan.blocked:
                return plan
            if any(_seems_to_have_run(change, plan.may_be_the_users) for change in own):
                return plan
        raise ToolError(
            "No request with changes to take back is recorded in this project, so nothing was done. Requests are "
            "recorded by the hooks that `seqthink-shell install CLIENT --hooks` sets up. `rewind ID` needs none."
        )

    def _since(self, moment: float) -> list[Change]:
        return list(takewhile(lambda change: change.made >= moment, self._changes))

    def _plan(self, goal: str, changes: Sequence[Change], paths: Container[Path] | None = None) -> _Plan:
        plan = _Plan(goal, changes)
        by_path: dict[Path, list[FileChange]] = defaultdict(list)
        for change in changes:
            for file in change.files:
                if self._roots.holding(file.path) and (paths is None or file.path in paths):
                    by_path[file.path].append(file)
        copies = possible_copies(changes, self._saver.recorder)
        renamed = renamed_in_case(by_path)

        steps = []
        for path, files in by_path.items():
            present = present_version(self._saver.access, path)
            agents = [file for file in files if not file.may_be_the_users]
            if is_version(present, (agents or files)[-1].before):
                continue
            if not agents:
                plan.may_be_the_users.append(files[0])
                continue
            step = FileChange(path, present, _first_version(agents), role=max(file.role for file in agents))
            # A file that only grew may be restored by force. One that is new is never deleted.
            if path in copies and present and not (self._force and step.after):
                plan.may_be_copies.append(step)
            elif path in renamed:
                plan.renamed_in_case.append(step)
            elif self._force or self._is_agents_alone(step, agents, changes[-1]):
                steps.append(step)
            else:
                plan.changed_by_both.append(step)
        plan.steps, plan.blocked = split_blocked(steps)
        return plan

    def _is_agents_alone(self, step: FileChange, files: Sequence[FileChange], first: Change) -> bool:
        """Whether the agent's changes account for all that has happened to a file since the first change began."""
        if not _leads_back(step.before, files):
            return False
        # A file that is gone comes back as it was when the agent first touched it. That takes nobody's work.
        if step.before is None or step.is_folder:
            return True
        # The server's file tools also reach files that the history does not list.
        return files[-1].stacked or not self._was_saved_before_agent(step, first)

    def _was_saved_before_agent(self, step: FileChange, first: Change) -> bool:
        """Whether the user changed a file after the first change began, but before the agent touched that file."""
        if first.state is None or first.project is None or not step.path.is_relative_to(first.project):
            return False
        history = self._saver.recorder.history(first.project)
        try:
            at_start = history.entry(first.state, step.path.relative_to(first.project).as_posix())
        except StateGone:
            return False
        found_by_agent = step.after
        if at_start is None:
            return found_by_agent is not None and found_by_agent.kind != "folder"
        if at_start.digest is None:
            return False
        return found_by_agent is None or found_by_agent.digest != at_start.digest


def _turns_in_effect(changes: Sequence[Change]) -> dict[int, float]:
    """For each request, the latest first, when its first change began. Those that a rewind went past are left out."""
    starts = {}
    undone = set()
    rewound_to = math.inf
    for change in changes:
        if change.made > rewound_to:
            continue
        if change.id not in undone:
            undone.add(change.undoes)
            rewound_to = change.rewinds_to or rewound_to
        if change.request:
            starts[change.request] = change.made
    return starts


def _seems_to_have_run(change: Change, unsure: Sequence[FileChange]) -> bool:
    """A denied command looks like one that was cut off, but has only the user's saves, which it seldom names."""
    command = CommandText(change.subject)
    cut_off = {file.path for file in change.files if file.claim == Claim.CUT_OFF}
    return any(file.path in cut_off and command.mentions([file.path.name]) for file in unsure)


def _leads_back(present: Version | None, files: Sequence[FileChange]) -> bool:
    """Whether some changes to a file, the latest first, form an unbroken chain up to its present version.

    Calls that ran at the same time may be out of order, and may have recorded the same change twice.
    """
    unlinked = list(files)
    chain = [present]
    while True:
        link = next((file for file in unlinked if is_version(chain[-1], file.after)), None)
        if link is None:
            break
        unlinked.remove(link)
        chain.append(link.before)
    origin = chain[-1]
    if not is_version(origin, files[-1].before):
        return False
    for file in unlinked:
        was_taken_back = is_version(file.before, origin)
        is_repeated = file.before in chain and file.after in chain
        if not (was_taken_back or is_repeated):
            return False
    return True


def _first_version(files: Sequence[FileChange]) -> Version | None:
    """A file before the earliest of its changes. An edit records no permissions, so a later command's are taken."""
    first = files[-1].before
    if first is None or first.kind != "file" or first.permissions is not None:
        return first
    for file in reversed(files):
        if file.before and file.before.kind == "file" and file.before.permissions is not None:
            return first._replace(permissions=file.before.permissions)
    return first


def _notes(saver: Saver, plan: _Plan) -> list[str]:
    name_of = saver.access.name_of
    reasons = (
        (plan.changed_by_both, "Both you and the agent changed that. --force restores it all the same."),
        (
            plan.may_be_the_users,
            "It changed while a command waited, ran in the background or was cut off, so it may be your work. "
            "`undo ID PATH` takes it back.",
        ),
        (plan.may_be_copies, "It may hold the only copy of something that undo does not cover."),
        (plan.renamed_in_case, RENAMED_IN_CASE),
        (plan.blocked, "Something that stays is in its way."),
    )
    notes = [f"Left alone: {names(files, name_of)}. {reason}" for files, reason in reasons if files]
    uncovered = {item.path: item for change in plan.changes for item in change.uncovered}
    return notes + uncovered_note(uncovered.values(), name_of) + _about_commits(plan)


def _about_commits(plan: _Plan) -> list[str]:
    if not plan.changes:
        return []
    first = plan.changes[-1]
    then = first.head_before
    now = head_of(first.project) if first.project else None
    if then is None or now is None or then == now:
        return []
    cause = "Commits were made since, and they stay" if then.branch == now.branch else "Another branch is checked out"
    return [f"{cause}: HEAD is on {describe_head(now)}, and was on {describe_head(then)}."]
