"""Reads the lines between `diff --git` and a file's first hunk: moves, modes and hashes."""

import re
import stat
from dataclasses import dataclass

from seqthink_shell.patches.git_names import names_in_git_line, unquoted
from seqthink_shell.patches.records import Blobs, FilePatch

_MOVE = re.compile(r"(?P<verb>rename|copy) (?P<side>from|to) (?P<name>.+)")
_MODE = re.compile(r"(?P<kind>new|new file|deleted file) mode (?P<mode>[0-7]+)")
_INDEX = re.compile(r"index (?P<old>[0-9a-f]{7,})\.\.(?P<new>[0-9a-f]{7,})(?: (?P<mode>[0-7]{6}))?")


@dataclass
class GitHeader:
    """What the lines after a `diff --git` line have said so far."""

    line: str
    has_file_lines: bool = False
    is_identical: bool = True
    """False when git says that the moved file was also changed."""
    names_destination: bool = False
    """Whether there was a `rename to` or a `copy to` line."""

    def read(self, file: FilePatch, line: str) -> None:
        """Enter in `file` what one line of its header says."""
        if line.startswith("similarity index "):
            self.is_identical = line.endswith("100%")
        elif move := _MOVE.match(line):
            file.is_copy = move["verb"] == "copy"
            if move["side"] == "from":
                file.old_path = unquoted(move["name"])
            else:
                file.new_path = unquoted(move["name"])
                self.names_destination = True
        elif mode := _MODE.match(line):
            if mode["kind"] == "deleted file":
                file.new_path = None
            else:
                file.mode = int(mode["mode"], 8)
            if mode["kind"] == "new file":
                file.old_path = None
        elif index := _INDEX.match(line):
            file.blobs = Blobs(index["old"], index["new"])
            file.is_from_tool = True
            if index["mode"] and not stat.S_ISREG(int(index["mode"], 8)):
                file.mode = int(index["mode"], 8)

    def lacks_its_end(self, file: FilePatch, *, ends_with_line_feed: bool) -> bool:
        """Whether more had to follow this header, which has no hunks and is the last thing in the patch."""
        if not self.is_identical:
            return True
        if file.old_path is None or file.new_path is None:  # The file is created or deleted.
            if file.blobs:
                return not _is_empty_file(file.blobs)
            return not self.has_file_lines
        if file.blobs:  # git gives hashes only when the content has changed.
            return True
        if file.old_path == file.new_path:  # Only a change of mode needs no hunk.
            return file.mode is None
        if not self.names_destination:
            return True
        is_last_name_whole = names_in_git_line(self.line).new.endswith(file.new_path)
        return not ends_with_line_feed and not is_last_name_whole


def _is_empty_file(blobs: Blobs) -> bool:
    """Whether one of the hashes is that of no bytes, in a repository that uses SHA-1 or SHA-256."""
    return any(blob.startswith(("e69de29", "473a0f4")) for blob in blobs)
