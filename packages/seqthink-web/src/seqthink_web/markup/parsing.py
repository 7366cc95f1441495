"""Parses HTML, making up for the ways in which lxml differs from a browser."""

import re
from typing import NamedTuple

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

# lxml reads control characters, raw or as references, and then refuses to store text that has them.
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))
_DECIMAL_CONTROL = rb"0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)"
_HEX_CONTROL = rb"(?i:x0*(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]))"
_CONTROL_REFERENCE = re.compile(rb"&#(?:%b|%b);?" % (_DECIMAL_CONTROL, _HEX_CONTROL))
_EARLY_END = re.compile(rb"</(?i:body|html)\s*>")  # A browser reads on after these.
_FONT = re.compile(rb"</?(?i:font)(?:\s[^<>]*)?>")  # Old pages never close it, and would nest too deep to be read.


class Parsed(NamedTuple):
    root: HtmlElement
    is_whole: bool
    """Whether the parser got to the end."""


def parse(html: str) -> Parsed:
    """Parse any text as a page.

    >>> parse("<p>a&#1;b&#x1F;</body><p>c").root.text_content()
    'abc'
    """
    html = html.replace("\ufffe", "").replace("\uffff", "")
    # As bytes, because lxml refuses text that declares an encoding.
    source = html.encode(errors="replace").translate(None, _CONTROL_BYTES)
    for harmful in (_CONTROL_REFERENCE, _FONT, _EARLY_END):
        source = harmful.sub(b"", source)
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    # One class for every element, chosen in C. The usual choice is made in Python, each time an element is touched.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    try:
        root = lxml.html.document_fromstring(source, parser=parser)
    except etree.ParserError:  # The text has no element at all.
        return Parsed(lxml.html.Element("html"), is_whole=True)
    return Parsed(root, is_whole=not parser.error_log.filter_from_fatals())


def as_one_body(page: HtmlElement) -> HtmlElement:
    """Merge the head into the body. Where a page has no `<body>` tag, the parser keeps `<main>` in the head."""
    etree.strip_tags(page, "head", "body")
    page.tag = "body"
    return page
