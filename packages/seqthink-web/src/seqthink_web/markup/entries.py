"""Recognises the entries of a reference: functions, options and a glossary's terms. Few sites give them headings."""

from itertools import islice

from lxml.html import HtmlElement

from seqthink_web.markup.elements import classes_of, contains, is_inside

_SIGNATURE_CLASSES = {"sig", "signature", "code-header", "member-signature", "tsd-signature", "memproto"}
_TERMS_OF_A_GLOSSARY = 8
"""A shorter list without ids only labels the parts of one description, as "Returns" and "Throws" do."""


def is_signature(element: HtmlElement) -> bool:
    """Whether the element is the declaration of a function or a type."""
    if _SIGNATURE_CLASSES.isdisjoint(classes_of(element)):
        return False
    return not contains(element, "pre", "p", "dd", "li")


def begins_entry(element: HtmlElement) -> bool:
    """Whether an entry of a reference starts at this element."""
    if element.tag == "dt":
        previous = element.getprevious()
        is_synonym = previous is not None and previous.tag == "dt"
        return not is_synonym and _is_term_of_an_entry(element)
    if element.tag == "tr" and len(element) == 1:  # The table is really a list.
        return contains(element, "code")
    if element.tag in ("tr", "li"):
        return _is_linkable(element) and _is_a_name(element)
    return False


def depth_of(entry: HtmlElement) -> int:
    """How many definitions or items an entry is nested in: 1 for a method in the entry of its class."""
    return sum(1 for _ in entry.iterancestors("dd", "li"))


def _is_term_of_an_entry(term: HtmlElement) -> bool:
    if is_signature(term) or _is_linkable(term):
        return True
    if is_inside(term, "dd"):
        return False
    return _is_a_name(term) or _is_in_a_glossary(term)


def _is_linkable(element: HtmlElement) -> bool:
    """Whether the element, or its first child, has an id that a fragment can name."""
    return any(part.get("id") or part.get("name") for part in (element, *islice(element, 1)))


def _is_a_name(element: HtmlElement) -> bool:
    return contains(element, "code") or element.text_content().lstrip().startswith("-")


def _is_in_a_glossary(term: HtmlElement) -> bool:
    terms = (inner for outer in islice(term.iterancestors("dl"), 1) for inner in outer.iter("dt"))
    return len(list(islice(terms, _TERMS_OF_A_GLOSSARY))) == _TERMS_OF_A_GLOSSARY
