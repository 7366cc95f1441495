"""The Markdown brief that a model resumes from, within a budget however long the session is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from seqthink_common.text import inert, one_line, plural, shorten
from seqthink_core.dates import time_ago
from seqthink_core.records import Session
from seqthink_core.views.digest import Digest
from seqthink_core.words import number_ranges

_LAST_STEPS = 5
_MOST_ITEMS = 200
_MOST_OUTDATED = 20
_ACTIVE_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|(?<=!)\[")
_HOW_TO_GET_MORE = "\nFor what is left out, raise maxLength, or call get_thinking_history or search_thoughts."

Quote = Callable[[str], str]


@dataclass
class _Section:
    title: str
    items: Sequence[str]
    shown: int = 0
    """How many of the last items there is room for."""

    def text(self) -> str:
        lines = [f"- {item}" for item in self.items[len(self.items) - self.shown :]]
        left_out = f" (+{len(self.items) - self.shown} earlier)" if self.shown < len(self.items) else ""
        return "\n".join([f"\n## {self.title}{left_out}", *lines, ""])


def brief(digest: Digest, lead: str, max_length: int, now: float) -> str:
    session = digest.session
    width = min(max(max_length // 20, 60), 1000)
    quote = partial(_quote, width)
    head = (
        f"# Session {inert(one_line(session.name, 200))}\n{lead + ' ' if lead else ''}"
        f"{session.status.capitalize()} at thought {session.last_number} of {session.total}, "
        f"{time_ago(now - session.updated)}. To go on, pass this sessionId with thought {session.last_number + 1}.\n"
        f"\n## Goal\n- {_quote(2 * width, digest.goal)}\n"
    )
    sections = [section for section in _sections(digest, quote, partial(_quote, 3 * width)) if section.items]
    room = max_length - len(head) - len(_HOW_TO_GET_MORE) - sum(len(section.text()) for section in sections)
    # The sections take turns, so that a long one cannot crowd out the others.
    for turn in range(1, _MOST_ITEMS + 1):
        for section in sections:
            if section.shown == turn - 1 < len(section.items) and (size := len(section.items[-turn]) + 3) <= room:
                section.shown, room = turn, room - size
    is_whole = all(section.shown == len(section.items) for section in sections)
    return shorten(
        head + "".join(section.text() for section in sections) + ("" if is_whole else _HOW_TO_GET_MORE), max_length
    )


def session_list(lead: str, goals: Sequence[tuple[Session, str]], max_length: int, now: float) -> str:
    text = f"{lead}No session was resumed. Call again with one of these as sessionId, or with a query.\n"
    for index, (session, goal) in enumerate(goals):
        facts = f"{session.status}, {plural(session.live, 'step')}, {time_ago(now - session.updated)}"
        line = f"\n- {inert(one_line(session.name, 200))} ({facts}): {_quote(120, goal)}"
        if len(text) + len(line) + 20 > max_length:
            return shorten(f"{text}\n(+{len(goals) - index} more)", max_length)
        text += line
    return text


def _quote(width: int, text: str) -> str:
    """On one line, so that it cannot pass for a part of the brief."""
    return _ACTIVE_MARKUP.sub(r"\\\g<0>", inert(one_line(text, width)))


def _sections(digest: Digest, quote: Quote, quote_at_length: Quote) -> list[_Section]:
    record = digest.record
    decisions = [
        f"Thought {one.step.number}: {quote(one.text)}"
        + (f" — why: {quote(one.step.text)}" if one.step.decision and one.step.decision != one.step.text else "")
        for one in digest.decisions
        if one.standing == "stands"
    ]
    dead_ends = [
        f"{quote(end.text)} ({end.verdict}, thought {end.step.number})"
        + (end.reason and f" — why: {quote(end.reason)}")
        for end in digest.dead_ends
    ]
    outdated = [
        f"{quote(citation.source)}: {quote_at_length(citation.summary)}. "
        f"Resting on it: thought {number_ranges(digest.resting_on(citing))}"
        for citation, citing in digest.outdated[-_MOST_OUTDATED:]
    ]
    by_status = {
        status: [one for one in record.assumptions if one.status == status] for status in ("open", "confirmed")
    }
    return [
        _Section("Decisions", decisions),
        _Section("Ruled out or refuted", dead_ends),
        _Section("Stale steps", _stale(digest, quote)),
        _Section("Outdated evidence", outdated),
        _Section("Open assumptions", [f"{one.label}: {quote(one.text)}" for one in by_status["open"]]),
        _Section(
            "Confirmed", [f"{one.label}: {quote(one.text)} ({digest.verdict(one)})" for one in by_status["confirmed"]]
        ),
        _Section("Last steps", _last_steps(digest, quote)),
        _Section("What remains", _remaining(digest, quote)),
    ]


def _stale(digest: Digest, quote: Quote) -> list[str]:
    staleness = digest.staleness
    spelled_out = [
        f"Thought {step.number} rests on refuted {', '.join(staleness.labels(step)[:10])}: {quote(text)}"
        for step, text in digest.stale_landmarks
    ]
    overall = [f"Resting on something refuted: thought {number_ranges(staleness.numbers())}"] if staleness.stale else []
    return overall + spelled_out


def _last_steps(digest: Digest, quote: Quote) -> list[str]:
    live = sorted((step for step in digest.record.steps if not step.archived), key=lambda step: step.position)
    lines = []
    for step in live[-_LAST_STEPS:]:
        branch, standing = digest.branches.get(step.branch), digest.standing(step)
        marks = ([f"branch {quote(branch.label)}"] if branch else []) + [standing.replace("_", " ")] * (
            standing != "stands"
        )
        lines.append(f"Thought {step.number}{' (' + ', '.join(marks) + ')' if marks else ''}: {quote(step.text)}")
    return lines


def _remaining(digest: Digest, quote: Quote) -> list[str]:
    record, session = digest.record, digest.session
    remains = [quote(step) for step in session.plan.get("remaining_steps", [])]
    if options := [option.text for option in record.options if option.outcome == "open"]:
        remains.append(f"Options not yet weighed: {quote('; '.join(options))}")
    if branches := [branch.label for branch in record.branches if branch.outcome == "open"]:
        remains.append(f"Open branches: {quote(', '.join(branches))}")
    if not remains and session.status == "thinking":
        left = session.total - session.last_number
        remains.append(f"About {plural(left, 'more thought')}, by the last estimate" if left else "A conclusion")
    return remains
