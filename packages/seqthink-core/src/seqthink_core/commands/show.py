"""The commands that show sessions."""

import argparse
import contextlib
import shutil
import sys
import time
from collections.abc import Callable, Iterator

from seqthink_common.state.settings import Settings
from seqthink_common.text import fold_space, one_line, plural
from seqthink_core.commands.session_lookup import choose, nothing_here, project_label
from seqthink_core.context import Context
from seqthink_core.dates import time_ago
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.operations.digests import digest_of, for_export, for_review
from seqthink_core.operations.search import search
from seqthink_core.records import Session, Step
from seqthink_core.transfer.session_json import as_json
from seqthink_core.views import terminal
from seqthink_core.views.digest import Digest
from seqthink_core.views.html import as_html
from seqthink_core.views.markdown import as_markdown
from seqthink_core.views.mermaid import as_mermaid
from seqthink_core.views.terminal import Paint
from seqthink_core.words import number_ranges

_POLL_SECONDS = 0.25
_MOST_HITS = 50
_FORMATS: dict[str, Callable[[Digest], str]] = {
    "markdown": as_markdown,
    "json": lambda digest: as_json(digest.record),
    "mermaid": as_mermaid,
    "html": as_html,
}


def run_sessions(settings: Settings, options: argparse.Namespace) -> None:
    paint = Paint.for_stream(sys.stdout)
    with _opened(settings) as context, context.store.read() as sessions:
        listed = sessions.cleared() if options.cleared else sessions.latest(everywhere=True)
        if not options.all_projects:
            listed = [session for session in listed if session.project == sessions.project]
        if not listed:
            print("Nothing has been cleared." if options.cleared else nothing_here(sessions))
        for session in listed:
            facts = [session.status, plural(session.steps, "step"), time_ago(time.time() - session.updated)]
            if options.all_projects:
                facts.append(project_label(session))
            print(f"{paint(fold_space(session.name), 'bold')}  {paint(', '.join(facts), 'dim')}")
            print(f"  {paint(one_line(sessions.rows(session).goal(), _width() - 2))}")


def run_show(settings: Settings, options: argparse.Namespace) -> None:
    with _opened(settings) as context:
        if options.follow:
            _follow(context, options.session)
        _print_tree(_chosen(context, options.session))


def run_search(settings: Settings, options: argparse.Namespace) -> None:
    paint = Paint.for_stream(sys.stdout)
    query = " ".join(options.query)
    with _opened(settings) as context, context.store.write() as sessions:
        hits = search(
            sessions,
            context.staleness,
            InjectionFilter("off"),
            query,
            everywhere=options.all_projects,
            limit=_MOST_HITS,
        )
    for hit in hits:
        heading = [paint(fold_space(hit.session.name), "bold")]
        if isinstance(hit.found, Step):
            colour = "green" if hit.standing == "stands" else "yellow"
            heading += [f"thought {hit.found.number}", paint(hit.standing.replace("_", " "), colour)]
        else:
            heading.append(hit.found.kind)
        if options.all_projects:
            heading.append(paint(project_label(hit.session), "dim"))
        print("  ".join(heading))
        print(f"  {paint(hit.excerpt)}")
    if not hits:
        print("No thought matches.")


def run_export(settings: Settings, options: argparse.Namespace) -> None:
    with _opened(settings) as context:
        digest = _chosen(context, options.session)
        shows_diffs = options.format in ("markdown", "html")
        digest = for_review(context, digest) if shows_diffs else for_export(digest)
        sys.stdout.write(_FORMATS[options.format](digest))


@contextlib.contextmanager
def _opened(settings: Settings) -> Iterator[Context]:
    """The context, with all that hooks have reported taken in."""
    with contextlib.closing(Context(settings)) as context:
        context.tracker.catch_up_with_hooks()
        yield context


def _width() -> int:
    return min(shutil.get_terminal_size((100, 24)).columns, 120)


def _chosen(context: Context, name: str | None) -> Digest:
    with context.store.read() as sessions:
        session = choose(sessions, name)
    return digest_of(context, session)


def _print_tree(digest: Digest) -> None:
    paint = Paint.for_stream(sys.stdout)
    print(terminal.heading(digest.session, paint), *terminal.request_lines(digest, paint, _width()), sep="\n")
    for line in (*terminal.tree_lines(digest, paint, _width()), *terminal.activity_lines(digest, paint, _width())):
        print(line)
    sys.stdout.flush()


def _follow(context: Context, name: str | None) -> None:
    """Until interrupted. Without a name, it follows whichever session of the project was written last."""
    shown: Digest | None = None
    while True:
        context.tracker.catch_up_with_hooks()
        session = _followed_session(context, name)
        if session and (shown is None or shown.session.id != session.id):
            shown = digest_of(context, session)
            _print_tree(shown)
        elif session and shown and session.steps > shown.session.steps:
            shown = _print_news(shown, digest_of(context, session))
        time.sleep(_POLL_SECONDS)


def _followed_session(context: Context, name: str | None) -> Session | None:
    """None until there is such a session."""
    with context.store.read() as sessions:
        if name is None:
            return next(iter(sessions.latest(1)), None)
        exists = any(session.name == name for session in sessions.latest(everywhere=True))
        return choose(sessions, name) if exists else None


def _print_news(before: Digest, after: Digest) -> Digest:
    paint = Paint.for_stream(sys.stdout)
    for step in after.record.steps[before.session.steps :]:
        print(*terminal.step_lines(after, step, paint, _width(), with_branch=True), sep="\n")
    stale = after.staleness.numbers()
    if stale != before.staleness.numbers():
        print(paint(f"│   stale now: {number_ranges(stale) or 'nothing'}", "yellow"))
    sys.stdout.flush()
    return after
