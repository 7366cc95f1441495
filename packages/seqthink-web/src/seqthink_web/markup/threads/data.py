"""Posts that a page carries as JSON, for search engines or for its own scripts."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from seqthink_common.text import one_line
from seqthink_web.documents.document import letters_of
from seqthink_web.markup.threads.bylines import LONGEST_NAME, Byline

# Keys are compared by their letters alone, so that `createdAt` and `created_at` are one. The likeliest comes first.
_BODY_KEYS = ("bodyhtml", "cooked", "contenthtml", "notehtml", "html", "body", "articlebody", "text", "content")
_AUTHOR_KEYS = ("author", "username", "user", "creator", "owner")
_NAME_KEYS = ("login", "username", "name", "displayname")
_DATE_KEYS = ("datecreated", "datepublished", "createdat", "created", "published", "publishedat")
_ACCEPTED_KEYS = ("acceptedanswer", "isanswer", "isaccepted", "accepted")
_POST_TYPES = ("Question", "Answer", "Comment", "DiscussionForumPosting")

_LONG_JSON_ATTRIBUTES = etree.XPath("//div/@*[starts-with(., '{')][string-length() > 300]", smart_strings=False)
_MAY_HOLD_POSTS = re.compile(r'(?:[cC]reated|[pP]ublished)(?:_at|At)?\\?"|"acceptedAnswer"')
_HTML_TAG = re.compile(r"</(?:p|div|pre|li|a|code|blockquote|h\d)>|<br ?/?>")
_FENCE = re.compile(r"^```", re.MULTILINE)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DEEPEST = 40


@dataclass(frozen=True)
class StatedPost:
    markup: str
    byline: Byline


def json_sources(page: HtmlElement) -> list[str]:
    """The JSON in a page's scripts and attributes that may hold posts."""
    scripts = [script.text or "" for script in page.iter("script") if "json" in script.get("type", "")]
    return [text for text in (*scripts, *_LONG_JSON_ATTRIBUTES(page)) if _MAY_HOLD_POSTS.search(text)]


def stated_posts(sources: list[str]) -> list[StatedPost]:
    """The posts of the source that has most. One for search engines often has only the first post."""
    best: list[StatedPost] = []
    for source in sources:
        distinct = {(post.markup, post.byline.author): post for post in _posts_in(source, key="", depth=0)}
        if len(distinct) > len(best):
            best = list(distinct.values())
    return best


def _posts_in(value: Any, key: str, depth: int) -> Iterator[StatedPost]:
    """Every object at any depth of `value` that looks like a post. `key` is the name that `value` has."""
    if depth > _DEEPEST:
        return
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):  # JSON is often kept in a string of JSON.
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return
    if isinstance(value, list):
        for item in value:
            yield from _posts_in(item, key, depth + 1)
    elif isinstance(value, dict):
        post = _as_post(_by_letters(value), key)
        if post:
            yield post
        for name, item in value.items():
            yield from _posts_in(item, name, depth + 1)


def _as_post(fields: dict[str, Any], key: str) -> StatedPost | None:
    """The object as a post, if it has a text and either says that it is one or has an author and a date."""
    text = _first_text(fields, _BODY_KEYS)
    date = _first_text(fields, _DATE_KEYS)
    is_signed = date and any(name in fields for name in _AUTHOR_KEYS)
    if not text or not (is_signed or fields.get("type") in _POST_TYPES):
        return None
    day = _DAY.match(date)
    byline = Byline(
        author=one_line(_author_of(fields), LONGEST_NAME),
        date=day[0] if day else one_line(date, LONGEST_NAME),
        is_accepted=key == "acceptedAnswer" or any(fields.get(name) is True for name in _ACCEPTED_KEYS),
    )
    return StatedPost(_as_html(text), byline)


def _author_of(fields: dict[str, Any]) -> str:
    for key in _AUTHOR_KEYS:
        person = fields.get(key)
        if isinstance(person, dict):
            person = _first_text(_by_letters(person), _NAME_KEYS)
        if person and isinstance(person, str):
            return person
    return ""


def _by_letters(fields: dict[str, Any]) -> dict[str, Any]:
    return {letters_of(name): value for name, value in fields.items()}


def _first_text(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    for key in keys:
        value = fields.get(key)
        if isinstance(value, str) and value.strip():
            return value
    return ""


def _as_html(text: str) -> str:
    """A post's text as HTML. It may be HTML, Markdown or plain, and only in the last two can a fence start a line."""
    if _HTML_TAG.search(text) and not _FENCE.search(text):
        return text
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
    return str(parser.render(html.unescape(text)))
