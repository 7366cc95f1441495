"""Asks any stdio MCP server for its tools."""

import asyncio
import logging
import os
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any, TextIO, cast

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from pydantic import ValidationError

from seqthink_common.errors import SeqthinkError, SettingError
from seqthink_common.text import one_line

_LONGEST_QUOTE = 200
_PATIENCE_SECONDS = 120
"""Long enough for npx or uvx to download the server first."""


class NoAnswer(SeqthinkError):
    """A server gave no list of tools. The message completes the sentence "The server ...", and has no full stop."""


@dataclass(frozen=True)
class Answer:
    version: str
    tools: Sequence[Mapping[str, Any]]
    seconds: float


def list_tools(command: Sequence[str]) -> dict[str, str]:
    """Start the server that `command` runs, and give each of its tools' descriptions by name. Raises SettingError."""
    try:
        answer = greet(command, os.environ, os.curdir, sys.stderr, _PATIENCE_SECONDS)
    except NoAnswer as error:
        raise SettingError(
            f"{command[0]} did not list its tools (it {error}). Check that it starts an MCP server."
        ) from error
    return {tool["name"]: tool.get("description") or "" for tool in answer.tools}


def greet(command: Sequence[str], environment: Mapping[str, str], folder: str, log: IO[str], seconds: float) -> Answer:
    """Starts a server, lists its tools and ends it. Raises NoAnswer."""
    server = StdioServerParameters(command=command[0], args=list(command[1:]), env=dict(environment), cwd=folder)
    stray_lines: list[str] = []
    logging.getLogger("mcp.client.stdio").setLevel(logging.CRITICAL)  # It logs a traceback for each stray line.
    try:
        return asyncio.run(asyncio.wait_for(_greet(server, cast(TextIO, log), stray_lines), seconds))
    except Exception as error:  # Whatever the other program does wrong comes out here.
        if stray_lines:
            raise NoAnswer(f"answered with something else: {one_line(stray_lines[0], _LONGEST_QUOTE)}") from error
        raise NoAnswer(_describe(error, command[0], seconds)) from error


def _describe(cause: BaseException, program: str, seconds: float) -> str:
    while isinstance(cause, BaseExceptionGroup):
        cause = cause.exceptions[0]
    if isinstance(cause, TimeoutError):
        return f"did not answer within {seconds} seconds"
    if isinstance(cause, OSError):
        return f"cannot be started ({cause.strerror}: {cause.filename or program})"
    return f"ended without answering ({one_line(str(cause), _LONGEST_QUOTE)})"


async def _greet(server: StdioServerParameters, log: TextIO, stray_lines: list[str]) -> Answer:
    async def note(message: object) -> None:
        if isinstance(message, ValidationError):
            stray_lines.append(str(message.errors()[0]["input"]))

    started = time.perf_counter()
    tools: list[Mapping[str, Any]] = []
    cursor = None
    async with Client(stdio_client(server, errlog=log), message_handler=note) as client:
        while True:
            page = await client.list_tools(cursor=cursor)
            tools += [tool.model_dump(by_alias=True) for tool in page.tools]
            cursor = page.next_cursor
            if not cursor:
                version = client.server_info.version if client.server_info else "unknown"
                return Answer(version, tools, time.perf_counter() - started)
