"""Pages and documents for the tests."""

import lxml.html
from markdown_it import MarkdownIt

from seqthink_web.markup.page import read_html

URL = "https://example.org/guide/page.html"
PROSE = "<p>" + "The harbour wall was rebuilt after the storm, stone by stone, over two long summers. " * 4 + "</p>"


def markdown(body):
    return read_html(f"<!doctype html><html><body>{body}</body></html>", URL).text


def rendered(text):
    """What a CommonMark reader makes of Markdown."""
    return lxml.html.fromstring(
        f"<div>{MarkdownIt('commonmark').enable(['table', 'strikethrough']).render(text)}</div>"
    )


def manual(sections):
    """A page with a heading, a paragraph and a code block in each section."""
    body = "".join(
        f'<h2 id="s{n}">Topic {n}</h2><p>Ünïcode 😀 text on subject{n}, at some length. {"More words. " * 20}</p>'
        f"<pre>def f{n}():\n    # not a heading\n    return {n}</pre>"
        for n in range(sections)
    )
    return f"<html><title>Manual</title><body><nav>Site menu</nav><main><h1>Manual</h1>{body}</main>"


def pdf(*pages):
    """A PDF with one line of text on each page."""
    return pdf_of(*(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET" for text in pages))


def pdf_of(*pages):
    """From each page's drawing commands. Font F is proportional, and M is of fixed pitch."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/M<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Title(Tide tables)/CreationDate(D:20260301120000Z)>>",
    ]
    for n, content in enumerate(pages):
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {5 + 2 * n} 0 R/Resources<<{font}>>>>"
        )
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R>>\n%%EOF".encode()
