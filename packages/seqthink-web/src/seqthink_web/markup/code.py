"""Code as its author typed it, out of the markup that highlighters wrap it in."""

import re
from itertools import accumulate, chain, islice, takewhile

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.markup.elements import BLOCKS, HEADINGS, blank, classes_of, contains, is_inside, words_in

_LINE_CLASSES = {"line", "cm-line", "code-line", "token-line", "ec-line", "view-line", "crayon-line"}
_ENDS_A_LINE = {"br", *BLOCKS}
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
_HIGHLIGHTED = re.compile(rf"(?<!\S)(?:source|language|lang|highlight)-(?:{'|'.join(_BARE_LANGUAGES)})(?!\S)")
_MAY_BE_CODE = etree.XPath(
    "(.//div | .//td/span)/@class[contains(., 'ode') or contains(., 'source-') or contains(., 'lang')]/.."
)
_REMOVED = {"remove", "removed", "deleted", "deletion", "del", "minus"}
_ADDED = {"add", "added", "inserted", "insertion", "addition", "ins", "plus"}
_TOOLTIP = {"popup", "ttc", "viewcodeback"}
_UNSELECTABLE = re.compile(r"user-select:\s*none")
_PREFORMATTED = re.compile(r"(?=.*white-space:\s*pre(?!-line))(?=.*monospace)", re.DOTALL)
_LINE_IDS = "data-line-ids"


def normalize_code(root: HtmlElement) -> None:
    """Afterwards every code block is a `<pre>` with no children, and its language is its `lang`."""
    for element in list(root.iter("xmp", "listing", "plaintext")):
        element.tag = "pre"
    for element in list(root.iter("table", "div", "code", "tt")):
        is_block = _is_block_of_code(element) if element.tag in ("code", "tt") else _is_list_of_lines(element)
        if is_block and not is_inside(element, "pre"):
            _drop_layout_space(element)
            element.tag = "pre"
    for element in _styled_as_code(root):
        if contains(element, "br"):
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


def ids_by_line(block: HtmlElement) -> dict[str, int]:
    """The ids that were inside a normalized block, each with its line, counted from 0."""
    pairs = (pair.rpartition(":") for pair in block.get(_LINE_IDS, "").split())
    return {name: int(line) for name, _, line in pairs}


def _is_block_of_code(code: HtmlElement) -> bool:
    """A `<code>` of several lines that stands on its own, and that a style sheet makes into a block."""
    parent = code.getparent()
    previous, following = code.getprevious(), code.getnext()
    if parent is None or any(other is not None and other.tag not in _ENDS_A_LINE for other in (previous, following)):
        return False
    before = parent.text if previous is None else previous.tail
    if f"{before or ''}{code.tail or ''}".strip() or is_inside(code, "a", "th", "td", "dt", *HEADINGS):
        return False
    return contains(code, "br") or (parent.tag not in ("p", "li") and "\n" in code.text_content().strip())


def _styled_as_code(root: HtmlElement) -> list[HtmlElement]:
    """Other elements that name a language, or that are called code and keep their white space by the page's styles."""
    found = []
    for element in _MAY_BE_CODE(root):
        names = element.get("class", "")
        has_lines = "\n" in element.text_content().strip() or contains(element, "br")
        parent = element.getparent()
        is_cell = parent.tag == "td" and len(parent) == 1 and not f"{parent.text or ''}{element.tail or ''}".strip()
        is_highlighted = bool(_HIGHLIGHTED.search(names)) and (is_cell or (has_lines and element.tag == "div"))
        is_named = element.tag == "div" and has_lines and bool(words_in(names) & {"code", "codeblock", "sourcecode"})
        if not (is_highlighted or is_named) or any(one.tag in BLOCKS for one in element.iterdescendants()):
            continue
        if not is_inside(element, "pre", "code") and (is_highlighted or _keeps_space(root, element)):
            found.append(element)
    return found


def _keeps_space(root: HtmlElement, element: HtmlElement) -> bool:
    if element.get("data-lang") or element.get("data-language") or contains(element, "br"):
        return True
    rule = rf"\.(?:{'|'.join(map(re.escape, classes_of(element)))})\b[^{{}}]*\{{[^}}]*white-space: ?pre"
    return "white-space" in element.get("style", "") or any(
        re.search(rule, one.text or "") for one in root.iter("style")
    )


def _is_list_of_lines(element: HtmlElement) -> bool:
    """Editors and source browsers give each line an element, and use no `<pre>`."""
    if element.tag == "table":
        return any("blobcode" in words_in(cell.get("class", "")) for cell in next(element.iter("tr"), ()))
    if _PREFORMATTED.match(element.get("style", "")):
        return not contains(element, "pre", "p", *HEADINGS)
    first = next(iter(element), None)
    if first is None or first.tag != "div" or not _is_line(first) or contains(element, "pre", "p"):
        return False
    names = " ".join(outer.get("class", "") for outer in (element, *islice(element.iterancestors(), 1)))
    return bool(words_in(names) & {"code", "fragment", "cm", "highlight", "crayon"})


def _drop_layout_space(element: HtmlElement) -> None:
    """Outside `<pre>`, white space between rows and after `<br>` only lays the source out."""
    for part in element.iter():
        holds_lines = part is element and len(part) > 0 and all(child.tag == "div" for child in part)
        if part.tag in ("table", "tbody", "tr") or holds_lines:
            part.text = (part.text or "").strip()
            for child in part:
                child.tail = (child.tail or "").strip()
        elif part.tag == "br" and part.tail:
            part.tail = re.sub(r"\A\n[ \t]*", "", part.tail)


