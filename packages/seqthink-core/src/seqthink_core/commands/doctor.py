"""Core's own lines of `doctor`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from seqthink_common.errors import SettingError, StoreError
from seqthink_common.server.program import Finding
from seqthink_common.state.settings import Settings
from seqthink_common.text import plural
from seqthink_core.context import Context
from seqthink_core.settings import THOUGHTS_STORAGE_PATH, store_path
from seqthink_core.transfer import importing


def diagnose(settings: Settings) -> Iterator[Finding]:
    with contextlib.closing(Context(settings)) as context:
        yield _store_finding(context, store_path(settings))
        history_file = settings[THOUGHTS_STORAGE_PATH]
        if history_file and history_file.exists():
            try:
                importing.parse(context, history_file, importing.read_file(history_file))
            except SettingError as error:
                yield Finding("history file", str(error), "Repair the file, or point THOUGHTS_STORAGE_PATH elsewhere.")


def _store_finding(context: Context, path: Path | None) -> Finding:
    try:
        with context.store.write() as sessions:
            count = len(sessions.latest())
    except StoreError as error:
        return Finding("thoughts", "the store cannot be used", str(error))
    if path is None:
        return Finding("thoughts", "in memory, until the server ends")
    return Finding("thoughts", f"{path}, with {plural(count, 'session')} of this project")
