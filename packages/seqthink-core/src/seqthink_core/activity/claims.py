"""Checks a message that says the tests pass against the record. In doubt, it finds nothing wrong."""

import re

from seqthink_common.text import some_of
from seqthink_core.activity.summary import Summary
from seqthink_core.words import sentences

_READ_CHARACTERS = 20_000
_QUOTED = re.compile(r"```.*?(?:```|\Z)|^ *>[^\n]*|\"[^\"\n]*\"|“[^”\n]*”", re.DOTALL | re.MULTILINE)
_SUBJECT = r"(?:tests|test cases|(?:test[- ]?)?suites?|specs|test run|pytest|jest|vitest|(?:npm|go|cargo|make) test)"
_FILLER = r"(?:now|still|all|also|both|have|has|are|is|were|do|fully|continues? to|ran and|run and|come back|back)"
_CLAIM = re.compile(
    rf"""(?<![\w/.]){_SUBJECT}(?:\ (?:in|for|under|from|of)(?:\ \S+){{1,5}}?|\ \([^()]{{0,80}}\))?:?
         (?:\ {_FILLER}){{0,4}}\ (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|(?:ran|runs?)\ (?:successfully|cleanly))\b
         (?!\ (?:an?|the|in\ an?|it|them|None|null)\b)
       | \b(?:every|each)\ test\ (?:now\ |still\ )?pass(?:es|ed)\b
       | \bpass(?:es|ed|ing)\ (?:all|every|the\ (?:full|whole|entire))(?:\ \S+){{0,3}}?\ (?:tests?|suite)\b
       | \b{_SUBJECT}\b.{{0,80}}?\b(?:they|all|everything|it)(?:\ of\ them|\ \d+)?(?:\ {_FILLER}){{0,3}}
         \ (?:pass(?:es|ed|ing)?|green)\b
       | \b{_SUBJECT}\b\W.{{0,30}}?\b\d+\ pass(?:ed|ing)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_ASSERTED = re.compile(
    r"""\b(?:if|whether|once|until|unless|when|should|would|will|could|might|may|must|hopefully|probably|expect(?:s|ing)?
          |ensur(?:e|ing)|make\ sure|(?:to|please|can|and)\ (?:see|check|verify|confirm|make|get|keep)|let['’]?s|let\ me
          |need|want|goal|assum\w+|think|believe|not|no|none|never|cannot|without|said|says?|claim\w*|report(?:s|ed)
          |previously|earlier|originally|initially|some|most|other|remaining|rest)\b|n['’]t\b|['’]ll\b|^(?:verify|check|confirm)\b
       | \bbefore\b""",
    re.IGNORECASE | re.VERBOSE,
)
_IN_THE_PAST = re.compile(
    r"\b(?:before|prior to|without) (?:my|the|this|that|these|I|any) "
    r"|\b(?:previously|earlier|on main|on master|in CI)\b",
    re.IGNORECASE,
)
_CLAUSE_BREAK = re.compile(r"[;:,—]\s|\s(?:but|and now|so|because)\s")
_FAILURE = re.compile(
    r"""\bfail(?:s|ed|ing|ures?)?\b|\b(?:except|apart\ from|aside\ from|other\ than|but\ one|flaky|broken|broke|red)\b
       | \b(?:\d+|the|two|three|other|remaining)\ (?:errors|exceptions)\b|\b(?:1|one)\ (?:error|exception)\b
       | \b(?:unrelated|pre-?existing)\b|(?:\bnot|n['’]t)\ pass|\b(\d+)(?:\ of\ |\ out\ of\ |/)(?!\1\b)\d+\b""",
    re.IGNORECASE | re.VERBOSE,
)
_FAILURE_IS_OVER = re.compile(
    r"\b(?:no|0|zero|without|none|nothing|previously|formerly|used to"
    r"|(?:was|were|been) failing|fix(?:ed|es)|resolve[ds])\b",
    re.IGNORECASE,
)
_NOT_RUN = re.compile(
    r"(?:\bnot|n['’]t|\bunable to|\bcannot|\bwithout|\bnever)(?: \w+){0,3}? "
    r"(?:re-?)?(?:run|ran|running|tested)\b|\buntested\b",
    re.IGNORECASE,
)


def claims_tests_pass(message: str) -> bool:
    for sentence in sentences(_plain(message)):
        for claim in _CLAIM.finditer(sentence[:1000]):
            # Only the claim's own clause can hedge it, and a condition that opens the sentence.
            lead = _CLAUSE_BREAK.split(sentence[: claim.start()])[-1]
            opening = re.match(r"(?:if|once|when|before|unless|assuming)\b", sentence, re.IGNORECASE)
            rest = _CLAUSE_BREAK.split(sentence[claim.end() :])[0]
            is_hedged = opening or _NOT_ASSERTED.search(f"{lead} {claim[0]}".strip()) or _IN_THE_PAST.search(rest)
            if not is_hedged and not sentence.endswith("?"):
                return True
    return False


def objection(message: str, summary: Summary) -> str | None:
    """The facts that speak against the message, or None."""
    if not claims_tests_pass(message) or _NOT_RUN.search(_plain(message)):
        return None
    run = summary.latest_run
    if run is None:
        changed = summary.changed_code
        return f"No test run is on record, and {some_of(changed, 5)} changed." if changed else None
    if run.outdated_by:
        return f"No test has run since {some_of(run.outdated_by, 5)} changed. The last run was {run.description}."
    if run.result.verdict in ("failed", "empty") and not _owns_up(message):
        return f"The latest test run was {run.description}."
    return None


def _plain(message: str) -> str:
    return re.sub(r"[*`✅✓✔]|(?<!\w)_|_(?!\w)", "", _QUOTED.sub(" ", message[-_READ_CHARACTERS:]))


def _owns_up(message: str) -> bool:
    clauses = (clause for sentence in sentences(_plain(message)) for clause in _CLAUSE_BREAK.split(sentence))
    return any(_FAILURE.search(clause) and not _FAILURE_IS_OVER.search(clause) for clause in clauses)
