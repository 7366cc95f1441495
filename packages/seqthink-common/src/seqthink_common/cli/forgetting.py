"""What core's and shell's `forget` commands share: saying what will be erased, and asking first."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from seqthink_common.errors import SettingError
from seqthink_common.state.settings import Settings
from seqthink_common.text import inert

ERASED = "Erased. The project's own files were not touched."


def configure_forget(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="do not ask")


def folders_to_forget(settings: Settings) -> Sequence[Path]:
    """The roots. Raises SettingError when there are none."""
    if not settings.roots.folders:
        raise SettingError("This folder is no project, so nothing was erased. Run this in one, or name it with --root.")
    return settings.roots.folders


def print_stored(folder: Path, items: Sequence[str]) -> None:
    print(inert(f"Stored about {folder}:"))
    for item in items:
        print(inert(f"  {item}"))


def is_confirmed(options: argparse.Namespace) -> bool:
    """Asks, unless --yes was given. No answer means no."""
    if options.yes:
        return True
    try:
        answer = input("Erase all that, for good? [y/N] ")
    except EOFError:
        print()
        answer = ""
    if answer.strip().lower() in ("y", "yes"):
        return True
    print("Nothing was erased. --yes erases without asking.")
    return False


def megabytes(size: int) -> str:
    return f"{size / 1024**2:,.1f} MB"
