"""The page on which GitHub or GitLab shows a file. Both can be hosted anywhere, so they are known by their paths."""

import json
import re

_VIEW = re.compile(r"(https?://[^/]+(?:/[^/?#]+/[^/?#]+|/[^?#]+?/-))/blob/([^/?#]+/[^?#]+)")
_LINES = re.compile(r'"rawLines"\s*:\s*(?=\[)')

FILE_REMARK = "This is the file that the page shows. full=true gives the page around it."


def raw_address(url: str) -> str | None:
    """Where the file itself is served, if the address is shaped like a view of one."""
    view = _VIEW.match(url)
    return view and f"{view[1]}/raw/{view[2]}"


def embedded_file(html: str, url: str) -> str | None:
    """GitHub's page carries the file's lines for its scripts."""
    start = _LINES.search(html) if raw_address(url) else None
    if start is None:
        return None
    try:
        lines = json.JSONDecoder().raw_decode(html, start.end())[0]
        return "".join(line.removesuffix("\r") + "\n" for line in lines)
    except (ValueError, AttributeError, RecursionError):
        return None
