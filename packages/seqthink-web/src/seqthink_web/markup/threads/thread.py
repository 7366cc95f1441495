"""Decides whether a page is a thread, and reduces one to its posts, each under its author and date."""

import re
from collections import Counter
from dataclasses import replace
from urllib.parse import urlsplit

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.documents.document import letters_of
from seqthink_web.markup.chrome import looks_like_chrome
from seqthink_web.markup.code import normalize_code
from seqthink_web.markup.elements import HEADINGS, blank, contains, link_share, prune, text_length, words_in
from seqthink_web.markup.lines import Line, keep_only, length_of, lines_of
from seqthink_web.markup.metadata import Metadata
from seqthink_web.markup.parsing import as_one_body, parse
from seqthink_web.markup.threads.bylines import Byline, Bylines
from seqthink_web.markup.threads.data import StatedPost, stated_posts
from seqthink_web.markup.threads.posts import Post, find_posts
from seqthink_web.markup.widgets import simplify_widgets

_ADDRESS = re.compile(
    r"^(?:forums?|community|discuss\w*|boards?|bbs|answers)\.|/(?:forums?|threads?|discussions?|comments)/."
    r"|/(?:issues?|pulls?|merge_requests|questions|topic|t|d)/(?:[^/]+/)?\d|(?:show|view)_?(?:thread|topic|bug)"
    r"|/item\?id=|[?&]topic=",
    re.IGNORECASE,
)
_SAMPLE = 40
"""So many letters of a post are enough to find it again."""


def is_called_a_thread(about: Metadata, url: str) -> bool:
    address = urlsplit(url)
    return about.says_it_is_a_thread or bool(_ADDRESS.search(f"{address.hostname}{address.path}?{address.query}"))


def isolate_thread(body: HtmlElement, about: Metadata, sources: list[str], *, is_called: bool) -> HtmlElement | None:
    """None when the page is no thread. Otherwise the page may have been changed, and the result is to be used."""
    bylines = Bylines(body)
    posts = find_posts(body, bylines) if is_called or (len(bylines.authors) > 1 and len(bylines.dates) > 1) else []
    if posts and not _reads_as_a_thread(body, posts, is_called):
        posts = []
    stated = stated_posts(sources) if is_called or posts or text_length(body) < 500 else []
    samples = [_sample(post) for post in stated]
    shown = letters_of(body.text_content()) if stated else ""
    data_has_more = len(stated) > len(posts) and any(sample not in shown for sample in samples)
    if data_has_more and (len(stated) > 1 or len(shown) < 500):
        return _from_data(stated, about)
    if not posts:
        return None
    accepted = [sample for post, sample in zip(stated, samples, strict=True) if post.byline.is_accepted and sample]
    _reduce(body, _with_accepted(posts, accepted), bylines)
    return body


def _reads_as_a_thread(body: HtmlElement, posts: list[Post], is_called: bool) -> bool:
    """Not a list of teasers for other pages, nor an article that has a few comments or related posts under it."""
    if sum(_is_teaser(post) for post in posts) > 0.5 * len(posts) > 0.5:
        return False
    inside = {element for post in posts for part in post.frame for element in part.iter()}
    prose = [line for line in lines_of(body) if line.is_prose]
    in_posts = length_of(line for line in prose if line.block in inside)
    if is_called:
        return in_posts >= 0.15 * length_of(prose)
    first = next((index for index, line in enumerate(prose) if line.block in inside), 0)
    is_signed = sum(bool(post.byline.author and post.byline.date) for post in posts) > max(0.7 * len(posts), 1)
    return is_signed and in_posts > 0.6 * length_of(prose) and length_of(prose[:first]) < 1_500


def _is_teaser(post: Post) -> bool:
    """Its heading links to another page. A post's own subject links to a place in this one."""
    headings = (heading for part in post.frame for heading in part.iter(*HEADINGS) if text_length(heading) > 25)
    links = (link for heading in headings for link in (*heading.iter("a"), *heading.iterancestors("a")))
    return any("#" not in link.get("href", "#") and text_length(link) > 25 for link in links)


def _sample(post: StatedPost) -> str:
    """From the end, since a post may begin with a quotation that the data leaves out."""
    return letters_of(parse(post.markup)[0].text_content())[-_SAMPLE:]


def _with_accepted(posts: list[Post], samples: list[str]) -> list[Post]:
    if samples and not any(post.byline.is_accepted for post in posts):
        for index, post in enumerate(posts):
            if index and samples[0] in letters_of(post.body.text_content()):
                return [
                    *posts[:index],
                    replace(post, byline=replace(post.byline, is_accepted=True)),
                    *posts[index + 1 :],
                ]
    return posts


