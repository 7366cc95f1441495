"""The text of a PDF, under a heading for each page."""

import contextlib
import re

import pypdfium2  # type: ignore[import-untyped]

from seqthink_common.errors import ToolError
from seqthink_common.text import one_line, plural
from seqthink_web.content.pdf_layout import laid_out
from seqthink_web.documents.document import LONGEST_TITLE, Document, Heading

_SOFT_HYPHEN = re.compile("[\x02\ufffe]")  # PDFium's marks in a word that was broken at the end of a line.
_LEADER = re.compile(r"(?: \.){8,}")  # The dots that lead to a page number.
_PDF_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")


def read_pdf(data: bytes) -> Document:
    """Each page's text under a heading such as "Page 3", which `#page=3` finds by its letters. Raises ToolError."""
    try:
        with contextlib.closing(pypdfium2.PdfDocument(data)) as pdf:
            title = pdf.get_metadata_value("Title")
            created = _PDF_DATE.match(pdf.get_metadata_value("CreationDate"))
            pages = [_text_of(page) for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise ToolError(f"The PDF cannot be read; it is damaged or needs a password. {error}") from error
    if not any(pages):
        raise ToolError(f"The PDF has {plural(len(pages), 'page')} and no text. It is probably a scan.")
    sections = []
    headings = []
    offset = 0
    for number, text in enumerate(pages, 1):
        section = f"## Page {number}\n\n{text}\n"
        sections.append(section)
        headings.append(Heading(offset, 2, f"Page {number}"))
        offset += len(section) + 1
    date = "-".join(created.groups()) if created else None
    return Document("\n".join(sections), one_line(title, LONGEST_TITLE) or None, date, headings)


def _text_of(page: pypdfium2.PdfPage) -> str:
    with contextlib.closing(page):
        text = laid_out(page.get_textpage())
    return _LEADER.sub(" …", _SOFT_HYPHEN.sub("", text)).strip()
