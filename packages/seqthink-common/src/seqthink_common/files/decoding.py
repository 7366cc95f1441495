"""Reads text files as people really save them. A byte order mark or valid UTF-8 decides; else chardet guesses.

A guess can be wrong, above all when a file has few characters beyond ASCII. So it comes with its rivals, and whoever
writes to the file checks that they would all write the same bytes.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # Before UTF-16, whose mark is a prefix of this one.
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# chardet names the widest extension, whose extra characters the file's other readers may not know.
_BASE_CODECS = {"euc_jis_2004": "euc_jp", "big5hkscs": "cp950", "shift_jis_2004": "cp932", "iso8859-1": "latin-1"}
_RIVAL_SHARE = 0.5
"""An encoding is likely too when it has this share of the guess's confidence."""
_HEAD_BYTES = 8192
_DECLARATION_BYTES = 1024
_BLOCK_BYTES = 256 * 1024

Bytes = bytes | bytearray


@dataclass(frozen=True)
class Encoding:
    codec: str
    bom: bytes = b""
    is_guess: bool = field(default=False, compare=False)
    rivals: tuple[str, ...] = field(default=(), compare=False)
    """Other codecs that fit the bytes about as well as the guess."""


def marked_encoding(data: Bytes) -> Encoding | None:
    """The encoding that a byte order mark at the start of the data names."""
    for bom, codec in _BOMS:
        if data.startswith(bom):
            return Encoding(codec, bom)
    return None


def detect_encoding(data: Bytes) -> Encoding | None:
    """The encoding of a file's bytes, or of their start. None when they are not text."""
    marked = marked_encoding(data)
    if marked:
        return marked
    if data.startswith(b"%PDF-"):  # Its first pages can be all ASCII, but any change of length breaks its index.
        return None
    if b"\0" in data[:_HEAD_BYTES]:
        codec = next(iter(_confidences(data[:_HEAD_BYTES])), "")
        return Encoding(codec, is_guess=True) if codec.startswith(("utf-16", "utf-32")) else None
    if data.isascii():
        return Encoding("utf-8")

    # chardet rules UTF-8 out for one bad byte, as a log may have. An edit would then mix two encodings in the file.
    valid, invalid = _count_utf8(data)
    if valid and valid >= 3 * invalid:
        return Encoding("utf-8")
    guess = _guess(data)
    if guess and valid >= max(invalid, 1):  # Short text in another encoding can be that valid by chance.
        return Encoding("utf-8", is_guess=True, rivals=(guess.codec, *guess.rivals))
    return guess


def decode_text(data: bytes) -> str | None:
    """A file's text without its byte order mark, or None when it is not text."""
    encoding = detect_encoding(data)
    if encoding is None:
        return None
    return data[len(encoding.bom) :].decode(encoding.codec, errors="replace")


def declared_codec(data: Bytes) -> str | None:
    """The code page that a `coding:` comment, an XML declaration or a meta tag names."""
    head = data[:_DECLARATION_BYTES].decode("ascii", "ignore").lstrip()
    if not head.startswith(("#", "<")):  # Elsewhere it is only mentioned, as in a template.
        return None
    codec = next(iter(_confidences(head.encode(), with_rare=True)), "ascii")
    is_code_page = not codec.startswith(("ascii", "utf", "hz", "iso2022"))
    return codec if is_code_page else None


def decoded_blocks(data: Bytes, codec: str, errors: str) -> Iterator[str]:
    """The text in pieces, so that a large file is never all decoded at once. A cut last character is left out."""
    decoder = codecs.getincrementaldecoder(codec)(errors)
    for start in range(0, len(data), _BLOCK_BYTES):
        yield decoder.decode(bytes(data[start : start + _BLOCK_BYTES]))


def _count_utf8(data: Bytes) -> tuple[int, int]:
    """How many characters beyond ASCII are valid UTF-8, and how many bytes are not."""
    valid = invalid = 0
    for text in decoded_blocks(data, "utf-8", "surrogateescape"):
        if text.isascii():
            continue
        valid_with_ascii = len(text.encode("utf-8", "ignore").decode())
        valid += valid_with_ascii - len(text.encode("ascii", "ignore"))
        invalid += len(text) - valid_with_ascii
    return valid, invalid


def _guess(data: Bytes) -> Encoding | None:
    """chardet's first choice. Its rivals are those that come close, and any rare encoding that does better."""
    likely = _confidences(data, with_rare=declared_codec(data) is not None)
    if not likely:
        return None
    best, *others = likely
    rivals = [codec for codec in others if likely[codec] >= likely[best] * _RIVAL_SHARE]
    for codec, confidence in _confidences(data, with_rare=True).items():
        if confidence > likely[best] and codec not in likely:
            rivals.append(codec)
    # Latin-1 is the part of cp1252 that is safe to write, when nothing shows which of the two a file is.
    if best == "cp1252" and not re.search(rb"[\x80-\x9f]", data):
        best = "latin-1"
    return Encoding(best, is_guess=True, rivals=tuple(rivals))


def _confidences(data: Bytes, *, with_rare: bool = False) -> dict[str, float]:
    """chardet's ranking, the likeliest codec first. Empty for binary data. Those of DOS and old Macs count as rare."""
    import chardet

    eras = chardet.EncodingEra
    guesses = chardet.detect_all(
        data,
        encoding_era=eras.ALL if with_rare else eras.MODERN_WEB | eras.LEGACY_ISO,
        max_bytes=max(len(data), 1),
        ignore_threshold=True,
        compat_names=False,
        prefer_superset=not data.isascii(),
    )
    confidences: dict[str, float] = {}
    for guess in guesses:
        name = guess["encoding"]
        if name:
            confidences.setdefault(_BASE_CODECS.get(name, name), guess["confidence"])
    return confidences
