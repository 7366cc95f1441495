"""Asks any stdio MCP server for its tools."""

import asyncio
import os
from collections.abc import Sequence

from mcp import Client, StdioServerParameters

from seqthink_common.errors import SettingError
from seqthink_common.text import one_line

_PATIENCE_SECONDS = 120
"""Long enough for npx or uvx to download the server first."""


def list_tools(command: Sequence[str]) -> dict[str, str]:
    """Each tool's name and description. Raises SettingError."""
    try:
        return asyncio.run(asyncio.wait_for(_list_tools(command), _PATIENCE_SECONDS))
    except Exception as error:  # Whatever the other program does wrong comes out here.
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        reason = one_line(str(cause), 300) or f"no answer within {_PATIENCE_SECONDS} seconds"
        raise SettingError(
            f"{command[0]} did not list its tools ({reason}). Check that it starts an MCP server."
        ) from error


async def _list_tools(command: Sequence[str]) -> dict[str, str]:
    tools: dict[str, str] = {}
    cursor = None
    async with Client(
        StdioServerParameters(command=command[0], args=list(command[1:]), env=dict(os.environ))
    ) as client:
        while True:
            page = await client.list_tools(cursor=cursor)
            tools |= {tool.name: tool.description or "" for tool in page.tools}
            if not (cursor := page.next_cursor):
                return tools
