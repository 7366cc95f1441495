"""Finds the receipts, files and quotations that a thought cites."""

import re
from dataclasses import dataclass, field

_RECEIPT_IN_PROSE = re.compile(r"\bev_(?:[a-z0-9]{12}|(?=[a-z]*\d)[a-z0-9]{8,16})\b")
_TOKEN = re.compile(
    r"""(?P<receipt>\bev_[a-z0-9]{1,40}\b)
      | (?<![^\s(\[,;])(?:`(?P<spaced>[^`\n]{1,300}?)|(?P<path>(?:[A-Za-z]:)?[^\s"“”`:,;]{1,300}+))
        (?::L?(?P<line>\d{1,9})(?:[-:]L?\d{1,9})?)?(?(spaced)`(?::(?P<late_line>\d{1,9}))?)
        :?(?:\s+(?:says|reads|has|shows|contains):?)?\s+(?=["“])
      | (?P<quoted>"(?:[^"\\]|\\.)*+"|“[^“”]*+”)""",
    re.VERBOSE | re.DOTALL,
)
_RECEIPT_AS_PATH = re.compile(r"\b(ev_[a-z0-9]{1,40})\W*$")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w*$")


@dataclass
class Reference:
    source: str
    is_receipt: bool
    line: int | None = None
    quotations: list[str] = field(default_factory=list)
    span: tuple[int, int] | None = None
    """From its first quotation mark to its last."""
    as_one: str | None = None
    """All of that as one quotation, in case the passage has quotation marks of its own."""


def find_references(thought: str, evidence: str) -> list[Reference]:
    references = _in_evidence(evidence) if evidence else []
    named = {reference.source for reference in references}
    in_prose = dict.fromkeys(_RECEIPT_IN_PROSE.findall(thought) if "ev_" in thought else ())
    return references + [Reference(receipt, is_receipt=True) for receipt in in_prose if receipt not in named]


def _in_evidence(evidence: str) -> list[Reference]:
    references: list[Reference] = []
    for token in _TOKEN.finditer(evidence):
        last = references[-1] if references else None
        path = token["spaced"] or token["path"] or ""
        if receipt := token["receipt"] or next(iter(_RECEIPT_AS_PATH.findall(path)), None):
            references.append(Reference(receipt, is_receipt=True))
        elif token["quoted"] and last:
            last.quotations.append(token["quoted"][1:-1])
            last.span = (last.span or token.span())[0], token.end()
        elif path and not (last and last.is_receipt and not last.quotations):
            line = token["line"] or token["late_line"]
            if line or _FILE_NAME.search(path):
                references.append(Reference(path.lstrip("(["), is_receipt=False, line=int(line) if line else None))
    for reference in references:
        if reference.span and len(reference.quotations) > 1:
            reference.as_one = evidence[reference.span[0] + 1 : reference.span[1] - 1]
        reference.quotations = [quotation for quotation in reference.quotations if quotation.strip()]
    return [reference for reference in references if reference.is_receipt or reference.quotations]
