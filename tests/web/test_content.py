"""Which part of a page is its content."""

import json

import pytest

from seqthink_web.documents.fragments import Fragments
from seqthink_web.markup.page import read_html
from tests.web.pages import PROSE, URL, markdown

LINKS = "".join(f'<li><a href="/{n}">FURNITURE number {n}</a>' for n in range(30))
CONTENT = f"<h1>Title</h1>{PROSE}<pre>code</pre>"


@pytest.mark.parametrize(
    "furniture",
    [
        f"<nav><ul>{LINKS}</ul></nav>",
        f'<div class="docSidebar_x7"><h3>FURNITURE</h3><ul>{LINKS}</ul></div>',
        f"<aside><ul>{LINKS}</ul></aside>",
        '<div role="dialog">FURNITURE</div>',
        '<div id="cookie-banner">FURNITURE</div>',
        '<ins class="adsbygoogle">FURNITURE</ins>',
        '<ul class="breadcrumbs"><li>FURNITURE</ul>',
        '<div class="toc"><a href="#a">FURNITURE</a></div>',
        '<div id="comments"><h2>Comments</h2><div class="comment">FURNITURE</div></div>',
        '<a class="skip-link" href="#m">FURNITURE</a><span class="sr-only">FURNITURE</span>',
        '<a href="https://play.test/?code=a%0Ab">FURNITURE</a>',
        '<p style="display: none">FURNITURE</p><noscript>FURNITURE</noscript><script>FURNITURE</script>',
        "<footer>FURNITURE</footer>",
    ],
)
@pytest.mark.parametrize("layout", ["<main>{}</main>", "{}"])
def test_furniture_is_left_out(layout, furniture):
    assert markdown(layout.format(CONTENT + furniture)) == markdown(CONTENT)


@pytest.mark.parametrize(
    "layout",
    [
        "<div>FURNITURE</div><main>{}</main>",
        "<title>Title</title><header><h1>FURNITURE</h1></header><div>{}</div>",
        f"<table><tr><td><ul>{LINKS}</ul></td><td>{{}}</td></tr></table>",
        '<div>FURNITURE</div><div class="post-content">{}</div><aside>FURNITURE</aside>',
        '<div class="layout-sidebar-left">{}</div>',
        '<div id="titlearea">FURNITURE</div>{}<div class="catlinks"><a href="/c">FURNITURE</a></div>',
        '<div class="header"></div>{}<div class="header">Next: <a href="/b">FURNITURE</a>, <a href="/">Up</a></div>',
    ],
)
def test_the_content_is_found_in_any_layout(layout):
    assert markdown(layout.format(CONTENT)) == markdown(CONTENT)


@pytest.mark.parametrize(
    "content",
    [
        '<section id="cookies-and-consent"><h2>Cookies and consent</h2><p>WANTED</p></section>',
        '<div id="Comments"><div class="x">Next</div><h4>3.1 Comments</h4><p>WANTED</p></div>',
        '<div id="subscribe"><code>WANTED()</code></div>',
        '<div class="md:pt-[--navbar-height] has-sidebar">WANTED</div>',
        '<div class="css-1ad9k sc-bdAdXq item_aD" id="9f-ad12">WANTED</div>',
        '<div class="toctree-wrapper toc"><a href="next.html">WANTED</a></div>',
        '<aside class="note"><a href="/a">WANTED</a></aside>',
        "<blockquote>Said.<footer>WANTED</footer></blockquote>",
        '<div class="comments"><pre>WANTED</pre></div>',
        '<div hidden="until-found">WANTED</div>',
        '<div class="sidebar"><p>WANTED, as a box in a book.</p></div>',
        "<aside>WANTED: never run it as root.</aside>",
        '<table><tr><th>A<th>B<tr><td>a<td><span class="sr-only">WANTED</span></table>',
    ],
)
@pytest.mark.parametrize("layout", ["<main>{}</main>", "{}"])
def test_content_that_resembles_furniture_stays(layout, content):
    assert "WANTED" in markdown(layout.format(CONTENT + content))


def test_a_header_keeps_the_pages_own_title():
    page = f"<title>Tides - Harbour blog</title><header><p>Harbour blog</p><h1>Tides</h1></header>{PROSE}"
    assert read_html(page, URL).text.startswith("# Tides\n\nThe harbour")


def test_a_header_that_wraps_a_short_page_is_not_its_banner():
    page = '<title>Tides</title><div class="header"><div class="content"><h1>Tides</h1><p>Twice a day.</p></div></div>'
    assert read_html(page, URL).text == "# Tides\n\nTwice a day.\n"


def test_a_manual_pages_purpose_joins_its_title():
    page = f'<title>ls(1)</title><div id="header"><h2>NAME</h2><div><p>ls -\n list files</p></div></div>{CONTENT}'
    assert read_html(page, URL).title == "ls(1) - list files"


