"""`changes` and `undo`: the journal, for people."""

import argparse
import contextlib
import time
from collections.abc import Iterator
from itertools import islice

from seqthink_common.cli.settings import Settings
from seqthink_common.errors import SettingError
from seqthink_common.text import inert, one_line
from seqthink_shell.files.access import Access
from seqthink_shell.files.protection import Protection
from seqthink_shell.files.versions import KnownVersions
from seqthink_shell.settings import READ_ONLY
from seqthink_shell.undo.journal import Journal
from seqthink_shell.undo.saving import Saver
from seqthink_shell.undo.summary import summary
from seqthink_shell.undo.undoing import undo_change


def list_changes(settings: Settings, options: argparse.Namespace) -> int:
    """Those inside the roots; with no root, all."""
    roots = settings.roots
    with _saver(settings) as saver:
        if options.id:
            change = saver.journal.find(options.id)
            if change is None:
                raise SettingError(f"There is no change {options.id}. `seqthink-shell changes` lists them.")
            for file in change.files:
                print(inert(f"{file.verb}  {saver.access.name_of(file.path)}{'/' * file.is_folder}"))
            return 0
        changes = (one for one in saver.journal.recent() if one.files)
        here = (one for one in changes if not roots.folders or any(roots.holding(file.path) for file in one.files))
        listed = list(islice(here, options.limit))
        for change in listed:
            made = time.strftime("%Y-%m-%d %H:%M", time.localtime(change.made))
            print(
                inert(f"{change.id}  {made}  {one_line(change.subject, 80)}\n    {summary(change.files, saver.access)}")
            )
    if not listed:
        print("No changes are recorded here.")
    return 0


def undo(settings: Settings, options: argparse.Namespace) -> int:
    if settings[READ_ONLY]:
        raise SettingError("Nothing was done, because --read-only is set.")
    with _saver(settings) as saver:
        reply = undo_change(saver, options.id, KnownVersions(), by_user=True)
    print(inert("\n".join([reply.text, *reply.notes])))
    return 0


@contextlib.contextmanager
def _saver(settings: Settings) -> Iterator[Saver]:
    with contextlib.closing(Journal(settings.home.data)) as journal:
        yield Saver(journal, Access(Protection(settings.roots, settings.home)))
