"""Tells whether a command may have printed an ignored file. Those hold keys, and sessions are exported."""

import fnmatch
import os
import re
from pathlib import Path

from seqthink_common.secrets import mask
from seqthink_core.activity.timeline import Timeline
from seqthink_core.records import Activity

_WORD_OF_COMMAND = re.compile(r"""[^\s'"`;|&<>()=]+""")
_FILE_BEFORE_MATCH = re.compile(r"^([^\s:]{1,200}):", re.MULTILINE)
"""As in the output of `grep -r`."""
_ENV_FILE = re.compile(r"\.env(?:rc|\.(?!example|sample|template)[\w.]+)?")
_MOST_NAMES = 300
_MOST_FILES_READ = 100
_READ_BYTES = 64 * 1024
_SHORTEST_TELLING_LINE = 10


def may_show_ignored_file(command: Activity, output: str, timeline: Timeline | None) -> bool:
    """Whether the command or its output names an ignored file, or the output has one of such a file's lines."""
    names = _WORD_OF_COMMAND.findall(command.text) + _FILE_BEFORE_MATCH.findall(output)
    names = list(dict.fromkeys(names))[:_MOST_NAMES]
    if any(_ENV_FILE.fullmatch(os.path.basename(name)) for name in names):
        return True
    if timeline is None:
        return False

    named_paths = []
    for name in names:
        named_paths += _paths_called(name, command.folder, timeline.folder)
    if not timeline.ignored_files.isdisjoint(named_paths):
        return True
    if command.checks:  # An ignored log of an earlier run has the same lines.
        return False

    # A file in an ignored folder is mostly named to be run, as `.venv/bin/python` is, so its name proves nothing.
    suspects = [path for path in named_paths if timeline.is_in_ignored_folder(path)]
    suspects += sorted(timeline.ignored_files, key=len)
    printed_lines = _telling_lines(output)
    return any(printed_lines & _lines_of(timeline.folder / path) for path in suspects[:_MOST_FILES_READ])


def _paths_called(name: str, working_folder: str, root: Path) -> list[str]:
    """The paths under `root` that a word of a command can stand for. Only its last part may have wildcards."""
    folder, pattern = os.path.split(os.path.normpath(os.path.join(root, working_folder, name)))
    if not Path(folder).is_relative_to(root):
        return []
    file_names = [pattern]
    if "*" in pattern and os.path.isdir(folder):
        # As in a shell, a wildcard does not stand for a leading dot.
        file_names = fnmatch.filter(os.listdir(folder), pattern)
        file_names = [found for found in file_names if pattern.startswith(".") or not found.startswith(".")]
    return [Path(folder, file_name).relative_to(root).as_posix() for file_name in file_names]


def _lines_of(file: Path) -> set[str]:
    """The first lines of a file, masked as a command's output is."""
    try:
        if not file.is_file():
            return set()
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            return _telling_lines(mask(stream.read(_READ_BYTES)))
    except (OSError, ValueError):
        return set()


def _telling_lines(text: str) -> set[str]:
    lines = map(str.strip, text.splitlines())
    return {line for line in lines if len(line) >= _SHORTEST_TELLING_LINE}
