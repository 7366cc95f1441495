"""Reads text files as people really save them."""

import codecs
import re
import unicodedata
from dataclasses import dataclass

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # Before UTF-16, whose mark is a prefix of this one.
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_WIDE_CODECS = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_ALWAYS_READ = ("utf-8", "latin-1")
_HEAD_BYTES = 8192
_PLAIN_BYTES = bytes(range(32, 127)) + b"\t\n\r\f\0"
_CONTROL = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")


@dataclass(frozen=True)
class Encoding:
    codec: str
    bom: bytes = b""


def detect_encoding(data: bytes, *, partial: bool = False) -> Encoding | None:
    """The encoding of a file's bytes, or None when they are not text. `partial` data may end inside a character."""
    for bom, codec in _BOMS:
        if data.startswith(bom):
            return Encoding(codec, bom)
    if data.startswith(b"%PDF-"):  # Its first pages can be all ASCII, but any change of length breaks its index.
        return None
    if b"\0" in data[:_HEAD_BYTES]:
        wide = _wide_codec(data[:_HEAD_BYTES], partial or len(data) > _HEAD_BYTES)
        return Encoding(wide) if wide else None
    if data.isascii() or _decoded(data, "utf-8", partial) is not None:
        return Encoding("utf-8")
    head = data[:_HEAD_BYTES].decode("latin-1")
    if len(_CONTROL.findall(head)) > max(len(head) // 50, 1):
        return None
    from seqthink_common.files.code_pages import likely_codecs

    return Encoding(
        next(codec for codec in likely_codecs(data) if codec in _ALWAYS_READ or _decoded(data, codec, partial))
    )


def decode_text(data: bytes) -> str | None:
    """A file's text without its byte order mark, or None when it is not text."""
    encoding = detect_encoding(data)
    return None if encoding is None else data[len(encoding.bom) :].decode(encoding.codec, errors="replace")


def _decoded(data: bytes, codec: str, partial: bool) -> str | None:
    try:
        return codecs.getincrementaldecoder(codec)().decode(data, final=not partial)
    except UnicodeError:
        return None


def _wide_codec(head: bytes, partial: bool) -> str | None:
    """UTF-16 or UTF-32 without a mark. Read the wrong way round, its ASCII turns into Chinese characters."""
    readings = {codec: text for codec in _WIDE_CODECS if (text := _decoded(head, codec, partial))}
    shares = {
        codec: len(text.encode("latin-1", "ignore")) / len(text)
        for codec, text in readings.items()
        if not _CONTROL.search(text) and not any(unicodedata.category(one) in ("Cn", "Co") for one in set(text))
    }
    if not shares:
        return None
    best = max(shares, key=shares.__getitem__)
    # Text in other scripts still has spaces or line breaks. So has ASCII with a stray NUL, but nothing else besides.
    is_other_script = re.search("[ \n]", readings[best]) and head.translate(None, _PLAIN_BYTES)
    return best if (shares[best] > 0.7 and len(readings[best]) > 1) or is_other_script else None
