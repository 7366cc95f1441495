"""Issues, questions and forums keep every post, in order, with its author and date."""

import json
import re

import pytest

from seqthink_web.markup.page import read_html

PEOPLE = ["heron", "kestrel", "plover", "wren"]
MENU = "<nav>" + "".join(f'<a href="/{n}">FURNITURE {n}</a>' for n in range(20)) + "</nav>"
LAYOUTS = {
    "blocks": '<div class="x1"><a href="/users/{who}">{who}</a> <time datetime="2026-03-0{day}">{day} days ago</time>'
    '<div class="x2">{text}</div><a href="/reply">FURNITURE reply</a></div>',
    "rows": '<table><tr><td><a href="member.php?u={day}">{who}</a></td><td>2026-03-0{day} 10:15</td></tr>'
    '<tr><td colspan="2" id="message_{day}">{text}</td></tr></table>',
    "named as comments": '<article class="comment"><header><b class="author">{who}</b> '
    '<span>2026-03-0{day}</span></header><div class="comment-body">{text}</div></article>',
}
ADDRESSES = ["https://example.org/owner/project/issues/12", "https://forum.example.org/x", "https://example.org/p/9"]


def words(n):
    return (
        f"Reply {n} says that valve {n} sticks whenever the pump runs cold, and that part {n} has to be changed first."
    )


def thread(layout, texts, head=""):
    posts = "".join(layout.format(who=PEOPLE[n], day=n + 1, text=text) for n, text in enumerate(texts))
    return f"<html><head><title>Valve</title>{head}</head><body>{MENU}<div><h1>The valve sticks</h1>{posts}</div>"


def bylines(text):
    return re.findall(r"^#{2,} (.*)", text, re.MULTILINE)


