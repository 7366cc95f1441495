"""The Markdown brief that a model resumes from, within a budget however long the session is.

`brief_sections` says what goes into it. Here it is made to fit.
"""

import bisect
import functools
from collections.abc import Sequence
from dataclasses import dataclass

from seqthink_common.server.replies import MAX_LENGTH
from seqthink_common.text import inert, one_line, plural, shorten
from seqthink_core.dates import time_ago
from seqthink_core.records import Session
from seqthink_core.views.brief_sections import MOST_ITEMS, Section, SectionWriter, quote
from seqthink_core.views.digest import Digest

_HOW_TO_GET_MORE = "\nFor what is left out, raise maxLength, or call get_thinking_history or search_thoughts."
_LONGEST_NAME = 200
_LONGEST_LISTED_GOAL = 120
_ROOM_FOR_THE_COUNT = 20

_WIDTH_STEP = 10
_WIDTHS_IN_A_BRIEF = 20
_NARROWEST = 60
_NEVER_CUT_BELOW = 1000
"""The least width to which texts are cut is a twentieth of the brief's length, kept between these two."""


@dataclass
class _Draft:
    """The whole brief, with its texts cut to one width."""

    start: str
    sections: list[Section]

    def needed_length(self) -> int:
        return len(self.start) + sum(section.needed_length() for section in self.sections)

    def text(self) -> str:
        return self.start + "".join(section.text() for section in self.sections)


def brief(digest: Digest, lead: str, max_length: int, now: float) -> str:
    """Texts are cut only as far as is needed for every item to fit. Past a point, items are left out instead."""
    head = _head(digest, lead, now)
    room = max_length - len(_HOW_TO_GET_MORE)

    @functools.cache
    def draft_at(width: int) -> _Draft:
        start = f"{head}\n## Goal\n- {quote(digest.goal, 2 * width)}\n"
        return _Draft(start, SectionWriter(digest, width).sections())

    narrowest = min(max(max_length // _WIDTHS_IN_A_BRIEF, _NARROWEST), _NEVER_CUT_BELOW)
    widths = range(narrowest, max(max_length, narrowest) + 1, _WIDTH_STEP)
    first_too_wide = bisect.bisect_left(widths, True, key=lambda width: draft_at(width).needed_length() > room)
    draft = draft_at(widths[max(first_too_wide - 1, 0)])
    is_cut = draft != draft_at(MAX_LENGTH)

    _show_items(draft.sections, room - len(draft.text()))
    if is_cut or any(section.shown < len(section.items) for section in draft.sections):
        return shorten(draft.text() + _HOW_TO_GET_MORE, max_length)
    return shorten(draft.text(), max_length)


def _show_items(sections: Sequence[Section], room: int) -> None:
    """Show as many of each section's latest items as fit in `room` characters.

    The sections take turns, so that a long one cannot crowd out the others. Items that are not needed come last.
    """
    for with_spare_items in (False, True):
        for turn in range(1, MOST_ITEMS + 1):
            for section in sections:
                wanted = len(section.items) if with_spare_items else section.needed
                if section.shown != turn - 1 or turn > wanted:
                    continue
                length = section.length_of(section.items[-turn])
                if length <= room:
                    section.shown = turn
                    room -= length


def _head(digest: Digest, lead: str, now: float) -> str:
    session = digest.session
    ago = time_ago(now - session.updated)
    if session.steps:
        state = (
            f"{session.status.capitalize()} at thought {session.last_number} of {session.total}, {ago}. "
            f"To go on, pass this sessionId with thought {session.last_number + 1}."
        )
    else:
        state = f"seqthink's record of this work, last active {ago}."
    if lead:
        state = f"{lead} {state}"
    return f"# Session {_name_of(session)}\n{state}\n"


def session_list(lead: str, goals: Sequence[tuple[Session, str]], max_length: int, now: float) -> str:
    """What is said in place of a brief when several sessions could be meant. Each comes with its goal."""
    text = f"{lead}No session was resumed. Call again with one of these as sessionId, or with a query.\n"
    for index, (session, goal) in enumerate(goals):
        facts = f"{session.status}, {plural(session.live, 'step')}, {time_ago(now - session.updated)}"
        line = f"\n- {_name_of(session)} ({facts}): {quote(goal, _LONGEST_LISTED_GOAL)}"
        if len(text) + len(line) + _ROOM_FOR_THE_COUNT > max_length:
            return shorten(f"{text}\n(+{len(goals) - index} more)", max_length)
        text += line
    return text


def _name_of(session: Session) -> str:
    return inert(one_line(session.name, _LONGEST_NAME))
