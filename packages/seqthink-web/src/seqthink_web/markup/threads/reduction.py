"""Empties a thread's page of all but its title and posts, and puts each post under a heading."""

from collections import Counter

from lxml.html import HtmlElement

from seqthink_web.markup.chrome import SHORT, looks_like_chrome
from seqthink_web.markup.elements import HEADINGS, blank, class_words, contains, link_share, prune, text_length
from seqthink_web.markup.lines import Line, keep_only, lines_inside, lines_of
from seqthink_web.markup.threads.bylines import Byline
from seqthink_web.markup.threads.posts import Post

_DEEPEST_REPLY = 4
"""The level of the heading of a reply to a reply."""


def reduce_to_posts(page: HtmlElement, posts: list[Post]) -> None:
    """Keep the title, the posts, and other prose among them, which may be a post of another make."""
    bodies = {post.body for post in posts}
    in_bodies = {element for body in bodies for element in body.iter()}
    title = _title_before(posts[0].body)
    skeleton: set[HtmlElement] = set()  # The title, the bodies, and what holds them.
    for part in (*bodies, title):
        if part is not None:
            skeleton.update((part, *part.iterancestors()))

    def is_unwanted(element: HtmlElement) -> bool:
        if element in skeleton:
            return False
        return _is_signature(element) or looks_like_chrome(element, in_main=element in in_bodies)

    prune(page, is_unwanted)
    lines = lines_of(page)
    in_posts = set()
    for line in lines:
        if any(slot.owner in in_bodies for slot in line.slots):
            in_posts.add(line)
    keep_only(in_posts | _other_prose(lines, in_posts, title, posts), lines)
    for line in in_posts:
        for slot in line.slots:
            if slot.owner not in in_bodies:  # A comment and its byline may share a line.
                slot.empty()
    for image in list(page.iter("img")):
        if image not in in_bodies or len(image.get("alt", "")) < 2:
            blank(image)
    for holder in skeleton - {page, title}:
        if holder.tag != "pre":
            holder.tag = "div"  # Lists, tables and quotations here are only layout.
    _put_under_headings(posts)


def put_under_heading(body: HtmlElement, byline: Byline, level: int) -> None:
    """Put a post's byline above it as a heading, and move its own headings below that level."""
    for inner in list(body.iter(*HEADINGS)):
        inner_level = int(str(inner.tag)[1])
        inner.tag = f"h{min(inner_level + level, len(HEADINGS))}"
    heading = body.makeelement(f"h{level}")
    heading.text = "".join(filter(str.isprintable, byline.heading))
    name = body.attrib.pop("id", "")
    if name:
        heading.set("id", name)
    body.addprevious(heading)


def _put_under_headings(posts: list[Post]) -> None:
    """A post that lies clearly deeper in the page than the one before it is a reply, and gets a lower heading."""
    open_depths: list[int] = []
    for post in posts:
        depth = sum(1 for _ in post.body.iterancestors())
        open_depths = [outer for outer in open_depths if outer < depth - 1]
        open_depths.append(depth)
        put_under_heading(post.body, post.byline, min(len(open_depths) + 1, _DEEPEST_REPLY))


def _title_before(first_body: HtmlElement) -> HtmlElement | None:
    """The last `<h1>` before the posts. An earlier one is the site's name."""
    titles = [heading for heading in first_body.xpath("preceding::h1") if text_length(heading)]
    return titles[-1] if titles else None


def _is_signature(element: HtmlElement) -> bool:
    """Whether it is the text that a member has under each of their posts."""
    return bool(class_words(element) & {"signature", "sig"}) and not contains(element, "pre")


def _other_prose(lines: list[Line], in_posts: set[Line], title: HtmlElement | None, posts: list[Post]) -> set[Line]:
    """The title, and the prose and code from there to the end of the last post that is in no post's body."""
    in_frames = {element for post in posts for element in post.elements()}
    title_lines = [] if title is None else lines_inside(title, lines)
    places = [index for index, line in enumerate(lines) if line in in_posts] or [0]
    start = lines.index(title_lines[0]) if title_lines else 0
    times_said = Counter(line.text for line in lines)
    kept = set()
    for index, line in enumerate(lines[start:], start):
        if index > places[-1] and line.block not in in_frames:
            break
        # Without a title to start from, a short sentence above the posts is more likely the site's than a post.
        may_be_a_post = title is not None or index > places[0] or len(line.text) > SHORT
        is_own_prose = line.is_prose and times_said[line.text] == 1
        if line not in in_posts and (line.block.tag == "pre" or (is_own_prose and may_be_a_post)):
            kept.add(line)
    return {*title_lines, *kept, *_rest_of_their_posts(kept, lines, in_frames)}


def _rest_of_their_posts(prose: set[Line], lines: list[Line], in_frames: set[HtmlElement]) -> list[Line]:
    """The lists and short lines around such prose, so that an opening post of another make comes whole."""
    holders = {line.block.getparent() if line.block.tag in ("p", "pre") else line.block for line in prose}
    whole: set[HtmlElement] = set()
    for holder in holders:
        if holder is not None and in_frames.isdisjoint(holder.iter()) and link_share(holder) < 0.5:
            whole.update(holder.iter())
    return [line for line in lines if line.block in whole]
