"""Finds the receipts, files and quotations that a thought cites."""

import re
from dataclasses import dataclass, field

_READ_CHARACTERS = 20_000
_SHORTEST_LOOSE = 8
_MOST_PIECES = 50
_LONGEST_NAME = 300
_LONGEST_EXTENSION = 4
_DOMAIN_ENDINGS = ("com", "org", "net", "io", "dev", "app", "ai", "co", "edu", "gov", "test", "lan")

_QUOTATION = r'(?<!\\)"(?:[^"\\]|\\.)*+"|“[^“”]*+”'
_END_OF_AN_ID = r"\b(?![./]\w)"
_RECEIPT = rf"\b(?!ev_[a-z]{{1,7}} [a-z])(?P<receipt>ev_[a-z0-9]{{1,40}}){_END_OF_AN_ID}"
"""An id, even a garbled one, but not the name in "the ev_loop variable"."""
_DRIVE = r"(?:[A-Za-z]:(?=[\\/]))?"
_PATH_IN_BACKTICKS = rf'`(?P<spaced>{_DRIVE}[^`\n:"]{{1,{_LONGEST_NAME}}})(?=[`:])'
_BARE_PATH = rf'(?P<path>{_DRIVE}[^\s"“”`:,;#()\[\]]{{1,{_LONGEST_NAME}}}+)'
_LINE = r"(?::L?|#L|,? \(?lines? )(?P<line>\d{1,9})(?:[-:–]L?\d{1,9})?"
"""As in `:12`, `#L12-L20` or `, line 12`."""
_START_OF_A_PATH = rf"(?<![^\s(\[,;])(?!`?ev_[a-z0-9]+{_END_OF_AN_ID})"
_FILE = rf"{_START_OF_A_PATH}(?:{_PATH_IN_BACKTICKS}|{_BARE_PATH})`?(?:{_LINE})?"
_TOKEN = re.compile(rf"(?P<quoted>{_QUOTATION})|{_RECEIPT}|{_FILE}", re.DOTALL)

_RECEIPT_IN_PROSE = re.compile(r"\bev_(?:[a-z0-9]{12}|(?=[a-z]*\d)[a-z0-9]{8,16})\b")
_VERBS = "says|reads|has|shows|contains|defines|declares|sets|states|is"
_LEADS_IN = re.compile(rf"[`)\]]{{0,2}}[\s:,=>–—-]{{0,8}}(?:(?:{_VERBS})[\s:]{{0,8}})?")
"""What may stand between a source and its first quotation."""
_JOINS = re.compile(r"[\s,.…]{0,8}(?:and\s{1,8})?")
"""What may stand between two quotations of one source."""
_LEADS_OUT = ("(", "[", "-", "—", "from", "in")
"""What may stand between a quotation and a source that is named after it."""
_LONGEST_LEAD_OUT = 8
_SOURCE_IN_BRACKETS = re.compile(rf" ?[(\[]`?(?:ev_|[^\s()]{{1,{_LONGEST_NAME}}}:\d)")
_CLAUSE_BREAK = re.compile(r"[.;!]\s|\n")
_EXTENSION = re.compile(r"\.([A-Za-z]\w*)$")


@dataclass
class Reference:
    """A receipt or a file that is cited, and what is quoted from it."""

    source: str
    is_receipt: bool
    line: int | None = None
    quotations: list[str] = field(default_factory=list)
    whole_quotation: str | None = None
    """From its first quotation mark to its last, in case the passage has quotation marks of its own."""

    @property
    def is_surely_a_file(self) -> bool:
        """False for what only counts if such a file exists: `os.path`, `localhost:8080`, `docs.example.com/a.html`."""
        first_part, slash, _ = self.source.replace("\\", "/").partition("/")
        extension = _EXTENSION.search(self.source)
        if slash:
            starts_with_a_host = _EXTENSION.search(first_part.lstrip("."))
            return bool(extension or self.line) and not starts_with_a_host
        if not self.line or not extension:
            return False
        return len(extension[1]) <= _LONGEST_EXTENSION and extension[1] not in _DOMAIN_ENDINGS


def find_references(thought: str, evidence: str) -> list[Reference]:
    """What the `evidence` argument cites, and then the receipts that only the thought's own text names.

    >>> found = find_references("", 'src/a.py:12 says "MAX = 3"; also "1 passed" (ev_k2m9x7q4w1zp)')
    >>> [(reference.source, reference.line, reference.quotations) for reference in found]
    [('src/a.py', 12, ['MAX = 3']), ('ev_k2m9x7q4w1zp', None, ['1 passed'])]
    """
    references = _Reader(evidence).read()
    named = {reference.source for reference in references}
    if "ev_" in thought:
        for receipt in dict.fromkeys(_RECEIPT_IN_PROSE.findall(thought)):
            if receipt not in named:
                references.append(Reference(receipt, is_receipt=True))
    return references


