"""Weighs, ranks and selects among a session's options and branches."""

from collections.abc import Sequence

from seqthink_core.reasoning.matching import best_match, fold, shortens
from seqthink_core.reasoning.options import OptionInSet, find_option, is_decided, offer, option_sets
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import MAIN_LINE, Branch

_MOST_RANKED = 20
_MOST_OPTIONS_IN_A_WARNING = 10
_LONGEST_DECISION = 300


def update_choices(turn: Turn, merged: Sequence[Branch]) -> None:
    """Record the options that the thought offers, scores or selects. It has just `merged` these branches."""
    thought = turn.thought
    if thought.options:
        offer(turn)
    weighed_names = [branch.name for branch in merged]
    if thought.score is not None and not thought.selects:
        weighed_names += filter(None, (thought.branch_id, thought.selected_option))
    for name in weighed_names:
        found = find_option(turn.rows, name)
        if found and found.option.outcome == "open":
            turn.rows.options.update(found.option, outcome="weighed")
    if thought.selects:
        _select(turn, merged)


def rank(turn: Turn) -> None:
    """After an evaluation, put the open branches in the reply, the best score first. The step must be stored."""
    step = turn.step
    scores_a_branch = step.score is not None and step.branch != MAIN_LINE
    if turn.thought.thought_type != "evaluation" and not scores_a_branch:
        return
    scores = _latest_scores(turn)
    best_first = sorted(scores, key=lambda label: -scores[label])[:_MOST_RANKED]
    if best_first:
        turn.findings["ranking"] = [{"branchId": label, "score": plain_number(scores[label])} for label in best_first]
    if step.score is None:
        turn.warn("no_score", "This evaluation has no score, so it does not count in the ranking. Give one of 1 to 10.")


def plain_number(score: float) -> float:
    """A whole score as an int, so that it is written 7 and not 7.0."""
    if score == int(score):
        return int(score)
    return score


def _latest_scores(turn: Turn) -> dict[str, float]:
    """The latest score of each open branch by its label, and on the main line that of each option scored there."""
    labels = {branch.id: branch.label for branch in turn.rows.branches.open(or_id=turn.step.branch)}
    is_on_main_line = turn.step.branch == MAIN_LINE
    scores = {}
    for step in turn.rows.steps.scored():
        if step.score is None or step.superseded_by:
            continue
        if step.branch in labels:
            scores[labels[step.branch]] = step.score
        elif is_on_main_line and step.branch == MAIN_LINE and not step.decision:
            option = str(step.given.get("selected_option", "main"))
            scores[turn.excerpt(option)] = step.score
    return scores


def _select(turn: Turn, merged: Sequence[Branch]) -> None:
    """Record the step's decision, and rule out the options and branches that it passes over."""
    wanted = _wanted(turn, merged)
    found = None
    if wanted and not merged:
        found = find_option(turn.rows, wanted)
    if found and shortens(wanted, found.option.text):
        turn.step.decision = found.option.text
    else:
        turn.step.decision = wanted or turn.excerpt(turn.step.text, _LONGEST_DECISION)
    turn.findings["decision"] = turn.excerpt(turn.step.decision, _LONGEST_DECISION)

    rejected_options = _close_options(turn, found) if found else []
    branches = turn.rows.branches.recent()
    winners = merged or _branches_meant(wanted, found, branches)
    rejected_branches = _close_branches(turn, winners, branches, rejected_options)
    ruled_out = rejected_options or rejected_branches
    if ruled_out:
        turn.findings["ruledOut"] = [turn.excerpt(text) for text in ruled_out[:_MOST_RANKED]]
    if not found:
        _settle_unmatched(turn, wanted, chose_a_branch=bool(winners))


def _wanted(turn: Turn, merged: Sequence[Branch]) -> str:
    """The caller's words for its choice. A bare selection on a branch chooses that branch."""
    if turn.thought.selected_option:
        return turn.thought.selected_option
    own_branch = turn.rows.branches.find(turn.step.branch)
    if own_branch and not merged:
        return own_branch.label
    return ""


def _branches_meant(wanted: str, found: OptionInSet | None, branches: Sequence[Branch]) -> list[Branch]:
    """The branch that has the wanted label, or else the one that stands for the option found; or none."""
    for branch in branches:
        if fold(branch.label) == fold(wanted):
            return [branch]
    if found is None:
        return []
    index = best_match(found.option.text, [branch.name for branch in branches])
    if index is None:
        return []
    return [branches[index]]


def _settle_unmatched(turn: Turn, wanted: str, *, chose_a_branch: bool) -> None:
    """Deal with the latest open options, after a decision that is none of them."""
    sets = option_sets(turn.rows)
    if not sets or is_decided(sets[0]):
        return
    undecided = sets[0]
    if chose_a_branch:  # The branches were the weighing of these options, under other names.
        for option in undecided:
            turn.rows.options.update(option, outcome="weighed")
    elif wanted:
        listed = "; ".join(turn.excerpt(option.text, 80) for option in undecided[:_MOST_OPTIONS_IN_A_WARNING])
        turn.warn(
            "unknown_option",
            f"The decision is recorded, but it is not clearly one of the options ({listed}), so they stay open.",
        )


def _close_options(turn: Turn, chosen: OptionInSet) -> list[str]:
    """Choose an option and reject the rest of its set, superseding any earlier choice. Returns the rejected texts."""
    rows, step = turn.rows, turn.step
    earlier_decision = rows.steps.find(chosen.option.decided_by)
    if earlier_decision and not earlier_decision.superseded_by:
        rows.steps.update(earlier_decision, superseded_by=step.id)
    rejected = []
    for option in chosen.whole_set:
        if option is chosen.option:
            rows.options.update(option, outcome="chosen", decided_by=step.id)
        else:
            rows.options.update(option, outcome="rejected", decided_by=step.id)
            rejected.append(option.text)
    return rejected


def _close_branches(
    turn: Turn, winners: Sequence[Branch], branches: Sequence[Branch], rejected_options: Sequence[str]
) -> list[str]:
    """Reject the branches that start where a winner does, or that stand for a rejected option. Returns their labels."""
    rows, step = turn.rows, turn.step
    for winner in winners:
        if winner.outcome != "merged":
            rows.branches.update(winner, outcome="chosen", closed_by=step.id)
    winner_ids = {winner.id for winner in winners}
    winner_origins = {winner.origin for winner in winners}
    names = [branch.name for branch in branches]
    rejected_indexes = {best_match(text, names) for text in rejected_options}
    rejected = []
    for index, branch in enumerate(branches):
        if branch.id in winner_ids or branch.outcome == "merged":
            continue
        if branch.origin in winner_origins or index in rejected_indexes:
            rows.branches.update(branch, outcome="rejected", closed_by=step.id)
            rejected.append(branch.label)
    return rejected
