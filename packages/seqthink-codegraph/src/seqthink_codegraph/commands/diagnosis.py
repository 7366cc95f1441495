"""What `doctor` checks for this server."""

import contextlib
import shutil

from seqthink_codegraph.index.cache import OutlineCache
from seqthink_codegraph.index.parser import check_parser
from seqthink_codegraph.index.workers import new_workers
from seqthink_codegraph.languages import LANGUAGES
from seqthink_common.errors import StoreError
from seqthink_common.server.program import Finding
from seqthink_common.server.workers import WorkerLost
from seqthink_common.state.home import Home
from seqthink_common.text import plural

_SECONDS_FOR_A_PARSER = 30


def findings(home: Home) -> list[Finding]:
    git = shutil.which("git") or "not found, so get_impact must be told which files changed"
    return [_parsers(), _cache(home), Finding("git", git)]


def _parsers() -> Finding:
    """Load every grammar, in a worker as a build would."""
    names_by_suffix: dict[str, str] = {}
    for language in LANGUAGES:
        names_by_suffix.update(language.suffixes)
    with contextlib.closing(new_workers()) as workers:
        try:
            for suffix in names_by_suffix:
                workers.run(_SECONDS_FOR_A_PARSER, check_parser, f"sample{suffix}")
        except (WorkerLost, ImportError, OSError, ValueError) as error:
            return Finding("parsers", f"do not run ({error!r})", "Install seqthink-codegraph again.")
    return Finding("parsers", ", ".join(dict.fromkeys(names_by_suffix.values())))


def _cache(home: Home) -> Finding:
    with contextlib.closing(OutlineCache(home)) as cache:
        try:
            count = cache.count() if cache.path.exists() else 0
        except StoreError as error:
            return Finding("parse cache", str(error), f"Delete {cache.path}. It only saves time.")
    return Finding("parse cache", f"{plural(count, 'file')} in {cache.path}")
