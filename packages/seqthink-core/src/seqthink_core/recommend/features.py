"""What the ranking reads from a thought. The intent is usually in its last sentence."""

import re
from dataclasses import dataclass
from itertools import pairwise

from seqthink_common.ranking.words import split_names, stem, words
from seqthink_core.words import sentences

_READ_CHARACTERS = 2_000
_EXTENSIONS = "py|[cm]?[jt]sx?|json|toml|ya?ml|md|rst|txt|cfg|ini|go|rs|java|[ch]|cpp|rb|sh|html|css|sql|log|csv|xml"
# Particulars become placeholders, so that what is learnt about one file holds for all.
_PARTICULAR = re.compile(
    rf"""(?P<xurl>https?://\S+)
       | (?<![\w./*-])(?:
           (?P<xglob>[\w./-]*+\*[*/]*+\.\w+)
         | (?P<notebook>[\w./-]{{1,200}}\.ipynb\b)
         | (?P<xfile>[\w./-]{{1,200}}\.(?:{_EXTENSIONS})\b))
       | \b(?:(?P<xsymbol>[^\W_]*+_\w+|\w++\(\)|[A-Z]?[a-z]++(?:[A-Z][a-z]++)++\b)|(?P<xnumber>\d+))""",
    re.VERBOSE,
)
_CLAUSE_START = re.compile(
    r".*\b(?:let['’]?s|let (?:me|us)|(?:I|we)(?:['’]ll| will| should| must| need to| want to| have to))\b",
    re.IGNORECASE | re.DOTALL,
)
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
        """The keys of the fitted weights."""
        return {
            "",
            *self.closing,
            *(f"{one} {two}" for one, two in pairwise(self.action)),
            *(f"^{one}" for one in self.action[:1]),
            *(f"^{self.action[0]}~{one}" for one in self.action[1:6]),
        }


def read_thought(text: str) -> Reading:
    pieces = sentences(text[-_READ_CHARACTERS:]) or [""]
    # A list often follows the sentence that announces the step.
    announced = [index for index, piece in enumerate(pieces) if _CLAUSE_START.match(piece)]
    last = announced[-1] if announced else len(pieces) - 1
    closing, earlier = pieces[last], " ".join(pieces[:last] + pieces[last + 1 :])
    action = stems_of(closing[opening.end() :] if (opening := _CLAUSE_START.match(closing)) else closing)
    start = next((index for index, one in enumerate(action) if one not in _FILLER_STEMS), 0)
    return Reading(
        stems_of(closing),
        stems_of(earlier),
        action[start:],
        tuple(words(split_names(closing))),
        tuple(words(split_names(earlier))),
    )


def stems_of(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(_PARTICULAR.sub(lambda match: f" {match.lastgroup} ", text))))
