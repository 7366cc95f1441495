"""Prepares the bytes of a request for the SDK's parser: bounds their size, and mends what the parser would refuse."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pydantic_core

_KEPT_OF_EACH_END = 4096

_ID = rb'-?\d{1,18}|"(?:[^"\\]|\\.)*"'
_SHORT_FIELD = rb',\s*"\w+"\s*:\s*"[^"\\]*"\s*'  # Such as "jsonrpc": "2.0".
_ID_AT_END = re.compile(rb'[,{]\s*"id"\s*:\s*(%b)\s*(?:%b)*\}\s*\Z' % (_ID, _SHORT_FIELD))

_SURROGATE_ESCAPE = re.compile(rb"\\ud[89a-f]", re.IGNORECASE)
# An escaped backslash and a whole pair are matched only to step over them.
_ESCAPED_BACKSLASH = rb"\\\\"
_SURROGATE_PAIR = rb"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}"
_LONE_SURROGATE = rb"(?P<lone>\\ud[89a-f][0-9a-f]{2})"
_ESCAPES = re.compile(b"|".join([_ESCAPED_BACKSLASH, _SURROGATE_PAIR, _LONE_SURROGATE]), re.IGNORECASE)


def without_lone_surrogates(request: bytes) -> bytes:
    """Turn each escaped half of an emoji into U+FFFD. JavaScript clients send one when they cut a string."""
    if not _SURROGATE_ESCAPE.search(request):
        return request
    return _ESCAPES.sub(lambda match: rb"\ufffd" if match["lone"] else match[0], request)


@dataclass(frozen=True)
class OversizedRequest:
    size: int
    id: int | str | None


class LineSplitter:
    """Cuts a stream into lines. Of a line over the limit it keeps only the two ends, where clients put the id."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._line = bytearray()
        self._size = 0

    def feed(self, chunk: bytes) -> Iterator[bytes | OversizedRequest]:
        *ends_of_lines, rest = chunk.split(b"\n")
        for piece in ends_of_lines:
            self._add(piece)
            yield self._take()
        self._add(rest)

    def finish(self) -> Iterator[bytes | OversizedRequest]:
        """The last line, if the stream ended without a line break."""
        if self._size:
            yield self._take()

    def _add(self, piece: bytes) -> None:
        self._line += piece
        self._size += len(piece)
        if self._size > self._limit:
            del self._line[_KEPT_OF_EACH_END:-_KEPT_OF_EACH_END]

    def _take(self) -> bytes | OversizedRequest:
        line, size = bytes(self._line), self._size
        self._line, self._size = bytearray(), 0
        if size <= self._limit:
            return line
        return OversizedRequest(size, _request_id(line[:_KEPT_OF_EACH_END], line[-_KEPT_OF_EACH_END:]))


def _request_id(start: bytes, end: bytes) -> int | str | None:
    """The id of a request of which only the two ends are known.

    >>> _request_id(b'{"id": 7, "params": {"te', b'xt"}}'), _request_id(b'{"params": {"te', b'xt"}, "id": "a"}')
    (7, 'a')
    """
    request_id = None
    at_end = _ID_AT_END.search(end)
    with contextlib.suppress(ValueError):
        if at_end:
            request_id = pydantic_core.from_json(at_end[1])
        else:
            fields = pydantic_core.from_json(without_lone_surrogates(start), allow_partial=True)
            if isinstance(fields, dict):
                request_id = fields.get("id")
    if type(request_id) not in (int, str):
        return None
    return request_id


def without_abandoned_probe(first_lines: Sequence[bytes | OversizedRequest]) -> Sequence[bytes | OversizedRequest]:
    """The lines that were waiting when the server started, less a `server/discover` that the client has given up on.

    A client that gets no quick answer to that probe sends `initialize` instead. The SDK would still answer the probe
    and then refuse `initialize`, and Copilot CLI would go without the server for the whole chat.
    """
    methods = [_method_of(line) for line in first_lines]
    if methods[:1] == ["server/discover"] and "initialize" in methods:
        return first_lines[methods.index("initialize") :]
    return first_lines


def _method_of(line: bytes | OversizedRequest) -> object:
    if isinstance(line, OversizedRequest):
        return None
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return message.get("method") if isinstance(message, dict) else None
