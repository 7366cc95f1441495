"""Formulas, numbers, code and prose keep their meaning, whatever markup holds them."""

import pytest

from seqthink_web.content.pdf import read_pdf
from tests.web.pages import PROSE, markdown, pdf_of

TEX = r"\frac{a_1}{b}"
ANNOTATED = f'<math><semantics><mi>a</mi><annotation encoding="application/x-tex">{TEX}</annotation></semantics></math>'


def read(part):
    return markdown(f"<main><h1>Tides</h1>{PROSE}{part}{PROSE}</main>")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", r"$\frac{1}{2}$"),
        ("<math><msup><mn>10</mn><mn>3</mn></msup></math>", "$10^{3}$"),
        ("<math><msqrt><mi>x</mi></msqrt></math>", r"$\sqrt{x}$"),
        (f'<span class="katex"><span>{ANNOTATED}</span><span aria-hidden="true">a1b</span></span>', f"${TEX}$"),
        (f'<span><span style="display: none">{ANNOTATED}</span><img aria-hidden="true" alt="x"></span>', f"${TEX}$"),
        (f'<script type="math/tex">{TEX}</script>', f"${TEX}$"),
        (r"\(a_1 * b_2 * c\)", "$a_1 * b_2 * c$"),
        ("101<sub>2</sub>", "101_2"),
        ("2<sup>10</sup>", "2^10"),
        ("<button>Save</button>", "Save"),
        ('<span class="share">the share</span>', "the share"),
    ],
)
def test_what_stands_in_a_sentence(markup, expected):
    assert f"It is {expected} in all.\n" in read(f"<p>It is {markup} in all.</p>")


@pytest.mark.parametrize("name", ["related", "social", "sidebar", "promo", "cookie", "share"])
def test_a_class_name_alone_drops_no_prose(name):
    sentence = "Each cookie is kept for one day, and is sent only to the server that set it, whatever the page asks."
    assert sentence in read(f'<div class="{name}"><p>{sentence}</p><p>{sentence} Then it ends.</p></div>')


@pytest.mark.parametrize(
    "markup",
    [
        '<pre><span class="ln">1</span>if a:\n<span class="ln">2</span>    b()</pre>',
        "<table><tr><td><pre>1\n2</pre></td><td><pre>if a:\n    b()</pre></td></tr></table>",
        "<pre><div>if a:</div><div>    b()</div></pre>",
        '<div style="white-space: pre; font-family: monospace"><div>if a:</div><div>    b()</div></div>',
        '<div class="fragment"><div class="line">if a:</div><div class="line">    b()</div></div>',
    ],
)
def test_code_keeps_its_lines_and_loses_their_numbers(markup):
    assert "\n```\nif a:\n    b()\n```\n" in read(markup)


def test_removed_lines_are_marked():
    kinds = {"diff remove": "old()", "diff add": "new()", "": "x"}
    lines = "\n".join(f'<span class="line {kind}">{code}</span>' for kind, code in kinds.items())
    assert "```diff\n-old()\n+new()\n x\n```" in read(f"<pre><code>{lines}</code></pre>")


def test_a_pdf_keeps_its_code_indented_and_its_columns_apart():
    placed = [
        ("F", 50, 700, "Call it like this, with a port:"),
        ("M", 50, 680, "def tide(port):"),
        ("M", 50 + 4 * 7.2, 666, "return port.level"),
        *(("F", x, 630, text) for x, text in ((50, "Port name"), (200, "High water"), (350, "4.5"))),
    ]
    content = " ".join(f"BT /{font} 12 Tf {x} {y} Td ({text}) Tj ET" for font, x, y, text in placed)
    assert read_pdf(pdf_of(content)).text.splitlines()[2:] == [
        "Call it like this, with a port:",
        *("```", "def tide(port):", "    return port.level", "```"),
        "Port name | High water | 4.5",
    ]
