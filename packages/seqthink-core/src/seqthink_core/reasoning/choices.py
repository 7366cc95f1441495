"""Options, scores and selections."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any

from seqthink_core.reasoning.assumptions import fold
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import MAIN_LINE, Branch, Option, Step
from seqthink_core.storage.rows import SessionRows
from seqthink_core.words import content_stems, words

_ORDINAL = re.compile(r"(?:option\s*)?([a-z]|\d{1,2})", re.IGNORECASE)
_MOST_RANKED = 20


def update_choices(turn: Turn, merged: Sequence[Branch]) -> None:
    thought = turn.thought
    if thought.options:
        _offer(turn)
    if thought.score is not None and (branch := turn.rows.branches.find(turn.step.branch)):
        _mark_weighed(turn, branch)
    for branch in merged:
        _mark_weighed(turn, branch)
    if thought.selects:
        _select(turn, merged)


def rank(turn: Turn) -> None:
    """Call it once the step is stored."""
    if turn.thought.thought_type != "evaluation" and (turn.step.score is None or turn.step.branch == MAIN_LINE):
        return
    labels = {one.id: one.label for one in turn.rows.branches.recent("(outcome = 'open' OR id = ?)", turn.step.branch)}
    scores = latest_scores(turn.rows.steps.recent("score IS NOT NULL"))
    ranking: list[dict[str, Any]] = [
        {"branchId": labels.get(branch, "main"), "score": plain_number(score)}
        for branch, score in sorted(scores.items(), key=lambda entry: -entry[1])
        if branch in labels or branch == MAIN_LINE == turn.step.branch
    ]
    if ranking:
        turn.findings["ranking"] = ranking[:_MOST_RANKED]
    if turn.step.score is None:
        turn.warn("no_score", "This evaluation has no score, so it does not count in the ranking. Give one of 1 to 10.")


def latest_scores(steps: Sequence[Step]) -> dict[int, float]:
    return {step.branch: step.score for step in steps if step.score is not None and not step.superseded_by}


def plain_number(score: float) -> float:
    return int(score) if score == int(score) else score


def best_match(wanted: str, texts: Sequence[str]) -> int | None:
    """The index of the one text that `wanted` spells out, shortens or paraphrases."""
    folded = [fold(text) for text in texts]
    if fold(wanted) in folded:
        return folded.index(fold(wanted))
    phrase = f" {' '.join(words(wanted))} "
    phrases = [f" {' '.join(words(text))} " for text in texts]
    for fits in (lambda one: one.startswith(phrase), lambda one: phrase in one or (one in phrase and len(one) > 3)):
        if len(found := [index for index, one in enumerate(phrases) if fits(one)]) == 1:
            return found[0]
    stems = content_stems(wanted)
    shares = [len(stems & other) / (min(len(stems), len(other)) or 1) for other in map(content_stems, texts)]
    best = max(shares, default=0)
    return shares.index(best) if best >= 0.6 and shares.count(best) == 1 else None


def _option_sets(rows: SessionRows) -> list[list[Option]]:
    """The latest first."""
    return [list(group) for _, group in groupby(rows.options.recent(), lambda option: option.offered_by)][::-1]


def _offer(turn: Turn) -> None:
    texts = {fold(text): text for text in turn.thought.options}
    # Models restate the options when they evaluate or select.
    if any(texts.keys() <= {fold(option.text) for option in options} for options in _option_sets(turn.rows)):
        return
    for text in texts.values():
        turn.rows.options.add(partial(Option, text=text, offered_by=turn.step.id))


def find_option(rows: SessionRows, wanted: str) -> tuple[Option, list[Option]] | None:
    """The option that is meant, and those that were offered with it."""
    option_sets = _option_sets(rows)
    exact = [options for options in option_sets if any(fold(option.text) == fold(wanted) for option in options)]
    for options in exact or option_sets:
        if (index := best_match(wanted, [option.text for option in options])) is not None:
            return options[index], options
    return None


def _by_ordinal(rows: SessionRows, wanted: str) -> tuple[Option, list[Option]] | None:
    """`B`, or `option 2`, of the latest options."""
    if (ordinal := _ORDINAL.fullmatch(wanted.strip())) and (option_sets := _option_sets(rows)):
        index = int(ordinal[1]) - 1 if ordinal[1].isdigit() else ord(ordinal[1].lower()) - ord("a")
        if 0 <= index < len(option_sets[0]):
            return option_sets[0][index], option_sets[0]
    return None


def _mark_weighed(turn: Turn, branch: Branch) -> None:
    if (found := find_option(turn.rows, branch.name)) and found[0].outcome == "open":
        turn.rows.options.update(found[0], outcome="weighed")


def _select(turn: Turn, merged: Sequence[Branch]) -> None:
    rows = turn.rows
    own = rows.branches.find(turn.step.branch)
    wanted = turn.thought.selected_option or (own.label if own and not merged else "")
    branches = rows.branches.recent()
    named = next((branch for branch in branches if fold(branch.label) == fold(wanted)), None)
    found = None
    if wanted and not merged:
        found = find_option(rows, wanted) or (None if named else _by_ordinal(rows, wanted))
    turn.step.decision = found[0].text if found else wanted or turn.excerpt(turn.step.text, 300)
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
    options = next(iter(_option_sets(turn.rows)), [])
    undecided = [option for option in options if option.decided_by is None]
    if wanted and undecided and not is_explained:
        listed = "; ".join(turn.excerpt(option.text, 80) for option in undecided[:10])
        turn.warn(
            "unknown_option", f"The decision is recorded, but it is none of the options ({listed}), so they stay open."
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
