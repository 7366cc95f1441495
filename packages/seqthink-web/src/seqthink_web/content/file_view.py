"""The page on which GitHub or GitLab shows a file. Both can be hosted anywhere, so they are known by their paths."""

import json
import re

FILE_REMARK = "This is the file that the page shows. full=true gives the page around it."

_GITHUB_PROJECT = r"/[^/?#]+/[^/?#]+"
_GITLAB_PROJECT = r"/[^?#]+?/-"
_VIEW = re.compile(
    rf"(?P<project>https?://[^/]+(?:{_GITHUB_PROJECT}|{_GITLAB_PROJECT}))/blob/(?P<branch_and_path>[^/?#]+/[^?#]+)"
)
_START_OF_LINES = re.compile(r'"rawLines"\s*:\s*(?=\[)')


def raw_address(url: str) -> str | None:
    """Where the file itself is served, if the address is shaped like a view of one.

    >>> raw_address("https://example.org/owner/project/blob/main/setup.py#L3")
    'https://example.org/owner/project/raw/main/setup.py'
    """
    view = _VIEW.match(url)
    if not view:
        return None
    return f"{view['project']}/raw/{view['branch_and_path']}"


def embedded_file(html: str, url: str) -> str | None:
    """The file whose lines GitHub's page carries for its scripts, if this is such a page."""
    if not raw_address(url):
        return None
    start = _START_OF_LINES.search(html)
    if not start:
        return None
    try:
        lines, _ = json.JSONDecoder().raw_decode(html, start.end())
        return "".join(line.removesuffix("\r") + "\n" for line in lines)
    except (ValueError, AttributeError, RecursionError):
        return None
