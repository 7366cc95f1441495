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
    if event.kind is Kind.START:
        return _answer_start(event, arguments)
    if event.kind is Kind.STOP:
        return _answer_stop(event, arguments, state)
    return None


def _answer_start(event: Event, arguments: HookArguments) -> Reply:
    from seqthink_core.hooks import forks, opening, start

    with opening.open_context(event, arguments) as context:
        forks.follow_fork(context, event)
        return start.answer(context, event)


def _answer_stop(event: Event, arguments: HookArguments, state: int | None) -> Reply | None:
    """`state` is that of the event's tree, if this hook has looked at it."""
    from seqthink_core.hooks import forks, opening, stop

    with opening.open_context(event, arguments) as context:
        forks.follow_fork(context, event)
        if state is not None:
            context.tracker.assume_current(event.root, state)
        return stop.answer(context, opening.hooked_session(context, event.chat), event.text, event.is_retry)
