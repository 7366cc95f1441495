"""Turns what a thought cites into citations, each with its status."""

import contextlib
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from seqthink_common.errors import StoreError
from seqthink_common.files.roots import Roots
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.text import valid_unicode
from seqthink_core.evidence import files
from seqthink_core.evidence.examiner import Examiner, shown_in
from seqthink_core.evidence.findings import Finding, UncheckableError, as_dropped, with_finding
from seqthink_core.evidence.references import Reference, find_references, loose_quotations
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.records import Citation

MOST_CITATIONS = 25
_MOST_LOOKED_UP = 5
_RECENT_RECEIPTS = 100
_LONGEST_QUOTATION_SHOWN = 80


class Checker:
    """Checks evidence against the ledger of receipts, if there is one, and against the files inside the roots."""

    def __init__(self, ledger: Ledger | None, roots: Roots, injection_filter: InjectionFilter) -> None:
        self._ledger = ledger
        self._roots = roots
        self._injection_filter = injection_filter

    def check(self, thought: str, evidence: str, chat: str | None, deadline: float) -> list[Citation]:
        """What a thought and its `evidence` argument cite. Nothing more is checked after the monotonic `deadline`."""
        examiner = Examiner(self._roots, self._injection_filter)
        references = find_references(thought, evidence)
        citations = self._check_references(references, examiner, deadline)

        in_evidence = loose_quotations(evidence, references)
        quotations = list(in_evidence)
        for quotation in loose_quotations(thought, references):
            if " " in quotation and quotation not in in_evidence:
                quotations.append(quotation)
        for citation in self._look_up(quotations[:_MOST_LOOKED_UP], chat, examiner, deadline):
            # In a thought, quotation marks have many uses, so only a passage that still holds is worth a word.
            if citation.status == "verified" or citation.quotations[0] in in_evidence:
                citations.append(citation)
        return citations

    def recheck(self, citations: Sequence[Citation], deadline: float) -> list[Citation]:
        """The same citations as they stand now. One that was false from the start stays as it was."""
        examiner = Examiner(self._roots, self._injection_filter)
        rechecked = []
        for citation in citations:
            if citation.status in ("misquoted", "unknown") or time.monotonic() > deadline:
                rechecked.append(citation)
            else:
                rechecked.append(self._check_again(citation, examiner))
        return rechecked

    def _check_references(self, references: Sequence[Reference], examiner: Examiner, deadline: float) -> list[Citation]:
        citations = []
        for reference in references[:MOST_CITATIONS]:
            if time.monotonic() > deadline:
                citations.append(_citation(reference, reference.source, Finding("unchecked", "there was no time left")))
            elif reference.is_receipt:
                citations.append(self._check_receipt(reference, examiner))
            else:
                citation = self._check_file(reference, examiner)
                if citation:
                    citations.append(citation)
        skipped = references[MOST_CITATIONS:]
        if skipped:
            finding = Finding("unchecked", f"only the first {MOST_CITATIONS} citations of a thought are checked")
            citations.append(_citation(skipped[0], f"this and {len(skipped) - 1} more", finding))
        return citations

    def _look_up(self, quotations: list[str], chat: str | None, examiner: Examiner, deadline: float) -> list[Citation]:
        """Find the recent receipts that have quotations without a source. One that none has is passed over."""
        if self._ledger is None or not quotations:
            return []
        citations = []
        with contextlib.suppress(StoreError):
            project = self._roots.project
            of_this_chat = self._ledger.recent(project, chat, _RECENT_RECEIPTS) if chat else []
            for receipt in of_this_chat or self._ledger.recent(project, None, _RECENT_RECEIPTS):
                if not quotations or time.monotonic() > deadline:
                    break
                found = list(filter(shown_in(receipt).holds, quotations))
                if not found:
                    continue
                quotations = [quotation for quotation in quotations if quotation not in found]
                citation = self._check_receipt(Reference(receipt.id, is_receipt=True, quotations=found), examiner)
                if citation.status in ("verified", "outdated"):
                    citations.append(citation)
        return citations

    def _check_again(self, citation: Citation, examiner: Examiner) -> Citation:
        file = citation.file
        reference = Reference(citation.source, is_receipt=file is None, quotations=citation.quotations)
        if file:
            finding = _attempt(lambda: examiner.changed_file(files.inside(self._roots, file), reference))
            return with_finding(citation, finding)
        if not citation.source.startswith("ev_"):  # A file that could not be checked when it was cited.
            return citation
        fresh = self._check_receipt(reference, examiner)
        if fresh.status == "unknown":
            return as_dropped(citation)
        return replace(citation, status=fresh.status, summary=fresh.summary, changed_paths=fresh.changed_paths)

    def _check_receipt(self, reference: Reference, examiner: Examiner) -> Citation:
        ledger = self._ledger
        if ledger is None:
            return _citation(reference, "a receipt", Finding("unchecked", "receipts are off on this server"))
        try:
            receipt = ledger.find(reference.source)
        except StoreError as error:
            return _citation(reference, "a receipt", Finding("unchecked", str(error)))
        if receipt is None:
            return _citation(reference, "no such receipt", Finding("unknown", "cite the id exactly as a tool gave it"))
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(receipt.issued))
        facts = f"{receipt.tool} {examiner.excerpt(receipt.subject)}: {receipt.outcome}, {when}"
        return _citation(reference, facts, _attempt(lambda: examiner.receipt(ledger, receipt, reference)))

    def _check_file(self, reference: Reference, examiner: Examiner) -> Citation | None:
        """None when what looked like a file's name is something else, such as `os.path`."""
        try:
            path = files.locate(self._roots, reference.source)
            if path:
                quotation = examiner.excerpt(reference.quotations[0], _LONGEST_QUOTATION_SHOWN)
                facts = f'{self._roots.display(path)}, cited for "{quotation}"'
                citation = _citation(reference, facts, examiner.file(path, reference))
                return replace(citation, file=valid_unicode(str(path)))
            finding = Finding("unknown", "no such file inside the roots")
        except UncheckableError as error:
            finding = Finding("unchecked", str(error))
        return _citation(reference, reference.source, finding) if reference.is_surely_a_file else None


def _attempt(examine: Callable[[], Finding]) -> Finding:
    """The result of `examine`, or `unchecked` with the reason why there is none."""
    try:
        return examine()
    except (UncheckableError, StoreError) as error:
        return Finding("unchecked", str(error))


def _citation(reference: Reference, facts: str, finding: Finding) -> Citation:
    """A new citation, not yet stored. `facts` say what the source is."""
    source = f"{reference.source}:{reference.line}" if reference.line else reference.source
    # The reply to the thought that cites it will say that it is out of date.
    is_mentioned = finding.status == "outdated"
    citation = Citation(
        0, 0, source, finding.status, valid_unicode(facts), reference.quotations, mentioned=is_mentioned
    )
    return with_finding(citation, finding)
