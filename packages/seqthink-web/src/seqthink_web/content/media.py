"""What a body is, and how its text is encoded. The leading bytes count for more than the headers."""

import codecs
import re
from typing import Literal

from seqthink_common.files.decoding import detect_encoding
from seqthink_common.text import plural

Kind = Literal["html", "markdown", "text", "pdf", "binary"]

_SIGNATURES = {
    b"%PDF-": "PDF document",
    b"\x89PNG": "PNG image",
    b"\xff\xd8\xff": "JPEG image",
    b"GIF87a": "GIF image",
    b"GIF89a": "GIF image",
    b"PK\x03\x04": "ZIP archive",
    b"\x1f\x8b": "gzip archive",
    b"\x7fELF": "ELF executable",
}
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_CONTROL_BYTE = re.compile(rb"[\x01-\x06\x10-\x19\x1c-\x1f]")
_HTML_START = re.compile(
    r"\s*+(?:(?:<\?xml[^>]*+>|<!--.*?-->)\s*+)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL
)
_FRAGMENT_START = re.compile(r"\s*<(?:title|meta|script|main|article|div|table|h1|p)[\s>]", re.IGNORECASE)
_ANY_TAG = re.compile(r"<[a-z!]", re.IGNORECASE)
_COMMENT = re.compile(rb"<!--.{0,2000}?-->", re.DOTALL)
_DECLARED = re.compile(
    rb"""(?:<meta\s[^<>]{0,300}?charset|\A\s*<\?xml\s[^<>]{0,100}?encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE
)
# Browsers read these labels as the larger Windows encodings, and pages rely on it.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "windows-31j": "cp932",
    "sjis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "cp950",
    "tis-620": "cp874",
    "windows-874": "cp874",
}
_MARKDOWN_ENDINGS = (".md", ".mdx", ".markdown", "/llms.txt", "/llms-full.txt")
_PYTHON_ONLY = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "utf-7")


def kind_of(body: bytes, media_type: str, charset: str | None, path: str = "") -> Kind:
    head = body[:8192]
    if head.lstrip().startswith(b"%PDF-") or (media_type == "application/pdf" and b"%PDF-" in head[:1024]):
        return "pdf"
    if head.startswith(tuple(_SIGNATURES)):
        return "binary"
    is_wide = head.startswith(_MARKS[1:]) or (_codec(charset) or "").startswith(("utf-16", "utf-32"))
    start = decode(head, media_type, charset) if is_wide else head.removeprefix(codecs.BOM_UTF8).decode("latin-1")
    if _HTML_START.match(start):
        return "html"
    if "\0" in start or (not is_wide and len(_CONTROL_BYTE.findall(head)) > len(head) / 50):
        return "binary"
    is_markdown = media_type.endswith("markdown") or path.lower().endswith(_MARKDOWN_ENDINGS)
    is_other_format = start.lstrip().startswith(("{", "#", "---") if is_markdown else "{")
    if media_type in ("text/html", "application/xhtml+xml") and _ANY_TAG.search(start) and not is_other_format:
        return "html"
    if media_type in ("", "application/octet-stream", "application/pdf") and _FRAGMENT_START.match(start):
        return "html"
    return "markdown" if is_markdown else "text"


def describe_binary(body: bytes, media_type: str) -> str:
    name = next((name for signature, name in _SIGNATURES.items() if body.startswith(signature)), "binary data")
    return f"{name}, {plural(len(body), 'byte')}" + (f", sent as {media_type[:100]}" if media_type else "")


def decode(body: bytes, media_type: str, charset: str | None) -> str:
    """By the byte order mark, else the header, else the document's own declaration, else detection."""
    if body.startswith(_MARKS) and (marked := detect_encoding(body)):
        return body[len(marked.bom) :].decode(marked.codec, errors="replace")
    return body.decode(_codec(charset) or _declared(body, media_type) or _detected(body), errors="replace")


def _codec(label: str | None) -> str | None:
    label = (label or "").strip().lower().removeprefix("x-")
    try:
        name = codecs.lookup(_SUPERSETS.get(label, label)).name
        b"    ".decode(name, errors="replace")  # Raises for codecs, such as zlib, that are not for text.
    except (LookupError, ValueError):
        return None
    return None if name in _PYTHON_ONLY else _SUPERSETS.get(name, name)


def _declared(body: bytes, media_type: str) -> str | None:
    head = _COMMENT.sub(b"", body[:32_768])
    is_markup = media_type.endswith(("html", "xml")) or head.lstrip().startswith(b"<")
    codec = _codec(match[1].decode()) if is_markup and (match := _DECLARED.search(head)) else None
    # A declaration that could be read as ASCII is not in a wide encoding, whatever it says.
    return "utf-8" if codec and codec.startswith(("utf-16", "utf-32")) else codec


def _detected(body: bytes) -> str:
    if b"\x1b$B" in body and body.isascii():  # It shifts into Japanese.
        return "iso2022_jp"
    as_utf8 = body.decode(errors="replace")
    faults = as_utf8.count("\ufffd")
    if faults <= (len(as_utf8) - len(as_utf8.encode("ascii", errors="ignore"))) / 10:
        return "utf-8"
    # Markup and scripts are ASCII in every encoding, and would drown the few words that tell them apart.
    telling = [piece for piece in re.split(rb"[<>\n\0]", body[:2_000_000]) if not piece.isascii()]
    guess = detect_encoding(b"\n".join(telling[:500]))
    return (guess and _codec(guess.codec)) or "cp1252"
