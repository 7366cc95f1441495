"""Reads text files as people really save them."""

import codecs
from dataclasses import dataclass

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # Before UTF-16, whose mark is a prefix of this one.
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


@dataclass(frozen=True)
class Encoding:
    codec: str
    bom: bytes = b""


def detect_encoding(data: bytes) -> Encoding | None:
    """The encoding of a file's bytes, or None when they are not text."""
    for bom, codec in _BOMS:
        if data.startswith(bom):
            return Encoding(codec, bom)
    if b"\0" in data[:8192]:
        return None
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        guess = from_bytes(data).best()
        return Encoding(guess.encoding if guess else "latin-1")
    return Encoding("utf-8")


def decode_text(data: bytes) -> str | None:
    """A file's text without its byte order mark, or None when it is not text."""
    encoding = detect_encoding(data)
    return None if encoding is None else data[len(encoding.bom) :].decode(encoding.codec, errors="replace")
