"""A session as a record for a pull request: the request, the changes and the checks, and then the reasoning."""

import html
import re
from collections.abc import Iterator

from seqthink_common.text import fold_space, inert, one_line, plural
from seqthink_core.activity.diffs import FileDiff
from seqthink_core.dates import iso_time
from seqthink_core.records import Assumption, Step
from seqthink_core.views.digest import Digest
from seqthink_core.views.labels import file_facts, joined, standing_marks, step_marks
from seqthink_core.views.prose import pieces_of
from seqthink_core.views.review import WITHHELD_OUTPUT, Event, check_reports, events_of
from seqthink_core.words import sentences

_MARKUP_SIGN = r"[\\`*\[\]|~$#]"
_UNDERSCORE_AT_A_WORDS_EDGE = r"(?<![^\W_])_|_(?![^\W_])"
_MARKUP = re.compile(f"{_MARKUP_SIGN}|{_UNDERSCORE_AT_A_WORDS_EDGE}")
_LIST_MARKER = re.compile(r"^(\d*)([-+=.)])")
_BACKTICKS = re.compile(r"`+")
_LONGEST_TITLE = 100
_MOST_FILES_NAMED = 200


def as_markdown(digest: Digest) -> str:
    session = digest.session
    title = one_line(sentences(digest.goal)[0], _LONGEST_TITLE)
    day = iso_time(session.updated)[:10]
    facts = f"Last active on {day}"
    if session.steps:  # Hooks also record chats that have no thoughts.
        facts = f"{session.status.capitalize()} after {plural(session.steps, 'step')}, {day}"
    blocks = [f"# {_text(title)}", f"{facts}. Session {_text(session.name)}."]
    sections = {
        "Request": "\n\n".join(map(_prose, [digest.goal, *digest.requests])),
        "What was done": "\n".join(_what_was_done(digest)),
        "Changes": "\n\n".join(map(_change, digest.diffs)),
        "Commands": "\n\n".join(_command(digest, event) for event in _commands(digest)),
        "Decisions": "\n".join(_decisions(digest)),
        "Ruled out": "\n".join(_dead_ends(digest)),
        "No longer stands": "\n".join(_stale_landmarks(digest)),
        "Assumptions": "\n".join(_assumptions(digest)),
        "Evidence": "\n".join(_evidence(digest)),
        "Still to do": "\n".join(f"- {_text(step)}" for step in digest.remaining_steps),
    }
    blocks += [f"## {heading}\n\n{body}" for heading, body in sections.items() if body]
    if digest.record.steps:
        blocks.append(_folded("Every step", "\n".join(_step(digest, step) for step in digest.record.steps)))
    return "\n\n".join(blocks) + "\n"


def _what_was_done(digest: Digest) -> Iterator[str]:
    if not digest.activity.activity:
        yield "No test run, command or change was seen."
        return
    for label, phrase in file_facts(digest, _MOST_FILES_NAMED).items():
        yield f"- {label}: {_text(phrase)}"
    changed_tests = [diff.path for diff in digest.diffs if diff.is_test]
    if changed_tests:
        yield f"- **Tests were changed:** {_text(', '.join(changed_tests))}"
    for report in check_reports(digest.activity):
        yield f"- {report.name}: **{report.state.text}**"
        for run in report.runs:
            yield f"  - {_span(run.check.command or run.activity.text)}: {run.check.description}"
        for heading, items in report.lists.items():
            yield f"  - {heading}: {_text(', '.join(items))}"


def _change(diff: FileDiff) -> str:
    facts = [diff.verb]
    if diff.is_test:
        facts.append("test")
    if diff.text:
        facts.append(f"+{diff.added} −{diff.removed}")
    blocks = [f"### {_text(diff.path)} ({', '.join(facts)})", *map(_text, diff.notes)]
    if diff.text and diff.folded_as:
        blocks.append(_folded(f"The diff ({diff.folded_as})", _block(diff.text, "diff")))
    elif diff.text:
        blocks.append(_block(diff.text, "diff"))
    return "\n\n".join(blocks)


def _commands(digest: Digest) -> list[Event]:
    return [event for event in events_of(digest) if event.activity.kind == "command"]


