"""A session as a Mermaid flowchart."""

import re
from collections.abc import Iterator

from seqthink_common.text import inert, one_line
from seqthink_core.records import Assumption, Step
from seqthink_core.views.digest import Digest
from seqthink_core.views.labels import joined, step_marks, step_tone

_SYNTAX = re.compile(r"[^\w .,'?/-]")
_LONGEST_LABEL = 90
_STYLES = {
    "decision": "stroke:#1a7f37,stroke-width:3px",
    "doubted": "stroke:#bf8700,stroke-width:3px",
    "stale": "stroke:#bf8700,stroke-width:2px,stroke-dasharray:5 3",
    "dead": "stroke:#8c959f,color:#8c959f,stroke-dasharray:2 3",
    "refuted": "stroke:#cf222e,stroke-width:2px",
}


def as_mermaid(digest: Digest) -> str:
    lines = []
    for step in digest.record.steps:
        lines += [_step_node(digest, step), *_edges(step)]
    for assumption in digest.record.assumptions:
        lines += _assumption_lines(digest, assumption)
    lines += [f"classDef {name} {style}" for name, style in _STYLES.items()]
    return "flowchart TD\n" + "".join(f"    {line}\n" for line in lines)


def _step_node(digest: Digest, step: Step) -> str:
    label = f"Thought {step.number}, {_label(step.text)}"
    marks = step_marks(digest, step)
    if marks:
        label += f"<br/>{_label(joined(marks))}"
    node = f's{step.id}["{label}"]'
    tone = step_tone(digest, step)
    if tone == "step":
        return node
    style = tone if tone in _STYLES else "doubted"
    return f"{node}:::{style}"


def _assumption_lines(digest: Digest, assumption: Assumption) -> Iterator[str]:
    node = f'a{assumption.id}(["{assumption.label} {_label(assumption.text)}<br/>{digest.verdict(assumption)}"])'
    if assumption.status == "refuted":
        node += ":::refuted"
    yield node
    yield f"s{assumption.made_by} -. assumes .- a{assumption.id}"
    if assumption.settled_by:
        yield f"a{assumption.id} -. {assumption.status} by .- s{assumption.settled_by}"


def _label(text: str) -> str:
    """`text` for a node, with an entity for each character that could mean something to Mermaid, Markdown or HTML."""
    return _SYNTAX.sub(lambda match: f"#{ord(match[0])};", inert(one_line(text, _LONGEST_LABEL)))


def _edges(step: Step) -> Iterator[str]:
    if step.parent:
        yield f"s{step.parent} --> s{step.id}"
    if step.revises:
        yield f"s{step.revises} -. revised by .-> s{step.id}"
    if step.summarized_by:
        yield f"s{step.id} -. summarized in .-> s{step.summarized_by}"
    for tip in step.merges:
        yield f"s{tip} == merged ==> s{step.id}"
    for basis in step.depends_on:
        yield f"s{basis} -. supports .-> s{step.id}"
    for assumption in step.depends_on_assumptions:
        yield f"a{assumption} -. supports .-> s{step.id}"
