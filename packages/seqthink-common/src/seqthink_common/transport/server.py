"""Presents a service as an MCP server. All text that leaves the process passes through here."""

import asyncio
import base64
import json
import os
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from mcp import MCPError, types
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID, client_supports_apps
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from seqthink_common.errors import SeqthinkError
from seqthink_common.server.dispatch import Dispatcher
from seqthink_common.server.replies import DataReply, Reply, TextReply, text_blocks
from seqthink_common.server.service import Call, Connection, Resource, Service
from seqthink_common.text import compact_json, shorten, valid_unicode
from seqthink_common.transport.client_roots import ClientRoots

Context = ServerRequestContext[Any, Any]
T = TypeVar("T")

_LONGEST_ID = 200


def build_server(dispatcher: Dispatcher, connection_of: Callable[[Context], Connection]) -> Server[Any]:
    """The SDK's server for a service. `connection_of` tells which client a request belongs to."""
    handlers = _Handlers(dispatcher, connection_of)
    service = dispatcher.service
    server: Server[Any] = Server(
        dispatcher.program.command,
        version=dispatcher.program.version,
        instructions=service.instructions,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_resource_templates,
        on_read_resource=handlers.read_resource,
    )
    server.middleware.clear()  # The default is telemetry.
    if any(resource.media_type == APP_MIME_TYPE for resource in service.resources):
        server.extensions[EXTENSION_ID] = {}
    return server


class _Handlers:
    def __init__(self, dispatcher: Dispatcher, connection_of: Callable[[Context], Connection]) -> None:
        self._dispatcher = dispatcher
        self._connection_of = connection_of
        self._client_roots = ClientRoots(dispatcher)
        metrics = Resource(
            "seqthink://metrics",
            "metrics",
            "Calls, errors, latency, reply sizes and cache hits by tool",
            "application/json",
            lambda: compact_json(dispatcher.metrics.report()),
        )
        self._resources = {resource.uri: resource for resource in (metrics, *self._service.resources)}

    @property
    def _service(self) -> Service:
        return self._dispatcher.service

    async def list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": _valid(self._service.definitions())})

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        connection = self._connection_of(context)
        if not connection.shares_server:  # One client must not choose the roots of the others.
            question = await self._client_roots.adopt(context, params)
            if question:
                return question
        call = Call(connection, _progress_of(context), client_supports_apps(context))
        meta: Mapping[str, Any] = params.meta or {}
        # Claude Code's variable goes stale after /clear. Its hooks put that right, through the call's id.
        started_for = None if connection.shares_server else os.environ.get("CLAUDE_CODE_SESSION_ID")
        call.chat = _an_id(meta.get("sessionId") or meta.get("threadId") or started_for)
        call.client_call_id = _an_id(meta.get("claudecode/toolUseId") or meta.get("callId"))
        return _result(await self._dispatcher.call(params.name, params.arguments or {}, call))

    async def list_prompts(self, context: Context, params: object) -> types.ListPromptsResult:
        prompts = []
        for prompt in self._service.prompts:
            arguments = []
            for name, description in prompt.arguments.items():
                arguments.append(types.PromptArgument(name=name, description=description, required=False))
            prompts.append(types.Prompt(name=prompt.name, description=prompt.description, arguments=arguments))
        return types.ListPromptsResult(prompts=prompts)

    async def get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        for prompt in self._service.prompts:
            if prompt.name == params.name:
                message = types.PromptMessage(role="user", content=_text(prompt.render(params.arguments or {})))
                return types.GetPromptResult(description=prompt.description, messages=[message])
        raise MCPError(code=types.INVALID_PARAMS, message=f"There is no prompt {shorten(params.name, 80)}.")

    async def list_resources(self, context: Context, params: object) -> types.ListResourcesResult:
        listed = []
        for resource in self._resources.values():
            listed.append(_listing(resource.uri, resource.name, resource.description, resource.media_type))
        for family in self._service.resource_families:
            recent = await _off_the_loop(family.recent)
            for key, description in recent.items():
                listed.append(_listing(family.prefix + key, key, description, family.media_type))
        return types.ListResourcesResult(resources=listed)

    async def list_resource_templates(self, context: Context, params: object) -> types.ListResourceTemplatesResult:
        templates = [
            types.ResourceTemplate(
                uri_template=family.prefix + "{id}",
                name=family.name,
                description=family.description,
                mime_type=family.media_type,
            )
            for family in self._service.resource_families
        ]
        return types.ListResourceTemplatesResult(resource_templates=templates)

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        text, media_type = await _off_the_loop(lambda: self._read(params.uri))
        contents = types.TextResourceContents(uri=params.uri, mime_type=media_type, text=valid_unicode(text))
        return types.ReadResourceResult(contents=[contents])

    def _read(self, uri: str) -> tuple[str, str]:
        """A resource's text and media type."""
        resource = self._resources.get(uri)
        if resource:
            return resource.read(), resource.media_type
        for family in self._service.resource_families:
            if not uri.startswith(family.prefix):
                continue
            text = family.read(uri.removeprefix(family.prefix))
            if text is not None:
                return text, family.media_type
        raise MCPError(code=types.INVALID_PARAMS, message="There is no such resource.", data={"uri": uri})


async def _off_the_loop(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except SeqthinkError as error:
        raise MCPError(code=types.INTERNAL_ERROR, message=valid_unicode(str(error))) from error


def _progress_of(context: Context) -> Callable[[float, float | None, str], Any]:
    return lambda done, total, message: context.session.report_progress(done, total, valid_unicode(message))


def _an_id(value: object) -> str | None:
    """An id that a client sent, if it is usable as one."""
    if not value or not isinstance(value, str):
        return None
    return valid_unicode(value[:_LONGEST_ID])


def _listing(uri: str, name: str, description: str, media_type: str) -> types.Resource:
    return types.Resource(uri=uri, name=name, description=valid_unicode(description), mime_type=media_type)


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=valid_unicode(text))


def _valid(data: object) -> Any:
    """A copy of JSON data in which every string is valid Unicode."""
    return json.loads(valid_unicode(compact_json(data)))


def _result(reply: Reply) -> types.CallToolResult:
    blocks = [_text(block) for block in text_blocks(reply)]
    content: list[types.ContentBlock] = [*blocks]
    extras: dict[str, Any] = {}
    if isinstance(reply, DataReply) and reply.structured:
        extras["structured_content"] = json.loads(blocks[0].text)
    if isinstance(reply, TextReply) and reply.image:
        data, media_type = reply.image
        content[0] = types.ImageContent(type="image", data=base64.b64encode(data).decode(), mime_type=media_type)
    if isinstance(reply, TextReply) and reply.meta:
        extras["_meta"] = _valid(reply.meta)
    return types.CallToolResult(content=content, is_error=reply.is_error, **extras)
