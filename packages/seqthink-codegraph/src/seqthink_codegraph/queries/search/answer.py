"""The reply of `search_code`."""

from collections.abc import Mapping, Sequence
from typing import Any

from seqthink_codegraph.index.project import Project
from seqthink_codegraph.queries.paging import Listing, Page, size_of
from seqthink_codegraph.queries.search.matching import Found, Pattern, search_folder, search_texts
from seqthink_common.errors import ToolError
from seqthink_common.files.globs import TooManyChoices, selector
from seqthink_common.files.trees import Stamp
from seqthink_common.server.replies import without_empty
from seqthink_common.server.workers import WorkerLost, Workers

REGEX_SECONDS = 10.0
_SHORTEST_MATCH = 30
"""No match takes fewer bytes in a reply."""
_MOST_SKIPPED = 5
_SIGNS_OF_A_REGEX = ("|", ".*", ".+", "\\")


def search(
    project: Project, files: Mapping[str, Stamp], pattern: Pattern, glob: str | None, page: Page, workers: Workers
) -> dict[str, Any]:
    """Search those of `files` that fit the glob. Raises ToolError."""
    if glob:
        files = _selected(files, glob)
    found = _find(project, files, pattern, page, workers)
    head = without_empty(
        root=project.folder.as_posix(),
        matchCount=found.match_count,
        fileCount=len(found.counts),
        searchedCount=len(files) - len(found.skipped) - found.binary_count,
        binaryCount=found.binary_count or None,
        skippedCount=len(found.skipped) or None,
        skipped=found.skipped[:_MOST_SKIPPED],
    )
    if not found.match_count:
        head |= without_empty(note=_why_nothing(pattern, glob, has_files=bool(files)))
    if pattern.files_only:
        counts = [{"file": path, "count": count} for path, count in found.counts.items()]
        return page.fill(head, files=Listing(counts))

    outlines = project.outlines_of(_files_within(found.matches, page.budget))  # All at once, so every core parses.

    def describe(number: int) -> dict[str, Any]:
        match = found.matches[number - page.offset]
        return match | without_empty(symbol=outlines[match["file"]].symbol_at(match["line"]))

    return page.fill(head, matches=Listing(range(found.match_count), describe))


def _selected(files: Mapping[str, Stamp], glob: str) -> dict[str, Stamp]:
    try:
        fits = selector(glob)
        return {path: stamp for path, stamp in files.items() if fits(path)}
    except TooManyChoices as error:
        raise ToolError(f"glob {error}.") from None


def _find(project: Project, files: Mapping[str, Stamp], pattern: Pattern, page: Page, workers: Workers) -> Found:
    wanted = range(page.offset, page.offset + page.budget // _SHORTEST_MATCH)
    if pattern.files_only:
        wanted = range(0)
    if not pattern.is_regex:
        return search_texts(project.texts, files, pattern, wanted)
    try:
        return workers.run(REGEX_SECONDS, search_folder, project.folder, files, pattern, wanted)
    except WorkerLost:
        raise ToolError(
            f"The search was stopped after {REGEX_SECONDS:g} seconds. "
            "Simplify the pattern (nested repeats, as in (a+)+, can take for ever), or narrow path or glob."
        ) from None


def _files_within(matches: Sequence[Mapping[str, Any]], budget: int) -> list[str]:
    """The files of the matches that may reach the page. A match only grows when it gets its symbol."""
    paths = []
    for match in matches:
        paths.append(match["file"])
        budget -= size_of(match)
        if budget < 0:
            break
    return paths


def _why_nothing(pattern: Pattern, glob: str | None, *, has_files: bool) -> str | None:
    """A hint for a search without matches, if the arguments may be the cause."""
    if glob and not has_files:
        return "No file fits the glob. Write several as *.{js,ts}."
    if not has_files:
        return "There is no file here that is not ignored."
    if not pattern.is_regex and any(sign in pattern.text for sign in _SIGNS_OF_A_REGEX):
        return "The pattern was read as plain text. Set regex if it is a regular expression."
    return None
