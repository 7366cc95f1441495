"""What has changed in a tree since a receipt, of all that the receipt rests on."""

import re
from pathlib import Path

from seqthink_common.checks.coverage import could_cover
from seqthink_common.checks.reading import read_checks
from seqthink_common.files.globs import selector
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import Matches
from seqthink_common.receipts.receipt import Receipt
from seqthink_core.evidence import files

_LONGEST_LINE = 1000


def changes_since(ledger: Ledger, receipt: Receipt, tree: Path, state: int) -> list[str]:
    """The changed files that put a receipt out of date. `state` is the present one in the history of `tree`.

    A search rests on the files that match it, a check on those that it could cover, and anything else on all files.
    Raises UncheckableError or StoreError.
    """
    changed = ledger.trees.changed_since(receipt, state)
    if receipt.matches:
        return [path for path in changed if _alters(receipt.matches, tree, path)]
    checks = read_checks(receipt.subject, receipt.shown, root=str(tree)) if changed and receipt.run else []
    if not checks:
        return changed
    covered = []
    for path in changed:
        if any(could_cover(check, path) for check in checks):
            covered.append(path)
    return covered


def _alters(matches: Matches, tree: Path, path: str) -> bool:
    """Whether the change to a file would change the result of a search."""
    shown_pieces = matches.files.get(path)
    if not (tree / path).exists():
        return shown_pieces is not None
    if shown_pieces is None:
        return _matches_now(matches, tree, path)
    if not shown_pieces:  # Only its name was shown.
        return False
    text = files.read_text(tree / path)
    return any(line.strip() not in text for line in "\n".join(shown_pieces).splitlines())


def _matches_now(matches: Matches, tree: Path, path: str) -> bool:
    """Whether a file that the search did not list would be listed now."""
    if not matches.pattern or not all(selector(glob)(path) for glob in matches.globs if glob):
        return False
    lines = files.read_text(tree / path).splitlines()
    return any(re.search(matches.pattern, line[:_LONGEST_LINE]) for line in lines)
