"""What a session consists of. Each `id` counts from 1 within its session, and every link between records uses it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from seqthink_common.checks.results import Check, Ending

MAIN_LINE = 0
RESTORABLE_DAYS = 30
"""How long a cleared session is kept."""

Progress = Literal["thinking", "paused", "concluded"]
Verdict = Literal["open", "confirmed", "refuted"]
EvidenceStatus = Literal["verified", "misquoted", "outdated", "unknown", "unchecked"]
ActivityKind = Literal["request", "command", "file", "message", "objection"]


@dataclass(slots=True)
class Session:
    id: int
    """Unique in the store, and never reused."""
    project: str
    name: str
    """What callers know as `sessionId`."""
    created: float
    updated: float
    status: Progress = "thinking"
    steps: int = 0
    live: int = 0
    """The steps that are not archived."""
    last_number: int = 0
    total: int = 0
    main_tip: int | None = None
    tools_step: int | None = None
    """The step that last gave `available_tools`."""
    streak: int = 0
    """How many steps in a row have had the same text."""
    plan: dict[str, Any] = field(default_factory=dict)
    cleared: float | None = None
    is_provisional: bool = False
    """A chat that has neither thought nor changed a file yet. It is not listed, and is erased after a week."""


@dataclass(slots=True)
class Step:
    id: int
    position: int
    """Orders the live steps. A summary takes the place of the first step that it covers."""
    number: int
    """The caller's `thoughtNumber`, which may repeat."""
    total: int
    created: float
    text: str
    given: dict[str, Any] = field(default_factory=dict)
    """The call's other arguments, in snake_case."""
    status: Progress = "thinking"
    branch: int = MAIN_LINE
    parent: int | None = None
    """The step before it on its line."""
    revises: int | None = None
    depends_on: list[int] = field(default_factory=list)
    depends_on_assumptions: list[int] = field(default_factory=list)
    assumes: list[int] = field(default_factory=list)
    merges: list[int] = field(default_factory=list)
    """The last step of each branch that it merged."""
    score: float | None = None
    decision: str | None = None
    superseded_by: int | None = None
    is_summary: bool = False
    archived: bool = False
    summarized_by: int | None = None

    @property
    def names_its_basis(self) -> bool:
        return bool(self.depends_on or self.depends_on_assumptions)


@dataclass(slots=True)
class Branch:
    id: int
    name: str
    """The caller's `branchId`."""
    label: str
    """How it is listed: its name, or `<origin>-<name>` when that was taken."""
    origin: int | None
    origin_number: int | None
    tip: int | None = None
    outcome: Literal["open", "merged", "chosen", "rejected"] = "open"
    closed_by: int | None = None
    warned: bool = False


@dataclass(slots=True)
class Assumption:
    id: int
    text: str
    folded: str
    """The text without case, spacing or closing punctuation, by which a restatement is known."""
    made_by: int
    status: Verdict = "open"
    settled_by: int | None = None
    verified: bool = False
    """Whether all the evidence cited for the verdict checked out."""
    warned: bool = False

    @property
    def label(self) -> str:
        return f"A{self.id}"


@dataclass(slots=True)
class Option:
    id: int
    text: str
    offered_by: int
    outcome: Literal["open", "weighed", "chosen", "rejected"] = "open"
    decided_by: int | None = None
    warned: bool = False


@dataclass(slots=True)
class Citation:
    id: int
    step: int
    source: str
    """A receipt's id, or a path as it was cited."""
    status: EvidenceStatus
    summary: str
    quotations: list[str] = field(default_factory=list)
    file: str | None = None
    """The real path, for a file that was cited without a receipt."""
    mentioned: bool = False
    """Whether a reply has said that it is out of date."""
    facts: str = ""
    """The summary without the remark on its status."""
    changed_paths: list[str] = field(default_factory=list)
    """For outdated evidence, the files whose change outdated it."""


@dataclass(slots=True)
class Activity:
    """Something that happened, as opposed to something that the model thought. Its true order is by `time`."""

    id: int
    time: float
    """For a command, when it ended, or when it was last seen running."""
    kind: ActivityKind
    text: str
    """The user's words, the command, the file's path, the model's last message of a turn, or the facts with which a
    claim was sent back. Secrets are masked."""
    outcome: str = ""
    """Whether a file was `changed`, `created` or `deleted`. For a command, how it ended, in words for people."""
    receipt: str | None = None
    """The command or edit that did it, where that is known."""
    is_own: bool = True
    """False for a change that the user or another chat made."""
    agent: str | None = None
    """The subagent that did it."""
    worktree: str | None = None
    """The git worktree in which it happened, or None for the project itself. Paths are relative to that."""

    # For a file:
    digest: str | None = None
    earlier_digest: str | None = None

    # For a command. One that went on in the background has a row for each report, all with the same `started`.
    started: float | None = None
    state: int | None = None
    """The state of the tree when it started, in the tree's history."""
    folder: str = ""
    """Where it ran. An absolute path is outside the project."""
    exit_code: int | None = None
    ending: Ending = "finished"
    checks: list[Check] = field(default_factory=list)
    output_withheld: bool = False
    """Its output is not kept, because it may show an ignored file such as `.env`."""


@dataclass(slots=True)
class Record:
    """A session with everything in it."""

    session: Session
    steps: list[Step]
    branches: list[Branch]
    assumptions: list[Assumption]
    options: list[Option]
    citations: list[Citation]
    activity: list[Activity] = field(default_factory=list)
    outputs: dict[int, str] = field(default_factory=dict)
    """What each command printed, by the id of its activity. Secrets are masked, and a long one lacks its middle."""
