"""Finds the posts in a thread's markup by their shape: blocks of one kind, each with a name or a date beside it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile
from operator import is_not

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.markup.elements import contains, words_in
from seqthink_web.markup.threads.bylines import Byline, Bylines, count_inside

_HOLDERS = {"div", "article", "section", "td", "blockquote", "span", "p", "dd", "li", "pre"}
_NUMBERED = re.compile(r"\d.*")
_MOST_KINDS = 60
_ACCEPTED_WORDS = {"accepted", "solution", "bestanswer", "chosenanswer", "solved"}
_ACCEPTED_LABEL = re.compile(r"\W*(?:(?:accepted|best|marked as) (?:answer|solution)|solution)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Post:
    body: HtmlElement
    frame: list[HtmlElement]
    """What holds the body and its byline, and no other post."""
    byline: Byline


def find_posts(page: HtmlElement, bylines: Bylines) -> list[Post]:
    """In the order of the page."""
    lengths = _unlinked_lengths(page)
    kinds = _kinds(page, lengths)
    kinds.sort(key=lambda members: -sum(lengths[member] for member in members))
    kinds = [members for members in kinds if _has_no_bylines_inside(members, bylines)][:_MOST_KINDS]
    scored = [(_score(members, [], bylines, lengths), members) for members in kinds]
    scored = sorted((pair for pair in scored if pair[0] > 0), key=lambda pair: -pair[0])
    if not scored:
        return []
    chosen = [_tightest(scored[0][1], [members for _, members in scored], lengths)]
    for _, members in scored:  # Comments are of another kind than the answers that they stand under.
        if _is_another_kind_of_post(members, [body for kind in chosen for body in kind], bylines):
            chosen.append(_tightest(members, [members for _, members in scored], lengths))
    return _posts(page, chosen, bylines)


def _unlinked_lengths(page: HtmlElement) -> Counter[HtmlElement]:
    lengths: Counter[HtmlElement] = Counter()
    for _, element in etree.iterwalk(page):
        own = lengths[element] + len((element.text or "").strip())
        lengths[element] = min(own, 1) if element.tag == "a" else own
        if element is not page and (parent := element.getparent()) is not None:
            lengths[parent] += lengths[element] + len((element.tail or "").strip())
    return lengths


def _kinds(page: HtmlElement, lengths: Counter[HtmlElement]) -> list[list[HtmlElement]]:
    """Elements that one template wrote. Of two that are nested, only the outer counts."""
    kinds: dict[tuple[object, ...], list[HtmlElement]] = defaultdict(list)
    for element in page.iter(*_HOLDERS):
        for key in _keys(element) if lengths[element] or contains(element, "img") else ():
            members = kinds[key]
            if not members or members[-1] not in element.iterancestors(str(element.tag)):
                members.append(element)
    distinct = {tuple(members) for members in kinds.values()}
    return [members for members in kinds.values() if _is_first_sight(members, distinct)]


def _is_first_sight(members: list[HtmlElement], unseen: set[tuple[HtmlElement, ...]]) -> bool:
    is_new = tuple(members) in unseen
    unseen.discard(tuple(members))
    return is_new and (len(members) > 1 or members[0].get("itemprop") == "text")


def _keys(element: HtmlElement) -> Iterator[tuple[object, ...]]:
    tag, classes = element.tag, element.get("class", "").split()
    if classes:
        yield tag, "first class", classes[0]
        yield tag, "classes", *classes
    for attribute in ("itemprop", "data-testid", "data-role", "slot"):
        if value := element.get(attribute):
            yield tag, attribute, value
    if stem := _NUMBERED.sub("", element.get("id", "")):
        yield tag, "id", stem
    if not classes and tag != "span" and (parent := element.getparent()) is not None:
        yield tag, "in", parent.tag, *parent.get("class", "").split()[:1]


def _has_no_bylines_inside(members: list[HtmlElement], bylines: Bylines) -> bool:
    return sum(bylines.dates_in[member] > 0 for member in members) < 0.5 * len(members)


def _frames(members: list[HtmlElement], others: list[HtmlElement], bylines: Bylines) -> list[list[HtmlElement]]:
    inside = count_inside([*members, *others])
    frames = []
    for member in members:
        frame = [member, *takewhile(lambda outer: inside[outer] == 1, member.iterancestors())][-1:]
        if not any(_marks_beside(member, frame, bylines)):  # Old layouts put the byline in a row of its own.
            before = takewhile(lambda other: not inside[other], islice(frame[0].itersiblings(preceding=True), 2))
            for sibling in before:
                frame.insert(0, sibling)
                if bylines.authors_in[sibling] or bylines.dates_in[sibling]:
                    break
        frames.append(frame)
    return frames


def _marks_beside(body: HtmlElement, frame: list[HtmlElement], bylines: Bylines) -> tuple[bool, bool]:
    """Whether there is an author, and whether there is a date."""
    authors, dates = (
        sum(marks[part] for part in frame) - marks[body] for marks in (bylines.authors_in, bylines.dates_in)
    )
    return authors > 0, dates > 0


def _score(
    members: list[HtmlElement], others: list[HtmlElement], bylines: Bylines, lengths: Counter[HtmlElement]
) -> float:
    """The text that has a byline, less the text that has none."""
    marks = [
        sum(_marks_beside(*pair, bylines)) for pair in zip(members, _frames(members, others, bylines), strict=True)
    ]
    if sum(map(bool, marks)) < 0.7 * len(members):
        return 0
    weights = [0 if bylines.dates_in[body] > 2 else (-1, 0.6, 1)[n] for body, n in zip(members, marks, strict=True)]
    return sum(weight * lengths[member] for weight, member in zip(weights, members, strict=True))


def _tightest(
    members: list[HtmlElement], kinds: list[list[HtmlElement]], lengths: Counter[HtmlElement]
) -> list[HtmlElement]:
    """An inner kind that has the same posts, without the buttons and counters around them."""

    def paragraphs(bodies: list[HtmlElement]) -> int:
        return sum(lengths[part] > 0 for body in bodies for part in body.iter("p", "pre", "br"))

    least = 0.7 * sum(lengths[member] for member in members)
    for inner in kinds:
        is_same_posts = len(inner) == len(members) and sum(lengths[part] for part in inner) >= least
        if not is_same_posts or not all(a in b.iterancestors() for a, b in zip(members, inner, strict=True)):
            continue
        if paragraphs(inner) == paragraphs(members) and inner[0].tag not in ("p", "pre", "li"):
            members = inner
    return members


def _is_another_kind_of_post(members: list[HtmlElement], bodies: list[HtmlElement], bylines: Bylines) -> bool:
    around, taken = count_inside(bodies), set(bodies)
    if any(around[member] or not taken.isdisjoint(member.iterancestors()) for member in members):
        return False
    frames = _frames(members, bodies, bylines)
    if sum(all(_marks_beside(*pair, bylines)) for pair in zip(members, frames, strict=True)) < 0.8 * len(members):
        return False
    # It must not take the byline of a post that is already known, as a box about the author would.
    before, after = _frames(bodies, [], bylines), _frames(bodies, members, bylines)
    for body, old, new in zip(bodies, before, after, strict=True):
        if _marks_beside(body, new, bylines) != _marks_beside(body, old, bylines):
            return False
    # Nor may it lie outside the thread, as a list of other threads does.
    holder = next((outer for outer in bodies[0].iterancestors() if around[outer] == len(bodies)), bodies[0])
    is_declared = members[0].get("itemprop") == "text"
    return is_declared or all(holder in member.iterancestors() for member in members)


def _posts(page: HtmlElement, kinds: list[list[HtmlElement]], bylines: Bylines) -> list[Post]:
    wide = {body: frame for kind in kinds for body, frame in zip(kind, _frames(kind, [], bylines), strict=True)}
    bodies = [element for element in page.iter() if element in wide]
    frames = _frames(bodies, [], bylines)
    claimed: set[HtmlElement] = set()
    facts = []
    for body, frame in zip(bodies, frames, strict=True):
        own = set(body.iter())
        beside = [element for part in frame for element in part.iter() if element not in own]
        # An answer's wrapper also holds its comments, and speaks for the first post in it.
        outer = wide[body][-1]
        wrappers = [] if outer in claimed else [outer, *takewhile(partial(is_not, outer), body.iterancestors())]
        wrappers = [body] if outer is body else [wrapper for wrapper in wrappers if wrapper not in claimed]
        claimed.update(body.iterancestors())
        facts.append((*bylines.read(beside), _is_accepted(wrappers, beside), _votes(wrappers)))
    is_telling = sum(is_accepted for _, _, is_accepted, _ in facts) <= max(1, len(facts) // 4)
    return [
        Post(body, frame, Byline(author, date, is_accepted and is_telling, votes))
        for body, frame, (author, date, is_accepted, votes) in zip(bodies, frames, facts, strict=True)
    ]


def _is_accepted(wrappers: list[HtmlElement], beside: list[HtmlElement]) -> bool:
    names = " ".join(f"{wrapper.get('class', '')} {wrapper.get('itemprop', '')}" for wrapper in wrappers)
    is_named = not _ACCEPTED_WORDS.isdisjoint(words_in(names)) and "not" not in words_in(names)
    return is_named or any(element.tag != "a" and _ACCEPTED_LABEL.fullmatch(element.text or "") for element in beside)


def _votes(wrappers: list[HtmlElement]) -> str:
    for count in wrappers[0].iterfind(".//*[@itemprop='upvoteCount']") if wrappers else ():
        votes = (count.get("content") or count.text_content()).strip()
        return votes if votes.lstrip("-").isdecimal() and votes != "0" else ""
    return ""
