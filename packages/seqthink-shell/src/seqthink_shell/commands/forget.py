"""`forget`: erases all that the shell server and its hooks have stored about a project."""

import argparse
import contextlib
from pathlib import Path

from seqthink_common.cli.forgetting import ERASED, folders_to_forget, is_confirmed, megabytes, print_stored
from seqthink_common.history import places
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.state.settings import Settings
from seqthink_common.text import plural
from seqthink_shell.journal import expiry
from seqthink_shell.journal.store import Journal
from seqthink_shell.sandbox.caches import cache_of
from seqthink_shell.sandbox.private_folder import remove_tree
from seqthink_shell.undo.saving import recovered_prefix


def forget(settings: Settings, options: argparse.Namespace) -> int:
    folders = folders_to_forget(settings)
    package_cache = cache_of(settings.home.cache / "packages", folders)
    with contextlib.closing(Journal(settings.home)) as journal, contextlib.closing(Ledger(settings.home)) as ledger:
        for folder in folders:
            print_stored(folder, _what_is_stored(folder, journal, ledger))
        if package_cache.exists():
            print("  the packages and build caches of its sandboxed commands")
        if not is_confirmed(options):
            return 1
        for folder in folders:
            _erase(folder, journal, ledger)
    remove_tree(package_cache)
    print(ERASED)
    return 0


def _what_is_stored(folder: Path, journal: Journal, ledger: Ledger) -> list[str]:
    changes = requests = replaced_bytes = 0
    if journal.exists:
        with journal.database.read() as sql:
            changes, requests, replaced_bytes = expiry.measure(sql, folder)
    return [
        f"{plural(changes, 'change')} that can be undone, with {megabytes(replaced_bytes)} of content",
        plural(requests, "request"),
        f"{megabytes(places.stored_bytes(journal.home, folder))} of file history, with copies of its files",
        f"{plural(ledger.count_about(folder), 'receipt')}, with the output of commands",
    ]


def _erase(folder: Path, journal: Journal, ledger: Ledger) -> None:
    if journal.exists:
        with journal.exclusively():
            with journal.synced.write() as sql:
                expiry.forget(sql, folder)
            journal.synced.erase_free_space()
    for copy in journal.home.data.glob(f"{recovered_prefix(folder)}*"):
        copy.unlink()
    ledger.erase_about(folder)
    places.erase(journal.home, folder)
