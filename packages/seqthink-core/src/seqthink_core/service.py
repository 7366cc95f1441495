"""Everything that core offers a client."""

from dataclasses import replace
from typing import Any

from seqthink_common.server.service import Service, Tool
from seqthink_common.state.settings import Settings
from seqthink_core.settings import CATALOGS, PROFILE, catalog_folder, store_path
from seqthink_core.tools.call_queue import CallQueue
from seqthink_core.tools.definitions import APP, history_tools, recall_tools, session_resources, thinking_tools
from seqthink_core.tools.prompts import instructions, prompts


def build_service(settings: Settings) -> Service:
    """Raises SettingError when a catalogue that the settings name is not valid."""
    if settings[CATALOGS]:
        from seqthink_core.recommend.catalog import load_catalogs

        load_catalogs(settings[CATALOGS], catalog_folder(settings))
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
        resource_families=[session_resources(queue)],
        close=queue.close,
        uses_disk=store_path(settings) is not None,
    )
