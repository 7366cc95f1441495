"""Tells a claim from a hope, a plan, a question, or a report about another time or place."""

import re

from seqthink_core.claims.statements import Statement
from seqthink_core.claims.vocabulary import CROSS, TICK, phrase

_CLAUSE_BREAK = re.compile(r"[;:,—]\s|\s(?:-|but|and now|so|because)\s")
_NOT_ASSERTED = phrase(
    r"""\b(?:if|whether|once|until|unless|when|should|would|will|could|might|may|must|hopefully|probably
          |expect(?:s|ing)?|ensur(?:e|es|ing)|make\ sure
          |(?:to|please|can|and)\ (?:see|check|verify|confirm|make|get|keep)|let's|let\ me
          |needs?|want|goal|assum\w+|think|believe|not|none|never|cannot|said|says?|noted|claim\w*|reported|requires?
          |previously|earlier|originally|initially|already|before|some|most|other|remaining|rest|why|how|only|can
          |make|makes|making|keeps?|given|baseline)\b
       | n't\b | 'll\b | ^(?:verify|check|confirm)\b | \bno\ (?:\w+\ )?tests?\ pass"""
)
"""Words before a verdict that make it a wish, a condition, a denial, hearsay, or true of only some."""
_AFFIRMS = phrase(r"\bcan\ confirm\b|\bpreviously[\ -]failing\b")
"""These have words of `_NOT_ASSERTED` in them, but take nothing back."""
_OPENS_WITH_A_CONDITION = phrase(
    r"(?:if|once|when|before|unless|assuming|after\ (?:you|that|this)|(?:the\ )?(?:goal|aim|definition\ of\ done))\b"
)
_ABOUT_ANOTHER_TIME_OR_PLACE = phrase(
    r"""\b(?:before|prior\ to|without)\ (?:my|the|this|that|these|I|any\ of)\b
       | \b(?:previously|earlier|yesterday|on\ main|on\ master|baseline|last\ (?:run|time))\b
       | \b(?:vacuously|regardless|even\ (?:if|when))\b"""
)
"""Words after a verdict, as in "passed before my change"."""
_ABOUT_REMOTE_CHECKS = re.compile(
    r"\bCI\b|\b(?:GitHub Actions|[Ww]orkflow|[Pp]ipeline|PR checks|MERGEABLE)\b|/pull/\d+.*checks"
)
_LEADS_A_PLAN = phrase(
    r"""\b(?:next\ steps?|to-?do|criteria|plan\b(?<!test\ plan)|i'll|i\ will|would|should|goals?|requirements?
           |before|to\ verify|you\ can|example|expected|CI\ (?:status|results?|checks))\b"""
)
"""Words in a heading, or in the line before a list, under which nothing has happened yet."""


def is_hypothetical(statement: Statement) -> bool:
    """Whether a whole statement is a question, hangs on a condition, or is an unticked item of a plan."""
    text = statement.text
    if text.endswith("?") or _OPENS_WITH_A_CONDITION.match(text):
        return True
    return TICK not in text and bool(_LEADS_A_PLAN.search(statement.lead))


def introduces_an_example(lead: str) -> bool:
    """Whether the line before pasted output says that it is not this work's result, as "You should see:" does."""
    return bool(_NOT_ASSERTED.search(lead) or _LEADS_A_PLAN.search(lead) or _ABOUT_REMOTE_CHECKS.search(lead))


def is_hedged(text: str, start: int, end: int) -> bool:
    """Whether the claim between `start` and `end` is taken back by its own clause. Other clauses cannot hedge it.

    >>> is_hedged("I think the tests pass", 12, 22), is_hedged("I did not touch it, and the tests pass", 28, 38)
    (True, False)
    """
    lead = _CLAUSE_BREAK.split(text[:start])[-1]
    rest = _CLAUSE_BREAK.split(text[end:])[0]
    lead = _AFFIRMS.sub("", lead)
    if CROSS in lead or _NOT_ASSERTED.search(lead + text[start:end]) or _ABOUT_ANOTHER_TIME_OR_PLACE.search(rest):
        return True
    # "CI is green: lint and tests pass" is about CI, but "tests pass and CI is running" is not.
    up_to_the_claim = re.split(r"[;—]", text[:end])[-1]
    right_after = re.split(r"\band\b|\(", rest)[0]
    return bool(_ABOUT_REMOTE_CHECKS.search(up_to_the_claim + right_after))
