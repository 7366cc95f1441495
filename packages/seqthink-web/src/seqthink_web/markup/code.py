"""Code as its author typed it, out of the markup that highlighters wrap it in."""

import re
from itertools import chain, islice, takewhile

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.markup.elements import HEADINGS, blank, classes_of, contains, is_inside, words_in

_LINE_CLASSES = {"line", "cm-line", "code-line", "token-line", "ec-line", "view-line", "crayon-line"}
_GUTTER = {"lineno", "linenos", "linenumber", "linenumbers", "lnt", "ln", "gutter", "blobnum"}
_LANGUAGE_CLASS = re.compile(
    r"(?:\blang(?:uage)?-|(?<!\S)(?:highlight-source-|highlight-|src-)|\bbrush: ?)([\w+#.-]{1,30})"
)
_LANGUAGE = re.compile(r"[\w+#.-]{1,30}")
_NO_LANGUAGE = {"default", "none", "plain", "plaintext", "text", "txt", "undefined", "rouge", "auto", "override"}
_NO_LANGUAGE |= {"wrapper", "container", "block", "code", "line", "lines", "en"}
_BARE_LANGUAGES = {
    *("bash", "c", "cpp", "csharp", "css", "diff", "elixir", "go", "haskell", "html", "java", "javascript", "js"),
    *("json", "julia", "kotlin", "lua", "perl", "php", "python", "r", "ruby", "rust", "scala", "sh", "shell", "sql"),
    *("swift", "toml", "ts", "typescript", "xml", "yaml"),
}
_TOOLTIP = {"popup", "ttc", "viewcodeback"}


def normalize_code(root: HtmlElement) -> None:
    """Afterwards every code block is a `<pre>` with no children, and its language is its `lang`."""
    for element in list(root.iter("table", "div", "code")):
        is_block = _is_block_of_code(element) if element.tag == "code" else _is_list_of_lines(element)
        if is_block and not is_inside(element, "pre"):
            _drop_layout_space(element)
            element.tag = "pre"
    for block in [block for block in root.iter("pre") if not is_inside(block, "pre")]:
        flavours = block.findall("code")
        if len(flavours) > 1 and all(_LANGUAGE_CLASS.search(code.get("class", "")) for code in flavours):
            block.tag = "div"  # One example in several languages, of which a switch shows one.
        for code in flavours if block.tag == "div" else [block]:
            _flatten(code)
    for block in list(root.iter("pre")):
        if _is_gutter(block):
            blank(block)


def _is_block_of_code(code: HtmlElement) -> bool:
    """A `<code>` of several lines that stands on its own, and that a style sheet makes into a block."""
    parent = code.getparent()
    if parent is None or code.getprevious() is not None or code.getnext() is not None:
        return False
    if f"{parent.text or ''}{code.tail or ''}".strip() or is_inside(code, "a", "th", "td", "dt", *HEADINGS):
        return False
    return contains(code, "br") or (parent.tag not in ("p", "li") and "\n" in code.text_content().strip())


def _is_list_of_lines(element: HtmlElement) -> bool:
    """Editors and source browsers give each line an element, and use no `<pre>`."""
    if element.tag == "table":
        return any("blobcode" in words_in(cell.get("class", "")) for cell in next(element.iter("tr"), ()))
    first = next(iter(element), None)
    if first is None or first.tag != "div" or not _is_line(first) or contains(element, "pre", "p"):
        return False
    names = " ".join(outer.get("class", "") for outer in (element, *islice(element.iterancestors(), 1)))
    return bool(words_in(names) & {"code", "fragment", "cm", "highlight", "crayon"})


def _drop_layout_space(element: HtmlElement) -> None:
    """Outside `<pre>`, white space between rows and after `<br>` only lays the source out."""
    for part in element.iter():
        if part.tag in ("table", "tbody", "tr") or (part is element and part.tag == "div"):
            part.text = None
            for child in part:
                child.tail = None
        elif part.tag == "br" and part.tail:
            part.tail = re.sub(r"\A\n[ \t]*", "", part.tail)


