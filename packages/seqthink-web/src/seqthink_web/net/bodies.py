"""Reads a body under a cap. httpx would inflate each chunk whole, however large that makes it."""

import asyncio
import zlib

import httpx

from seqthink_common.errors import ToolError

LARGEST_BODY = 20 * 1024 * 1024
ACCEPTED_ENCODINGS = "gzip, deflate"

_TOO_LARGE = "is over the limit of 20 MB. fetch can ask for a part of it, with a Range header"
_GZIP_MAGIC = b"\x1f\x8b"
_MOST_ENCODINGS = 3
_STEP_BYTES = 4096
_GZIP_OR_ZLIB_HEADER = zlib.MAX_WBITS | 32
_NO_HEADER = -zlib.MAX_WBITS


async def read_body(response: httpx.Response) -> bytes:
    """A response's body, decompressed. Raises ToolError."""
    received = bytearray()
    async for chunk in response.aiter_raw():
        received += chunk
        if len(received) > LARGEST_BODY:
            raise _unreadable(response, _TOO_LARGE)
    body = bytes(received)
    if not body:
        return body
    encodings = response.headers.get_list("content-encoding", split_commas=True)
    # Other words, such as "utf-8" or "none", are a server's mistake and mean no encoding.
    for encoding in map(str.lower, reversed(encodings[-_MOST_ENCODINGS:])):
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
    """Decompress gzip or deflate, and stop one byte over the cap. Raises zlib.error."""
    # "deflate" ought to have a zlib header, and from some servers has none.
    has_header = data.startswith(_GZIP_MAGIC) or _has_zlib_header(data)
    window = _GZIP_OR_ZLIB_HEADER if has_header else _NO_HEADER
    inflater = zlib.decompressobj(window)
    output = bytearray()
    position = 0
    # Small steps, because what follows a gzip member is copied, and a body may have a million members.
    while len(output) <= LARGEST_BODY:
        step = data[position : position + _STEP_BYTES]
        if not step:
            raise zlib.error("it ends too soon")
        output += inflater.decompress(step, LARGEST_BODY + 1 - len(output))
        position += len(step) - len(inflater.unused_data)
        if inflater.eof:
            if not data.startswith(_GZIP_MAGIC, position):
                break
            inflater = zlib.decompressobj(window)
    return bytes(output)


def _has_zlib_header(data: bytes) -> bool:
    """By RFC 1950, the low four bits of the first byte are 8, and the first two bytes are a multiple of 31."""
    return bool(data) and data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
