"""Formulas, numbers, code and prose keep their meaning, whatever markup holds them."""

import pytest

from seqthink_web.content.pdf import read_pdf
from seqthink_web.markup.page import read_html
from tests.web.pages import PROSE, URL, markdown, pdf_of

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
        (f'<math alttext="{{\\displaystyle {TEX}}}"><mi>a</mi></math>', f"${TEX}$"),
        (f'<span data-latex="{TEX}">a1b</span>', f"${TEX}$"),
        (f'<img class="math" alt="{TEX}" src="/f.png">', f"${TEX}$"),
        ("<math><mfenced><mi>a</mi><mphantom>x</mphantom><mi>b</mi></mfenced></math>", "$(a, b)$"),
        ("<math><msup><mrow><mi>a</mi><mi>b</mi></mrow><mn>2</mn></msup></math>", "${a b}^{2}$"),
        ('<span class="katex-html" aria-hidden="true">10<span class="msupsub">3</span></span>', "10 3"),
        ("101<sub>2</sub>", "101_2"),
        ("2<sup>10</sup>", "2^10"),
        ("log<sub>2</sub>64", "log_(2)64"),
        ("<i>log<sub>10</sub></i><span>100</span>", "log_(10)100"),
        ("x<sub>i</sub>y", "x_(i)y"),
        ("2<sup>3</sup>4", "2^(3)4"),
        ("H<sub>2</sub>O", "H2O"),
        ("<button>Save</button>", "Save"),
        ("<span><button><em>rising</em></button></span>", "*rising*"),
        ("<code>a</code> <b><span><button>or</button></span></b> <code>b</code>", "`a` **or** `b`"),
        ('<span class="share">the share</span>', "the share"),
    ],
)
def test_what_stands_in_a_sentence(markup, expected):
    assert f"It is {expected} in all.\n" in read(f"<p>It is {markup} in all.</p>")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p><button>Draught</button> is the depth of the keel.</p>", "Draught is the depth of the keel."),
        ("<div>It is set by the <span><button>master</button></span>.</div>", "It is set by the master."),
        ("<p>npm install tides <span><button>Copy</button></span></p>", "npm install tides"),
        ("<p>It is done. <button>Undo</button> <button>close</button></p>", "It is done."),
    ],
)
def test_a_button_stays_only_as_a_part_of_a_sentence(markup, expected):
    assert f"\n\n{expected}\n\n" in read(markup)


@pytest.mark.parametrize(
    "markup",
    [
        '<style>@media screen{.a,main .listing{white-space:pre}}</style><div class="listing">{}</div>',
        '<style>#out { font-family: monospace; white-space: pre-wrap }</style><p id="out">{}</p>',
        '<div class="font-mono whitespace-pre-wrap">{}</div>',
        '<div style="white-space: pre">{}</div>',
        '<div data-language="yaml">{}</div>',
    ],
)
def test_code_that_only_styles_keep_in_lines(markup):
    assert "\nserver:\n  port: 80\n```" in read(markup.replace("{}", "server:\n  port: 80"))


@pytest.mark.parametrize("attribute", ['style="white-space: pre-wrap"', 'data-lang="en"', 'class="promo-code"'])
def test_prose_on_several_lines_of_the_source_is_no_code(attribute):
    assert "```" not in read(f"<div {attribute}>The tide is high today,\nand it is low tonight.</div>")


DIAGRAMS = [
    "<svg><style>.a{}</style><g><text>Accept <tspan>order</tspan></text></g><text>Charge card</text></svg>",
    "<svg><foreignObject><p>Accept order</p></foreignObject><foreignObject>Charge card</foreignObject></svg>",
    "<figure><svg><switch><foreignObject>Accept order</foreignObject><text>Accept…</text></switch>"
    "<text>Charge card</text></svg></figure>",
]


@pytest.mark.parametrize("diagram", DIAGRAMS)
@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("head", ["", '<meta property="og:type" content="article">'])
def test_a_diagram_is_given_by_its_labels(diagram, full, head):
    page = f"{head}<article>{PROSE}{diagram}{PROSE.replace('harbour', 'garden')}</article>"
    assert "\nDiagram: Accept order · Charge card\n" in read_html(page, URL, full=full).text


def test_icons_and_logos_are_no_diagrams():
    icons = '<svg aria-hidden="true"><text>i</text></svg><a href="/"><svg><text>Logo</text></svg></a><svg><g/></svg>'
    assert read(icons) == read("")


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
        "<pre><div><span>1</span><div>if a:</div></div><div><span>2</span><div>    b()</div></div></pre>",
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
