"""Decides whether cited evidence was really seen, and whether it still holds."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.files.roots import Roots
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import SeenFile
from seqthink_common.receipts.receipt import Receipt
from seqthink_common.text import one_line, plural, valid_unicode
from seqthink_core.evidence import files
from seqthink_core.evidence.files import UncheckableError
from seqthink_core.evidence.passages import Passages
from seqthink_core.evidence.references import Reference, find_references, loose_quotations
from seqthink_core.evidence.trees import changes_since
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.records import Citation, EvidenceStatus

MOST_CITATIONS = 25
_MOST_LOOKED_UP = 5
_RECENT_RECEIPTS = 100

Finding = tuple[EvidenceStatus, str]
"""A status, and what there is to say about it."""
_HOLDS: Finding = ("verified", "")
_REMARK = " — "
Scan = Callable[[Path], int]
"""Gives the present state of a tree."""


class Checker:
    def __init__(self, ledger: Ledger | None, roots: Roots, injection_filter: InjectionFilter) -> None:
        self._ledger = ledger
        self._roots = roots
        self._injection_filter = injection_filter

    def check(self, thought: str, evidence: str, chat: str | None, deadline: float) -> list[Citation]:
        """What the texts cite, each with its status."""
        references = find_references(thought, evidence)
        citations = self._cited(references, deadline) if references else []
        loose = loose_quotations(evidence, references)
        # In a thought, quotation marks have many uses, so only a passage that still holds is worth a word.
        in_thought = [one for one in loose_quotations(thought, references) if " " in one and one not in loose]
        for citation in self._looked_up([*loose, *in_thought][:_MOST_LOOKED_UP], chat, deadline):
            if citation.status == "verified" or citation.quotations[0] in loose:
                citations.append(citation)
        return citations

    def _looked_up(self, quotations: list[str], chat: str | None, deadline: float) -> Iterator[Citation]:
        """A quotation that no recent receipt has is passed over in silence."""
        ledger, scan = self._ledger, self._scanner()
        if ledger is None or not quotations:
            return
        with contextlib.suppress(StoreError):
            project = self._roots.project
            recent = ledger.recent(project, chat, _RECENT_RECEIPTS) if chat else []
            for receipt in recent or ledger.recent(project, None, _RECENT_RECEIPTS):
                if not quotations or time.monotonic() > deadline:
                    return
                passages = _shown_in(receipt)
                if found := [quotation for quotation in quotations if passages.holds(quotation)]:
                    quotations = [quotation for quotation in quotations if quotation not in found]
                    citation = self._receipt(Reference(receipt.id, is_receipt=True, quotations=found), scan)
                    if citation.status in ("verified", "outdated"):
                        yield citation

    def _cited(self, references: list[Reference], deadline: float) -> list[Citation]:
        scan = self._scanner()
        citations = []
        for reference in references[:MOST_CITATIONS]:
            if time.monotonic() > deadline:
                citations.append(_citation(reference, reference.source, ("unchecked", "there was no time left")))
            elif citation := self._receipt(reference, scan) if reference.is_receipt else self._file(reference):
                citations.append(citation)
        if skipped := references[MOST_CITATIONS:]:
            remark = f"only the first {MOST_CITATIONS} citations of a thought are checked"
            citations.append(_citation(skipped[0], f"this and {len(skipped) - 1} more", ("unchecked", remark)))
        return citations

    def recheck(self, citations: Sequence[Citation], deadline: float) -> list[Citation]:
        """The same citations as they stand now. One that was false from the start stays as it was."""
        scan = self._scanner()
        return [
            citation
            if citation.status in ("misquoted", "unknown") or time.monotonic() > deadline
            else self._again(citation, scan)
            for citation in citations
        ]

    def _again(self, citation: Citation, scan: Scan) -> Citation:
        reference = Reference(citation.source, citation.file is None, quotations=citation.quotations)
        if citation.file:
            finding = _attempt(lambda: self._still_in(files.inside(self._roots, citation.file or ""), reference))
            return replace(citation, status=finding[0], summary=_summary(facts_of(citation), finding))
        if not citation.source.startswith("ev_"):
            return citation
        fresh = self._receipt(reference, scan)
        if fresh.status == "unknown":
            return as_dropped(citation)
        return replace(citation, status=fresh.status, summary=fresh.summary)

    def _receipt(self, reference: Reference, scan: Scan) -> Citation:
        if (ledger := self._ledger) is None:
            return _citation(reference, "a receipt", ("unchecked", "receipts are off on this server"))
        try:
            receipt = ledger.find(reference.source)
        except StoreError as error:
            return _citation(reference, "a receipt", ("unchecked", str(error)))
        if receipt is None:
            return _citation(reference, "no such receipt", ("unknown", "cite the id exactly as a tool gave it"))
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(receipt.issued))
        facts = f"{receipt.tool} {self._excerpt(receipt.subject)}: {receipt.outcome}, {when}"
        return _citation(reference, facts, _attempt(lambda: self._examine(ledger, receipt, reference, scan)))

    def _examine(self, ledger: Ledger, receipt: Receipt, reference: Reference, scan: Scan) -> Finding:
        if receipt.file:
            return self._examine_file(receipt.file, reference)
        if misquoted := self._misquotation(_shown_in(receipt), reference):
            return misquoted
        if receipt.tree is None:
            return _HOLDS
        if changed := changes_since(ledger, receipt, receipt.tree, scan(receipt.tree)):
            more = f" and {plural(len(changed) - 3, 'other file')}" if len(changed) > 3 else ""
            return "outdated", f"{', '.join(changed[:3])}{more} changed since"
        return _HOLDS

    def _examine_file(self, seen: SeenFile, reference: Reference) -> Finding:
        status = files.status_of(seen.path)
        if status is None or not files.is_unchanged(seen, status):
            return self._still_in(seen.path, reference, seen)
        if not reference.quotations:
            return _HOLDS
        shown = _passages(seen.path, seen.codec, seen.span) if seen.codec else Passages("")
        return self._misquotation(shown, reference) or _HOLDS

    def _still_in(self, path: Path, reference: Reference, seen: SeenFile | None = None) -> Finding:
        """Evidence from a file that may have changed holds as long as its quotation is somewhere in it."""
        name = self._roots.display(path)
        if files.status_of(path) is None:
            return "outdated", f"{name} is gone"
        if not reference.quotations:
            return "outdated", f"{name} changed since"
        # Where it was is tried first, which is all that a large log needs after it grows.
        in_place = seen and seen.span and not _missing(_passages(path, seen.codec, seen.span), reference)
        if in_place or not _missing(_passages(path), reference):
            return _HOLDS
        return "outdated", f"{name} changed since, and no longer has the quotation"

    def _file(self, reference: Reference) -> Citation | None:
        """None when what looked like a file's name is something else, such as `os.path`."""
        try:
            if (path := files.locate(self._roots, reference.source)) is None:
                finding: Finding = ("unknown", "no such file inside the roots")
                return _citation(reference, reference.source, finding) if reference.is_surely_a_file else None
            files.status_of(path)
            finding = self._misquotation(_passages(path), reference) or _HOLDS
        except UncheckableError as error:
            return (
                _citation(reference, reference.source, ("unchecked", str(error)))
                if reference.is_surely_a_file
                else None
            )
        facts = f'{self._roots.display(path)}, cited for "{self._excerpt(reference.quotations[0], 80)}"'
        return replace(_citation(reference, facts, finding), file=valid_unicode(str(path)))

    def _misquotation(self, passages: Passages, reference: Reference) -> Finding | None:
        if (missing := _missing(passages, reference)) is None:
            return None
        nearest = self._excerpt(passages.nearest(missing), 340)
        return "misquoted", f'"{self._excerpt(missing, 60)}" is not in it; the nearest passage is "{nearest}"'

    def _scanner(self) -> Scan:
        """Looks at each tree once, however many receipts watch it."""

        def look(tree: Path) -> int:
            assert self._ledger
            return self._ledger.trees.look(tree)

        return functools.cache(look)

    def _excerpt(self, text: str, limit: int = 160) -> str:
        return one_line(self._injection_filter.outgoing(text), limit)


