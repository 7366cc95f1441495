"""Finds the posts in a thread's markup by their shape: blocks of one kind, each with a name or a date beside it.

A *kind* is a list of elements that one template wrote. A post's *body* is its text, and its *frame* is what holds the
body and its byline, and no other post.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from seqthink_web.markup.elements import classes_of, contains, words_in
from seqthink_web.markup.threads.bylines import Byline, Bylines, count_inside

Kind = list[HtmlElement]
Frame = list[HtmlElement]

_BODY_TAGS = ("div", "article", "section", "td", "blockquote", "span", "p", "dd", "li", "pre")
_NAMING_ATTRIBUTES = ("itemprop", "data-testid", "data-role", "slot")
_FROM_FIRST_DIGIT = re.compile(r"\d.*")
_ACCEPTED_WORDS = {"accepted", "solution", "bestanswer", "chosenanswer", "solved"}
_ACCEPTED_LABEL = re.compile(r"\W*(?:(?:accepted|best|marked as) (?:answer|solution)|solution)\W*", re.IGNORECASE)

_MOST_KINDS = 60
_LEAST_SHARE_MARKED = 0.7
_LEAST_SHARE_SIGNED = 0.8
_LEAST_SHARE_OF_TEXT = 0.7
# What each character of a body counts for, by what stands beside it.
_WEIGHT_WITH_BOTH = 1.0
_WEIGHT_WITH_EITHER = 0.6
_WEIGHT_WITH_NEITHER = -1.0


@dataclass(frozen=True)
class Post:
    body: HtmlElement
    frame: Frame
    byline: Byline

    def elements(self) -> Iterator[HtmlElement]:
        """Every element of its frame, the body's included."""
        for part in self.frame:
            yield from part.iter()


class _Beside(NamedTuple):
    """What a frame has outside its body."""

    has_author: bool
    has_date: bool

    @property
    def weight(self) -> float:
        if all(self):
            return _WEIGHT_WITH_BOTH
        return _WEIGHT_WITH_EITHER if any(self) else _WEIGHT_WITH_NEITHER


def find_posts(page: HtmlElement, bylines: Bylines) -> list[Post]:
    """The page's posts in order, or none if no kind of element has bylines beside it."""
    return _Finder(page, bylines).posts()