@pytest.mark.parametrize("post", ["<article>{}</article>", '<div class="post">{}</div>'])
def test_a_short_reply_to_a_long_post_is_kept(post):
    assert markdown(post.format(CONTENT + PROSE * 5) + post.format("<p>Fixed in 2.3.</p>")).endswith("in 2.3.\n")


def test_two_main_elements_with_prose_are_both_kept():
    text = markdown(f"<main>{CONTENT}WANTED</main><main>{CONTENT}{PROSE}</main>")
    assert text.count("# Title") == 2


def test_an_index_that_is_all_navigation_is_kept():
    assert markdown(f"<main><nav><ul>{LINKS}</ul></nav></main>").count("https://example.org/") == 30


def test_a_main_element_around_a_splash_is_passed_over():
    assert "harbour" in markdown(f"<main>Welcome</main><div>{PROSE * 5}</div>")


def test_a_loading_shell_gives_its_hidden_text():
    document = read_html(f"<div>Loading…</div><div hidden><h1>Title</h1>{PROSE}</div><script></script>", URL)
    assert "# Title\n\nThe harbour" in document.text
    assert "hidden text" in document.remarks[0]


def test_streamed_parts_go_to_their_places():
    page = f'<main>{PROSE}<template id="B:0"></template><p>End.</p></main><div hidden id="S:0"><p>Streamed.</p></div>'
    assert markdown(page).endswith("Streamed.\n\nEnd.\n")


@pytest.mark.parametrize(
    "rest", ["", "<noscript>You need to enable JavaScript to run this app.</noscript>", "Loading..."]
)
def test_an_empty_root_and_a_script_needs_javascript(rest):
    document = read_html(f'<div id="root"></div>{rest}<script src="app.js"></script>', URL)
    assert (document.text, document.needs_scripts) == ("", True)


def test_a_shell_with_a_few_words_says_what_is_missing():
    document = read_html('<h1>Dashboard</h1><div id="app"></div><script src="app.js"></script>', URL)
    assert document.text == "# Dashboard\n"
    assert "needs JavaScript" in document.remarks[0]


def test_a_short_page_is_just_short():
    assert markdown("<p>All systems normal.</p><script></script>") == "All systems normal.\n"
    assert read_html("", URL).remarks == ["The page has no text."]


def paragraphs(first, last):
    return [
        f"In week {n} the crew raised course {n} of the wall, and the mason wrote down tide {n} in the log of day {n}, "
        f"noting {n} gulls, while a lorry brought load {n} of granite from quarry {n} along road {n}."
        for n in range(first, last)
    ]


def news(body, head=""):
    head += '<title>Wall done</title><meta property="article:published_time" content="2026-03-01T09:00:00Z">'
    return f"<html><head>{head}</head><body><div><ul>{LINKS}</ul></div>{body}<div><p>FURNITURE rights</p></div>"


def test_an_article_keeps_its_prose_links_subheadings_and_ids():
    first, second = ("".join(f"<p>{text}</p>" for text in paragraphs(n, n + 4)) for n in (0, 4))
    body = f"""<article><h1>Wall done</h1>{first.replace("granite", '<a href="/stone">granite</a>', 1)}
        <figure><img src="a.jpg" alt="FURNITURE"><figcaption>FURNITURE, seen from the pier</figcaption></figure>
        <p><a href="/other">FURNITURE: ten more walls that you will not believe</a></p>
        <h2 id="cost">The cost</h2>{second}
        <table><tr><th>Item</th><th>Sum</th></tr><tr><td>Stone</td><td>$</td></tr></table></article>
        <div id="comments"><p>FURNITURE. {"I disagree with all of this, at length. " * 5}</p></div>"""
    document = read_html(news(body), URL)
    assert (document.title, document.date) == ("Wall done", "2026-03-01")
    assert "FURNITURE" not in document.text
    assert all(text in document.text for text in paragraphs(1, 8))
    assert "[granite](https://example.org/stone)" in document.text
    assert "| Stone | $ |" in document.text
    assert document.text[Fragments(document).locate("cost") :].startswith("## The cost")


def as_html(texts, template="<p>{}</p>"):
    return "".join(map(template.format, texts))


def test_an_article_keeps_headings_that_are_stacked_wrapped_or_linked_to_themselves(monkeypatch):
    monkeypatch.setattr("seqthink_web.markup.picking.article_text", lambda *_, **__: "\n".join(paragraphs(0, 8)))
    headings = '<h2><div>Costs</div></h2><h3><a href="#s">Stone</a></h3>'
    page = news(f"<article>{as_html(paragraphs(0, 4))}{headings}{as_html(paragraphs(4, 8))}</article>")
    assert "## Costs\n\n### Stone\n\nIn week 4" in read_html(page, URL).text