def _flatten(block: HtmlElement) -> None:
    language, name = _language_of(block), block.get("id")
    _drop_counted_cells(block)
    language = "diff" if _mark_changes(block) else language
    text, lines = _text_of(block)
    block.clear(keep_tail=True)
    block.tag, block.text = "pre", text
    block.set("lang", language)
    block.set(_LINE_IDS, " ".join(f"{''.join(name.split())}:{line}" for name, line in lines.items()))
    if name:
        block.set("id", name)
    label = block.getprevious()
    if language and label is not None and label.tag == "span" and label.text_content().lower() == language:
        blank(label)


def _drop_counted_cells(block: HtmlElement) -> None:
    """Line numbers that nothing names: each row starts with an element of its own, and those count up."""
    rows = list(block[0] if len(block) == 1 else block)
    rows = [row for row in rows if row.tag != "br"]
    firsts = [row[0] for row in rows if len(row) and not (row.text or "").strip() and not len(row[0])]
    numbers = [(first.text or "").strip() for first in firsts]
    if not (2 <= len(rows) == len(firsts) and numbers[0].isdecimal() and any(len(row) > 1 for row in rows)):
        return
    is_token = not words_in(firsts[0].get("class", "")).isdisjoint(("number", "mi", "token")) or "color" in firsts[
        0
    ].get("style", "")
    is_counting = numbers == [str(int(numbers[0][:9]) + step) for step in range(len(numbers))]
    if is_counting and not (is_token and not all(row[-1].tag == "div" for row in rows)):
        for first in firsts:
            first.text = ""
        for row in (row for row in rows if len(row) > 1 and row[-1].tag == "div"):
            row[-1].tag = "span"


def _mark_changes(block: HtmlElement) -> bool:
    """Where only colour says that a line is removed or added, it gets the sign of a diff."""
    lines = [one for one in block.iter("span", "div") if "line" in one.get("class", "") and _is_line(one)]
    words = [words_in(line.get("class", "")) for line in lines]
    signs = ["-" if own & _REMOVED else "+" if own & _ADDED else " " for own in words]
    is_written = all(
        line.text_content().startswith(sign) for line, sign in zip(lines, signs, strict=True) if sign != " "
    )
    if "-" not in signs or is_written:
        return False
    for line, sign in zip(lines, signs, strict=True):
        line.text = sign + (line.text or "")
    return True


def _text_of(block: HtmlElement) -> tuple[str, dict[str, int]]:
    """Its text, and the line of each id in it."""
    has_no_newline = "\n" not in block.text_content().strip()
    styles_break_lines = has_no_newline and not contains(block, "br")
    paragraphs = set(block) if has_no_newline and _is_made_of_paragraphs(block) else set()
    pieces = ["\n"]
    places: dict[str, int] = {}
    line_starts: list[int] = []
    walk = etree.iterwalk(block, events=("start", "end"))
    for event, element in walk:
        is_skipped = element is not block and _is_decoration(element)
        is_line = not is_skipped and (
            element.tag in ("div", "p", "li", "tr")
            or element in paragraphs
            or (styles_break_lines and _is_line(element))
        )
        if event == "start":
            if is_line:
                pieces += [] if pieces[-1].endswith("\n") else ["\n"]
                line_starts.append(len(pieces))
            for part in element.iter() if is_skipped else [element]:
                if name := part.get("id") or part.get("name"):
                    places.setdefault(name, len(pieces))
            if is_skipped:
                walk.skip_subtree()
            text = "" if is_skipped else "\n" if element.tag == "br" else element.text
        else:
            text = "" if element is block else element.tail or ""
            if is_skipped:  # This space sets the code off from its line number.
                text = text.removeprefix("\xa0")
            if is_line:  # It ends with exactly one line break, whether that is inside it, after it or missing.
                is_ended = line_starts.pop() < len(pieces) and pieces[-1].endswith("\n")
                text = ("" if is_ended else "\n") + text.removeprefix("\n")
        if text:
            pieces.append(text.replace("\r", ""))
    whole = "".join(pieces).replace("\xa0", " ").rstrip()
    code = whole.lstrip("\n")
    breaks = list(accumulate((piece.count("\n") for piece in pieces), initial=len(code) - len(whole))) if places else []
    return code, {name: max(breaks[place], 0) for name, place in places.items()}


def _is_made_of_paragraphs(block: HtmlElement) -> bool:
    """Editors for blogs give each paragraph of the code a `<span>` with an id, and a style that makes it a block."""
    return not block.text and all(child.tag == "span" and child.get("id") and not child.tail for child in block)


def _is_line(element: HtmlElement) -> bool:
    return not _LINE_CLASSES.isdisjoint(classes_of(element))


def _is_decoration(element: HtmlElement) -> bool:
    """Line numbers, buttons and tooltips. A wrapper may be named for its line numbers too, but it holds code."""
    if element.tag in ("button", "summary", "label", "script", "style", "svg") or element.get("role") == "button":
        return True
    words = words_in(element.get("class", ""))
    if words & _GUTTER and not _is_line(element):
        return not element.text_content().strip(" \n\t\xa0.:|0123456789")
    if _UNSELECTABLE.search(element.get("style", "")):
        return element.text_content().strip().isdecimal()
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
