"""Opens the stores for the few events that need an answer."""

import contextlib
import io
import time
from collections.abc import Iterator
from pathlib import Path

from seqthink_common.cli.main import parse_settings
from seqthink_common.hooks.events import Event
from seqthink_common.hooks.serving import HookArguments
from seqthink_core.activity.native import roots_of_chat
from seqthink_core.context import Context
from seqthink_core.records import Session
from seqthink_core.settings import SETTINGS


@contextlib.contextmanager
def open_context(event: Event, arguments: HookArguments) -> Iterator[Context]:
    """The context of the event's project, with every note of the inbox taken in."""
    with contextlib.redirect_stderr(io.StringIO()):
        settings = parse_settings(SETTINGS, arguments.words)
    with contextlib.closing(Context(settings)) as context:
        context.tracker.import_events()
        with context.store.read() as sessions:
            settings.roots = roots_of_chat(sessions, event.chat, Path(event.project))
    with contextlib.closing(Context(settings)) as context:
        yield context


def hooked_session(context: Context, chat: str) -> Session:
    """The chat's session, which is made if need be."""
    with context.store.write() as sessions:
        return sessions.of_hooked_chat(chat, time.time())