def _from_data(posts: list[StatedPost], about: Metadata) -> HtmlElement:
    root = as_one_body(parse("")[0])
    etree.SubElement(root, "h1").text = about.title
    for post in posts:
        part = parse(f"<div>{post.markup}</div>")[0]
        normalize_code(part)
        simplify_widgets(as_one_body(part))
        root.append(part)
        _put_under_heading(part, post.byline, 2)
    return root


def _reduce(page: HtmlElement, posts: list[Post], bylines: Bylines) -> None:
    """Whatever else is prose stays too, from the title to the last post: it may be a post of another make."""
    bodies = {post.body for post in posts}
    around = {outer for body in bodies for outer in body.iterancestors()}
    own = {element for body in bodies for element in body.iter()}
    title = _title_of(page, posts[0].body)
    around.update(() if title is None else (title, *title.iterancestors()))

    def is_unwanted(element: HtmlElement) -> bool:
        if element in around or element in bodies:
            return False
        return _is_signature(element) or looks_like_chrome(element, in_main=element in own)

    prune(page, is_unwanted)
    lines = lines_of(page)
    in_posts = {line for line in lines if any(_owner(slot) in own for slot in line.slots)}
    framed = {element for post in posts for part in post.frame for element in part.iter()}
    kept = in_posts | _other_prose(lines, in_posts, title, framed, bylines)
    keep_only(kept, lines)
    for line in in_posts:  # A comment and its byline may share a line.
        for element, slot in (slot for slot in line.slots if _owner(slot) not in own):
            setattr(element, slot, " ")
    for image in list(page.iter("img")):
        if image not in own or len(image.get("alt", "")) < 2:
            blank(image)
    for wrapper in (around | bodies) - {page, title}:  # Lists, tables and quotations here are only layout.
        wrapper.tag = "pre" if wrapper.tag == "pre" else "div"
    depths: list[int] = []
    for post in posts:
        depth = sum(1 for _ in post.body.iterancestors())
        depths = [*(outer for outer in depths if outer < depth - 1), depth]
        _put_under_heading(post.body, post.byline, min(len(depths) + 1, 4))


def _owner(slot: tuple[HtmlElement, str]) -> HtmlElement | None:
    element, name = slot
    return element if name == "text" else element.getparent()


def _title_of(page: HtmlElement, first_body: HtmlElement) -> HtmlElement | None:
    """The last `<h1>` before the posts: an earlier one is the site's name."""
    titles = [h1 for h1 in first_body.xpath("preceding::h1") if text_length(h1)]
    return titles[-1] if titles else None


def _is_signature(element: HtmlElement) -> bool:
    """What a member has under each of their posts."""
    return not {"signature", "sig"}.isdisjoint(words_in(element.get("class", ""))) and not contains(element, "pre")


def _other_prose(
    lines: list[Line], in_posts: set[Line], title: HtmlElement | None, framed: set[HtmlElement], bylines: Bylines
) -> set[Line]:
    in_title = set() if title is None else set(title.iter())
    places = [index for index, line in enumerate(lines) if line in in_posts] or [0]
    start = next((index for index, line in enumerate(lines) if line.block in in_title), 0)
    repeats = Counter(line.text for line in lines)
    kept = {line for line in lines if line.block in in_title}
    for index in range(start, len(lines)):
        line = lines[index]
        if index > places[-1] and line.block not in framed:
            break
        is_dated = any(element in bylines.dates for element, _ in line.slots) or line.block in bylines.dates
        is_prose = line.is_prose and repeats[line.text] == 1 and not (is_dated and len(line.text) < 100)
        if line.block.tag == "pre" or (is_prose and (index > places[0] or title is not None or len(line.text) > 200)):
            kept.add(line)
    # An opening post of another make comes whole, with its lists and short lines.
    outers = {line.block.getparent() if line.block.tag in ("p", "pre") else line.block for line in kept - in_posts}
    holders = {holder for holder in outers if holder is not None and link_share(holder) < 0.5} - in_title
    whole = {
        part
        for holder in holders
        if holder not in framed and framed.isdisjoint(holder.iter())
        for part in holder.iter()
    }
    return kept | {line for line in lines if line.block in whole}


def _put_under_heading(body: HtmlElement, byline: Byline, level: int) -> None:
    for inner in list(body.iter(*HEADINGS)):
        inner.tag = f"h{min(int(str(inner.tag)[1]) + level, 6)}"
    heading = body.makeelement(f"h{level}")
    heading.text = "".join(filter(str.isprintable, byline.heading))
    if name := body.attrib.pop("id", ""):
        heading.set("id", name)
    body.addprevious(heading)
