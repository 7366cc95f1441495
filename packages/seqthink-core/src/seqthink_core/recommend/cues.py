"""Matches a catalogue's cues: short phrases such as `save|record ... finding|decision`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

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


class Cues:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._by_first_stem: dict[str, list[tuple[int, list[_Word]]]] = defaultdict(list)
        for index, entry in enumerate(entries):
            for phrase in filter(None, map(_parse, entry.cues)):
                for first in phrase[0].choices:
                    self._by_first_stem[first].append((index, phrase[1:]))

    def strengths(self, reading: Reading) -> dict[int, float]:
        """By tool index. A longer cue counts for more, and so does one that opens the action."""
        verb_at = len(reading.closing) - len(reading.action)
        strengths: dict[int, float] = defaultdict(float)
        for stems, weight, verb in ((reading.closing, 1, verb_at), (reading.earlier, _EARLIER_WEIGHT, -1)):
            present = set(stems)
            for start, first in enumerate(stems):
                for index, rest in self._by_first_stem.get(first, ()):
                    could_match = not rest or not rest[-1].choices.isdisjoint(present)
                    if could_match and _follows(stems, start, rest):
                        strength = weight * (1 + len(rest) + _AS_THE_VERB * (start == verb))
                        strengths[index] = max(strengths[index], strength)
        return strengths


def _parse(cue: str) -> list[_Word]:
    phrase, reach = [], 1
    for token in cue.split():
        if token == _GAP:
            reach = _LONGEST_GAP + 1
        elif "|" in token:
            phrase.append(_Word(frozenset(stem for choice in token.split("|") for stem in stems_of(choice)), reach))
            reach = 1
        else:
            phrase += [_Word(frozenset([stem]), 1 if later else reach) for later, stem in enumerate(stems_of(token))]
            reach = 1
    return phrase


def _follows(stems: Sequence[str], position: int, rest: Sequence[_Word]) -> bool:
    if not rest:
        return True
    places = range(position + 1, min(position + rest[0].reach + 1, len(stems)))
    return any(stems[place] in rest[0].choices and _follows(stems, place, rest[1:]) for place in places)
