"""Options, scores and selections."""

from collections.abc import Sequence

from seqthink_core.reasoning.matching import best_match, fold, shortens
from seqthink_core.reasoning.options import find_option, is_decided, offer, option_sets
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import MAIN_LINE, Branch, Option

_MOST_RANKED = 20


def update_choices(turn: Turn, merged: Sequence[Branch]) -> None:
    thought = turn.thought
    if thought.options:
        offer(turn)
    weighed = [branch.name for branch in merged]
    if thought.score is not None and not thought.selects:
        weighed += filter(None, (thought.branch_id, thought.selected_option))
    for name in weighed:
        if (found := find_option(turn.rows, name)) and found[0].outcome == "open":
            turn.rows.options.update(found[0], outcome="weighed")
    if thought.selects:
        _select(turn, merged)


def rank(turn: Turn) -> None:
    """Call it once the step is stored."""
    if turn.thought.thought_type != "evaluation" and (turn.step.score is None or turn.step.branch == MAIN_LINE):
        return
    labels = {one.id: one.label for one in turn.rows.branches.open(or_id=turn.step.branch)}
    scores: dict[str, float] = {}
    for step in turn.rows.steps.scored():
        if step.score is not None and not step.superseded_by:
            if step.branch in labels:
                scores[labels[step.branch]] = step.score
            elif step.branch == MAIN_LINE == turn.step.branch and not step.decision:
                scores[turn.excerpt(str(step.given.get("selected_option", "main")))] = step.score
    if ranked := sorted(scores.items(), key=lambda entry: -entry[1])[:_MOST_RANKED]:
        turn.findings["ranking"] = [{"branchId": label, "score": plain_number(score)} for label, score in ranked]
    if turn.step.score is None:
        turn.warn("no_score", "This evaluation has no score, so it does not count in the ranking. Give one of 1 to 10.")


def plain_number(score: float) -> float:
    return int(score) if score == int(score) else score


def _select(turn: Turn, merged: Sequence[Branch]) -> None:
    rows = turn.rows
    own = rows.branches.find(turn.step.branch)
    wanted = turn.thought.selected_option or (own.label if own and not merged else "")
    branches = rows.branches.recent()
    named = next((branch for branch in branches if fold(branch.label) == fold(wanted)), None)
    found = find_option(rows, wanted) if wanted and not merged else None
    if found and shortens(wanted, found[0].text):
        turn.step.decision = found[0].text
    else:
        turn.step.decision = wanted or turn.excerpt(turn.step.text, 300)
    turn.findings["decision"] = turn.excerpt(turn.step.decision, 300)

    rejected = _close_options(turn, *found) if found else []
    if found and not named and (index := best_match(found[0].text, [one.name for one in branches])) is not None:
        named = branches[index]
    rivals = merged or ([named] if named else [])
    rejected_branches = _close_branches(turn, rivals, branches, rejected)
    if ruled_out := [turn.excerpt(text) for text in (rejected or rejected_branches)][:_MOST_RANKED]:
        turn.findings["ruledOut"] = ruled_out
    if not found:
        _settle_unmatched(turn, wanted, is_explained=bool(rivals))


def _settle_unmatched(turn: Turn, wanted: str, *, is_explained: bool) -> None:
    options = next(iter(option_sets(turn.rows)), [])
    undecided = [] if is_decided(options) else options
    if wanted and undecided and not is_explained:
        listed = "; ".join(turn.excerpt(option.text, 80) for option in undecided[:10])
        turn.warn(
            "unknown_option",
            f"The decision is recorded, but it is not clearly one of the options ({listed}), so they stay open.",
        )
    elif is_explained:  # The branches were the weighing of these options, under other names.
        for option in undecided:
            turn.rows.options.update(option, outcome="weighed")


def _close_options(turn: Turn, chosen: Option, options: Sequence[Option]) -> list[str]:
    rows, step = turn.rows, turn.step
    if (earlier := rows.steps.find(chosen.decided_by)) and not earlier.superseded_by:
        rows.steps.update(earlier, superseded_by=step.id)
    for option in options:
        rows.options.update(option, outcome="chosen" if option is chosen else "rejected", decided_by=step.id)
    return [option.text for option in options if option is not chosen]


def _close_branches(
    turn: Turn, winners: Sequence[Branch], branches: Sequence[Branch], rejected_options: Sequence[str]
) -> list[str]:
    """Reject the branches that start where a winner does, or that stand for a rejected option."""
    rows, step = turn.rows, turn.step
    for winner in winners:
        if winner.outcome != "merged":
            rows.branches.update(winner, outcome="chosen", closed_by=step.id)
    origins, kept = {winner.origin for winner in winners}, {winner.id for winner in winners}
    matched = {best_match(text, [branch.name for branch in branches]) for text in rejected_options}
    losers = [
        branch
        for index, branch in enumerate(branches)
        if branch.id not in kept and branch.outcome != "merged" and (branch.origin in origins or index in matched)
    ]
    for branch in losers:
        rows.branches.update(branch, outcome="rejected", closed_by=step.id)
    return [branch.label for branch in losers]
