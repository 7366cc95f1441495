"""Tells a claim from a hope, a plan, a question, or a report about another time or place.

Words take a claim back from different distances. From the nearest to the farthest:

- in its own part of a clause: "*only* the parser's tests pass";
- anywhere in its clause, across an "and": "*if* lint is clean and the tests pass";
- in the phrase that opens its sentence, or in the line that introduces its list: "*Goal:* the tests pass".
"""

import re

from seqthink_core.claims.statements import Statement
from seqthink_core.claims.vocabulary import CROSS, TICK, phrase

_CLAUSE_BREAK = re.compile(r"[;:,—]\s|\s(?:-|but|and now|so|because)\s")
_NEW_SUBJECT = phrase(r"\ and\ (?=(?:all|the|every|they)\b)")
"""An "and" that starts a statement of its own, as in "it only moves code and all tests pass"."""

_DENIES_OR_LIMITS = phrase(
    r"""\b(?:not|none|never|neither|cannot|can|some(?:times)?|most|other|remaining|rest|only|their|upstream
          |make|makes|making|keeps?|getting|given|previously|earlier|originally|initially|already|before|baseline)\b
       | n't\b | \bno\ (?:\w+\ )?tests?\ pass"""
)
"""Words before a verdict that deny it, or make it true of only some tests or of another time."""
_NOT_ASSERTED = phrase(
    r"""\b(?:if|whether|once|until|unless|when|provided|as\ (?:long|soon)\ as
          |after(?=(?:\ the|\ all)*\ (?:tests|builds?|lint|checks)\ (?:pass|succeed|is|are))
          |should|would|will|could|might|may|must|hopefully|probably|expect(?:s|ing)?|assum\w+|think|believe
          |ensur(?:e|es|ing)|make\ sure|(?:to|please|can|and)\ (?:see|check|verify|confirm|make|get|keep)
          |let's|let\ me|needs?|want|goal|requires?
          |said|says?|noted|claim\w*|reported|why|how)\b
       | 'll\b | ^(?:verify|check|confirm|get)\b"""
)
"""Words before a verdict that make it a condition, a guess, a wish or hearsay."""
_AFFIRMS = phrase(r"\bcan\ confirm\b|\bpreviously[\ -]failing\b|\bnone\ failed\b")
"""These have such words in them, but take nothing back."""
_TAKES_BACK_AFTERWARDS = phrase(
    r"""\b(?:before|prior\ to|without)\ (?:my|the|this|that|these|I|any\ of)\b
       | \b(?:previously|earlier|yesterday|on\ main|on\ master|baseline|last\ (?:run|time)|as\ of|until|when\ I)\b
       | \b(?:vacuously|regardless|even\ (?:if|when)|intermittently|sometimes)\b"""
)
"""Words after a verdict, as in "passed before my change"."""
_ANSWERED_WITH_NO = phrase(rf"\ ?[:—-]\ (?:{CROSS}|(?:no|0|not\ yet|pending|unknown|todo)\.?$)")
"""What was read as a claim is the label of a row, as in "Tests pass: no"."""

_OPENS_WITH_A_CONDITION = phrase(r"(?:if|once|when|before(?!:)|unless|assuming|after\ (?:you|that|this))\b")
_OPENING_PHRASE = re.compile(r"[^,:;—]{0,60}(?=:)|[^,:;—]{0,40}(?=,)")
_SETS_ANOTHER_SCENE = phrase(
    r"""\b(?:next|to-?do|criteria|plan\b(?<!test\ plan)|i'll|i\ will|i\ need|would|should|goals?|aim|requirements?
           |done\ when|definition\ of\ done|remaining\ work|what's\ left|to\ (?:verify|finish)|you\ can|steps
           |example|template|expected\b(?<!as\ expected)
           |before(?!\ (?:commit|push))|baseline|earlier|yesterday|at\ the\ start|on\ (?:main|master)$
           |according\ to|said|says|reports$|CI\ (?:status|results?|checks))\b"""
)
"""Words that introduce a plan, an example, the past, or what someone else says."""
_RETURNS_TO_THE_PRESENT = phrase(r"\b(?:now|after|but)\b|;")
_ABOUT_REMOTE_CHECKS = re.compile(
    r"\bCI\b|\b(?:GitHub Actions|[Ww]orkflow|[Pp]ipeline|PR checks|MERGEABLE)\b|/pull/\d+.*checks"
)


def is_hypothetical(statement: Statement) -> bool:
    """Whether a whole statement is a question, hangs on a condition, or is an unticked item of a plan."""
    text = statement.text
    if text.endswith("?") or _OPENS_WITH_A_CONDITION.match(text):
        return True
    return TICK not in text and bool(_SETS_ANOTHER_SCENE.search(statement.lead))


def introduces_an_example(lead: str) -> bool:
    """Whether the line before pasted output says that it is not this work's result, as "You should see:" does."""
    patterns = (_DENIES_OR_LIMITS, _NOT_ASSERTED, _SETS_ANOTHER_SCENE, _ABOUT_REMOTE_CHECKS)
    return any(pattern.search(lead) for pattern in patterns)


def is_hedged(text: str, start: int, end: int) -> bool:
    """Whether the claim between `start` and `end` is taken back by the words around it.

    >>> is_hedged("I think the tests pass", 12, 22), is_hedged("I did not touch it and the tests pass", 27, 37)
    (True, False)
    """
    lead = _AFFIRMS.sub("", _CLAUSE_BREAK.split(text[:start])[-1])
    own_lead = _NEW_SUBJECT.split(lead)[-1]
    claim = _AFFIRMS.sub("", text[start:end])
    if CROSS in lead or _NOT_ASSERTED.search(lead + claim) or _DENIES_OR_LIMITS.search(own_lead + claim):
        return True
    rest = _CLAUSE_BREAK.split(text[end:])[0]
    if _TAKES_BACK_AFTERWARDS.search(rest) or _ANSWERED_WITH_NO.match(text, end):
        return True
    return _opens_in_another_scene(text[:start], claim + rest) or _is_about_remote_checks(text[:end], rest)


def _opens_in_another_scene(before: str, claim: str) -> bool:
    """As in "Earlier today, the tests passed". `before` is the sentence up to the claim."""
    opening = _OPENING_PHRASE.match(before)
    if opening is None or not _SETS_ANOTHER_SCENE.search(opening[0]):
        return False
    return not _RETURNS_TO_THE_PRESENT.search(before[opening.end() :] + claim)


def _is_about_remote_checks(up_to_the_verdict: str, rest: str) -> bool:
    """True of "CI is green: lint and tests pass", but not of "tests pass and CI is running"."""
    if "locally" in rest:
        return False
    before = re.split(r"[;—]", up_to_the_verdict)[-1]
    right_after = re.split(r"\band\b|\(", rest)[0]
    return bool(_ABOUT_REMOTE_CHECKS.search(before + right_after))