def _command(digest: Digest, event: Event) -> str:
    command = event.activity
    result = _text(joined(event.marks))
    is_one_line = "\n" not in command.text
    blocks = [f"{_span(command.text)}: {result}"] if is_one_line else [_block(command.text, "sh"), result]
    output = digest.record.outputs.get(command.id)
    if command.output_withheld:
        blocks.append(WITHHELD_OUTPUT)
    elif output:
        blocks.append(_folded("Output", _block(output.rstrip("\n"), "text")))
    return _list_item("\n\n".join(blocks))


def _decisions(digest: Digest) -> Iterator[str]:
    for decision in digest.decisions:
        step = decision.step
        if decision.standing != "stands":
            continue
        facts = [f"thought {step.number}", *(mark.text for mark in standing_marks(digest, step))]
        line = f"- **{_text(decision.text)}** ({', '.join(facts)})"
        if decision.text != step.text:
            line += f" {_text(step.text)}"
        yield line
        if decision.rejected:
            yield f"  - Rejected: {_text('; '.join(decision.rejected))}"


def _dead_ends(digest: Digest) -> Iterator[str]:
    for end in digest.dead_ends:
        yield f"- **{_text(end.text)}** ({end.verdict}, thought {end.step.number}) {_text(end.reason)}".rstrip()


def _stale_landmarks(digest: Digest) -> Iterator[str]:
    for step, text in digest.stale_landmarks:
        yield f"- Thought {step.number}, which rests on refuted {', '.join(digest.refuted_bases(step))}: {_text(text)}"


def _assumptions(digest: Digest) -> Iterator[str]:
    if digest.record.assumptions:
        yield "| | Assumption | Status | Evidence |\n| --- | --- | --- | --- |"
    for assumption in digest.record.assumptions:
        cells = [assumption.label, _text(assumption.text), digest.verdict(assumption), _grounds(digest, assumption)]
        yield f"| {' | '.join(cells)} |"


def _grounds(digest: Digest, assumption: Assumption) -> str:
    settler = digest.steps.get(assumption.settled_by or 0)
    if settler is None:
        return ""
    return f"Thought {settler.number}: {_text(str(settler.given.get('evidence', settler.text)))}"


def _evidence(digest: Digest) -> Iterator[str]:
    for citation in digest.record.citations:
        source, summary = _text(citation.source), _text(citation.summary)
        yield f"- **{citation.status}** {source}: {summary} (thought {digest.number(citation.step)})"


def _step(digest: Digest, step: Step) -> str:
    heading = f"**{step.number}**"
    marks = step_marks(digest, step)
    if marks:
        heading += f" ({_text(joined(marks))})"
    return _list_item(_prose(step.text, lead=heading))


def _prose(text: str, lead: str = "") -> str:
    """`text` as paragraphs of escaped text, with its blocks of code fenced. The first paragraph opens with `lead`."""
    blocks = []
    paragraph = ""
    for piece in pieces_of(inert(text)):
        if piece.kind == "block":
            blocks += [f"{lead} {_text(f'{paragraph} {piece.caption}')}".strip(), _block(piece.text)]
            lead = paragraph = ""
        else:
            paragraph += piece.text
    blocks.append(f"{lead} {_text(paragraph)}".strip())
    return "\n\n".join(filter(None, blocks))


def _text(text: str) -> str:
    r"""`text` on one line, with everything that Markdown or HTML would act on escaped.

    >>> print(_text("1. *a* <b>\nsnake_case"))
    1\. \*a\* &lt;b&gt; snake_case
    """
    escaped = html.escape(_MARKUP.sub(r"\\\g<0>", inert(fold_space(text))), quote=False)
    return _LIST_MARKER.sub(r"\1\\\2", escaped)


def _span(code: str) -> str:
    """`code` as a span on one line, which nothing in it can close."""
    code = inert(code).replace("\n", " ")
    fence = _fence_for(code, shortest=1)
    padding = " " if "`" in code else ""
    return f"{fence}{padding}{code}{padding}{fence}"


def _block(code: str, language: str = "") -> str:
    """`code` as a fenced block, which nothing in it can close."""
    fence = _fence_for(code, shortest=3)
    return f"{fence}{language}\n{inert(code)}\n{fence}"


def _fence_for(code: str, shortest: int) -> str:
    longest_run = max(map(len, _BACKTICKS.findall(code)), default=0)
    return "`" * max(shortest, longest_run + 1)


def _folded(summary: str, body: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


def _list_item(body: str) -> str:
    # Not `textwrap.indent`, which also breaks lines at characters that Markdown takes as text.
    return "- " + body.replace("\n", "\n  ").replace("\n  \n", "\n\n")
