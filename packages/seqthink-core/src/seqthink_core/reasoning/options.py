"""The sets of options that a session has been offered."""

from functools import partial
from itertools import groupby

from seqthink_core.reasoning.matching import best_match, fold, shortens
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import Option
from seqthink_core.storage.rows import SessionRows

# Two questions may well have these same answers.
_GENERIC = {"yes", "no", "maybe", "true", "false", "both", "neither", "none", "keep", "skip"}


def option_sets(rows: SessionRows) -> list[list[Option]]:
    """The latest first."""
    ordered = sorted(rows.options.recent(), key=lambda option: -option.offered_by)
    return [list(group) for _, group in groupby(ordered, lambda option: option.offered_by)]


def is_decided(options: list[Option]) -> bool:
    return any(option.decided_by for option in options)


def offer(turn: Turn) -> None:
    """Models restate the options when they evaluate or select, and sometimes add to them."""
    rows, texts = turn.rows, {fold(text): text for text in turn.thought.options}
    is_generic = all(len(text) < 2 or text in _GENERIC for text in texts)
    for options in option_sets(rows):
        known = {fold(option.text) for option in options}
        if texts.keys() <= known and not (is_decided(options) and is_generic):
            return
        if known <= texts.keys() and not is_decided(options):
            for option in options:
                rows.options.update(option, offered_by=turn.step.id)
                del texts[fold(option.text)]
            break
    for text in texts.values():
        rows.options.add(partial(Option, text=text, offered_by=turn.step.id))


def find_option(rows: SessionRows, wanted: str) -> tuple[Option, list[Option]] | None:
    """The option that is meant, and those that were offered with it."""
    candidates = option_sets(rows)
    exact = [options for options in candidates if any(fold(option.text) == fold(wanted) for option in options)]
    for options in exact or candidates:
        index = best_match(wanted, [option.text for option in options], by_position=options is candidates[0])
        # Words that go beyond a settled option's are about a new question.
        if index is not None and (not is_decided(options) or shortens(wanted, options[index].text)):
            return options[index], options
    return None
