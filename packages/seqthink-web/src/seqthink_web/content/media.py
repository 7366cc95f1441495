"""What a body is, and how its text is encoded. The leading bytes count for more than the headers."""

import re
from typing import Literal

from w3lib.encoding import html_to_unicode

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
_CONTROL = re.compile(r"[\x01-\x06\x10-\x19\x1c-\x1f]")
_HTML_START = re.compile(
    r"\s*+(?:(?:<\?xml[^>]*+>|<!--.*?-->)\s*+)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL
)
_FRAGMENT_START = re.compile(r"\s*<(?:title|meta|script|main|article|div|table|h1|p)[\s>]", re.IGNORECASE)
_ANY_TAG = re.compile(r"<[a-z!]", re.IGNORECASE)
_MARKDOWN_ENDINGS = (".md", ".mdx", ".markdown", "/llms.txt", "/llms-full.txt")


def kind_of(body: bytes, media_type: str, charset: str | None, path: str = "") -> Kind:
    head = body[:8192]
    if head.lstrip().startswith(b"%PDF-") or (media_type == "application/pdf" and b"%PDF-" in head[:1024]):
        return "pdf"
    if head.startswith(tuple(_SIGNATURES)):
        return "binary"
    start = decode(head, media_type, charset)
    if _HTML_START.match(start):
        return "html"
    if "\0" in start or len(_CONTROL.findall(start)) > len(start) / 50:
        return "binary"
    is_markdown = media_type.endswith("markdown") or is_markdown_name(path)
    is_other_format = start.lstrip().startswith(("{", "#", "---") if is_markdown else "{")
    if media_type in ("text/html", "application/xhtml+xml") and _ANY_TAG.search(start) and not is_other_format:
        return "html"
    if media_type in ("", "application/octet-stream", "application/pdf") and _FRAGMENT_START.match(start):
        return "html"
    return "markdown" if is_markdown else "text"


def is_markdown_name(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN_ENDINGS)


def describe_binary(body: bytes, media_type: str) -> str:
    name = next((name for signature, name in _SIGNATURES.items() if body.startswith(signature)), "binary data")
    return f"{name}, {plural(len(body), 'byte')}" + (f", sent as {media_type[:100]}" if media_type else "")


def decode(body: bytes, media_type: str, charset: str | None) -> str:
    """As a browser does: by the byte order mark, else the header, else the page's declaration, else a guess."""
    if media_type.endswith("json"):  # A `<meta>` in one of its strings declares nothing.
        charset = charset or "utf-8"
    return html_to_unicode(f"{media_type}; charset={charset or ''}", body)[1]
