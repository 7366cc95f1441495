"""Takes back all that the agent has changed since some moment, as one change. Raises ToolError or StoreError."""

import math
from collections.abc import Sequence
from pathlib import Path

from seqthink_common.errors import ToolError
from seqthink_common.history.git import Head, ask_git, head_of
from seqthink_common.text import one_line
from seqthink_shell.journal.records import Change, Claim, FileChange
from seqthink_shell.journal.summary import change_note, describe_head, names, summary, uncovered_note
from seqthink_shell.recording.naming import CommandText
from seqthink_shell.undo.planning import Plan, plan_rewind
from seqthink_shell.undo.saving import Saver
from seqthink_shell.undo.steps import RENAMED_IN_CASE, Outcome, remove_new_folders, require_change

_LONGEST_QUOTATION = 80


def rewind(saver: Saver, goal: str, *, force: bool, dry_run: bool) -> Outcome:
    """`goal` is `turn`, `passing` or a change's id. With `force`, files that the user also changed are restored too."""
    if not saver.access.roots.folders:
        raise ToolError("This folder is no project, so nothing was done. Run this in one, or name it with --root.")
    with saver.exclusively():
        saver.recorder.catch_up(saver.access.roots.folders)
        recent = list(saver.journal.recent(saver.access.roots.folders))
        if goal == "turn":
            plan = _before_last_turn(saver, recent, force=force)
        elif goal == "passing":
            plan = _to_last_passing_run(saver, recent, force=force)
        else:
            plan = _before_change(saver, recent, goal, force=force)

        notes = _notes(saver, plan)
        if not plan.steps:
            if not notes:
                notes.append("The agent's changes since then are taken back already, or there were none.")
            elif goal == "turn":
                notes.append("To go further back, give `rewind` an id from `changes`.")
            return Outcome(f"Nothing was done to go back to {plan.goal}.", notes, [])
        done = summary(plan.steps, saver.access.name_of)
        if dry_run:
            return Outcome(f"Dry run. Going back to {plan.goal} would have {done}.", notes, plan.steps)
        change_id = saver.save(f"rewind {goal}", plan.steps, {}, rewinds_to=plan.changes[-1].made, by_user=True)
        removed = {step.path for step in plan.steps if step.after is None}
        for change in plan.changes:
            remove_new_folders(saver.access, [file for file in change.files if file.path in removed])
    return Outcome(f"Went back to {plan.goal}. This {done}.", [*notes, change_note(change_id)], plan.steps)


def _before_change(saver: Saver, recent: Sequence[Change], change_id: str, *, force: bool) -> Plan:
    change = require_change(saver.journal, change_id)
    for file in change.files:
        saver.access.to_restore(file.path)  # It refuses a change of another project.
    return plan_rewind(saver, f"just before {change.id}", _to_take_back(recent, change.made), force=force)


def _to_last_passing_run(saver: Saver, recent: Sequence[Change], *, force: bool) -> Plan:
    run = saver.journal.milestones.last_passing_run(saver.access.roots.first)
    if run is None:
        raise ToolError("No passing test run is recorded in this project, so nothing was done.")
    goal = f"the last passing test run ({one_line(run.command, _LONGEST_QUOTATION)})"
    just_after_the_run = math.nextafter(run.moment, math.inf)
    return plan_rewind(saver, goal, _to_take_back(recent, just_after_the_run), force=force)


def _before_last_turn(saver: Saver, recent: Sequence[Change], *, force: bool) -> Plan:
    """Turns whose changes are all taken back are passed over, so that a second rewind goes further."""
    turns = _turns_in_effect(recent)
    for request_id, start in turns.items():
        request = saver.journal.milestones.request(request_id)
        if request is None:
            continue
        changes = _to_take_back(recent, start)
        # What only another chat has changed meanwhile is not this turn's to take back.
        own = [change for change in changes if change.request and change.chat in (None, request.chat)]
        paths = {file.path for change in own for file in change.files}
        goal = f'before "{one_line(request.text, _LONGEST_QUOTATION)}"'
        plan = plan_rewind(saver, goal, changes, force=force, only=paths)
        # That a turn's files are all left alone is no reason to take back an earlier turn.
        if plan.steps or plan.changed_by_both or plan.may_be_copies or plan.renamed_in_case or plan.blocked:
            return plan
        if any(_seems_to_have_run(change, plan.may_be_the_users) for change in own):
            return plan
    if turns:
        raise ToolError("No request with changes to take back is left, so nothing was done. `changes` lists them all.")
    raise ToolError(
        "No request with changes to take back is recorded in this project, so nothing was done. Requests are "
        "recorded by the hooks that `seqthink-shell install CLIENT --hooks` sets up. `rewind ID` needs none."
    )


def _to_take_back(recent: Sequence[Change], moment: float) -> list[Change]:
    """The changes from a moment on, the latest first. Where the user undid something older, that is their own work."""
    taken: list[Change] = []
    ids = set()
    for change in reversed(recent):
        if change.made < moment:
            continue
        is_users_own = change.by_user and change.undoes is not None and change.undoes not in ids
        is_asked_for = change.made == moment
        if is_asked_for or not is_users_own:
            taken.append(change)
            ids.add(change.id)
    taken.reverse()
    return taken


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


def _notes(saver: Saver, plan: Plan) -> list[str]:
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
    if plan.as_last_saved:
        notes.append(
            f"Back as you last saved it, since the agent then removed it: {names(plan.as_last_saved, name_of)}."
        )
    uncovered = {item.path: item for change in plan.changes for item in change.uncovered}
    return notes + uncovered_note(uncovered.values(), name_of) + _about_commits(plan)


def _about_commits(plan: Plan) -> list[str]:
    if not plan.changes:
        return []
    first = plan.changes[-1]
    if first.project is None:
        return []
    then, now = first.head_before, head_of(first.project)
    if then is None or now is None or then == now:
        return []
    if then.branch != now.branch:
        cause = "Another branch is checked out"
    elif _has_dropped_commits(first.project, then, now):
        cause = "The branch was reset or rewritten since, and stays so"
    else:
        cause = "Commits were made since, and they stay"
    return [f"{cause}: HEAD is on {describe_head(now)}, and was on {describe_head(then)}."]


def _has_dropped_commits(project: Path, then: Head, now: Head) -> bool:
    if not (then.commit.isalnum() and now.commit.isalnum()):  # There was no commit yet, or git's files are damaged.
        return False
    return bool(ask_git(project, ["rev-list", "-1", f"{now.commit}..{then.commit}"]))
