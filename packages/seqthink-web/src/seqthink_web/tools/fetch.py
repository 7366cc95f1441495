"""fetch."""

import asyncio
import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, field_validator

from seqthink_common.errors import ToolError
from seqthink_common.receipts.observation import Observation
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.replies import DEFAULT_LENGTH, MAX_LENGTH, TextReply
from seqthink_common.server.service import Call, Effects, Tool
from seqthink_common.text import compact_json, one_line, shorten, valid_unicode
from seqthink_web.documents.injection import warning_about
from seqthink_web.net.bodies import LARGEST_BODY
from seqthink_web.net.messages import Request
from seqthink_web.net.urls import parse_url, without_credentials
from seqthink_web.pages.resources import Resource, Resources
from seqthink_web.tools.notes import Piece, cache_note

DESCRIPTION = (
    "Send an HTTP request and get the body as the server sent it, with the status and headers in the notes. Use it "
    "for APIs and raw source; use read_webpage for pages. Any status is an answer. To see more of a long reply, "
    "repeat the call with startIndex: the request is not sent again. A GET without headers may come from the cache. "
    "The receipt can be cited as evidence."
)

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_NOT_IN_HEADER_VALUE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SET_BY_US = ("content-length", "transfer-encoding", "connection", "upgrade")
_USEFUL_HEADER = re.compile(
    r"content-(type|length|range|disposition|language|location)|location|link|etag|last-modified|cache-control|allow"
    r"|retry-after|www-authenticate|deprecation|sunset|access-control-.*|.*rate-?limit.*|.*request-id"
    r"|x-(total|next|page|per-page).*"
)
_SECRET_HEADER = re.compile(r"cookie|authorization|token|secret|session|api-?key")
_MOST_HEADERS = 30


class FetchArguments(Arguments):
    url: str = Field(description="An http or https address")
    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] = Field("GET", description="Default GET")
    headers: dict[str, str] = Field({}, description="Header names and their values")
    body: str | None = Field(None, description="Sent as UTF-8. JSON gets its Content-Type by default")
    start_index: int = Field(0, ge=0, description="The character to start at")
    max_length: int = Field(DEFAULT_LENGTH, ge=1, le=MAX_LENGTH, description="In characters; default 20000")

    @field_validator("body", mode="before")
    @classmethod
    def _json_as_text(cls, body: object) -> object:
        """Some clients parse an argument that looks like JSON before they send it."""
        return compact_json(body) if isinstance(body, dict | list) else body


def fetch(resources: Resources) -> Tool[Any]:
    async def run(arguments: FetchArguments, call: Call) -> TextReply:
        request = _request(arguments)
        resource = await resources.as_sent(request, call, continues=arguments.start_index > 0)
        call.cache_hit = resource.age is not None
        reply = await asyncio.to_thread(_reply, request, resource, arguments)
        subject = without_credentials(request.url)
        subject = subject if request.method == "GET" else f"{request.method} {subject}"
        reply.observed = Observation(subject, f"HTTP {resource.head.status}", is_page=True)
        return reply

    effects = Effects(read_only=False, destructive=True, idempotent=False, open_world=True)
    return Tool("fetch", DESCRIPTION, FetchArguments, run, effects, refuses_unknown_arguments=True)


def _request(arguments: FetchArguments) -> Request:
    body = None if arguments.body is None else valid_unicode(arguments.body).encode()
    if body and len(body) > LARGEST_BODY:
        raise ToolError("The body is over the limit of 20 MB. Nothing was sent.")
    if body and "method" not in arguments.model_fields_set:
        raise ToolError("A body needs a method, such as POST. Nothing was sent.")
    return Request(parse_url(arguments.url), arguments.method, headers=_checked(arguments.headers), body=body)


def _checked(headers: Mapping[str, str]) -> dict[str, str]:
    """Errors never repeat a value, which may be a secret."""
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            start = shorten(re.split(r"[:\s]", name)[0], 40)
            raise ToolError(f"The header name that starts {start!r} is not valid: it may have no space or colon.")
        if _NOT_IN_HEADER_VALUE.search(value.strip()):
            raise ToolError(f"The value of {shorten(name, 40)} has a line break or another control character.")
    return {name: valid_unicode(value.strip()) for name, value in headers.items() if name.lower() not in _SET_BY_US}


def _reply(request: Request, resource: Resource, arguments: FetchArguments) -> TextReply:
    head = resource.head
    # HEAD asks for the headers and nothing else, so it gets them all.
    headers = [
        f"{shorten(name, 60)}: {one_line(value, 1000 if name in ('link', 'location') else 200)}"
        for name, value in head.headers.items()
        if _USEFUL_HEADER.fullmatch(name) or (request.method == "HEAD" and not _SECRET_HEADER.search(name))
    ][:_MOST_HEADERS]
    notes = [head.status_line, f"url: {shorten(resource.address, 2000)}", *headers]
    notes += warning_about("\n".join(headers), "warning: a header")
    if head.withheld_headers:
        notes.append("The request was redirected to another origin, and its headers were not sent there.")
    piece = Piece.of(resource.document.text, arguments.start_index, arguments.max_length)
    return TextReply(piece.text, [*notes, *resource.document.remarks, *cache_note(resource.age), *piece.notes()])
