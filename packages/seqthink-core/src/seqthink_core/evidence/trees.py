"""What has changed in a tree since a receipt, of all that the receipt rests on."""

import re
from collections.abc import Mapping
from pathlib import Path

from seqthink_common.files.globs import selector
from seqthink_common.files.trees import Stamp
from seqthink_common.receipts.ledger import Ledger, Receipt
from seqthink_common.receipts.observation import Matches
from seqthink_common.receipts.snapshots import LARGEST_TREE
from seqthink_core.activity.runs import read_run
from seqthink_core.activity.summary import is_code
from seqthink_core.evidence import files
from seqthink_core.evidence.files import UncheckableError

_LONGEST_LINE = 1000


def changes_since(ledger: Ledger, receipt: Receipt, tree: Path, now: Mapping[str, Stamp]) -> list[str]:
    """Raises UncheckableError or StoreError."""
    if len(now) > LARGEST_TREE:
        raise UncheckableError(f"its tree has over {LARGEST_TREE:,} files, too many to watch")
    if receipt.snapshot:
        changed = ledger.snapshot(receipt.snapshot).changes(tree, now)
    else:  # A hook has no time to take a snapshot.
        changed = [path for path, stamp in now.items() if max(stamp[1:]) > receipt.issued * 1e9]
    if receipt.matches:
        return [path for path in changed if _alters(receipt.matches, tree, path, exists=path in now)]
    is_test_run = changed and receipt.is_command and read_run(receipt.subject, receipt.shown, None)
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