def _flatten(block: HtmlElement) -> None:
    language, text = _language_of(block), _text_of(block)
    names = [name for element in block.iter() if (name := element.get("id"))]
    block.clear(keep_tail=True)
    block.tag, block.text = "pre", text
    block.set("lang", language)
    if names:
        block.set("id", names[0])


def _text_of(block: HtmlElement) -> str:
    styles_break_lines = "\n" not in block.text_content().strip() and not contains(block, "br")
    pieces = ["\n"]
    line_starts: list[int] = []
    walk = etree.iterwalk(block, events=("start", "end"))
    for event, element in walk:
        is_skipped = element is not block and _is_decoration(element)
        is_line = not is_skipped and (
            element.tag in ("div", "p", "li", "tr") or (styles_break_lines and _is_line(element))
        )
        if event == "start":
            if is_line:
                pieces += [] if pieces[-1].endswith("\n") else ["\n"]
                line_starts.append(len(pieces))
            if is_skipped:
                walk.skip_subtree()
            text = "" if is_skipped else "\n" if element.tag == "br" else element.text
        else:
            text = "" if element is block else element.tail or ""
            if is_line:  # It ends with exactly one line break, whether that is inside it, after it or missing.
                is_ended = line_starts.pop() < len(pieces) and pieces[-1].endswith("\n")
                text = ("" if is_ended else "\n") + text.removeprefix("\n")
        if text:
            pieces.append(text)
    return "".join(pieces).replace("\xa0", " ").rstrip().lstrip("\n")


def _is_line(element: HtmlElement) -> bool:
    return not _LINE_CLASSES.isdisjoint(classes_of(element))


def _is_decoration(element: HtmlElement) -> bool:
    """Line numbers, buttons and tooltips. A wrapper may be named for its line numbers too, but it holds code."""
    if element.tag in ("button", "summary", "label", "script", "style", "svg"):
        return True
    words = words_in(element.get("class", ""))
    if words & _GUTTER and not _is_line(element):
        return not element.text_content().strip(" \n\t\xa0.:|0123456789")
    return bool(words & _TOOLTIP)


def _is_gutter(block: HtmlElement) -> bool:
    """A column of line numbers beside the code. Output that happens to be 1, 2, 3 is not placed like one."""
    numbers = (block.text or "").split()
    if not numbers or not all(number.isdecimal() for number in numbers):
        return False
    cell = next(block.iterancestors("td"), None)
    is_beside_code = cell is not None and any(contains(neighbour, "pre") for neighbour in cell.itersiblings())
    following = block.getnext()
    if following is not None and following.tag == "pre" and not (block.tail or "").strip():
        is_beside_code = len(numbers) > 1 and len(numbers) == (following.text or "").count("\n") + 1
    return is_beside_code and numbers == [str(int(numbers[0][:9]) + step) for step in range(len(numbers))]


def _language_of(block: HtmlElement) -> str:
    """Highlighters name it on the `<code>`, on the `<pre>`, or on a wrapper up to a table's depth away."""
    own = [*islice(block.iter("code"), 1), block]
    wrappers = takewhile(_only_wraps, islice(block.iterancestors(), 7))
    for element in chain(own, wrappers):
        names = [element.get("data-language"), element.get("data-lang"), element.get("lang") if element in own else ""]
        names += _LANGUAGE_CLASS.findall(element.get("class", ""))
        if element in own or "highlight" in classes_of(element):
            names += [name for name in classes_of(element) if name in _BARE_LANGUAGES]
        for name in filter(None, names):
            if _LANGUAGE.fullmatch(name) and name.lower() not in _NO_LANGUAGE:
                return name.lower()
    return ""


def _only_wraps(element: HtmlElement) -> bool:
    """Further out, `lang-de` is the language of the page."""
    children = list(islice(element, 6))
    return element.tag != "body" and len(children) < 6 and not any(child.tag in ("p", *HEADINGS) for child in children)
