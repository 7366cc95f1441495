"""Core's own lines of `doctor`."""

import contextlib
from collections.abc import Iterator

from seqthink_common.cli.program import Finding
from seqthink_common.cli.settings import Settings
from seqthink_common.errors import SettingError, StoreError
from seqthink_common.text import plural
from seqthink_core.context import Context
from seqthink_core.settings import THOUGHTS_STORAGE_PATH, store_path
from seqthink_core.transfer import importing


def diagnose(settings: Settings) -> Iterator[Finding]:
    with contextlib.closing(Context(settings)) as context:
        path = store_path(settings)
        try:
            with context.store.write() as sessions:
                count = plural(len(sessions.latest()), "session")
            yield Finding(
                "thoughts", f"{path}, with {count} of this project" if path else "in memory, until the server ends"
            )
        except StoreError as error:
            cause, _, fix = str(error).rpartition(". ")
            yield Finding("thoughts", cause, fix)
        if (history := settings[THOUGHTS_STORAGE_PATH]) and history.exists():
            try:
                importing.parse(context, history, importing.read_file(history))
            except SettingError as error:
                yield Finding("history file", str(error), "Repair the file, or point THOUGHTS_STORAGE_PATH elsewhere.")
