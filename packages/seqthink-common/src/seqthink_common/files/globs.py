"""Matches paths against glob patterns, as configs and callers write them.

A name at a time, with `fnmatch`: libraries that make one regular expression of a glob can backtrack for ever.
"""

import fnmatch
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

_MOST_CHOICES = 64
_CHOICES = re.compile(r"\{([^{}]*)\}")


class TooManyChoices(ValueError):
    pass


def matches_any(path: str, globs: Iterable[str]) -> bool:
    """`*` stays within a name, and `**` spans folders."""
    names = path.split("/")
    return any(_matches(names, _parts(glob)) for glob in globs)


def selector(glob: str) -> Callable[[str], bool]:
    """A caller's glob fits at any depth, takes in all that is below a folder, and may list `{a,b}` choices.

    A leading `!` turns it round. Raises TooManyChoices.
    """
    globs = [f"**/{one}/**" for one in spelt_out(glob.removeprefix("!").removeprefix("./").strip("/"))]
    return lambda path: matches_any(path, globs) != glob.startswith("!")


def spelt_out(glob: str) -> list[str]:
    """One glob for each of the `{a,b}` choices. Raises TooManyChoices."""
    if (choices := _CHOICES.search(glob)) is None:
        return [glob]
    globs: list[str] = []
    for choice in choices[1].split(","):
        globs += spelt_out(glob[: choices.start()] + choice + glob[choices.end() :])
        if len(globs) > _MOST_CHOICES:
            raise TooManyChoices(f"has too many choices; {_MOST_CHOICES} is the most")
    return globs


@lru_cache(maxsize=1024)
def _parts(glob: str) -> list[re.Pattern[str] | None]:
    """None stands for `**`. A part also fits itself, for the sake of folders such as `[id]`."""
    return [
        None if part == "**" else re.compile(rf"{fnmatch.translate(part)}|{re.escape(part)}\Z")
        for part in glob.split("/")
    ]


def _matches(names: list[str], parts: list[re.Pattern[str] | None]) -> bool:
    places: Iterable[int] = [0]
    for part in parts:
        if part is None:
            places = range(min(places), len(names) + 1)
        elif not (places := [at + 1 for at in places if at < len(names) and part.match(names[at])]):
            return False
    return len(names) in places
