"""What the ranking reads from a thought. The intent is usually in its last sentence."""

import re
from dataclasses import dataclass
from itertools import pairwise

from seqthink_common.ranking.words import split_names, stem, words
from seqthink_core.words import sentences

_READ_CHARACTERS = 2_000
_EXTENSIONS = "py|[cm]?[jt]sx?|json|toml|ya?ml|md|rst|txt|cfg|ini|go|rs|java|[ch]|cpp|rb|sh|html|css|sql|log|csv|xml"

# Particulars become placeholders, so that what is learnt about one file holds for all. A group's name is its
# placeholder.
_PATH_START = r"(?<![\w./*-])"
_PARTICULAR = re.compile(
    "|".join(
        [
            r"(?P<xurl>https?://\S+)",
            rf"{_PATH_START}(?P<xglob>[\w./-]*+\*[*/]*+\.\w+)",
            rf"{_PATH_START}(?P<notebook>[\w./-]{{1,200}}\.ipynb\b)",
            rf"{_PATH_START}(?P<xfile>[\w./-]{{1,200}}\.(?:{_EXTENSIONS})\b)",
            r"\b(?P<xsymbol>[^\W_]*+_\w+|\w++\(\)|[A-Z]?[a-z]++(?:[A-Z][a-z]++)++\b)",
            r"\b(?P<xnumber>\d+)",
        ]
    )
)
_LET_US = r"let['’]?s|let (?:me|us)"
_WE_INTEND = r"(?:I|we)(?:['’]ll| will| should| must| need to| want to| have to)"
_ANNOUNCEMENT = re.compile(rf".*\b(?:{_LET_US}|{_WE_INTEND})\b", re.IGNORECASE | re.DOTALL)
_OBJECT_WORDS = 5
_FILLER_STEMS = ("now", "also", "first", "next", "then", "just", "tri", "to", "quick", "final", "so", "pleas")


@dataclass(frozen=True)
class Reading:
    closing: tuple[str, ...]
    """The stems of the last sentence, with placeholders."""
    earlier: tuple[str, ...]
    """Those of the sentences before it."""
    action: tuple[str, ...]
    """The closing stems from the verb on: what follows `let me`, `I should` and the like."""
    closing_words: tuple[str, ...]
    """The last sentence's own words, with names split."""
    earlier_words: tuple[str, ...]

    def features(self) -> set[str]:
        """The keys of the fitted weights: closing stems, pairs of them, the verb, and the verb with each object."""
        features = {"", *self.closing}
        for first, second in pairwise(self.action):
            features.add(f"{first} {second}")
        if self.action:
            verb, *objects = self.action
            features.add(f"^{verb}")
            features.update(f"^{verb}~{word}" for word in objects[:_OBJECT_WORDS])
        return features


def read_thought(text: str) -> Reading:
    """Split a thought into its closing sentence and the rest, and find what it means to do next.

    >>> read_thought("The cache is cold. Let me now read settings.py.").action
    ('read', 'xfile')
    """
    pieces = sentences(text[-_READ_CHARACTERS:]) or [""]
    # A list often follows the sentence that announces the step.
    announcing = [index for index, piece in enumerate(pieces) if _ANNOUNCEMENT.match(piece)]
    closing = pieces.pop(announcing[-1] if announcing else -1)
    earlier = " ".join(pieces)
    return Reading(
        closing=stems_of(closing),
        earlier=stems_of(earlier),
        action=_action_of(closing),
        closing_words=tuple(words(split_names(closing))),
        earlier_words=tuple(words(split_names(earlier))),
    )


def _action_of(sentence: str) -> tuple[str, ...]:
    announcement = _ANNOUNCEMENT.match(sentence)
    if announcement:
        sentence = sentence[announcement.end() :]
    stems = stems_of(sentence)
    for position, word in enumerate(stems):
        if word not in _FILLER_STEMS:
            return stems[position:]
    return stems


def stems_of(text: str) -> tuple[str, ...]:
    """The stems of `text`, with a placeholder for each particular.

    >>> stems_of("Open https://example.com and src/*.py for load_rates, line 12")
    ('open', 'xurl', 'and', 'xglob', 'for', 'xsymbol', 'line', 'xnumber')
    """
    return tuple(map(stem, words(_PARTICULAR.sub(lambda match: f" {match.lastgroup} ", text))))
