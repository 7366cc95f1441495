"""Reads the names of files in the headers of a unified diff."""

import codecs
import re
from typing import NamedTuple

from seqthink_common.text import one_line
from seqthink_shell.patches.records import PatchRefused

NO_FILE = "/dev/null"
_QUOTED = r'"(?:[^"\\]|\\.)+"'
# How svn and `diff -N` mark a side that has no file. The latter gives the start of 1970, in the local time zone.
_ABSENT = re.compile(r"\(nonexistent\)|(?:1970-01-01|1969-12-31) \d\d:\d\d:00(?:\.0+)? [+-]\d{4}")
_TWO_NAMES = re.compile(rf"(?P<old>{_QUOTED}|.+?) (?P<new>{_QUOTED}|b/.+|\S+)")


class Names(NamedTuple):
    old: str
    new: str


def names_in_git_line(line: str) -> Names:
    """The names after `diff --git`, without whichever prefixes git was set to use. Raises PatchRefused.

    >>> names_in_git_line("diff --git i/my notes w/my notes")
    Names(old='my notes', new='my notes')
    """
    both = line.removeprefix("diff --git ")
    # Names may hold spaces. But unless the file was moved they are the same, and the middle parts them.
    middle = len(both) // 2
    names = Names(unquoted(both[:middle]), unquoted(both[middle + 1 :]))
    if both[middle : middle + 1] == " " and names.old == names.new:
        return names
    parts = _TWO_NAMES.fullmatch(both)
    if parts is None:
        raise PatchRefused(f"{one_line(line, 200)!r} does not name two files.")
    parted = Names(unquoted(parts["old"]), unquoted(parts["new"]))
    # Two names that differ only in their first folder are one file behind two prefixes.
    for old, new in (names, parted):
        path = old.partition("/")[2]
        if path and path == new.partition("/")[2]:
            return Names(path, path)
    return without_prefixes(parted)


def name_in_file_line(line: str) -> str:
    """The name after `---` or `+++`, which a tab and a date may follow."""
    name = line[4:].partition("\t")[0]
    return unquoted(re.sub(r" \*{3,}$", "", name.strip()))


def is_marked_absent(line: str) -> bool:
    r"""Whether a `---` or `+++` line has a name, but says after it that there is no such file.

    >>> is_marked_absent("+++ b/old.txt\t1970-01-01 01:00:00.000000000 +0100")
    True
    """
    return bool(_ABSENT.fullmatch(line.partition("\t")[2].strip()))


def without_prefixes(names: Names) -> Names:
    """`a/` and `b/` are dropped only as a pair, since a project may have a folder of either name."""
    if names.old.startswith(("a/", NO_FILE)) and names.new.startswith(("b/", NO_FILE)):
        return Names(names.old.removeprefix("a/"), names.new.removeprefix("b/"))
    return names


def unquoted(name: str) -> str:
    r"""Undo git's quoting: it writes a name with special characters as a C string of UTF-8 bytes.

    >>> unquoted(r'"n\303\251e"')
    'née'
    """
    if not re.fullmatch(_QUOTED, name):
        return name
    try:
        return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode()
    except UnicodeError:
        return name
