"""Code as its author typed it, out of the markup that highlighters wrap it in."""

import re
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.markup.elements import blank, classes_of, contains, is_inside, words_in

_LINE_CLASSES = {"line", "cm-line", "code-line", "token-line", "ec-line", "view-line", "crayon-line"}
_GUTTER = {"lineno", "linenos", "linenumber", "linenumbers", "lnt", "ln", "gutter", "blobnum"}
_LANGUAGE_CLASS = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|src-|brush: ?)([\w+#.-]{1,30})")
_LANGUAGE = re.compile(r"[\w+#.-]{1,30}")
_NO_LANGUAGE = {"default", "none", "plain", "plaintext", "text", "txt", "undefined", "rouge", "auto", "override"}
_NO_LANGUAGE |= {"wrapper", "container", "block", "code", "line", "lines", "en"}
_BARE_LANGUAGES = {
    *("bash", "c", "cpp", "csharp", "css", "diff", "elixir", "go", "haskell", "html", "java", "javascript", "js"),
    *("json", "julia", "kotlin", "lua", "perl", "php", "python", "r", "ruby", "rust", "scala", "sh", "shell", "sql"),
    *("swift", "toml", "ts", "typescript", "xml", "yaml"),
}
_PRESERVES_SPACE = re.compile(r"white-space:\s*pre|whitespace-pre")


def normalize_code(root: HtmlElement) -> None:
    """Afterwards every code block is a `<pre>` with no children, and its language is its `lang`."""
    for element in list(root.iter("table", "div", "code")):
        if not is_inside(element, "pre") and _is_code_without_pre(element):
            element.tag = "pre"
    for block in [block for block in root.iter("pre") if not is_inside(block, "pre")]:
        alternatives = block.findall("code")
        if len(alternatives) > 1 and all(_LANGUAGE_CLASS.search(code.get("class", "")) for code in alternatives):
            block.tag = "div"  # One example in several flavours, of which a switch shows one.
        for code in alternatives if block.tag == "div" else [block]:
            _flatten(code)
    for block in list(root.iter("pre")):
        if _is_gutter(block):
            blank(block)


def _is_code_without_pre(element: HtmlElement) -> bool:
    if element.tag == "code":
        parent = element.getparent()
        assert parent is not None
        stands_alone = len(parent) == 1 and not f"{parent.text or ''}{element.tail or ''}".strip()
        is_block = stands_alone or _PRESERVES_SPACE.search(f"{element.get('style')} {element.get('class')}")
        if is_block and not is_inside(element, "a", "th", "td", "dt", "li"):
            # With <br> the line ends of the source are mere spaces; without it, indented lines tell code from prose.
            return (
                contains(element, "br")
                or (bool(re.search(r"\S\n\s", element.text_content().strip()))
                and parent.tag != "p")
            )
        return False
    if element.tag == "table":
        first_row = next(element.iter("tr"), ())
        return any("blobcode" in words_in(cell.get("class", "")) for cell in first_row)
    is_lines = len(element) and all(
        line.tag == "div" and _LINE_CLASSES.intersection(classes_of(line)) for line in element
    )
    names = " ".join(outer.get("class", "") for outer in (element, *islice(element.iterancestors(), 1)))
    return bool(is_lines and words_in(names) & {"code", "fragment", "cm", "highlight", "crayon"}) and not contains(
        element, "pre"
    )


def _flatten(block: HtmlElement) -> None:
    language, text = _language_of(block), code_text(block)
    names = [name for element in block.iter() if (name := element.get("id"))]
    block.clear(keep_tail=True)
    block.tag, block.text = "pre", text
    block.set("lang", language)
    if names:
        block.set("id", names[0])


def code_text(block: HtmlElement) -> str:
    lines_are_unbroken = "\n" not in block.text_content().strip() and not contains(block, "br")
    is_table = block.find("tr") is not None or block.find("tbody") is not None
    pieces: list[str] = []
    line_starts: list[int] = []
    walk = etree.iterwalk(block, events=("start", "end"))
    for event, element in walk:
        is_line = element.tag in ("div", "p", "li", "tr") or (
            lines_are_unbroken and not _LINE_CLASSES.isdisjoint(classes_of(element))
        )
        if event == "start":
            if is_line:
                pieces += ["\n"] if pieces and not pieces[-1].endswith("\n") else []
                line_starts.append(len(pieces))
            if element is not block and _is_decoration(element):
                walk.skip_subtree()
                continue
            text = "\n" if element.tag == "br" else element.text
        else:
            if is_line and (line_starts.pop() == len(pieces) or not pieces[-1].endswith("\n")):
                pieces += [] if element.tag == "div" and _is_decoration(element) else ["\n"]
            text = None if element is block else element.tail
        is_layout = is_table and element.tag in ("pre", "tbody", "tr", "td") and (event, element.tag) != ("start", "td")
        # Source that was laid out with a line end after each block, or after a <br> outside <pre>, means it once.
        if text and event == "end" and is_line and element.tag != "span" and not text.strip():
            continue
        if text and not is_layout:
            pieces.append(text)
    return "".join(pieces).replace("\xa0", " ").replace("\u200b", "").rstrip().lstrip("\n")


def _is_decoration(element: HtmlElement) -> bool:
    """Line numbers, buttons and tooltips. A wrapper may be named for its line numbers too, but it holds code."""
    if element.tag in ("button", "summary", "input", "label"):
        return True
    words = words_in(element.get("class", ""))
    if words & _GUTTER:
        return not element.text_content().strip(" \n\t\xa0.:|0123456789") and element.get("class") != "line"
    return bool(words & {"popup", "ttc"})


def _is_gutter(block: HtmlElement) -> bool:
    """A column of line numbers beside the code. Output that happens to be 1, 2, 3 is not named or placed like one."""
    numbers = (block.text or "").split()
    if not numbers or not all(number.isdecimal() for number in numbers):
        return False
    if (cell := next(block.iterancestors("td"), None)) is not None:
        return any(contains(neighbour, "pre") for neighbour in cell.itersiblings())
    return block.get("data-gutter") is not None


def _language_of(block: HtmlElement) -> str:
    """Highlighters name it on the `<code>`, on the `<pre>`, or on a wrapper up to a table's depth away."""
    own = [*islice(block.iter("code"), 1), block]
    wrappers = [outer for outer in islice(block.iterancestors(), 7) if outer.tag in ("div", "figure", "table")]
    for element in (*own, *wrappers[:5]):
        names = [
            element.get("data-language"),
            element.get("data-lang"),
            element.get("lang") if element in own else None,
        ]
        names += _LANGUAGE_CLASS.findall(element.get("class", ""))
        if element in own or "highlight" in classes_of(element):
            names += [name for name in classes_of(element) if name in _BARE_LANGUAGES]
        for name in filter(None, names):
            if _LANGUAGE.fullmatch(name) and name.lower() not in _NO_LANGUAGE:
                return name.lower()
    return ""
