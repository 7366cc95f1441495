"""Finds the files that may be all that is left of something which undo does not cover. No undo deletes those.

After `gzip big.csv` that is `big.csv.gz`, and after `mv ~/Downloads/a.pdf .` it is `a.pdf`.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from seqthink_common.errors import StoreError
from seqthink_common.files.trees import repository_of
from seqthink_common.history.git import blob_ids, held_by_git
from seqthink_shell.journal.records import Change
from seqthink_shell.journal.store import Journal
from seqthink_shell.recording.naming import ARCHIVE_SUFFIXES, CommandText
from seqthink_shell.recording.recorder import Recorder
from seqthink_shell.recording.sorting import is_lost

Copies = dict[Path, list[Path]]
"""Each file, with the originals that it may hold. None are listed for one that came from outside."""


def possible_copies(changes: Sequence[Change], recorder: Recorder) -> Copies:
    """The possible copies among the files of some changes, which are given with the latest first."""
    copying = []
    for change in changes:
        if any(file.has_grown for file in change.files):
            copying.append(change)
    if not copying:
        return {}
    lost_since = _lost_since(copying[-1], recorder)
    copies: Copies = {}
    for change in copying:
        suspects = _copies_made_by(change, lost_since)
        for path in suspects.keys() - _safe_to_remove(change, suspects, recorder.journal):
            copies[path] = suspects[path]
    return copies


def _copies_made_by(change: Change, lost_since: list[Path]) -> Copies:
    copies: Copies = {item.path: [] for item in change.uncovered if item.is_moved_in}
    lost_by_it = [item.path for item in change.uncovered if item.is_lost]
    # The original may also have gone later, as when `rm -r results` follows `tar czf old.tgz results`.
    named_and_lost = _named_by(change, lost_since)
    for file in change.files:
        if not file.has_grown:
            continue
        if lost_by_it or file.before:
            originals = lost_by_it
        elif file.path.suffix in ARCHIVE_SUFFIXES:
            originals = lost_since
        else:
            originals = named_and_lost
        if originals:
            copies[file.path] = originals
    return copies


def _safe_to_remove(change: Change, suspects: Copies, journal: Journal) -> set[Path]:
    """The suspects whose new content git has too, as after `git reset --hard && git clean -fdx`."""
    ids_by_repository: dict[Path, dict[Path, set[bytes]]] = defaultdict(dict)
    for file in change.files:
        if file.path not in suspects or file.after is None:
            continue
        content = journal.content_if_kept(file.after.digest)
        repository = repository_of(file.path.parent)
        if content is not None and repository:
            ids_by_repository[repository][file.path] = blob_ids(content)
    safe = set()
    for repository, ids in ids_by_repository.items():
        safe |= held_by_git(repository, ids)
    return safe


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
