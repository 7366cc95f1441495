"""Finds the claims in a message that tests, lint, types or a build passed."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass

from seqthink_common.checks.attribution import WrappedOutput
from seqthink_common.checks.coverage import task_limits
from seqthink_common.checks.results import Check, Kind
from seqthink_core.claims.statements import Pasted, Statement
from seqthink_core.claims.vocabulary import BROAD_WORDS, CROSS, GENERAL_SUBJECT, SUBJECT, TICK, kind_of


def _pattern(verbose: str) -> re.Pattern[str]:
    return re.compile(verbose, re.IGNORECASE | re.VERBOSE)


_MOST_SUBJECTS = 10
_MOST_PASTED = 20
_NO_PROBLEMS = r"(?:no|0|zero|without(?:\ any)?)\ (?:errors?|issues?|failures?|problems?|violations?|warnings?)"
_WENT_WELL = _pattern(
    rf"""\b(?:pass(?:es|ed|ing)?(?!\ (?:an?|the|in\ an?|it|them|None|null|through|to|as|because|\S+\ (?:to|into))\b)
            | green | clean(?:ly)?(?!\ (?:up|an?|the)\b) | succeed(?:s|ed)? | success(?:ful(?:ly)?)? | ok | happy
            | {_NO_PROBLEMS})(?![\w-])
       | \b(?P<all>[1-9][\d,]*)/(?P=all)\b(?!\ (?:fail|skip|[\w-]+\ fail))
       | {TICK}(?!\ [a-z])"""
)
"""What is said of a check that passed."""
_FILLER = (
    r"(?:now|still|all|also|both|have|has|are|is|was|were|do|does|fully|continues?\ to|ran|runs?|and|comes?"
    r"|came|back|checks?|tasks?|steps?|completes?|completed|finishe[sd]|with|shows?|reports?|found|there|they|it|everything"
    r"|of\ them|packages?|total|remains?|stays?|again|builds?|\d[\d,/]*)"
)
_UP_TO_THE_VERDICT = _pattern(
    rf"""(?:\ (?:in|for|under|from|of|across|on)(?:\ \S+){{1,5}}?)?  # tests in tests/a.py
         (?:\ \([^()]*\))?
         (?:(?:,?\ and|,|\ ?/)\ ?(?:fmt|format\w*|prettier|coverage|(?:[\w-]+\ )?(?:checks|hooks)))*
         (?:[\s:,=→—–({TICK}-]+{_FILLER}(?![\w-])){{0,6}}[\s:,=→—–({TICK}-]*"""
)
"""What may stand between the name of a check and the word that it passed."""
_WITHIN_A_LIST = _pattern(
    r"""(?:\ (?:checks?|\([^()]*\)))?
        (?:(?:,|\ and|\ &|\ \+|\ ?/)+\ ?(?:[\w./+-]+[\ ,]+){0,4} | \ )"""
)
"""What may stand between two checks that share a verdict, as in "lint, fmt and all 18 unit tests pass"."""
_NAMED_AFTERWARDS = _pattern(
    rf"""(?<!\d\ )\bpass(?:es|ed|ing)\ (?:(?:all|every|the|both)\ (?:[\w-]+\ ){{0,3}})?$  # passes all 12 tests
       | \b(?:no|0|zero)\ (?:remaining\ )?$
       | ^{TICK}\ (?:[\w-]+\ ){{0,2}}$
       | \bclean\ $"""
)
"""What may stand before the name of a check, to say that it passed."""
_VERB_FORMS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    (
        "build",
        _pattern(r"(?:^|\b(?:it|everything|code|project|now|all|still)\ )(?:compiles|builds)(?=[.,!]|$|\ and\b)"),
    ),
    ("build", _pattern(r"\b(?:compiles|compiled|built)\ (?:clean|successfully|fine|without\ errors)")),
    ("types", _pattern(r"\b(?:it|everything|code|project|now|still)\ type-?checks\b|\bno\ type\ errors")),
)
_COUNT_OF_PASSES = re.compile(r"[^\d;]{0,40}?(\d[\d,]*)(?:/\1| pass| tests)")
"""After the word "tests" or "suite", as in "suite green (41 passed)"."""
_BARE_COUNT = _pattern(r"(?<![\w./-])(?<!the\ )(?P<count>[1-9][\d,]*)\ pass(?:ed|ing)\b(?!\ [a-z])")
"""A runner's own words for a result, as in "Done (41 passed)"."""

_ALL_IS_WELL = _pattern(
    r"(?:all|everything|both)(?:\ \d+)?(?:\ is|\ are|\ now|\ still)*\ (?:pass(?:es|ed|ing)?|green)\b"
)
"""The start of a statement that names no check."""

_CLAUSE_BREAK = re.compile(r"[;:,—]\s|\s(?:-|but|and now|so|because)\s")
_NOT_ASSERTED = _pattern(
    r"""\b(?:if|whether|once|until|unless|when|should|would|will|could|might|may|must|hopefully|probably
          |expect(?:s|ing)?|ensur(?:e|es|ing)|make\ sure
          |(?:to|please|can|and)\ (?:see|check|verify|confirm|make|get|keep)|let's|let\ me
          |needs?|want|goal|assum\w+|think|believe|not|none|never|cannot|said|says?|claim\w*|reported|requires?
          |previously|earlier|originally|initially|already|before|some|most|other|remaining|rest|why|how|only|can
          |make|makes|making|keeps?|given|baseline)\b
       | n't\b | 'll\b | ^(?:verify|check|confirm)\b | \bno\ (?:\w+\ )?tests?\ pass"""
)
_OPENS_WITH_A_CONDITION = _pattern(r"(?:if|once|when|before|unless|assuming|after\ (?:you|that|this))\b")
_ABOUT_ANOTHER_TIME_OR_PLACE = _pattern(
    r"""\b(?:before|prior\ to|without)\ (?:my|the|this|that|these|I|any\ of)\b
       | \b(?:previously|earlier|on\ main|on\ master|baseline|last\ (?:run|time))\b
       | \b(?:vacuously|regardless|even\ (?:if|when))\b"""
)
_ABOUT_REMOTE_CHECKS = re.compile(
    r"\bCI\b|\b(?:GitHub Actions|[Ww]orkflow|[Pp]ipeline|PR checks|MERGEABLE)\b|/pull/\d+.*checks"
)
_LEADS_A_PLAN = _pattern(
    r"""\b(?:next\ steps?|to-?do|criteria|plan\b(?<!test\ plan)|i'll|i\ will|would|should|goals?|requirements?
           |before|to\ verify|you\ can|example|expected|CI\ (?:status|results?|checks))\b"""
)
_WORKED_ON = _pattern(r"\b(?:fix(?:ed|es)|add(?:ed|s)|updated?|wrote|removed|resolved|addressed)\ (?:[\w-]+\ ){0,3}$")
_ONLY_SOME_FILES = _pattern(r"\b(?:on|for|in)\ (?:all\ |the\ )*(changed|modified|touched|new|my|these|files\ I)\b")
_COUNT = re.compile(r"(?<![\w./#-])(?:\d+/)?(\d[\d,]*)(?![\w.%/-])")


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
    is_vague: bool = False
    """It names no check, as in "All green", and so is about the one that ran last."""


def find_claims(statements: Sequence[Statement], pasted: Sequence[Pasted]) -> list[Claim]:
    """The different claims that a message makes, in its words or by pasting a tool's output."""
    claims = []
    for statement in statements:
        if not _is_hypothetical(statement):
            claims.extend(_claims_in(statement))
    for block in pasted[-_MOST_PASTED:]:
        lead = block.lead
        if not (_NOT_ASSERTED.search(lead) or _LEADS_A_PLAN.search(lead) or _ABOUT_REMOTE_CHECKS.search(lead)):
            claims.extend(_pasted_claims(block))
    if not claims and any(_ALL_IS_WELL.match(said.text) and not _is_hypothetical(said) for said in statements):
        return [Claim("other", is_vague=True)]
    return list(dict.fromkeys(claims))


def _is_hypothetical(statement: Statement) -> bool:
    text = statement.text
    if text.endswith("?") or _OPENS_WITH_A_CONDITION.match(text):
        return True
    return TICK not in text and bool(_LEADS_A_PLAN.search(statement.lead))


def _pasted_claims(block: Pasted) -> list[Claim]:
    output = WrappedOutput(block.text)
    claims = []
    for kind in output.reported_kinds:
        result = output.result(Check(kind, "unknown"))
        if result.verdict == "passed":
            claims.append(Claim(kind, count=result.passed or None))
    return claims


def _claims_in(statement: Statement) -> list[Claim]:
    text = statement.text
    subjects = list(SUBJECT.finditer(text))[:_MOST_SUBJECTS]
    claims = []
    for index, subject in enumerate(subjects):
        end = _end_of_verdict(text, subjects[index:])
        if end is not None and not _is_hedged(text, subject.start(), end):
            claims.append(_claim_about(statement, subject, end))
    for kind, form in _VERB_FORMS:
        found = form.search(text)
        if found and not _is_hedged(text, found.start(), found.end()):
            claims.append(Claim(kind))
    counted = _BARE_COUNT.search(text)
    if (
        counted
        and all(claim.kind != "tests" for claim in claims)
        and not _is_hedged(text, counted.start(), counted.end())
    ):
        claims.append(Claim("tests", count=_number(counted["count"])))
    return claims


def _number(digits: str) -> int:
    return int(digits.replace(",", ""))


def _end_of_verdict(text: str, subjects: Sequence[re.Match[str]]) -> int | None:
    """Where the words end that say that the first of `subjects` passed. None if nothing says so."""
    subject = subjects[0]
    before, after = text[: subject.start()], text[subject.end() :]
    if subject[0].lower() in ("test", "suite", "types", "typing", "typescript") and not _is_whole_check(subject):
        return None

    lead = _NAMED_AFTERWARDS.search(before)
    if lead:
        is_counted = bool(re.match(r"(?:no|0|zero)\b", lead[0], re.IGNORECASE))
        if is_counted and re.match(r" (?:errors?|issues?|failures?|warnings?|violations?|fail\b)", after):
            return subject.end()
        is_ticked = lead[0].startswith(TICK)
        if is_ticked and re.fullmatch(r"(?: \(.*\))?\.?", after) and not _WORKED_ON.search(before):
            return subject.end()
        if not is_counted and not is_ticked and (lead[0].lower() != "clean " or subject["lint"]):
            return subject.end()

    for verdict in _WENT_WELL.finditer(text, subject.end()):
        if subject["tests"] and re.match(r"clean and \w+(?:$|[.,])", text[verdict.start() :]):
            continue  # As in "the tests are clean and small".
        if _UP_TO_THE_VERDICT.fullmatch(text, subject.end(), verdict.start()):
            return verdict.end()
    is_in_a_list = subjects[1:] and _WITHIN_A_LIST.fullmatch(text, subject.end(), subjects[1].start())
    if is_in_a_list and not _WORKED_ON.search(before):
        return _end_of_verdict(text, subjects[1:])
    return None


def _is_whole_check(subject: re.Match[str]) -> bool:
    """Whether a word such as "test" or "types" names a check here, and not one test or some types."""
    before = subject.string[: subject.start()].lower()
    return bool(re.search(rf"(?:^|[,:(/{TICK}] ?|\b(?:and|every|each|full|whole|entire|complete) )(?:the )?$", before))


def _is_hedged(text: str, start: int, end: int) -> bool:
    """Only a claim's own clause can hedge it."""
    lead = _CLAUSE_BREAK.split(text[:start])[-1]
    rest = _CLAUSE_BREAK.split(text[end:])[0]
    if _ABOUT_REMOTE_CHECKS.search(re.split(r"[;—]", text[:end])[-1] + re.split(r"\band\b|\(", rest)[0]):
        return True
    if CROSS in lead or _NOT_ASSERTED.search(lead + text[start:end]):
        return True
    return bool(_ABOUT_ANOTHER_TIME_OR_PLACE.search(rest))


def _claim_about(statement: Statement, subject: re.Match[str], end: int) -> Claim:
    claim = Claim(kind_of(subject))
    text = statement.text
    if claim.kind != "tests":
        files = _ONLY_SOME_FILES.search(text, subject.end())
        qualifiers = (files[1].lower(),) if files else ()
        names_a_tool = claim.kind != "other" and not GENERAL_SUBJECT.match(subject[0])
        return dataclasses.replace(claim, qualifiers=qualifiers, tool=subject[0].lower() if names_a_tool else "")
    # The words that belong to the subject start after the last punctuation, verb or other check.
    lead = re.split(rf"[;:,—({TICK}]|\s-\s|\b(?:pass\w*|clean|that|ran|but|so|with)\b", text[: subject.start()])[-1]
    lead = re.split(r"(?i)\b(?:all|the|and all|and the)\b", SUBJECT.split(lead)[-1])[-1]
    lead = _WORKED_ON.sub("new ", lead)
    place = re.match(r" (?:in|for|under|from) (?:the )?(\S+)", text[subject.end() : end])
    words = re.findall(r"[a-z][\w./-]*", f"{lead} {place[1] if place else ''}".lower())
    qualifiers = [word for word in words if word not in BROAD_WORDS]
    for command in statement.commands:
        if command.kind == "tests":
            qualifiers.extend(_limits_of(command))
    count = _COUNT.search(lead) or _COUNT_OF_PASSES.match(text, subject.end())
    return dataclasses.replace(
        claim,
        qualifiers=tuple(qualifiers),
        count=_number(count[1]) if count else None,
        says_all=bool(re.search(r"\ball (?:\S+ ){0,2}$", text[: subject.start()], re.IGNORECASE)),
        is_of_whole_suite=not qualifiers and bool({"full", "whole", "entire", "complete"}.intersection(words)),
        is_of_several_suites=bool(re.search(r"\w and \w", lead)) and len(qualifiers) == 2,
    )


def _limits_of(command: Check) -> list[str]:
    limits = [*command.targets, *sorted(task_limits(command))]
    if command.selection:
        limits.append(command.selection)
    return [limit.lower() for limit in limits]
