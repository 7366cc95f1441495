"""Reads the form of patch that lies between `*** Begin Patch` and `*** End Patch`."""

import re

from seqthink_common.text import one_line
from seqthink_shell.patches.hunk_headers import read_hunk_header
from seqthink_shell.patches.records import FilePatch, Hunk, PatchRefused

_DIRECTIVE = re.compile(
    r"\*\*\* (?P<verb>Begin Patch|End Patch|End of File|(?:Add|Update|Delete) File:|Move to:)(?P<rest>.*)"
)
_CUT_OFF = "the patch has no *** End Patch line, so it seems to be cut off. Send all of it."


def starts_envelope(line: str) -> bool:
    return bool(_DIRECTIVE.match(line))


def read_envelope(lines: list[str]) -> list[FilePatch]:
    """The files of every block in the text. Words around the blocks are passed over. Raises PatchRefused."""
    reader = _Reader()
    for line in lines:
        reader.read(line)
    if reader.awaits_end:
        raise PatchRefused(_CUT_OFF)
    for file in reader.files:
        if file.old_path == file.new_path and not file.hunks:
            raise PatchRefused(f"the patch names {file.old_path}, but has no change for it.")
    return reader.files


class _Reader:
    def __init__(self) -> None:
        self.files: list[FilePatch] = []
        self.awaits_end = False
        self._file: FilePatch | None = None
        self._empty_lines = 0
        """Those just read. They belong to a hunk only if more of it follows."""

    def read(self, line: str) -> None:
        directive = _DIRECTIVE.match(line)
        if directive:
            self._empty_lines = 0
            self._obey(directive["verb"], _path_in(directive["rest"]))
        elif self._file is None:
            self._pass_over(line)
        elif not line:
            self._empty_lines += 1
        elif line.startswith("@@"):
            self._empty_lines = 0
            self._file.add_hunk(read_hunk_header(line))
        else:
            self._add_to_hunk(self._file, line)

    def _obey(self, verb: str, path: str) -> None:
        if verb == "Begin Patch":
            if self.awaits_end and self._file:
                raise PatchRefused(_CUT_OFF)
            self.awaits_end = True
        elif verb == "End Patch":
            self.awaits_end = False
            self._file = None
        elif verb == "End of File":
            if self._file and self._file.hunks:
                self._file.hunks[-1].is_at_end = True
        elif not path:
            raise PatchRefused(f"*** {verb} is not followed by a path.")
        elif verb == "Move to:":
            if self._file is None or self._file.old_path != self._file.new_path:
                raise PatchRefused("*** Move to: must follow *** Update File:, and only once.")
            self._file.new_path = path
        else:
            old_path = None if verb == "Add File:" else path
            new_path = None if verb == "Delete File:" else path
            self._file = FilePatch(old_path, new_path)
            self.files.append(self._file)

    def _pass_over(self, line: str) -> None:
        """Refuse a line outside every file, if dropping it could drop a change."""
        is_change = line.startswith(("@@", "+", "diff --git ", "*** "))
        if is_change or (self.awaits_end and line.startswith("-")):
            raise PatchRefused(
                f"the line {one_line(line, 80)!r} belongs to no *** Update File: or *** Add File:. "
                "Write the whole patch in one form."
            )

    def _add_to_hunk(self, file: FilePatch, line: str) -> None:
        if not file.hunks:
            file.hunks.append(Hunk())
        hunk = file.hunks[-1]
        for _ in range(self._empty_lines):
            hunk.add("+" if file.old_path is None else " ")
        self._empty_lines = 0
        hunk.add(line)


def _path_in(text: str) -> str:
    """The path of a directive, without closing stars or quotes.

    >>> _path_in(" `src/fees.py` ***")
    'src/fees.py'
    """
    path = text.strip("* \t\r")
    if len(path) > 2 and path[0] == path[-1] and path[0] in "`\"'":
        return path[1:-1]
    return path
