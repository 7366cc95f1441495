"""Reads a body under a cap. httpx would inflate each chunk whole, however large that makes it."""

import asyncio
import zlib

import httpx

from seqthink_common.errors import ToolError

LARGEST_BODY = 20 * 1024 * 1024
ACCEPTED_ENCODINGS = "gzip, deflate"

_TOO_LARGE = "is over the limit of 20 MB. fetch can ask for a part of it, with a Range header"
_GZIP_MAGIC = b"\x1f\x8b"


async def read_body(response: httpx.Response) -> bytes:
    """Raises ToolError."""
    received = bytearray()
    async for chunk in response.aiter_raw():
        received += chunk
        if len(received) > LARGEST_BODY:
            raise _unreadable(response, _TOO_LARGE)
    body = bytes(received)
    encodings = response.headers.get_list("content-encoding", split_commas=True) if body else []
    # Other words, such as "utf-8" or "none", are a server's mistake and mean no encoding.
    for encoding in map(str.lower, reversed(encodings[-3:])):
        if encoding in ("br", "zstd", "compress"):
            raise _unreadable(response, f"is compressed with {encoding}. Only gzip and deflate can be read")
        if encoding in ("gzip", "x-gzip", "deflate"):
            try:
                body = await asyncio.to_thread(_inflate, body)
            except zlib.error as error:
                raise _unreadable(response, f"is not valid {encoding}: {error}") from error
        if len(body) > LARGEST_BODY:
            raise _unreadable(response, _TOO_LARGE)
    return body


def _unreadable(response: httpx.Response, reason: str) -> ToolError:
    return ToolError(f"The server answered HTTP {response.status_code}, but its body {reason}.")


def _inflate(data: bytes) -> bytes:
    """At most one byte over the cap."""
    # "deflate" ought to have a zlib header, and from some servers has none.
    has_header = data.startswith(_GZIP_MAGIC) or (int.from_bytes(data[:2]) % 31 == 0 and data[:1] and data[0] & 15 == 8)
    window = zlib.MAX_WBITS | 32 if has_header else -zlib.MAX_WBITS
    output, position = bytearray(), 0
    inflater = zlib.decompressobj(window)
    # Small steps, because what follows a gzip member is copied, and a body may have a million members.
    while len(output) <= LARGEST_BODY:
        if not (step := data[position : position + 4096]):
            raise zlib.error("it ends too soon")
        output += inflater.decompress(step, LARGEST_BODY + 1 - len(output))
        position += len(step) - len(inflater.unused_data)
        if inflater.eof:
            if not data.startswith(_GZIP_MAGIC, position):
                break
            inflater = zlib.decompressobj(window)
    return bytes(output)
