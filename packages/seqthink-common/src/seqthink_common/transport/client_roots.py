"""Asks the client which folders are open, for a server that was started without a root."""

import asyncio
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from pydantic import ValidationError

from seqthink_common.files.roots import Roots, could_be_a_project, real_path
from seqthink_common.server.dispatch import Dispatcher

_PATIENCE_SECONDS = 5
_REQUEST_KEY = "roots"

log = logging.getLogger(__name__)


class ClientRoots:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._client_answers = True
        self._turn = asyncio.Lock()  # Calls that wait for the answer keep their order.

    async def adopt(
        self, context: ServerRequestContext[Any, Any], call: types.CallToolRequestParams
    ) -> types.InputRequiredResult | None:
        """On the stateless protocol, returns the question. The client then repeats its call with the answer."""
        async with self._turn:
            capabilities = context.session.client_capabilities
            is_offered = capabilities is not None and capabilities.roots is not None and self._client_answers
            if not is_offered or self._dispatcher.settings.roots.folders or not self._dispatcher.program.uses_roots:
                return None
            answer: object
            if context.session.can_send_request:
                answer = await self._ask(context)
            elif call.input_responses is None:
                return types.InputRequiredResult(input_requests={_REQUEST_KEY: types.ListRootsRequest()})
            else:
                answer = call.input_responses.get(_REQUEST_KEY)
            if isinstance(answer, types.ListRootsResult) and (folders := list(_usable_folders(answer))):
                await self._dispatcher.use_roots(Roots.choose(folders))
            return None

    async def _ask(self, context: ServerRequestContext[Any, Any]) -> types.ListRootsResult | None:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        except (MCPError, TimeoutError, ValidationError) as error:
            log.warning("The client did not list its roots: %r", error)
            self._client_answers = False
            return None


def _usable_folders(answer: types.ListRootsResult) -> Iterator[Path]:
    """A client with no project open may offer the home folder, which is no better than a working directory there."""
    from urllib.request import url2pathname

    for root in answer.roots:
        address = urlsplit(str(root.uri))
        if address.scheme == "file" and address.netloc in ("", "localhost"):
            folder = real_path(url2pathname(address.path))
            if folder.is_dir() and could_be_a_project(folder):
                yield folder
