"""One thought on its way into a session."""

from dataclasses import dataclass, field
from typing import Any

from seqthink_common.text import one_line
from seqthink_core.injection_filter import InjectionFilter
from seqthink_core.records import Step
from seqthink_core.storage.rows import SessionRows
from seqthink_core.thought import Thought

_MOST_WARNINGS = 12


@dataclass
class Turn:
    """A thought, the step that it becomes, and what the reply will say about it."""

    rows: SessionRows
    thought: Thought
    step: Step
    injection_filter: InjectionFilter
    findings: dict[str, Any] = field(default_factory=dict)
    """Keys for the reply."""
    warnings: list[dict[str, str]] = field(default_factory=list)

    @property
    def is_stop(self) -> bool:
        return not self.thought.next_thought_needed

    def warn(self, kind: str, message: str) -> None:
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append({"kind": kind, "message": message})

    def excerpt(self, text: str, limit: int = 160) -> str:
        """Stored text as a reply may quote it: on one line, short, and without injections."""
        return one_line(self.injection_filter.outgoing(text), limit)
