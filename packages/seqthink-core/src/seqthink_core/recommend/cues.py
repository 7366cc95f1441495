"""Matches a catalogue's cues: short phrases such as `save|record ... finding|decision`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from seqthink_core.recommend.catalog import Entry
from seqthink_core.recommend.features import Reading, stems_of

_GAP = "..."
_LONGEST_GAP = 5
_AS_THE_VERB = 0.5
_EARLIER_WEIGHT = 0.35


@dataclass(frozen=True)
class _Word:
    choices: frozenset[str]
    reach: int
    """How far after the word before it this one may come."""


class _Cue(NamedTuple):
    tool_index: int
    later_words: list[_Word]


class Cues:
    """The cues of a list of tools, indexed by the stems that they can start with."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._by_first_stem: dict[str, list[_Cue]] = defaultdict(list)
        for tool_index, entry in enumerate(entries):
            for first_word, *later_words in filter(None, map(_parse, entry.cues)):
                for stem in first_word.choices:
                    self._by_first_stem[stem].append(_Cue(tool_index, later_words))

    def strengths(self, reading: Reading) -> dict[int, float]:
        """The strength of each tool's best cue in a thought, by the tool's index.

        A longer cue counts for more, and so does one in the closing sentence, above all at its verb.
        """
        strengths: dict[int, float] = defaultdict(float)
        verb_position = len(reading.closing) - len(reading.action)
        for position, cue in self._matches(reading.closing):
            strength: float = 1 + len(cue.later_words)
            if position == verb_position:
                strength += _AS_THE_VERB
            strengths[cue.tool_index] = max(strengths[cue.tool_index], strength)
        for _, cue in self._matches(reading.earlier):
            strength = _EARLIER_WEIGHT * (1 + len(cue.later_words))
            strengths[cue.tool_index] = max(strengths[cue.tool_index], strength)
        return strengths

    def _matches(self, stems: Sequence[str]) -> Iterator[tuple[int, _Cue]]:
        """Each cue that `stems` hold, after the position at which it starts."""
        present = set(stems)
        for position, stem in enumerate(stems):
            for cue in self._by_first_stem.get(stem, ()):
                if cue.later_words and cue.later_words[-1].choices.isdisjoint(present):
                    continue  # A quick way to pass over most cues.
                if _follows(stems, position, cue.later_words):
                    yield position, cue


def _parse(cue: str) -> list[_Word]:
    """The words of a cue, in which `|` separates choices and `...` allows a gap."""
    phrase = []
    reach = 1
    for token in cue.split():
        if token == _GAP:
            reach = _LONGEST_GAP + 1
            continue
        if "|" in token:
            choices = frozenset[str]().union(*map(stems_of, token.split("|")))
            phrase.append(_Word(choices, reach))
        else:
            for stem in stems_of(token):
                phrase.append(_Word(frozenset([stem]), reach))
                reach = 1
        reach = 1
    return phrase


def _follows(stems: Sequence[str], position: int, rest: Sequence[_Word]) -> bool:
    """Whether the `rest` of a cue's words come after `position` in `stems`, each within its reach."""
    if not rest:
        return True
    places = range(position + 1, min(position + rest[0].reach + 1, len(stems)))
    return any(stems[place] in rest[0].choices and _follows(stems, place, rest[1:]) for place in places)
