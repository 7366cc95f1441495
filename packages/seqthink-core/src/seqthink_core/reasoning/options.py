"""The sets of options that a session has been offered."""

from functools import partial
from itertools import groupby
from typing import NamedTuple

from seqthink_core.reasoning.matching import best_match, fold, shortens
from seqthink_core.reasoning.turn import Turn
from seqthink_core.records import Option
from seqthink_core.storage.rows import SessionRows

# Two questions may well have these same answers.
_GENERIC = {"yes", "no", "maybe", "true", "false", "both", "neither", "none", "keep", "skip"}


class OptionInSet(NamedTuple):
    option: Option
    whole_set: list[Option]
    """It and the options that were offered with it."""


def option_sets(rows: SessionRows) -> list[list[Option]]:
    """A session's options, grouped by the step that offered them. The latest set comes first."""
    ordered = sorted(rows.options.recent(), key=lambda option: -option.offered_by)
    return [list(group) for _, group in groupby(ordered, lambda option: option.offered_by)]


def is_decided(options: list[Option]) -> bool:
    return any(option.decided_by for option in options)


def offer(turn: Turn) -> None:
    """Store the thought's options as a set, unless they restate one.

    Models restate the options when they evaluate or select, and sometimes add to them.
    """
    rows = turn.rows
    texts = {fold(text): text for text in turn.thought.options}
    is_generic = all(len(text) < 2 or text in _GENERIC for text in texts)
    for options in option_sets(rows):
        known = {fold(option.text) for option in options}
        is_new_question = is_generic and is_decided(options)
        if texts.keys() <= known and not is_new_question:
            return
        if known <= texts.keys() and not is_decided(options):
            for option in options:
                rows.options.update(option, offered_by=turn.step.id)
                del texts[fold(option.text)]
            break
    for text in texts.values():
        rows.options.add(partial(Option, text=text, offered_by=turn.step.id))


def find_option(rows: SessionRows, wanted: str) -> OptionInSet | None:
    """The option that the words `wanted` mean. An exact match wins, and otherwise the latest set that has a match."""
    sets = option_sets(rows)
    exact = [options for options in sets if _has_text(options, wanted)]
    for options in exact or sets:
        texts = [option.text for option in options]
        index = best_match(wanted, texts, by_position=options is sets[0])
        if index is None:
            continue
        # Words that go beyond a settled option's are about a new question.
        if not is_decided(options) or shortens(wanted, texts[index]):
            return OptionInSet(options[index], options)
    return None


def _has_text(options: list[Option], text: str) -> bool:
    return any(fold(option.text) == fold(text) for option in options)
