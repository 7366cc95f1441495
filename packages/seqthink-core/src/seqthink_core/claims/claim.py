"""What exactly a claim says: which tests or tool it is about, and how many."""

import re
from dataclasses import dataclass

from seqthink_common.checks.coverage import task_limits
from seqthink_common.checks.results import Check, Kind
from seqthink_core.claims.statements import Statement
from seqthink_core.claims.vocabulary import BROAD_WORDS, GENERAL_SUBJECT, SUBJECT, TICK, WORKED_ON, kind_of, phrase

_ONLY_SOME_FILES = phrase(
    r"""\b(?:on|for|in|from)\ (?:(?:all|the|any|of)\ )*
          (?P<place>changed|modified|touched|new|my|our|this|these|files|\S+[./]\w+)
      | \b(?:my|our|these|this)\ (?P<work>changes?|edits?|code)\b"""
)
"""Limits a claim about lint or types to a part of the project, as in "no type errors in `a.ts`"."""
_COUNT = re.compile(r"(?<![\w./#-])(?:\d+/)?(\d[\d,]*)(?![\w.%/-])")
"""A number that stands alone, or the total of `12/12`."""
_COUNT_OF_PASSES = re.compile(r"[^\d;]{0,40}?(\d[\d,]*)(?:/\1| pass| tests)")
"""After the word "tests" or "suite", as in "suite green (41 passed)"."""
_ENDS_WHAT_CAME_BEFORE = re.compile(rf"[;:,—({TICK}]|\s-\s|\b(?:pass\w*|clean|that|ran|but|so|with)\b")
_ARTICLE = phrase(r"\b(?:all|the)\b")
_PLACE = phrase(r"\ (?:in|for|under|from|I|you|that)\ (?:the\ )?(\S+)")
"""What narrows down the tests from behind, as in "tests for the parser" and "tests I added"."""
_ALL_BEFORE = phrase(r"\ball\ (?:\S+\ ){0,2}$")
_WORD = re.compile(r"[a-z][\w./-]*")
_WORDS_FOR_WHOLE = frozenset({"full", "whole", "entire", "complete"})


@dataclass(frozen=True)
class Claim:
    """A statement that a check passed."""

    kind: Kind
    """`other` is a claim about all the checks."""
    qualifiers: tuple[str, ...] = ()
    """The words that say which tests are meant, as in "the new parser tests". Empty for all of them."""
    tool: str = ""
    """The linter or type checker that it names, as in "ruff is clean"."""
    count: int | None = None
    """How many tests are said to have passed."""
    says_all: bool = False
    """Whether it has the word "all", as in "all 41 tests pass"."""
    is_of_whole_suite: bool = False
    """Whether it says outright that the full suite ran."""
    is_of_several_suites: bool = False
    """Whether the qualifiers are a list, as in "backend and frontend tests"."""
    is_of_one_test: bool = False
    """As in "the new test passes", which may be said of a script or of a trial by hand."""
    is_vague: bool = False
    """It names no check, as in "All green", and so is about the one that ran last."""


def claim_about(statement: Statement, subject: re.Match[str], end: int) -> Claim:
    """The claim about one of a statement's mentions of a check, whose verdict ends at `end`.

    >>> statement = Statement("Lint is clean and the 12 new parser tests pass")
    >>> claim = claim_about(statement, SUBJECT.search(statement.text, 10), 46)
    >>> claim.kind, claim.qualifiers, claim.count
    ('tests', ('new', 'parser'), 12)
    """
    kind = kind_of(subject)
    if kind == "tests":
        return _claim_about_tests(statement, subject, end)
    qualifiers = limits_to_files(statement.text)
    if kind == "other" or GENERAL_SUBJECT.match(subject[0]):
        return Claim(kind, qualifiers)
    return Claim(kind, qualifiers, tool=subject[0].lower())


def limits_to_files(text: str) -> tuple[str, ...]:
    """The qualifiers of a claim about lint, types or a build.

    >>> limits_to_files("no type errors in a.ts"), limits_to_files("no type errors")
    (('a.ts',), ())
    """
    files = _ONLY_SOME_FILES.search(text)
    if files is None:
        return ()
    return ((files["place"] or files["work"]).lower(),)


def read_number(digits: str) -> int:
    return int(digits.replace(",", ""))


def _claim_about_tests(statement: Statement, subject: re.Match[str], end: int) -> Claim:
    text = statement.text
    before = text[: subject.start()]
    lead = _describing_words(before)
    words = _WORD.findall(lead.lower())
    place = _PLACE.match(text, subject.end(), end)
    if place:
        words += _WORD.findall(place[1].lower())
    qualifiers = [word for word in words if word not in BROAD_WORDS]
    for command in statement.commands:
        if command.kind == "tests":
            qualifiers.extend(_limits_of(command))
    count = _COUNT.search(lead) or _COUNT_OF_PASSES.match(text, subject.end())
    return Claim(
        "tests",
        tuple(qualifiers),
        count=read_number(count[1]) if count else None,
        says_all=bool(_ALL_BEFORE.search(before)),
        is_of_whole_suite=not qualifiers and not _WORDS_FOR_WHOLE.isdisjoint(words),
        is_of_several_suites=len(qualifiers) == 2 and " and " in lead.strip(),
    )


def _describing_words(before: str) -> str:
    """The words before "tests" that belong to it: those after the last punctuation, verb, other check or article."""
    lead = _ENDS_WHAT_CAME_BEFORE.split(before)[-1]
    lead = SUBJECT.split(lead)[-1]
    lead = _ARTICLE.split(lead)[-1]
    return WORKED_ON.sub("new ", lead)


def _limits_of(command: Check) -> list[str]:
    """The words by which a quoted command picks its tests."""
    limits = [*command.targets, *sorted(task_limits(command))]
    if command.selection:
        limits.append(command.selection)
    return [limit.lower() for limit in limits]
