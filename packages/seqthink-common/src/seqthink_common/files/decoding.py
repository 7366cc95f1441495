"""Reads text files as people really save them. A byte order mark or valid UTF-8 decides; else chardet guesses.

A guess can be wrong, above all when a file has few characters beyond ASCII. So whoever writes to such a file first
checks that all of its `likely_codecs` would write the same bytes.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # Before UTF-16, whose mark is a prefix of this one.
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_IN_COMMON_USE = (
    *("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859-2", "koi8-r", "koi8-u", "cp866"),
    *("cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"),
)
_OTHER_ISO_PARTS = tuple(f"iso8859-{part}" for part in (1, 3, 4, 5, 6, 7, 8, 9, 10, 13, 14, 15, 16))
_CANDIDATES = (*_IN_COMMON_USE, *_OTHER_ISO_PARTS)
"""What chardet chooses from. Those of DOS, old Macs and mainframes would win on short Western files by chance."""
# chardet names the widest extension, whose extra characters the file's other readers may not know.
_BASE_CODECS = {"euc_jis_2004": "euc_jp", "big5hkscs": "cp950", "shift_jis_2004": "cp932", "iso8859-1": "latin-1"}
_LIKELY_SHARE = 0.5
"""An encoding in common use is likely when it has this share of the confidence of the best of them."""
_HEAD_BYTES = 8192
_DECLARATION_BYTES = 1024
_BLOCK_BYTES = 256 * 1024

Bytes = bytes | bytearray


@dataclass(frozen=True)
class Encoding:
    codec: str
    bom: bytes = b""
    is_guess: bool = field(default=False, compare=False)


def is_wide(codec: str) -> bool:
    """Whether even ASCII takes several bytes for each character."""
    return codec.startswith(("utf-16", "utf-32"))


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
        guess = _guess(data[:_HEAD_BYTES])
        return guess if guess and is_wide(guess.codec) else None
    if data.isascii():
        return Encoding("utf-8")

    # chardet rules UTF-8 out for one bad byte, as a log may have. An edit would then mix two encodings in the file.
    valid, invalid = _count_utf8(data)
    if valid and valid >= invalid:
        is_certain = valid >= 3 * invalid  # Short text in another encoding can be half valid by chance.
        return Encoding("utf-8", is_guess=not is_certain)
    return _guess(data)


def likely_codecs(data: Bytes) -> list[str]:
    """The codecs in common use that fit the data about best, and any rarer one that fits it better still."""
    confidences = _confidences(data)
    best = max(confidences.get(codec, 0) for codec in _IN_COMMON_USE)
    likely = []
    for codec, confidence in confidences.items():
        comes_close = codec in _IN_COMMON_USE and confidence >= best * _LIKELY_SHARE
        if comes_close or confidence > best:
            likely.append(_BASE_CODECS.get(codec, codec))
    return likely


def decode_text(data: bytes) -> str | None:
    """A file's text without its byte order mark, or None when it is not text."""
    encoding = detect_encoding(data)
    if encoding is None:
        return None
    return data[len(encoding.bom) :].decode(encoding.codec, errors="replace")


def declared_codec(data: Bytes) -> str | None:
    """The code page that a `coding:` comment, an XML declaration or a meta tag names."""
    codec = _declared(data)
    return _BASE_CODECS.get(codec, codec) if codec else None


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


def _declared(data: Bytes) -> str | None:
    """chardet's name for the code page that the data declares."""
    head = data[:_DECLARATION_BYTES].decode("ascii", "ignore").lstrip()
    if not head.startswith(("#", "<")):  # Elsewhere it is only mentioned, as in a template.
        return None
    codec = next(iter(_confidences(head.encode())), "ascii")
    is_code_page = not codec.startswith(("ascii", "utf", "hz", "iso2022"))
    return codec if is_code_page else None


def _guess(data: Bytes) -> Encoding | None:
    """chardet's choice among the candidates and the encoding that the file declares. None for binary data."""
    declared = _declared(data)
    candidates = (*_CANDIDATES, declared) if declared else _CANDIDATES
    codec = next(iter(_confidences(data, candidates)), None)
    if codec is None:
        return None
    if codec in ("cp1252", "iso8859-1"):
        # They differ only in these bytes. Without any, Latin-1 is what is safe to write, whichever the file is in.
        codec = "cp1252" if re.search(rb"[\x80-\x9f]", data) else "latin-1"
    return Encoding(_BASE_CODECS.get(codec, codec), is_guess=True)


def _confidences(data: Bytes, candidates: Sequence[str] | None = None) -> dict[str, float]:
    """chardet's ranking of the candidates, or of all that it knows. The likeliest is first. Empty for binary data."""
    import chardet

    guesses = chardet.detect_all(
        data,
        include_encodings=candidates,
        max_bytes=max(len(data), 1),
        ignore_threshold=True,
        compat_names=False,
        prefer_superset=False,  # It would read ISO 8859-2 as cp1250, which has other letters at the same bytes.
    )
    return {guess["encoding"]: guess["confidence"] for guess in guesses if guess["encoding"]}