class _Finder:
    def __init__(self, page: HtmlElement, bylines: Bylines) -> None:
        self._page = page
        self._bylines = bylines
        self._lengths = _unlinked_lengths(page)

    def posts(self) -> list[Post]:
        candidates = self._candidates()
        chosen: list[Kind] = []
        for kind in candidates:
            # Comments are of another kind than the answers that they stand under.
            if not chosen or self._is_further_kind(kind, [body for known in chosen for body in known]):
                chosen.append(self._tightest(kind, candidates))
        return self._read(chosen)

    def _candidates(self) -> list[Kind]:
        """The kinds that may be posts' bodies, the likeliest first."""
        kinds = sorted(self._kinds(), key=self._length_of, reverse=True)
        without_dates = [kind for kind in kinds if self._count_dated(kind) < len(kind) / 2]
        scored = [(self._score(kind), kind) for kind in without_dates[:_MOST_KINDS]]
        scored.sort(key=lambda pair: pair[0], reverse=True)
        return [kind for score, kind in scored if score > 0]

    def _kinds(self) -> list[Kind]:
        """Each group of elements that are named alike. Of two that are nested, only the outer counts."""
        groups: dict[tuple[object, ...], Kind] = defaultdict(list)
        for element in self._page.iter(*_BODY_TAGS):
            if not self._lengths[element] and not contains(element, "img"):
                continue
            for name in _names_of(element):
                group = groups[name]
                if not group or group[-1] not in element.iterancestors(str(element.tag)):
                    group.append(element)
        distinct = dict.fromkeys(map(tuple, groups.values()))
        return [list(group) for group in distinct if len(group) > 1 or _is_declared_text(group[0])]

    def _length_of(self, kind: Kind) -> int:
        return sum(self._lengths[body] for body in kind)

    def _count_dated(self, kind: Kind) -> int:
        return sum(self._bylines.dates_in[body] > 0 for body in kind)

    def _score(self, kind: Kind) -> float:
        """The length of the text that has a byline, less that of the text that has none."""
        besides = self._besides(kind, others=[])
        if sum(map(any, besides)) < _LEAST_SHARE_MARKED * len(kind):
            return 0
        return sum(beside.weight * self._lengths[body] for body, beside in zip(kind, besides, strict=True))

    def _frames(self, bodies: Kind, others: Kind) -> list[Frame]:
        """The frame of each body, which may hold none of the `others` either."""
        bodies_in = count_inside([*bodies, *others])
        frames = []
        for body in bodies:
            outermost = body
            for ancestor in body.iterancestors():
                if bodies_in[ancestor] > 1:
                    break
                outermost = ancestor
            frame = [outermost]
            for sibling in islice(outermost.itersiblings(preceding=True), 2):  # Old layouts give the byline a row.
                if any(self._beside(body, frame)) or bodies_in[sibling]:
                    break
                frame.insert(0, sibling)
            frames.append(frame)
        return frames

    def _beside(self, body: HtmlElement, frame: Frame) -> _Beside:
        authors_in = self._bylines.authors_in
        dates_in = self._bylines.dates_in
        return _Beside(
            has_author=sum(authors_in[part] for part in frame) > authors_in[body],
            has_date=sum(dates_in[part] for part in frame) > dates_in[body],
        )

    def _besides(self, bodies: Kind, others: Kind) -> list[_Beside]:
        return list(map(self._beside, bodies, self._frames(bodies, others)))

    def _tightest(self, kind: Kind, candidates: list[Kind]) -> Kind:
        """The innermost kind that has the same posts, without the buttons and counters around them."""
        least_length = _LEAST_SHARE_OF_TEXT * self._length_of(kind)
        for inner in candidates:
            if len(inner) != len(kind) or self._length_of(inner) < least_length or inner[0].tag in ("p", "pre", "li"):
                continue
            is_nested = all(body in part.iterancestors() for body, part in zip(kind, inner, strict=True))
            if is_nested and self._count_paragraphs(inner) == self._count_paragraphs(kind):
                kind = inner
        return kind

    def _count_paragraphs(self, kind: Kind) -> int:
        return sum(self._lengths[part] > 0 for body in kind for part in body.iter("p", "pre"))

    def _is_further_kind(self, kind: Kind, known: Kind) -> bool:
        """Whether `kind` are posts too, beside the `known` bodies."""
        known_in = count_inside(known)
        known_bodies = set(known)
        if any(known_in[body] or not known_bodies.isdisjoint(body.iterancestors()) for body in kind):
            return False
        if sum(map(all, self._besides(kind, others=known))) < _LEAST_SHARE_SIGNED * len(kind):
            return False
        if self._besides(known, others=kind) != self._besides(known, others=[]):
            return False  # It would take a known post's byline, as a box about the author does.
        if _is_declared_text(kind[0]):
            return True
        # A list of other threads lies outside the element that holds this one.
        thread = next((outer for outer in known[0].iterancestors() if known_in[outer] == len(known)), known[0])
        return all(thread in body.iterancestors() for body in kind)

    def _read(self, kinds: list[Kind]) -> list[Post]:
        """The posts of all the chosen kinds, in the order of the page, with their bylines."""
        # An answer's outermost wrapper also holds its comments, and speaks for the first post in it.
        outermost: dict[HtmlElement, HtmlElement] = {}
        for kind in kinds:
            outermost |= {body: frame[-1] for body, frame in zip(kind, self._frames(kind, others=[]), strict=True)}
        bodies = [element for element in self._page.iter() if element in outermost]
        claimed: set[HtmlElement] = set()
        posts = []
        for body, frame in zip(bodies, self._frames(bodies, others=[]), strict=True):
            own = set(body.iter())
            beside = [element for part in frame for element in part.iter() if element not in own]
            wrappers = [] if outermost[body] in claimed else _wrappers(body, outermost[body])
            claimed.update(body.iterancestors())
            byline = self._bylines.given_by(beside)
            byline = replace(byline, is_accepted=_is_accepted(wrappers, beside), score=_votes(wrappers))
            posts.append(Post(body, frame, byline))
        if sum(post.byline.is_accepted for post in posts) > max(1, len(posts) // 4):  # It is a button on every post.
            return [replace(post, byline=replace(post.byline, is_accepted=False)) for post in posts]
        return posts


def _unlinked_lengths(page: HtmlElement) -> Counter[HtmlElement]:
    """The length of each element's text, in which a link counts as one character."""
    lengths: Counter[HtmlElement] = Counter()
    for _, element in etree.iterwalk(page):  # Children come before their parent.
        lengths[element] += len((element.text or "").strip())
        if element.tag == "a":
            lengths[element] = min(lengths[element], 1)
        parent = element.getparent()
        if element is not page and parent is not None:
            lengths[parent] += lengths[element] + len((element.tail or "").strip())
    return lengths


def _names_of(element: HtmlElement) -> Iterator[tuple[object, ...]]:
    """Each thing that an element may share with the others of its template."""
    for first_class in classes_of(element)[:1]:
        yield element.tag, "class", first_class
    for attribute in _NAMING_ATTRIBUTES:
        if element.get(attribute):
            yield element.tag, attribute, element.get(attribute)
    id_without_number = _FROM_FIRST_DIGIT.sub("", element.get("id", ""))
    if id_without_number:
        yield element.tag, "id", id_without_number


def _is_declared_text(element: HtmlElement) -> bool:
    return element.get("itemprop") == "text"


def _wrappers(body: HtmlElement, outermost: HtmlElement) -> list[HtmlElement]:
    """The elements from `outermost` down to the body's parent, or the body itself if nothing wraps it."""
    if body is outermost:
        return [body]
    ancestors = list(body.iterancestors())
    return ancestors[ancestors.index(outermost) :: -1]


def _is_accepted(wrappers: list[HtmlElement], beside: list[HtmlElement]) -> bool:
    """Whether a wrapper's name, or a label beside the body, says that the post is the accepted answer."""
    words = words_in(" ".join(f"{wrapper.get('class', '')} {wrapper.get('itemprop', '')}" for wrapper in wrappers))
    if words & _ACCEPTED_WORDS and "not" not in words:
        return True
    return any(element.tag != "a" and _ACCEPTED_LABEL.fullmatch(element.text or "") for element in beside)


def _votes(wrappers: list[HtmlElement]) -> str:
    """The score that a post's microdata gives it. Empty for none, and for 0."""
    counter = wrappers[0].find(".//*[@itemprop='upvoteCount']") if wrappers else None
    if counter is None:
        return ""
    votes = (counter.get("content") or counter.text_content()).strip()
    if votes.lstrip("-").isdecimal() and votes != "0":
        return votes
    return ""
