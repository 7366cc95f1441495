"""A session as a decision record, fit for a pull request."""

import re
from collections.abc import Iterator, Sequence

from seqthink_common.text import fold_space, inert, one_line, plural
from seqthink_core.dates import iso_time
from seqthink_core.records import Citation, Step
from seqthink_core.views.digest import Digest
from seqthink_core.views.labels import activity_facts, step_marks
from seqthink_core.words import sentences

_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LIST_MARKER = re.compile(r"^(\d*)([-+=.)])")


def as_markdown(digest: Digest) -> str:
    session = digest.session
    facts = f"{session.status.capitalize()} after {plural(session.steps, 'step')}, {iso_time(session.updated)[:10]}"
    blocks = [f"# {_text(one_line(sentences(digest.goal)[0], 100))}", f"{facts}. Session {_text(session.name)}."]
    sections = {
        "Context": ["\n\n".join(map(_text, [digest.goal, *digest.requests]))],
        "What was done": [f"- {label}: {_text(text)}" for label, text in activity_facts(digest, 200).items()],
        "Decisions": list(_decisions(digest)),
        "Ruled out": [
            f"- **{_text(end.text)}** ({end.verdict}, thought {end.step.number}) {_text(end.reason)}".rstrip()
            for end in digest.dead_ends
        ],
        "No longer stands": [
            f"- Thought {step.number}, which rests on refuted {', '.join(digest.staleness.labels(step))}: {_text(text)}"
            for step, text in digest.stale_landmarks
        ],
        "Assumptions": list(_assumptions(digest)),
        "Evidence": [f"- {_citation(one)} (thought {digest.number(one.step)})" for one in digest.record.citations],
        "Still to do": [f"- {_text(step)}" for step in digest.remaining_steps],
    }
    blocks += [f"## {title}\n\n" + "\n".join(lines) for title, lines in sections.items() if lines]
    steps = "\n".join(_step(digest, step) for step in digest.record.steps)
    if steps:
        blocks.append(f"<details>\n<summary>Every step</summary>\n\n{steps}\n\n</details>")
    return "\n\n".join(blocks) + "\n"


def _text(text: str) -> str:
    """On one line, with everything that Markdown or HTML would act on escaped."""
    escaped = _MARKUP.sub(r"\\\g<0>", inert(fold_space(text))).translate(_ENTITIES)
    return _LIST_MARKER.sub(r"\1\\\2", escaped)


def _decisions(digest: Digest) -> Iterator[str]:
    for decision in digest.decisions:
        if decision.standing == "stands":
            reason = "" if decision.text == decision.step.text else f" {_text(decision.step.text)}"
            yield f"- **{_text(decision.text)}** (thought {decision.step.number}){reason}"


def _assumptions(digest: Digest) -> Iterator[str]:
    if digest.record.assumptions:
        yield "| | Assumption | Status | Evidence |\n| --- | --- | --- | --- |"
    for assumption in digest.record.assumptions:
        settler = digest.steps.get(assumption.settled_by or 0)
        evidence = (
            f"Thought {settler.number}: {_text(str(settler.given.get('evidence', settler.text)))}" if settler else ""
        )
        yield f"| {assumption.label} | {_text(assumption.text)} | {digest.verdict(assumption)} | {evidence} |"


def _citation(citation: Citation) -> str:
    return f"**{citation.status}** {_text(citation.source)}: {_text(citation.summary)}"


def _step(digest: Digest, step: Step) -> str:
    marks: Sequence[str] = step_marks(digest, step)
    return f"- **{step.number}**{' (' + _text(', '.join(marks)) + ')' if marks else ''} {_text(step.text)}"
