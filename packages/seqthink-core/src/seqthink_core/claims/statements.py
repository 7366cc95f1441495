"""Turns a Markdown message into plain statements, which can be read one at a time."""

import re
from dataclasses import dataclass

from seqthink_common.checks.calls import calls_in
from seqthink_common.checks.results import Check, Kind
from seqthink_common.checks.steps import split_steps
from seqthink_core.claims.vocabulary import CROSS, SUBJECT, TICK

_READ_CHARACTERS = 20_000
_LONGEST_STATEMENT = 600
_FENCED = re.compile(r"^ *(```|~~~).*\n?(?P<content>(?s:.*?))(?:^ *\1|\Z)", re.MULTILINE)
_QUOTED = re.compile(r"^ *>.*|\"[^\"\n]*\"|“[^”\n]*”|(?<!\S)'\w[^'\n]*'(?!\w)", re.MULTILINE)
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_BARE_COMMAND = re.compile(r"\b(?:(?:npm|pnpm|yarn|bun|mise|turbo)(?: run)?|make|just|go|cargo|dotnet) [a-z][\w:-]*\w")
_BARE_TASK = re.compile(r"(?<![\w:/.-])(?:test|lint|build|typecheck):[a-z][\w:-]*\b(?!/|\.\w)")
_TICKS = re.compile(r"[✅✔☑✓🟢]\ufe0f?|\[[xX]\]|:white_check_mark:")
_CROSSES = re.compile(r"[❌✗✘✖🔴⚠]\ufe0f?|:x:")
_STILL_TO_DO = re.compile(r"\[ \]|[⏳⬜☐]")
_EMPHASIS = re.compile(r"\*|(?<!\w)_+|_+(?!\w)")
_WORDS_WITH_SLASHES = re.compile(r"(?<![\w./])\w+(?:/\w+)+(?![\w/]|\.\w)")
_LIST_MARK = re.compile(r"^\s*(?:#+|[-+•]|\d+[.)])\s+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_WORD_FOR_KIND: dict[Kind, str] = {
    "tests": "tests",
    "lint": "lint",
    "types": "typecheck",
    "build": "build",
    "other": "all checks",
}


@dataclass(frozen=True)
class Statement:
    """A sentence, an item of a list or a row of a table, without markup."""

    text: str
    lead: str = ""
    """The heading or the sentence that introduces its list or table."""
    commands: tuple[Check, ...] = ()
    """The checks whose commands it quotes. In `text` each is replaced by a word such as "tests"."""


@dataclass(frozen=True)
class Pasted:
    """A fenced block, and the line before it."""

    text: str
    lead: str


def read_message(message: str) -> tuple[list[Statement], list[Pasted]]:
    """The statements of a message, and its fenced blocks. Quotations are left out.

    >>> statements, _ = read_message("| Check | Result |\\n|---|---|\\n| `npm run lint` | ✅ **clean** |")
    >>> statements[-1].text
    'lint: ✓ clean'
    """
    message = message[-_READ_CHARACTERS:]
    pasted = []
    for block in _FENCED.finditer(message):
        lines_before = message[: block.start()].strip().splitlines() or [""]
        pasted.append(Pasted(block["content"], lines_before[-1]))

    statements = []
    lead = ""
    for line in _QUOTED.sub(" ", _FENCED.sub("", message)).splitlines():
        if not line.strip() or _STILL_TO_DO.search(line):
            continue
        is_item = line.lstrip().startswith("|") or (_LIST_MARK.match(line) and not line.startswith("#"))
        sentences = _SENTENCE_END.split(_LIST_MARK.sub("", line))
        for sentence in sentences:
            statements.append(_statement(sentence[:_LONGEST_STATEMENT], lead if is_item else ""))
        if not is_item:
            lead = sentences[-1]
    for fenced in pasted:
        for line in fenced.text.splitlines():
            # A list of results, set as code. Runners tick their tests with other marks than this one.
            if line.startswith("✅") or (_TICKS.search(line) and _BARE_COMMAND.match(line)):
                statements.append(_statement(line[:_LONGEST_STATEMENT], fenced.lead))
    return statements, pasted


def _statement(sentence: str, lead: str) -> Statement:
    """A sentence without its markup, and with the commands that it quotes turned into the names of their checks."""
    commands: list[Check] = []

    def in_words(code: str) -> str | None:
        checks: list[Check] = []
        for step in split_steps(code):
            checks.extend(call.check for call in calls_in(step))
        commands.extend(checks)
        return " and ".join(_WORD_FOR_KIND[check.kind] for check in checks) or None

    def for_span(span: re.Match[str]) -> str:
        code = span[1]
        if SUBJECT.fullmatch(code) or re.match(r"[\d,]+ (?:pass|issues|errors)|prek\b|pre-commit\b", code):
            return code
        # Any other code becomes one word, so that nothing in it is read as a claim.
        is_command = " " in code or ("/" in code and not code.endswith(".py"))
        return (is_command and in_words(code)) or re.sub(r":?[\s,;()]+", "-", code)

    text = _CODE_SPAN.sub(for_span, sentence)
    text = _BARE_COMMAND.sub(lambda command: in_words(command[0]) or command[0], text)
    text = _BARE_TASK.sub(lambda task: in_words(f"npm run {task[0]}") or task[0], text)
    text = _WORDS_WITH_SLASHES.sub(_as_list, text)
    text = _EMPHASIS.sub("", _CROSSES.sub(f" {CROSS} ", _TICKS.sub(f" {TICK} ", text)))
    if text.lstrip().startswith("|"):
        text = ": ".join(cell.strip() for cell in text.strip().strip("|").split("|"))
    return Statement(" ".join(text.replace("’", "'").split()), lead, tuple(commands))


def _as_list(words: re.Match[str]) -> str:
    """Turn "lint/tests" into "lint, tests", and leave a path such as "tests/unit" as it is."""
    parts = words[0].split("/")
    names_checks = all(SUBJECT.fullmatch(part) or part in ("fmt", "format") for part in parts)
    return ", ".join(parts) if names_checks else words[0]
