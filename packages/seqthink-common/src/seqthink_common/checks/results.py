"""The result of one check."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["tests", "lint", "types", "build", "other"]
"""`other` is a task such as `make check`, which may hold any of the four."""

Verdict = Literal["passed", "failed", "empty", "unknown"]
"""`empty` means that no test ran, and `unknown` that the result was not seen."""

Ending = Literal["finished", "running", "interrupted"]

Language = Literal[
    "python", "javascript", "go", "rust", "java", "csharp", "c", "ruby", "php", "shell", "swift", "elixir", "other"
]
"""Languages that share their tools share a name: TypeScript is `javascript`, Kotlin is `java`, and C++ is `c`."""

MOST_NAMED = 50
_WORST_FIRST: tuple[Verdict, ...] = ("failed", "unknown", "passed", "empty")


@dataclass(frozen=True, slots=True)
class Check:
    """One run of tests, a linter, a type checker or a build."""

    kind: Kind
    verdict: Verdict
    passed: int = 0
    failed: int = 0
    """Failing tests, or the problems that a linter or a compiler counted."""
    skipped: int = 0
    failing: tuple[str, ...] = ()
    """The names of failing tests, or of failing commit hooks."""
    failing_in: tuple[str, ...] = ()
    """The files or packages that have failures, as the output spells them."""
    is_undercounted: bool = False
    """More tests may have run than were counted, as when `tail` kept only the last package's summary."""
    did_not_start: bool = False
    """It failed because the program, the task or an option does not exist, which says nothing about the code."""

    command: str = ""
    """The step of the command line that started it."""
    tool: str = ""
    """The tool that was called directly. Empty for a task."""
    task: str = ""
    """The name of a wrapper's task, such as `test:e2e`."""
    languages: tuple[Language, ...] = ()
    """Empty when they are not known."""
    folder: str = ""
    """Where it ran, relative to the project. An absolute path is outside the project."""
    targets: tuple[str, ...] = ()
    """The paths or packages that it was limited to, relative to the project."""
    selection: str = ""
    """The pattern by which tests were picked, as after `-k` or `-run`."""
    exclusions: tuple[str, ...] = ()
    """The tests or paths that were left out by name."""

    log: str = ""
    """The file to which the output was sent, or from which it was shown."""
    is_replay: bool = False
    """Nothing ran: this is what `log` held when it was shown."""

    @property
    def has_findings(self) -> bool:
        """Whether it gave a result for any test or file. A run that fails without one has broken down."""
        return bool(self.passed or self.failed or self.failing or self.failing_in)

    @property
    def description(self) -> str:
        """The result in words.

        >>> Check("tests", "failed", passed=2, failed=1).description
        '1 failed, 2 passed'
        """
        if self.verdict == "unknown":
            return "its result was not seen"
        if self.kind != "tests":
            return self.verdict
        phrases = []
        if self.verdict == "empty":
            phrases.append("no test ran")
        if self.verdict == "failed" and not self.failed:
            phrases.append("it ended in an error")
        for word, count in (("failed", self.failed), ("passed", self.passed), ("skipped", self.skipped)):
            if count:
                phrases.append(f"{count} {word}")
        return ", ".join(phrases) or "passed"

    def to_json(self) -> dict[str, Any]:
        """The fields that are set, as JSON values."""
        fields = {}
        for name, value in dataclasses.asdict(self).items():
            if value:
                fields[name] = list(value) if isinstance(value, tuple) else value
        return fields

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Check":
        """The reverse of `to_json`."""
        values: dict[str, Any] = {}
        for name, value in fields.items():
            values[name] = tuple(value) if isinstance(value, list) else value
        return cls(**values)


def combine(checks: Sequence[Check]) -> Check:
    """Add up several results, of which there must be at least one. The worst verdict wins.

    A package without tests does not spoil the pass of the others. All but the result is taken from the first check.

    >>> combine([Check("tests", "passed", passed=2), Check("tests", "failed", failed=1)]).description
    '1 failed, 2 passed'
    """
    verdicts = {check.verdict for check in checks}
    languages: list[Language] = []
    failing: list[str] = []
    failing_in: list[str] = []
    for check in checks:
        languages.extend(check.languages)
        failing.extend(check.failing)
        failing_in.extend(check.failing_in)
    return dataclasses.replace(
        checks[0],
        verdict=min(verdicts, key=_WORST_FIRST.index),
        passed=sum(check.passed for check in checks),
        failed=sum(check.failed for check in checks),
        skipped=sum(check.skipped for check in checks),
        failing=distinct_names(failing),
        failing_in=distinct_names(failing_in),
        languages=tuple(dict.fromkeys(languages)),
    )


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    """The first `MOST_NAMED` different names, in their order."""
    return tuple(dict.fromkeys(names))[:MOST_NAMED]
