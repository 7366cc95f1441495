"""Matches paths against glob patterns, as configs and callers write them."""

import re
from functools import lru_cache


def matches_any(path: str, patterns: tuple[str, ...]) -> bool:
    """`*` stays within a name, `**` spans folders, and `{a,b}` lists choices."""
    return any(pattern.match(path) for pattern in _compiled(patterns))


def selects(glob: str, path: str) -> bool:
    """A caller's glob fits at any depth, and takes in all that is below a folder. A leading `!` turns it round."""
    pattern = glob.removeprefix("!").removeprefix("./").strip("/")
    return matches_any(path, (f"**/{pattern}", f"**/{pattern}/**")) != glob.startswith("!")


@lru_cache(maxsize=1024)
def _compiled(patterns: tuple[str, ...]) -> list[re.Pattern[str]]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX
    return [re.compile(expression) for expression in glob.translate(patterns, flags=flags)[0]]
