"""How much a page is likely to be worth, judged by its address before it is read."""

import re

from seqthink_web.sites.addresses.scope import Scope, folders_of

_BACK_OF_THE_BOOK = r"(?:book|gen|mod|api|keyword|the)[-_]?index"
_LIST_OF_ALL = r"(?:^|/)(?:contents|toc|all|allclasses[\w-]*)\b"
_INDEX = re.compile(f"{_BACK_OF_THE_BOOK}|{_LIST_OF_ALL}", re.IGNORECASE)
# An index that is split by letter comes whole as well, or else is too many pages to come first.
# Sphinx's own indexes are huge, and its listing has the same names.
_NEEDLESS_INDEX = re.compile(r"index-(?!all)|genindex|py-modindex")
_CONTENTS = re.compile(r"(?:/|/index\.html?|(?:reference|commands|contents|overview)(?:\.html?)?)$", re.IGNORECASE)
_HISTORY_NAME = r"change-?logs?|changes|whats-?new|what-s-new|news|blog|tags?|release[-_]?notes?|rel-?notes|releases"
_HISTORY = re.compile(rf"(?:^|/)(?:(?:{_HISTORY_NAME})(?:[/.-]|$)|release-\d)", re.IGNORECASE)

# Priorities are counted in links: a point is what being one link nearer to the front page is worth.
_MOST_FOR_NEARNESS = 3
_MOST_FOR_DEPTH = 6
_FOR_AN_INDEX = 4
_FOR_CONTENTS = 1
_FOR_A_NEEDLESS_INDEX = -2
_FOR_HISTORY = -6


def is_index(path: str) -> bool:
    """Whether a page is named like a list of everything on its site.

    >>> is_index("/bookindex.html"), is_index("/guide/index.html")
    (True, False)
    """
    return bool(_INDEX.search(path))


def is_history(path: str) -> bool:
    """Whether a page is among release notes or a blog, which mention everything once and are seldom the answer.

    >>> is_history("/whatsnew/3.12.html"), is_history("/newsgroups.html")
    (True, False)
    """
    return bool(_HISTORY.search(path))


def priority_of(address: str, depth: int, scope: Scope, start: str) -> float:
    """Pages that describe other pages come first, then those few links from the top, or in the folders of `start`."""
    path = scope.inner_path(address)
    shared_folders = _count_shared_folders(path, scope.inner_path(start))
    priority = min(shared_folders, _MOST_FOR_NEARNESS) - min(depth, _MOST_FOR_DEPTH)
    if is_history(path) or scope.family_of(address):
        return priority + _FOR_HISTORY
    if is_index(path) and _NEEDLESS_INDEX.search(path):
        return priority + _FOR_A_NEEDLESS_INDEX
    if is_index(path):
        return priority + _FOR_AN_INDEX
    if _CONTENTS.search(path):
        return priority + _FOR_CONTENTS
    return priority


def _count_shared_folders(path: str, other: str) -> int:
    shared = 0
    for folder, other_folder in zip(folders_of(path), folders_of(other), strict=False):
        if folder != other_folder:
            break
        shared += 1
    return shared
