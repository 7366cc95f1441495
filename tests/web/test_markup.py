"""HTML to Markdown, element by element."""

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqthink_web.documents.fragments import Fragments
from seqthink_web.markup.page import read_html
from tests.web.pages import PROSE, URL, markdown, rendered

CODE = "if a:\n    b()\n\nc()"
HIGHLIGHTERS = {
    "pygments": '<div class="highlight-python"><div class="highlight"><pre><span></span><span class="linenos">1</span>'
    '<span class="k">if</span> a:\n<span class="linenos">2</span>    b()\n\nc()\n</pre></div></div>',
    "number column": '<div class="language-python highlight"><table><tr><td><div><pre>1\n2\n3\n4</pre></div></td>'
    f"<td><div><pre><code>{CODE}</code></pre></div></td></tr></table></div>",
    "number block": f'<div><pre>1\n2\n3\n4</pre><pre class="python">{CODE}</pre></div>',
    "prism": '<pre class="language-python line-numbers"><code><div class="token-line">if a:<br></div>'
    '<div class="token-line">    b()<br></div><div class="token-line"><br></div><div>c()<br></div></code></pre>',
    "shiki": '<pre data-language="python"><button>Copy</button><code><span class="line">if a:</span>'
    '<span class="line">    b()</span><span class="line"></span><span class="line">c()</span></code></pre>',
    "blocks on lines": '<pre lang="python"><div>if a:</div>\n<div>    b()</div>\n\n<div>c()</div></pre>',
    "editor": '<div class="cm-content" data-language="python">\n <div class="cm-line">if a:</div>\n '
    '<div class="cm-line">&nbsp;&nbsp;&nbsp; b()</div><div class="cm-line"><br></div>'
    '<div class="cm-line">c()</div></div>',
    "source browser": '<table data-lang="python">\n'
    + "".join(
        f'<tr>\n<td class="blob-num">9</td>\n<td class="blob-code">{line}</td></tr>\n' for line in CODE.split("\n")
    )
    + "</table>",
    "bare code": '<div><code class="lang-python">if a:<br>\n&nbsp; &nbsp; b()<br>\n<br>\nc()</code></div>',
    "brush": f'<pre class="brush: python; gutter: false">\n{CODE}\n</pre>',
    "unselectable numbers": '<pre lang="python">'
    + "".join(f'<span><span style="user-select:none">7</span>{line}\n</span>' for line in CODE.split("\n"))
    + '<span role="button">Copy</span></pre>',
    "space after numbers": '<div class="fragment" data-lang="python">'
    + "".join(f'<div class="line"><span class="lineno"> 7</span>&nbsp;{line}</div>' for line in CODE.split("\n"))
    + "</div>",
    "paragraphs": '<pre lang="python"><span id="a">if a:</span><span id="b">    b()<br><br>c()</span></pre>',
    "styled block": f'<div data-lang="python" style="font-family: monospace; white-space: pre">{CODE}</div>',
    "label": f'<div class="language-python"><span class="lang">python</span><pre>{CODE}</pre></div>',
    "xmp": f'<xmp class="python">{CODE}</xmp>',
    "carriage returns": '<pre lang="python">' + CODE.replace("\n", "&#13;\n") + "</pre>",
    "nested": f'<pre><pre class="playground"><code class="language-python">{CODE}</code></pre></pre>',
}


@pytest.mark.parametrize("highlighter", HIGHLIGHTERS)
def test_code_comes_out_as_it_was_typed(highlighter):
    assert markdown(HIGHLIGHTERS[highlighter]) == f"```python\n{CODE}\n```\n"


@pytest.mark.parametrize(
    "place",
    [
        "{}",
        "<ol start=9><li>a<ul><li>{}</ul></ol>",
        "<blockquote><ul><li>b{}</ul></blockquote>",
        "<dl><dt>t<dd>{}</dl>",
    ],
)
@given(st.lists(st.text("a `~#>-*\t<&\\|1.", max_size=8), max_size=4))
def test_any_code_survives_in_any_container(place, lines):
    code = "\n".join(["first", *lines, "last"])
    [block] = rendered(markdown(place.format(f"<pre>{escape(code)}</pre>"))).iter("pre")
    assert block.text_content() == f"{code}\n"


