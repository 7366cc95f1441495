"""A session as a Mermaid flowchart."""

import re
from collections.abc import Iterator

from seqthink_common.text import inert, one_line
from seqthink_core.records import Step
from seqthink_core.views.digest import Digest
from seqthink_core.views.labels import step_marks

_SYNTAX = re.compile(r"[^\w .,'?/-]")
_STYLES = {
    "decision": "stroke:#1a7f37,stroke-width:3px",
    "stale": "stroke:#bf8700,stroke-width:2px,stroke-dasharray:5 3",
    "dead": "stroke:#8c959f,color:#8c959f,stroke-dasharray:2 3",
    "refuted": "stroke:#cf222e,stroke-width:2px",
}


def as_mermaid(digest: Digest) -> str:
    deciding = {decision.step.id for decision in digest.decisions}
    lines = []
    for step in digest.record.steps:
        standing = digest.standing(step)
        style = {"stands": "decision" if step.id in deciding else "", "stale": "stale"}.get(standing, "dead")
        marks = _label(", ".join(step_marks(digest, step)))
        label = f"Thought {step.number}, {_label(step.text)}" + (marks and f"<br/>{marks}")
        lines += [f's{step.id}["{label}"]' + (style and f":::{style}"), *_edges(step)]
    for assumption in digest.record.assumptions:
        label = f"{assumption.label} {_label(assumption.text)}<br/>{digest.verdict(assumption)}"
        lines.append(f'a{assumption.id}(["{label}"])' + ":::refuted" * (assumption.status == "refuted"))
        lines.append(f"s{assumption.made_by} -. assumes .- a{assumption.id}")
        if assumption.settled_by:
            lines.append(f"a{assumption.id} -. {assumption.status} by .- s{assumption.settled_by}")
    lines += [f"classDef {name} {style}" for name, style in _STYLES.items()]
    return "flowchart TD\n" + "".join(f"    {line}\n" for line in lines)


def _label(text: str) -> str:
    """Every character that could mean something to Mermaid, Markdown or HTML becomes an entity."""
    return _SYNTAX.sub(lambda match: f"#{ord(match[0])};", inert(one_line(text, 90)))


def _edges(step: Step) -> Iterator[str]:
    if step.parent:
        yield f"s{step.parent} --> s{step.id}"
    if step.revises:
        yield f"s{step.revises} -. revised by .-> s{step.id}"
    if step.summarized_by:
        yield f"s{step.id} -. summarized in .-> s{step.summarized_by}"
    yield from (f"s{tip} == merged ==> s{step.id}" for tip in step.merges)
    yield from (f"s{one} -. supports .-> s{step.id}" for one in step.depends_on)
    yield from (f"a{one} -. supports .-> s{step.id}" for one in step.depends_on_assumptions)
