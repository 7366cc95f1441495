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
    """Gives a server without a root the folders that its client has open."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._client_answers = True
        self._turn = asyncio.Lock()  # Calls that wait for the answer keep their order.

    async def adopt(
        self, context: ServerRequestContext[Any, Any], call: types.CallToolRequestParams
    ) -> types.InputRequiredResult | None:
        """Take the client's folders as the roots before `call` runs, if the server needs some.

        On the stateless protocol a server cannot ask, so this returns the question, to be sent as the call's result.
        The client then repeats its call with the answer.
        """
        async with self._turn:
            if not self._needs_roots() or not self._offers_roots(context):
                return None
            answer: object
            if context.session.can_send_request:
                answer = await self._ask(context)
            elif call.input_responses is None:
                return types.InputRequiredResult(input_requests={_REQUEST_KEY: types.ListRootsRequest()})
            else:
                answer = call.input_responses.get(_REQUEST_KEY)
            if isinstance(answer, types.ListRootsResult):
                folders = list(_usable_folders(answer))
                if folders:
                    await self._dispatcher.use_roots(Roots.choose(folders))
            return None

    def _needs_roots(self) -> bool:
        return self._dispatcher.program.uses_roots and not self._dispatcher.settings.roots.folders

    def _offers_roots(self, context: ServerRequestContext[Any, Any]) -> bool:
        capabilities = context.session.client_capabilities
        return self._client_answers and capabilities is not None and capabilities.roots is not None

    async def _ask(self, context: ServerRequestContext[Any, Any]) -> types.ListRootsResult | None:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        except (MCPError, TimeoutError, ValidationError) as error:
            log.warning("The client did not list its roots: %r", error)
            self._client_answers = False
            return None


def _usable_folders(answer: types.ListRootsResult) -> Iterator[Path]:
    """The local project folders in an answer.

    A client with no project open may offer the home folder, which is none.
    """
    from urllib.request import url2pathname

    for root in answer.roots:
        address = urlsplit(str(root.uri))
        if address.scheme == "file" and address.netloc in ("", "localhost"):
            folder = real_path(url2pathname(address.path))
            if folder.is_dir() and could_be_a_project(folder):
                yield folder
