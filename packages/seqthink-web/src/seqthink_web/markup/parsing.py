"""Parses HTML, making up for the ways in which lxml differs from a browser."""

import re

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

# lxml reads these characters, raw or as references, and then refuses to store text that has them.
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))
_CONTROL_REFERENCE = re.compile(
    rb"&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)|(?i:x0*(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f])));?"
)
_EARLY_END = re.compile(rb"</(?i:body|html)\s*>")  # A browser reads on after these.
_FONT = re.compile(rb"</?(?i:font)(?:\s[^<>]*)?>")  # Old pages never close it, and would nest too deep to be read.


def parse(html: str) -> tuple[HtmlElement, bool]:
    """The root element, and whether the parser got to the end."""
    # As bytes, because lxml refuses text that declares an encoding.
    source = html.replace("\ufffe", "").replace("\uffff", "").encode(errors="replace").translate(None, _CONTROL_BYTES)
    source = _EARLY_END.sub(b"", _FONT.sub(b"", _CONTROL_REFERENCE.sub(b"", source)))
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    # One class for every element, chosen in C. The usual choice is made in Python, each time an element is touched.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    try:
        page = lxml.html.document_fromstring(source, parser=parser)
    except etree.ParserError:  # There is not one element.
        return lxml.html.Element("html"), True
    return page, all(error.level != etree.ErrorLevels.FATAL for error in parser.error_log)


def as_one_body(page: HtmlElement) -> HtmlElement:
    """Where the `<body>` tag is left out, the parser keeps `<main>` and other newer elements in the head."""
    etree.strip_tags(page, "head", "body")
    page.tag = "body"
    return page
