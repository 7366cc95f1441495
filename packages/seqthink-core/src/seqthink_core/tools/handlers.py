"""Connects each tool and resource to the open store."""

from functools import partial

from seqthink_common.state.settings import Settings
from seqthink_core.context import Context
from seqthink_core.settings import THOUGHTS_STORAGE_PATH
from seqthink_core.tools import history, recall
from seqthink_core.tools.thinking import ThinkingTool
from seqthink_core.transfer.mirror import Mirror


class Handlers:
    """One function for each tool, which takes its arguments and the call, and two for the resources."""

    def __init__(self, settings: Settings) -> None:
        self.context = Context(settings)
        history_file = settings[THOUGHTS_STORAGE_PATH]
        self.mirror = Mirror(self.context, history_file) if history_file else None

        thinking = ThinkingTool(settings, self.context, self.mirror)
        self.think = partial(thinking.answer, as_planner=False)
        self.think_and_plan = partial(thinking.answer, as_planner=True)
        self.get_history = partial(history.get_history, self.context)
        self.summarize = partial(history.summarize, self.context)
        self.clear = partial(history.clear, self.context)
        self.resume = partial(recall.resume_thinking, self.context)
        self.search = partial(recall.search_thoughts, self.context)
        self.recent_sessions = partial(recall.recent_sessions, self.context)
        self.read_session = partial(recall.read_session, self.context)

    def close(self) -> None:
        if self.mirror:
            self.mirror.close()
        self.context.close()