@pytest.mark.parametrize(
    "holder",
    ["<p>{}</p>", "<div><p><strong>{}</strong></p></div>", "<div>{}</div>", "<blockquote><p>{}</p></blockquote>"],
)
def test_a_sentence_that_is_one_link_stays_in_an_article(holder):
    sentence = holder.format('<a href="/vote">The motion to close the pier was lost by seven votes.</a>')
    page = news(f"<article>{as_html(paragraphs(0, 3))}{sentence}{as_html(paragraphs(3, 6))}</article>")
    assert "lost by seven votes" in read_html(page, URL).text


def other_stories(count):
    texts = [
        f"FURNITURE {n}: a seal was seen off point {n}, and stayed there for {n} hours. " * 3 for n in range(count)
    ]
    return as_html(texts, '<div class="x9"><p>{}</p></div>')


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_story_stays_an_article_however_much_surrounds_it(monkeypatch, is_declared):
    monkeypatch.setattr("seqthink_web.markup.picking.article_text", lambda *_: "\n".join(paragraphs(0, 8)))
    page = news(f"<div><h1>Wall done</h1>{as_html(paragraphs(0, 8))}</div>{other_stories(200)}", FOREIGN_SCRIPTS)
    if not is_declared:
        page = page.replace("article:published_time", "other")
    assert read_html(page, URL).text == "\n\n".join(paragraphs(0, 8)) + "\n"


def test_a_short_post_is_not_lost_to_the_small_print_below_it(monkeypatch):
    monkeypatch.setattr("seqthink_web.markup.picking.article_text", lambda *_: "\n".join(paragraphs(0, 6)))
    post = "<div><h2>Result</h2><p>The pier will open again in May.</p></div>"
    page = news(f"<main>{post}<div>{as_html(paragraphs(0, 6))}</div></main>")
    assert "The pier will open again in May." in read_html(page, URL).text


def test_a_product_is_its_description_without_the_reviews():
    head = f'<meta property="og:type" content="product">{FOREIGN_SCRIPTS}'
    page = f'{head}<main>{as_html(paragraphs(0, 2))}<div class="product-reviews">{other_stories(9)}</div></main>'
    assert read_html(page, URL).text == "\n\n".join(paragraphs(0, 2)) + "\n"


def test_a_listing_says_once_what_each_card_repeats():
    card = '<div><h3>Rope {0}</h3><p>$5</p><a href="/{0}"><img alt="Photo" src="/p"></a><p><a href="/{0}">Buy</a></div>'
    text = read_html(f"{FOREIGN_SCRIPTS}<main>{as_html(range(12), card)}</main>", URL).text
    assert [text.count(words) for words in ("Rope", "$5", "Buy", "Photo")] == [12, 12, 1, 0]


def test_one_card_of_a_listing_is_no_article(monkeypatch):
    monkeypatch.setattr("seqthink_web.markup.picking.article_text", lambda *_: paragraphs(0, 1)[0])
    text = read_html(news(f"<div>{as_html(paragraphs(0, 12))}</div>"), URL).text
    assert all(paragraph in text for paragraph in paragraphs(0, 12))


@pytest.mark.parametrize("head", ["", '<meta name="generator" content="Sphinx">'])
def test_a_page_whose_main_is_a_menu_does_not_come_back_as_that_menu(head):
    page = news(f"<main><h2>Trending</h2><ul>{LINKS}</ul></main><div>{as_html(paragraphs(0, 8))}</div>", head)
    assert all(paragraph in read_html(page, URL).text for paragraph in paragraphs(0, 8))


def test_a_story_that_adverts_split_comes_back_whole(monkeypatch):
    monkeypatch.setattr("seqthink_web.markup.picking.article_text", lambda *_: "\n".join(paragraphs(0, 6)))
    first, second = (f'<div><div class="text">{as_html(paragraphs(n, n + 6))}</div></div>' for n in (0, 6))
    text = read_html(news(f"<article>{first}{other_stories(1)}{second}</article>"), URL).text
    assert text == "\n\n".join(paragraphs(0, 12)) + "\n"


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="answer"><div class="comments"><ul><li><span>WANTED</span></ul></div></div>',
        '<div id="question-7"><div><div id="comments-7" class="js-comments">WANTED</div></div></div>',
        '<div class="post"><ul class="comments-list"><li>WANTED</ul></div>',
    ],
)
def test_comments_on_an_answer_stay(markup):
    assert "WANTED" in markdown(CONTENT + markup)


@pytest.mark.parametrize("words", ["Loading…", "<h1>API</h1><p>Loading the reference...</p>", "Please wait"])
def test_a_rendered_page_that_is_still_loading_says_so(words):
    [remark] = read_html(f'<div id="root">{words}</div>', URL, is_rendered=True).remarks
    assert "still says that it is loading" in remark


