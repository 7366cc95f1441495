"""A text search over a project's files."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from seqthink_codegraph.index.project import Project
from seqthink_codegraph.queries.matching import Pattern, search_folder, search_texts
from seqthink_codegraph.queries.paging import Listing, Page, size_of
from seqthink_common.errors import ToolError
from seqthink_common.files.globs import TooManyChoices, selector
from seqthink_common.files.trees import Stamp
from seqthink_common.server.replies import without_empty
from seqthink_common.server.workers import WorkerLost, Workers

REGEX_SECONDS = 10.0
_SHORTEST_MATCH = 30
_MOST_SKIPPED = 5
_NO_FILE_FITS = "No file fits the glob. Write several as *.{js,ts}."


def search(
    project: Project, files: Mapping[str, Stamp], pattern: Pattern, glob: str | None, page: Page, workers: Workers
) -> dict[str, Any]:
    if glob:
        try:
            files = {path: files[path] for path in filter(selector(glob), files)}
        except TooManyChoices as error:
            raise ToolError(f"glob {error}.") from None
    wanted = range(0) if pattern.files_only else range(page.offset, page.offset + page.budget // _SHORTEST_MATCH)
    if not pattern.is_regex:
        found = search_texts(project.texts, files, pattern, wanted)
    else:
        try:
            found = workers.run(REGEX_SECONDS, search_folder, project.folder, files, pattern, wanted)
        except WorkerLost:
            raise ToolError(
                f"The search was stopped after {REGEX_SECONDS:g} seconds. "
                "Simplify the pattern (nested repeats, as in (a+)+, can take for ever), or narrow path or glob."
            ) from None

    # All at once, so that every core parses. A match only grows with its symbol, so no others can reach the page.
    before = accumulate(map(size_of, found.matches), initial=0)
    may_fit = (match for match, used in zip(found.matches, before, strict=False) if used <= page.budget)
    outlines = project.outlines_of(match["file"] for match in may_fit)

    def describe(number: int) -> dict[str, Any]:
        match = found.matches[number - page.offset]
        return match | without_empty(symbol=outlines[match["file"]].symbol_at(match["line"]))

    head = without_empty(
        root=project.folder.as_posix(),
        matchCount=found.match_count,
        fileCount=len(found.counts),
        searchedCount=len(files) - len(found.skipped) - found.binary_count,
        binaryCount=found.binary_count or None,
        skippedCount=len(found.skipped) or None,
        skipped=found.skipped[:_MOST_SKIPPED],
        note=None if found.match_count else _hint(pattern, glob, bool(files)),
    )
    if pattern.files_only:
        return page.fill(
            head, files=Listing(list(found.counts), lambda path: {"file": path, "count": found.counts[path]})
        )
    return page.fill(head, matches=Listing(range(found.match_count), describe))


def _hint(pattern: Pattern, glob: str | None, has_files: bool) -> str | None:
    if not has_files:
        return _NO_FILE_FITS if glob else "There is no file here that is not ignored."
    if not pattern.is_regex and any(sign in pattern.text for sign in ("|", ".*", ".+", "\\")):
        return "The pattern was read as plain text. Set regex if it is a regular expression."
    return None
