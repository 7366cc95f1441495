"""Rewrites what only a browser could show, such as tabs and formulas, as plain elements."""

import re
from functools import cache

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.markup.elements import blank, classes_of, contains, is_inside, replace_with
from seqthink_web.markup.formulas import write_formulas

_NO_TEXT = (
    *("script", "style", "svg", "canvas", "iframe", "noframes", "video", "audio", "select", "textarea", "title", "rp"),
)
_TAB_STRIPS = etree.XPath("(.//@role[. = 'tablist'] | .//div/@class[contains(., 'tabbed-labels')])/..")
_FOLDING_BUTTONS = etree.XPath(".//button[@aria-expanded][@aria-controls != ''][not(@aria-haspopup)]")
_STREAMED = re.compile(r"S:([0-9a-f]+)")


def simplify_widgets(body: HtmlElement) -> None:
    _place_streamed_parts(body)
    write_formulas(body)
    _link_frames(body)
    for icon in list(body.iter("svg")):
        if is_inside(icon, "td") and (meaning := icon.get("aria-label") or icon.findtext("title")):
            replace_with(icon, "span", f" {meaning} ")  # A tick or a cross is all that such a cell says.
    etree.strip_elements(body, *_NO_TEXT, with_tail=False)
    for box in body.iter("input"):
        if box.get("type") == "checkbox" and box.get("disabled") is not None:  # An item of a task list.
            box.tail = f"[{' ' if box.get('checked') is None else 'x'}] {box.tail or ''}"
    _label_tabs(body)
    _unfold(body)


def _link_frames(body: HtmlElement) -> None:
    """A page of frames has no text but theirs, so it becomes a list of links to them."""
    for frame in list(body.iter("frame")):
        if source := frame.get("src"):
            link = frame.makeelement("a", {"href": source})
            link.text = f"Frame: {frame.get('title') or frame.get('name') or source}"
            frame.tag = "p"
            frame.insert(0, link)


def _unfold(body: HtmlElement) -> None:
    """An accordion hides its text until its button, which says what the text is about, is pressed."""
    buttons = {button.get("aria-controls"): button for button in _FOLDING_BUTTONS(body)}
    for panel in body.iter("div", "section", "dd") if buttons else ():
        button = buttons.get(panel.get("id", ""))
        if button is not None and contains(panel, "p", "code") and not contains(panel, "nav", "form"):
            button.tag = "span"
            for name in ("hidden", "aria-hidden", "style"):
                panel.attrib.pop(name, "")


def _place_streamed_parts(body: HtmlElement) -> None:
    """React sends slow parts last, hidden, with a script that moves each one to its placeholder."""
    places = {place.get("id"): place for place in body.iter("template")}
    for part in body.findall("div[@hidden]") if places else ():
        if match := _STREAMED.fullmatch(part.get("id", "")):
            place = places.get(f"B:{match[1]}", places.get(f"P:{match[1]}"))
            del part.attrib["hidden"]
            if place is not None and part not in place.iterancestors():
                place.addnext(part)


def _label_tabs(body: HtmlElement) -> None:
    """All panels are kept, one after another, so each gets its tab's name in front."""
    panels_in = cache(_panels_in)
    for strip in _TAB_STRIPS(body):
        names = [tab.text_content().strip() for tab in strip.iter() if tab.tag == "label" or tab.get("role") == "tab"]
        for holder in list(strip.iterancestors())[:3]:
            if len(panels := panels_in(holder)) == len(names):
                for name, panel in zip(names, panels, strict=True):
                    label = panel.makeelement("p")
                    etree.SubElement(label, "strong").text = name
                    panel.addprevious(label)
                blank(strip)
                break


def _panels_in(holder: HtmlElement) -> list[HtmlElement]:
    """Those of its own tabs, which lie at most three levels down, and not those of tabs nested in them."""
    level = list(holder)
    for _ in range(3):
        if panels := [part for part in level if part.get("role") == "tabpanel" or "tabbed-block" in classes_of(part)]:
            return panels
        level = [child for part in level for child in part]
    return []
