"""Tidies a command's output, so that each tool's lines look as if it had run alone."""

import json
from dataclasses import dataclass

from seqthink_common.checks.wrappers import LINE_PREFIX
from seqthink_common.text import without_terminal_codes

_READ_CHARACTERS = 200_000
_LONGEST_LINE = 500
_MOST_STREAMS = 500


@dataclass(frozen=True)
class Stream:
    """The lines of one task, without the prefix that a wrapper gave them."""

    text: str
    task: str = ""
    package: str = ""


def tidy(output: str) -> str:
    """The end of `output`, without colours, overlong lines or the JSON of `go test -json`."""
    lines = []
    for line in without_terminal_codes(output[-_READ_CHARACTERS:]).splitlines():
        if line.startswith("{") and '"Action":' in line:
            line = _printed_by_go(line)
        lines.append(line[:_LONGEST_LINE].rstrip())
    return "\n".join(lines)


def _printed_by_go(event: str) -> str:
    try:
        return str(json.loads(event).get("Output", ""))
    except ValueError:
        return event


def split_streams(text: str) -> list[Stream]:
    r"""Sort interleaved lines by their prefixes. The lines without a prefix are the first stream.

    >>> [(stream.package, stream.text) for stream in split_streams("a:test: 1\nb:test: 2\na:test: 3\ndone")]
    [('', 'done'), ('a', '1\n3'), ('b', '2')]
    """
    lines_by_source: dict[tuple[str, str], list[str]] = {("", ""): []}
    for line in text.split("\n"):
        prefix = LINE_PREFIX.match(line)
        if prefix is None or len(lines_by_source) > _MOST_STREAMS:
            lines_by_source["", ""].append(line)
            continue
        task = prefix["task"] or prefix["task2"] or prefix["task3"] or ""
        package = prefix["place"] or prefix["place2"] or prefix["place4"] or ""
        lines_by_source.setdefault((task, package), []).append(line[prefix.end() :])
    return [Stream("\n".join(lines), task, package) for (task, package), lines in lines_by_source.items()]
