"""Turns a downloaded body into a document."""

import re
from dataclasses import replace

from seqthink_common.errors import ToolError
from seqthink_common.text import one_line
from seqthink_web.content.file_view import FILE_REMARK, embedded_file
from seqthink_web.content.media import decode, describe_binary, is_markdown_name, kind_of
from seqthink_web.content.notebook import read_notebook
from seqthink_web.content.openapi.operations import read_openapi
from seqthink_web.documents.document import Document, Download
from seqthink_web.documents.outline import find_headings, front_matter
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
    if download.is_viewed_file:
        return _read_viewed_file(text, path)
    if kind != "html":
        return _read_markdown(text) if kind == "markdown" else _read_text(text)
    if not download.full and (file := embedded_file(text, download.url)) is not None:
        return _read_viewed_file(file, path)
    return read_html(text, download.url, full=download.full, is_rendered=download.is_rendered)


def _read_viewed_file(text: str, path: str) -> Document:
    document = _read_markdown(text) if is_markdown_name(path) else _read_text(text)
    return replace(document, remarks=document.remarks or [FILE_REMARK])


def _read_text(text: str) -> Document:
    return read_openapi(text) or read_notebook(text) or Document(text, is_verbatim=True)


def _read_markdown(text: str) -> Document:
    headings, anchors = find_headings(text)
    facts = dict(re.findall(r"""^(title|date): *["']?(.*[^"'\s])""", front_matter(text), re.MULTILINE))
    title = facts.get("title") or next((heading.title for heading in headings if heading.level == 1), "")
    date = one_line(facts.get("date", ""), 40)
    return Document(text, one_line(title, 200) or None, date or None, headings, anchors, is_verbatim=True)
