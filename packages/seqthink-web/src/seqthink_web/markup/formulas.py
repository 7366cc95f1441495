"""Formulas as TeX between `$` signs, from MathML, KaTeX, MathJax and pictures."""

import re
from itertools import islice, takewhile

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.markup.elements import blank, classes_of, contains, replace_with, words_in

_LEFT_FOR_MATHJAX = etree.XPath(
    ".//script[starts-with(@type, 'math/tex')] | .//@class[contains(., 'math')]/parent::*[not(*)]"
)
_WITH_A_SOURCE = etree.XPath("(.//@data-math | .//@data-latex | .//@data-tex)/..")
_WITHOUT_MATHML = etree.XPath(".//span/@class[. = 'katex-html']/..")
_DELIMITED_TEX = re.compile(r"\\[(\[](.*)\\[)\]]", re.DOTALL)
_TEX_PICTURE = {"math", "latex", "tex", "formula", "equation"}
_TEMPLATES = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msup", "mover"), "{0}^{{{1}}}"),
    **dict.fromkeys(("msub", "munder"), "{0}_{{{1}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{0}_{{{1}}}^{{{2}}}"),
}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & ", "mfenced": ", ", "mmultiscripts": " "}
_AROUND = {"msqrt": r"\sqrt{{{0}}}", "mtable": r"\begin{{matrix}} {0} \end{{matrix}}", "mtext": r"\text{{{0}}}"}
_DEEPEST = 60


def write_formulas(body: HtmlElement) -> None:
    """Afterwards a formula is a `<math>` with no children, which stands in place of all that drew it."""
    for formula in list(body.iter("math")):
        notes = (
            one.text_content() for one in formula.iter("annotation") if "tex" in one.get("encoding", "tex").lower()
        )
        _write(_drawing_of(formula), formula.get("alttext") or next(notes, None) or _as_tex(formula, 0))
    for holder in _WITH_A_SOURCE(body):
        if not contains(holder, "math"):
            _write(holder, holder.get("data-math") or holder.get("data-latex") or holder.get("data-tex") or "")
    for drawing in _WITHOUT_MATHML(body):
        drawing.attrib.pop("aria-hidden", "")
        for script in drawing.iterfind(".//*[@class='msupsub']"):
            script.text = " "
    for picture in list(body.iter("img")):
        if picture.get("alt") and not _TEX_PICTURE.isdisjoint(words_in(picture.get("class", ""))):
            _write(picture, picture.get("alt", ""))
    for formula in _LEFT_FOR_MATHJAX(body):
        text = formula.text_content().strip()
        if formula.tag == "script":
            for preview in takewhile(
                lambda one: "MathJax" in one.get("class", ""), formula.itersiblings(preceding=True)
            ):
                blank(preview)
            _write(formula, text)
        elif match := _DELIMITED_TEX.fullmatch(text):
            _write(formula, match[1])


def _write(element: HtmlElement, source: str) -> None:
    source = source.strip().strip("$")
    if source.startswith(r"{\displaystyle ") and source.endswith("}"):
        source = source.removeprefix(r"{\displaystyle ")[:-1].strip()
    if source:
        replace_with(element, str(element.tag) if element.tag in ("div", "p", "td", "li") else "span", "")
        etree.SubElement(element, "math").text = f"${source}$"


def _drawing_of(formula: HtmlElement) -> HtmlElement:
    """Typesetters put hidden MathML beside a picture of it, in one wrapper."""
    for wrapper in islice(formula.iterancestors(), 3):
        names = {wrapper.tag, *classes_of(wrapper)}
        if not names.isdisjoint(("katex", "mjx-container", "mwe-math-element", "MathJax", "MathJax_SVG")):
            return wrapper
    parent = formula.getparent()
    is_hidden_alone = parent is not None and len(parent) == 1 and "none" in parent.get("style", "")
    return parent if parent is not None and is_hidden_alone else formula


def _as_tex(element: HtmlElement, depth: int) -> str:
    tag = str(element.tag)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not len(element) or depth > _DEEPEST:
        return _AROUND.get(tag, "{0}").format(element.text_content().strip(" \n\t\u2061\u2062"))
    parts = [_as_tex(child, depth + 1) for child in element]
    if tag in _TEMPLATES:
        is_group = tag not in ("mfrac", "mroot") and len(element[0]) > 1
        return _TEMPLATES[tag].format(f"{{{parts[0]}}}" if is_group else parts[0], *parts[1:], "", "")
    inner = _AROUND.get(tag, "{0}").format(_SEPARATORS.get(tag, " ").join(filter(None, parts)))
    return element.get("open", "(") + inner + element.get("close", ")") if tag == "mfenced" else inner
