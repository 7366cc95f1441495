"""A session as a coloured tree, and a thought as a log record."""

import os
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self, TextIO

from seqthink_common.text import fold_space, inert, one_line, plural, shorten
from seqthink_core.records import MAIN_LINE, Branch, Session, Step
from seqthink_core.views.digest import Digest
from seqthink_core.views.labels import activity_facts, joined, step_marks, step_tone
from seqthink_core.views.review import events_of

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}
_TONE_COLOURS = {"decision": "green", "dead": "dim", "step": "", "failed": "red"}
"""Every other tone is a doubt, and is yellow."""
_STATUS_COLOURS = {"verified": "green", "confirmed": "green", "refuted": "red", "misquoted": "red", "unknown": "red"}
_DEEPEST_INDENT = 12
_LONGEST_LOGGED = 4_000
_NARROWEST_TEXT = 30
_MOST_FILES = 200


@dataclass(frozen=True)
class Paint:
    """Colours text. It also makes the text inert, so everything that is shown goes through it."""

    enabled: bool

    @classmethod
    def for_stream(cls, stream: TextIO | None = None) -> Self:
        """Without a stream, colour is on unless the user has turned it off."""
        wanted = stream is None or stream.isatty() or bool(os.environ.get("FORCE_COLOR"))
        return cls(wanted and not os.environ.get("NO_COLOR"))

    def __call__(self, text: str, colour: str = "") -> str:
        if not self.enabled or not colour:
            return inert(text)
        return f"\x1b[{_CODES[colour]}m{inert(text)}\x1b[0m"


def log_record(session: Session, step: Step, paint: Paint) -> str:
    given = step.given
    if step.revises:
        kind, colour = f"Revision of {given['revises_thought']}", "yellow"
    elif step.branch != MAIN_LINE:
        kind, colour = f"Branch {fold_space(given['branch_id'])}", "green"
    else:
        kind, colour = "Thought", "blue"
    title = f"{paint(f'{kind} {step.number}/{step.total}', colour)} {paint(fold_space(session.name), 'dim')}"
    return title + "".join(f"\n  {paint(line)}" for line in shorten(step.text, _LONGEST_LOGGED).splitlines())


def heading(session: Session, paint: Paint) -> str:
    return f"{paint(fold_space(session.name), 'bold')}  {session.status}, {plural(session.steps, 'step')}"


def request_lines(digest: Digest, paint: Paint, width: int) -> Iterator[str]:
    for request in digest.activity.of_kind("request"):
        yield from map(paint, textwrap.wrap(f"Request: {inert(request.text)}", width, subsequent_indent="  "))


def activity_lines(digest: Digest, paint: Paint, width: int) -> Iterator[str]:
    """Each command with its result, and then the changed files and where the checks stand."""
    for event in events_of(digest):
        if event.activity.kind == "command":
            result = joined(event.marks)
            room = max(width - len(f"$   {result}"), _NARROWEST_TEXT)
            yield f"$ {paint(one_line(event.activity.text, room))}  {paint(result, 'dim')}"
    for label, phrase in activity_facts(digest, _MOST_FILES).items():
        lines = textwrap.wrap(f"{label}: {inert(phrase)}", width, subsequent_indent="  ", break_on_hyphens=False)
        yield from map(paint, lines)


def tree_lines(digest: Digest, paint: Paint, width: int) -> Iterator[str]:
    """The session's steps as a tree, in which each branch hangs under the step that it starts from."""
    steps: dict[int, list[Step]] = defaultdict(list)
    for step in digest.record.steps:
        steps[step.branch].append(step)
    forks: dict[int | None, list[Branch]] = defaultdict(list)
    for branch in digest.record.branches:
        forks[branch.origin].append(branch)

    top: list[Step | Branch] = [*forks[None], *steps[MAIN_LINE]]
    pending = [(item, 0) for item in reversed(top)]
    while pending:
        item, depth = pending.pop()
        indent = "│ " * min(depth, _DEEPEST_INDENT)
        if isinstance(item, Branch):
            yield f"{indent}├─{paint(fold_space(item.label), 'cyan')} ({item.outcome})"
            pending += [(step, depth + 1) for step in reversed(steps[item.id])]
        else:
            yield from (indent + line for line in step_lines(digest, item, paint, width - len(indent)))
            pending += [(branch, depth) for branch in reversed(forks[item.id])]


def step_lines(digest: Digest, step: Step, paint: Paint, width: int, *, with_branch: bool = False) -> Iterator[str]:
    """A step's number and marks, and under them its text, assumptions and evidence."""
    colour = _TONE_COLOURS.get(step_tone(digest, step), "yellow")
    bullet = "◆" if step.decision else "●"
    title = paint(f"{bullet} {step.number}", colour or "blue")
    marks = fold_space(joined(step_marks(digest, step, with_branch=with_branch)))
    if marks:
        title += f"  {paint(marks, colour or 'cyan')}"
    yield title
    for text, text_colour in _details(digest, step, colour):
        for line in textwrap.wrap(inert(text), max(width - 4, _NARROWEST_TEXT)):
            yield f"│   {paint(line, text_colour)}"


def _details(digest: Digest, step: Step, colour: str) -> Iterator[tuple[str, str]]:
    """The paragraphs under a step's title, each with its colour."""
    text_colour = "dim" if colour == "dim" else ""
    for line in step.text.splitlines():
        yield line, text_colour
    if step.decision and step.decision != step.text:
        yield f"→ {step.decision}", colour
    for assumption in digest.record.assumptions:
        if step.id not in (assumption.made_by, assumption.settled_by):
            continue
        status = "outdated" if digest.is_confirmation_outdated(assumption) else assumption.status
        status_colour = _STATUS_COLOURS.get(status, "yellow")
        if assumption.made_by == step.id:
            yield f"assumes {assumption.label}: {assumption.text} [{digest.verdict(assumption)}]", status_colour
        if assumption.settled_by == step.id:
            yield f"{assumption.status} {assumption.label}", status_colour
    for citation in digest.citations.get(step.id, ()):
        status_colour = _STATUS_COLOURS.get(citation.status, "yellow")
        yield f"{citation.source} [{citation.status}] {citation.summary}", status_colour
