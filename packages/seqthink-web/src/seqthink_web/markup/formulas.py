"""Formulas as TeX between `$` signs, from MathML, KaTeX, MathJax and pictures."""

import re
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.markup.elements import blank, class_words, classes_of, contains, replace_with

_WITH_TEX_IN_AN_ATTRIBUTE = etree.XPath("(.//@data-math | .//@data-latex | .//@data-tex)/..")
_MATHJAX_SCRIPTS = etree.XPath(".//script[starts-with(@type, 'math/tex')]")
_LEAVES_NAMED_MATH = etree.XPath(".//@class[contains(., 'math')]/parent::*[not(*)]")
_KATEX_DRAWINGS = etree.XPath(".//span/@class[. = 'katex-html']/..")
_DELIMITED_TEX = re.compile(r"\\[(\[](.*)\\[)\]]", re.DOTALL)
_TEX_PICTURE_WORDS = {"math", "latex", "tex", "formula", "equation"}
_TYPESETTERS = {"katex", "mjx-container", "mwe-math-element", "MathJax", "MathJax_SVG"}

# How MathML's elements are written in TeX: those whose children each have a role, and those that are a series.
_BY_ROLE = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msup", "mover"), "{0}^{{{1}}}"),
    **dict.fromkeys(("msub", "munder"), "{0}_{{{1}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{0}_{{{1}}}^{{{2}}}"),
}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & ", "mfenced": ", "}
_AROUND = {"msqrt": r"\sqrt{{{0}}}", "mtable": r"\begin{{matrix}} {0} \end{{matrix}}", "mtext": r"\text{{{0}}}"}
_INVISIBLE_OPERATORS = "\u2061\u2062"
_DEEPEST = 60


def write_formulas(body: HtmlElement) -> None:
    """Replace all that draws each formula with one `<math>` element, whose only content is the TeX."""
    for formula in list(body.iter("math")):
        _write(_drawing_of(formula), _stated_tex(formula) or _as_tex(formula, depth=0))
    for holder in _WITH_TEX_IN_AN_ATTRIBUTE(body):
        if not contains(holder, "math"):
            _write(holder, holder.get("data-math") or holder.get("data-latex") or holder.get("data-tex") or "")
    for drawing in _KATEX_DRAWINGS(body):  # Those that are left have no source, so their signs have to do.
        drawing.attrib.pop("aria-hidden", "")
        for exponent in drawing.iterfind(".//*[@class='msupsub']"):
            exponent.text = f" {exponent.text or ''}"
    for picture in list(body.iter("img")):
        if class_words(picture) & _TEX_PICTURE_WORDS:
            _write(picture, picture.get("alt", ""))
    _write_what_awaits_mathjax(body)


def _write_what_awaits_mathjax(body: HtmlElement) -> None:
    for script in _MATHJAX_SCRIPTS(body):
        for preview in list(islice(script.itersiblings(preceding=True), 3)):
            if "MathJax" not in preview.get("class", ""):
                break
            blank(preview)
        _write(script, script.text_content())
    for leaf in _LEAVES_NAMED_MATH(body):
        delimited = _DELIMITED_TEX.fullmatch(leaf.text_content().strip())
        if delimited:
            _write(leaf, delimited[1])


def _write(element: HtmlElement, tex: str) -> None:
    """Replace the content of `element` with a formula. Without any TeX, it stays as it is."""
    tex = tex.strip().strip("$")
    if tex.startswith(r"{\displaystyle ") and tex.endswith("}"):
        tex = tex.removeprefix(r"{\displaystyle ").removesuffix("}").strip()
    if not tex:
        return
    is_block = element.tag in ("div", "p", "td", "li")
    replace_with(element, str(element.tag) if is_block else "span", "")
    etree.SubElement(element, "math").text = f"${tex}$"


def _stated_tex(formula: HtmlElement) -> str:
    """The TeX that a MathML formula was made from, if it carries that."""
    if formula.get("alttext"):
        return formula.get("alttext", "")
    for annotation in formula.iter("annotation"):
        if "tex" in annotation.get("encoding", "tex").lower():
            return annotation.text_content()
    return ""


def _drawing_of(formula: HtmlElement) -> HtmlElement:
    """The wrapper in which a typesetter put hidden MathML beside a picture of it, or else the formula itself."""
    for wrapper in islice(formula.iterancestors(), 3):
        if wrapper.tag in _TYPESETTERS or not _TYPESETTERS.isdisjoint(classes_of(wrapper)):
            return wrapper
    parent = formula.getparent()
    if parent is not None and len(parent) == 1 and "none" in parent.get("style", ""):
        return parent
    return formula


def _as_tex(element: HtmlElement, depth: int) -> str:
    """Write MathML as TeX."""
    tag = str(element.tag)
    around = _AROUND.get(tag, "{0}")
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not len(element) or depth > _DEEPEST:
        return around.format(element.text_content().strip(f" \n\t{_INVISIBLE_OPERATORS}"))
    parts = [_as_tex(child, depth + 1) for child in element]
    if tag in _BY_ROLE:
        if tag not in ("mfrac", "mroot") and len(element[0]) > 1:  # The base of an exponent has several signs.
            parts[0] = f"{{{parts[0]}}}"
        return _BY_ROLE[tag].format(*parts, "", "")  # Broken markup may lack children.
    series = around.format(_SEPARATORS.get(tag, " ").join(filter(None, parts)))
    if tag == "mfenced":
        return element.get("open", "(") + series + element.get("close", ")")
    return series