def loose_quotations(text: str, references: list[Reference]) -> list[str]:
    """The quotations in `text` that belong to none of `references`, if they are too long to match by chance."""
    seen: set[str] = set()
    for reference in references:
        seen.update(reference.quotations)
    loose = []
    for quoted in re.findall(_QUOTATION, text[:_READ_CHARACTERS]):
        quotation = quoted[1:-1]
        if quotation not in seen and len(quotation.strip()) >= _SHORTEST_LOOSE:
            seen.add(quotation)
            loose.append(quotation)
    return loose


class _Reader:
    """Reads the `evidence` argument from left to right, giving each quotation to its source.

    A receipt takes every quotation up to the next citation. A file takes only those that stand right beside it.
    """

    def __init__(self, evidence: str) -> None:
        self._text = evidence
        self._references: list[Reference] = []
        self._last_end = 0
        """Where the latest reference ends, or its latest quotation."""
        self._first_quoted = 0
        """Where the first quotation of the latest reference starts."""
        self._unclaimed: re.Match[str] | None = None
        """The latest quotation, if no reference has taken it."""

    def read(self) -> list[Reference]:
        for token in _TOKEN.finditer(self._text):
            if token["quoted"]:
                self._add_quotation(token)
            elif token["receipt"]:
                self._begin(Reference(token["receipt"], is_receipt=True), token)
            elif self._cites_a_file(token):
                line = int(token["line"] or 0) or None
                self._begin(Reference(token["spaced"] or token["path"], is_receipt=False, line=line), token)
        for reference in self._references:
            reference.quotations = [quotation for quotation in reference.quotations if quotation.strip()]
        return [reference for reference in self._references if reference.is_receipt or reference.quotations]

    def _cites_a_file(self, token: re.Match[str]) -> bool:
        """Whether a word looks like a file's name, and has a quotation beside it that is its own."""
        if not token["line"] and not _EXTENSION.search(token["spaced"] or token["path"]):
            return False
        if self._quoted_before(token):
            return True
        lead_in = _LEADS_IN.match(self._text, token.end())
        if lead_in is None or not self._text.startswith(('"', "“"), lead_in.end()):
            return False
        if not self._references or not self._references[-1].is_receipt or self._references[-1].quotations:
            return True
        # In `ev_… tests/a.py "1 passed"`, the path only says what the receipt is about.
        start = max(self._last_end, token.start() - _LONGEST_NAME)
        return bool(_CLAUSE_BREAK.search(self._text, start, token.start()))

    def _quoted_before(self, source: re.Match[str]) -> re.Match[str] | None:
        """The quotation that stands before its source, as in `"MAX = 3" (a.py:1)`."""
        quoted = self._unclaimed
        if quoted is None or source.start() - quoted.end() > _LONGEST_LEAD_OUT:
            return None
        between = self._text[quoted.end() : source.start()]
        return quoted if between.strip(" `") in _LEADS_OUT else None

    def _begin(self, reference: Reference, token: re.Match[str]) -> None:
        quoted = self._quoted_before(token)
        if quoted:
            reference.quotations.append(quoted[0][1:-1])
            self._first_quoted = quoted.start()
        self._references.append(reference)
        self._last_end = token.end()
        self._unclaimed = None

    def _add_quotation(self, token: re.Match[str]) -> None:
        if not self._references or not self._belongs_to(self._references[-1], token):
            self._unclaimed = token
            return
        reference = self._references[-1]
        if not reference.quotations:
            self._first_quoted = token.start()
        elif len(reference.quotations) < _MOST_PIECES:
            reference.whole_quotation = self._text[self._first_quoted + 1 : token.end() - 1]
        reference.quotations.append(token[0][1:-1])
        self._last_end = token.end()

    def _belongs_to(self, reference: Reference, quoted: re.Match[str]) -> bool:
        """Whether a quotation is from the latest reference."""
        link = _JOINS if reference.quotations else _LEADS_IN
        if link.fullmatch(self._text, self._last_end, quoted.start()):
            return True
        # In `"f("a", 1)"`, the inner marks seem to end one quotation and to begin another.
        if reference.quotations and re.match(r"[^\s,.;)]", self._text[self._last_end]):
            return True
        return reference.is_receipt and not _SOURCE_IN_BRACKETS.match(self._text, quoted.end())
