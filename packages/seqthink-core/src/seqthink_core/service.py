"""Everything that core offers a client."""

from dataclasses import replace
from typing import Any

from seqthink_common.cli.settings import Settings
from seqthink_common.server.service import Service, Tool
from seqthink_core.settings import PROFILE, store_path
from seqthink_core.tools.call_queue import CallQueue
from seqthink_core.tools.history import history_tools
from seqthink_core.tools.prompts import instructions, prompts
from seqthink_core.tools.recall import APP, recall_tools, session_resources
from seqthink_core.tools.thinking import thinking_tools


def build_service(settings: Settings) -> Service:
    profile = settings[PROFILE]
    snake_case = profile == "tools"
    queue = CallQueue(settings)
    tools: list[Tool[Any]] = [*thinking_tools(settings, queue)]
    listed_name = next(tool.name for tool in tools if tool.listed)
    for tool in [*history_tools(queue, snake_case=snake_case), *recall_tools(queue)]:
        is_listed = tool.listed and profile != "minimal"
        tools.append(replace(tool, listed=is_listed, snake_case=snake_case))
    return Service(
        tools=tools,
        instructions=instructions(listed_name, profile),
        prompts=prompts(listed_name, profile),
        resources=[APP],
        resource_families=[session_resources(queue.context)],
        close=queue.close,
        uses_disk=store_path(settings) is not None,
    )
