"""Reads text files as people really save them. A byte order mark or valid UTF-8 decides; else chardet guesses."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # Before UTF-16, whose mark is a prefix of this one.
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# A word or two tell chardet little, so how common an encoding is counts too. The Western one is the commonest.
_COMMON = ("cp1250", "cp1252", "cp1254", "cp1257", "iso8859-2", "cp932", "euc_jp", "gb18030", "cp950", "cp949")
_OTHER_ALPHABETS = ("cp1251", "koi8-r", "cp866", "cp1253", "cp1255", "cp1256", "cp874")
_RARE_WEIGHT = 0.3
_WESTERN_WEIGHT, _WESTERN_BONUS = 1.25, 0.012
# chardet names the widest extension, whose extra characters the file's other readers may not know.
_BASE_CODECS = {"euc_jis_2004": "euc_jp", "big5hkscs": "cp950", "shift_jis_2004": "cp932", "iso8859-1": "latin-1"}
_HEAD_BYTES = 8192
_BLOCK_BYTES = 256 * 1024
# It ends before a byte below "0", which is never part of a longer character.
_FOREIGN_STRETCH = re.compile(rb"[\x80-\xff][^\n]{0,200}[0-\xff]{0,2000}")

Bytes = bytes | bytearray


@dataclass(frozen=True)
class Encoding:
    codec: str
    bom: bytes = b""
    is_guess: bool = field(default=False, compare=False)
    rivals: tuple[str, ...] = field(default=(), compare=False)
    """Other codecs that fit the bytes about as well as the guess."""


def marked_encoding(data: Bytes) -> Encoding | None:
    """What a byte order mark says."""
    return next((Encoding(codec, bom) for bom, codec in _BOMS if data.startswith(bom)), None)


def detect_encoding(data: Bytes) -> Encoding | None:
    """The encoding of a file's bytes, or of their start. None when they are not text."""
    if marked := marked_encoding(data):
        return marked
    if data.startswith(b"%PDF-"):  # Its first pages can be all ASCII, but any change of length breaks its index.
        return None
    if b"\0" in data[:_HEAD_BYTES]:
        wide = _confidences(data[:_HEAD_BYTES])
        return next((Encoding(codec, is_guess=True) for codec in wide if codec.startswith(("utf-16", "utf-32"))), None)
    valid, invalid = _utf8_counts(data)
    if data.isascii() or (valid and valid >= 3 * invalid):  # A log with one bad byte is still UTF-8.
        return Encoding("utf-8")
    guess = _guess(data)
    if guess and valid >= max(invalid, 1):  # Short text in another encoding can be that valid by chance.
        return Encoding("utf-8", is_guess=True, rivals=(guess.codec, *guess.rivals))
    return guess


def decode_text(data: bytes) -> str | None:
    """A file's text without its byte order mark, or None when it is not text."""
    encoding = detect_encoding(data)
    return None if encoding is None else data[len(encoding.bom) :].decode(encoding.codec, errors="replace")


def declared_codec(data: Bytes) -> str | None:
    """The code page that a `coding:` comment, an XML declaration or a meta tag names."""
    head = data[:1024].decode("ascii", "ignore").lstrip()
    if not head.startswith(("#", "<")):  # Elsewhere it is only mentioned, as in a template.
        return None
    codec = next(iter(_confidences(head.encode())), "ascii")
    is_code_page = not codec.startswith(("ascii", "utf", "hz", "iso2022"))
    return codec if is_code_page else None


def decoded_blocks(data: Bytes, codec: str, errors: str) -> Iterator[str]:
    """The text in pieces, so that a large file is never all decoded at once. A cut last character is left out."""
    blocks = (bytes(data[start : start + _BLOCK_BYTES]) for start in range(0, len(data), _BLOCK_BYTES))
    return map(codecs.getincrementaldecoder(codec)(errors).decode, blocks)


def _utf8_counts(data: Bytes) -> tuple[int, int]:
    """How many characters beyond ASCII are valid UTF-8, and how many bytes are not."""
    valid = invalid = 0
    for text in decoded_blocks(data, "utf-8", "surrogateescape"):
        if not text.isascii():
            good = len(text.encode("utf-8", "ignore").decode())
            valid += good - len(text.encode("ascii", "ignore"))
            invalid += len(text) - good
    return valid, invalid


def _guess(data: Bytes) -> Encoding | None:
    # The first foreign word may be anywhere in a large file.
    start = data.find(b"\n", 1024) + 1 or len(data)
    stretches = islice(_FOREIGN_STRETCH.finditer(data, start), 300)
    lines = (
        data[data.rfind(b"\n", one.start() - 100, one.start()) + 1 or one.start() : one.end()] for one in stretches
    )
    sample = b"\n".join(dict.fromkeys(map(bytes, [*data[:start].split(b"\n"), *lines])))  # Repeats mislead chardet.
    common = _COMMON + (_OTHER_ALPHABETS if re.search(rb"[\x80-\xff]{2}", sample) else ())  # Those come in whole words.
    confidences = _confidences(sample)
    if not confidences:
        return None

    def weighted(codec: str) -> float:
        if codec == "cp1252":
            return confidences[codec] * _WESTERN_WEIGHT + _WESTERN_BONUS
        return confidences[codec] * (1 if codec in common else _RARE_WEIGHT)

    best = max(confidences, key=weighted)
    rivals = tuple(
        codec
        for codec, confidence in confidences.items()
        if codec != best and confidence > confidences[best] * (0.5 if codec in common else 1.25)
    )
    # Latin-1 is the part of cp1252 that is safe to write, when nothing shows which of the two a file is.
    if best == "cp1252" and not re.search(rb"[\x80-\x9f]", data):
        best = "latin-1"
    return Encoding(best, is_guess=True, rivals=rivals)


def _confidences(data: Bytes) -> dict[str, float]:
    """The likeliest codec first. Empty for binary data."""
    import chardet

    guesses = chardet.detect_all(data, ignore_threshold=True, compat_names=False, prefer_superset=not data.isascii())
    confidences: dict[str, float] = {}
    for guess in guesses:
        if name := guess["encoding"]:
            confidences.setdefault(_BASE_CODECS.get(name, name), guess["confidence"])
    return confidences
