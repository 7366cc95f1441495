"""Finds the receipts, files and quotations that a thought cites."""

import re
from dataclasses import dataclass, field

_RECEIPT_IN_PROSE = re.compile(r"\bev_(?:[a-z0-9]{12}|(?=[a-z]*\d)[a-z0-9]{8,16})\b")
_TOKEN = re.compile(
    r"""(?P<quoted>(?<!\\)"(?:[^"\\]|\\.)*+"|“[^“”]*+”)
      | \b(?!ev_[a-z]{1,7}\ [a-z])(?P<receipt>ev_[a-z0-9]{1,40})\b(?![./]\w)  # Not "the ev_loop variable".
      | (?<![^\s(\[,;])(?!`?ev_[a-z0-9]+\b(?![./]\w))
        (?:`(?P<spaced>(?:[A-Za-z]:(?=[\\/]))?[^`\n:"]{1,300})(?=[`:])|(?P<path>(?:[A-Za-z]:(?=[\\/]))?[^\s"“”`:,;#()\[\]]{1,300}+))`?
        (?:(?::L?|\#L|,?\ \(?lines?\ )(?P<line>\d{1,9})(?:[-:–]L?\d{1,9})?)?""",
    re.VERBOSE | re.DOTALL,
)
_VERBS = "says|reads|has|shows|contains|defines|declares|sets|states|is"
_LEADS_IN = re.compile(rf"[`)\]]{{0,2}}[\s:,=>–—-]{{0,8}}(?:(?:{_VERBS})[\s:]{{0,8}})?")
_JOINS = re.compile(r"[\s,.…]{0,8}(?:and\s{1,8})?")
_CLAUSE_BREAK = re.compile(r"[.;!]\s|\n")
_EXTENSION = re.compile(r"\.([A-Za-z]\w*)$")
_QUOTATION = re.compile(r'(?<!\\)"(?:[^"\\]|\\.)*+"|“[^“”]*+”')
_READ_CHARACTERS = 20_000
_SHORTEST_LOOSE = 8
_MOST_PIECES = 50
_DOMAIN_ENDINGS = ("com", "org", "net", "io", "dev", "app", "ai", "co", "edu", "gov", "test", "lan")


@dataclass
class Reference:
    source: str
    is_receipt: bool
    line: int | None = None
    quotations: list[str] = field(default_factory=list)
    as_one: str | None = None
    """From its first quotation mark to its last, in case the passage has quotation marks of its own."""

    @property
    def is_surely_a_file(self) -> bool:
        """False for what only counts if such a file exists: `os.path`, `localhost:8080`, `docs.example.com/a.html`."""
        first, slash, _ = self.source.replace("\\", "/").partition("/")
        extension = _EXTENSION.search(self.source)
        if slash:
            return bool(extension or self.line) and not _EXTENSION.search(first.lstrip("."))
        return bool(self.line and extension and len(extension[1]) <= 4 and extension[1] not in _DOMAIN_ENDINGS)


def find_references(thought: str, evidence: str) -> list[Reference]:
    references = _Reader(evidence).read() if evidence else []
    named = {reference.source for reference in references}
    in_prose = dict.fromkeys(_RECEIPT_IN_PROSE.findall(thought) if "ev_" in thought else ())
    return references + [Reference(receipt, is_receipt=True) for receipt in in_prose if receipt not in named]


def loose_quotations(text: str, references: list[Reference]) -> list[str]:
    """Those that name no source, and are long enough to be told from a chance match."""
    claimed = {quotation for reference in references for quotation in reference.quotations}
    quoted = (found[0][1:-1] for found in _QUOTATION.finditer(text[:_READ_CHARACTERS]))
    return [one for one in dict.fromkeys(quoted) if one not in claimed and len(one.strip()) >= _SHORTEST_LOOSE]


class _Reader:
    """A receipt takes every quotation up to the next citation. A file takes only those that stand right beside it."""

    def __init__(self, evidence: str) -> None:
        self._text = evidence
        self._references: list[Reference] = []
        self._last_end = 0
        """Where the latest reference ends, or its latest quotation."""
        self._first_quoted = 0
        self._unclaimed: re.Match[str] | None = None

    def read(self) -> list[Reference]:
        for token in _TOKEN.finditer(self._text):
            path = token["spaced"] or token["path"]
            if token["quoted"]:
                self._quotation(token)
            elif token["receipt"]:
                self._begin(Reference(token["receipt"], is_receipt=True), token)
            elif (token["line"] or _EXTENSION.search(path)) and self._cites_a_file(token):
                self._begin(Reference(path, is_receipt=False, line=int(token["line"] or 0) or None), token)
        for reference in self._references:
            reference.quotations = [quotation for quotation in reference.quotations if quotation.strip()]
        return [reference for reference in self._references if reference.is_receipt or reference.quotations]

    def _cites_a_file(self, token: re.Match[str]) -> bool:
        if self._quoted_before(token):
            return True
        lead_in = _LEADS_IN.match(self._text, token.end())
        if not (lead_in and self._text.startswith(('"', "“"), lead_in.end())):
            return False
        last = self._references[-1] if self._references else None
        # In `ev_… tests/a.py "1 passed"`, the path only says what the receipt is about.
        awaits = last and last.is_receipt and not last.quotations
        return not awaits or bool(
            _CLAUSE_BREAK.search(self._text, max(self._last_end, token.start() - 300), token.start())
        )

    def _quoted_before(self, token: re.Match[str]) -> re.Match[str] | None:
        """The quotation in `"MAX = 3" (a.py:1)`."""
        quoted = self._unclaimed
        near = quoted and token.start() - quoted.end() <= 8 and self._text[quoted.end() : token.start()]
        return quoted if near and near.strip(" `") in ("(", "[", "-", "—", "from", "in") else None

    def _begin(self, reference: Reference, token: re.Match[str]) -> None:
        if quoted := self._quoted_before(token):
            reference.quotations.append(quoted[0][1:-1])
            self._first_quoted = quoted.start()
        self._references.append(reference)
        self._last_end, self._unclaimed = token.end(), None

    def _quotation(self, token: re.Match[str]) -> None:
        last = self._references[-1] if self._references else None
        names_its_source = re.match(r" ?[(\[]`?(?:ev_|[^\s()]{1,300}:\d)", self._text[token.end() : token.end() + 320])
        link = _JOINS if last and last.quotations else _LEADS_IN
        is_beside = link.fullmatch(self._text, self._last_end, token.start())
        # In `"f("a", 1)"`, the inner marks seem to end one quotation and to begin another.
        is_inner = bool(last and last.quotations) and re.match(r"[^\s,.;)]", self._text[self._last_end])
        if last is None or not (is_beside or is_inner or (last.is_receipt and not names_its_source)):
            self._unclaimed = token
            return
        if not last.quotations:
            self._first_quoted = token.start()
        elif len(last.quotations) < _MOST_PIECES:
            last.as_one = self._text[self._first_quoted + 1 : token.end() - 1]
        last.quotations.append(token[0][1:-1])
        self._last_end = token.end()
