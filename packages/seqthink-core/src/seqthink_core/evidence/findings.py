"""What checking a piece of evidence can find, and how that is put into words."""

from dataclasses import dataclass, replace

from seqthink_common.text import plural, valid_unicode
from seqthink_core.records import Citation, EvidenceStatus

_MOST_NAMED = 3


class UncheckableError(Exception):
    """The evidence cannot be checked. The message says why, as a phrase."""


@dataclass(frozen=True)
class Finding:
    """The result of checking one citation."""

    status: EvidenceStatus
    remark: str = ""
    """What there is to say about the status."""
    changed_paths: tuple[str, ...] = ()
    """The files whose change has put the evidence out of date."""


HOLDS = Finding("verified")


def changed_since(paths: list[str]) -> Finding:
    """The finding that changes to `paths` have put evidence out of date.

    >>> changed_since(["a.py", "b.py", "c.py", "d.py"]).remark
    'a.py, b.py, c.py and 1 other file changed since'
    """
    names = ", ".join(paths[:_MOST_NAMED])
    if len(paths) > _MOST_NAMED:
        names += f" and {plural(len(paths) - _MOST_NAMED, 'other file')}"
    return Finding("outdated", f"{names} changed since", tuple(paths))


def with_finding(citation: Citation, finding: Finding) -> Citation:
    """`citation` with a new status, and the summary that goes with it."""
    facts = citation.facts or citation.summary  # An imported citation has only its summary.
    summary = f"{facts} — {finding.remark}" if finding.remark else facts
    return replace(
        citation,
        status=finding.status,
        facts=facts,
        summary=valid_unicode(summary),
        changed_paths=[valid_unicode(path) for path in finding.changed_paths],
    )


def as_dropped(citation: Citation) -> Citation:
    """What is left to say once the ledger no longer has a receipt that it had."""
    if citation.status == "outdated":
        return citation
    return with_finding(citation, Finding("unchecked", "its receipt has expired"))
