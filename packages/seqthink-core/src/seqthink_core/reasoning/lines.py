"""Puts a step on its line, numbers it, and binds the thoughts that it names.

A line is a chain of steps: the main line, or a branch together with the steps that lead up to it.
"""

from collections.abc import Mapping

from seqthink_common.text import did_you_mean
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import MAIN_LINE, Branch, Step
from seqthink_core.words import number_ranges

_MOST_SPLITS = 99


def place(turn: Turn) -> None:
    """Give the step its branch, parent, number and total, and supersede the step that it revises."""
    rows, thought, step = turn.rows, turn.thought, turn.step
    if thought.branch_id:
        branch = _branch_for(turn, thought.branch_id)
        step.branch = branch.id
        step.parent = branch.tip or branch.origin
        rows.branches.update(branch, tip=step.id)
    else:
        step.parent = rows.session.main_tip
        if thought.branch_from_thought and thought.is_revision is not False:
            turn.warn("no_branch_id", "branchFromThought needs a branchId, so this thought is on the main line.")
    step.number = thought.thought_number or _next_number(turn)
    step.total = max(thought.total_thoughts or rows.session.total, step.number)
    _supersede(turn)


def bind(turn: Turn, argument: str, number: int, line: Mapping[int, int] | None = None) -> Step | None:
    """The step that a thought number in `argument` means. Warns when there is none.

    Numbers may repeat, so a step on `line` is preferred. By default that is the new step's own line.
    """
    if line is None:
        line = turn.rows.line_of(turn.step.branch)
    found = turn.rows.steps.numbered(number, line)
    if found is None:
        existing = number_ranges(turn.rows.steps.numbers())
        known = f"has thoughts {existing}" if existing else "has no earlier thoughts"
        turn.warn("unknown_thought", f"{argument} names thought {number}, but this session {known}. Stored without it.")
    return found


def merge(turn: Turn) -> list[Branch]:
    """Close the branches that `mergeBranches` names, link the step to their ends, and return them."""
    names = turn.thought.merge_branches
    if len(names) == 1 and not turn.rows.branches.called(names[0]):  # It may be a list written as "a, b".
        names = [name.strip() for name in names[0].split(",", _MOST_SPLITS)]
    merged = []
    for name in names:
        branch = _branch_called(turn, name)
        if branch is None:
            hint = did_you_mean(name, turn.rows.branches.labels())
            turn.warn("unknown_branch", f"mergeBranches names {turn.excerpt(name, 60)}, which is no branch here.{hint}")
            continue
        if branch.tip and branch.id != turn.step.branch:
            turn.step.merges.append(branch.tip)
        turn.rows.branches.update(branch, outcome="merged", closed_by=turn.step.id)
        merged.append(branch)
    if merged:
        turn.findings["mergedBranches"] = [branch.label for branch in merged]
    return merged


def _next_number(turn: Turn) -> int:
    """One more than both the session's last step and this step's parent."""
    highest = turn.rows.session.last_number
    if turn.step.parent != turn.step.id - 1:
        parent = turn.rows.steps.find(turn.step.parent)
        if parent:
            highest = max(highest, parent.number)
    return highest + 1


def _branch_called(turn: Turn, name: str) -> Branch | None:
    """The branch that is listed under `name`, or else the latest that the caller gave that name."""
    candidates = turn.rows.branches.called(name)
    return min(candidates, key=lambda branch: branch.label != name, default=None)


def _branch_for(turn: Turn, name: str) -> Branch:
    """The branch that the thought continues, or a new one. A name used again from another origin is a new branch."""
    rows = turn.rows
    origin_number = turn.thought.branch_from_thought
    known = rows.branches.called(name)
    if origin_number is None:
        if known:
            return known[0]
        origin = rows.steps.find(rows.session.main_tip)
        return _start(turn, name, name, origin, origin.number if origin else None)

    # Models repeat the origin on each step of a branch, or name the branch's own previous step.
    for branch in known:
        if branch.origin_number == origin_number:
            return branch
    for branch in known:
        named_step = rows.steps.numbered(origin_number, {branch.id: turn.step.id})
        if named_step and named_step.branch == branch.id:
            return branch

    origin = bind(turn, "branchFromThought", origin_number, rows.line_of(MAIN_LINE))
    label = name
    while rows.branches.called(label):
        label = f"{origin_number}-{label}"
    return _start(turn, name, label, origin or rows.steps.find(rows.session.main_tip), origin_number)


def _start(turn: Turn, name: str, label: str, origin: Step | None, origin_number: int | None) -> Branch:
    origin_id = origin.id if origin else None
    return turn.rows.branches.add(lambda new_id: Branch(new_id, name, label, origin_id, origin_number))


def _supersede(turn: Turn) -> None:
    thought = turn.thought
    if thought.revised_number:
        revised = bind(turn, "revisesThought", thought.revised_number)
        if revised:
            turn.step.revises = revised.id
            turn.rows.steps.update(revised, superseded_by=turn.step.id)
    elif thought.is_revision or thought.thought_type == "reflexion":
        turn.warn("nothing_revised", "No thought was superseded. If this corrects one, name it in revisesThought.")
