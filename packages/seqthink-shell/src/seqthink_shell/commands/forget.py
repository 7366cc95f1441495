"""`forget`: erases all that the shell server and its hooks have stored about a project."""

import argparse
import contextlib
from pathlib import Path

from seqthink_common.cli.settings import Settings
from seqthink_common.errors import SettingError
from seqthink_common.history import places
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.text import inert, plural
from seqthink_shell.commands.project import opened_project
from seqthink_shell.undo import expiry
from seqthink_shell.undo.journal import Journal
from seqthink_shell.undo.saving import recovered_prefix


def forget(settings: Settings, options: argparse.Namespace) -> int:
    if not settings.roots.folders:
        raise SettingError("This folder is no project, so nothing was erased. Run this in one, or name it with --root.")
    with opened_project(settings) as project, contextlib.closing(Ledger(settings.home)) as ledger:
        folders = project.access.roots.folders
        for folder in folders:
            print(inert(_what_is_stored(folder, project.journal, ledger)))
        if not (options.yes or _is_confirmed()):
            print("Nothing was erased. --yes erases without asking.")
            return 1
        for folder in folders:
            _erase(folder, project.journal, ledger)
    print("Erased. The project's own files were not touched.")
    return 0


def _what_is_stored(folder: Path, journal: Journal, ledger: Ledger) -> str:
    changes = requests = replaced_bytes = 0
    if journal.exists:
        with journal.database.read() as sql:
            changes, requests, replaced_bytes = expiry.measure(sql, folder)
    lines = [
        f"Stored about {folder}:",
        f"  {plural(changes, 'change')} that can be undone, with {_megabytes(replaced_bytes)} of content",
        f"  {plural(requests, 'request')}",
        f"  {_megabytes(places.stored_bytes(journal.home, folder))} of file history, with copies of its files",
        f"  {plural(ledger.count_about(folder), 'receipt')}, with the output of commands",
    ]
    return "\n".join(lines)


def _is_confirmed() -> bool:
    try:
        return input("Erase all that, for good? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False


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


def _megabytes(size: int) -> str:
    return f"{size / 1024**2:,.1f} MB"
