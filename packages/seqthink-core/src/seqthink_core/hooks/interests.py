"""The events that core's hooks are installed for."""

from seqthink_common.hooks.events import Action, Interests, Kind

INTERESTS: Interests = {
    Kind.START: (),
    Kind.REQUEST: (),
    Kind.BEFORE_TOOL: (Action.COMMAND, Action.EDIT, Action.CORE),
    Kind.AFTER_TOOL: (Action.COMMAND, Action.EDIT, Action.READ, Action.SEQTHINK),
    Kind.BACKGROUND_END: (),
    Kind.STOP: (),
}
