"""What has changed in a tree since a receipt, of all that the receipt rests on."""

import re
from pathlib import Path

from seqthink_common.checks.reading import read_checks
from seqthink_common.files.globs import selector
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import Matches
from seqthink_common.receipts.receipt import Receipt
from seqthink_core.activity.summary import is_code
from seqthink_core.evidence import files

_LONGEST_LINE = 1000


def changes_since(ledger: Ledger, receipt: Receipt, tree: Path, now: int) -> list[str]:
    """`now` is the tree's present state. Raises UncheckableError or StoreError."""
    changed = ledger.trees.changed_since(receipt, now)
    if receipt.matches:
        return [path for path in changed if _alters(receipt.matches, tree, path, exists=(tree / path).exists())]
    is_test_run = changed and receipt.run and read_checks(receipt.subject, receipt.shown)
    return list(filter(is_code, changed)) if is_test_run else changed


def _alters(matches: Matches, tree: Path, path: str, *, exists: bool) -> bool:
    seen = matches.files.get(path)
    if not exists:
        return seen is not None
    may_match = matches.pattern and all(selector(glob)(path) for glob in matches.globs if glob)
    if not seen and (seen is not None or not may_match):
        return False
    text = files.read_text(tree / path)
    if seen:
        return not all(line.strip() in text for piece in seen for line in piece.splitlines())
    return any(re.search(matches.pattern or "", line[:_LONGEST_LINE]) for line in text.splitlines())
