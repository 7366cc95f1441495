"""Everything that core offers a client."""

from dataclasses import replace

from seqthink_common.cli.settings import Settings
from seqthink_common.server.service import Service
from seqthink_core.settings import PROFILE, store_path
from seqthink_core.tools.call_queue import CallQueue
from seqthink_core.tools.history import history_tools
from seqthink_core.tools.prompts import instructions, prompts
from seqthink_core.tools.recall import APP, recall_tools, session_resources
from seqthink_core.tools.thinking import thinking_tools


def build_service(settings: Settings) -> Service:
    queue, profile = CallQueue(settings), settings[PROFILE]
    thinking = thinking_tools(settings, queue)
    listed_name = next(tool.name for tool in thinking if tool.listed)
    snake_case = profile == "tools"
    others = [
        replace(tool, listed=tool.listed and profile != "minimal", snake_case=snake_case)
        for tool in (*history_tools(queue, snake_case=snake_case), *recall_tools(queue))
    ]
    return Service(
        tools=[*thinking, *others],
        instructions=instructions(listed_name, profile),
        prompts=prompts(listed_name, profile),
        resources=[APP],
        resource_families=[session_resources(queue.context)],
        close=queue.close,
        uses_disk=store_path(settings) is not None,
    )
