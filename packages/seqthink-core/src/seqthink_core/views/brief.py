"""The Markdown brief that a model resumes from, within a budget however long the session is."""

import bisect
import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from seqthink_common.server.replies import MAX_LENGTH
from seqthink_common.text import inert, one_line, plural, shorten
from seqthink_core.dates import time_ago
from seqthink_core.records import Session
from seqthink_core.views.digest import Digest
from seqthink_core.views.labels import activity_facts
from seqthink_core.words import number_ranges, sentences

_LAST_STEPS = 5
_LAST_COMMANDS = 3
_MOST_FILES = 20
_MOST_ITEMS = 200
_MOST_OUTDATED = 20
_ACTIVE_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|(?<=!)\[")
_HOW_TO_GET_MORE = "\nFor what is left out, raise maxLength, or call get_thinking_history or search_thoughts."

Quote = Callable[[str], str]


@dataclass
class _Section:
    title: str
    items: Sequence[str]
    most_needed: int = _MOST_ITEMS
    """Items before the last so many come only if there is room to spare."""
    shown: int = 0
    """How many of the last items there is room for."""

    @property
    def needed(self) -> int:
        return min(len(self.items), self.most_needed)

    def size(self) -> int:
        """With the items that are needed, and none of them shown yet."""
        return len(self.text()) + sum(len(item) + 3 for item in self.items[len(self.items) - self.needed :])

    def text(self) -> str:
        lines = [f"- {item}" for item in self.items[len(self.items) - self.shown :]]
        left_out = f" (+{len(self.items) - self.shown} earlier)" if self.shown < len(self.items) else ""
        return "\n".join([f"\n## {self.title}{left_out}", *lines, ""])


def brief(digest: Digest, lead: str, max_length: int, now: float) -> str:
    """Texts are cut only as far as is needed for every item to fit. Past a point, items are left out instead."""
    head = _head(digest, lead, now)
    narrowest = min(max(max_length // 20, 60), 1000)
    drafts = functools.cache(partial(_draft, digest, head))

    def is_too_long(width: int) -> bool:
        start, sections = drafts(width)
        return len(start) + sum(section.size() for section in sections) > max_length - len(_HOW_TO_GET_MORE)

    widths = range(narrowest, max(max_length, narrowest) + 1, 10)
    start, sections = drafts(widths[max(bisect.bisect_left(widths, True, key=is_too_long) - 1, 0)])
    whole_start, whole_sections = _draft(digest, head, MAX_LENGTH)
    is_cut = start != whole_start or sections != whole_sections
    room = max_length - len(start) - len(_HOW_TO_GET_MORE) - sum(len(section.text()) for section in sections)
    # The sections take turns, so that a long one cannot crowd out the others. Earlier steps get what is left.
    for is_spare in (False, True):
        for turn in range(1, _MOST_ITEMS + 1):
            for section in sections:
                is_due = section.shown == turn - 1 < (len(section.items) if is_spare else section.needed)
                if is_due and (size := len(section.items[-turn]) + 3) <= room:
                    section.shown, room = turn, room - size
    text = start + "".join(section.text() for section in sections)
    is_whole = all(section.shown == len(section.items) for section in sections) and not is_cut
    return shorten(text + ("" if is_whole else _HOW_TO_GET_MORE), max_length)


def _head(digest: Digest, lead: str, now: float) -> str:
    session = digest.session
    ago = time_ago(now - session.updated)
    state = (
        f"{session.status.capitalize()} at thought {session.last_number} of {session.total}, {ago}. "
        f"To go on, pass this sessionId with thought {session.last_number + 1}."
        if session.steps
        else f"seqthink's record of this work, last active {ago}."
    )
    return f"# Session {inert(one_line(session.name, 200))}\n{lead + ' ' if lead else ''}{state}\n"


def _draft(digest: Digest, head: str, width: int) -> tuple[str, list[_Section]]:
    sections = _sections(digest, partial(_quote, width), partial(_quote, 3 * width))
    return f"{head}\n## Goal\n- {_quote(2 * width, digest.goal)}\n", [one for one in sections if one.items]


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
    return _ACTIVE_MARKUP.sub(r"\\\g<0>", inert(one_line(text[: 20 * width], width)))


def _sections(digest: Digest, quote: Quote, quote_at_length: Quote) -> list[_Section]:
    record = digest.record
    said = {digest.goal}

    def why(text: str, besides: str) -> str:
        """A reason is given once, and without the sentence that it explains."""
        rest = "" if text in said else text.replace(besides, "") if besides in sentences(text) else text
        said.update((text, besides))
        return f" — why: {quote(rest)}" if rest.strip() else ""

    decisions = [
        f"Thought {one.step.number}: {quote(one.text)}" + why(one.step.text if one.step.decision else "", one.text)
        for one in digest.decisions
        if one.standing == "stands"
    ]
    dead_ends = [
        f"{quote(end.text)} ({end.verdict}, thought {end.step.number})" + why(end.reason, end.text)
        for end in digest.dead_ends
    ]
    said.update(text for _, text in digest.stale_landmarks)
    said.update(one.text for one in digest.decisions if one.standing == "superseded")
    outdated = [
        f"{quote(citation.source)}: {quote_at_length(citation.summary)}. "
        f"Resting on it: thought {number_ranges(digest.resting_on(citing))}"
        for citation, citing in digest.outdated[-_MOST_OUTDATED:]
        if not digest.is_expected(citation)
    ]
    done = [f"{label}: {quote_at_length(text)}" for label, text in activity_facts(digest, _MOST_FILES).items()]
    other_commands = [one for one in digest.activity.of_kind("command") if not one.tests]
    commands = [f"`{quote(one_line(one.text, 100))}`: {one.outcome}" for one in other_commands[-_LAST_COMMANDS:]]
    by_status = {
        status: [one for one in record.assumptions if one.status == status] for status in ("open", "confirmed")
    }
    return [
        _Section("Later requests", [quote_at_length(text) for text in digest.requests], most_needed=3),
        _Section("What was done", done),
        _Section("Last commands", commands),
        _Section("Decisions", decisions),
        _Section("Ruled out or refuted", dead_ends),
        _Section("Stale steps", _stale(digest, quote)),
        _Section("Outdated evidence", outdated),
        _Section("Open assumptions", [f"{one.label}: {quote(one.text)}" for one in by_status["open"]]),
        _Section(
            "Confirmed", [f"{one.label}: {quote(one.text)} ({digest.verdict(one)})" for one in by_status["confirmed"]]
        ),
        _Section("Last steps", _last_steps(digest, quote, said), most_needed=_LAST_STEPS),
        _Section("What remains" + _plan_caveat(digest), _remaining(digest, quote)),
    ]


def _stale(digest: Digest, quote: Quote) -> list[str]:
    staleness = digest.staleness
    spelled_out = [
        f"Thought {step.number} rests on refuted {', '.join(staleness.labels(step)[:10])}: {quote(text)}"
        for step, text in digest.stale_landmarks
    ]
    overall = [f"Resting on something refuted: thought {number_ranges(staleness.numbers())}"] if staleness.stale else []
    return overall + spelled_out


def _last_steps(digest: Digest, quote: Quote, said: set[str]) -> list[str]:
    live = sorted((step for step in digest.record.steps if not step.archived), key=lambda step: step.position)
    lines = []
    for step in live[-_MOST_ITEMS:]:
        news = [] if step.text in said else [one for one in sentences(step.text) if one not in said]
        if not news:
            continue
        branch, standing = digest.branches.get(step.branch), digest.standing(step)
        marks = ([f"branch {quote(branch.label)}"] if branch else []) + [standing.replace("_", " ")] * (
            standing != "stands"
        )
        lines.append(f"Thought {step.number}{' (' + ', '.join(marks) + ')' if marks else ''}: {quote(' '.join(news))}")
    return lines


def _remaining(digest: Digest, quote: Quote) -> list[str]:
    record, session = digest.record, digest.session
    if session.status == "concluded" or not session.steps:
        return []
    remains = [quote(step) for step in digest.remaining_steps]
    if options := [option.text for option in record.options if option.outcome == "open"]:
        remains.append(f"Options not yet weighed: {quote('; '.join(options))}")
    if branches := [branch.label for branch in record.branches if branch.outcome == "open"]:
        remains.append(f"Open branches: {quote(', '.join(branches))}")
    if not remains and session.status == "thinking":
        left = session.total - session.last_number
        remains.append(f"About {plural(left, 'more thought')}, by the last estimate" if left else "A conclusion")
    return remains


def _plan_caveat(digest: Digest) -> str:
    """The plan is what the model said then. Some of it may have been done since."""
    planned = [step for step in digest.record.steps if "remaining_steps" in step.given]
    if not (planned and digest.remaining_steps and digest.activity.changed_after(planned[-1].created)):
        return ""
    return f" (as planned at thought {planned[-1].number}; files have changed since, so check first)"
