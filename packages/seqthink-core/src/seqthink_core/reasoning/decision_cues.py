"""Reads decisions and dead ends from plain English, for the many callers that fill in nothing but `thought`."""

import re
from collections.abc import Iterator

from seqthink_core.records import Step
from seqthink_core.words import sentences

_READ_CHARACTERS = 4_000


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_WE_WILL = r"\b(?:I|we)(?:['’]ll| will|['’]re going to| am going to)"
_WE_HAVE = r"\b(?:I|we)(?:['’]ve| have)?"
_NOT = r"(?:\bnot|n['’]t)"
_DID_NOT_WORK = r"(?:did not|didn['’]t) (?:work|help|fix)\b"
_CAUSE_IS_NOT = r"\b(?:cause|problem|culprit|bug|issue|answer) (?:is|was|lies)(?:n['’]t| not| neither)\b(?!.*\bbut\b)"

_DECIDES = _any_of(
    rf"{_WE_WILL} (?:go with|choose|pick|adopt|stick with)",
    rf"{_WE_WILL} use (?:\S+ ){{1,4}}(?:for|as|instead|rather|because)\b",
    rf"{_WE_HAVE} (?:decided?|chosen?|choose|settled? on)",
    r"\blet['’]s go with",
    r"\b(?:decision|conclusion|root cause|the answer)(?::| is\b)",
    r"^(?:decided|going with)\b",
)
_DENIES = _any_of(
    _CAUSE_IS_NOT,
    rf"{_NOT} the (?:root )?cause\b",
    r"\b(?:conclusion|cause): (?:\w+ ){0,2}not\b",
)
_RULES_OUT = _any_of(
    _CAUSE_IS_NOT,
    r"^rejected:",
    r"\b(?:ruled|rules|can rule) (?:\w+ )?out\b",
    r"\bdead end\b",
    rf"{_WE_HAVE} (?:reject|abandon)(?:ed)?\b",
    r"\b(?:is|was|are|were)(?:n['’]t| not) the (?:root cause|cause|problem|culprit|issue)\b",
    r"\b(?:won['’]t|will not) work\b",
    rf"\b(?:that|this|it|but) {_DID_NOT_WORK}",
    rf"^\w+ing\b.{{0,80}}? {_DID_NOT_WORK}",
)
_UNSURE = _any_of(
    r"\b(?:if|whether|maybe|perhaps|might|unless|need to|yet|unknown|unclear|uncertain|probably|likely|says|said)\b",
    rf"(?:{_NOT}|\bnever) (?:\w+ )?(?:rul|decid|known|clear)",
    r"\?$",
)
_TAKES_BACK = _any_of(
    r"\bthat was (?:wrong|a mistake)\b",
    r"\b(?:actually,? no|scratch that|changed? my mind|on second thoughts?)\b",
)


def decision_of(step: Step) -> str | None:
    """What the step decided: its selection, its words of decision, or the conclusion that it drew."""
    if step.is_summary:
        return None
    decided = step.decision or deciding_sentence(step.text)
    if decided:
        return decided
    if step.status == "concluded" and dead_end_of(step) != step.text.strip():
        return step.text
    return None


def takes_back(step: Step) -> bool:
    """Whether the step says, in words alone, that the decision before it was wrong."""
    return not step.revises and bool(_TAKES_BACK.search(step.text[:_READ_CHARACTERS]))


def dead_end_of(step: Step) -> str | None:
    """The sentence in which the step gives something up, if it has one."""
    if step.is_summary:
        return None
    return dismissing_sentence(step.text)


def deciding_sentence(text: str) -> str | None:
    """The last sentence of `text` that firmly decides something.

    >>> deciding_sentence("Redis is quick. I'll go with SQLite. Next, the schema.")
    "I'll go with SQLite."
    >>> deciding_sentence("Maybe we will pick Redis."), deciding_sentence("The root cause is not the cache.")
    (None, None)
    """
    for sentence in _firm_sentences_with(_DECIDES, text):
        if not _DENIES.search(sentence):
            return sentence
    return None


def dismissing_sentence(text: str) -> str | None:
    """The last sentence of `text` that firmly rules something out.

    >>> dismissing_sentence("Raising the limit didn't help. On to the cache.")
    "Raising the limit didn't help."
    >>> dismissing_sentence("I have not ruled out the cache.") is None
    True
    """
    return next(_firm_sentences_with(_RULES_OUT, text), None)


def _firm_sentences_with(cue: re.Pattern[str], text: str) -> Iterator[str]:
    """The sentences that have the cue and no sign of doubt, the last first."""
    for sentence in reversed(sentences(text[-_READ_CHARACTERS:])):
        if cue.search(sentence) and not _UNSURE.search(sentence):
            yield sentence
