"""Decides whether a piece of evidence was really seen, and whether it still holds."""

import contextlib
from pathlib import Path

from seqthink_common.files.roots import Roots
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import SeenFile
from seqthink_common.receipts.receipt import Receipt
from seqthink_common.secrets import mask
from seqthink_common.text import one_line
from seqthink_core.evidence import files
from seqthink_core.evidence.findings import HOLDS, Finding, UncheckableError, changed_since
from seqthink_core.evidence.passages import Passages
from seqthink_core.evidence.references import Reference
from seqthink_core.evidence.trees import changes_since
from seqthink_core.injection_filter import InjectionFilter

_LONGEST_EXCERPT = 160
_LONGEST_MISQUOTATION = 60
_LONGEST_NEAREST = 340
_MARKDOWN_ENDINGS = (".md", ".mdx", ".markdown")


class Examiner:
    """Serves one round of checks, in which it looks at each tree once. Raises UncheckableError and StoreError."""

    def __init__(self, roots: Roots, injection_filter: InjectionFilter) -> None:
        self._roots = roots
        self._injection_filter = injection_filter
        self._tree_states: dict[Path, int] = {}

    def receipt(self, ledger: Ledger, receipt: Receipt, reference: Reference) -> Finding:
        """Whether a receipt has the reference's quotations, and whether what it rests on has changed."""
        if receipt.file:
            return self._seen_file(receipt.file, reference)
        finding = self._quotations(shown_in(receipt), reference)
        if finding != HOLDS or receipt.tree is None:
            return finding
        if receipt.tree not in self._tree_states:
            self._tree_states[receipt.tree] = ledger.trees.look(receipt.tree)
        changed = changes_since(ledger, receipt, receipt.tree, self._tree_states[receipt.tree])
        return changed_since(changed) if changed else HOLDS

    def file(self, path: Path, reference: Reference) -> Finding:
        """Whether a file that is cited without a receipt has the reference's quotations."""
        files.status_of(path)  # It refuses anything but a regular file.
        return self._quotations(_passages_of(path), reference)

    def changed_file(self, path: Path, reference: Reference, seen: SeenFile | None = None) -> Finding:
        """Evidence from a file that may have changed holds as long as its quotation is somewhere in it."""
        name = self._roots.display(path)
        if files.status_of(path) is None:
            return Finding("outdated", f"{name} is gone", (name,))
        if not reference.quotations:
            return changed_since([name])
        # Where it was is tried first, which is all that a large log needs after it grows.
        if seen and seen.span and not _first_missing(_passages_of(path, seen.codec, seen.span), reference):
            return HOLDS
        if not _first_missing(_passages_of(path), reference):
            return HOLDS
        return Finding("outdated", f"{name} changed since, and no longer has the quotation", (name,))

    def excerpt(self, text: str, limit: int = _LONGEST_EXCERPT) -> str:
        """A piece of someone else's text, made safe to store and to show."""
        return one_line(mask(self._injection_filter.outgoing(text)), limit)

    def _seen_file(self, seen: SeenFile, reference: Reference) -> Finding:
        status = files.status_of(seen.path)
        if status is None or not files.is_unchanged(seen, status):
            return self.changed_file(seen.path, reference, seen)
        if not reference.quotations:
            return HOLDS
        if seen.codec is None:  # It was no text.
            return self._quotations(Passages(""), reference)
        return self._quotations(_passages_of(seen.path, seen.codec, seen.span), reference)

    def _quotations(self, passages: Passages, reference: Reference) -> Finding:
        missing = _first_missing(passages, reference)
        if missing is None:
            return HOLDS
        quoted = self.excerpt(missing, _LONGEST_MISQUOTATION)
        nearest = self.excerpt(passages.nearest(missing), _LONGEST_NEAREST)
        return Finding("misquoted", f'"{quoted}" is not in it; the nearest passage is "{nearest}"')


def shown_in(receipt: Receipt) -> Passages:
    """The text that a receipt vouches for. The ledger keeps no text of a file, so that is read as it is now."""
    seen = receipt.file
    if seen is None:
        return Passages(receipt.shown, is_markdown=receipt.is_page)
    with contextlib.suppress(UncheckableError):
        if seen.codec and seen.digest and files.status_of(seen.path):
            return _passages_of(seen.path, seen.codec, seen.span)
    return Passages("")


def _passages_of(path: Path, codec: str | None = None, span: tuple[int, int] | None = None) -> Passages:
    return Passages(files.read_text(path, codec, span), is_markdown=path.suffix.lower() in _MARKDOWN_ENDINGS)


def _first_missing(passages: Passages, reference: Reference) -> str | None:
    """The first of the reference's quotations that the text lacks."""
    if reference.whole_quotation and passages.holds(reference.whole_quotation):
        return None
    for quotation in reference.quotations:
        if not passages.holds(quotation):
            return quotation
    return None
