"""What the text of a command says about the files that changed while it ran."""

import fnmatch
import re
from collections.abc import Sequence
from functools import cached_property

ARCHIVE_SUFFIXES = (".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".zip", ".7z")

_BETWEEN_ARGUMENTS = re.compile(r"""[\s;&|<>()'"`=]+""")
_BETWEEN_NAMES = re.compile(r"""[\s;&|<>()'"`=,/\\]+""")
_WRITES = re.compile(
    r"""(?: >\|?\s* \S+                      # The target of a redirection,
          | \btee\b [^;&|\n]*                # those of tee,
          | \b(?:sed|perl)\s+-\w*i [^&|\n]*  # or those of an edit in place.
        )""",
    re.VERBOSE,
)
_MOVES = re.compile(
    r"""(?: \b(?:mv|move-item)\s [^;&|\n]*                     # A step that moves files,
          | \b(?:rsync|tar)\s [^;&|\n]* --remove- [^;&|\n]* # as rsync and tar can too.
        )""",
    re.VERBOSE | re.IGNORECASE,
)


class CommandText:
    """A command line, read only as a set of words. It is never parsed, so this works for any shell.

    >>> command = CommandText("rm -r build *.log && sort notes.txt > out/sorted.txt")
    >>> command.mentions(["build", "a.o"]), command.mentions(["x.log"]), command.mentions(["src", "a.py"])
    (True, True, False)
    >>> command.writes_to("sorted.txt"), command.writes_to("notes.txt")
    (True, False)
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._words = set(_BETWEEN_NAMES.split(text))
        self._arguments = {word.removeprefix("./").rstrip("/*") for word in _BETWEEN_ARGUMENTS.split(text)}
        self._patterns = [word for word in self._words if "*" in word]

    def spells_out(self, name: str) -> bool:
        """Whether a file's name is one of the words, or the end of a path."""
        return name in self._words

    def mentions(self, parts: Sequence[str]) -> bool:
        """Whether a word or a pattern fits a file, or a folder above it. `parts` are those of its path in the root."""
        for part in parts:
            if part in self._words or any(fnmatch.fnmatchcase(part, pattern) for pattern in self._patterns):
                return True
        return False

    def leads_to(self, path: str) -> bool:
        """Whether a whole argument is this path in the root, or a folder on the way to it.

        >>> CommandText("cp ./out/* saved").leads_to("out/a"), CommandText("cp out/b saved").leads_to("out/a")
        (True, False)
        """
        return any(f"/{argument}/" in f"/{path}/" for argument in self._arguments)

    def writes_to(self, name: str) -> bool:
        """Whether a file's name is the target of a redirection, of `tee` or of `sed -i`."""
        return any(name in _BETWEEN_NAMES.split(targets) for targets in _WRITES.findall(self._text))

    def moves(self, path: str) -> bool:
        """Whether an argument of a step that moves files is this path in the root, or a folder above it.

        >>> command = CommandText("cd src && mv old/*.py /tmp/saved && rm old/notes.txt")
        >>> command.moves("src/old/a.py"), command.moves("src/old/notes.txt")
        (True, False)
        """
        for argument in _BETWEEN_ARGUMENTS.split(" ".join(_MOVES.findall(self._text))):
            pattern = argument.replace("\\", "/").removeprefix("./").strip("/")
            is_relative_match = fnmatch.fnmatchcase(f"/{path}/", f"*/{pattern}/*")
            is_absolute_match = any(f"/{pattern}".endswith(f"/{above}") for above in _with_folders_above(path))
            if is_relative_match or is_absolute_match:
                return True
        return False

    @cached_property
    def moves_files(self) -> bool:
        return _MOVES.search(self._text) is not None


def _with_folders_above(path: str) -> list[str]:
    """`a/b` gives `a` and `a/b`."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
