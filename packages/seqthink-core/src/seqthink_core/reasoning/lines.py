"""Puts a step on its line, numbers it, and binds the thoughts that it names."""

from collections.abc import Mapping

from seqthink_common.text import did_you_mean
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import MAIN_LINE, Branch, Step
from seqthink_core.words import number_ranges


def place(turn: Turn) -> None:
    rows, thought, step = turn.rows, turn.thought, turn.step
    if thought.branch_id:
        branch = _branch_for(turn, thought.branch_id)
        step.branch, step.parent = branch.id, branch.tip or branch.origin
        rows.branches.update(branch, tip=step.id)
    else:
        step.parent = rows.session.main_tip
        if thought.branch_from_thought and thought.is_revision is not False:
            turn.warn("no_branch_id", "branchFromThought needs a branchId, so this thought is on the main line.")

    if thought.thought_number:
        step.number = thought.thought_number
    else:
        parent = rows.steps.find(step.parent) if step.parent != step.id - 1 else None
        step.number = max(rows.session.last_number, parent.number if parent else 0) + 1
    step.total = max(thought.total_thoughts or rows.session.total, step.number)
    _supersede(turn)


def bind(turn: Turn, argument: str, number: int, line: Mapping[int, int] | None = None) -> Step | None:
    """The step that a thought number means to this caller. Warns when there is none."""
    found = turn.rows.steps.numbered(number, turn.rows.line_of(turn.step.branch) if line is None else line)
    if found is None:
        existing = number_ranges(turn.rows.steps.numbers())
        known = f"has thoughts {existing}" if existing else "has no earlier thoughts"
        turn.warn("unknown_thought", f"{argument} names thought {number}, but this session {known}. Stored without it.")
    return found


def merge(turn: Turn) -> list[Branch]:
    merged = []
    names = turn.thought.merge_branches
    if len(names) == 1 and not turn.rows.branches.called(names[0]):
        names = [name.strip() for name in names[0].split(",", 99)]
    for name in names:
        if branch := next(iter(_by_label_first(turn, name)), None):
            if branch.tip and branch.id != turn.step.branch:
                turn.step.merges.append(branch.tip)
            turn.rows.branches.update(branch, outcome="merged", closed_by=turn.step.id)
            merged.append(branch)
        else:
            hint = did_you_mean(name, turn.rows.branches.labels())
            turn.warn("unknown_branch", f"mergeBranches names {turn.excerpt(name, 60)}, which is no branch here.{hint}")
    if merged:
        turn.findings["mergedBranches"] = [branch.label for branch in merged]
    return merged


def _by_label_first(turn: Turn, name: str) -> list[Branch]:
    return sorted(turn.rows.branches.called(name), key=lambda branch: branch.label != name)


def _branch_for(turn: Turn, name: str) -> Branch:
    rows, number = turn.rows, turn.thought.branch_from_thought
    known = rows.branches.called(name)
    if number is None:
        if known:
            return known[0]
        origin = rows.steps.find(rows.session.main_tip)
        return _start(turn, name, name, origin, origin.number if origin else None)
    for branch in known:
        # Models repeat the origin on each step of a branch, or name the branch's own previous step.
        if branch.origin_number == number:
            return branch
    for branch in known:
        if (own := rows.steps.numbered(number, {branch.id: turn.step.id})) and own.branch == branch.id:
            return branch
    origin = bind(turn, "branchFromThought", number, rows.line_of(MAIN_LINE))
    label = name
    while rows.branches.called(label):
        label = f"{number}-{label}"
    return _start(turn, name, label, origin or rows.steps.find(rows.session.main_tip), number)


def _start(turn: Turn, name: str, label: str, origin: Step | None, number: int | None) -> Branch:
    return turn.rows.branches.add(lambda new_id: Branch(new_id, name, label, origin.id if origin else None, number))


def _supersede(turn: Turn) -> None:
    if number := turn.thought.revised_number:
        if revised := bind(turn, "revisesThought", number):
            turn.step.revises = revised.id
            turn.rows.steps.update(revised, superseded_by=turn.step.id)
    elif turn.thought.is_revision or turn.thought.thought_type == "reflexion":
        turn.warn("nothing_revised", "No thought was superseded. If this corrects one, name it in revisesThought.")