@pytest.mark.parametrize(
    "place", ["<p>{}</p>", "<h2>{}</h2>", "<ul><li>{}</ul>", "<table><tr><th>{}<th>-<tr><td>-<td></table>"]
)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["{}", "{}", "<code>{}</code>", '<a href="/x">{}</a>', "<span>{}</span>", "{} <br>"]),
            st.text("ab1 .)#>-+=*_`~[]()!<&;\\|:", min_size=1, max_size=6),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_text_stays_text(place, parts):
    source = place.format("".join(wrapper.format(escape(text)) for wrapper, text in parts))
    expected = "".join(text for _, text in parts) + ("--" if "table" in place else "")
    assert "".join(rendered(markdown(source)).text_content().split()) == expected.replace(" ", "")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("snake_case, a * b, x[0], C:\\dir, a &lt; b", "snake_case, a * b, x[0], C:\\dir, a < b"),
        ("<b> bold </b>and <i>it<b>al</b>ic</i> un<b>split</b>", "**bold** and italic unsplit"),
        ("<code>a</code><code>b</code> <kbd>`</kbd>", "`ab` `` ` ``"),
        ('<code><a href="v.html">Vec</a>&lt;T&gt;</code>', "[`Vec`](https://example.org/guide/v.html)`<T>`"),
        ('<a href="../a (1).html">up</a>', "[up](https://example.org/a%20%281%29.html)"),
        ('<a href="#x">here</a> <a href="javascript:go()">go</a> <a href="http://[">bad</a>', "here go bad"),
        ('<img src="/a.png" alt="A [map]"><img src="/spacer.gif">', r"![A \[map\]](https://example.org/a.png)"),
        ('<a href="/ci"><img src="/b.svg" alt="passing"></a>', "[passing](https://example.org/ci)"),
        ('2<sup>31</sup>, 2<sup>nd</sup>, seen<sup><a href="#n">4</a></sup>', "2^31, 2nd, seen[4]"),
        ("2<sup>n-1</sup>, 10<sup>3.5</sup>", "2^(n-1), 10^(3.5)"),
        ("<ol><li value=5>a<li>b</ol>", "5. a\n6. b"),
        ("<p>Run:<br><tt>if a:<br>&nbsp; b()</tt></p>", "Run:\n\n```\nif a:\n  b()\n```"),
        (
            "<p>One</p><code>if a:\n  b()</code><p>Two <code>c\nd</code></p>",
            "One\n\n```\nif a:\n  b()\n```\n\nTwo `c d`",
        ),
        ('<span class="MathJax_Preview">x</span><script type="math/tex">x_1</script>', "$x_1$"),
        ('<span class="math">\\(a_{1}*b\\)</span> <span class="math">c_</span>', "$a_{1}*b$ c\\_"),
        (
            '<button aria-expanded="false" aria-controls="a">Why?</button><div id="a" hidden><p>Because.</p></div>'
            '<button aria-expanded="false" aria-controls="m">Menu</button><div id="m" hidden>Home</div>',
            "Why?\n\nBecause.",
        ),
        ("<del>old</del> new<s></s>", "~~old~~ new"),
        ("one<br>two<br> <br>three", "one  \ntwo\n\nthree"),
        (
            '<span><math><mi>x</mi><annotation>x_1^2</annotation></math><span aria-hidden="true">x12</span></span>',
            "$x_1^2$",
        ),
        (
            '<ul><li><input type="checkbox" disabled checked>done<li>to do<ol><li>first</ol></ul>',
            "- [x] done\n- to do\n  1. first",
        ),
        ('<h2 id="a">Title <a class="headerlink" href="#a">¶</a></h2><h3></h3>', "## Title"),
        ("<h3><button>Question?</button></h3><button>Copy</button>", "### Question?"),
        ("<h2>Unclosed<pre>x</pre>", "Unclosed\n\n```\nx\n```"),
        (
            '<pre><code class="language-js">a</code><code class="language-ts">b</code></pre>',
            "```js\na\n```\n\n```ts\nb\n```",
        ),
        ("<pre>a&#1;b&#x1F;\x0c<b>c&#65535;</b>&#9;&#x10A;</pre>", "```\nabc\tĊ\n```"),
        ("<pre>1\n2\n3</pre>", "```\n1\n2\n3\n```"),
        (f'<div class="lang-de">{"<p></p>" * 2}<pre>x</pre></div>', "```\nx\n```"),
        ("<p>before</p></body></html><p>after\0\x08</p>", "before\n\nafter"),
    ],
)
def test_elements(source, expected):
    assert markdown(source) == f"{expected}\n"


