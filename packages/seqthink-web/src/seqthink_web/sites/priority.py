"""How much a page is likely to be worth, judged by its address before it is read. No I/O."""

import re

from seqthink_web.sites.scope import Scope, folders_of

_INDEX = re.compile(r"(?:book|gen|mod|api|keyword|the)[-_]?index|(?:^|/)(?:contents|toc|all|allclasses[\w-]*)\b", re.I)
# An index that is split by letter comes whole as well, or else is too many pages to come first.
# Sphinx's own indexes are huge, and its listing has the same names.
_NEEDLESS_INDEX = re.compile(r"index-(?!all)|genindex|py-modindex")
_CONTENTS = re.compile(r"(?:/|/index\.html?|(?:reference|commands|contents|overview)(?:\.html?)?)$", re.IGNORECASE)
_HISTORY = re.compile(
    r"(?:^|/)(?:change-?logs?|changes|whats-?new|what-s-new|news|blog|tags?|release[-_]?notes?|rel-?notes|releases)"
    r"(?:[/.-]|$)|(?:^|/)release-\d",
    re.IGNORECASE,
)


def is_index(path: str) -> bool:
    return bool(_INDEX.search(path))


def is_history(path: str) -> bool:
    """Release notes and blogs mention everything once, and are seldom the answer."""
    return bool(_HISTORY.search(path))


def priority_of(address: str, depth: int, scope: Scope, start: str) -> float:
    """Pages that describe other pages come first, then those near the top or near the address that was given."""
    path = address.removeprefix(scope.origin + scope.prefix[:-1])
    pairs = zip(folders_of(path), folders_of(start.removeprefix(scope.origin + scope.prefix[:-1])), strict=False)
    shared = next((number for number, (own, other) in enumerate([*pairs, ("", "/")]) if own != other), 0)
    priority = min(shared, 3) - min(depth, 6)
    if is_history(path) or scope.family_of(address):
        return priority - 6
    if is_index(path):
        return priority + (-2 if _NEEDLESS_INDEX.search(path) else 4)
    return priority + bool(_CONTENTS.search(path))
