"""Finds the files that may be all that is left of something which undo does not cover. No undo deletes those.

After `gzip big.csv` that is `big.csv.gz`, and after `mv ~/Downloads/a.pdf .` it is `a.pdf`.
"""

from collections.abc import Sequence
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_shell.journal.records import Change
from seqthink_shell.recording.naming import CommandText
from seqthink_shell.recording.recorder import Recorder
from seqthink_shell.recording.sorting import is_lost

_ARCHIVES = (".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".zip", ".7z")

Copies = dict[Path, list[Path]]
"""Each file, with the originals that it may hold. None are listed for one that came from outside."""


def possible_copies(changes: Sequence[Change], recorder: Recorder) -> Copies:
    """The possible copies among the files of some changes, which are given with the latest first."""
    copying = [change for change in changes if any(file.has_grown for file in change.files)]
    lost_since = _lost_since(copying[-1], recorder) if copying else []
    copies: Copies = {}
    for change in copying:
        copies.update({item.path: [] for item in change.uncovered if item.is_moved_in})
        lost_by_it = [item.path for item in change.uncovered if item.is_lost]
        # The original may also have gone later, as when `rm -r results` follows `tar czf old.tgz results`.
        named = _named_by(change, lost_since)
        for file in change.files:
            originals = lost_by_it
            if not originals and file.before is None:
                originals = lost_since if file.path.suffix in _ARCHIVES else named
            if file.has_grown and originals:
                copies[file.path] = originals
    return copies


def _lost_since(change: Change, recorder: Recorder) -> list[Path]:
    """What was there before a command, has gone since, and was never saved. The user may have removed it, too."""
    if change.project is None or change.state is None or not change.project.is_dir():
        return []
    try:
        now = recorder.look(change.project).state
        differences = recorder.history(change.project).all_changes(change.state, now)
    except StoreError:
        return []
    lost = []
    for difference in differences:
        if difference.before and difference.before.digest is None and is_lost(difference):
            lost.append(change.project / difference.path)
    return lost


def _named_by(change: Change, paths: Sequence[Path]) -> list[Path]:
    command = CommandText(change.subject)
    depth = len(change.project.parts) if change.project else 0
    return [path for path in paths if command.leads_to("/".join(path.parts[depth:]))]