def test_a_signature_is_one_piece_of_code_and_links_each_type_once():
    entry = '<dt class="sig"><em>def</em> <span>{}</span>(*<em>args</em>) → <a href="/t">Path</a></dt><dd>Text.</dd>'
    assert markdown(f"<dl>{entry.format('__call__')}{entry.format('cwd')}</dl>") == (
        "`def __call__(*args) → Path`\n\n[Path](https://example.org/t)\n\nText.\n\n`def cwd(*args) → Path`\n\nText.\n"
    )
    assert markdown('<h4 class="code-header">fn a()<div>where T</div></h4>') == "#### `fn a() where T`\n"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "<caption>Sizes</caption><tr><th>A<th>B<tr><td><code>a|b</code><td><p>one</p><ul><li>two</ul><tr><td><td>",
            "Sizes\n\n| A | B |\n| --- | --- |\n| `a\\|b` | one<br>two |",
        ),
        (
            "<tr><td rowspan=2>a<td>b<td>c<tr><td>d<td>e<tr><td colspan=2>f<td>g",
            "|  |  |  |\n| --- | --- | --- |\n| a | b | c |\n|  | d | e |\n| f |  | g |",
        ),
        (
            "<tr><th>Use<th>Code<tr><td>Loop<td><pre>for:\n  x</pre>",
            "**Use:** Loop\n\n**Code:**\n\n```\nfor:\n  x\n```",
        ),
        ("<tr><td><h1>Title</h1><td>left<tr><td>a<td>b", "# Title\n\nleft\n\na\n\nb"),
        ("<tr><td>only<td>row", "|  |  |\n| --- | --- |\n| only | row |"),
        ("<tr><td>side<td><ul><li>by side</ul>", "side\n\n- by side"),
        ("<thead><th>A<th>B</thead><tr><td>a<td>b", "| A | B |\n| --- | --- |\n| a | b |"),
        ("<tr><th>A<th><th>B<tr><td>a<td>&nbsp;<td>b", "| A | B |\n| --- | --- |\n| a | b |"),
        ("<tr><th>A<th>B<tr><td>a<td><svg><title>Yes</title></svg>", "| A | B |\n| --- | --- |\n| a | Yes |"),
        ("<tr><th>A<th>B<tr><td>a<td><table><tr><td>b<td>c</table>", "| A | B |\n| --- | --- |\n| a | b<br>c |"),
        (
            "<tr><th>A<th>B<tr><td>a<td><table><tr><th>C<th>D<tr><td>c<td>d</table>",
            "A\n\nB\n\na\n\n| C | D |\n| --- | --- |\n| c | d |",
        ),
        (
            "<tr><td colspan=2><h2>Types</h2><tr><td>int<td>a<tr><td colspan=2><h2>None</h2><tr><td><td>",
            "## Types\n\n|  |  |\n| --- | --- |\n| int | a |\n\n## None",
        ),
        ("<tr><td>a<td>b</td></tr><div>stray</div><tr><td>c<td>d", "a\n\nb\n\nstray\n\nc\n\nd"),
    ],
)
def test_tables(rows, expected):
    assert markdown(f"<table>{rows}</table>") == f"{expected}\n"


@pytest.mark.parametrize(
    "tabs",
    [
        '<div><ul role="tablist"><li role="tab">Go<li role="tab">C</ul><div><div role="tabpanel">one</div>'
        '<div role="tabpanel" hidden>two</div></div></div>',
        '<div><div class="tabbed-labels"><label>Go</label><label>C</label></div><div>'
        '<div class="tabbed-block">one</div><div class="tabbed-block">two</div></div></div>',
    ],
)
def test_every_tab_is_kept_under_its_name(tabs):
    assert markdown(tabs) == "**Go**\n\none\n\n**C**\n\ntwo\n"


def test_links_follow_the_base_element():
    page = '<html><head><base href="/v2/"></head><body><a href="a">a</a>'
    assert read_html(page, URL).text == "[a](https://example.org/v2/a)\n"


def test_an_id_inside_a_code_block_leads_to_its_line():
    document = read_html('<p>Text<pre>\n\n<b id="top">one</b>\n\n<a name="section-2">two</a>\nthree</pre>', URL)
    assert document.text[Fragments(document).locate("top") :].startswith("```\none")
    assert document.text[Fragments(document).locate("section-2") :].startswith("two\nthree")


def test_a_page_of_frames_links_to_them():
    page = '<html><frameset><frame src="a.html" name="index"><frame><noframes>No frames.</noframes></frameset>'
    assert read_html(page, URL).text == "[Frame: index](https://example.org/guide/a.html)\n"


def test_font_tags_that_are_never_closed_cost_nothing():
    assert markdown('<font size="2">a ' * 3000 + "<pre>  x\ny</pre>").endswith("a\n\n```\n  x\ny\n```\n")


def test_deep_nesting_loses_no_text_or_says_so():
    assert "deep words" in markdown("<div><b>" * 500 + "deep words")
    assert len(markdown("<blockquote>x" * 100)) < 6000
    document = read_html("<html><body>top" + "<div>" * 5000 + "bottom", URL)
    assert "bottom" in document.text or "could not be read to its end" in document.remarks[0]


TAGS = [
    *("p", "div", "ul", "li", "table", "tr", "td", "th", "pre", "code", "h2", "a href=/x", "b", "blockquote", "math"),
    *("main", "nav", "header", "template id=B:0", "div hidden id=S:0", "dt class=sig", "ul role=tablist", "frameset"),
]


@given(
    st.lists(
        st.sampled_from([*(f"<{tag}>" for tag in TAGS), *(f"</{tag.split()[0]}>" for tag in TAGS), "x", "&#1;", PROSE])
    )
)
def test_any_tag_soup_is_read(pieces):
    document = read_html("".join(pieces), URL)
    assert all(0 <= offset < len(document.text) for offset in document.anchors.values())
    for heading in document.headings:
        assert document.text[heading.offset :].lstrip(" -").startswith(f"{'#' * heading.level} ")
