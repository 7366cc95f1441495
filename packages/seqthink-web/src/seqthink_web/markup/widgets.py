"""Rewrites what only a browser could show, such as tabs and diagrams, as plain elements."""

import re
from functools import cache
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.text import fold_space
from seqthink_web.markup.elements import HEADINGS, blank, classes_of, contains, is_inside, replace_with
from seqthink_web.markup.formulas import write_formulas

DIAGRAM_MARK = "data-diagram"
"""An attribute of the paragraph that stands for a drawing."""

_NEVER_TEXT = ("svg", "canvas", "iframe", "noframes", "video", "audio", "select", "textarea", "title", "rp")
_DEEPEST_PANEL = 3
"""Tabs and their panels lie at most this many levels below the element that holds both."""

_TAB_STRIPS = etree.XPath("(.//@role[. = 'tablist'] | .//div/@class[contains(., 'tabbed-labels')])/..")
_FOLDING_BUTTONS = etree.XPath(".//button[@aria-expanded][@aria-controls != ''][not(@aria-haspopup)]")
# In a `<switch>`, what follows the first child is a fallback that says the same.
_LABELS = etree.XPath("(.//text | .//foreignobject)[not(parent::switch and preceding-sibling::*)]")
_STREAMED_ID = re.compile(r"S:([0-9a-f]+)")


def simplify_widgets(body: HtmlElement) -> None:
    """Put every widget's text where a reader would meet it, and remove the elements that have none."""
    _place_streamed_parts(body)
    write_formulas(body)
    etree.strip_elements(body, "script", "style", with_tail=False)
    _link_frames(body)
    for drawing in list(body.iter("svg")):
        _write_drawing(drawing)
    etree.strip_elements(body, *_NEVER_TEXT, with_tail=False)
    for box in body.iterfind(".//input[@type='checkbox'][@disabled]"):  # An item of a task list.
        tick = " " if box.get("checked") is None else "x"
        box.tail = f"[{tick}] {box.tail or ''}"
    _label_tabs(body)
    _unfold_accordions(body)


def _write_drawing(drawing: HtmlElement) -> None:
    """Replace an SVG diagram with its labels, and an icon in a table's cell with its meaning."""
    meaning = drawing.get("aria-label") or drawing.findtext("title")
    if meaning and is_inside(drawing, "td"):
        replace_with(drawing, "span", f" {meaning} ")  # A tick or a cross is all that such a cell says.
        return
    if drawing.get("aria-hidden") == "true" or is_inside(drawing, "button", *HEADINGS):
        return
    labels = [fold_space(" ".join(label.itertext())) for label in _LABELS(drawing)]
    labels = [label for label in labels if label]
    is_logo = len(labels) == 1 and is_inside(drawing, "a")
    if labels and not is_logo:
        replace_with(drawing, "p", f"Diagram: {' · '.join(labels)}")
        drawing.set(DIAGRAM_MARK, "")


def _link_frames(body: HtmlElement) -> None:
    """Turn each frame into a link to it, since a page of frames has no text but theirs."""
    for frame in list(body.iter("frame")):
        source = frame.get("src")
        if source:
            link = frame.makeelement("a", {"href": source})
            link.text = f"Frame: {frame.get('title') or frame.get('name') or source}"
            frame.tag = "p"
            frame.insert(0, link)


def _unfold_accordions(body: HtmlElement) -> None:
    """Show the text that a button would unfold, and keep the button's words, which say what the text is about."""
    buttons = {button.get("aria-controls"): button for button in _FOLDING_BUTTONS(body)}
    if not buttons:
        return
    for panel in body.iter("div", "section", "dd"):
        button = buttons.get(panel.get("id", ""))
        if button is not None and contains(panel, "p", "code") and not contains(panel, "nav", "form"):
            button.tag = "span"
            for name in ("hidden", "aria-hidden", "style"):
                panel.attrib.pop(name, "")


def _place_streamed_parts(body: HtmlElement) -> None:
    """Move the slow parts that React sends last, and hidden, to their placeholders, as its script would."""
    placeholders = {template.get("id"): template for template in body.iter("template")}
    if not placeholders:
        return
    for part in body.findall("div[@hidden]"):
        streamed = _STREAMED_ID.fullmatch(part.get("id", ""))
        if not streamed:
            continue
        del part.attrib["hidden"]
        placeholder = placeholders.get(f"B:{streamed[1]}", placeholders.get(f"P:{streamed[1]}"))
        if placeholder is not None and part not in placeholder.iterancestors():
            placeholder.addnext(part)


def _label_tabs(body: HtmlElement) -> None:
    """Put each tab's name in front of its panel, since all the panels are kept, one after another."""
    panels_in = cache(_panels_in)
    for strip in _TAB_STRIPS(body):
        tabs = [tab for tab in strip.iter() if tab.tag == "label" or tab.get("role") == "tab"]
        for holder in islice(strip.iterancestors(), _DEEPEST_PANEL):
            panels = panels_in(holder)
            if len(panels) != len(tabs):
                continue
            for tab, panel in zip(tabs, panels, strict=True):
                label = panel.makeelement("p")
                etree.SubElement(label, "strong").text = tab.text_content().strip()
                panel.addprevious(label)
            blank(strip)
            break


def _panels_in(holder: HtmlElement) -> list[HtmlElement]:
    """The panels that are nearest below `holder`, and so not those of tabs that are nested in them."""
    level = list(holder)
    for _ in range(_DEEPEST_PANEL):
        panels = [part for part in level if part.get("role") == "tabpanel" or "tabbed-block" in classes_of(part)]
        if panels:
            return panels
        level = [child for part in level for child in part]
    return []
