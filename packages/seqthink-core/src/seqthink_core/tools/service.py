"""Everything that core offers a client."""

from dataclasses import replace

from seqthink_common.service import Service
from seqthink_common.settings import Settings
from seqthink_core.settings import PROFILE, store_path
from seqthink_core.tools.desk import Desk
from seqthink_core.tools.history import history_tools
from seqthink_core.tools.prompts import instructions, prompts
from seqthink_core.tools.recall import APP, recall_tools, session_resources
from seqthink_core.tools.thinking import thinking_tools


def build_service(settings: Settings) -> Service:
    desk, profile = Desk(settings), settings[PROFILE]
    thinking = thinking_tools(settings, desk)
    listed_name = next(tool.name for tool in thinking if tool.listed)
    snake_case = profile == "tools"
    others = [
        replace(tool, listed=tool.listed and profile != "minimal", snake_case=snake_case)
        for tool in (*history_tools(desk, snake_case=snake_case), *recall_tools(desk))
    ]
    return Service(
        tools=[*thinking, *others],
        instructions=instructions(listed_name, profile),
        prompts=prompts(listed_name, profile),
        resources=[APP],
        resource_families=[session_resources(desk.notebook)],
        close=desk.close,
        uses_disk=store_path(settings) is not None,
    )
