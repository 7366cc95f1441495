"""The histories of the trees that receipts rest on, and what has changed in one since a receipt."""

import threading
from pathlib import Path

from seqthink_common.files.trees import stamp_at
from seqthink_common.history.entries import StateGone
from seqthink_common.history.store import History
from seqthink_common.receipts.receipt import Receipt
from seqthink_common.state.home import Home

FILE_CLOCK_SECONDS = 0.01
"""How far a file's times may lag behind the clock."""
_PATIENCE_SECONDS = 5


class Trees:
    """Keeps each tree's history open. Safe to share between threads. Every method raises StoreError."""

    def __init__(self, home: Home, *, in_memory: bool = False) -> None:
        self._home = home
        self._in_memory = in_memory
        self._lock = threading.Lock()
        self._histories: dict[Path, History] = {}

    def history(self, tree: Path) -> History:
        with self._lock:
            if tree not in self._histories:
                history = History(self._home, tree, patience=_PATIENCE_SECONDS, in_memory=self._in_memory)
                self._histories[tree] = history
            return self._histories[tree]

    def look(self, tree: Path) -> int:
        """The present state of a tree."""
        return self.history(tree).look().id

    def changed_since(self, receipt: Receipt, now: int) -> list[str]:
        """The files of a receipt's tree that differ in the state `now`, the latest first, and deleted ones last."""
        assert receipt.tree
        history = self.history(receipt.tree)
        if receipt.snapshot:
            try:
                return [difference.path for difference in history.changes(receipt.snapshot, now)]
            except StateGone:
                pass
        return _changed_by_their_times(history, receipt, now)

    def close(self) -> None:
        for history in self._histories.values():
            history.close()


def last_change(path: Path) -> float:
    """When a file was last changed. For one that is gone, when the nearest folder above it was."""
    for place in (path, *path.parents):
        stamp = stamp_at(str(place))
        if stamp:
            _, modified, changed = stamp
            return max(modified, changed) / 1e9
    return 0


def _changed_by_their_times(history: History, receipt: Receipt, now: int) -> list[str]:
    """Without a state of its own, a result rests on the files that have not been written since it came about."""
    since = receipt.as_of
    if receipt.matches:  # A file that is named wrongly does no harm here, because its text decides.
        since -= FILE_CLOCK_SECONDS
    files = history.files(now)
    written = {path: max(entry.stamp[1:]) / 1e9 for path, entry in files.items()}
    changed = sorted((path for path in files if written[path] > since), key=written.__getitem__, reverse=True)

    if receipt.matches:
        return changed + sorted(receipt.matches.files.keys() - files.keys())
    earlier_states = [state for state in history.states_after(0) if state <= since * 1e6]
    if not earlier_states:
        return changed
    gone = sorted(history.files(earlier_states[-1]).keys() - files.keys())
    return changed + [path for path in gone if last_change(history.folder / path) > since]
