"""What `doctor` finds out from inside a server's own process."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from seqthink_common.errors import SeqthinkError, StoreError
from seqthink_common.files.roots import HOW_TO_SET_A_ROOT
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.server.program import Finding, Program
from seqthink_common.state.settings import RECEIPTS, ROOTS, Settings

_LEAST_FREE_BYTES = 50 * 1024 * 1024
_MOVE_STATE = "or set SEQTHINK_HOME to another folder."


def inspect(program: Program, settings: Settings, *, needs_root: bool) -> Iterator[Finding]:
    yield from _roots(settings, needs_root)
    yield _storage(settings.home.data)
    yield _receipts(settings)
    try:
        yield from program.diagnose(settings)
    except SeqthinkError as error:
        yield Finding(program.name, "its own checks failed", str(error))


def _roots(settings: Settings, needed: bool) -> Iterator[Finding]:
    if not settings.roots.folders and needed:
        yield Finding("roots", f"none, since it starts in {os.getcwd()}, which is no project", HOW_TO_SET_A_ROOT)
    elif not settings.roots.folders:
        yield Finding("roots", "none; its tools need none")
    for folder in settings.roots.folders:
        if not os.access(folder, os.R_OK | os.X_OK):
            yield Finding("roots", f"{folder} cannot be read", "Check its permissions, or give another --root.")
        elif settings[ROOTS]:
            yield Finding("roots", str(folder))
        else:
            yield Finding("roots", f"{folder} (the working directory)")


def _storage(folder: Path) -> Finding:
    existing = folder  # Nothing may have been stored yet.
    while not os.path.exists(existing) and existing != existing.parent:
        existing = existing.parent
    try:
        tempfile.TemporaryFile(dir=existing).close()
        free = shutil.disk_usage(existing).free
    except OSError as error:
        fix = f"Make {existing} writable, {_MOVE_STATE}"
        return Finding("storage", f"{folder} cannot be written ({error.strerror})", fix)
    detail = f"{folder} ({free / 1e9:,.2f} GB free)"
    if free < _LEAST_FREE_BYTES:
        return Finding("storage", detail, f"Free some space, {_MOVE_STATE}")
    return Finding("storage", detail)


def _receipts(settings: Settings) -> Finding:
    if settings[RECEIPTS] == "on":
        try:
            with contextlib.closing(Ledger(settings.home)) as ledger:
                ledger.find("")
        except StoreError as error:
            return Finding("receipts", "none can be issued or checked", str(error))
    return Finding("receipts", settings[RECEIPTS])
