"""Finds the words which say that a check passed, before or after its name."""

import re
from collections.abc import Sequence

from seqthink_core.claims.hedges import is_hedged
from seqthink_core.claims.vocabulary import TICK, WORKED_ON, phrase

_PROBLEMS = r"(?:error|issue|failure|problem|violation|warning|finding|offen[cs]e|complaint|regression)s?"
_NO_PROBLEMS = rf"(?:no|0|zero|without(?:\ any)?)\ {_PROBLEMS} | (?:none|0)\ failed | exit(?:s|ed|\ code)?\ 0"
HAS_NO_OBJECT = (
    r"(?!\ (?!(?:with|without|and|but|so|now|again|too|still|here|fine|on|in|for|after|across|under|against|via|using"
    r"|since|at|plus|both|all|including|except|unchanged|unmodified|as\ (?:expected|well|before)|\w+ly)\b)"
    r"(?:[a-z]|-+[a-z]))"
)
"""What may not follow "pass", since "the tests pass data to it" is no verdict."""
_WENT_WELL = phrase(
    rf"""\b(?:pass(?:es|ed|ing)?{HAS_NO_OBJECT}
            | green | clean(?:ly)?(?!\ (?:up|an?|the)\b) | succeed(?:s|ed)?(?!\ in\ \w+ing)
            | success(?:ful(?:ly)?)? | ok(?!\ [a-z]) | happy
            | {_NO_PROBLEMS})(?![\w-])
       | \b(?P<all>[1-9][\d,]*)/(?P=all)\b(?!\ (?:fail|skip|[\w-]+\ fail))
       | {TICK}(?!\ [a-z])"""
)
"""What is said of a check that passed."""
_FILLER = (
    r"(?:now|still|all|also|both|have|has|are|is|was|were|do|does|fully|continues?\ to|ran|runs?|and|comes?"
    r"|came|back|checks?|tasks?|steps?|completes?|completed|finishe[sd]|with|shows?|reports?|finds?|found|there|they|it|everything"
    r"|of\ them|packages?|total|remains?|stays?|again|builds?|\d[\d,/]*)"
)
_UP_TO_THE_VERDICT = phrase(
    rf"""(?:\ (?:in|for|under|from|of|across|on|I|you|that\ (?:I|were))(?:\ \S+){{1,5}}?)?  # tests in tests/a.py
         (?:\ \([^()]*\))?
         (?:(?:,?\ and|,|\ ?/)\ ?(?!(?:it|they|which)\b)[a-z][\w-]*(?:\ checks?|\ hooks)?){{0,3}}  # and gofmt
         (?:[\s:,=→—–({TICK}-]+{_FILLER}(?![\w-])){{0,6}}[\s:,=→—–({TICK}-]*"""
)
"""What may stand between the name of a check and the word that it passed."""
_WITHIN_A_LIST = phrase(
    r"""(?:\ (?:checks?|\([^()]*\)))?
        (?:(?:,|\ and|\ &|\ \+|\ ?/)+\ ?(?:[\w./+-]+[\ ,]+){0,4} | \ )"""
)
"""What may stand between two checks that share a verdict, as in "lint, fmt and all 18 unit tests pass"."""
_PRAISES_THE_STYLE = re.compile(r"clean and \w+(?:$|[.,])")
"""As in "the tests are clean and small"."""

_PASSES_BEFORE = phrase(
    r"""(?<!\d\ )\bpass(?:es|ed|ing)\ (?:all|every|the|both)\ (?:[\w-]+\ ){0,3}$
      | \bpasses\ $ | \b(?:it|and|with|is|now)\ pass(?:ed|ing)\ $"""
)
"""As in "it passes all 12 tests", but not "passing tests are hidden"."""
_HEADS_A_LIST = phrase(r"\b(?:pass|passed|passing|green)(?::|\ —)\ (?:[\w-]+(?:,|,?\ and)\ )*$")
_ENDS_AN_ITEM = phrase(r"[,.]|$|\ and\ |\ across\ ")
"""These two stand around a check in a list such as "All passed: lint, types and tests"."""
_NONE_BEFORE = phrase(r"\b(?:no|0|zero)\ (?:remaining\ )?$")
_PROBLEMS_AFTER = phrase(rf"\ (?:{_PROBLEMS}|fail\b)")
_TICK_BEFORE = phrase(rf"^{TICK}\ (?:[\w-]+\ ){{0,2}}$")
_NOTHING_AFTER = phrase(r"(?:\ \(.*\))?\.?")

_AMBIGUOUS_SUBJECTS = ("test", "suite", "types", "typing", "typescript")
_BEFORE_A_WHOLE_CHECK = phrase(
    rf"(?:^|[,:(/{TICK}]\ ?|\b(?:and|ran|every|each|full|whole|entire|complete)\ )(?:the\ )?$"
)
"""What must stand before an ambiguous subject for it to name a check, and not one test or some types."""


def end_of_verdict(subjects: Sequence[re.Match[str]]) -> int | None:
    """Where the words end which say that the first of `subjects` passed. None if nothing says so.

    `subjects` are the mentions of checks in one statement, from that one onwards.

    >>> from seqthink_core.claims.vocabulary import SUBJECT
    >>> texts = ("lint and all 18 unit tests now pass", "no lint errors", "✓ Tests", "the tests pass a list")
    >>> [end_of_verdict(list(SUBJECT.finditer(text))) for text in texts]
    [35, 7, 7, None]
    """
    subject = subjects[0]
    text = subject.string
    before = text[: subject.start()]
    if _has_verdict_before(subject):
        return subject.end()
    if subject[0].lower() in _AMBIGUOUS_SUBJECTS and not _BEFORE_A_WHOLE_CHECK.search(before):
        return None
    for verdict in _WENT_WELL.finditer(text, subject.end()):
        is_about_style = subject["tests"] and _PRAISES_THE_STYLE.match(text, verdict.start())
        if not is_about_style and _UP_TO_THE_VERDICT.fullmatch(text, subject.end(), verdict.start()):
            return verdict.end()
    is_in_a_list = len(subjects) > 1 and _WITHIN_A_LIST.fullmatch(text, subject.end(), subjects[1].start())
    if is_in_a_list and not WORKED_ON.search(before):
        return end_of_verdict(subjects[1:])
    return None


def _has_verdict_before(subject: re.Match[str]) -> bool:
    """As in "passes all 12 tests", "clean lint", "no lint errors" and "✓ Tests"."""
    before, after = subject.string[: subject.start()], subject.string[subject.end() :]
    passes = _PASSES_BEFORE.search(before)
    if passes and (subject[0].lower() not in _AMBIGUOUS_SUBJECTS or _BEFORE_A_WHOLE_CHECK.search(before)):
        return True
    head = _HEADS_A_LIST.search(before)
    if head and _ENDS_AN_ITEM.match(after):
        return not is_hedged(before, head.start(), head.start())
    if subject["lint"] and before.lower().endswith("clean "):
        return True
    if _NONE_BEFORE.search(before) and _PROBLEMS_AFTER.match(after):
        return True
    return bool(_TICK_BEFORE.search(before) and _NOTHING_AFTER.fullmatch(after) and not WORKED_ON.search(before))
