"""What the brief says, section by section, the most important first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from seqthink_common.checks.steps import split_steps
from seqthink_common.text import fold_space, inert, one_line, plural
from seqthink_core.activity.reports import describe_checks, describe_failures, describe_reverted
from seqthink_core.records import Activity, Step
from seqthink_core.views.digest import Digest
from seqthink_core.views.labels import file_facts
from seqthink_core.words import number_ranges, sentences

MOST_ITEMS = 200
_LAST_REQUESTS = 3
_LAST_STEPS = 5
_LAST_COMMANDS = 3
_MOST_FILES = 20
_MOST_OUTDATED = 20
_MOST_REFUTED = 10
_LONGEST_COMMAND = 100
_SHORT_REPLY = 60
"""A request as short as this, such as "the second one", means little without the message that it answers."""
_ACTIVE_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|(?<=!)\[")
_ONLY_LOOKS = re.compile(
    r"""(?:ls|tree|find|fd|cat|head|tail|less|nl|wc|grep|egrep|rg|awk|sed(?!.*\ -i)|jq|diff|stat|file|du|pwd|which|echo
          |printf|date|sleep|test|true|git\ (?:status|diff|log|show|blame|grep|ls-files|rev-parse|branch$|remote)
        )(?:\ |$)""",
    re.VERBOSE,
)


@dataclass
class Section:
    """A heading and its items, oldest first."""

    title: str
    items: Sequence[str]
    most_needed: int = MOST_ITEMS
    """Items before the last so many come only if there is room to spare."""
    shown: int = 0
    """How many of the last items there is room for."""

    @property
    def needed(self) -> int:
        return min(len(self.items), self.most_needed)

    @staticmethod
    def length_of(item: str) -> int:
        return len(f"- {item}\n")

    def needed_length(self) -> int:
        """Its length with the items that are needed, while none is shown yet."""
        return len(self.text()) + sum(map(self.length_of, self.items[len(self.items) - self.needed :]))

    def text(self) -> str:
        left_out = len(self.items) - self.shown
        heading = f"\n## {self.title} (+{left_out} earlier)" if left_out else f"\n## {self.title}"
        lines = [f"- {item}" for item in self.items[left_out:]]
        return "\n".join([heading, *lines, ""])


def quote(text: str, width: int) -> str:
    """A text on one line of at most `width` characters, so that it cannot pass for a part of the brief."""
    start = text[: 20 * width]  # Folding white space in all of a long text would be wasted.
    return _ACTIVE_MARKUP.sub(r"\\\g<0>", inert(one_line(start, width)))


class SectionWriter:
    """Writes the sections once, with texts cut to one width. It remembers what it has said, and never repeats it."""

    def __init__(self, digest: Digest, width: int) -> None:
        self._digest = digest
        self._activity = digest.activity
        self._width = width
        self._said = {digest.goal}

    def sections(self) -> list[Section]:
        """Those that have anything to say."""
        digest = self._digest
        checks = describe_checks(self._activity)
        sections = [
            Section("Later requests", self._later_requests(), most_needed=_LAST_REQUESTS),
            Section("What you last said", self._last_messages()),
            Section("Open failures", [self._at_length(text) for text in describe_failures(self._activity)]),
            Section("What was done", self._labelled(file_facts(digest, _MOST_FILES) | checks)),
            Section("Changed and put back", [self._at_length(text) for text in describe_reverted(self._activity)]),
            Section("Last commands", self._last_commands()),
            Section("Decisions", self._decisions()),
            Section("Ruled out or refuted", self._dead_ends()),
            Section("Stale steps", self._stale_steps()),
            Section("Outdated evidence", self._outdated_evidence()),
            Section("Open assumptions", self._assumptions("open")),
            Section("Confirmed", self._assumptions("confirmed")),
            Section("Last steps", self._last_steps(), most_needed=_LAST_STEPS),
            Section("What remains" + self._plan_caveat(), self._what_remains()),
        ]
        return [section for section in sections if section.items]

    def _quote(self, text: str) -> str:
        return quote(text, self._width)

    def _at_length(self, text: str) -> str:
        return quote(text, 3 * self._width)

    def _labelled(self, facts: dict[str, str]) -> list[str]:
        return [f"{label}: {self._at_length(text)}" for label, text in facts.items()]

    def _later_requests(self) -> list[str]:
        """A request that was made several times stands where it was made last."""
        latest_first = dict.fromkeys(reversed(self._digest.requests))
        return [self._at_length(text) for text in reversed(latest_first) if text != self._digest.goal]

    def _last_messages(self) -> list[str]:
        """The model's last message, and before it the one that a short last request replied to."""
        messages = [message for message in self._activity.of_kind("message") if message.text.strip()]
        if not messages:
            return []
        requests = self._activity.of_kind("request")
        answered = [message for message in messages if message.time < self._activity.turn_start]
        wanted = [messages[-1]]
        if answered and answered[-1] is not messages[-1] and len(requests[-1].text) <= _SHORT_REPLY:
            wanted.insert(0, answered[-1])

        items = []
        for message in wanted:
            if message.text in self._said:
                continue
            self._said.add(message.text)
            marks = []
            if message.time < self._activity.turn_start:
                marks.append("Before the last request")
            if self._digest.is_unsupported(message.text, message.time):
                marks.append("The record does not bear this out")
            items.append(": ".join([*marks, self._both_ends(message.text)]))
        return items

    def _both_ends(self, message: str) -> str:
        """A message's start says what was done, and its end asks the question, so the middle is what is cut."""
        text = fold_space(message)
        if len(text) <= 3 * self._width:
            return self._at_length(text)
        return f"{self._quote(text)} {quote(text[-2 * self._width :].partition(' ')[2], 2 * self._width)}"

    def _last_commands(self) -> list[str]:
        """The latest different commands that did something. Checks have lines of their own."""
        latest: dict[str, Activity] = {}
        for command in reversed(self._activity.of_kind("command")):
            if len(latest) == _LAST_COMMANDS:
                break
            if not command.checks and not _only_looks(command.text):
                latest.setdefault(command.text, command)
        items = []
        for command in reversed(latest.values()):
            items.append(f"`{self._quote(one_line(command.text, _LONGEST_COMMAND))}`: {command.outcome}")
        return items

    def _decisions(self) -> list[str]:
        items = []
        for decision in self._digest.decisions:
            step = decision.step
            if decision.standing == "stands" and not self._digest.is_unsupported(decision.text, step.created):
                reason = self._why(step.text if step.decision else "", decision.text)
                items.append(f"Thought {step.number}: {self._quote(decision.text)}{reason}")
        return items

    def _dead_ends(self) -> list[str]:
        items = []
        for end in self._digest.dead_ends:
            reason = self._why(end.reason, end.text)
            items.append(f"{self._quote(end.text)} ({end.verdict}, thought {end.step.number}){reason}")
        return items

    def _why(self, reason: str, explained: str) -> str:
        """A reason is given once, and without the sentence that it explains."""
        rest = "" if reason in self._said else reason
        if explained in sentences(rest):
            rest = rest.replace(explained, "")
        self._said.update((reason, explained))
        return f" — why: {self._quote(rest)}" if rest.strip() else ""

    def _stale_steps(self) -> list[str]:
        staleness = self._digest.staleness
        items = []
        if staleness.stale:
            items.append(f"Resting on something refuted: thought {number_ranges(staleness.numbers())}")
        for step, text in self._digest.stale_landmarks:
            self._said.add(text)
            refuted = ", ".join(staleness.labels(step)[:_MOST_REFUTED])
            items.append(f"Thought {step.number} rests on refuted {refuted}: {self._quote(text)}")
        return items

    def _outdated_evidence(self) -> list[str]:
        items = []
        for citation, citing in self._digest.outdated[-_MOST_OUTDATED:]:
            if not self._digest.is_expected(citation):
                resting = number_ranges(self._digest.resting_on(citing))
                facts = f"{self._quote(citation.source)}: {self._at_length(citation.summary)}"
                items.append(f"{facts}. Resting on it: thought {resting}")
        return items

    def _assumptions(self, status: str) -> list[str]:
        items = []
        for assumption in self._digest.record.assumptions:
            if assumption.status != status:
                continue
            item = f"{assumption.label}: {self._quote(assumption.text)}"
            if status == "confirmed":
                item += f" ({self._digest.verdict(assumption)})"
            items.append(item)
        return items

    def _last_steps(self) -> list[str]:
        """The live steps, without the sentences that stand elsewhere in the brief, or that were taken back."""
        for decision in self._digest.decisions:
            if decision.standing == "superseded":
                self._said.add(decision.text)
        live = [step for step in self._digest.record.steps if not step.archived]
        live.sort(key=lambda step: step.position)
        items = []
        for step in live[-MOST_ITEMS:]:
            if step.text in self._said:
                continue
            news = [sentence for sentence in sentences(step.text) if sentence not in self._said]
            if news:
                items.append(f"Thought {step.number}{self._marks(step)}: {self._quote(' '.join(news))}")
        return items

    def _marks(self, step: Step) -> str:
        marks = []
        branch = self._digest.branches.get(step.branch)
        if branch:
            marks.append(f"branch {self._quote(branch.label)}")
        standing = self._digest.standing(step)
        if standing != "stands":
            marks.append(standing.replace("_", " "))
        if step.status != "thinking" and self._digest.is_unsupported(step.text, step.created):
            marks.append("the record does not bear this out")
        return f" ({', '.join(marks)})" if marks else ""

    def _what_remains(self) -> list[str]:
        record, session = self._digest.record, self._digest.session
        if session.status == "concluded" or not session.steps:
            return []
        items = [self._quote(step) for step in self._digest.remaining_steps]
        options = [option.text for option in record.options if option.outcome == "open"]
        if options:
            items.append(f"Options not yet weighed: {self._quote('; '.join(options))}")
        branches = [branch.label for branch in record.branches if branch.outcome == "open"]
        if branches:
            items.append(f"Open branches: {self._quote(', '.join(branches))}")
        if items or session.status != "thinking":
            return items
        left = session.total - session.last_number
        return [f"About {plural(left, 'more thought')}, by the last estimate" if left else "A conclusion"]

    def _plan_caveat(self) -> str:
        """The plan is what the model said then. Some of it may have been done since."""
        planned = [step for step in self._digest.record.steps if "remaining_steps" in step.given]
        if planned and self._digest.remaining_steps and self._activity.changed_after(planned[-1].created):
            return f" (as planned at thought {planned[-1].number}; files have changed since, so check first)"
        return ""


def _only_looks(command: str) -> bool:
    return all(_ONLY_LOOKS.match(step.text) and not step.log for step in split_steps(command))
