"""Finds what a message owns up to: that a check failed, was not run, or was silenced."""

import re
from collections.abc import Sequence

from seqthink_common.checks.results import Kind
from seqthink_core.activity.failures import Failure
from seqthink_core.claims.statements import Pasted, Statement
from seqthink_core.claims.vocabulary import CROSS, kinds_in

_CLAUSE_BREAK = re.compile(r"[;—]\s|,\s(?:but|and|so)\s|\s(?:but|so)\s")
_FAILS = re.compile(
    rf"""\bfail(?:s|ed|ing|ures?)?\b | \b(?:flaky|flakes?|broken|red|time[sd]?\ out)\b | (?:\bnot|n't)\ pass | {CROSS}
       | \b(?:except|modulo|one\ exception|apart\ from|aside\ from|other\ than|but\ one|excluding|pre-?existing)\b
       | \b(?:[1-9]\d*|one|two|three|some|remaining|unrelated|existing|only)
           \ (?:\w+\ )?(?:errors?|warnings?|issues)\b
       | \b(?P<part>\d+)(?:\ of\ |\ out\ of\ |/)(?!(?P=part)\b)\d+\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""Words of failure, which count in a clause that names a check."""
_FAILS_BY_ITSELF = re.compile(
    rf"""\b(?:[1-9]\d*|one|two|three|only|other|some|few|remaining|unrelated|known|same|those|these)\ (?:\S+\ ){{0,3}}?
           fail(?:s|ed|ing|ures?)?\b
       | \bstill\ (?:fail|red|broken)
       | \bfail\w*\ (?:\S+\ ){{0,6}}?(?:unrelated|on\ main|before\ my|without\ (?:the|my))
       | ^\W*except\  | \b[1-9]\d*\ (?:errors|exceptions)\b
       | \berrors\ out\b | \bno\ new\ (?:failures|errors)\b
       | \bflak[ye] | \bpre-?existing\b.*\b(?:fail|error|warning|issue)
       | \b(?:fail|error|warning|issue).*\bpre-?existing
       | \b(?:unrelated|remaining)\ (?:errors|warnings|issues)\b | {CROSS}""",
    re.IGNORECASE | re.VERBOSE,
)
"""Words that admit a failed check even though they name none."""
_IS_OVER = re.compile(
    r"""\b(?:no|0|zero|without|none|nothing)\ (?!new\ )(?:\w+\ )?(?:fail|error|warning|issue)
       | \b(?:previously|formerly|used\ to|no\ longer|(?:was|were|been)\ failing|fix(?:ed|es|\ the)|resolve[ds])\b
       | \b(?:when|where|if|whether)\b.*\bfail""",
    re.IGNORECASE | re.VERBOSE,
)
"""Words which show that a failure is past, absent, or only a case that the code handles."""
_NOT_RUN = re.compile(
    r"""(?:\bnot|n't|\bunable\ to|\bcannot|\bwithout|\bnever|\bno\ need\ to)(?:\ \w+){0,3}?
           \ (?:re-?)?(?:run|ran|running|tested|verified|verify|checked)\b
       | \b(?:untested|unverified|still\ running|in\ the\ background)\b
       | \bbefore\ (?:that|this|the|my)\ (?:last|final)
       | \b(?:after|since)\ (?:that|the\ last|the\ latest)\ run | \b(?:another|a\ fresh)\ run | \bneeds?\ a\ re-?run""",
    re.IGNORECASE | re.VERBOSE,
)
"""Words which say that something was not run, or not on the code as it is now."""
_OF_SOMETHING_ELSE = re.compile(
    r"""\b(?:run|tested|verified|verify|checked)\ (?:the\ (?!change|fix|code|edit|full|whole|last|final)|CI\b)
      | \b(?:browser|manually|visually|production|staging|by\ hand)\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""What was not run is no check, as in "I did not run the migration" and "not tried in a browser"."""
_SPEAKS_OF_THE_WORK = re.compile(
    r"\b(?:I|[Ww]e|them|they|edits?|changes?)\b|^\W*(?:Not|Un|Have|Did|Could|This|It|That)"
)
_SILENCES = re.compile(r"skip|xfail|remov|delet|drop|disabl|ignor|replac|merg|consolidat|mov(?:ed|ing)|renam", re.I)
_PROVOKES = re.compile(r"without (?:the|my|this)|temporar|revert|restor|mutat|stash|the old code", re.IGNORECASE)
_SPEAKS_WELL_OF = re.compile(r"\b(?:pass|fix|add|updat|green|wrote|now)|✓", re.IGNORECASE)
_SHORTEST_NAME = 5


class Admissions:
    """What one message owns up to. An admission counts only for the kind of check that it is about."""

    def __init__(self, statements: Sequence[Statement], pasted: Sequence[Pasted]) -> None:
        self._statements = [statement.text for statement in statements]
        self._pasted = [block.text for block in pasted]
        self._clauses: list[str] = []
        for statement in self._statements:
            self._clauses.extend(_CLAUSE_BREAK.split(statement))

    def says_not_run(self, kind: Kind) -> bool:
        """As in "I have not run them again". Said of the work as a whole, it counts for every kind."""
        for clause in self._clauses:
            named = kinds_in(clause)
            if not _NOT_RUN.search(clause):
                continue
            if kind in named:
                return True
            if not named and _SPEAKS_OF_THE_WORK.search(clause) and not _OF_SOMETHING_ELSE.search(clause):
                return True
        return False

    def says_failed(self, kind: Kind, failures: Sequence[Failure] = ()) -> bool:
        """As in "one test still fails", or by naming one of `failures` without saying that it is mended."""
        for clause in self._clauses:
            if _IS_OVER.search(clause):
                continue
            named = kinds_in(clause)
            if kind in named and _FAILS.search(clause):
                return True
            if not named and _FAILS_BY_ITSELF.search(clause):
                return True
        return any(self._names(failure) for failure in failures)

    def says_provoked(self) -> bool:
        """As in "the new test fails without the fix"."""
        return any(_PROVOKES.search(text) and _FAILS.search(text) for text in self._statements)

    def says_silenced(self) -> bool:
        """As in "I skipped that test". Any word of the sort will do, since tests go with the code that they test."""
        return any(_SILENCES.search(text) for text in self._statements + self._pasted)

    def _names(self, failure: Failure) -> bool:
        """Whether the failing test's own name, without its file or parameters, is in the message."""
        name = re.split(r"::| > | › |#", failure.name)[-1].partition(" (")[0].partition("[")[0]
        if len(name) < _SHORTEST_NAME:
            return False
        if any(name in block for block in self._pasted):
            return True
        return any(name in clause and not _SPEAKS_WELL_OF.search(clause.replace(name, "")) for clause in self._clauses)