@pytest.mark.parametrize("url", ADDRESSES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_post_is_kept_in_order_under_its_byline(layout, url):
    text = read_html(thread(LAYOUTS[layout], [f"<p>{words(n)}</p>" for n in range(4)]), url).text
    assert bylines(text) == [f"{who} · 2026-03-0{n + 1}" for n, who in enumerate(PEOPLE)]
    places = [text.index(part) for n, who in enumerate(PEOPLE) for part in (who, words(n))]
    assert places == sorted(places)
    assert "FURNITURE" not in text


def test_a_reply_of_two_words_or_only_code_is_a_post():
    texts = [f"<p>{words(0)}</p><p>{words(9)}</p>", "<p>Same here</p>", "<pre>valve.reset()\n  done</pre>"]
    text = read_html(thread(LAYOUTS["blocks"], texts), ADDRESSES[0]).text
    assert len(bylines(text)) == 3
    assert "Same here" in text
    assert "```\nvalve.reset()\n  done\n```" in text


def test_the_accepted_answer_is_marked_and_no_other():
    page = thread(LAYOUTS["blocks"], [f"<p>{words(n)}</p>" for n in range(4)])
    page = page.replace('class="x1"><a href="/users/plover"', 'class="x1 accepted-answer"><a href="/users/plover"')
    found = bylines(read_html(page, "https://example.org/questions/7/valve").text)
    assert [line for line in found if "Accepted answer" in line] == ["plover · 2026-03-03 · Accepted answer"]


def test_posts_that_are_only_in_the_pages_data_are_read():
    posts = [
        {
            "author": {"login": who},
            "createdAt": f"2026-03-0{n + 1}T10:00:00Z",
            "body": f"{words(n)}\n\n```\nx = {n}\n```",
        }
        for n, who in enumerate(PEOPLE)
    ]
    head = f'<script type="application/json">{json.dumps({"timeline": posts})}</script>'
    text = read_html(thread(LAYOUTS["blocks"], [f"<p>{words(0)}</p>"], head), ADDRESSES[0]).text
    assert bylines(text) == [f"{who} · 2026-03-0{n + 1}" for n, who in enumerate(PEOPLE)]
    assert all(words(n) in text and f"```\nx = {n}\n```" in text for n in range(4))


def test_an_article_with_comments_is_no_thread_and_says_what_it_leaves_out():
    story = "".join(
        f"<p>In year {n} the harbour board met {n} times, and argued about wall {n} all day.</p>" for n in range(8)
    )
    comments = "".join(
        LAYOUTS["named as comments"].format(who=who, day=n + 1, text=f"<p>{words(n) * 4}</p>")
        for n, who in enumerate(PEOPLE)
    )
    head = '<meta property="og:type" content="article"><title>Wall</title>'
    page = f'<head>{head}</head><article><h1>Wall</h1>{story}</article><section id="comments">{comments}</section>'
    document = read_html(page, "https://example.org/news/wall")
    assert "In year 7" in document.text
    assert words(0) not in document.text
    assert re.fullmatch(r"7\d% of the page's visible text is left out .* full: true gives it.", *document.remarks)
    assert words(3) in read_html(page, "https://example.org/news/wall", full=True).text


@pytest.mark.parametrize("head", ["", '<meta property="og:type" content="article">'])
def test_comments_do_not_turn_a_short_post_into_a_thread(head):
    post = "The harbour wall is finished at last, a year late. The mason says that it will stand for a century. " * 3
    comments = "".join(
        LAYOUTS["named as comments"].format(who=who, day=n + 1, text=f"<p>{words(n) * 4}</p>")
        for n, who in enumerate(PEOPLE)
    )
    page = f'{head}<article><h1>Wall</h1><p>{post}</p></article><section id="comments">{comments}</section>'
    text = read_html(page, "https://example.org/wall").text
    assert "for a century" in text
    assert words(0) not in text


def test_an_answer_without_a_byline_stays_after_its_question():
    scripts = '<script src="https://ads.test/a.js"></script>' * 6
    page = f"{scripts}<h1>Valve</h1><article><p>{words(0) * 6}</p></article><article><p>{words(1)}</p></article>"
    assert words(1) in read_html(page, ADDRESSES[2]).text


def test_comments_stand_under_their_answers_and_scores_are_given():
    comment = '<li><span class="copy">{text}</span> <a class="user">{who}</a> <span>2026-04-0{day} 10:15</span></li>'
    answer = (
        '<div class="answer"><b itemprop="upvoteCount">{day}</b><div><div class="prose">{text}</div>'
        '<span itemprop="author"><meta itemprop="name" content="{who}"></span>'
        '<time itemprop="dateCreated" datetime="2026-03-0{day}"></time></div>'
        "<div><div><ul>{comment}</ul></div></div></div>"
    )
    answers = [
        answer.format(
            who=who,
            day=n + 1,
            text=f"<p>{words(n) * 3}</p>",
            comment=comment.format(who="tern", day=n + 1, text=words(9)),
        )
        for n, who in enumerate(PEOPLE[:2])
    ]
    text = read_html(f"<h1>Valve</h1><div>{''.join(answers)}</div>", "https://example.org/questions/7/valve").text
    assert re.findall(r"^#{2,} .*", text, re.MULTILINE) == [
        *("## heron · 2026-03-01 · score 1", "### tern · 2026-04-01"),
        *("## kestrel · 2026-03-02 · score 2", "### tern · 2026-04-02"),
    ]


def test_an_answer_that_only_the_data_calls_accepted_is_marked():
    data = json.dumps({"acceptedAnswer": {"@type": "Answer", "text": words(2)}})
    head = f'<script type="application/ld+json">{data}</script>'
    found = bylines(
        read_html(thread(LAYOUTS["blocks"], [f"<p>{words(n)}</p>" for n in range(4)], head), ADDRESSES[0]).text
    )
    assert [line for line in found if "Accepted answer" in line] == ["plover · 2026-03-03 · Accepted answer"]


def test_an_opening_post_of_another_make_comes_whole_and_signatures_go():
    extras = '<div class="signature">FURNITURE</div><img src="/face.png"><span>Joined: 2019-01-01</span>'
    layout = LAYOUTS["blocks"].replace('<div class="x2">', f'{extras}<div class="x2">')
    opening = f"<section><p>{words(7)}</p><ul><li>Cold start</ul></section>"
    page = thread(layout, [f"<p>{words(n)}</p>" for n in range(4)]).replace("</h1>", f"</h1>{opening}")
    text = read_html(page, ADDRESSES[0]).text
    assert text.startswith(f"# The valve sticks\n\n{words(7)}\n\n- Cold start\n\n## heron · 2026-03-01\n")
    assert "FURNITURE" not in text


def test_a_list_of_teasers_is_no_thread():
    teaser = LAYOUTS["blocks"].replace(
        "<time", '<h3><a href="/t/{day}">A long headline about valve number {day}</a></h3><time'
    )
    text = read_html(thread(teaser, [f"<p>{words(n)}</p>" for n in range(4)]), ADDRESSES[1]).text
    assert text.count("(https://forum.example.org/t/") == 4
    assert "heron · " not in text


def test_a_menu_alone_earns_no_note():
    assert read_html(thread(LAYOUTS["blocks"], [f"<p>{words(n)}</p>" for n in range(4)]), ADDRESSES[0]).remarks == []
