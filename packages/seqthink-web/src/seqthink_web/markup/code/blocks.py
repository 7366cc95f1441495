"""Finds a page's code blocks, whatever elements they are made of, and makes each a plain `<pre>`."""

import re
from itertools import islice

from lxml.html import HtmlElement

from seqthink_web.markup.code.language import LANGUAGE_CLASS, language_of, names_a_known_language
from seqthink_web.markup.code.text import counts_up, drop_counted_cells, is_line, mark_changes, text_of
from seqthink_web.markup.elements import (
    BLOCKS,
    HEADINGS,
    blank,
    class_words,
    classes_of,
    contains,
    is_inside,
    text_after,
    text_before,
)

_LINE_IDS = "data-line-ids"
_CODE_WORDS = {"code", "codeblock", "sourcecode", "mono", "monospace"}
_EDITOR_WORDS = {"code", "fragment", "cm", "highlight", "crayon"}
_KEEPS_SPACE = re.compile(r"white-space:\s*(?:pre(?!-line)|break-spaces)")
_NEVER_WRAPS = re.compile(r"white-space:\s*pre(?!-)")
_HINT_OF_CODE = re.compile(r"ode|mono|lang|source-|highlight-")  # Far quicker to look for than the words.
_LAST_NAME_OF_SELECTOR = re.compile(r"[.#]([\w-]+)\s*(?:,|$)")
_UTILITY_STYLES = {"whitespace-pre": "white-space: pre", "whitespace-pre-wrap": "white-space: pre-wrap"}
"""Tailwind's classes, whose style sheet is seldom in the page."""


def normalize_code(root: HtmlElement) -> None:
    """Make every code block a `<pre>` with no children, whose `lang` is its language."""
    for element in list(root.iter("xmp", "listing", "plaintext")):
        element.tag = "pre"
    styles = _styles_that_keep_space(root)
    for element in list(root.iter("table", "div", "code", "tt", "p", "span")):
        if _is_code_block(element, styles) and not is_inside(element, "pre"):
            _drop_layout_space(element)
            element.tag = "pre"
    outermost = [block for block in root.iter("pre") if not is_inside(block, "pre")]
    for block in outermost:
        versions = block.findall("code")
        if len(versions) > 1 and all(LANGUAGE_CLASS.search(code.get("class", "")) for code in versions):
            block.tag = "div"  # One example in several languages, of which a switch shows one.
            for code in versions:
                _flatten(code)
        else:
            _flatten(block)
    for block in list(root.iter("pre")):
        if _is_gutter(block):
            blank(block)


def ids_by_line(block: HtmlElement) -> dict[str, int]:
    """The ids that were inside a normalized block, each with its line, counted from 0."""
    lines = {}
    for pair in block.get(_LINE_IDS, "").split():
        name, _, line = pair.rpartition(":")
        lines[name] = int(line)
    return lines


def _styles_that_keep_space(root: HtmlElement) -> dict[str, str]:
    """For each class or id whose white space the page's style sheets keep, the declarations that say so."""
    styles = dict(_UTILITY_STYLES)
    for sheet in root.iter("style"):
        for rule in filter(_KEEPS_SPACE.search, (sheet.text or "").split("}")):
            selectors, _, declarations = rule.rpartition("{")
            styles |= dict.fromkeys(_LAST_NAME_OF_SELECTOR.findall(selectors), declarations)
    return styles


def _is_code_block(element: HtmlElement, styles: dict[str, str]) -> bool:
    if element.tag in ("code", "tt"):
        return _stands_alone(element) and _has_own_lines(element)
    if element.tag == "span":  # A reference may give each declaration a cell.
        parent = element.getparent()
        is_cell = parent is not None and parent.tag == "td" and len(parent) == 1
        return is_cell and names_a_known_language(element) and not (text_before(element) + text_after(element)).strip()
    return _is_list_of_lines(element) or _is_styled_as_code(element, styles)


