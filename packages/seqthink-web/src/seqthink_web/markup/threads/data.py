"""Posts that a page carries as JSON, for search engines or for its own scripts."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lxml.html import HtmlElement

from seqthink_common.text import one_line
from seqthink_web.documents.document import letters_of
from seqthink_web.markup.threads.bylines import Byline

# Keys are compared by their letters alone, so that `createdAt` and `created_at` are one.
_BODY = ("bodyhtml", "cooked", "contenthtml", "notehtml", "html", "body", "articlebody", "text", "content")
_AUTHOR = ("author", "username", "user", "creator", "owner")
_NAME = ("login", "username", "name", "displayname")
_DATE = ("datecreated", "datepublished", "createdat", "created", "published", "publishedat")
_ACCEPTED = ("acceptedanswer", "isanswer", "isaccepted", "accepted")
_MAY_HOLD_POSTS = re.compile(r'(?:[cC]reated|[pP]ublished)(?:_at|At)?\\?"|"acceptedAnswer"')
_TAG = re.compile(r"</(?:p|div|pre|li|a|code|blockquote|h\d)>|<br ?/?>")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_DEEPEST = 40


@dataclass(frozen=True)
class StatedPost:
    markup: str
    byline: Byline


def read_sources(page: HtmlElement) -> list[str]:
    """The page's JSON that may hold posts. Scripts are dropped early, so it is set aside first."""
    scripts = [script.text or "" for script in page.iter("script") if "json" in script.get("type", "")]
    attributes = page.xpath("//div/@*[starts-with(., '{')][string-length() > 300]")
    return [text for text in (*scripts, *map(str, attributes)) if _MAY_HOLD_POSTS.search(text)]


def stated_posts(sources: list[str]) -> list[StatedPost]:
    """From the source that has most: one for search engines often has only the first post."""
    best: list[StatedPost] = []
    for source in sources:
        posts = {(post.markup, post.byline.author): post for post in _posts_in(source, "", 0)}
        best = max(best, list(posts.values()), key=len)
    return best


def _posts_in(value: Any, key: str, depth: int) -> Iterator[StatedPost]:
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
        if post := _post({letters_of(name): item for name, item in value.items()}, key):
            yield post
        for name, item in value.items():
            yield from _posts_in(item, name, depth + 1)


def _post(fields: dict[str, Any], key: str) -> StatedPost | None:
    text, date = _first_text(fields, _BODY), _first_text(fields, _DATE)
    has_author = any(name in fields for name in _AUTHOR)
    is_declared = fields.get("type") in ("Question", "Answer", "Comment", "DiscussionForumPosting")
    if not text or not (is_declared or (has_author and date)):
        return None
    people = (fields.get(name) for name in _AUTHOR)
    author = next(filter(None, map(_name_of, people)), "")
    is_accepted = key == "acceptedAnswer" or any(fields.get(name) is True for name in _ACCEPTED)
    day = _DAY.match(date)
    return StatedPost(_as_html(text), Byline(one_line(author, 40), day[0] if day else one_line(date, 40), is_accepted))


def _name_of(person: object) -> str:
    if isinstance(person, dict):
        return _first_text({letters_of(name): item for name, item in person.items()}, _NAME)
    return person if isinstance(person, str) else ""


def _first_text(fields: dict[str, Any], names: tuple[str, ...]) -> str:
    return next((text for name in names if isinstance(text := fields.get(name), str) and text.strip()), "")


def _as_html(text: str) -> str:
    """The text may be HTML, Markdown or plain. Only in the last two can a fence start a line."""
    if _TAG.search(text) and not re.search(r"^```", text, re.MULTILINE):
        return text
    from markdown_it import MarkdownIt

    return str(MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").render(html.unescape(text)))
