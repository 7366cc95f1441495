"""The language of a code block, as its highlighter names it."""

import re
from itertools import islice, takewhile

from lxml.html import HtmlElement

from seqthink_web.markup.elements import HEADINGS, classes_of

_NAME = r"[\w+#.-]{1,30}"
_PREFIX = r"\blang(?:uage)?-|(?<!\S)(?:highlight-source-|highlight-|src-)|\bbrush: ?"
LANGUAGE_CLASS = re.compile(rf"(?:{_PREFIX})({_NAME})")

_NO_LANGUAGE = {
    *("default", "none", "plain", "plaintext", "text", "txt", "undefined", "rouge", "auto", "override"),
    *("wrapper", "container", "block", "code", "line", "lines", "en"),
}
_KNOWN_LANGUAGES = {
    *("bash", "c", "cpp", "csharp", "css", "diff", "elixir", "go", "haskell", "html", "java", "javascript", "js"),
    *("json", "julia", "kotlin", "lua", "perl", "php", "python", "r", "ruby", "rust", "scala", "sh", "shell", "sql"),
    *("swift", "toml", "ts", "typescript", "xml", "yaml"),
}
_KNOWN_LANGUAGE_CLASS = re.compile(rf"(?<!\S)(?:source|language|lang|highlight)-(?:{'|'.join(_KNOWN_LANGUAGES)})(?!\S)")
_FURTHEST_WRAPPER = 7
"""In levels: a table of line numbers may lie between the code and the element that names its language."""
_MOST_CHILDREN_OF_A_WRAPPER = 5


def names_a_known_language(element: HtmlElement) -> bool:
    """Whether a class or an attribute names a programming language, and so cannot mean the language of the page."""
    stated = element.get("data-language") or element.get("data-lang")
    return stated in _KNOWN_LANGUAGES or bool(_KNOWN_LANGUAGE_CLASS.search(element.get("class", "")))


def language_of(block: HtmlElement) -> str:
    """The language that is named on the block's `<code>`, on the block, or on a wrapper. Empty if none is."""
    names = []
    for element in (*islice(block.iter("code"), 1), block):
        names += _names_on(element, is_wrapper=False)
    for wrapper in takewhile(_only_wraps, islice(block.iterancestors(), _FURTHEST_WRAPPER)):
        names += _names_on(wrapper, is_wrapper=True)
    for name in names:
        if re.fullmatch(_NAME, name) and name.lower() not in _NO_LANGUAGE:
            return name.lower()
    return ""


def _names_on(element: HtmlElement, *, is_wrapper: bool) -> list[str]:
    """What the element's attributes and classes offer as a language, the surest first."""
    classes = classes_of(element)
    names = [element.get("data-language", ""), element.get("data-lang", "")]
    if not is_wrapper:
        names.append(element.get("lang", ""))
    names += LANGUAGE_CLASS.findall(element.get("class", ""))
    if not is_wrapper or "highlight" in classes:
        names += [name for name in classes if name in _KNOWN_LANGUAGES]
    return list(filter(None, names))


def _only_wraps(element: HtmlElement) -> bool:
    """Whether an element holds little but the block. Further out, `lang-de` is the language of the page."""
    children = list(islice(element, _MOST_CHILDREN_OF_A_WRAPPER + 1))
    if element.tag == "body" or len(children) > _MOST_CHILDREN_OF_A_WRAPPER:
        return False
    return not any(child.tag in ("p", *HEADINGS) for child in children)
