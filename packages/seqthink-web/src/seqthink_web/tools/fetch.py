"""The tool that sends any request, and gives the reply as the server sent it."""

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
from seqthink_web.net.messages import Head, Request
from seqthink_web.net.urls import parse_url, without_credentials
from seqthink_web.pages.downloads import Resource
from seqthink_web.pages.resources import Resources
from seqthink_web.tools.notes import LONGEST_ADDRESS, Piece, cache_note

DESCRIPTION = (
    "Send an HTTP request and get the body as the server sent it, with the status and headers in the notes. Use it "
    "for APIs and raw source; use read_webpage for pages. Any status is an answer. To see more of a long reply, "
    "repeat the call with startIndex: the request is not sent again. A GET without headers may come from the cache. "
    "The receipt can be cited as evidence."
)

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_NOT_IN_HEADER_VALUE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SET_BY_US = ("content-length", "transfer-encoding", "connection", "upgrade")
_ABOUT_CONTENT = r"content-(type|length|range|disposition|language|location)|location"
_ABOUT_CACHING = r"etag|last-modified|cache-control"
_ABOUT_PAGING = r"link|x-(total|next|page|per-page).*"
_ABOUT_USE = r"allow|retry-after|www-authenticate|deprecation|sunset|access-control-.*|.*rate-?limit.*|.*request-id"
_USEFUL_HEADER = re.compile("|".join([_ABOUT_CONTENT, _ABOUT_CACHING, _ABOUT_PAGING, _ABOUT_USE]))
_SECRET_HEADER = re.compile(r"cookie|authorization|token|secret|session|api-?key")
_MOST_HEADERS = 30
_LONGEST_VALUE = 200
_LONGEST_LINK = 1_000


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
        """Turn a body back into text, since some clients parse an argument that looks like JSON."""
        return compact_json(body) if isinstance(body, dict | list) else body


def fetch(resources: Resources) -> Tool[Any]:
    async def run(arguments: FetchArguments, call: Call) -> TextReply:
        request = _request(arguments)
        resource = await resources.as_sent(request, call, continues=arguments.start_index > 0)
        call.cache_hit = resource.age is not None
        reply = await asyncio.to_thread(_reply, request, resource, arguments)
        subject = without_credentials(request.url)
        if request.method != "GET":
            subject = f"{request.method} {subject}"
        reply.observed = Observation(subject, f"HTTP {resource.head.status}", is_page=True)
        return reply

    effects = Effects(read_only=False, destructive=True, idempotent=False, open_world=True)
    return Tool("fetch", DESCRIPTION, FetchArguments, run, effects, refuses_unknown_arguments=True)


def _request(arguments: FetchArguments) -> Request:
    """The request that the arguments describe. Raises ToolError."""
    body = None if arguments.body is None else valid_unicode(arguments.body).encode()
    if body and len(body) > LARGEST_BODY:
        raise ToolError("The body is over the limit of 20 MB. Nothing was sent.")
    if body and "method" not in arguments.model_fields_set:
        raise ToolError("A body needs a method, such as POST. Nothing was sent.")
    return Request(parse_url(arguments.url), arguments.method, headers=_checked(arguments.headers), body=body)


def _checked(headers: Mapping[str, str]) -> dict[str, str]:
    """The headers to send. Raises ToolError, which never repeats a value, since that may be a secret."""
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            start = shorten(re.split(r"[:\s]", name)[0], 40)
            raise ToolError(f"The header name that starts {start!r} is not valid: it may have no space or colon.")
        if _NOT_IN_HEADER_VALUE.search(value.strip()):
            raise ToolError(f"The value of {shorten(name, 40)} has a line break or another control character.")
    return {name: valid_unicode(value.strip()) for name, value in headers.items() if name.lower() not in _SET_BY_US}


def _reply(request: Request, resource: Resource, arguments: FetchArguments) -> TextReply:
    head = resource.head
    headers = _header_lines(head, wants_all=request.method == "HEAD")
    notes = [head.status_line, f"url: {shorten(resource.address, LONGEST_ADDRESS)}", *headers]
    notes += warning_about("\n".join(headers), "warning: a header")
    if head.withheld_headers:
        notes.append("The request was redirected to another origin, and its headers were not sent there.")
    piece = Piece.of(resource.document.text, arguments.start_index, arguments.max_length)
    return TextReply(piece.text, [*notes, *resource.document.remarks, *cache_note(resource.age), *piece.notes()])


def _header_lines(head: Head, *, wants_all: bool) -> list[str]:
    """The headers that a caller can use, or with `wants_all` every one that is no secret."""
    lines = []
    for name, value in head.headers.items():
        if _USEFUL_HEADER.fullmatch(name) or (wants_all and not _SECRET_HEADER.search(name)):
            longest = _LONGEST_LINK if name in ("link", "location") else _LONGEST_VALUE
            lines.append(f"{shorten(name, 60)}: {one_line(value, longest)}")
    return lines[:_MOST_HEADERS]
