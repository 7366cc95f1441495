"""Matches relative paths, written with `/`, against glob patterns as configs and callers write them."""

import contextlib
import functools
from collections.abc import Callable, Iterable

_MOST_CHOICES = 64


class TooManyChoices(ValueError):
    """The `{a,b}` choices of a glob multiply to more patterns than are worth trying."""


def matches_any(path: str, globs: Iterable[str]) -> bool:
    """Whether a glob fits the whole path. `*` stays within a name, `**` spans folders, and `{a,b}` lists choices.

    A glob with too many choices fits nothing, so that one odd line in a config fails no query.

    >>> matches_any("src/app/main.ts", ["src/**/*.{ts,js}"]), matches_any("src/app/main.ts", ["*.ts"])
    (True, False)
    """
    for glob in globs:
        with contextlib.suppress(TooManyChoices):
            if _matcher(glob)(path):
                return True
    return False


def selector(glob: str) -> Callable[[str], bool]:
    """A test of paths for a caller's glob, which fits at any depth and takes in all that is below a folder.

    A leading `!` turns it round. Raises TooManyChoices.

    >>> selector("*.py")("src/app.py"), selector("!tests")("tests/unit/test_app.py")
    (True, False)
    """
    is_negated = glob.startswith("!")
    pattern = glob.removeprefix("!").removeprefix("./").strip("/")
    fits = _matcher(f"**/{pattern}/**")
    return lambda path: fits(path) != is_negated


@functools.lru_cache(maxsize=1024)
def _matcher(pattern: str) -> Callable[[str], bool]:
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    # Web frameworks have folders such as `[id]`, so brackets may be meant as they are written.
    with_plain_brackets = pattern.replace("[", r"\[")
    patterns = {pattern, with_plain_brackets}
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.CASE | glob.FORCEUNIX
    try:
        compiled = glob.compile(sorted(patterns), flags=flags, limit=_MOST_CHOICES * len(patterns))
    except PatternLimitException:
        raise TooManyChoices(f"has too many choices; {_MOST_CHOICES} is the most") from None
    # With the slash, `src/**` takes in `src` itself as well as what is below it.
    return lambda path: compiled.match(f"{path}/")
