"""Reads decisions and dead ends from plain English, for the many callers that fill in nothing but `thought`."""

import re

from seqthink_core.records import Step
from seqthink_core.words import sentences

_READ_CHARACTERS = 4_000
_DECIDES = re.compile(
    r"\b(?:(?:I|we)(?:['’]ll| will|['’]re going to| am going to)"
    r" (?:go with|choose|pick|adopt|stick with|use (?:\S+ ){1,4}(?:for|as|instead|rather|because)\b)"
    r"|(?:I|we)(?:['’]ve| have)? (?:decided?|chosen?|choose|settled? on)|let['’]s go with"
    r"|(?:decision|conclusion|root cause|the answer)(?::| is\b))|^(?:decided|going with)\b",
    re.IGNORECASE,
)
_DENIAL = r"\b(?:cause|problem|culprit|bug|issue|answer) (?:is|was|lies)(?:n['’]t| not| neither)\b(?!.*\bbut\b)"
_DENIES = re.compile(
    rf"{_DENIAL}|(?:\bnot|n['’]t) the (?:root )?cause\b|\b(?:conclusion|cause): (?:\w+ ){{0,2}}not\b", re.IGNORECASE
)
_RULES_OUT = re.compile(
    rf"{_DENIAL}|^rejected:|"
    r"\b(?:rul(?:ed|es) (?:\w+ )?out|can rule (?:\w+ )?out|dead end|(?:I|we)(?:['’]ve| have)? (?:reject|abandon)(?:ed)?"
    r"|(?:is|was|are|were)(?:n['’]t| not) the (?:root cause|cause|problem|culprit|issue)|(?:won['’]t|will not) work"
    r"|(?:that|this|it|but) (?:did not|didn['’]t) (?:work|help|fix))\b"
    r"|^\w+ing\b.{0,80}? (?:did not|didn['’]t) (?:work|help|fix)\b",
    re.IGNORECASE,
)
_UNSURE = re.compile(
    r"\b(?:if|whether|maybe|perhaps|might|unless|need to|yet|unknown|unclear|uncertain|probably|likely|says|said)\b"
    r"|(?:\bnot|n['’]t|\bnever) (?:\w+ )?(?:rul|decid|known|clear)|\?$",
    re.IGNORECASE,
)
_TAKES_BACK = re.compile(
    r"\b(?:that was (?:wrong|a mistake)|actually,? no|scratch that|changed? my mind|on second thoughts?)\b",
    re.IGNORECASE,
)


def decision_of(step: Step) -> str | None:
    """What the step decided: its selection, its words of decision, or the conclusion that it drew."""
    if step.is_summary:
        return None
    decided = step.decision or _sentence_with(_DECIDES, step.text, unless=_DENIES)
    is_conclusion = step.status == "concluded" and dead_end_of(step) != step.text.strip()
    return decided or (step.text if is_conclusion else None)


def takes_back(step: Step) -> bool:
    """Whether the step says, in words alone, that the decision before it was wrong."""
    return not step.revises and bool(_TAKES_BACK.search(step.text[:_READ_CHARACTERS]))


def dead_end_of(step: Step) -> str | None:
    return None if step.is_summary else _sentence_with(_RULES_OUT, step.text)


def _sentence_with(cue: re.Pattern[str], text: str, unless: re.Pattern[str] | None = None) -> str | None:
    for sentence in reversed(sentences(text[-_READ_CHARACTERS:])):
        if cue.search(sentence) and not _UNSURE.search(sentence) and not (unless and unless.search(sentence)):
            return sentence
    return None
