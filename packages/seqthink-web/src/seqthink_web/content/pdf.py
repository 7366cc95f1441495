"""The text of a PDF, under a heading for each page."""

import contextlib
import re

import pypdfium2  # type: ignore[import-untyped]

from seqthink_common.errors import ToolError
from seqthink_common.text import one_line, plural
from seqthink_web.content.pdf_layout import laid_out
from seqthink_web.documents.document import Document, Heading

# PDFium's marks for a word that was hyphenated at the end of a line.
_SOFT_BREAK = re.compile("[\x02\ufffe]")
_LEADER = re.compile(r"(?: \.){8,}")  # The dots that lead to a page number.


def read_pdf(data: bytes) -> Document:
    """Raises ToolError."""
    try:
        with contextlib.closing(pypdfium2.PdfDocument(data)) as pdf:
            title, created = pdf.get_metadata_value("Title"), pdf.get_metadata_value("CreationDate")
            pages = [_text_of(page) for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise ToolError(f"The PDF cannot be read; it is damaged or needs a password. {error}") from error
    if not any(pages):
        raise ToolError(f"The PDF has {plural(len(pages), 'page')} and no text. It is probably a scan.")
    sections, headings, offset = [], [], 0
    for number, text in enumerate(pages, 1):
        sections.append(f"## Page {number}\n\n{text}\n")
        headings.append(Heading(offset, 2, f"Page {number}"))
        offset += len(sections[-1]) + 1
    date = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", created)
    # `#page=3` finds the heading "Page 3" by its letters.
    return Document("\n".join(sections), one_line(title, 200) or None, date and "-".join(date.groups()), headings)


def _text_of(page: pypdfium2.PdfPage) -> str:
    with contextlib.closing(page):
        text = laid_out(page.get_textpage())
    return _LEADER.sub(" …", _SOFT_BREAK.sub("", text)).strip()
