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
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNTELLING_TYPES = ("", "application/octet-stream", "application/pdf")
"""An error page at the address of a PDF is often sent as a PDF."""
_MARKDOWN_ENDINGS = (".md", ".mdx", ".markdown", "/llms.txt", "/llms-full.txt")
_BYTES_LOOKED_AT = 8192
_MOST_CONTROL_SHARE = 0.02

_CONTROL = re.compile(r"[\x01-\x06\x10-\x19\x1c-\x1f]")
_PROLOGUE = r"\s*+(?:(?:<\?xml[^>]*+>|<!--.*?-->)\s*+)*+"
_HTML_START = re.compile(rf"{_PROLOGUE}<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL)
_FRAGMENT_START = re.compile(r"\s*<(?:title|meta|script|main|article|div|table|h1|p)[\s>]", re.IGNORECASE)
_ANY_TAG = re.compile(r"<[a-z!]", re.IGNORECASE)


def kind_of(body: bytes, media_type: str, charset: str | None, path: str = "") -> Kind:
    """A body's format, by its first bytes, and where those do not decide by its media type and its path.

    >>> kind_of(b"<!doctype html>", "text/plain", None), kind_of(b'{"a": "<b>"}', "text/html", None)
    ('html', 'text')
    """
    head = body[:_BYTES_LOOKED_AT]
    if head.lstrip().startswith(b"%PDF-") or (media_type == "application/pdf" and b"%PDF-" in head[:1024]):
        return "pdf"
    if head.startswith(tuple(_SIGNATURES)):
        return "binary"
    start = decode(head, media_type, charset)
    if _HTML_START.match(start):
        return "html"
    if "\0" in start or len(_CONTROL.findall(start)) > _MOST_CONTROL_SHARE * len(start):
        return "binary"
    is_markdown = media_type.endswith("markdown") or is_markdown_name(path)
    if is_markdown and start.lstrip().startswith(("#", "---")):
        return "markdown"
    if _is_html_fragment(start, media_type):
        return "html"
    return "markdown" if is_markdown else "text"


def is_markdown_name(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN_ENDINGS)


def describe_binary(body: bytes, media_type: str) -> str:
    r"""A few words on what a body is.

    >>> describe_binary(b"\x89PNG....", "image/png")
    'PNG image, 8 bytes, sent as image/png'
    """
    name = next((name for signature, name in _SIGNATURES.items() if body.startswith(signature)), "binary data")
    description = f"{name}, {plural(len(body), 'byte')}"
    if media_type:
        description += f", sent as {media_type[:100]}"
    return description


def decode(body: bytes, media_type: str, charset: str | None) -> str:
    """Decode as a browser does: by the byte order mark, else the header, else the page's declaration, else a guess."""
    if media_type.endswith("json"):  # A `<meta>` in one of its strings declares nothing.
        charset = charset or "utf-8"
    _, text = html_to_unicode(f"{media_type}; charset={charset or ''}", body)
    return text


def _is_html_fragment(start: str, media_type: str) -> bool:
    """Whether a text that does not start as a page does is HTML all the same."""
    if media_type in _HTML_TYPES:
        is_json = start.lstrip().startswith("{")
        return not is_json and bool(_ANY_TAG.search(start))
    return media_type in _UNTELLING_TYPES and bool(_FRAGMENT_START.match(start))
