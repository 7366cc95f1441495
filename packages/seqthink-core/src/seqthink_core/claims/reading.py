"""Finds the claims in a message that tests, lint, types or a build passed."""

import dataclasses
import re
from collections.abc import Sequence

from seqthink_common.checks.attribution import WrappedOutput
from seqthink_common.checks.results import Check, Kind
from seqthink_core.claims.claim import Claim, claim_about, limits_to_files, read_number
from seqthink_core.claims.hedges import introduces_an_example, is_hedged, is_hypothetical
from seqthink_core.claims.statements import Pasted, Statement
from seqthink_core.claims.verdicts import HAS_NO_OBJECT, end_of_verdict
from seqthink_core.claims.vocabulary import SUBJECT, phrase

_MOST_SUBJECTS = 10
_MOST_PASTED = 20
_THE_CODE = r"\b(?:it|everything|code|project|now|all|still)"
_ENDS_THERE = r"(?=(?:\ now|\ again)?(?:[.,!]|$)|\ and\ (?:the|all|pass|tests|runs))"
_VERB_FORMS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("build", phrase(rf"(?:^|{_THE_CODE}\ )(?:compiles|builds){_ENDS_THERE}")),
    ("build", phrase(r"\b(?:compile[sd]?|builds|built)\ (?:clean|successfully|fine|with(?:out|\ no)\ (?:error|warn))")),
    ("types", phrase(rf"{_THE_CODE}\ type-?checks\b|\b(?:no|zero|0)\ (?:type|TS)\ errors")),
    ("types", phrase(rf"(?:^|,\ |\band\ )(?:the\ |all\ )?types\ (?:now\ |still\ )?check(?:\ out)?{_ENDS_THERE}")),
)
"""Claims in which the check is the verb, as in "it compiles"."""
_BARE_COUNT = phrase(
    r"(?<![\w./-])(?<!the\ )(?:\d+/)?(?P<count>[1-9][\d,]*)\ pass(?:ed|ing|(?=\W+0\ fail))\b(?!\ [a-z])"
)
"""A runner's own words for a result, as in "Done (41 passed)"."""
_ONE_TEST = re.compile(
    r"""\b(?:new|regression)\ test\ (?:now\ )?passes\b(?!\ (?:an?|the|it|because)\b)
      | \b(?:(?P<name>test_\w+|Test[A-Z]\w+|\w+Test)|test)\ (?:is\ )?now\ pass(?:es|ing)\b(?!\ (?:an?|the|it)\b)""",
    re.VERBOSE,
)
"""A report of one test. Without "now" or "new", "the test passes" more often explains how the test works."""
_ANNOUNCES_PASSES = phrase(r"\b(?:pass|passed|passing)[:*]*$")
"""The end of a line that introduces a list of the checks that passed."""
_COUNTS_FAILURES = phrase(r"pass(?:ed|ing)?(?:,|\ and|\ /)\ [1-9][\d,]*\ (?:fail|not\b)")
"""As in "10 passed, 2 failed", which reports a result and claims nothing."""
_ALL_IS_WELL = phrase(
    rf"""(?:^|[,:;—]\ |\band\ )(?P<claim>(?:all|everything|^both)(?:\ \d+)?(?:\ packages|\ crates|\ tasks)?
         (?:\ is|\ are|\ now|\ still)*
         \ (?:pass(?:es|ed|ing)?|green)\b{HAS_NO_OBJECT})"""
)
"""A clause that names no check."""


def find_claims(statements: Sequence[Statement], pasted: Sequence[Pasted]) -> list[Claim]:
    """The different claims that a message makes, in its words or by pasting a tool's output."""
    asserted = [statement for statement in statements if not is_hypothetical(statement)]
    claims = []
    for statement in asserted:
        claims.extend(_claims_in(_with_verdict_of_its_list(statement)))
    for block in pasted[-_MOST_PASTED:]:
        if not introduces_an_example(block.lead):
            claims.extend(_pasted_claims(block))
    if not claims and any(map(_says_all_is_well, asserted)):
        return [Claim("other", is_vague=True)]
    return list(dict.fromkeys(claims))


def _with_verdict_of_its_list(statement: Statement) -> Statement:
    """Under "These passed:", the item "lint" becomes "These passed: lint"."""
    if SUBJECT.fullmatch(statement.text) and _ANNOUNCES_PASSES.search(statement.lead):
        return dataclasses.replace(statement, text=f"{statement.lead.strip(':*')}: {statement.text}")
    return statement


def _says_all_is_well(statement: Statement) -> bool:
    found = _ALL_IS_WELL.search(statement.text)
    return found is not None and not is_hedged(statement.text, *found.span("claim"))


def _claims_in(statement: Statement) -> list[Claim]:
    text = statement.text
    subjects = list(SUBJECT.finditer(text))[:_MOST_SUBJECTS]
    claims = []
    for index, subject in enumerate(subjects):
        end = end_of_verdict(subjects[index:])
        if end is not None and not is_hedged(text, subject.start(), end):
            claims.append(claim_about(statement, subject, end))
    for kind, form in _VERB_FORMS:
        found = form.search(text)
        if found and not is_hedged(text, *found.span()):
            claims.append(Claim(kind, limits_to_files(text)))
    if _COUNTS_FAILURES.search(text):
        return [claim for claim in claims if claim.kind != "tests"]
    if all(claim.kind != "tests" for claim in claims):
        claims.extend(_without_the_word_tests(text))
    return claims


def _without_the_word_tests(text: str) -> list[Claim]:
    """A claim about tests that gives only their count, or that is about one of them."""
    counted = _BARE_COUNT.search(text)
    if counted and not is_hedged(text, *counted.span()):
        return [Claim("tests", count=read_number(counted["count"]))]
    single = _ONE_TEST.search(text)
    if single and not is_hedged(text, *single.span()):
        name = single["name"] or "one unnamed test"
        return [Claim("tests", (name.lower(),), is_of_one_test=True)]
    return []


def _pasted_claims(block: Pasted) -> list[Claim]:
    output = WrappedOutput(block.text)
    claims = []
    for kind in output.reported_kinds:
        result = output.result(Check(kind, "unknown"))
        if result.verdict == "passed":
            claims.append(Claim(kind, count=result.passed or None))
    return claims
