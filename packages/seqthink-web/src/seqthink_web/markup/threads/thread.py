"""Decides whether a page is a thread, and whether its markup or its JSON has the posts."""

import re
from dataclasses import replace
from itertools import takewhile
from urllib.parse import urlsplit

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.documents.document import letters_of
from seqthink_web.markup.code.blocks import normalize_code
from seqthink_web.markup.elements import HEADINGS, name_words, text_length
from seqthink_web.markup.lines import lines_of, prose_length
from seqthink_web.markup.metadata import Metadata
from seqthink_web.markup.parsing import as_one_body, parse
from seqthink_web.markup.threads.bylines import Bylines
from seqthink_web.markup.threads.data import StatedPost, stated_posts
from seqthink_web.markup.threads.posts import Post, find_posts
from seqthink_web.markup.threads.reduction import put_under_heading, reduce_to_posts
from seqthink_web.markup.widgets import simplify_widgets

_ADDRESS_FORMS = (
    r"^(?:forums?|community|discuss\w*|boards?|bbs|answers)\.",
    r"/(?:forums?|threads?|discussions?|comments)/.",
    r"/(?:issues?|pulls?|merge_requests|questions|topic|t|d)/(?:[^/]+/)?\d",
    r"(?:show|view)_?(?:thread|topic|bug)",
    r"/item\?id=|[?&]topic=",
)
_THREAD_ADDRESS = re.compile("|".join(_ADDRESS_FORMS), re.IGNORECASE)

_SAMPLE_LENGTH = 40
"""So many letters of a post are enough to find it again."""
_EMPTY_PAGE_LENGTH = 500
_HEADLINE_LENGTH = 25
_LEAST_SHARE_SIGNED = 0.7
_LEAST_SHARE_OF_PROSE = 0.6
_SHORTEST_ARTICLE = 100
_LONGEST_NOTICE = 1_000
"""Forums put rules and announcements above their posts."""


def is_called_a_thread(about: Metadata, url: str) -> bool:
    """Whether the page's metadata or its address says that it is a thread."""
    return about.says_it_is_a_thread or _has_address_of_a_thread(url)


def isolate_thread(body: HtmlElement, about: Metadata, sources: list[str], *, is_called: bool) -> HtmlElement | None:
    """An element with the thread's posts, each under its byline. None, with nothing changed, if the page is no thread.

    `sources` is the page's JSON. Unless the page `is_called` a thread, its posts have to prove that it is one.
    """
    posts = _shown_posts(body, is_called)
    stated = []
    if is_called or posts or text_length(body) < _EMPTY_PAGE_LENGTH:
        stated = stated_posts(sources)
    if len(stated) > len(posts) and _adds_to_the_page(stated, body):
        return _from_data(stated, about.title)
    if not posts:
        return None
    reduce_to_posts(body, _with_accepted_answer(posts, stated))
    return body


def _has_address_of_a_thread(url: str) -> bool:
    """Whether an address is shaped like that of a forum's topic, a question or an issue.

    >>> _has_address_of_a_thread("https://example.org/owner/project/issues/12")
    True
    >>> _has_address_of_a_thread("https://example.org/topic/boats")
    False
    """
    address = urlsplit(url)
    return bool(_THREAD_ADDRESS.search(f"{address.hostname}{address.path}?{address.query}"))


def _shown_posts(body: HtmlElement, is_called: bool) -> list[Post]:
    """The posts in the markup. None if they are teasers for other pages, or the comments under an article."""
    bylines = Bylines(body)
    if not is_called and min(len(bylines.authors), len(bylines.dates)) < 2:
        return []
    posts = find_posts(body, bylines)
    if len(posts) > 1 and sum(map(_is_teaser, posts)) > len(posts) / 2:
        return []
    if is_called or _are_the_whole_page(posts, body):
        return posts
    return []


def _are_the_whole_page(posts: list[Post], body: HtmlElement) -> bool:
    """Whether the posts are signed, have most of the prose, and follow the title with no article in between."""
    signed = sum(bool(post.byline.author and post.byline.date) for post in posts)
    if signed <= max(_LEAST_SHARE_SIGNED * len(posts), 1):
        return False
    in_posts = {element for post in posts for element in post.elements()}
    lines = lines_of(body)
    before = takewhile(lambda line: line.block not in in_posts, lines)
    since_the_title = takewhile(lambda line: line.block.tag != "h1", reversed(list(before)))
    names = [name_words(holder) for holder in (posts[0].body, *posts[0].body.iterancestors())]
    are_comments = any(words & {"comment", "comments"} for words in names)
    if prose_length(since_the_title) >= (_SHORTEST_ARTICLE if are_comments else _LONGEST_NOTICE):
        return False
    prose_in_posts = prose_length(line for line in lines if line.block in in_posts)
    return prose_in_posts > _LEAST_SHARE_OF_PROSE * prose_length(lines)


def _is_teaser(post: Post) -> bool:
    """Whether its heading links to another page. A post's own subject links to a place in this one."""
    for heading in post.elements():
        if heading.tag not in HEADINGS or text_length(heading) <= _HEADLINE_LENGTH:
            continue
        for link in (*heading.iter("a"), *heading.iterancestors("a")):
            if "#" not in link.get("href", "#") and text_length(link) > _HEADLINE_LENGTH:
                return True
    return False


def _adds_to_the_page(stated: list[StatedPost], body: HtmlElement) -> bool:
    """Whether the JSON has a post that the page does not show. A single one counts only on an empty page."""
    shown = letters_of(body.text_content())
    if len(stated) == 1 and len(shown) >= _EMPTY_PAGE_LENGTH:
        return False
    return any(_sample_of(post) not in shown for post in stated)


def _sample_of(post: StatedPost) -> str:
    """The last letters of a post. Its first may be a quotation that the data leaves out."""
    return letters_of(parse(post.markup).root.text_content())[-_SAMPLE_LENGTH:]


def _with_accepted_answer(posts: list[Post], stated: list[StatedPost]) -> list[Post]:
    """Mark the answer that only the JSON calls accepted."""
    sample = next((_sample_of(post) for post in stated if post.byline.is_accepted), "")
    if not sample or any(post.byline.is_accepted for post in posts):
        return posts
    for index, post in enumerate(posts[1:], 1):  # The question may quote its answer.
        if sample in letters_of(post.body.text_content()):
            accepted = replace(post, byline=replace(post.byline, is_accepted=True))
            return [*posts[:index], accepted, *posts[index + 1 :]]
    return posts


def _from_data(posts: list[StatedPost], title: str | None) -> HtmlElement:
    root = as_one_body(parse("").root)
    etree.SubElement(root, "h1").text = title
    for post in posts:
        part = parse(f"<div>{post.markup}</div>").root
        normalize_code(part)
        simplify_widgets(as_one_body(part))
        root.append(part)
        put_under_heading(part, post.byline, level=2)
    return root
