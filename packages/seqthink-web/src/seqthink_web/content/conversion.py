"""Turns a downloaded body into a document."""

import re

from seqthink_common.errors import ToolError
from seqthink_common.text import one_line
from seqthink_web.content.document import Document, Download
from seqthink_web.content.media import decode, describe_binary, kind_of
from seqthink_web.content.outline import find_headings, front_matter
from seqthink_web.markup.page import read_html


def convert(download: Download) -> Document:
    """Raises ToolError."""
    path = re.split("[?#]", download.url)[0]
    kind = kind_of(download.body, download.media_type, download.charset, path)
    if kind == "binary":
        raise ToolError(f"This is not a page or text: {describe_binary(download.body, download.media_type)}.")
    if kind == "pdf":
        from seqthink_web.content.pdf import read_pdf

        return read_pdf(download.body)
    text = decode(download.body, download.media_type, download.charset).replace("\r\n", "\n")
    if kind == "html":
        return read_html(text, download.url)
    return _read_markdown(text) if kind == "markdown" else Document(text)


def _read_markdown(text: str) -> Document:
    headings, anchors = find_headings(text)
    facts = dict(re.findall(r"""^(title|date): *["']?(.*[^"'\s])""", front_matter(text), re.MULTILINE))
    title = facts.get("title") or next((heading.title for heading in headings if heading.level == 1), "")
    return Document(text, one_line(title, 200) or None, one_line(facts.get("date", ""), 40) or None, headings, anchors)
