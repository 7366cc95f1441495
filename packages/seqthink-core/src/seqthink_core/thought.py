"""The one model of a thought, whichever name the tool was called by."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from seqthink_common.server.arguments import Arguments
from seqthink_common.text import compact_json

LARGEST_THOUGHT = 256 * 1024
_LARGEST_EXTRAS = 1024 * 1024
_LARGEST_NUMBER = 1_000_000_000
_MOST_ITEMS = 100
_STORED_APART = {"thought", "thought_number", "total_thoughts", "next_thought_needed", "session_id"}
_NO_CHOICE = ("", "none", "n/a", "null")
_LINE_BREAK = re.compile(r"[\n•‣◦]")
_LIST_MARKER = re.compile(r"^(?:[-*+–]|\d{1,3}[.)])\s+")
_INDENTED_TEXT = re.compile(r"\n[ \t]+(?![-*+–•‣◦]\s|\d{1,3}[.)]\s)\S")
_ID_LIST = re.compile(r"[Aa\d\s,;.]+")


def _bounded(number: int | None) -> int | None:
    if number is not None and number > _LARGEST_NUMBER:
        raise ValueError(f"must be at most {_LARGEST_NUMBER:,}")
    return number


def _session_name(name: str | None) -> str | None:
    name = (name or "").strip()
    return None if name in ("", "default") else name


def _without_blanks(items: list[str]) -> list[str]:
    return [item for item in items if item.strip()]


def _split_ids(items: list[str]) -> list[str]:
    """Take apart the items that are lists of ids themselves.

    >>> _split_ids(["A1, A2", " the cache is warm "])
    ['A1', 'A2', 'the cache is warm']
    """
    ids = []
    for item in items:
        if _ID_LIST.fullmatch(item):
            ids += re.findall(r"\w+", item)
        else:
            ids.append(item.strip())
    return ids


def _split_list(text: str) -> list[str]:
    r"""The items of a list that is written as one text. Indented lines mean that it is one item, such as code.

    >>> _split_list("Assuming:\n- the cache is warm\n- clocks agree")
    ['the cache is warm', 'clocks agree']
    """
    if _INDENTED_TEXT.search(text.strip()):
        return [text]
    lines = [line.strip() for line in _without_blanks(_LINE_BREAK.split(text))]
    has_heading = len(lines) > 1 and lines[0].endswith(":")
    if has_heading:
        del lines[0]
    return [_LIST_MARKER.sub("", line) for line in lines]


Number = Annotated[int | None, Field(ge=1), AfterValidator(_bounded)]
Count = Annotated[int, Field(ge=0), AfterValidator(_bounded)]
# Models that fill every field send 0 for "none".
NumberOrZero = Annotated[Number, BeforeValidator(lambda value: None if value in (0, "0") else value)]
SessionName = Annotated[str | None, Field(max_length=200), AfterValidator(_session_name)]
BranchName = Annotated[str | None, Field(max_length=200), AfterValidator(lambda name: name if name.strip() else None)]
Texts = Annotated[list[str], Field(max_length=_MOST_ITEMS), AfterValidator(_without_blanks)]
Ids = Annotated[Texts, AfterValidator(_split_ids)]


class AvailableTool(Arguments):
    shorthand = "name"

    name: str = Field(min_length=1, max_length=200)
    description: str | None = None


class PlannedTool(Arguments):
    shorthand = "tool_name"
    other_names: ClassVar[Mapping[str, str]] = {"name": "tool_name"}

    tool_name: str = Field(min_length=1, max_length=200)
    confidence: float | None = Field(None, ge=0, le=1)
    rationale: str | None = None
    priority: int | None = Field(None, ge=1)
    suggested_inputs: dict[str, Any] | None = None
    alternatives: Texts = Field(default_factory=list)


class PlanStep(Arguments):
    shorthand = "step_description"

    step_description: str | None = None
    recommended_tools: list[PlannedTool] = Field(default_factory=list, max_length=_MOST_ITEMS)
    expected_outcome: str | None = None
    next_step_conditions: Texts = Field(default_factory=list)


class Thought(Arguments):
    other_names: ClassVar[Mapping[str, str]] = {"available_mcp_tools": "available_tools"}

    thought: str = Field(description="This step of the reasoning")
    thought_number: Number = Field(None, description="1 starts a new task; omit to count on")
    total_thoughts: NumberOrZero = Field(None, description="Current estimate")
    next_thought_needed: bool = Field(True, description="false to stop or pause")
    is_revision: bool | None = None
    revises_thought: NumberOrZero = Field(None, description="The thought that this one supersedes")
    branch_from_thought: NumberOrZero = Field(None, description="The thought that a new branch starts from")
    branch_id: BranchName = Field(None, description="Omit for the main line")
    needs_more_thoughts: bool | None = None
    session_id: SessionName = Field(None, description="From the last reply, or a new name")
    assumptions: Texts = Field(
        default_factory=list, description="What you take as true but have not checked; they become A1, A2, ..."
    )
    evidence: str | None = Field(None, description='What you found. Cite ev_ID "quote" or path:line "quote"')
    confirms: Ids = Field(default_factory=list, description="Assumption ids")
    refutes: Ids = Field(default_factory=list, description="Assumption ids")
    depends_on: Ids = Field(
        default_factory=list,
        description="Thought numbers and assumption ids that this rests on. Default: all earlier ones on its line",
    )
    thought_type: Literal["analysis", "generation", "evaluation", "reflexion", "selection"] | None = None
    score: float | None = Field(None, ge=1, le=10, description="Of this branch, in an evaluation")
    options: Texts = Field(default_factory=list, description="Alternatives to weigh")
    selected_option: str | None = Field(None, description="The option or branch chosen; rules out the others")
    merge_branches: Texts = Field(
        default_factory=list, description="Ids of branches that this step combines and closes"
    )
    available_tools: list[AvailableTool] = Field(
        default_factory=list, max_length=2000, description="Your tools, once a session, to get recommendations"
    )
    remaining_steps: Texts | None = Field(None, description="What is left to do")
    recommended_tools: list[PlannedTool] = Field(
        default_factory=list, max_length=_MOST_ITEMS, description="Your own plan for this step"
    )
    current_step: PlanStep | None = Field(None, description="Your own plan; omit to have one written")
    previous_steps: list[PlanStep] = Field(default_factory=list, max_length=1000)

    @model_validator(mode="before")
    @classmethod
    def _drop_filler(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Leave out the values that models send when they fill in every field, and that mean "none"."""
        kept = dict(given)
        if given.get("score") in (0, "0") and given.get("thought_type") != "evaluation":
            del kept["score"]
        step = given.get("current_step")
        if isinstance(step, dict) and not any(step.values()):
            del kept["current_step"]
        choice = given.get("selected_option")
        says_none = isinstance(choice, str) and choice.strip().lower() in _NO_CHOICE
        if says_none and choice not in given.get("options", ()):
            del kept["selected_option"]
        return kept

    @field_validator("evidence", mode="before")
    @classmethod
    def _list_as_lines(cls, value: object) -> object:
        if isinstance(value, list) and all(isinstance(line, str) for line in value):
            return "\n".join(value) or None
        return value

    @field_validator("thought")
    @classmethod
    def _has_text(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("it is empty. Write the step of reasoning there")
        if len(text) > LARGEST_THOUGHT // 4 and len(text.encode()) > LARGEST_THOUGHT:
            raise ValueError("it is over 256 KB. Split it into several thoughts")
        return text

    @field_validator("assumptions")
    @classmethod
    def _one_a_line(cls, items: list[str]) -> list[str]:
        if len(items) == 1:
            items = _split_list(items[0])
        if len(items) > _MOST_ITEMS:
            raise ValueError(f"give at most {_MOST_ITEMS} in one thought")
        return [item.strip() for item in items]

    @model_validator(mode="after")
    def _extras_fit(self) -> Self:
        if self.extras and len(compact_json(self.extras)) > _LARGEST_EXTRAS:
            raise ValueError("The arguments besides thought are over 1 MB together. Send less")
        return self

    @cached_property
    def extras(self) -> dict[str, Any]:
        """What was given besides the text, the numbers and the session."""
        names = self.model_fields_set - _STORED_APART
        if not names:
            return {}
        dumped = self.model_dump(include=names, exclude_unset=True, exclude_none=True)
        return {name: value for name, value in dumped.items() if value != []}

    @property
    def selects(self) -> bool:
        """Whether the thought makes a choice. In an evaluation, `selectedOption` only names what is being scored."""
        if self.thought_type == "selection":
            return True
        return bool(self.selected_option) and self.thought_type != "evaluation"

    @property
    def revised_number(self) -> int | None:
        """The number of the thought that this one revises.

        An explicit `isRevision: false` outweighs a number, which some models fill in on every call.
        """
        if self.is_revision is False and self.thought_type != "reflexion":
            return None
        return self.revises_thought
