"""Turns a downloaded body into a document."""

import re
from dataclasses import replace

from seqthink_common.errors import ToolError
from seqthink_common.text import one_line
from seqthink_web.content.file_view import FILE_REMARK, embedded_file
from seqthink_web.content.media import decode, describe_binary, is_markdown_name, kind_of
from seqthink_web.content.notebook import read_notebook
from seqthink_web.content.openapi.operations import read_openapi
from seqthink_web.documents.document import LONGEST_TITLE, Document, Download, top_title
from seqthink_web.documents.markdown import find_headings, front_matter
from seqthink_web.markup.page import read_html

_TITLE_OR_DATE = re.compile(r"""^(title|date): *["']?(.*[^"'\s])""", re.MULTILINE)
_LONGEST_DATE = 40


def convert(download: Download) -> Document:
    """Read a download with the reader for its format. Raises ToolError."""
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
    if kind == "markdown":
        return _read_markdown(text)
    if kind == "text":
        return _read_text(text)
    if not download.full:
        file = embedded_file(text, download.url)
        if file is not None:
            return _read_viewed_file(file, path)
    return read_html(text, download.url, full=download.full, is_rendered=download.is_rendered)


def _read_viewed_file(text: str, path: str) -> Document:
    """Read the file behind a code host's page. If it is HTML, that is source code."""
    document = _read_markdown(text) if is_markdown_name(path) else _read_text(text)
    return replace(document, remarks=document.remarks or [FILE_REMARK])


def _read_text(text: str) -> Document:
    return read_openapi(text) or read_notebook(text) or Document(text, is_verbatim=True)


def _read_markdown(text: str) -> Document:
    headings, anchors = find_headings(text)
    stated = dict(_TITLE_OR_DATE.findall(front_matter(text)))
    title = one_line(stated.get("title", ""), LONGEST_TITLE) or top_title(headings)
    date = one_line(stated.get("date", ""), _LONGEST_DATE) or None
    return Document(text, title, date, headings=headings, anchors=anchors, is_verbatim=True)