def test_a_rendered_page_about_loading_is_not_loading():
    assert read_html("<h1>Loading cargo</h1><p>Loading takes an hour.</p>", URL, is_rendered=True).remarks == []


def test_an_article_that_is_mostly_captions_keeps_them():
    slides = as_html(paragraphs(2, 8), '<div class="credit-card"><p>{}</p></div>')
    text = read_html(news(f"<article>{as_html(paragraphs(0, 2))}{slides}</article>"), URL).text
    assert all(paragraph in text for paragraph in paragraphs(0, 8))


def test_a_japanese_article_keeps_its_links_though_a_part_of_a_line_is_left_out():
    line = "第{0}週に職人たちは港の壁の{0}段目を積み上げて{0}日目の潮の高さを記録し{0}台目の車が石を運んできた"
    lines = [line.format(n) for n in range(8)]
    body = as_html(lines, '<p>{}<span class="share">共有</span><a href="/stone">花崗岩</a></p>')
    assert "[花崗岩](https://example.org/stone)" in read_html(news(f"<article>{body}</article>"), URL).text


@pytest.mark.parametrize(
    "code", ['<ol class="comment-list"><li><pre>x</pre></ol>', '<code style="display: none">{}</code>' * 5]
)
def test_code_that_is_not_the_authors_leaves_a_page_an_article(code):
    text = read_html(news(f"<article><h1>Wall done</h1>{as_html(paragraphs(0, 6))}</article>{code}"), URL).text
    assert text == "\n\n".join(paragraphs(0, 6)) + "\n"


FOREIGN_SCRIPTS = '<script src="https://ads.test/a.js"></script>' * 6


@pytest.mark.parametrize(
    ("head", "heading", "is_technical"),
    [
        (FOREIGN_SCRIPTS, "", False),
        ('<script src="/menu.js"></script>' * 6, "", True),
        (f'<meta name="generator" content="MediaWiki 1.43">{FOREIGN_SCRIPTS}', "", True),
        (FOREIGN_SCRIPTS, '<section id="a"><h2>A<a href="#a">¶</a></h2></section>', True),
    ],
)
def test_a_manual_without_code_is_told_from_an_article(head, heading, is_technical):
    page = f"<html><head>{head}</head><body><div><h1>Guide</h1>{heading}{as_html(paragraphs(0, 6))}</div>"
    assert read_html(page, URL).text.startswith("# Guide") == is_technical


def test_tables_are_not_reduced_to_bare_text(monkeypatch):
    monkeypatch.setattr("seqthink_web.markup.page.isolate_article", lambda body, about, url: None)
    table = "<table><tr><th>Name</th><th>Use</th></tr><tr><td>rend</td><td>The end</td></tr></table>"
    page = f"<html><head>{FOREIGN_SCRIPTS}</head><body><article>{as_html(paragraphs(0, 6))}{table}</article>"
    assert "\n| Name | Use |\n| --- | --- |\n" in read_html(page, URL).text


def test_an_article_that_is_only_in_its_metadata_is_still_read():
    data = json.dumps({"@type": "NewsArticle", "articleBody": " ".join(paragraphs(0, 5))})
    page = news("", f'<script type="application/ld+json">{data}</script>')
    assert paragraphs(3, 4)[0] in read_html(page, URL).text


@pytest.mark.parametrize(
    ("head", "body", "url"),
    [
        ('<meta name="generator" content="Docusaurus v3">', "", URL),
        ("", "<pre>x</pre>", URL),
        ("", "<code>a</code> " * 5, URL),
        ("", "", "https://docs.example.org/start"),
    ],
)
def test_technical_pages_keep_what_an_article_would_lose(head, body, url):
    prose = "".join(f"<p>{text}</p>" for text in paragraphs(0, 6))
    page = news(
        f'<main><h1>Guide</h1>{prose}{body}<p><a href="/next">Read about the next of the steps here</a></main>', head
    )
    assert "example.org/next" in read_html(page, url).text
    assert "example.org/next" not in read_html(page.replace(head or body or "\0", ""), URL).text


@pytest.mark.parametrize(
    ("markup", "date"),
    [
        ('<script type="application/ld+json">{"datePublished": "2025-02-03"}</script>', "2025-02-03"),
        ('<time datetime="2025-02-03T10:00">Monday</time>', "2025-02-03"),
        ('<time datetime="2025-02-03">a</time>' * 4, None),
        ('<meta name="date" content="last week">', None),
    ],
)
def test_the_date_is_what_the_page_states(markup, date):
    assert read_html(f"<body>{markup}{PROSE}", URL).date == date
