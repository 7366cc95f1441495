"""Hands each event of a hook to the part that deals with it."""

from collections.abc import Sequence

from seqthink_common.hooks.events import Event, Kind, Reply
from seqthink_common.hooks.serving import HookArguments, serve_hook
from seqthink_core.hooks.noting import Noter


def run_hook(words: Sequence[str]) -> int:
    return serve_hook(words, _handle)


def _handle(event: Event, arguments: HookArguments) -> Reply | None:
    if arguments.setting("store").lower() == "memory":
        return None
    state = Noter(event, arguments).note()
    if event.kind not in (Kind.START, Kind.STOP):
        return None

    from seqthink_core.hooks import forks, start, stop
    from seqthink_core.hooks.opening import hooked_session, open_context

    with open_context(event, arguments) as context:
        forks.follow_fork(context, event)
        if event.kind is Kind.START:
            return start.answer(context, event)
        if state is not None:
            context.tracker.assume_current(event.root, state)
        return stop.answer(context, hooked_session(context, event.chat), event.text, event.is_retry)