def _stands_alone(code: HtmlElement) -> bool:
    """Whether nothing else is on its line, so that a style sheet may show it as a block."""
    if text_before(code).strip() or text_after(code).strip():
        return False
    return not is_inside(code, "a", "th", "td", "dt", *HEADINGS)


def _has_own_lines(code: HtmlElement) -> bool:
    """Whether a `<code>` has several lines. In a paragraph, a line break in the source only wraps the source."""
    if contains(code, "br"):
        return True
    parent = code.getparent()
    return parent is not None and parent.tag not in ("p", "li") and "\n" in code.text_content().strip()


def _is_list_of_lines(element: HtmlElement) -> bool:
    """Whether it is an editor's or a source browser's code, which has an element for each line and no `<pre>`."""
    if element.tag == "table":
        first_row = next(element.iter("tr"), ())
        return any("blobcode" in class_words(cell) for cell in first_row)
    first = next(iter(element), None)
    if first is None or first.tag != "div" or not is_line(first) or contains(element, "pre", "p"):
        return False
    holders = (element, *islice(element.iterancestors(), 1))
    return any(class_words(holder) & _EDITOR_WORDS for holder in holders)


def _is_styled_as_code(element: HtmlElement, styles: dict[str, str]) -> bool:
    """Whether the element's styles and names say that its lines and indentation matter."""
    style = element.get("style", "")
    for name in (element.get("id"), *classes_of(element)):
        if name in styles:
            style += f";{styles[name]}"
    if "white-space" not in style and not _HINT_OF_CODE.search(" ".join([element.get("class", ""), *element.keys()])):
        return False
    keeps_space = bool(_KEEPS_SPACE.search(style))
    if keeps_space and "monospace" in style:
        return not any(inner.tag in ("pre", "p", *HEADINGS) for inner in element.iterdescendants())
    is_named = bool(class_words(element) & _CODE_WORDS)
    is_surely_code = names_a_known_language(element) or bool(_NEVER_WRAPS.search(style))
    if not (is_named or is_surely_code) or any(inner.tag in BLOCKS for inner in element.iterdescendants()):
        return False
    if contains(element, "br"):
        return True
    has_language = bool(element.get("data-lang") or element.get("data-language"))
    return "\n" in element.text_content().strip() and (is_surely_code or keeps_space or has_language)


def _drop_layout_space(element: HtmlElement) -> None:
    """Remove the white space between rows and after `<br>`, which outside `<pre>` only lays the source out."""
    has_a_div_a_line = len(element) > 0 and all(child.tag == "div" for child in element)
    for part in element.iter():
        if part.tag in ("table", "tbody", "tr") or (part is element and has_a_div_a_line):
            part.text = (part.text or "").strip()
            for child in part:
                child.tail = (child.tail or "").strip()
        elif part.tag == "br" and part.tail:
            part.tail = re.sub(r"\A\n[ \t]*", "", part.tail)


def _flatten(block: HtmlElement) -> None:
    """Replace the markup in a block with its text, and note its language and the lines of its ids."""
    language = language_of(block)
    drop_counted_cells(block)
    if mark_changes(block):
        language = "diff"
    text, line_of_id = text_of(block)
    blank(block)
    block.tag = "pre"
    block.text = text
    block.set("lang", language)
    block.set(_LINE_IDS, " ".join(f"{''.join(name.split())}:{line}" for name, line in line_of_id.items()))
    label = block.getprevious()
    if language and label is not None and label.tag == "span" and label.text_content().lower() == language:
        blank(label)


def _is_gutter(block: HtmlElement) -> bool:
    """Whether a block is the line numbers beside some code. Output that happens to be 1, 2, 3 is not placed so."""
    numbers = (block.text or "").split()
    if not counts_up(numbers):
        return False
    following = block.getnext()
    if following is not None and following.tag == "pre" and not (block.tail or "").strip():
        return 1 < len(numbers) == (following.text or "").count("\n") + 1
    cell = next(block.iterancestors("td"), None)
    return cell is not None and any(contains(neighbour, "pre") for neighbour in cell.itersiblings())