def facts_of(citation: Citation) -> str:
    """The summary without the remark on its status."""
    return citation.summary if citation.status == "verified" else citation.summary.partition(_REMARK)[0]


def as_dropped(citation: Citation) -> Citation:
    """What is left to say once the ledger no longer has a receipt that it had."""
    if citation.status == "outdated":
        return citation
    finding: Finding = ("unchecked", "its receipt has expired")
    return replace(citation, status="unchecked", summary=_summary(facts_of(citation), finding))


def _passages(path: Path, codec: str | None = None, span: tuple[int, int] | None = None) -> Passages:
    return Passages(files.read_text(path, codec, span), is_markdown=path.suffix.lower() in (".md", ".mdx", ".markdown"))


def _shown_in(receipt: Receipt) -> Passages:
    """The ledger keeps no text of a file, so that is read as it is now."""
    seen = receipt.file
    if seen is None:
        return Passages(receipt.shown, is_markdown=receipt.is_page)
    with contextlib.suppress(UncheckableError):
        if seen.codec and seen.digest and files.status_of(seen.path):
            return _passages(seen.path, seen.codec, seen.span)
    return Passages("")


def _missing(passages: Passages, reference: Reference) -> str | None:
    if reference.as_one and passages.holds(reference.as_one):
        return None
    return next((quotation for quotation in reference.quotations if not passages.holds(quotation)), None)


def _attempt(examine: Callable[[], Finding]) -> Finding:
    try:
        return examine()
    except (UncheckableError, StoreError) as error:
        return "unchecked", str(error)


def _summary(facts: str, finding: Finding) -> str:
    return valid_unicode(facts + _REMARK + finding[1] if finding[1] else facts)


def _citation(reference: Reference, facts: str, finding: Finding) -> Citation:
    source = reference.source + (f":{reference.line}" if reference.line else "")
    summary = _summary(facts, finding)
    return Citation(0, 0, source, finding[0], summary, reference.quotations, mentioned=finding[0] == "outdated")
